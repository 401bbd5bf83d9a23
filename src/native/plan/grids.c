/* Joining a grid. The terms on its axes become arithmetic on the cell's index: an equality fixes a
 * coordinate, and a range is a loop over coordinates. */
#include "native/plan/planner.h"

#include <math.h>

/* The coordinates that the terms leave along one axis, both bounds included. They are NULL if there
 * are none. */
typedef struct axis_range {
    sqe_ref low, high;
    bool is_single; /* an equality fixes the coordinate */
} axis_range;

sqe_ref sqe_plan_coordinate(sqe_compiler *compiler, const sqe_grid *grid, size_t axis,
                            sqe_typed value)
{
    return SQE_NODE(compiler, SQE_OP_COORDINATE, sqe_typed_as_number(compiler, value).number,
                    sqe_graph_number(compiler, grid->axes[axis].size));
}

sqe_ref sqe_plan_cell_index(sqe_compiler *compiler, const sqe_grid *grid,
                            const sqe_ref *coordinates)
{
    sqe_ref index = coordinates[grid->dimensions - 1];
    for (size_t axis = grid->dimensions - 1; axis-- > 0;)
        index = SQE_NODE(compiler, SQE_OP_MULTIPLY_ADD, index,
                         sqe_graph_number(compiler, grid->axes[axis].size), coordinates[axis]);
    return index;
}

sqe_ref sqe_plan_cell_field(sqe_planner *planner, const sqe_attribute *column, sqe_ref index)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_cell_field *read = NULL;
    for (size_t i = 0; i < planner->cell_fields.count; i++)
        if (planner->cell_fields.items[i]->field == column->field)
            read = planner->cell_fields.items[i];
    if (!read) {
        read = sqe_compiler_keep_copy(compiler, &(sqe_cell_field){column->component, column->field},
                                      sizeof *read);
        SQE_APPEND(compiler, &planner->cell_fields, read);
    }
    return sqe_graph_add_with(compiler, SQE_OP_CELL_FIELD, read, 0, index);
}

/* Returns the least whole number that a lower bound allows, or the greatest for an upper one. */
static sqe_ref whole_bound(const sqe_join_state *state, sqe_bound bound, bool is_low)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_typed value = sqe_plan_search_value(state, bound.comparison, bound.side);
    sqe_ref whole = value.integer == SQE_REF_TRUE
                        ? value.number
                        : SQE_NODE(compiler, is_low != bound.is_strict ? SQE_OP_CEIL : SQE_OP_FLOOR,
                                   value.number);
    return bound.is_strict
               ? SQE_NODE(compiler, SQE_OP_ADD, whole, sqe_graph_number(compiler, is_low ? 1 : -1))
               : whole;
}

/* The lowest of the lower bounds of an OR's alternatives, or the highest of the upper ones. */
typedef struct loosest_bound {
    const sqe_join_state *state;
    bool is_low;
    sqe_ref so_far; /* 0 before the first */
} loosest_bound;

/* An alternative whose bound is NULL matches no cell. */
static void loosen_bound(void *context, sqe_bound bound)
{
    loosest_bound *loosest = context;
    sqe_compiler *compiler = loosest->state->planner->compiler;
    sqe_ref whole = whole_bound(loosest->state, bound, loosest->is_low);
    whole =
        sqe_graph_pick(compiler, sqe_graph_is_null(compiler, whole),
                       sqe_graph_number(compiler, loosest->is_low ? INFINITY : -INFINITY), whole);
    loosest->so_far =
        loosest->so_far
            ? SQE_NODE(compiler, loosest->is_low ? SQE_OP_MIN : SQE_OP_MAX, loosest->so_far, whole)
            : whole;
}

static sqe_ref bound_of_term(const sqe_join_state *state, sqe_bounded_column column,
                             const sqe_expr *term, sqe_bound bound, bool is_low)
{
    if (bound.comparison)
        return whole_bound(state, bound, is_low);
    loosest_bound loosest = {state, is_low, 0};
    sqe_each_alternative_bound(column, term, is_low, loosen_bound, &loosest);
    return loosest.so_far;
}

/* Removes the terms that the range implements exactly. An OR stays. */
static axis_range take_axis_range(sqe_join_state *state, const sqe_relation *relation, size_t axis)
{
    sqe_compiler *compiler = state->planner->compiler;
    const sqe_grid *grid = relation->component->grid;
    const sqe_expr *equality = sqe_term_for_column(relation, axis, &state->terms, state->pending);
    sqe_bound bound;
    if (equality && sqe_term_bounds(relation, axis, equality, state->pending, &bound)) {
        sqe_ref coordinate = sqe_plan_coordinate(
            compiler, grid, axis, sqe_plan_search_value(state, equality, bound.side));
        sqe_terms_remove(&state->terms, equality);
        return (axis_range){coordinate, coordinate, true};
    }
    axis_range range = {SQE_REF_FALSE, sqe_graph_number(compiler, grid->axes[axis].size - 1),
                        false};
    sqe_bounded_column column = {relation, axis, state->pending};
    for (size_t i = state->terms.count; i-- > 0;) {
        const sqe_expr *term = state->terms.items[i];
        if (!sqe_term_bounds(relation, axis, term, state->pending, &bound))
            continue;
        if (bound.is_low)
            range.low = SQE_NODE(compiler, SQE_OP_MAX, range.low,
                                 bound_of_term(state, column, term, bound, true));
        if (bound.is_high)
            range.high = SQE_NODE(compiler, SQE_OP_MIN, range.high,
                                  bound_of_term(state, column, term, bound, false));
        if (bound.comparison)
            sqe_terms_remove(&state->terms, term);
        i = SQE_MIN(i, state->terms.count);
    }
    return range;
}

static sqe_ref step_into_range(sqe_compiler *compiler, axis_range range, uint32_t steps)
{
    if (range.is_single)
        return range.low;
    sqe_ref coordinate =
        steps ? SQE_NODE(compiler, SQE_OP_ADD, range.low, sqe_graph_number(compiler, steps))
              : range.low;
    return sqe_graph_pick(compiler, SQE_NODE(compiler, SQE_OP_AT_MOST, coordinate, range.high),
                          coordinate, SQE_REF_NULL);
}

sqe_ref sqe_join_cell(sqe_join_state *state, const sqe_relation *grid)
{
    return sqe_join_cell_of_box(state, grid, (const uint32_t[SQE_GRID_AXES]){0});
}

sqe_ref sqe_join_cell_of_box(sqe_join_state *state, const sqe_relation *grid, const uint32_t *steps)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_ref coordinates[SQE_GRID_AXES] = {0};
    for (size_t axis = 0; axis < grid->component->grid->dimensions; axis++)
        coordinates[axis] =
            step_into_range(compiler, take_axis_range(state, grid, axis), steps[axis]);
    sqe_ref index = sqe_plan_cell_index(compiler, grid->component->grid, coordinates);
    state->pending &= ~sqe_relation_bit(grid);
    sqe_place_by_index(state->planner, grid, index, coordinates);
    return sqe_graph_not(compiler, sqe_graph_is_null(compiler, index));
}

static void scan_box(sqe_join_state *state, const sqe_relation *relation, const axis_range *ranges,
                     bool is_bounded)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_pipeline *pipeline = state->pipeline;
    sqe_planned_box *box = sqe_compiler_scratch(compiler, sizeof *box);
    sqe_plan_source(state->planner, relation, pipeline);
    if (compiler->stopped)
        return;
    box->grid = relation->component;
    for (size_t axis = 0; axis < box->grid->grid->dimensions; axis++) {
        box->low[axis] = ranges[axis].low;
        box->high[axis] = ranges[axis].high;
        box->coordinates[axis] = state->planner->placements[relation->number]->coordinates[axis];
    }
    box->written_only =
        compiler->plan->kind == SQE_DELETE && relation->is_target && !state->terms.count;
    compiler->plan->clears_box |= box->written_only;
    pipeline->operators.items[pipeline->operators.count - 1].box = box;
    pipeline->estimate = (sqe_estimate){.cells = is_bounded ? 0 : (double)box->grid->grid->cells,
                                        .is_unknown = is_bounded};
}

/* The last axis is the outermost loop, which gives the order of a scan. */
static void loop_over_box(sqe_join_state *state, const sqe_relation *relation,
                          const axis_range *ranges)
{
    sqe_compiler *compiler = state->planner->compiler;
    const sqe_grid *grid = relation->component->grid;
    sqe_ref coordinates[SQE_GRID_AXES] = {0};
    for (size_t axis = 0; axis < grid->dimensions; axis++)
        if (ranges[axis].is_single)
            sqe_pipeline_filter(
                compiler, state->pipeline,
                sqe_graph_not(compiler, sqe_graph_is_null(compiler, ranges[axis].low)));
    for (size_t axis = grid->dimensions; axis-- > 0;) {
        coordinates[axis] = ranges[axis].low;
        if (ranges[axis].is_single)
            continue;
        sqe_ref span = SQE_NODE(compiler, SQE_OP_SUBTRACT, ranges[axis].high, ranges[axis].low);
        const char *label = sqe_compiler_format(compiler, "steps along %s of %s",
                                                grid->axes[axis].name, relation->name);
        coordinates[axis] =
            sqe_pipeline_ranges(compiler, state->pipeline, ranges[axis].low,
                                SQE_NODE(compiler, SQE_OP_ADD, span, sqe_graph_number(compiler, 1)),
                                false, label)
                .position;
    }
    sqe_place_by_index(state->planner, relation, sqe_plan_cell_index(compiler, grid, coordinates),
                       coordinates);
}

void sqe_join_box(sqe_join_state *state, const sqe_relation *grid)
{
    axis_range ranges[SQE_GRID_AXES] = {{0}};
    size_t terms = state->terms.count;
    state->planner->pipeline = state->pipeline;
    for (size_t axis = 0; axis < grid->component->grid->dimensions; axis++)
        ranges[axis] = take_axis_range(state, grid, axis);
    if (state->pipeline->loop)
        loop_over_box(state, grid, ranges);
    else
        scan_box(state, grid, ranges, state->terms.count < terms);
}

/* Each outer row visits all the cells that are left once some axes are bounded. That is more work
 * than one scan if there are more outer rows than coordinates along those axes. */
bool sqe_grid_is_looked_up(sqe_planner *planner, const sqe_relation *grid, const sqe_exprs *terms,
                           sqe_sources pending, sqe_estimate outer)
{
    const sqe_grid *shape = grid->component->grid;
    if (!sqe_bounds_vary(planner, grid, terms, pending))
        return false;
    double bounded = 1;
    sqe_bound bound;
    for (size_t axis = 0; axis < shape->dimensions; axis++) {
        size_t i = 0;
        while (i < terms->count && !sqe_term_bounds(grid, axis, terms->items[i], pending, &bound))
            i++;
        bounded *= i < terms->count ? shape->axes[axis].size : 1;
    }
    return bounded == (double)shape->cells ||
           sqe_has_fewer_rows_than(planner->compiler, outer, bounded);
}
