#include "query/lookups.h"

#include "query/guest.h"
#include "world/index.h"
#include "world/primary_key.h"

sqecs_status sqe_query_prepare_lookups(sqecs_world *world, const sqe_query *query)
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

sqe_component *sqe_guest_listed(const sqecs_world *guest_world, sqecs_component handle)
{
    sqe_guest *guest = (sqe_guest *)guest_world;
    const sqe_query *query = guest->query;
    for (uint32_t i = 0; i < query->term_count; i++)
        if (query->components[i]->handle == handle)
            return query->components[i];
    guest->had_forbidden_get = true;
    return NULL;
}
