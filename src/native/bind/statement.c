/* Binding a statement, and the checks on it as a whole. */
#include "native/bind/binder.h"

static void ask_authorizer(sqe_compiler *compiler, const sqe_relation *relation, sqe_access access,
                           const sqe_names *columns)
{
    bool ignored = false;
    if (columns->count &&
        SQE_CALL_HOST(compiler, ignores, access, relation->sql, columns->items, columns->count,
                      &ignored) &&
        ignored)
        SQE_DECLINE(compiler, "the host's authorizer has SQLite ignore a column of %s",
                    relation->name);
}

static void check_authorizer(const sqe_binder *binder)
{
    sqe_compiler *compiler = binder->compiler;
    for (size_t r = 0; r < binder->authorized.count; r++) {
        const sqe_relation *relation = binder->authorized.items[r];
        sqe_names read = {0};
        for (size_t i = 0; i < relation->columns.count; i++)
            if (relation->columns.items[i].is_read && relation->columns.items[i].name)
                SQE_APPEND(compiler, &read, relation->columns.items[i].name);
        ask_authorizer(compiler, relation, SQE_ACCESS_READ, &read);
    }
    if (binder->statement->kind == SQE_UPDATE)
        ask_authorizer(compiler, binder->statement->target, SQE_ACCESS_UPDATE,
                       &binder->statement->columns);
}

static bool has_part(const sqe_component *owner, const sqe_component *part)
{
    return owner && sqe_component_find_part(owner, part);
}

/* Declines an INSERT that reads its target through another table, such as a template. SQLite
 * buffers the new rows only if it reads the very table that it writes, so it would see some of
 * them, and a plan would not. */
static void check_reads_of_inserted(const sqe_binder *binder)
{
    const sqe_component *target = binder->statement->target->component;
    for (size_t r = 0;
         target && target->kind == SQECS_KIND_COMPONENT && r < binder->authorized.count; r++) {
        const sqe_relation *relation = binder->authorized.items[r];
        const sqe_table_function_call *function = &relation->function;
        bool reads = function->component == target || has_part(function->component, target) ||
                     has_part(function->other, target);
        for (size_t i = 0; relation->component != target && i < relation->columns.count; i++)
            reads |= relation->columns.items[i].is_read &&
                     relation->columns.items[i].component == target;
        if (reads)
            SQE_DECLINE(binder->compiler, "it reads %s through %s while it inserts into it",
                        target->name, relation->name);
    }
}

void sqe_bind_statement(sqe_compiler *compiler, sqe_statement *statement)
{
    sqe_with_scope with = {&statement->with, NULL};
    sqe_binder binder = {.compiler = compiler, .statement = statement, .with = &with};
    if (compiler->stopped)
        return;
    if (statement->kind == SQE_INSERT)
        sqe_relation_open(&binder, statement->target, &(sqe_resolved_table){0}, &(sqe_names){0});
    bool writes_host =
        statement->kind == SQE_INSERT && statement->target->kind == SQE_RELATION_HOST;
    if (writes_host)
        statement->kind = SQE_SELECT;
    sqe_bind_select(&binder, statement->select, NULL, (sqe_names){0});
    if (compiler->stopped)
        return;
    if (statement->target && statement->target->kind == SQE_RELATION_HOST && !writes_host)
        SQE_DECLINE(
            compiler, "it %s %s, a table of the host; declare it USING relation or USING grid",
            statement->kind == SQE_UPDATE ? "updates" : "deletes from", statement->target->name);
    if (binder.world_mentions == 0)
        SQE_DECLINE(compiler, "it uses no table of the world, so there is nothing to gain");
    sqe_function_kind kind = SQE_FUNCTION_VOLATILE;
    if (statement->calls_destroy &&
        SQE_CALL_HOST(compiler, find_function, "ecs_destroy", 1, &kind) &&
        kind != SQE_FUNCTION_WRITES_WORLD)
        SQE_DECLINE(compiler, "the host has redefined ecs_destroy()");
    if (statement->kind == SQE_INSERT)
        check_reads_of_inserted(&binder);
    check_authorizer(&binder);
}
