#include "history/carry_over.h"

#include "history/view.h"
#include "world/grid.h"
#include "world/primary_key.h"
#include "world/relation.h"

/* An automatic key that the old rows lack numbers them in their order. */
static sqecs_status carry_relation_row(const sqe_conversion *conversion, const void *source)
{
    sqe_component *relation = conversion->component;
    const sqe_primary_key *key = relation->key;
    SQE_TRY(sqe_row_convert(conversion, source, 0));
    if (sqe_primary_key_is_automatic(key) &&
        !conversion->sources[key->fields[0] - relation->layout.fields])
        SQE_TRY(sqe_relation_number_row(conversion->world, relation, conversion->row));
    return sqe_relation_insert(conversion->world, relation, conversion->row, false, NULL);
}

static sqecs_status carry_relation(const sqe_conversion *conversion, const sqe_component *old,
                                   const sqe_version *rows)
{
    sqe_memory *memory = &conversion->world->memory;
    size_t count = sqe_version_count(rows);
    sqe_sorted_row *ordered = sqe_alloc_zeroed(memory, count, sizeof *ordered);
    if (!ordered)
        return SQECS_NOMEM;
    sqe_sorted_row *next = ordered;
    for (sqe_row_walk walk = {.version = rows}; sqe_walk_next(&walk);)
        *next++ = (sqe_sorted_row){old->key, walk.row, walk.index};
    if (old->key)
        sqe_rows_sort(ordered, count);
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++)
        status = carry_relation_row(conversion, ordered[i].row);
    sqe_free(memory, ordered);
    return status;
}

/* Returns the new axis that continues an old one, or -1. That is the one with its name. An axis
 * whose name is gone was renamed, if the axis now in its place has a new name. */
static int successor_of_axis(const sqe_grid *old, uint32_t axis, const sqe_grid *grid)
{
    int named = sqe_grid_axis_named(grid, old->axes[axis].name);
    bool is_renamed =
        named < 0 && axis < grid->dimensions && sqe_grid_axis_named(old, grid->axes[axis].name) < 0;
    return is_renamed ? (int)axis : named;
}

/* Returns the new index of an old cell, or SQE_NO_INDEX. An axis that only one of the grids has
 * counts as 0. */
static uint64_t carried_cell_index(const sqe_grid *grid, const int *successors,
                                   sqe_coordinates old_cell)
{
    sqe_coordinates cell = {{0}};
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++) {
        if (successors[axis] >= 0)
            cell.along[successors[axis]] = old_cell.along[axis];
        else if (old_cell.along[axis])
            return SQE_NO_INDEX;
    }
    return sqe_cell_index(grid, cell);
}

static sqecs_status carry_cell(const sqe_conversion *conversion, const void *source, uint64_t index)
{
    if (index == SQE_NO_INDEX)
        return SQE_REFUSE(conversion->world, SQECS_CONSTRAINT,
                          "it is outside the new grid: pass 'drop_unknown' to lose such cells");
    SQE_TRY(sqe_row_convert(conversion, source, 0));
    return sqe_cell_set(conversion->world, conversion->component, (uint32_t)index, conversion->row);
}

static sqecs_status carry_grid(const sqe_conversion *conversion, const sqe_grid *old,
                               const sqe_version *rows, bool drops_cells)
{
    const sqe_grid *grid = conversion->component->grid;
    int successors[SQE_GRID_AXES] = {-1, -1, -1};
    for (uint32_t axis = 0; axis < old->dimensions; axis++)
        successors[axis] = successor_of_axis(old, axis, grid);
    for (sqe_row_walk walk = {.version = rows}; sqe_walk_next(&walk);) {
        sqe_coordinates cell = sqe_cell_coordinates(old, walk.index);
        uint64_t index = carried_cell_index(grid, successors, cell);
        sqecs_status status = index == SQE_NO_INDEX && drops_cells
                                  ? SQECS_OK
                                  : carry_cell(conversion, walk.row, index);
        if (status != SQECS_OK)
            return sqe_cell_explain(conversion->world, status, old, cell);
    }
    return SQECS_OK;
}

sqecs_status sqe_carry_rows_over(const sqe_conversion *conversion, const sqe_component *old,
                                 const sqe_version *rows, bool drops_cells)
{
    return old->grid ? carry_grid(conversion, old->grid, rows, drops_cells)
                     : carry_relation(conversion, old, rows);
}
