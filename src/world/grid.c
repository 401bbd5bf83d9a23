#include "world/grid.h"

#include "base/text.h"
#include "world/rows.h"

#include <inttypes.h>

static sqecs_status add_axis(sqecs_world *world, const sqe_component *table, sqecs_axis axis)
{
    sqe_grid *grid = table->grid;
    if (!*axis.name)
        return SQE_REFUSE(world, SQECS_INVALID, "an axis needs a name");
    if (sqe_grid_axis_named(grid, axis.name) >= 0 || sqe_layout_find(&table->layout, axis.name))
        return SQE_REFUSE(world, SQECS_INVALID, "the axis %s has the name of another column",
                          axis.name);
    if (axis.size == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "the axis %s needs a size of at least 1",
                          axis.name);
    grid->cells *= axis.size;
    if (grid->cells >= SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_LIMIT, "a grid has fewer than 2^32 cells");
    axis.name = sqe_strdup(&world->memory, axis.name);
    if (!axis.name)
        return SQECS_NOMEM;
    grid->axes[grid->dimensions++] = axis;
    return SQECS_OK;
}

static sqecs_status add_axes(sqecs_world *world, sqe_component *table, const sqecs_axis *axes)
{
    table->grid = sqe_alloc(&world->memory, sizeof *table->grid);
    if (!table->grid)
        return SQECS_NOMEM;
    *table->grid = (sqe_grid){0, {{NULL, 1}, {NULL, 1}, {NULL, 1}}, 1};
    if (!axes[0].name)
        return SQE_REFUSE(
            world, SQECS_INVALID,
            "a grid starts with one to three axes, as in grid(x(64), y(64), wall BOOL)");
    for (size_t i = 0; i < SQE_GRID_AXES; i++) {
        if (axes[i].name && table->grid->dimensions == i)
            SQE_TRY(add_axis(world, table, axes[i]));
        else if (axes[i].name || axes[i].size)
            return SQE_REFUSE(world, SQECS_INVALID, "axis %u needs a name",
                              table->grid->dimensions);
    }
    return SQECS_OK;
}

sqecs_status sqe_grid_create(sqecs_world *world, const sqecs_component_desc *desc,
                             const sqecs_axis axes[SQE_GRID_AXES], sqe_component **grid)
{
    sqe_component *made = NULL;
    SQE_TRY(sqe_component_create(world, desc, &made));
    sqecs_status status = add_axes(world, made, axes);
    if (status != SQECS_OK) {
        sqe_component_release(world, made);
        return SQE_EXPLAIN(world, status, "%s", desc->name);
    }
    *grid = made;
    return SQECS_OK;
}

void sqe_grid_free(sqe_memory *memory, sqe_grid *grid)
{
    for (uint32_t i = 0; grid && i < grid->dimensions; i++)
        sqe_free(memory, grid->axes[i].name);
    sqe_free(memory, grid);
}

bool sqe_grid_same_axes(const sqe_grid *a, const sqe_grid *b)
{
    bool same = a->dimensions == b->dimensions;
    for (uint32_t i = 0; same && i < a->dimensions; i++)
        same =
            a->axes[i].size == b->axes[i].size && sqe_name_equals(a->axes[i].name, b->axes[i].name);
    return same;
}

int sqe_grid_axis_named(const sqe_grid *grid, const char *name)
{
    for (uint32_t i = 0; i < grid->dimensions; i++)
        if (sqe_name_equals(grid->axes[i].name, name))
            return (int)i;
    return -1;
}

sqe_axis_match sqe_match_axes(const sqe_grid *old, const sqe_grid *grid)
{
    sqe_axis_match match = {grid, {-1, -1, -1}};
    for (uint32_t axis = 0; axis < old->dimensions; axis++) {
        int named = sqe_grid_axis_named(grid, old->axes[axis].name);
        bool is_renamed = named < 0 && axis < grid->dimensions &&
                          sqe_grid_axis_named(old, grid->axes[axis].name) < 0;
        match.successors[axis] = is_renamed ? (int)axis : named;
    }
    return match;
}

uint64_t sqe_matched_cell_index(const sqe_axis_match *match, sqe_coordinates old_cell)
{
    sqe_coordinates cell = {{0}};
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++) {
        if (match->successors[axis] >= 0)
            cell.along[match->successors[axis]] = old_cell.along[axis];
        else if (old_cell.along[axis])
            return SQE_NO_INDEX;
    }
    return sqe_cell_index(match->grid, cell);
}

sqecs_status sqe_cell_require(sqecs_world *world, const sqe_component *grid, sqe_coordinates cell,
                              uint32_t *index)
{
    for (size_t i = 0; i < SQE_GRID_AXES; i++) {
        const sqecs_axis *axis = &grid->grid->axes[i];
        if ((uint64_t)cell.along[i] < axis->size)
            continue;
        if (!axis->name)
            return SQE_REFUSE(world, SQECS_CONSTRAINT, "%s has no axis %zu, so pass 0 for it",
                              grid->name, i);
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "%s.%s: %" PRId64 " is outside the grid, which goes from 0 to %" PRIu32,
                          grid->name, axis->name, cell.along[i], axis->size - 1);
    }
    *index = (uint32_t)sqe_cell_index(grid->grid, cell);
    return SQECS_OK;
}

sqecs_status sqe_cell_explain(sqecs_world *world, sqecs_status status, const sqe_grid *grid,
                              sqe_coordinates cell)
{
    const int64_t *at = cell.along;
    if (grid->dimensions == 1)
        return SQE_EXPLAIN(world, status, "cell %" PRId64, at[0]);
    if (grid->dimensions == 2)
        return SQE_EXPLAIN(world, status, "cell (%" PRId64 ", %" PRId64 ")", at[0], at[1]);
    return SQE_EXPLAIN(world, status, "cell (%" PRId64 ", %" PRId64 ", %" PRId64 ")", at[0], at[1],
                       at[2]);
}

sqecs_status sqe_cell_store(sqecs_world *world, sqe_component *grid, uint32_t index,
                            const void *row)
{
    if (!row || sqe_row_equals(&grid->layout, row, grid->layout.defaults))
        return sqe_row_erase(world, grid, index);
    return sqe_row_store(world, grid, index, row);
}

sqecs_status sqe_cell_set(sqecs_world *world, sqe_component *grid, uint32_t index, const void *row)
{
    if (row)
        SQE_TRY(sqe_row_check(world, grid, 0, row));
    return sqe_cell_store(world, grid, index, row);
}

sqecs_status sqe_grid_check(sqecs_world *world, const sqe_component *grid, uint64_t since)
{
    const sqe_layout *layout = &grid->layout;
    if (sqe_table_end(&grid->rows) > grid->grid->cells)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "%s: a cell lies outside the grid", grid->name);
    SQE_EACH_CHANGED_ROW (index, &grid->rows, since)
        if (sqe_row_equals(layout, sqe_table_row(&grid->rows, (uint32_t)index), layout->defaults))
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "%s: a cell that holds the defaults is stored", grid->name);
    return SQECS_OK;
}
