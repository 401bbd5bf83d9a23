/* Binding function calls. A call either has a kernel, or is evaluated by SQLite for the plan, or
 * makes the compiler decline the statement. */
#include "native/bind/binder.h"

#include "base/text.h"
#include "native/expression/functions.h"

static const char *const function_advice[][2] = {
    {"ecs_spawn", "INSERT into a template spawns natively"},
    {"ecs_destroy", "DELETE FROM ecs_entities destroys natively"},
    {"ecs_enable_tree", "an UPDATE of ecs_entities.enabled over ecs_tree() runs natively"},
};

static sqe_function_kind kind_of_function(sqe_binder *binder, const char *name, size_t arguments)
{
    for (size_t i = 0; i < binder->functions.count; i++) {
        sqe_known_function known = binder->functions.items[i];
        if (known.arguments == arguments && sqe_name_equals(known.name, name))
            return known.kind;
    }
    sqe_known_function asked = {name, arguments, SQE_FUNCTION_VOLATILE};
    if (SQE_CALL_HOST(binder->compiler, find_function, name, arguments, &asked.kind))
        SQE_APPEND(binder->compiler, &binder->functions, asked);
    return asked.kind;
}

static void decline_function(sqe_compiler *compiler, const char *name, sqe_function_kind kind)
{
    for (size_t i = 0; i < SQE_COUNT_OF(function_advice); i++)
        if (sqe_name_equals(name, function_advice[i][0]))
            SQE_DECLINE(compiler, "%s() changes the world; %s", name, function_advice[i][1]);
    if (kind == SQE_FUNCTION_AGGREGATE)
        SQE_DECLINE(compiler, "the aggregate %s() is not compiled; SQLite's numeric ones are",
                    name);
    if (kind == SQE_FUNCTION_READS_WORLD)
        SQE_DECLINE(compiler, "%s() would see the rows that the statement inserts", name);
    if (kind == SQE_FUNCTION_WRITES_WORLD)
        SQE_DECLINE(compiler,
                    "%s() does more than compute a value; call it in a statement of its own", name);
    SQE_DECLINE(compiler,
                "%s() may have side effects; a function of the host that has none should be "
                "registered as deterministic",
                name);
}

static bool gives_json(const char *name)
{
    return sqe_name_starts_with(name, "json") || sqe_name_equals(name, "->") ||
           sqe_name_equals(name, "ecs_json");
}

/* SQLite's JSON subtype survives in a plan only if one call is nested directly in the next, so this
 * declines JSON that reaches a function such as json_array() in any other way. */
static void check_json_arguments(sqe_compiler *compiler, const sqe_expr *call)
{
    static const char *const builders[] = {"array", "object", "insert", "replace", "set", "quote"};
    const char *ending = sqe_name_starts_with(call->name, "json") ? strchr(call->name, '_') : NULL;
    bool builds = false;
    for (size_t i = 0; ending && i < SQE_COUNT_OF(builders); i++)
        builds |= sqe_name_equals(ending + 1, builders[i]);
    for (size_t i = 0; builds && i < call->args.count; i++) {
        const sqe_expr *arg = call->args.items[i];
        if ((arg->traits & SQE_HAS_JSON) && (arg->kind != SQE_EXPR_CALL || arg->builtin))
            SQE_DECLINE(compiler,
                        "%s() may be given JSON by way of another expression; put json() "
                        "around that",
                        call->name);
    }
}

static void bind_host_call(sqe_binder *binder, sqe_expr *call, sqe_function_kind kind)
{
    if (kind >= SQE_FUNCTION_AGGREGATE || call->window ||
        (kind == SQE_FUNCTION_READS_WORLD && binder->statement->kind == SQE_INSERT))
        decline_function(binder->compiler, call->name, kind);
    if (call->affinity == SQE_AFFINITY_BLOB)
        SQE_DECLINE(binder->compiler, "it has a BLOB; numbers, ids and text are compiled");
    check_json_arguments(binder->compiler, call);
    call->is_builtin = kind != SQE_FUNCTION_DETERMINISTIC;
    call->is_random = kind == SQE_FUNCTION_RANDOM;
    call->traits |= SQE_HAS_HEAVY | (kind == SQE_FUNCTION_RANDOM ? SQE_HAS_RANDOM : 0U) |
                    (gives_json(call->name) ? SQE_HAS_JSON : 0U);
}

/* Copies into a window the clauses that it inherits from the named window that it extends. */
static void complete_window(const sqe_select *select, sqe_window *window, size_t named_count)
{
    for (size_t i = named_count; window->base && i-- > 0;) {
        sqe_window *base = select->named_windows.items[i];
        if (!sqe_name_equals(base->name, window->base))
            continue;
        complete_window(select, base, SQE_MIN(i, (size_t)SQE_NATIVE_MAX_DEPTH));
        window->partition = base->partition;
        if (!window->order.count)
            window->order = base->order;
        if (base->has_frame)
            window->frame = base->frame;
        window->has_frame |= base->has_frame;
        window->base = NULL;
    }
}

static void bind_window(sqe_binder *binder, sqe_window *window, const sqe_scope *scope)
{
    complete_window(scope->select, window, scope->select->named_windows.count);
    if (window->base)
        SQE_DECLINE(binder->compiler, "the window %s is not compiled here", window->base);
    for (size_t i = 0; i < window->partition.count; i++)
        sqe_bind_expr(binder, window->partition.items[i], scope);
    for (size_t i = 0; i < window->order.count; i++)
        sqe_bind_expr(binder, window->order.items[i].expr, scope);
}

static void bind_aggregate(sqe_binder *binder, sqe_expr *call, const sqe_scope *scope)
{
    sqe_select *select = scope->select;
    sqe_bind_expr(binder, call->filter, scope);
    sqe_sources uses = call->uses | (call->filter ? call->filter->uses : 0);
    if (call->window)
        bind_window(binder, call->window, scope);
    else if (uses && !(uses & select->own))
        SQE_DECLINE(binder->compiler, "%s() of an outer table's columns alone is not compiled",
                    call->name);
    sqe_exprs *calls = call->window ? &select->window_calls : &select->aggregates;
    call->kind = call->window ? SQE_EXPR_WINDOW : SQE_EXPR_AGGREGATE;
    call->scope = select;
    call->position = calls->count;
    call->uses = uses | select->own;
    SQE_APPEND(binder->compiler, calls, call);
}

void sqe_bind_call(sqe_binder *binder, sqe_expr *call, const sqe_scope *scope)
{
    size_t count = call->args.count;
    bool is_function = !call->form || sqe_name_starts_with(call->name, "->");
    sqe_function_kind kind =
        is_function ? kind_of_function(binder, call->name, count) : SQE_FUNCTION_BUILTIN;
    if (kind == SQE_FUNCTION_BUILTIN || kind == SQE_FUNCTION_READS_WORLD)
        call->builtin = is_function ? sqe_builtin_function(call->name, count)
                                    : sqe_builtin_operator(call->name, count);
    if (kind == SQE_FUNCTION_BUILTIN_AGGREGATE) {
        call->builtin = sqe_builtin_function(call->name, count);
        kind = SQE_FUNCTION_AGGREGATE;
    }
    call->is_builtin = true;
    if (call->builtin && sqe_builtin_is_costly(call->builtin))
        call->traits |= SQE_HAS_HEAVY;
    if (!call->builtin)
        bind_host_call(binder, call, kind);
    else if (call->builtin->kind == SQE_BUILTIN_COALESCE)
        call->kind = SQE_EXPR_COALESCE;
    else if (call->builtin->kind == SQE_BUILTIN_IIF)
        call->kind = SQE_EXPR_CASE;
    else if (call->builtin->kind != SQE_BUILTIN_SCALAR)
        bind_aggregate(binder, call, scope);
}
