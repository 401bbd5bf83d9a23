/* Making, choosing and freeing a statement's plans. */
#include "native/compiled.h"

#include "native/plan/describe.h"
#include "native/plan/planner.h"

static void free_plan(const sqe_compiled *compiled, sqe_plan *plan)
{
    for (const sqe_host_query *query = plan->host_queries; query; query = query->next)
        compiled->host.finalize(query->cursor);
    for (const sqe_literal *literal = plan->literals; literal; literal = literal->next)
        sqe_blob_release(literal->text);
    sqe_arena_free(&plan->arena);
    sqe_free(&compiled->world->memory, plan);
}

/* Gives the plan a read-write set if it can run in stages. Only a simple UPDATE can: one that uses
 * the same plan in every run, and whose morsels allocate no memory. */
static void note_read_write_set(sqe_compiler *compiler, const sqe_components *reads)
{
    sqe_plan *plan = compiler->plan;
    if (compiler->stopped || plan->kind != SQE_UPDATE || plan->result || plan->reads_derived ||
        plan->host_queries || plan->keyed_arrays || plan->assumptions || plan->pass.needs_memory ||
        plan->warning)
        return;
    size_t write_count = plan->writes.count;
    sqe_component **tables =
        sqe_compiler_keep(compiler, (reads->count + write_count) * sizeof(sqe_component *));
    if (!tables)
        return;
    for (size_t i = 0; i < reads->count; i++)
        tables[i] = reads->items[i];
    for (size_t i = 0; i < write_count; i++)
        tables[reads->count + i] = plan->writes.items[i].component;
    plan->read_write_set =
        (sqe_read_write_set){tables, tables + reads->count, reads->count, write_count};
}

static sqecs_status make_plan(sqe_compiled *compiled, bool wide, sqe_plan **plan, sqe_error *reason)
{
    sqe_memory *memory = &compiled->world->memory;
    sqe_plan *made = sqe_alloc_zeroed(memory, 1, sizeof *made);
    *plan = NULL;
    if (!made)
        return SQECS_NOMEM;
    made->arena.memory = memory;
    made->is_wide = wide;
    sqe_graph graph = {0};
    sqe_compiler compiler = {.world = compiled->world,
                             .host = &compiled->host,
                             .plan = made,
                             .graph = &graph,
                             .scratch = {.memory = memory},
                             .kept = &made->arena,
                             .reason = reason,
                             .wide = wide};
    sqe_statement statement = {0};
    sqe_parse_statement(&compiler, compiled->sql, compiled->length, &statement);
    sqe_bind_statement(&compiler, &statement);
    sqe_plan_statement(&compiler, &statement);
    note_read_write_set(&compiler, &statement.reads);
    sqe_arena_free(&compiler.scratch);
    if (compiler.stopped)
        free_plan(compiled, made);
    else
        *plan = made;
    return compiler.must_be_wide && compiler.status == SQECS_OK
               ? make_plan(compiled, true, plan, reason)
               : compiler.status;
}

sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_compiled **compiled, sqe_error *reason)
{
    sqe_compiled *made = sqe_alloc_zeroed(&world->memory, 1, sizeof *made);
    *compiled = NULL;
    if (!made)
        return SQECS_NOMEM;
    made->world = world;
    made->host = *host;
    made->sql = sql;
    made->length = length;
    made->plan_count = 1;
    sqecs_status status = make_plan(made, false, made->plans, reason);
    if (made->plans[0])
        *compiled = made;
    else
        sqe_free(&world->memory, made);
    return status;
}

void sqe_native_free(sqe_compiled *compiled)
{
    if (!compiled)
        return;
    for (size_t i = 0; i < compiled->plan_count; i++)
        free_plan(compiled, compiled->plans[i]);
    sqe_free(&compiled->world->memory, compiled);
}

static sqecs_status plan_fits(const sqe_compiled *compiled, const sqe_plan *plan, bool wide,
                              bool *fits)
{
    *fits = plan->is_wide == wide;
    for (const sqe_assumption *assumption = plan->assumptions; *fits && assumption;
         assumption = assumption->next) {
        bool holds = false;
        SQE_TRY(sqe_assumption_test(compiled->world, &compiled->host, assumption, &holds));
        *fits = holds == assumption->holds;
    }
    return SQECS_OK;
}

sqecs_status sqe_compiled_plan(sqe_compiled *compiled, bool wide, const sqe_plan **plan)
{
    wide |= compiled->plans[0]->is_wide;
    *plan = NULL;
    for (size_t i = 0; i < compiled->plan_count; i++) {
        bool fits = false;
        sqecs_status status = plan_fits(compiled, compiled->plans[i], wide, &fits);
        if (status != SQECS_OK)
            return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
        if (fits) {
            *plan = compiled->plans[i];
            return SQECS_OK;
        }
    }
    sqe_plan *made = NULL;
    sqe_error reason = {0};
    SQE_TRY(make_plan(compiled, wide, &made, &reason));
    if (!made)
        return SQECS_OK;
    size_t place = compiled->plan_count;
    if (place < SQE_MAX_PLANS)
        compiled->plan_count++;
    else
        free_plan(compiled,
                  compiled->plans[place = 1 + compiled->replaced++ % (SQE_MAX_PLANS - 1)]);
    *plan = compiled->plans[place] = made;
    return SQECS_OK;
}

bool sqe_native_is_mixed(const sqe_compiled *compiled)
{
    return compiled->plans[0]->is_mixed || compiled->plans[0]->insert.head;
}

bool sqe_native_is_select(const sqe_compiled *compiled)
{
    return compiled->host.wants_select_rows || compiled->plans[0]->calls_destroy;
}

const sqe_host_insert *sqe_native_host_insert(const sqe_compiled *compiled)
{
    return compiled->plans[0]->insert.head ? &compiled->plans[0]->insert : NULL;
}

bool sqe_native_read_write_set(const sqe_compiled *compiled, sqe_read_write_set *read_write_set)
{
    *read_write_set = compiled->plans[0]->read_write_set;
    return read_write_set->write_count > 0;
}

sqecs_status sqe_native_describe(sqe_compiled *compiled, char **text)
{
    const sqe_plan *plan = NULL;
    SQE_TRY(sqe_compiled_plan(compiled, false, &plan));
    return sqe_plan_describe(compiled->world, plan ? plan : compiled->plans[0], text);
}
