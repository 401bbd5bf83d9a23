#include "query/searches.h"

#include "query/query.h"
#include "world/catalog.h"
#include "world/index.h"
#include "world/primary_key.h"

/* The threads of a parallel query may not bring a relation's indexes up to date themselves. */
static sqecs_status catch_up_relations(sqecs_world *world, const sqe_query *query)
{
    for (uint32_t term = 0; query->parallel && term < query->term_count; term++) {
        sqe_component *table = query->components[term];
        for (uint32_t i = 0; sqe_is_relation(table) && i < table->index_count; i++)
            SQE_TRY(sqe_index_catch_up(world, table, &table->indexes[i]));
        if (table->key)
            SQE_TRY(sqe_key_order_catch_up(world, table));
    }
    return SQECS_OK;
}

sqecs_status sqe_query_begin_searches(sqecs_world *world, const sqe_query *query)
{
    SQE_TRY(catch_up_relations(world, query));
    for (sqe_term_set set = query->indexes; set; set &= set - 1)
        SQE_TRY(sqe_spatial_catch_up(world, query->components[sqe_lowest_bit(set)]));
    for (sqe_term_set set = query->indexes; set; set &= set - 1)
        sqe_spatial_freeze(world, query->components[sqe_lowest_bit(set)]);
    return SQECS_OK;
}

void sqe_query_end_searches(sqecs_world *world, const sqe_query *query)
{
    for (sqe_term_set set = query->indexes; set; set &= set - 1)
        sqe_spatial_thaw(world, query->components[sqe_lowest_bit(set)]);
    sqe_shared_indexes_release(&world->queries->shared_indexes);
}

bool sqe_search_may_write_back(const sqecs_world *world)
{
    if (world->borrowed <= 1)
        return false;
    SQE_EACH_COMPONENT (component, world)
        if (component->gathered && component->dependents)
            return true;
    return false;
}

sqecs_status sqe_query_require_searchable(const sqe_query *query, const sqe_component *index,
                                          sqe_error *error)
{
    for (sqe_term_set set = query->indexes; set; set &= set - 1)
        if (query->components[sqe_lowest_bit(set)] == index)
            return SQECS_OK;
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    const sqe_component *written =
        sqe_query_writes(query, definition->position) ? definition->position : definition->body;
    if (!sqe_query_writes(query, written))
        return SQECS_OK;
    return SQE_FAIL(error, SQECS_BUSY,
                    "this parallel callback writes %s, which the index %s reads: list %s as a term "
                    "with SQECS_READ, and searches see it as it was before the writes",
                    written->name, index->name, index->name);
}
