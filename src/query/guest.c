#include "query/guest.h"

#include "world/rows.h"

sqecs_world *sqe_guest_world(sqe_guest *guest, const sqecs_world *world, const sqe_running *running)
{
    static const sqe_host refusing_host = {.join = sqe_world_require_real};
    sqecs_world *copy = &guest->world;
    if (guest->made)
        return copy;
    guest->made = true;
    *copy = *world;
    copy->is_guest = copy->must_join = true;
    copy->host = &refusing_host;
    copy->deferring = copy->borrowed = 1;
    /* No handle is to resolve. */
    copy->component_end = 0;
    memset(copy->near_components, 0, sizeof copy->near_components);
    copy->running = *running;
    copy->memory.error = &copy->error;
    copy->error.serial = 0;
    return copy;
}

static bool is_written_by(const sqe_query *query, const sqe_component *component)
{
    for (uint32_t c = 0; c < query->column_count; c++)
        if (query->columns[c].component == component && query->columns[c].written)
            return true;
    return false;
}

const void *sqe_guest_get(const sqecs_world *world, sqecs_entity entity, sqecs_component handle)
{
    sqe_guest *guest = (sqe_guest *)world;
    const sqe_query *query = guest->query;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const sqe_component *component = query->components[i];
        if (component->handle == handle && !is_written_by(query, component))
            return component->kind == SQECS_KIND_EVENT ? NULL
                                                       : sqe_row_get(world, component, entity);
    }
    guest->trespassed = true;
    return NULL;
}

sqecs_status sqe_guest_verdict(const sqe_guest *guest, sqecs_status status, sqe_error *error)
{
    if (guest->trespassed)
        return SQE_FAIL(error, SQECS_BUSY,
                        "in a parallel callback, sqecs_get reaches only the tables that the terms "
                        "list and don't write: SQECS_OPTIONAL lists one without requiring it");
    uint32_t serial = error->serial;
    if (status != SQECS_OK && guest->made && guest->world.error.serial)
        sqe_error_set(error, "%s", guest->world.error.message);
    return sqe_error_of_callback(error, status, serial);
}
