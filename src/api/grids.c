/* The public calls on grids. */
#include "api/freestanding.h"
#include "query/guest.h"
#include "world/catalog.h"
#include "world/defer.h"
#include "world/grid.h"
#include "world/host.h"
#include "world/rows.h"

#include <inttypes.h>

sqecs_status sqecs_grid_define(sqecs_world *world, const sqecs_grid_desc *desc,
                               sqecs_component *grid)
{
    sqecs_grid_desc given;
    SQE_READ_DESCRIPTOR(sqecs_grid_desc, transient, &given, desc);
    SQE_TRY(sqe_world_join(world));
    sqe_component *made = NULL;
    SQE_TRY(sqe_grid_create(world, &SQE_ROWS_DESC(given, SQECS_KIND_GRID), given.axes, &made));
    return sqe_publish_or_bind(world, made, grid);
}

sqecs_status sqecs_grid_describe(sqecs_world *world, sqecs_component grid, sqecs_grid_desc *desc)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_require_readable(world, grid, SQECS_KIND_GRID, &table));
    if (!desc)
        return SQE_REFUSE(world, SQECS_INVALID, "the descriptor to fill is NULL");
    sqecs_grid_desc filled = {SQE_DESCRIBE_ROWS(table)};
    for (uint32_t i = 0; i < table->grid->dimensions; i++)
        filled.axes[i] = table->grid->axes[i];
    SQE_WRITE_DESCRIPTOR(sqecs_grid_desc, transient, desc, &filled);
    return SQECS_OK;
}

const void *sqecs_grid_get(const sqecs_world *world, sqecs_component grid, int64_t x, int64_t y,
                           int64_t z)
{
    const sqe_component *table = sqe_readable_table(world, grid);
    if (!table || !table->grid)
        return NULL;
    uint64_t index = sqe_cell_index(table->grid, (sqe_coordinates){{x, y, z}});
    return index == SQE_NO_INDEX ? NULL : sqe_cell_get(table, (uint32_t)index);
}

static sqecs_status request_cell(sqecs_world *world, sqe_component *grid, uint32_t index,
                                 const void *cell)
{
    return sqe_apply_or_defer(
        world, (sqe_command){.kind = SQE_COMMAND_SET_CELL, .component = grid, .argument = index},
        cell);
}

sqecs_status sqecs_grid_set(sqecs_world *world, sqecs_component grid, int64_t x, int64_t y,
                            int64_t z, const void *cell)
{
    sqe_component *table = NULL;
    uint32_t index = 0;
    SQE_TRY(sqe_require_writable(world, grid, SQECS_KIND_GRID, &table));
    SQE_TRY(sqe_cell_require(world, table, (sqe_coordinates){{x, y, z}}, &index));
    if (cell && world->deferring)
        SQE_TRY(sqe_row_check(world, table, 0, cell));
    return request_cell(world, table, index, cell);
}

/* ---- Boxes ---- */

typedef struct box_transfer {
    sqe_component *grid;
    sqe_cell_range range;
    const char *source; /* the cells to write */
} box_transfer;

/* Returns the box's first cell at or after `index`, or SQE_NO_INDEX. `*end` starts at 0, and keeps
 * the end of the current stretch of consecutive cells. */
static uint64_t cell_of_box_from(const box_transfer *work, uint64_t index, uint64_t *end)
{
    return index < *end ? index : sqe_cell_range_next(work->grid->grid, &work->range, index, end);
}

static sqecs_status read_cell_box(sqecs_world *world, box_transfer *work, const sqecs_cell_box *box,
                                  const void *cells)
{
    const sqe_grid *grid = work->grid->grid;
    work->range = sqe_all_cells(grid);
    for (uint32_t i = 0; box && i < grid->dimensions; i++) {
        int64_t end = (int64_t)box->first[i] + box->count[i];
        if (end > grid->axes[i].size)
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "%s.%s: the box ends at %" PRId64 ", but the grid at %" PRIu32,
                              work->grid->name, grid->axes[i].name, end, grid->axes[i].size);
        work->range.low[i] = box->first[i];
        work->range.high[i] = end - 1;
    }
    if (!cells && sqe_cell_range_count(&work->range))
        return SQE_REFUSE(world, SQECS_INVALID, "the array of cells is NULL");
    return SQECS_OK;
}

sqecs_status sqecs_grid_read(sqecs_world *world, sqecs_component grid, const sqecs_cell_box *box,
                             void *cells)
{
    box_transfer work = {0};
    SQE_TRY(sqe_require_readable(world, grid, SQECS_KIND_GRID, &work.grid));
    SQE_TRY(read_cell_box(world, &work, box, cells));
    size_t size = work.grid->layout.size;
    char *next = cells;
    for (uint64_t index = 0, end = 0; (index = cell_of_box_from(&work, index, &end)) < SQE_NO_INDEX;
         index++) {
        sqe_copy_small(next, sqe_cell_get(work.grid, (uint32_t)index), size);
        next += size;
    }
    return SQECS_OK;
}

static sqecs_status request_cells_of_box(sqecs_world *world, void *argument)
{
    const box_transfer *work = argument;
    const char *next = work->source;
    for (uint64_t index = 0, end = 0; (index = cell_of_box_from(work, index, &end)) < SQE_NO_INDEX;
         index++) {
        SQE_TRY(request_cell(world, work->grid, (uint32_t)index, next));
        next += work->grid->layout.size;
    }
    return SQECS_OK;
}

sqecs_status sqecs_grid_write(sqecs_world *world, sqecs_component grid, const sqecs_cell_box *box,
                              const void *cells)
{
    box_transfer work = {.source = cells};
    SQE_TRY(sqe_require_writable(world, grid, SQECS_KIND_GRID, &work.grid));
    SQE_TRY(read_cell_box(world, &work, box, cells));
    if (!world->deferring)
        return sqe_world_attempt(world, request_cells_of_box, &work);
    size_t count = (size_t)sqe_cell_range_count(&work.range);
    size_t size = work.grid->layout.size;
    for (size_t i = 0; i < count; i++)
        SQE_TRY(sqe_row_check(world, work.grid, 0, work.source + i * size));
    SQE_TRY(sqe_defer_reserve(world, count, size));
    return request_cells_of_box(world, &work);
}
