/* Grids: tables with one row for each cell.
 *
 * A cell's index counts the cells in scan order, with the first axis fastest. Only the cells that
 * differ from the defaults are stored, and every write keeps it so. A state thus has one form, and
 * hashes, diffs and the host database can treat a grid's pages like any others. */
#ifndef SQE_GRID_H
#define SQE_GRID_H

#include "world/component.h"

enum {
    SQE_GRID_AXES = 3
};

struct sqe_grid {
    uint32_t dimensions;
    sqecs_axis axes[SQE_GRID_AXES]; /* an axis that the grid lacks has the size 1, and no name */
    uint64_t cells;
};

typedef struct sqe_coordinates {
    int64_t along[SQE_GRID_AXES];
} sqe_coordinates;

/* The cells from `low` to `high` along each axis, both included. It is empty if any `low` is above
 * its `high`, and otherwise lies inside the grid. */
typedef struct sqe_cell_range {
    int64_t low[SQE_GRID_AXES], high[SQE_GRID_AXES];
} sqe_cell_range;

/* Makes a grid that is not yet in the catalog. `axes` ends at the first that has no name. */
sqecs_status sqe_grid_create(sqecs_world *world, const sqecs_component_desc *desc,
                             const sqecs_axis axes[SQE_GRID_AXES], sqe_component **grid);

/* Ignores NULL. */
void sqe_grid_free(sqe_memory *memory, sqe_grid *grid);

bool sqe_grid_same_axes(const sqe_grid *a, const sqe_grid *b);

/* Returns the axis of that name, or -1. */
int sqe_grid_axis_named(const sqe_grid *grid, const char *name);

/* Which axis of `grid` continues each axis of an older grid, or -1 if none does. */
typedef struct sqe_axis_match {
    const sqe_grid *grid;
    int successors[SQE_GRID_AXES];
} sqe_axis_match;

/* An axis is continued by the one with its name. If that name is gone and the axis now in its place
 * has a new name, it was renamed. */
sqe_axis_match sqe_match_axes(const sqe_grid *old, const sqe_grid *grid);

/* Returns the new index of an old cell, or SQE_NO_INDEX. An axis that only one of the grids has
 * counts as 0. */
uint64_t sqe_matched_cell_index(const sqe_axis_match *match, sqe_coordinates old_cell);

/* Returns the cell's index, or SQE_NO_INDEX outside the grid. */
SQE_INLINE uint64_t sqe_cell_index(const sqe_grid *grid, sqe_coordinates cell)
{
    uint64_t index = 0;
    for (size_t axis = SQE_GRID_AXES; axis-- > 0;) {
        if ((uint64_t)cell.along[axis] >= grid->axes[axis].size)
            return SQE_NO_INDEX;
        index = index * grid->axes[axis].size + (uint64_t)cell.along[axis];
    }
    return index;
}

SQE_INLINE sqe_coordinates sqe_cell_coordinates(const sqe_grid *grid, uint32_t index)
{
    uint32_t line = index / grid->axes[0].size;
    return (sqe_coordinates){
        {index % grid->axes[0].size, line % grid->axes[1].size, line / grid->axes[1].size}};
}

/* Like sqe_cell_index, but fails with a message outside the grid. */
sqecs_status sqe_cell_require(sqecs_world *world, const sqe_component *grid, sqe_coordinates cell,
                              uint32_t *index);

/* Prefixes the message with the cell's coordinates, and returns `status`. */
sqecs_status sqe_cell_explain(sqecs_world *world, sqecs_status status, const sqe_grid *grid,
                              sqe_coordinates cell);

SQE_INLINE const void *sqe_cell_get(const sqe_component *grid, uint32_t index)
{
    const void *row = sqe_table_row(&grid->rows, index);
    return row ? row : grid->layout.defaults;
}

/* Sets a cell, with no checks. `row` is NULL for the defaults. */
sqecs_status sqe_cell_store(sqecs_world *world, sqe_component *grid, uint32_t index,
                            const void *row);

/* Like sqe_cell_store, but checks the row first. */
sqecs_status sqe_cell_set(sqecs_world *world, sqe_component *grid, uint32_t index, const void *row);

/* Verifies that each stored cell lies inside the grid, and that those in the pages written at or
 * after `since` differ from the defaults. */
sqecs_status sqe_grid_check(sqecs_world *world, const sqe_component *grid, uint64_t since);

/* ---- cell_range.c ---- */

sqe_cell_range sqe_all_cells(const sqe_grid *grid);

/* Narrows the range to the coordinates from `low` to `high` along one axis. The bounds needn't be
 * whole numbers, and NaN leaves no cell. */
void sqe_cell_range_narrow(sqe_cell_range *range, size_t axis, double low, double high);

uint64_t sqe_cell_range_count(const sqe_cell_range *range);

/* Returns the index of the range's first cell at or after `index`, or SQE_NO_INDEX. `*end` receives
 * the end of the consecutive indices that start there. */
uint64_t sqe_cell_range_next(const sqe_grid *grid, const sqe_cell_range *range, uint64_t index,
                             uint64_t *end);

/* Returns the slots of a page whose cells are in the range. */
sqe_mask sqe_cell_range_slots(const sqe_grid *grid, const sqe_cell_range *range,
                              uint32_t page_number);

#endif
