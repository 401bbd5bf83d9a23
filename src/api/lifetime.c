/* Creating and destroying a world. This is the one file that knows all of a world's parts. */
#include "api/transactions.h"
#include "base/descriptor.h"
#include "history/history.h"
#include "jobs/jobs.h"
#include "query/iterator.h"
#include "query/query.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/component_sets.h"
#include "world/counters.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/host.h"
#include "world/observers.h"
#include "world/references.h"
#include "world/running.h"
#include "world/settings.h"
#include "world/spawn.h"
#include "world/spawn_order.h"
#include "world/trace.h"

/* A world and its parts in one allocation, so that they are close together in memory. */
typedef struct whole_world {
    sqecs_world world;
    sqe_entities entities;
    sqe_catalog catalog;
    sqe_spawners spawners;
    sqe_component_sets sets;
    sqe_spawn_order spawn_order;
    sqe_component_filters filters;
    sqe_references references;
    sqe_observers observers;
    sqe_command_queue deferred;
    sqe_counter_table counters;
    sqe_running running;
    sqe_settings settings;
    sqe_trace trace;
    sqe_jobs jobs;
    sqe_queries queries;
    sqe_schedule schedule;
    sqe_history history;
    sqe_transactions transactions;
} whole_world;

static sqecs_world *connect_parts(whole_world *whole)
{
    sqecs_world *world = &whole->world;
    world->entities = &whole->entities;
    world->catalog = &whole->catalog;
    world->spawners = &whole->spawners;
    world->sets = &whole->sets;
    world->spawn_order = &whole->spawn_order;
    world->filters = &whole->filters;
    world->references = &whole->references;
    world->observers = &whole->observers;
    world->deferred = &whole->deferred;
    world->counters = &whole->counters;
    world->running = &whole->running;
    world->settings = &whole->settings;
    world->trace = &whole->trace;
    world->jobs = &whole->jobs;
    world->queries = &whole->queries;
    world->schedule = &whole->schedule;
    world->history = &whole->history;
    world->transactions = &whole->transactions;
    return world;
}

/* The parts start as zeros, so free_world can also take a world for which this failed. */
static sqecs_status init_parts(sqecs_world *world)
{
    sqe_store_init(&world->store, &world->memory);
    *world->settings = SQE_DEFAULT_SETTINGS;
    sqe_catalog_init(world);
    sqe_spawners_init(world);
    sqe_component_sets_init(world);
    sqe_spawn_order_init(world);
    sqe_component_filters_init(world);
    sqe_trace_init(world);
    SQE_TRY(sqe_counters_init(world));
    SQE_TRY(sqe_entities_init(world));
    return sqe_schedule_init(world);
}

static void free_world(sqecs_world *world)
{
    sqe_store *store = &world->store;
    if (sqe_journal_is_open(store))
        sqe_journal_release(store, (sqe_mark){0, store->levels.items[0].serial});
    sqe_transactions_free(world);
    sqe_jobs_stop(world);
    sqe_history_free(world);
    sqe_trace_free(world);
    sqe_schedule_free(world);
    sqe_queries_free(world);
    sqe_defer_free(world);
    sqe_catalog_free(world);
    sqe_entities_free(world);
    sqe_counters_free(world);
    sqe_component_filters_free(world);
    sqe_spawn_order_free(world);
    sqe_component_sets_free(world);
    sqe_spawners_free(world);
    sqe_store_free(store);
    sqe_memory memory = world->memory;
    sqe_free(&memory, world);
}

sqecs_status sqecs_world_create(const sqecs_world_desc *desc, sqecs_world **world)
{
    sqecs_world_desc given;
    SQE_READ_DESCRIPTOR(sqecs_world_desc, allocator, &given, desc);
    if (!world)
        return SQECS_INVALID;
    *world = NULL;
    if (!given.allocator.allocate != !given.allocator.release)
        return SQECS_INVALID;

    sqe_error unread = {0};
    sqe_memory memory;
    sqe_memory_init(&memory, &given.allocator, &unread);
    whole_world *whole = sqe_alloc_zeroed(&memory, 1, sizeof *whole);
    if (!whole)
        return SQECS_NOMEM;
    sqecs_world *made = connect_parts(whole);
    made->memory = memory;
    made->memory.error = &made->error;
    sqecs_status status = init_parts(made);
    if (status == SQECS_OK)
        *world = made;
    else
        free_world(made);
    return status;
}

void sqecs_world_destroy(sqecs_world *world)
{
    if (!world || world->host || world->running->name ||
        world->deferring > world->queries->open_iterators)
        return;
    sqe_iterators_free(world);
    free_world(world);
}
