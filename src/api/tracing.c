/* The public calls that list checkpoints, compare them, and trace entities. */
#include "history/comparison.h"
#include "history/history.h"
#include "world/defer.h"
#include "world/host.h"
#include "world/trace.h"

typedef struct difference_visitor {
    sqecs_world *world;
    sqecs_difference_fn visit;
    void *context;
} difference_visitor;

static sqecs_status require_visitor(sqecs_world *world, bool has_callback)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    return has_callback ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "the callback is NULL");
}

static sqecs_value public_value(sqe_value value)
{
    switch (value.type) {
    case SQE_VALUE_INTEGER:
        return (sqecs_value){SQECS_INT64, .integer = value.integer};
    case SQE_VALUE_REAL:
        return (sqecs_value){SQECS_FLOAT64, .real = value.real};
    case SQE_VALUE_TEXT:
        return (sqecs_value){SQECS_TEXT, .bytes = value.bytes, .size = value.size};
    case SQE_VALUE_BLOB:
        return (sqecs_value){SQECS_BLOB, .bytes = value.bytes, .size = value.size};
    default:
        return (sqecs_value){0};
    }
}

static sqecs_status visit_public_difference(void *visitor_pointer, const sqe_difference *given)
{
    const difference_visitor *visitor = visitor_pointer;
    sqecs_value key[SQECS_MAX_KEY_FIELDS];
    for (size_t i = 0; i < given->key_count; i++)
        key[i] = public_value(given->key[i]);
    sqecs_difference difference = {.tick = given->tick,
                                   .system = given->system,
                                   .component = given->component,
                                   .entity = given->entity,
                                   .change = given->change,
                                   .field = given->field,
                                   .before = public_value(given->before),
                                   .after = public_value(given->after),
                                   .key = given->key_count ? key : NULL,
                                   .key_count = given->key_count};
    uint32_t serial = visitor->world->error.serial;
    return sqe_error_of_callback(&visitor->world->error,
                                 visitor->visit(&difference, visitor->context), serial);
}

sqecs_status sqecs_each_checkpoint(sqecs_world *world, sqecs_checkpoint_fn visit, void *context)
{
    sqe_listed_checkpoint *list = NULL;
    SQE_TRY(require_visitor(world, visit != NULL));
    SQE_TRY(sqe_checkpoints_list(world, &list));
    sqecs_status status = SQECS_OK;
    uint32_t serial = world->error.serial;
    sqe_defer_begin(world);
    for (const sqe_listed_checkpoint *next = list; status == SQECS_OK && next->name; next++)
        status = visit(next->name, next->tick, context);
    sqe_free(&world->memory, list);
    return sqe_defer_end(world, sqe_error_of_callback(&world->error, status, serial));
}

sqecs_status sqecs_each_difference(sqecs_world *world, const char *from, const char *to,
                                   sqecs_difference_fn visit, void *context)
{
    sqe_comparison *comparison = NULL;
    difference_visitor visitor = {world, visit, context};
    SQE_TRY(require_visitor(world, visit != NULL));
    SQE_TRY(sqe_comparison_open(world, from, to, NULL, &comparison));
    sqecs_status status = SQECS_OK;
    sqe_defer_begin(world);
    for (bool has_more = true; status == SQECS_OK && has_more;)
        status = sqe_comparison_step(comparison, visit_public_difference, &visitor, &has_more);
    sqe_comparison_close(comparison);
    return sqe_defer_end(world, status);
}

sqecs_status sqecs_watch(sqecs_world *world, sqecs_entity entity, bool watches, size_t *count)
{
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_watch_entity(world, entity, watches));
    if (count)
        *count = world->trace->watched.count;
    return SQECS_OK;
}

/* Reads a version, because the callback may run SQL that deletes from the trace. */
sqecs_status sqecs_each_trace(sqecs_world *world, sqecs_difference_fn visit, void *context)
{
    sqe_version changes;
    difference_visitor visitor = {world, visit, context};
    SQE_TRY(require_visitor(world, visit != NULL));
    SQE_TRY(sqe_world_require_unborrowed(world));
    SQE_TRY(sqe_trace_catch_up(world));
    SQE_TRY(sqe_version_capture(&changes, &world->trace->changes));
    sqecs_status status = SQECS_OK;
    sqe_defer_begin(world);
    for (sqe_row_walk walk = {.version = &changes}; status == SQECS_OK && sqe_walk_next(&walk);) {
        sqe_difference change = sqe_traced_change_read(walk.row);
        status = visit_public_difference(&visitor, &change);
    }
    sqe_version_release(&changes);
    return sqe_defer_end(world, status);
}

static sqecs_status clear_traced_changes(sqecs_world *world, void *unused)
{
    (void)unused;
    return sqe_table_clear(&world->trace->changes);
}

sqecs_status sqecs_clear_trace(sqecs_world *world)
{
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_world_require_unborrowed(world));
    return sqe_world_attempt(world, clear_traced_changes, NULL);
}
