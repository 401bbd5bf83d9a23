#include "world/defer.h"

#include "world/copy.h"
#include "world/events.h"
#include "world/grid.h"
#include "world/hierarchy.h"
#include "world/observers.h"
#include "world/relation.h"
#include "world/template.h"

/* An observer may respond to a change with more changes. This limit stops an endless chain. */
enum {
    MAX_ROUNDS = 1000
};

static size_t words_for(size_t row_size)
{
    return (row_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

void sqe_defer_free(sqecs_world *world)
{
    sqe_free(&world->memory, world->deferred->commands.items);
    sqe_free(&world->memory, world->deferred->rows.items);
}

void sqe_defer_tidy(sqecs_world *world)
{
    if (world->deferred->commands.capacity > 4 * world->deferred->peak + SQE_PAGE_SLOTS) {
        sqe_defer_free(world);
        *world->deferred = (sqe_command_queue){0};
    }
    world->deferred->peak = 0;
}

sqecs_status sqe_defer_reserve(sqecs_world *world, size_t count, size_t row_size)
{
    bool reserved =
        SQE_RESERVE(&world->memory, &world->deferred->commands, count) &&
        SQE_RESERVE(&world->memory, &world->deferred->rows, count * words_for(row_size));
    return reserved ? SQECS_OK : SQECS_NOMEM;
}

sqecs_status sqe_defer(sqecs_world *world, sqe_command command, const void *row)
{
    size_t size = row ? command.component->layout.size : 0;
    SQE_TRY(sqe_defer_reserve(world, 1, size));
    command.row = size ? world->deferred->rows.count + 1 : 0;
    if (size) {
        memcpy(&world->deferred->rows.items[command.row - 1], row, size);
        sqe_rows_retain(&command.component->layout, row, 1);
        world->deferred->rows.count += words_for(size);
    }
    if (command.component)
        sqe_component_hold(command.component);
    world->deferred->commands.items[world->deferred->commands.count++] = command;
    return SQECS_OK;
}

static sqecs_status instantiate_and_notify(sqecs_world *world, sqe_component *kind,
                                           sqecs_entity entity)
{
    SQE_TRY(sqe_template_instantiate(world, kind, entity, NULL));
    return sqe_template_notify_observers(world, kind, &entity, 1);
}

static sqecs_status add_quietly(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                                const void *row)
{
    if (sqe_row_get(world, component, entity))
        return SQECS_OK;
    SQE_TRY(sqe_row_check(world, component, entity, row));
    return sqe_row_store(world, component, sqe_index_of(entity), row);
}

static sqecs_status clone_command(sqecs_world *world, void *argument)
{
    const sqe_command *command = argument;
    return sqe_clone_into(world, command->argument, command->entity);
}

static sqecs_status clear_command(sqecs_world *world, void *component)
{
    (void)world;
    return sqe_component_clear(component);
}

static sqecs_status apply_command(sqecs_world *world, sqe_command command, const void *row)
{
    sqe_component *component = command.component;
    sqecs_entity entity = command.entity;
    if ((component && component->dropped) || (entity && !sqe_entity_is_alive(world, entity)))
        return SQECS_OK;
    if (command.kind == SQE_COMMAND_ENABLE_TREE)
        return sqe_tree_set_enabled(world, entity, command.argument != 0, &(size_t){0});
    if (!component)
        return sqe_world_attempt(world, clone_command, &command);
    switch (command.kind) {
    case SQE_COMMAND_ADD:
        return sqe_row_get(world, component, entity) ? SQECS_OK
                                                     : sqe_row_set(world, component, entity, row);
    case SQE_COMMAND_ADD_QUIETLY:
        return add_quietly(world, component, entity, row);
    case SQE_COMMAND_NOTIFY_ADDED:
        sqe_observers_notify(world, component, SQECS_ADDED, entity);
        return SQECS_OK;
    case SQE_COMMAND_SET_FIELD: {
        const sqecs_field *field = &component->layout.fields[command.argument];
        return sqe_row_set_field(world, component, entity, field, sqe_field_read(field, row));
    }
    case SQE_COMMAND_REMOVE:
        return sqe_row_remove(world, component, entity);
    case SQE_COMMAND_EMIT:
        return sqe_event_emit(world, component, row, NULL);
    case SQE_COMMAND_INSERT_ROW:
    case SQE_COMMAND_REPLACE_ROW:
        return sqe_relation_insert(world, component, row, command.kind == SQE_COMMAND_REPLACE_ROW,
                                   NULL);
    case SQE_COMMAND_NUMBER_ROW:
        return sqe_relation_insert_numbered(world, component, row, &(int64_t){0});
    case SQE_COMMAND_REMOVE_ROW:
        return sqe_relation_remove(world, component, row);
    case SQE_COMMAND_SET_CELL:
        return sqe_cell_set(world, component, (uint32_t)command.argument, row);
    case SQE_COMMAND_CLEAR:
        return sqe_world_attempt(world, clear_command, component);
    case SQE_COMMAND_INSTANTIATE:
        return instantiate_and_notify(world, component, entity);
    default:
        return sqe_row_set(world, component, entity, row);
    }
}

sqecs_status sqe_apply_or_defer(sqecs_world *world, sqe_command command, const void *row)
{
    return (world->deferring ? sqe_defer : apply_command)(world, command, row);
}

/* The first command that failed. The later commands are still applied. */
typedef struct first_failure {
    sqecs_status status;
    sqe_error error;
} first_failure;

static void note_failure(first_failure *first, const sqecs_world *world, sqecs_status status)
{
    if (first->status != SQECS_OK || status == SQECS_OK)
        return;
    first->status = status;
    first->error = world->error;
}

/* Applies the queued commands, or discards them if `dropping`. Destroys come last, so that no row
 * is stored with a reference that died after it was checked. Commands from observers go into a new
 * queue, for the next round. */
static void apply_command_round(sqecs_world *world, first_failure *first, bool dropping)
{
    sqe_command *commands = world->deferred->commands.items;
    uint64_t *rows = world->deferred->rows.items;
    size_t count = world->deferred->commands.count;
    size_t capacities[] = {world->deferred->commands.capacity, world->deferred->rows.capacity};
    world->deferred->peak = SQE_MAX(world->deferred->peak, count);
    memset(&world->deferred->commands, 0, sizeof world->deferred->commands);
    memset(&world->deferred->rows, 0, sizeof world->deferred->rows);

    for (size_t i = 0; i < count; i++) {
        const void *row = commands[i].row ? &rows[commands[i].row - 1] : NULL;
        if (!dropping && commands[i].kind != SQE_COMMAND_DESTROY)
            note_failure(first, world, apply_command(world, commands[i], row));
        if (row)
            sqe_rows_release(&commands[i].component->layout, row, 1);
        sqe_component_release(world, commands[i].component);
    }
    for (size_t i = 0; i < count && !dropping; i++)
        if (commands[i].kind == SQE_COMMAND_DESTROY)
            note_failure(first, world, sqe_destroy(world, commands[i].entity));

    if (world->deferred->commands.items || world->deferred->rows.items) {
        sqe_free(&world->memory, commands);
        sqe_free(&world->memory, rows);
    } else {
        world->deferred->commands.items = commands;
        world->deferred->commands.capacity = capacities[0];
        world->deferred->rows.items = rows;
        world->deferred->rows.capacity = capacities[1];
    }
}

static SQE_NOINLINE sqecs_status apply_all_commands(sqecs_world *world, sqecs_status earlier)
{
    first_failure first;
    first.status = SQECS_OK;
    note_failure(&first, world, earlier);
    for (int round = 0; world->deferred->commands.count; round++) {
        if (round == MAX_ROUNDS)
            note_failure(&first, world,
                         SQE_REFUSE(world, SQECS_LIMIT,
                                    "observers answered each other's changes %d times over",
                                    MAX_ROUNDS));
        apply_command_round(world, &first, round >= MAX_ROUNDS);
    }
    if (first.status != SQECS_OK)
        world->error = first.error;
    return first.status;
}

sqecs_status sqe_defer_end(sqecs_world *world, sqecs_status status)
{
    if (world->deferring == 1 && world->deferred->commands.count)
        status = apply_all_commands(world, status);
    world->deferring--;
    return status;
}

sqecs_status sqe_visit_entities(sqecs_world *world, sqecs_status status, sqe_ids *entities,
                                sqecs_entity_fn visit, void *context)
{
    if (status == SQECS_OK && !visit)
        status = SQE_REFUSE(world, SQECS_INVALID, "the function to call is NULL");
    sqe_defer_begin(world);
    for (size_t i = 0; status == SQECS_OK && i < entities->count; i++) {
        uint32_t serial = world->error.serial;
        status =
            sqe_error_of_callback(&world->error, visit(world, entities->items[i], context), serial);
    }
    sqe_free(&world->memory, entities->items);
    return sqe_defer_end(world, status);
}
