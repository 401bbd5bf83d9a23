/* A stencil is a subquery that reads the same few cells around each outer row:
 *
 *   SELECT sum(n.heat) FROM tile n WHERE n.x BETWEEN t.x - 1 AND t.x + 1 AND n.y BETWEEN ...
 *   SELECT sum(n.heat) FROM (VALUES (0, 1), (1, 0)) d JOIN tile n ON n.x = t.x + d.column1 AND ...
 *
 * Its loops have a number of turns that is known when it is compiled, so it is planned once for
 * each of its rows, as plain expressions on the outer row. */
#include "native/bind/binder.h"
#include "native/plan/planner.h"

#include <math.h>

enum {
    MAX_STENCIL_ROWS = 27,
    /* A statement that has this many nodes gets loops instead, to stay within the limits. */
    MAX_NODES_BEFORE_STENCIL = 2048
};

/* A relation that is unrolled: VALUES, generate_series or a box of a grid. */
typedef struct unrolled_loop {
    const sqe_relation *relation;
    uint32_t rows;
    uint32_t widths[SQE_GRID_AXES]; /* of a box */
    double first;                   /* the first number of a series */
} unrolled_loop;

struct sqe_stencil {
    const sqe_select *select;
    SQE_ARRAY(unrolled_loop) loops; /* the outermost first */
    size_t rows;
};

/* A column of a compound that has an affinity may convert its values. */
static uint32_t rows_of_values(const sqe_relation *compound)
{
    if (compound->set_operator != SQE_SET_UNION_ALL || compound->first_recursive ||
        compound->arms.count > MAX_STENCIL_ROWS)
        return 0;
    for (size_t a = 0; a < compound->arms.count; a++) {
        const sqe_select *arm = compound->arms.items[a];
        if (arm->sources.count || arm->terms.count || !sqe_select_is_plain(arm))
            return 0;
        for (size_t i = 0; i < arm->results.count; i++)
            if (arm->results.items[i]->affinity != SQE_AFFINITY_NONE)
                return 0;
    }
    return (uint32_t)compound->arms.count;
}

static uint32_t rows_of_series(sqe_planner *planner, const sqe_relation *series, double *first)
{
    if (series->function.op != SQE_OP_RANGES || series->args.count != 2 || series->reads)
        return 0;
    const sqe_typed *ends = sqe_plan_values(planner, &series->args);
    if (!ends || ends[0].integer != SQE_REF_TRUE || ends[1].integer != SQE_REF_TRUE)
        return 0;
    *first = sqe_graph_constant(planner->compiler, ends[0].number);
    double rows = sqe_graph_constant(planner->compiler, ends[1].number) - *first + 1;
    return rows >= 1 && rows <= MAX_STENCIL_ROWS && fabs(*first) < INT32_MAX ? (uint32_t)rows : 0;
}

/* The loop's `rows` is 0 if the relation cannot be unrolled now. */
static unrolled_loop loop_of_relation(sqe_planner *planner, const sqe_select *select,
                                      const sqe_relation *relation, sqe_sources pending)
{
    unrolled_loop loop = {relation, 0, {1, 1, 1}, 0};
    if (!(pending & sqe_relation_bit(relation)) || (relation->needs & pending) ||
        relation->join == SQE_JOIN_LEFT)
        return loop;
    if (relation->kind == SQE_RELATION_COMPOUND)
        loop.rows = rows_of_values(relation);
    if (relation->kind == SQE_RELATION_FUNCTION)
        loop.rows = rows_of_series(planner, relation, &loop.first);
    if (relation->kind != SQE_RELATION_GRID)
        return loop;
    for (size_t axis = 0; axis < relation->component->grid->dimensions; axis++)
        loop.widths[axis] =
            sqe_width_of_bounds(relation, axis, &select->terms, pending, MAX_STENCIL_ROWS);
    loop.rows = loop.widths[0] * loop.widths[1] * loop.widths[2];
    return loop;
}

static bool may_be_stencil(const sqe_planner *planner, const sqe_select *select)
{
    bool has_grid = false;
    for (size_t i = 0; i < select->sources.count; i++) {
        has_grid |= select->sources.items[i]->kind == SQE_RELATION_GRID;
        if (select->sources.items[i]->kind == SQE_RELATION_SUBQUERY)
            return false;
    }
    for (size_t i = 0; i < select->aggregates.count; i++)
        if (select->aggregates.items[i]->distinct)
            return false;
    return has_grid && !(select->traits & (SQE_HAS_RANDOM | SQE_HAS_SUBQUERY)) &&
           !(sqe_select_is_aggregate(select) && select->has_bare_columns) &&
           sqe_loop_of_sources(planner, select->uses) &&
           planner->compiler->graph->nodes.count < MAX_NODES_BEFORE_STENCIL &&
           planner->compiler->work < SQE_NATIVE_MAX_WORK / 4;
}

const sqe_stencil *sqe_find_stencil(sqe_planner *planner, const sqe_select *select)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_stencil *stencil =
        may_be_stencil(planner, select) ? sqe_compiler_scratch(compiler, sizeof *stencil) : NULL;
    if (!stencil)
        return NULL;
    *stencil = (sqe_stencil){.select = select, .rows = 1};
    sqe_sources pending = 0;
    for (size_t i = 0; i < select->sources.count; i++)
        pending |= sqe_relation_bit(select->sources.items[i]);
    while ((pending = sqe_after_single_matches(&select->sources, &select->terms, pending))) {
        unrolled_loop loop = {0};
        for (size_t i = 0; !loop.rows && i < select->sources.count; i++)
            loop = loop_of_relation(planner, select, select->sources.items[i], pending);
        stencil->rows *= loop.rows;
        if (stencil->rows == 0 || stencil->rows > MAX_STENCIL_ROWS)
            return NULL;
        SQE_APPEND(compiler, &stencil->loops, loop);
        pending &= ~sqe_relation_bit(loop.relation);
    }
    return compiler->stopped ? NULL : stencil;
}

size_t sqe_stencil_size(const sqe_stencil *stencil)
{
    return stencil->rows;
}

static void place_turn_of_loop(sqe_join_state *state, const unrolled_loop *loop, uint32_t turn)
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    const sqe_relation *relation = loop->relation;
    if (relation->kind == SQE_RELATION_GRID) {
        uint32_t line = turn / loop->widths[0];
        uint32_t steps[] = {turn % loop->widths[0], line % loop->widths[1], line / loop->widths[1]};
        sqe_pipeline_filter(compiler, state->pipeline,
                            sqe_join_cell_of_box(state, relation, steps));
        return;
    }
    sqe_typed *values =
        relation->kind == SQE_RELATION_COMPOUND
            ? sqe_plan_values(planner, &relation->arms.items[turn]->results)
            : sqe_compiler_scratch(compiler, relation->columns.count * sizeof *values);
    if (values && relation->kind == SQE_RELATION_FUNCTION)
        values[0] = sqe_typed_literal(compiler, sqe_integer((int64_t)loop->first + turn));
    sqe_place_values(planner, relation, values, state->pipeline);
    state->pending &= ~sqe_relation_bit(relation);
}

sqe_ref sqe_place_stencil_row(sqe_planner *planner, const sqe_stencil *stencil, size_t row)
{
    const sqe_select *select = stencil->select;
    const sqe_pipeline *outside = planner->pipeline;
    sqe_pipeline tests = sqe_pipeline_within(planner, outside->loop);
    sqe_join_state state = {
        planner, &tests, &select->sources, sqe_terms_copy(planner->compiler, &select->terms),
        0,       false};
    for (size_t i = 0; i < select->sources.count; i++)
        state.pending |= sqe_relation_bit(select->sources.items[i]);
    sqe_join_single_matches(&state);
    size_t inner_rows = stencil->rows;
    for (size_t i = 0; !planner->compiler->stopped && i < stencil->loops.count; i++) {
        const unrolled_loop *loop = &stencil->loops.items[i];
        inner_rows /= loop->rows;
        place_turn_of_loop(&state, loop, (uint32_t)(row / inner_rows % loop->rows));
        sqe_join_single_matches(&state);
    }
    planner->pipeline = outside;
    return sqe_pipeline_mask(planner->compiler, &tests);
}
