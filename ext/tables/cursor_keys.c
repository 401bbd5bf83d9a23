/* Reading a relation by its key, and a grid by its axes. */
#include "tables/cursor.h"
#include "world/index.h"

#include <math.h>

static uint64_t find_cell(const sqe_grid *grid, sqlite3_value **arguments)
{
    sqe_coordinates cell = {{0}};
    for (uint32_t i = 0; i < grid->dimensions; i++)
        if (!sqe_value_as_integer(sqe_number_from(arguments[i]), &cell.along[i]))
            return SQE_NO_INDEX;
    return sqe_cell_index(grid, cell);
}

sqecs_status sqe_find_by_address(const sqe_sql_table *table, sqlite3_value **arguments,
                                 uint64_t *index, bool *is_exact)
{
    sqe_component *component = table->component;
    if (component->grid) {
        *index = find_cell(component->grid, arguments);
        return SQECS_OK;
    }
    const sqe_primary_key *key = component->key;
    sqe_value values[SQECS_MAX_KEY_FIELDS];
    for (uint32_t i = 0; i < key->count; i++)
        *is_exact &= sqe_lookup_value(key->fields[i], arguments[i], &values[i]);
    SQE_TRY(sqe_index_catch_up(table->world, component, key->index));
    *index = *is_exact ? sqe_index_find_key(component, values) : SQE_NO_INDEX;
    return SQECS_OK;
}

/* Returns the filter on the first field of the relation's key, or NULL. */
static const sqe_filter *filter_on_key_prefix(const sqe_sql_cursor *cursor)
{
    const sqe_filters *filters = &cursor->filters;
    for (size_t i = 0; i < filters->count; i++)
        if (filters->items[i].column->field == cursor->table->component->key->fields[0])
            return &filters->items[i];
    return NULL;
}

/* Returns the value that the first field of the relation's key must equal, or NULL. */
static const sqe_value *value_of_key_prefix(const sqe_sql_cursor *cursor)
{
    const sqe_equalities *equalities = &cursor->filters.equalities;
    for (size_t i = 0; i < equalities->count; i++)
        if (equalities->columns[i]->field == cursor->table->component->key->fields[0])
            return &equalities->values[i];
    return NULL;
}

bool sqe_cursor_fixes_key_prefix(const sqe_sql_cursor *cursor)
{
    const sqe_filter *filter = filter_on_key_prefix(cursor);
    return filter ? filter->low >= filter->high : value_of_key_prefix(cursor) != NULL;
}

/* A filter compares large integers after rounding them, so its bounds are widened by that much. */
sqecs_status sqe_ordered_scan_start(sqe_sql_cursor *cursor)
{
    sqe_component *relation = cursor->table->component;
    SQE_TRY(sqe_key_order_catch_up(cursor->table->world, relation));
    cursor->order = relation->key->order;
    cursor->order->holders++;
    cursor->next_ordered = 0;
    cursor->end_ordered = cursor->order->count;
    const sqe_filter *bounds = filter_on_key_prefix(cursor);
    const sqe_value *wanted = value_of_key_prefix(cursor);
    if (!bounds && wanted) {
        cursor->next_ordered = sqe_key_order_seek(relation, *wanted, false);
        cursor->end_ordered = sqe_key_order_seek(relation, *wanted, true);
    } else if (bounds) {
        cursor->next_ordered =
            sqe_key_order_seek(relation, sqe_real(nextafter(bounds->low, -INFINITY)), false);
        cursor->end_ordered =
            sqe_key_order_seek(relation, sqe_real(nextafter(bounds->high, INFINITY)), true);
    }
    sqe_ordered_scan_next(cursor);
    return SQECS_OK;
}

void sqe_ordered_scan_next(sqe_sql_cursor *cursor)
{
    while (cursor->next_ordered < cursor->end_ordered) {
        size_t position = cursor->backwards ? --cursor->end_ordered : cursor->next_ordered++;
        uint32_t index = cursor->order->indices[position];
        const void *row = sqe_table_row(cursor->table->rows, index);
        cursor->rows_visited++;
        if (row && sqe_filters_keep_row(&cursor->filters, row)) {
            cursor->index = index;
            cursor->rowid = sqe_sql_table_rowid(cursor->table, index);
            return;
        }
    }
    cursor->index = SQE_NO_INDEX;
}

void sqe_cell_scan_from(sqe_sql_cursor *cursor, uint64_t index)
{
    const sqe_component *grid = cursor->table->component;
    for (;; index++) {
        if (cursor->written_cells_only)
            index = sqe_table_next(&grid->rows, index);
        if (index >= cursor->end_of_cells)
            index = sqe_cell_range_next(grid->grid, &cursor->filters.cells, index,
                                        &cursor->end_of_cells);
        cursor->rows_visited++;
        if (index == SQE_NO_INDEX ||
            sqe_filters_keep_row(&cursor->filters, sqe_cell_get(grid, (uint32_t)index)))
            break;
    }
    cursor->index = index;
}
