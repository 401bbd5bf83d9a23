/* Loading relations and grids. */
#include "snapshot/loading.h"
#include "world/catalog.h"
#include "world/grid.h"
#include "world/primary_key.h"
#include "world/relation.h"

/* A number that is NULL would otherwise become 0, and the row would get a key that nobody gave. */
static sqecs_status refuse_null_in_key(void *context, const sqecs_field *field)
{
    const sqe_loading *loading = context;
    int position = sqe_primary_key_position(loading->table->key, field);
    if (position >= 0 && sqe_primary_key_needs_value(loading->table->key, position))
        return sqe_refuse_null_key(loading->world, loading->table, field);
    return SQECS_OK;
}

/* An automatic key is the leading column, so that rows without it can be numbered. */
static sqecs_status take_relation_row(void *context, sqlite3_value **leading, void *row)
{
    const sqe_loading *loading = context;
    sqe_component *relation = loading->table;
    if (sqe_primary_key_is_automatic(relation->key)) {
        sqe_value number;
        SQE_TRY(sqe_value_for(&loading->world->error, SQECS_INT64, leading[0], &number));
        if (number.type == SQE_VALUE_NULL)
            SQE_TRY(sqe_relation_number_row(loading->world, relation, row));
    }
    return sqe_relation_insert(loading->world, relation, row, false, NULL);
}

/* The leading columns are the axes. One that the file lacks counts as 0. */
static sqecs_status take_cell(void *context, sqlite3_value **leading, void *row)
{
    const sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    sqe_component *table = loading->table;
    const sqe_grid *grid = table->grid;
    sqe_coordinates cell = {{0}};
    for (uint32_t i = 0; i < grid->dimensions; i++)
        if (sqe_snapshot_has_leading(&loading->snapshot, i))
            SQE_TRY(sqe_integer_argument(world, leading[i], grid->axes[i].name, &cell.along[i]));
    uint64_t index = sqe_cell_index(grid, cell);
    sqecs_status status = SQECS_OK;
    if (index == SQE_NO_INDEX && loading->unknown_advice)
        status = SQE_REFUSE(world, SQECS_CONSTRAINT,
                            "it is outside the grid: enlarge that with ecs_alter, or load with "
                            "'drop_unknown'");
    else if (index != SQE_NO_INDEX)
        status = sqe_table_has(&table->rows, (uint32_t)index)
                     ? SQE_REFUSE(world, SQECS_CONSTRAINT, "it is there twice")
                     : sqe_cell_set(world, table, (uint32_t)index, row);
    return status == SQECS_OK ? status : sqe_cell_explain(world, status, grid, cell);
}

sqecs_status sqe_loading_relations_and_grids(sqe_loading *loading)
{
    SQE_EACH_COMPONENT (table, loading->world) {
        sqe_table_query query = {.check_null = refuse_null_in_key,
                                 .take = table->grid ? take_cell : take_relation_row};
        for (uint32_t i = 0; table->grid && i < table->grid->dimensions; i++)
            query.leading[i] = table->grid->axes[i].name;
        if (sqe_primary_key_is_automatic(table->key))
            query.leading[0] = table->key->fields[0]->name;
        if (sqe_component_is_freestanding(table))
            SQE_TRY(sqe_loading_read_rows(loading, table, query));
    }
    return SQECS_OK;
}
