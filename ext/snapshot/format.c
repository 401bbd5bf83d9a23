#include "snapshot/format.h"

#include "values.h"

#include <math.h>
#include <stdlib.h>

const char *const sqe_rowid_names[SQE_ROWID_NAMES] = {"rowid", "_rowid_", "oid"};

sqe_value sqe_saved_read(const sqecs_field *field, const void *row)
{
    sqe_value value = sqe_field_read(field, row);
    bool is_nan = value.type == SQE_VALUE_NULL && sqe_type_is_real(field->type);
    return is_nan ? sqe_text(SQE_NAN_TEXT) : value;
}

sqecs_status sqe_saved_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             const void *defaults, sqe_value value)
{
    void *member = (char *)row + field->offset;
    if (sqe_type_is_real(field->type) && value.type == SQE_VALUE_REAL && value.real == 0)
        return sqe_field_write_exactly(field, row, value.real);
    if (sqe_type_is_real(field->type) && sqe_value_spells_nan(value))
        return sqe_field_write_exactly(field, row, NAN);
    if (field->type == SQECS_ENTITY && value.type == SQE_VALUE_INTEGER) {
        *(int64_t *)member = value.integer;
        return SQECS_OK;
    }
    if (value.type == SQE_VALUE_NULL && sqe_field_refuses_null(field)) {
        sqe_field_copy(field, row, defaults);
        return SQECS_OK;
    }
    return sqe_field_write(memory, field, row, value);
}

/* A template's parts are flattened, so it has all those of one that it lists, and more. Nothing
 * lists a spatial index. */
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
