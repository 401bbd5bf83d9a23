#include "world/world.h"

#include "base/hash.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/residents.h"

#include <time.h>

static const sqecs_field counter_fields[] = {
    SQECS_FIELD(sqe_counters, tick, SQECS_INT64),     SQECS_FIELD(sqe_counters, time, SQECS_INT64),
    SQECS_FIELD(sqe_counters, seed, SQECS_INT64),     SQECS_FIELD(sqe_counters, run, SQECS_INT64),
    SQECS_FIELD(sqe_counters, tick_run, SQECS_INT64),
};
static const sqecs_field generation_fields[] = {{"generation", SQECS_UINT32, 0, 4, 0}};
static const sqecs_field name_field = {"name", SQECS_TEXT, 0, 0, SQECS_INDEXED | SQECS_NOT_NULL};
static const sqecs_field parent_field = {"parent", SQECS_ENTITY, 0, 0,
                                         SQECS_CASCADE | SQECS_NOT_NULL};

static const sqe_layout counters_layout = SQE_LAYOUT(sqe_counters, counter_fields, 0);
static const sqe_layout generation_layout = SQE_LAYOUT(uint32_t, generation_fields, 0);
static const sqe_layout owner_layout = SQE_OPAQUE_LAYOUT(uint16_t);
static const sqe_layout residents_layout = SQE_OPAQUE_LAYOUT(sqe_residents);
static const sqe_layout birth_layout = SQE_OPAQUE_LAYOUT(uint64_t);

static sqecs_status define_builtin(sqecs_world *world, const char *name, const sqecs_field *field,
                                   sqe_component **component)
{
    sqecs_component_desc desc = {.name = name,
                                 .size = field ? sqe_type_describe(field->type)->size : 0,
                                 .fields = field,
                                 .field_count = field != NULL};
    SQE_TRY(sqe_component_create_builtin(world, &desc, component));
    return sqe_catalog_register(world, *component);
}

sqecs_status sqe_world_init(sqecs_world *world)
{
    sqe_store *store = &world->store;
    sqe_store_init(store, &world->memory);
    sqe_table_init(&world->alive, store, &sqe_tag_layout, SQE_JOURNALLED);
    sqe_table_init(&world->generations, store, &generation_layout, SQE_JOURNALLED);
    sqe_table_init(&world->counters, store, &counters_layout, SQE_JOURNALLED);
    sqe_table_init(&world->owners, store, &owner_layout, SQE_JOURNALLED);
    sqe_table_init(&world->residents, store, &residents_layout, SQE_DERIVED);
    sqe_table_init(&world->births, store, &birth_layout, SQE_DERIVED);
    sqe_spawner_init(&world->plain, store);
    world->settings = (sqe_settings){.threads = 1, .native = true, .sync = true};
    /* Handles count from a number of the world's own, so that another world's don't match. */
    world->next_handle = sqe_hash_word((uintptr_t)world, (uint64_t)clock()) >> 14;

    SQE_TRY(sqe_table_put(&world->counters, 0, &(sqe_counters){0}));
    SQE_TRY(define_builtin(world, "ecs_names", &name_field, &world->names));
    SQE_TRY(define_builtin(world, "ecs_parents", &parent_field, &world->parents));
    return define_builtin(world, "ecs_disabled", NULL, &world->disabled);
}

void sqe_world_free(sqecs_world *world)
{
    for (uint32_t id = 0; id < world->component_end; id++)
        sqe_component_release(world, world->components[id]);
    sqe_spawner_free(&world->plain);
    sqe_table *tables[] = {&world->alive,  &world->generations, &world->counters,
                           &world->owners, &world->residents,   &world->births};
    for (size_t i = 0; i < SQE_COUNT_OF(tables); i++)
        sqe_table_free(tables[i]);
    sqe_free(&world->memory, world->components);
    sqe_free(&world->memory, world->commands.items);
    sqe_free(&world->memory, world->command_rows.items);
    sqe_free(&world->memory, world->scratch.items);
    sqe_free(&world->memory, world->transactions.items);
    sqe_keymap_free(&world->component_ids, &world->memory);
    sqe_store_free(&world->store);
}

sqecs_status sqe_world_require_real(sqecs_world *world)
{
    if (!world->is_guest)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_BUSY,
                      "a parallel callback may only write its arrays and read "
                      "single entities: make this call from a system or query without `parallel`");
}

sqecs_status sqe_world_require_unborrowed(sqecs_world *world)
{
    if (!world->borrowed)
        return SQECS_OK;
    return SQE_REFUSE(
        world, SQECS_BUSY,
        "not possible while a C query, system or observer is using the world's rows: do it "
        "after the callback, or for a change use a C call that waits, such as sqecs_set");
}

sqecs_status sqe_world_require_idle(sqecs_world *world, const char *what)
{
    if (!world->running.name && !world->deferring)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_BUSY, "%s is not possible inside a system, query or observer",
                      what);
}

sqecs_status sqe_world_attempt(sqecs_world *world, sqe_task task, void *argument)
{
    sqe_mark mark;
    SQE_TRY(sqe_journal_mark(&world->store, &mark));
    return sqe_journal_finish(&world->store, mark, task(world, argument));
}

sqecs_status sqe_world_atomically(sqecs_world *world, sqe_task task, void *argument)
{
    return world->host ? world->host->atomically(world, task, argument)
                       : sqe_world_attempt(world, task, argument);
}

static sqecs_status clear_component(sqe_component *component)
{
    SQE_TRY(sqe_table_clear(&component->rows));
    SQE_TRY(sqe_table_clear(&component->stamps));
    SQE_TRY(sqe_table_clear(&component->removals));
    if (component->spawner)
        SQE_TRY(sqe_table_clear(&component->spawner->pages));
    if (component->kind == SQECS_KIND_SINGLETON)
        return sqe_singleton_fill(component);
    return SQECS_OK;
}

sqecs_status sqe_world_clear(sqecs_world *world)
{
    for (uint32_t id = 0; id < world->component_end; id++)
        if (world->components[id])
            SQE_TRY(clear_component(world->components[id]));
    SQE_TRY(sqe_table_clear(&world->alive));
    SQE_TRY(sqe_table_clear(&world->generations));
    SQE_TRY(sqe_table_clear(&world->plain.pages));
    SQE_TRY(sqe_table_put(&world->counters, 0, &(sqe_counters){0}));
    return sqe_world_rebuild(world);
}

static sqecs_status rebuild_spawner(sqecs_world *world, sqe_component *kind)
{
    sqe_spawner *spawner = sqe_spawner_of(world, kind);
    spawner->hint = 0;
    SQE_TRY(sqe_table_clear(&spawner->open));
    SQE_EACH_ROW (number, &spawner->pages)
        SQE_TRY(
            sqe_spawner_claim(world, kind, (uint32_t)SQE_MIN(number, (uint64_t)SQE_PAGE_LIMIT)));
    return SQECS_OK;
}

/* `component` is NULL for the table of live entities. */
static sqecs_status rebuild_residents(sqecs_world *world, const sqe_component *component)
{
    const sqe_table *table = component ? &component->rows : &world->alive;
    SQE_EACH_PAGE (number, table) {
        for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
            uint32_t index = sqe_index_at(number, g * SQE_GROUP_SLOTS);
            if (!sqe_table_mask(table, number)->group[g])
                continue;
            SQE_TRY(sqe_residents_reserve(world, index));
            if (component)
                sqe_residents_note(world, component, index);
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_world_rebuild(sqecs_world *world)
{
    SQE_TRY(sqe_table_clear(&world->owners));
    SQE_TRY(rebuild_spawner(world, NULL));
    SQE_TRY(rebuild_residents(world, NULL));
    for (uint32_t id = 0; id < world->component_end; id++) {
        sqe_component *component = world->components[id];
        if (component && component->spawner)
            SQE_TRY(rebuild_spawner(world, component));
        if (component && sqe_component_is_keyed(component))
            SQE_TRY(rebuild_residents(world, component));
    }
    return SQECS_OK;
}
