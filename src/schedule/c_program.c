/* The program of a C system: a query. */
#include "query/memo.h"
#include "query/searches.h"
#include "query/split.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/running.h"
#include "world/settings.h"

typedef struct c_program {
    sqe_program base;
    sqecs_query_desc desc;
    sqe_query query;
    uint64_t catalog_version; /* the version for which `query` was compiled */
    bool checking;            /* the setting with which it was */
    SQE_ARRAY(sqe_component *) read;
    sqe_component *written[SQECS_MAX_TERMS];
    sqe_memos memos;
    sqe_split split; /* in use from the `begin` stage to the `end` stage */
} c_program;

static sqecs_status add_table_read(sqecs_world *world, c_program *program, sqe_component *table)
{
    return !table || SQE_PUSH(&world->memory, &program->read, table) ? SQECS_OK : SQECS_NOMEM;
}

/* Lists what the callback may read: its terms, and the positions and radii of every spatial index,
 * since it may search an index that it doesn't list. */
static sqecs_status list_tables_read(sqecs_world *world, c_program *program)
{
    program->read.count = 0;
    for (uint32_t i = 0; i < program->query.term_count; i++)
        SQE_TRY(add_table_read(world, program, program->query.components[i]));
    SQE_EACH_COMPONENT (index, world) {
        if (index->kind != SQECS_KIND_SPATIAL)
            continue;
        SQE_TRY(add_table_read(world, program, sqe_spatial_definition_of(index)->position));
        SQE_TRY(add_table_read(world, program, sqe_spatial_definition_of(index)->body));
    }
    return SQECS_OK;
}

static sqecs_status compile_c_program(sqecs_world *world, sqe_program *base)
{
    c_program *program = (c_program *)base;
    sqe_query *query = &program->query;
    if (program->catalog_version == world->catalog->version &&
        program->checking == world->settings->checking)
        return SQECS_OK;
    sqe_memos_free(&world->memory, &program->memos);
    SQE_TRY(sqe_query_compile(world, &program->desc, query));
    query->memos = &program->memos;
    if (query->parallel)
        SQE_TRY(list_tables_read(world, program));
    program->catalog_version = world->catalog->version;
    program->checking = world->settings->checking;
    base->read_write_set =
        (sqe_read_write_set){program->read.items, program->written, program->read.count, 0};
    for (uint32_t c = 0; c < query->column_count; c++)
        if (query->columns[c].written)
            program->written[base->read_write_set.write_count++] = query->columns[c].component;
    return SQECS_OK;
}

/* Recompiles if needed, which includes when SQL has changed the system's `include_disabled`. */
static sqecs_status compile_for_run(sqecs_world *world, c_program *program)
{
    if (program->desc.include_disabled == world->running->hides_disabled) {
        program->desc.include_disabled = !world->running->hides_disabled;
        program->catalog_version = 0;
    }
    return compile_c_program(world, &program->base);
}

static sqecs_status run_c_program(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    c_program *program = (c_program *)base;
    SQE_TRY(compile_for_run(world, program));
    return sqe_query_run(world, &program->query, rows);
}

static sqecs_status begin_c_program(sqecs_world *world, sqe_program *base, size_t *items)
{
    c_program *program = (c_program *)base;
    SQE_TRY(compile_for_run(world, program));
    SQE_TRY(sqe_query_begin_searches(world, &program->query));
    sqecs_status status = sqe_split_begin(world, &program->query, &program->split);
    if (status == SQECS_OK)
        *items = program->split.pages.count;
    else
        sqe_query_end_searches(world, &program->query);
    return status;
}

static void work_on_c_program(sqe_program *base, size_t item, uint32_t worker)
{
    sqe_split_work(&((c_program *)base)->split, item, worker);
}

static sqecs_status end_c_program(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    c_program *program = (c_program *)base;
    sqe_query_end_searches(world, &program->query);
    int64_t visited = 0;
    sqecs_status status = sqe_split_end(&program->split, rows ? &visited : NULL);
    if (rows)
        *rows += sqe_query_rows_changed(&program->query, visited);
    return status;
}

static const sqe_stages c_program_stages = {begin_c_program, work_on_c_program, end_c_program};

static void destroy_c_program(sqecs_world *world, sqe_program *base)
{
    sqe_memos_free(&world->memory, &((c_program *)base)->memos);
    sqe_free(&world->memory, ((c_program *)base)->read.items);
    sqe_free(&world->memory, base->events.items);
    sqe_free(&world->memory, base);
}

static sqecs_status list_events_read(sqecs_world *world, c_program *program)
{
    for (uint32_t i = 0; i < program->query.term_count; i++) {
        const sqe_component *component = program->query.components[i];
        if (component->kind == SQECS_KIND_EVENT && program->desc.terms[i].access == SQECS_READ &&
            !SQE_PUSH(&world->memory, &program->base.events, component->handle))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}

sqecs_status sqe_c_program_create(sqecs_world *world, const sqecs_query_desc *desc,
                                  sqe_program **program)
{
    c_program *made = sqe_alloc_zeroed(&world->memory, 1, sizeof *made);
    if (!made)
        return SQECS_NOMEM;
    made->base = (sqe_program){.prepare = compile_c_program,
                               .run = run_c_program,
                               .destroy = destroy_c_program,
                               .engine = "c"};
    made->desc = *desc;
    sqecs_status status = compile_c_program(world, &made->base);
    if (status == SQECS_OK)
        status = list_events_read(world, made);
    if (made->query.parallel && !made->query.parents_first)
        made->base.stages = &c_program_stages;
    if (status == SQECS_OK)
        *program = &made->base;
    else
        destroy_c_program(world, &made->base);
    return status;
}
