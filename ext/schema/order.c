/* The order in which tables can be declared. */
#include "schema/schema.h"

#include <stdlib.h>

/* Returns the sort key. A template's parts are flattened, so it has more parts than any template
 * that it includes, and sorts after it. Spatial indexes come last, since nothing depends on
 * them. */
static uint64_t declaring_rank(const sqe_component *table)
{
    uint64_t newest = table->id;
    for (size_t i = 0; i < table->parts.count; i++)
        newest = SQE_MAX(newest, table->parts.items[i].component->id);
    uint64_t rank = table->kind == SQECS_KIND_SPATIAL ? SQECS_MAX_COMPONENTS : newest;
    return (rank * SQECS_MAX_COMPONENTS + table->parts.count) * SQECS_MAX_COMPONENTS + table->id;
}

static int by_declaring_rank(const void *a, const void *b)
{
    uint64_t left = declaring_rank(*(sqe_component *const *)a);
    uint64_t right = declaring_rank(*(sqe_component *const *)b);
    return (left > right) - (left < right);
}

void sqe_sort_for_declaring(sqe_component **tables, size_t count)
{
    if (count)
        qsort(tables, count, sizeof *tables, by_declaring_rank);
}
