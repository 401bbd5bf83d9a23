/* The steps of ecs_define, and the line numbers in its errors.
 *
 * The text is applied to the live world, and not to a scratch one, because it may use tables and
 * functions that it doesn't define. Tables come first, then views, then the INSERTs. */
#include "define/defining.h"

#include "schedule/schedule.h"

static size_t line_at(const sqe_defining *work, const char *place)
{
    size_t line = 1;
    for (const char *at = work->request->text.text; at < place; at++)
        line += *at == '\n';
    return line;
}

static sqecs_status explain_with_line(const sqe_defining *work, sqecs_status status)
{
    if (!work->statement || work->request->only_creates)
        return status;
    size_t start = line_at(work, work->statement);
    size_t line = work->fault ? line_at(work, work->fault) : start;
    if (line == start)
        return SQE_EXPLAIN(work->world, status, "line %zu", line);
    return SQE_EXPLAIN(work->world, status, "line %zu, in the statement from line %zu", line,
                       start);
}

static sqecs_status apply_definitions(sqe_defining *work)
{
    SQE_TRY(sqe_defining_read(work));
    SQE_TRY(sqe_defining_empty_relations(work));
    SQE_TRY(sqe_defining_tables(work));
    SQE_TRY(sqe_defining_views(work));
    if (!work->request->only_creates)
        SQE_TRY(sqe_defining_inserts(work));
    SQE_EACH_DEFINITION (definition, work)
        work->request->changes += definition->is_counted;
    return SQECS_OK;
}

sqecs_status sqe_define(sqecs_world *world, void *define_request)
{
    SQE_TRY(sqe_world_require_idle(world, "defining the world"));
    if (world->schedule->redefinition)
        return SQE_REFUSE(world, SQECS_BUSY, "the world is being defined already");
    sqe_defining work = {
        world->host_context, world, define_request, {.memory = &world->memory}, .statement = NULL};
    work.request->changes = 0;
    sqecs_status status = apply_definitions(&work);
    if (status != SQECS_OK) {
        status = explain_with_line(&work, status);
        /* Systems may have been compiled with views that are about to be rolled back. */
        work.connection->schema_epoch++;
    }
    for (size_t i = 0; i < work.refills.count; i++)
        sqe_value_list_free(&world->memory, &work.refills.items[i].old_rows);
    sqe_free(&world->memory, work.refills.items);
    sqe_free(&world->memory, work.definitions.items);
    sqe_arena_free(&work.arena);
    return status;
}
