/* The program of a C system: a query. */
#include "query/query.h"
#include "schedule/schedule.h"

typedef struct c_program {
    sqe_program base;
    sqecs_query_desc desc;
    sqe_query query;
    uint64_t catalog_version; /* for which `query` was compiled */
} c_program;

static sqecs_status compile_c_program(sqecs_world *world, sqe_program *base)
{
    c_program *program = (c_program *)base;
    if (program->catalog_version == world->catalog_version)
        return SQECS_OK;
    SQE_TRY(sqe_query_compile(world, &program->desc, &program->query));
    program->catalog_version = world->catalog_version;
    return SQECS_OK;
}

static sqecs_status run_c_program(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    c_program *program = (c_program *)base;
    /* SQL may have changed the system's row. */
    if (program->desc.include_disabled == world->running.hides_disabled) {
        program->desc.include_disabled = !world->running.hides_disabled;
        program->catalog_version = 0;
    }
    SQE_TRY(compile_c_program(world, base));
    return sqe_query_run(world, &program->query, rows);
}

static void destroy_c_program(sqecs_world *world, sqe_program *base)
{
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
    made->base = (sqe_program){.run = run_c_program, .destroy = destroy_c_program, .engine = "c"};
    made->desc = *desc;
    sqecs_status status = compile_c_program(world, &made->base);
    if (status == SQECS_OK)
        status = list_events_read(world, made);
    if (status == SQECS_OK)
        *program = &made->base;
    else
        destroy_c_program(world, &made->base);
    return status;
}
