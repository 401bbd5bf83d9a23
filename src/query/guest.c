#include "query/guest.h"

#include "query/searches.h"
#include "world/catalog.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/host.h"
#include "world/running.h"
#include "world/settings.h"

sqecs_world *sqe_guest_world(sqe_guest *guest, sqecs_world *world, const sqe_running *running)
{
    static const sqe_host refusing_host = {.join = sqe_world_require_not_guest};
    if (guest->initialised)
        return &guest->world;
    guest->initialised = true;
    guest->real_world = world;
    guest->running = *running;
    /* Tables can be found by name. With an `end` of 0, no handle resolves. */
    guest->catalog =
        (sqe_catalog){.components = world->catalog->components, .ids = world->catalog->ids};
    guest->world = (sqecs_world){.is_guest = true,
                                 /* These four values make the checks at the start of public calls
                                  * refuse a guest. */
                                 .before_change = SQE_MUST_JOIN,
                                 .host = &refusing_host,
                                 .deferring = 1,
                                 .borrowed = 1,
                                 /* The parts that are shared with the real world are only read. */
                                 .entities = world->entities,
                                 .counters = world->counters,
                                 .settings = world->settings,
                                 .schedule = world->schedule,
                                 .catalog = &guest->catalog,
                                 .running = &guest->running,
                                 .memory = {.bytes = *guest->world_bytes,
                                            .max_bytes = world->memory.max_bytes,
                                            .error = &guest->world.error}};
    return &guest->world;
}

sqe_component *sqe_guest_listed(const sqecs_world *world, sqecs_component handle)
{
    sqe_guest *guest = (sqe_guest *)world;
    const sqe_query *query = guest->query;
    for (uint32_t i = 0; i < query->term_count; i++)
        if (query->components[i]->handle == handle &&
            !sqe_query_writes(query, query->components[i]))
            return query->components[i];
    guest->had_forbidden_get = true;
    return NULL;
}

sqecs_status sqe_guest_require_searchable(sqecs_world *world, const sqe_component *index)
{
    return sqe_query_require_searchable(((sqe_guest *)world)->query, index, &world->error);
}

sqecs_status sqe_guest_status(const sqe_guest *guest, sqecs_status status, sqe_error *error)
{
    if (guest->had_forbidden_get)
        return SQE_FAIL(
            error, SQECS_BUSY,
            "in a parallel callback, sqecs_get and its like reach only the tables that the terms "
            "list and don't write: SQECS_OPTIONAL lists one without requiring it");
    uint32_t serial = error->serial;
    if (status != SQECS_OK && guest->initialised && guest->world.error.serial)
        sqe_error_set(error, "%s", guest->world.error.message);
    return sqe_error_of_callback(error, status, serial);
}
