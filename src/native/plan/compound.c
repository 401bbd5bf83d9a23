/* UNION, INTERSECT, EXCEPT, VALUES and recursion. All start from a union of the arms' rows. */
#include "native/plan/planner.h"

enum {
    MAX_COMPOUND_ARMS = 500
};

typedef struct planned_arm {
    const sqe_select *select; /* NULL for the entry that combines the recursive arms */
    sqe_pipeline *pipeline;
    const sqe_typed *values;
} planned_arm;

typedef SQE_ARRAY(planned_arm) planned_arms;

static void plan_arms(sqe_planner *planner, const sqe_relation *compound, size_t first, size_t end,
                      const sqe_pipeline *within, planned_arms *arms)
{
    sqe_compiler *compiler = planner->compiler;
    if (end > MAX_COMPOUND_ARMS)
        SQE_DECLINE(compiler, "it lists more than %d rows; split it into several",
                    MAX_COMPOUND_ARMS);
    for (size_t i = first; !compiler->stopped && i < end; i++) {
        planned_arm arm = {compound->arms.items[i],
                           sqe_compiler_scratch(compiler, sizeof(sqe_pipeline)), NULL};
        if (!arm.pipeline)
            return;
        *arm.pipeline = (sqe_pipeline){.context = within->loop,
                                       .loop = within->loop,
                                       .estimate = within->estimate,
                                       .context_estimate = within->estimate};
        arm.pipeline->estimate.drivers.capacity = within->estimate.drivers.count;
        arm.values = sqe_plan_select(planner, arm.select, arm.pipeline, false);
        sqe_pipeline_ensure_loop(compiler, arm.pipeline);
        SQE_APPEND(compiler, arms, arm);
    }
}

/* A compound's column has the affinity of one arm, which SQLite may apply to the values of the
 * others. This declines a mix of text and numbers, and marks a mix of integers and reals. */
static void check_affinities(sqe_compiler *compiler, const planned_arms *arms, size_t column,
                             sqe_typed *value)
{
    for (size_t a = 0; a < arms->count; a++) {
        const sqe_select *select = arms->items[a].select;
        sqe_affinity affinity =
            select ? select->results.items[column]->affinity : SQE_AFFINITY_NONE;
        for (size_t b = 0; affinity >= SQE_AFFINITY_TEXT && b < arms->count; b++) {
            sqe_typed other = arms->items[b].values[column];
            const sqe_select *its = arms->items[b].select;
            if (its && affinity == its->results.items[column]->affinity &&
                affinity != SQE_AFFINITY_NUMERIC)
                continue;
            if (affinity == SQE_AFFINITY_TEXT ? sqe_may_be_number(other) : sqe_may_be_text(other))
                SQE_DECLINE(compiler, "a column of a compound has both text and numbers; CAST them "
                                      "to one type");
            value->ambiguous_type |=
                affinity != SQE_AFFINITY_TEXT && sqe_may_be_number(other) &&
                other.integer != (affinity == SQE_AFFINITY_REAL ? SQE_REF_FALSE : SQE_REF_TRUE);
        }
    }
}

/* Returns a column's shape, which is what its values in all arms have in common. A lane that is the
 * same constant in every arm is kept, and any other becomes SQE_NO_LANE. */
static sqe_typed shape_of_column(sqe_compiler *compiler, const planned_arms *arms, size_t column)
{
    sqe_typed shape = arms->items[0].values[column];
    for (size_t a = 0; a < arms->count; a++) {
        sqe_typed value = arms->items[a].values[column];
        if (!sqe_may_be_number(shape))
            shape.integer = value.integer;
        else if (!sqe_may_be_number(value))
            value.integer = shape.integer;
        shape = sqe_typed_merge(shape, value);
        for (size_t i = 0; i < SQE_VALUE_LANES; i++)
            if (shape.lanes[i] != value.lanes[i] ||
                !sqe_node_is(compiler, value.lanes[i], SQE_OP_CONSTANT))
                shape.lanes[i] = SQE_NO_LANE;
    }
    check_affinities(compiler, arms, column, &shape);
    return shape;
}

static sqe_ref arm_lane(sqe_compiler *compiler, const sqe_loop *loop, size_t number)
{
    return sqe_graph_insert(
        compiler,
        (sqe_graph_node){.operation = {.op = SQE_OP_ARM, .detail = number}, .loop = loop});
}

/* Turns shapes into the values of the union with that loop: each SQE_NO_LANE becomes an ARM
 * node. */
static void fill_shapes(sqe_compiler *compiler, const sqe_loop *loop, sqe_typed *values,
                        size_t count)
{
    for (size_t i = 0; i < count * SQE_VALUE_LANES; i++)
        if (values[i / SQE_VALUE_LANES].lanes[i % SQE_VALUE_LANES] == SQE_NO_LANE)
            values[i / SQE_VALUE_LANES].lanes[i % SQE_VALUE_LANES] = arm_lane(compiler, loop, i);
}

/* Appends the union operator. An extra lane after the columns is the mask of the first arm's
 * rows. */
static void add_union(sqe_compiler *compiler, const planned_arms *arms, size_t count,
                      const sqe_loop *loop, sqe_pipeline *pipeline)
{
    sqe_operator all = {.kind = SQE_OPERATOR_UNION, .loop = loop};
    for (size_t a = 0; a < arms->count; a++) {
        sqe_pipeline *arm = arms->items[a].pipeline;
        arm->arm_lanes = (sqe_refs){0};
        for (size_t i = 0; i < count * SQE_VALUE_LANES; i++)
            SQE_APPEND(compiler, &arm->arm_lanes,
                       arms->items[a].values[i / SQE_VALUE_LANES].lanes[i % SQE_VALUE_LANES]);
        SQE_APPEND(compiler, &arm->arm_lanes, a == 0 ? SQE_REF_TRUE : SQE_REF_FALSE);
        SQE_APPEND(compiler, &all.arms, arm);
    }
    SQE_APPEND(compiler, &pipeline->operators, all);
    pipeline->loop = loop;
    if (!pipeline->context && arms->count)
        pipeline->estimate = arms->items[0].pipeline->estimate;
}

/* Returns the values of the union's columns, or NULL on failure. */
static sqe_typed *plan_union_all(sqe_compiler *compiler, const planned_arms *arms, size_t count,
                                 sqe_pipeline *pipeline)
{
    sqe_typed *values = sqe_compiler_scratch(compiler, count * sizeof *values);
    const sqe_loop *loop = sqe_loop_create(compiler, pipeline->loop);
    if (!values || !arms->items || compiler->stopped)
        return NULL;
    for (size_t i = 0; i < count; i++)
        values[i] = shape_of_column(compiler, arms, i);
    fill_shapes(compiler, loop, values, count);
    add_union(compiler, arms, count, loop, pipeline);
    return values;
}

/* Returns the keys for removing duplicates. SQLite keeps either 1 or 1.0, depending on its plan, so
 * a column that may hold both gets `ambiguous_type`. */
static sqe_key_lanes keys_of_rows(sqe_compiler *compiler, sqe_typed *values, size_t count)
{
    sqe_key_lanes keys = {0};
    for (size_t i = 0; i < count; i++) {
        sqe_typed_equality_keys(compiler, values[i], values[i], &keys);
        values[i].ambiguous_type |=
            values[i].integer != SQE_REF_TRUE && values[i].integer != SQE_REF_FALSE;
    }
    return keys;
}

/* Plans UNION, INTERSECT or EXCEPT by grouping. As in SQLite, the rows come out sorted. */
static void plan_set_operator(sqe_compiler *compiler, sqe_set_operator set_operator,
                              sqe_typed *values, size_t count, sqe_pipeline *pipeline)
{
    static const char *const labels[] = {[SQE_SET_UNION] = "unites",
                                         [SQE_SET_INTERSECT] = "intersects",
                                         [SQE_SET_EXCEPT] = "subtracts"};
    sqe_ref is_left = arm_lane(compiler, pipeline->loop, count * SQE_VALUE_LANES);
    sqe_key_lanes keys = keys_of_rows(compiler, values, count);
    sqe_collection *collection = sqe_collect(compiler, pipeline, &keys, labels[set_operator]);
    if (!collection)
        return;
    collection->order = collection->keys;
    sqe_row_locator locator = sqe_collection_read(compiler, collection, pipeline);
    sqe_carry_all(compiler, locator, values, count);
    if (set_operator == SQE_SET_UNION)
        return;
    sqe_ref in_left = sqe_locator_counts_any(compiler, locator, SQE_COUNT_MASK, is_left);
    sqe_ref in_right =
        sqe_locator_counts_any(compiler, locator, SQE_COUNT_MASK, sqe_graph_not(compiler, is_left));
    sqe_pipeline_filter(compiler, pipeline, in_left);
    sqe_pipeline_filter(compiler, pipeline,
                        set_operator == SQE_SET_EXCEPT ? sqe_graph_not(compiler, in_right)
                                                       : in_right);
}

/* ---- Recursion ---- */

typedef struct planned_recursion {
    const sqe_relation *compound;
    planned_arms arms; /* the initial arms, and then one entry for all the recursive arms */
    sqe_typed *shapes;
    sqe_typed *values; /* the columns of the union of `arms` */
    sqe_collection *queue;
    const sqe_loop *loop;
} planned_recursion;

/* Plans the recursive arms, assuming that the queued rows have the current shapes. */
static void plan_recursive_arms(sqe_planner *planner, planned_recursion *recursion,
                                const sqe_pipeline *within)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_relation *compound = recursion->compound;
    size_t count = compound->columns.count;
    sqe_pipeline *steps = sqe_compiler_scratch(compiler, sizeof *steps);
    sqe_typed *queued = sqe_compiler_scratch(compiler, count * sizeof *queued);
    if (!steps || !queued || !recursion->queue)
        return;
    *steps =
        (sqe_pipeline){.context = within->loop, .loop = within->loop, .estimate.is_unknown = true};
    const sqe_select *around = compound->limited;
    sqe_ref wanted = SQE_NODE(compiler, SQE_OP_ADD,
                              sqe_plan_row_count(planner, around ? around->limit : NULL, INFINITY),
                              sqe_plan_row_count(planner, around ? around->offset : NULL, 0));
    sqe_graph_node node = {.operation = {.op = SQE_OP_QUEUE, .detail = compound->may_be_endless},
                           .in = {recursion->queue->buffer, wanted},
                           .label = "takes each row from the queue"};
    sqe_row_locator locator = {
        recursion->queue, sqe_graph_output(compiler, sqe_pipeline_join(compiler, steps, node), 1),
        SQE_REF_TRUE};
    memcpy(queued, recursion->values, count * sizeof *queued);
    sqe_carry_all(compiler, locator, queued, count);
    for (size_t a = compound->first_recursive; a < compound->arms.count; a++)
        for (size_t i = 0; i < compound->arms.items[a]->sources.count; i++)
            if (compound->arms.items[a]->sources.items[i]->kind == SQE_RELATION_QUEUE)
                sqe_place_values(planner, compound->arms.items[a]->sources.items[i], queued, steps);
    planned_arms recursive = {0};
    plan_arms(planner, compound, compound->first_recursive, compound->arms.count, steps,
              &recursive);
    planned_arm together = {NULL, steps, plan_union_all(compiler, &recursive, count, steps)};
    recursion->arms.count = SQE_MIN(recursion->arms.count, compound->first_recursive);
    SQE_APPEND(compiler, &recursion->arms, together);
}

/* Widens the shapes to cover what the arms produce, and returns whether any changed. An integer's
 * bound that grows jumps to the maximum, so that planning reaches a fixed point. */
static bool widen_shapes(sqe_compiler *compiler, planned_recursion *recursion)
{
    bool widened = false;
    for (size_t i = 0; i < recursion->compound->columns.count; i++) {
        sqe_typed old = recursion->shapes[i];
        sqe_typed shape = sqe_typed_merge(shape_of_column(compiler, &recursion->arms, i), old);
        for (size_t lane = 0; lane < SQE_VALUE_LANES; lane++) {
            if (old.lanes[lane] == SQE_NO_LANE ||
                (lane == SQE_LANE_NUMBER && sqe_may_be_number(shape)))
                shape.lanes[lane] = SQE_NO_LANE;
            widened |= shape.lanes[lane] != old.lanes[lane];
        }
        if (shape.bound > old.bound)
            shape.bound = shape.bound < SQE_EXACT_LIMIT ? SQE_MAX_EXACT : 0x1p63;
        widened |= shape.bound != old.bound || shape.live != old.live ||
                   shape.ambiguous_type != old.ambiguous_type ||
                   shape.never_null != old.never_null || shape.collated != old.collated;
        recursion->shapes[i] = shape;
    }
    return widened;
}

static void start_queue(sqe_compiler *compiler, planned_recursion *recursion,
                        const sqe_pipeline *within)
{
    size_t count = recursion->compound->columns.count;
    sqe_pipeline empty = {.context = within->loop, .loop = within->loop};
    memcpy(recursion->values, recursion->shapes, count * sizeof(sqe_typed));
    fill_shapes(compiler, recursion->loop, recursion->values, count);
    bool is_distinct = recursion->compound->set_operator == SQE_SET_UNION;
    sqe_key_lanes keys = {0};
    for (size_t i = 0; is_distinct && i < count; i++)
        sqe_typed_equality_keys(compiler, recursion->values[i], recursion->values[i], &keys);
    recursion->queue = sqe_collect(compiler, &empty, is_distinct ? &keys : NULL, "recurses");
}

/* Plans the recursive arms repeatedly until the shapes stop changing. The queue is always a nested
 * collection, so at the root it is wrapped in a loop of one row. */
static sqe_typed *plan_recursion(sqe_planner *planner, const sqe_relation *compound,
                                 sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    size_t count = compound->columns.count;
    if (compound->limited && pipeline->context)
        SQE_DECLINE(compiler, "LIMIT is not compiled in a recursion that uses the outer row");
    if (!pipeline->context)
        sqe_pipeline_ensure_loop(compiler, pipeline);
    planned_recursion recursion = {
        .compound = compound,
        .shapes = sqe_compiler_scratch(compiler, count * sizeof(sqe_typed)),
        .values = sqe_compiler_scratch(compiler, count * sizeof(sqe_typed)),
        .loop = sqe_loop_create(compiler, pipeline->loop)};
    plan_arms(planner, compound, 0, compound->first_recursive, pipeline, &recursion.arms);
    if (!recursion.shapes || !recursion.values || !recursion.arms.items || compiler->stopped)
        return NULL;
    for (size_t i = 0; i < count; i++)
        recursion.shapes[i] = shape_of_column(compiler, &recursion.arms, i);
    widen_shapes(compiler, &recursion);
    do {
        start_queue(compiler, &recursion, pipeline);
        plan_recursive_arms(planner, &recursion, pipeline);
    } while (!compiler->stopped && widen_shapes(compiler, &recursion));
    if (compiler->stopped || !recursion.queue)
        return NULL;
    add_union(compiler, &recursion.arms, count, recursion.loop, &recursion.queue->pipeline);
    sqe_carry_all(compiler, sqe_collection_read(compiler, recursion.queue, pipeline),
                  recursion.values, count);
    pipeline->estimate.is_unknown = true;
    return recursion.values;
}

sqe_typed *sqe_plan_compound(sqe_planner *planner, const sqe_relation *compound,
                             sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    if (compound->first_recursive)
        return plan_recursion(planner, compound, pipeline);
    if (compound->arms.count == 1)
        return sqe_plan_select(planner, compound->arms.items[0], pipeline, false);
    planned_arms arms = {0};
    plan_arms(planner, compound, 0, compound->arms.count, pipeline, &arms);
    sqe_typed *values = plan_union_all(compiler, &arms, compound->columns.count, pipeline);
    if (values && compound->set_operator != SQE_SET_UNION_ALL)
        plan_set_operator(compiler, compound->set_operator, values, compound->columns.count,
                          pipeline);
    return values;
}
