/* Making and freeing plans. */
#include "native/lower.h"

/* Only an UPDATE has stages, and not one that reads what is derived from other tables. */
static void note_footprint(sqe_compiler *compiler)
{
    sqe_plan *plan = compiler->plan;
    if (compiler->stopped || plan->verb != SQE_UPDATE || plan->feeds)
        return;
    size_t read_count = compiler->reads.count;
    sqe_component **tables =
        sqe_compiler_keep(compiler, (read_count + plan->write_count) * sizeof(sqe_component *));
    if (!tables)
        return;
    for (size_t i = 0; i < read_count; i++)
        tables[i] = compiler->reads.items[i];
    for (size_t i = 0; i < plan->write_count; i++)
        tables[read_count + i] = plan->writes[i].component;
    plan->footprint = (sqe_footprint){tables, tables + read_count, read_count, plan->write_count};
}

sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_plan **plan, sqe_error *detail)
{
    *plan = NULL;
    sqe_compiler compiler = {.world = world,
                             .host = host,
                             .plan = sqe_alloc_zeroed(&world->memory, 1, sizeof(sqe_plan)),
                             .scratch = {.memory = &world->memory},
                             .detail = detail};
    if (!compiler.plan)
        return SQECS_NOMEM;
    compiler.plan->arena.memory = &world->memory;

    sqe_statement statement = {0};
    sqe_parse_statement(&compiler, sql, length, &statement);
    sqe_bind_statement(&compiler, &statement);
    sqe_lower_statement(&compiler, &statement);
    note_footprint(&compiler);
    if (compiler.stopped) {
        sqe_native_free(world, compiler.plan);
    } else {
        sqe_plan_describe(&compiler);
        *plan = compiler.plan;
    }
    sqe_arena_free(&compiler.scratch);
    return compiler.status;
}

void sqe_native_free(sqecs_world *world, sqe_plan *plan)
{
    if (!plan)
        return;
    sqe_memory *memory = &world->memory;
    for (sqe_tally *tally = plan->tallies; tally; tally = tally->next) {
        sqe_keymap_free(&tally->places, memory);
        sqe_free(memory, tally->totals.items);
        sqe_table_free(&tally->entities);
        sqe_table_free(&tally->keys);
    }
    for (sqe_feed *feed = plan->feeds; feed; feed = feed->next) {
        sqe_table_free(&feed->rows);
        sqe_free(memory, feed->ids.items);
        sqe_free(memory, feed->overlaps.items);
        sqe_free(memory, feed->neighbours.items);
    }
    for (const sqe_literal *literal = plan->literals; literal; literal = literal->next)
        sqecs_blob_release(literal->text);
    sqe_free(memory, plan->pieces.items);
    sqe_free(memory, plan->new_pages.items);
    sqe_free(memory, plan->records.items);
    sqe_free(memory, plan->turns.items);
    sqe_free(memory, plan->frames);
    sqe_arena_free(&plan->arena);
    sqe_free(memory, plan);
}
