/* Walking a box of a grid's cells. */
#include "world/grid.h"

#include <math.h>

sqe_cell_range sqe_all_cells(const sqe_grid *grid)
{
    sqe_cell_range range = {{0}, {0}};
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++)
        range.high[axis] = (int64_t)grid->axes[axis].size - 1;
    return range;
}

void sqe_cell_range_narrow(sqe_cell_range *range, size_t axis, double low, double high)
{
    if (!(low <= (double)range->high[axis] && high >= (double)range->low[axis])) {
        range->high[axis] = -1;
        return;
    }
    if (low > (double)range->low[axis])
        range->low[axis] = (int64_t)ceil(low);
    if (high < (double)range->high[axis])
        range->high[axis] = (int64_t)floor(high);
}

uint64_t sqe_cell_range_count(const sqe_cell_range *range)
{
    uint64_t count = 1;
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++)
        count *= (uint64_t)SQE_MAX(range->high[axis] - range->low[axis] + 1, 0);
    return count;
}

/* Moves `cell` forward to the range's next cell, like an odometer. If there is none, it ends up
 * past the range along the last axis. */
static void advance_into_range(const sqe_cell_range *range, int64_t *cell)
{
    size_t outside = SQE_GRID_AXES;
    while (outside > 0 && cell[outside - 1] >= range->low[outside - 1] &&
           cell[outside - 1] <= range->high[outside - 1])
        outside--;
    if (outside == 0)
        return;
    size_t axis = outside - 1;
    if (cell[axis] < range->low[axis])
        cell[axis] = range->low[axis];
    while (axis + 1 < SQE_GRID_AXES && cell[axis] > range->high[axis])
        cell[++axis]++;
    while (axis-- > 0)
        cell[axis] = range->low[axis];
}

uint64_t sqe_cell_range_next(const sqe_grid *grid, const sqe_cell_range *range, uint64_t index,
                             uint64_t *end)
{
    if (index >= grid->cells || sqe_cell_range_count(range) == 0)
        return SQE_NO_INDEX;
    sqe_coordinates first = sqe_cell_coordinates(grid, (uint32_t)index);
    advance_into_range(range, first.along);
    if (first.along[SQE_GRID_AXES - 1] > range->high[SQE_GRID_AXES - 1])
        return SQE_NO_INDEX;
    sqe_coordinates last = first;
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++) {
        last.along[axis] = range->high[axis];
        if (range->high[axis] - range->low[axis] + 1 < grid->axes[axis].size)
            break;
    }
    *end = sqe_cell_index(grid, last) + 1;
    return sqe_cell_index(grid, first);
}

sqe_mask sqe_cell_range_slots(const sqe_grid *grid, const sqe_cell_range *range,
                              uint32_t page_number)
{
    sqe_mask slots = {{0}};
    uint64_t start = sqe_index_at(page_number, 0);
    uint64_t limit = start + SQE_PAGE_SLOTS;
    for (uint64_t first, end = start;
         end < limit && (first = sqe_cell_range_next(grid, range, end, &end)) < limit;)
        sqe_mask_add_range(&slots, (uint32_t)(first - start),
                           (uint32_t)(SQE_MIN(end, limit) - start));
    return slots;
}
