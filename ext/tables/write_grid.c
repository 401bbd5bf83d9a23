/* INSERT, UPDATE and DELETE on a grid. Each of them sets a cell. */
#include "tables/write.h"
#include "world/grid.h"
#include "world/relation.h"
#include "world/rows.h"

static sqecs_status read_coordinate(const sqe_write *write, uint32_t axis, int64_t *coordinate)
{
    sqecs_world *world = write->table->world;
    const sqe_component *grid = write->table->component;
    sqecs_field column = {grid->grid->axes[axis].name, SQECS_INT64, 0, sizeof *coordinate, 0};
    sqe_value value;
    SQE_TRY(sqe_value_for(&world->error, column.type, write->values[axis], &value));
    if (value.type == SQE_VALUE_NULL)
        return sqe_refuse_null_key(world, grid, &column);
    sqecs_status status = sqe_field_write(&world->memory, &column, coordinate, value);
    return status == SQECS_OK ? status : sqe_row_explain(world, status, grid, &column, 0);
}

/* `old` is NULL for an INSERT. */
static sqecs_status write_cell(const sqe_write *write, uint32_t index, const void *old)
{
    sqe_draft draft = sqe_draft_of(write, old);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK && (draft.changed || !old))
        status = sqe_cell_set(write->table->world, draft.component, index, draft.row);
    sqe_draft_discard(&draft);
    return status;
}

static sqecs_status insert_cell(sqe_write *write)
{
    const sqe_component *grid = write->table->component;
    sqe_coordinates cell = {{0}};
    uint32_t index = 0;
    SQE_TRY(sqe_write_check_read_only(write, sqe_null(), sqe_null()));
    for (uint32_t axis = 0; axis < grid->grid->dimensions; axis++)
        SQE_TRY(read_coordinate(write, axis, &cell.along[axis]));
    SQE_TRY(sqe_cell_require(write->table->world, grid, cell, &index));
    write->rowid = sqe_sql_table_rowid(write->table, index);
    return write_cell(write, index, NULL);
}

static sqecs_status update_cell(sqe_write *write)
{
    const sqe_component *grid = write->table->component;
    uint32_t index = (uint32_t)(write->rowid - 1);
    SQE_TRY(sqe_write_check_read_only(write, sqe_integer(write->rowid), sqe_null()));
    for (uint32_t axis = 0; axis < grid->grid->dimensions; axis++) {
        sqlite3_value *given = write->values[axis];
        if (!sqlite3_value_nochange(given) &&
            !sqe_value_equals(sqe_number_from(given),
                              sqe_integer(sqe_cell_coordinates(grid->grid, index).along[axis])))
            return SQE_REFUSE(
                write->table->world, SQECS_CONSTRAINT,
                "%s.%s is an axis, which cannot be updated: set the other cell instead", grid->name,
                grid->grid->axes[axis].name);
    }
    return write_cell(write, index, sqe_cell_get(grid, index));
}

static sqecs_status reset_cell(sqe_write *write)
{
    return sqe_cell_store(write->table->world, write->table->component,
                          (uint32_t)(write->rowid - 1), NULL);
}

const sqe_table_writer sqe_grid_writer = {insert_cell, update_cell, reset_cell};
