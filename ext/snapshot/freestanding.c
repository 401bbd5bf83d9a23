/* Loading relations and grids. */
#include "base/text.h"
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

/* The leading columns are the file's axes. One that has no column counts as 0. */
static sqecs_status take_cell(void *context, sqlite3_value **leading, void *row)
{
    const sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    sqe_component *table = loading->table;
    const sqe_grid *grid = loading->saved_axes;
    sqe_coordinates cell = {{0}};
    for (uint32_t i = 0; i < grid->dimensions; i++)
        if (sqe_snapshot_has_leading(&loading->snapshot, i))
            SQE_TRY(sqe_integer_argument(world, leading[i], grid->axes[i].name, &cell.along[i]));
    uint64_t index = sqe_matched_cell_index(&loading->axis_match, cell);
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

static void expect_saved_axes(sqe_loading *loading, const sqe_component *grid,
                              sqe_table_query *query)
{
    loading->saved_axes = grid->grid;
    for (size_t i = 0; i < loading->saved_grids.count; i++)
        if (sqe_name_equals(loading->saved_grids.items[i]->name, grid->name))
            loading->saved_axes = loading->saved_grids.items[i]->grid;
    loading->axis_match = sqe_match_axes(loading->saved_axes, grid->grid);
    for (uint32_t i = 0; i < loading->saved_axes->dimensions; i++)
        query->leading[i] = loading->saved_axes->axes[i].name;
}

sqecs_status sqe_loading_relations_and_grids(sqe_loading *loading)
{
    SQE_EACH_COMPONENT (table, loading->world) {
        sqe_table_query query = {.check_null = refuse_null_in_key,
                                 .take = table->grid ? take_cell : take_relation_row};
        if (table->grid)
            expect_saved_axes(loading, table, &query);
        if (sqe_primary_key_is_automatic(table->key))
            query.leading[0] = table->key->fields[0]->name;
        if (sqe_component_is_freestanding(table))
            SQE_TRY(sqe_loading_read_rows(loading, table, query));
    }
    return SQECS_OK;
}
