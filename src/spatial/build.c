/* Building a tree without comparing bodies. One counting sort puts the bodies into a grid whose
 * cells are numbered in Morton order (a Z curve), so halving a range of cells halves its space. A
 * cell that still has too many bodies for a leaf gets a grid of its own, which is all the tuning
 * that clusters and outliers need. */
#include "spatial/forest.h"

enum {
    MAX_GRID_BITS = 16,
    /* Deeper nodes are split in the middle of their array, which takes at most 32 more levels. */
    MAX_GRID_DEPTH = SQE_MAX_TREE_DEPTH - 32,
    /* Outliers at many scales would be split off one grid at a time. So a grid nested this deep
     * spans only a sample of its bodies, and the rest fall into its outermost cells. */
    SAMPLED_NESTING = 3,
    GRID_SAMPLES = 3
};

typedef struct tree_builder {
    sqe_forest *forest;
    sqe_memory *memory;
} tree_builder;

/* The bodies that a node is to hold. */
typedef struct build_task {
    uint32_t node;
    uint32_t first, count;
    uint32_t depth;
    uint32_t nesting; /* how many grids enclose the node */
} build_task;

/* Coordinates are halved, so that no difference overflows. */
typedef struct grid_axis {
    double origin, scale, last_step;
    uint32_t bits; /* the bits of a cell's number that this axis sets */
} grid_axis;

typedef struct cell_grid {
    grid_axis axes[SQE_MAX_AXES];
    uint32_t cell_count;
} cell_grid;

static sqe_box box_around(const sqe_body *bodies, uint32_t count, uint32_t stride)
{
    sqe_box box;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        box.low[axis] = box.high[axis] = bodies->at[axis];
    for (size_t i = stride; i < count; i += stride) {
        for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
            box.low[axis] = SQE_MIN(box.low[axis], bodies[i].at[axis]);
            box.high[axis] = SQE_MAX(box.high[axis], bodies[i].at[axis]);
        }
    }
    return box;
}

/* Assigns each bit of a cell's number to the axis along which the cells are still longest. Returns
 * false if the box is too small to divide. */
static bool lay_out_grid(cell_grid *grid, sqe_box box, uint32_t body_count)
{
    double sides[SQE_MAX_AXES];
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        grid->axes[axis] = (grid_axis){.origin = box.low[axis] / 2};
        sides[axis] = box.high[axis] / 2 - box.low[axis] / 2;
    }
    grid->cell_count = 1U << SQE_MIN(sqe_highest_bit(body_count) - 2, (uint32_t)MAX_GRID_BITS);
    for (uint32_t bit = grid->cell_count / 2; bit > 0; bit /= 2) {
        uint32_t longest = 0;
        for (uint32_t axis = 1; axis < SQE_MAX_AXES; axis++)
            longest = sides[axis] > sides[longest] ? axis : longest;
        if (sides[longest] < 0x1p-1000)
            return false;
        sides[longest] /= 2;
        grid_axis *halved = &grid->axes[longest];
        halved->bits |= bit;
        halved->scale = 1 / sides[longest];
        halved->last_step = halved->last_step * 2 + 1;
    }
    return true;
}

static bool plan_grid(cell_grid *grid, const sqe_body *bodies, build_task task)
{
    if (task.depth >= MAX_GRID_DEPTH)
        return false;
    if (task.nesting >= SAMPLED_NESTING &&
        lay_out_grid(grid, box_around(bodies, task.count, task.count / GRID_SAMPLES), task.count))
        return true;
    return lay_out_grid(grid, box_around(bodies, task.count, 1), task.count);
}

/* Lists the bits that each step along an axis adds to a cell's number. Returns the list's end. */
static uint32_t *list_morton_codes(const grid_axis *axis, uint32_t *steps)
{
    uint32_t step = 0;
    do {
        *steps++ = step;
        step = (step - axis->bits) & axis->bits;
    } while (step);
    return steps;
}

SQE_INLINE uint32_t step_along(const grid_axis *axis, double coordinate)
{
    double step = (coordinate / 2 - axis->origin) * axis->scale;
    step = SQE_MIN(step, axis->last_step);
    return (uint32_t)(int32_t)SQE_MAX(step, 0.0);
}

/* Writes each body's cell, and counts the bodies of each cell. `room` is scratch for the axes'
 * Morton codes. */
static void find_cells(const cell_grid *grid, const sqe_body *bodies, uint32_t count,
                       uint32_t *room, uint32_t *cells, uint32_t *counts)
{
    grid_axis x = grid->axes[0];
    grid_axis y = grid->axes[1];
    grid_axis z = grid->axes[2];
    uint32_t *y_steps = list_morton_codes(&x, room);
    uint32_t *z_steps = list_morton_codes(&y, y_steps);
    list_morton_codes(&z, z_steps);
    for (uint32_t i = 0; i < count; i++) {
        const double *at = bodies[i].at;
        uint32_t cell = room[step_along(&x, at[0])] | y_steps[step_along(&y, at[1])];
        if (z.bits)
            cell |= z_steps[step_along(&z, at[2])];
        cells[i] = cell;
        counts[cell]++;
    }
}

/* Sorts the task's bodies by cell. Pushes each cell's start, and the last cell's end, on the stack
 * `forest->cells`. */
static sqecs_status sort_into_cells(tree_builder *builder, const cell_grid *grid, build_task task)
{
    sqe_forest *forest = builder->forest;
    size_t bounds = (size_t)grid->cell_count + 1;
    if (!SQE_RESERVE(builder->memory, &forest->cells, bounds * 2 + 1 + task.count) ||
        !SQE_RESERVE(builder->memory, &forest->scratch, task.count))
        return SQECS_NOMEM;
    uint32_t *starts =
        memset(forest->cells.items + forest->cells.count, 0, bounds * sizeof *starts);
    uint32_t *next = starts + 1;
    uint32_t *cells = starts + bounds;
    forest->cells.count += bounds;

    sqe_body *bodies = forest->bodies.items + task.first;
    find_cells(grid, bodies, task.count, cells + task.count, cells, next);
    for (uint32_t cell = 0, start = 0; cell < grid->cell_count; cell++) {
        uint32_t count = next[cell];
        next[cell] = start;
        start += count;
    }
    sqe_body *bucketed = forest->scratch.items;
    for (uint32_t i = 0; i < task.count; i++)
        bucketed[next[cells[i]]++] = bodies[i];

    if (task.count < forest->bodies.count) {
        memcpy(bodies, bucketed, task.count * sizeof *bodies);
        return SQECS_OK;
    }
    sqe_bodies emptied = {bodies, 0, forest->bodies.capacity};
    forest->bodies = (sqe_bodies){bucketed, task.count, forest->scratch.capacity};
    forest->scratch = emptied;
    return SQECS_OK;
}

/* Makes the task's node a branch, whose first child takes `left_count` of the bodies. */
SQE_INLINE sqecs_status split_tree_node(tree_builder *builder, build_task task, uint32_t left_count,
                                        build_task *halves)
{
    sqe_forest *forest = builder->forest;
    if (!SQE_RESERVE(builder->memory, &forest->nodes, 2))
        return SQECS_NOMEM;
    uint32_t left = (uint32_t)forest->nodes.count;
    forest->nodes.count += 2;
    halves[0] = (build_task){left, task.first, left_count, task.depth + 1, task.nesting};
    halves[1] = (build_task){left + 1, task.first + left_count, task.count - left_count,
                             task.depth + 1, task.nesting};
    return SQECS_OK;
}

static sqecs_status finish_node(tree_builder *builder, build_task task, uint32_t first)
{
    sqe_node *node = &builder->forest->nodes.items[task.node];
    node->first = first;
    node->count = task.count;
    sqe_node_fit(builder->forest, node);
    return SQECS_OK;
}

static sqecs_status build_node(tree_builder *builder, build_task task);

/* Builds a node over `cell_count` cells, whose starts are at offset `starts` in `forest->cells`. */
static sqecs_status build_over_cells(tree_builder *builder, build_task task, size_t starts,
                                     uint32_t cell_count)
{
    while (task.count > SQE_LEAF_BODIES && cell_count > 1 && task.depth < MAX_GRID_DEPTH) {
        const uint32_t *start = builder->forest->cells.items + starts;
        cell_count /= 2;
        uint32_t left_count = start[cell_count] - start[0];
        if (left_count == 0) {
            starts += cell_count;
        } else if (left_count < task.count) {
            build_task halves[2];
            SQE_TRY(split_tree_node(builder, task, left_count, halves));
            SQE_TRY(build_over_cells(builder, halves[0], starts, cell_count));
            SQE_TRY(build_over_cells(builder, halves[1], starts + cell_count, cell_count));
            return finish_node(builder, task, halves[0].node);
        }
    }
    return task.count > SQE_LEAF_BODIES ? build_node(builder, task)
                                        : finish_node(builder, task, task.first);
}

static sqecs_status build_node(tree_builder *builder, build_task task)
{
    sqe_forest *forest = builder->forest;
    if (task.count <= SQE_LEAF_BODIES)
        return finish_node(builder, task, task.first);
    cell_grid grid;
    if (!plan_grid(&grid, forest->bodies.items + task.first, task)) {
        build_task halves[2];
        SQE_TRY(split_tree_node(builder, task, task.count / 2, halves));
        SQE_TRY(build_node(builder, halves[0]));
        SQE_TRY(build_node(builder, halves[1]));
        return finish_node(builder, task, halves[0].node);
    }
    size_t starts = forest->cells.count;
    SQE_TRY(sort_into_cells(builder, &grid, task));
    task.nesting++;
    sqecs_status status = build_over_cells(builder, task, starts, grid.cell_count);
    forest->cells.count = starts;
    return status;
}

sqecs_status sqe_box_tree_build(sqe_forest *forest, sqe_memory *memory, uint32_t root,
                                uint32_t first)
{
    tree_builder builder = {forest, memory};
    return build_node(&builder,
                      (build_task){root, first, (uint32_t)forest->bodies.count - first, 0, 0});
}
