/* Replacing the world's whole state with a file's. */
#include "schedule/schedule.h"
#include "snapshot/loading.h"
#include "sqlite/values.h"
#include "world/catalog.h"
#include "world/changes.h"
#include "world/check.h"
#include "world/component_sets.h"
#include "world/counters.h"
#include "world/derived.h"
#include "world/entity.h"
#include "world/events.h"
#include "world/rows.h"
#include "world/spawn.h"

static sqecs_status take_page_owner(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqe_loading *loading = context;
    uint32_t number = 0;
    sqe_component *owner = NULL;
    SQE_TRY(sqe_loading_page(loading, leading, &number, &owner));
    return sqe_spawner_claim(loading->world, owner, number);
}

static sqecs_status take_page_set(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    uint32_t number = 0;
    SQE_TRY(sqe_loading_page_number(loading, leading[0], &number));
    return sqe_set_claim(loading->world, *(const uint64_t *)row, number);
}

/* Restores a free slot's generation, unless an entity that was added by hand now occupies the
 * slot. */
static sqecs_status take_free_slot(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    int64_t slot = 0;
    int64_t generation = 0;
    SQE_TRY(sqe_loading_number(loading, leading[0], "slot", UINT32_MAX, &slot));
    SQE_TRY(
        sqe_loading_number(loading, leading[1], "generation", SQE_RETIRED_GENERATION, &generation));
    if (generation == 0 || sqe_table_has(&world->entities->alive, (uint32_t)slot))
        return SQECS_OK;
    return sqe_generation_set(world, (uint32_t)slot, (uint32_t)generation);
}

/* Stores the only row of a singleton or, if `loading->table` is NULL, of the world's counters. */
static sqecs_status take_only_row(void *context, sqlite3_value **leading, void *row)
{
    (void)leading;
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    if (loading->snapshot.rows_taken > 0)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "it has more than one row");
    return loading->table ? sqe_row_set(world, loading->table, 0, row)
                          : sqe_table_put(&world->counters->rows, 0, row);
}

/* Looks up the table that a saved stamp names. `*table` is NULL if the world has no such table, or
 * does not load stamps for it. */
static sqecs_status stamped_table(sqe_loading *loading, sqlite3_value *given, bool event,
                                  sqe_component **table)
{
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(loading->world, given, event ? "event" : "component", &name));
    sqe_component *named = sqe_catalog_find(loading->world, name);
    bool stamped = named && (event ? named->kind == SQECS_KIND_EVENT : named->tracked);
    *table = stamped && !named->transient ? named : NULL;
    return SQECS_OK;
}

static uint64_t event_key(const sqe_component *queue, int64_t number)
{
    return (uint64_t)number * SQECS_MAX_COMPONENTS + queue->id;
}

static sqecs_status take_event_stamp(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    sqe_component *queue = NULL;
    int64_t number = 0;
    int64_t position = 0;
    SQE_TRY(stamped_table(loading, leading[0], true, &queue));
    SQE_TRY(sqe_loading_number(loading, leading[1], "number", UINT32_MAX, &number));
    SQE_TRY(sqe_loading_number(loading, leading[2], "position", UINT32_MAX, &position));
    if (!queue)
        return SQECS_OK;
    if (sqe_table_has(&queue->stamps, (uint32_t)position))
        return SQE_REFUSE(loading->world, SQECS_CONSTRAINT,
                          "two events of %s have the position %" PRId64, queue->name, position);
    SQE_TRY(sqe_keymap_reserve(&loading->event_positions, &loading->world->memory));
    sqe_keymap_set(&loading->event_positions, event_key(queue, number), (uint64_t)position + 1);
    return sqe_table_put(&queue->stamps, (uint32_t)position, row);
}

/* Stores an event at its saved position. One without a stamp was added by hand, and is emitted as a
 * new event. */
static sqecs_status take_event(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    sqe_component *queue = loading->table;
    int64_t number = sqlite3_value_type(leading[0]) == SQLITE_NULL
                         ? (int64_t)loading->snapshot.rows_taken + 1
                         : sqlite3_value_int64(leading[0]);
    uint64_t place = sqe_keymap_get(&loading->event_positions, event_key(queue, number));
    if (!place || sqe_table_has(&queue->rows, (uint32_t)(place - 1)))
        return sqe_event_emit(loading->world, queue, row, NULL);
    return sqe_row_store(loading->world, queue, (uint32_t)(place - 1), row);
}

static sqecs_status load_queue(sqe_loading *loading, sqe_component *queue)
{
    SQE_TRY(sqe_loading_read_rows(loading, queue,
                                  (sqe_table_query){.numbered = true, .take = take_event}));
    SQE_EACH_ROW (position, &queue->stamps)
        if (!sqe_table_has(&queue->rows, (uint32_t)position))
            SQE_TRY(sqe_table_erase(&queue->stamps, (uint32_t)position));
    return SQECS_OK;
}

static sqecs_status load_singletons_and_events(sqe_loading *loading)
{
    SQE_EACH_COMPONENT (table, loading->world) {
        if (table->kind == SQECS_KIND_SINGLETON)
            SQE_TRY(
                sqe_loading_read_rows(loading, table, (sqe_table_query){.take = take_only_row}));
        if (table->kind == SQECS_KIND_EVENT)
            SQE_TRY(load_queue(loading, table));
    }
    return SQECS_OK;
}

static sqecs_status take_change_stamp(void *context, sqlite3_value **leading, void *row)
{
    sqe_component *table = NULL;
    SQE_TRY(stamped_table(context, leading[0], false, &table));
    uint32_t index = sqe_index_of((sqecs_entity)((const sqe_change_stamp *)row)->entity);
    return table && index ? sqe_table_put(&table->stamps, index, row) : SQECS_OK;
}

static sqecs_status take_removal(void *context, sqlite3_value **leading, void *row)
{
    sqe_component *table = NULL;
    SQE_TRY(stamped_table(context, leading[0], false, &table));
    return table ? sqe_table_append(&table->removals, row, NULL) : SQECS_OK;
}

static sqecs_status replace_state(sqe_loading *loading)
{
    sqecs_world *world = loading->world;
    const sqe_table_query own_tables[] = {
        {"ecs_saved_world", .layout = world->counters->rows.layout, .take = take_only_row},
        {"ecs_saved_pages", {"page", "template"}, .take = take_page_owner},
        {"ecs_saved_page_sets",
         {"page"},
         .layout = world->sets->keys.layout,
         .take = take_page_set},
        {"ecs_saved_free_slots", {"slot", "generation"}, .take = take_free_slot},
        {"ecs_saved_events",
         {"event", "number", "position"},
         .layout = &sqe_event_stamp_layout,
         .take = take_event_stamp},
        {"ecs_saved_changes",
         {"component"},
         .layout = &sqe_change_stamp_layout,
         .take = take_change_stamp},
        {"ecs_saved_removals", {"component"}, .layout = &sqe_removal_layout, .take = take_removal}};
    SQE_TRY(sqe_world_clear(world));
    SQE_TRY(sqe_loading_entities(loading));
    for (size_t i = 0; i < SQE_COUNT_OF(own_tables); i++)
        SQE_TRY(sqe_loading_read(loading, own_tables[i]));
    SQE_TRY(sqe_loading_components(loading));
    SQE_TRY(load_singletons_and_events(loading));
    SQE_TRY(sqe_loading_relations_and_grids(loading));
    SQE_TRY(sqe_loading_schedule(loading));
    SQE_TRY(sqe_world_check(world));
    return sqe_schedule_check(world);
}

sqecs_status sqe_snapshot_load(sqecs_world *world, void *load_request)
{
    sqe_load_request *request = load_request;
    const char *advice = "add it with ecs_alter, or load with 'drop_unknown'";
    return sqe_loading_run(&(sqe_loading){world, request, replace_state,
                                          .unknown_advice = request->drop_unknown ? NULL : advice});
}
