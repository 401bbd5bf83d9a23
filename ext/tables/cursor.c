#include "tables/cursor.h"

#include "connection/transaction.h"
#include "world/entity.h"
#include "world/events.h"
#include "world/index.h"
#include "world/relation.h"
#include "world/spawn_order.h"

enum {
    /* A scan tests this many rows in the time that an automatic index takes to hash one. */
    ROWS_SCANNED_PER_HASH = 8
};

static void end_search(sqe_sql_cursor *cursor)
{
    if (cursor->pending_index)
        sqe_automatic_index_note_cost(cursor->pending_index,
                                      cursor->rows_visited +
                                          cursor->rows_scanned / ROWS_SCANNED_PER_HASH);
    cursor->pending_index = NULL;
    cursor->rows_scanned = cursor->rows_visited = 0;
    if (cursor->matches.chains)
        sqe_matches_release(&cursor->matches);
    sqe_key_order_release(&cursor->table->world->memory, cursor->order);
    cursor->order = NULL;
}

int sqe_cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    sqecs_status status = sqe_connection_refresh(table->connection);
    if (status == SQECS_OK)
        status = sqe_sql_table_revalidate(table);
    if (status != SQECS_OK)
        return sqe_sql_table_report(table, status);
    sqe_sql_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (sqe_sql_cursor){.table = table, .horizon = sqe_statement_horizon(table->connection)};
    table->cursors++;
    if (table->component)
        table->component->cursors++;
    *opened = &cursor->base;
    return SQLITE_OK;
}

int sqe_cursor_close(sqlite3_vtab_cursor *base)
{
    sqe_sql_cursor *cursor = (sqe_sql_cursor *)base;
    end_search(cursor);
    if (cursor->table->component)
        cursor->table->component->cursors--;
    if (--cursor->table->cursors == 0)
        sqe_automatic_indexes_trim(cursor->table);
    sqe_scan_close(cursor->table->world);
    sqe_free(&cursor->table->world->memory, cursor->found.items);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static bool has_all_parts(const sqe_component *component, uint32_t index)
{
    for (size_t i = 0; i < component->parts.count; i++)
        if (!sqe_table_has(&component->parts.items[i].component->rows, index))
            return false;
    return true;
}

/* Moves the cursor to the row at `index`. Returns false if the statement must not see that row. */
static bool move_to_row(sqe_sql_cursor *cursor, uint32_t index)
{
    const sqe_sql_table *table = cursor->table;
    const sqecs_world *world = table->world;
    if (table->keyed) {
        if (sqe_spawned_after(world, index, cursor->horizon) ||
            (table->component && sqe_entity_is_hidden(world, index)) ||
            (sqe_sql_table_is(table, SQECS_KIND_SPATIAL) &&
             !has_all_parts(table->component, index)))
            return false;
        cursor->entity = sqe_entity_at(world, index);
    } else if (sqe_sql_table_key(cursor->table)) {
        cursor->rowid = sqe_sql_table_rowid(table, index);
    }
    cursor->index = index;
    return true;
}

static bool passes_later_filters(const sqe_filters *filters, uint32_t index)
{
    for (size_t i = 1; i < filters->count; i++)
        if (!sqe_filter_keeps(&filters->items[i], index))
            return false;
    return true;
}

static bool scan_page(sqe_sql_cursor *cursor, uint32_t number, uint32_t slot)
{
    const sqe_mask *mask = sqe_table_mask(cursor->table->rows, number);
    const sqe_filters *filters = &cursor->filters;
    for (;; slot++) {
        slot = filters->count ? sqe_filter_next(filters->items, number, slot)
                              : sqe_mask_next(mask, slot);
        if (slot >= SQE_PAGE_SLOTS || sqe_index_at(number, slot) >= cursor->end)
            return false;
        uint32_t index = sqe_index_at(number, slot);
        if (sqe_mask_has(mask, slot) && passes_later_filters(filters, index) &&
            move_to_row(cursor, index))
            return true;
    }
}

static void scan_from(sqe_sql_cursor *cursor, uint64_t index)
{
    for (; index < cursor->end; index *= SQE_PAGE_SLOTS) {
        uint32_t number = sqe_page_of((uint32_t)index);
        if (scan_page(cursor, number, sqe_slot_of((uint32_t)index))) {
            cursor->rows_visited++;
            return;
        }
        if (cursor->pending_index)
            cursor->rows_scanned += sqe_mask_count(sqe_table_mask(cursor->table->rows, number));
        index = sqe_table_next_page(cursor->table->rows, number + 1);
    }
    cursor->index = SQE_NO_INDEX;
}

static bool reads_grid(const sqe_sql_cursor *cursor)
{
    return sqe_sql_table_is(cursor->table, SQECS_KIND_GRID);
}

static bool look_up(sqe_sql_cursor *cursor, uint64_t index)
{
    return index >= cursor->filters.first && index < cursor->end &&
           (sqe_table_has(cursor->table->rows, (uint32_t)index) || reads_grid(cursor)) &&
           move_to_row(cursor, (uint32_t)index);
}

static void move_to_next_match(sqe_sql_cursor *cursor)
{
    for (uint64_t index; (index = sqe_matches_next(&cursor->matches)) != SQE_NO_INDEX;)
        if (look_up(cursor, index))
            return;
    cursor->index = SQE_NO_INDEX;
}

/* As on an ordinary table, a rollback that takes the table away aborts the scan. */
int sqe_cursor_next(sqlite3_vtab_cursor *base)
{
    sqe_sql_cursor *cursor = (sqe_sql_cursor *)base;
    if (cursor->table->component && cursor->table->component->dropped)
        return SQLITE_ABORT_ROLLBACK;
    if (cursor->matches.chains) {
        move_to_next_match(cursor);
        return SQLITE_OK;
    }
    if (!cursor->is_lookup) {
        if (cursor->order)
            sqe_ordered_scan_next(cursor);
        else
            (reads_grid(cursor) ? sqe_cell_scan_from : scan_from)(cursor, cursor->index + 1);
        return SQLITE_OK;
    }
    const sqe_indices *found = &cursor->found;
    while (cursor->next_found < found->count) {
        size_t taken = cursor->next_found++;
        size_t at = cursor->backwards ? found->count - 1 - taken : taken;
        if ((at == 0 || found->items[at] != found->items[at - 1]) &&
            look_up(cursor, found->items[at]))
            return SQLITE_OK;
    }
    cursor->index = SQE_NO_INDEX;
    return SQLITE_OK;
}

static sqecs_status index_of_rowid(const sqe_sql_table *table, sqlite3_value *given,
                                   uint64_t *index)
{
    int64_t rowid = 0;
    *index = SQE_NO_INDEX;
    if (!sqe_value_as_integer(sqe_number_from(given), &rowid))
        return SQECS_OK;
    return sqe_sql_table_find_rowid(table, rowid, index);
}

static sqecs_status find_rows(sqe_sql_cursor *cursor, int strategy, sqlite3_value *wanted)
{
    const sqe_sql_table *table = cursor->table;
    if (strategy & SQE_FIND_BY_KEY) {
        uint64_t index = 0;
        SQE_TRY(index_of_rowid(table, wanted, &index));
        return index >= SQE_NO_INDEX ||
                       SQE_PUSH(&table->world->memory, &cursor->found, (uint32_t)index)
                   ? SQECS_OK
                   : SQECS_NOMEM;
    }
    const sqe_sql_column *column = &table->columns.items[strategy / SQE_FIND_COLUMN];
    sqe_value value;
    cursor->is_lookup &= sqe_lookup_value(column->field, wanted, &value);
    if (!cursor->is_lookup || value.type == SQE_VALUE_NULL)
        return SQECS_OK;
    /* An index lacks a grid's unwritten cells. */
    if (reads_grid(cursor) &&
        sqe_value_equals(value, sqe_field_read(column->field, table->component->layout.defaults))) {
        cursor->is_lookup = false;
        return SQECS_OK;
    }
    return sqe_index_collect(table->world, column->component,
                             sqe_index_of_field(column->component, column->field), value,
                             &cursor->found);
}

static sqecs_status find_rows_for_in_list(sqe_sql_cursor *cursor, int strategy, sqlite3_value *list)
{
    sqlite3_value *item = NULL;
    int code = sqlite3_vtab_in_first(list, &item);
    for (; code == SQLITE_OK && item; code = sqlite3_vtab_in_next(list, &item))
        SQE_TRY(find_rows(cursor, strategy, item));
    return sqe_sql_status(cursor->table->connection, code);
}

/* Removes the rows that the plan's equalities rule out from `found`, and sorts the rest. */
static sqecs_status narrow_found_rows(sqe_sql_cursor *cursor)
{
    const sqe_equalities *equalities = &cursor->filters.equalities;
    sqe_indices *found = &cursor->found;
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (sqe_equalities_hash_row(equalities, cursor->table->world, found->items[i]) ==
            equalities->hash)
            found->items[kept++] = found->items[i];
    cursor->rows_visited = found->count;
    found->count = kept;
    if (sqe_sql_table_key(cursor->table))
        return sqe_relation_sort(cursor->table->world, cursor->table->component, found);
    sqe_sort_indices(found->items, kept);
    return SQECS_OK;
}

/* Returns whether a search in an automatic index was started. None is needed for an IN list, or for
 * a single equality that the field's own index answers. */
static bool search_automatic_index(sqe_sql_cursor *cursor, int strategy)
{
    const sqe_equalities *equalities = &cursor->filters.equalities;
    if ((strategy & SQE_FIND_LIST) || equalities->count <= (size_t)cursor->is_lookup)
        return false;
    if (!cursor->is_lookup && sqe_sql_table_key(cursor->table) &&
        sqe_cursor_fixes_key_prefix(cursor))
        return false;
    if (reads_grid(cursor) &&
        (!cursor->written_cells_only ||
         sqe_cell_range_count(&cursor->filters.cells) < cursor->table->component->grid->cells))
        return false;
    sqe_automatic_index *index = sqe_automatic_index_for(cursor->table, equalities);
    if (index && sqe_automatic_index_search(index, cursor->table, cursor->horizon, equalities->hash,
                                            &cursor->matches))
        return true;
    cursor->pending_index = index;
    return false;
}

static void set_range(sqe_sql_cursor *cursor)
{
    const sqe_sql_table *table = cursor->table;
    cursor->end = cursor->filters.end;
    if (sqe_sql_table_is(table, SQECS_KIND_EVENT)) {
        sqe_range visible = sqe_events_visible(table->world, table->component);
        cursor->filters.first = visible.first;
        cursor->end = visible.end;
    } else if (reads_grid(cursor)) {
        cursor->end = table->component->grid->cells;
        cursor->end_of_cells = 0;
        cursor->written_cells_only = !sqe_filters_keep_defaults(&cursor->filters, table->component);
    } else if (sqe_is_relation(table->component)) {
        cursor->end = sqe_table_end(table->rows);
    }
}

/* Finds the only row that the arguments can match. Starts a scan instead if there may be more. */
static sqecs_status find_one_row(sqe_sql_cursor *cursor, int strategy, sqlite3_value **arguments)
{
    uint64_t index = 0;
    SQE_TRY(strategy == SQE_FIND_BY_KEY
                ? index_of_rowid(cursor->table, arguments[0], &index)
                : sqe_find_by_address(cursor->table, arguments, &index, &cursor->is_lookup));
    if (!cursor->is_lookup)
        return sqe_ordered_scan_start(cursor);
    if (!look_up(cursor, index))
        cursor->index = SQE_NO_INDEX;
    return SQECS_OK;
}

/* An automatic index finds rows in order of index, so a relation's must be listed and sorted. */
static sqecs_status list_matches(sqe_sql_cursor *cursor)
{
    for (uint64_t index; (index = sqe_matches_next(&cursor->matches)) != SQE_NO_INDEX;)
        if (sqe_table_has(cursor->table->rows, (uint32_t)index) &&
            !SQE_PUSH(&cursor->table->world->memory, &cursor->found, (uint32_t)index))
            return SQECS_NOMEM;
    sqe_matches_release(&cursor->matches);
    cursor->is_lookup = true;
    return narrow_found_rows(cursor);
}

/* Sets up an automatic index's search or a list of found rows, or else clears `is_lookup`. */
static sqecs_status find_candidates(sqe_sql_cursor *cursor, int strategy, sqlite3_value **arguments)
{
    if (search_automatic_index(cursor, strategy))
        return sqe_sql_table_key(cursor->table) ? list_matches(cursor) : SQECS_OK;
    if (strategy & SQE_FIND_LIST)
        SQE_TRY(find_rows_for_in_list(cursor, strategy, *arguments));
    else if (cursor->is_lookup)
        SQE_TRY(find_rows(cursor, strategy, *arguments));
    return cursor->is_lookup ? narrow_found_rows(cursor) : SQECS_OK;
}

int sqe_cursor_start(sqlite3_vtab_cursor *base, int strategy, const char *terms, int count,
                     sqlite3_value **arguments)
{
    (void)count;
    sqe_sql_cursor *cursor = (sqe_sql_cursor *)base;
    sqe_sql_table *table = cursor->table;
    for (size_t i = 0; table->world->borrowed && i < table->columns.count; i++)
        if (table->columns.items[i].component)
            sqe_component_write_back(table->columns.items[i].component);
    end_search(cursor);
    cursor->backwards = strategy & SQE_FIND_BACKWARDS;
    strategy &= ~SQE_FIND_BACKWARDS;
    cursor->is_lookup = strategy != SQE_FIND_BY_SCAN;
    cursor->found.count = cursor->next_found = 0;
    sqe_filters_read(&cursor->filters, table, terms, arguments + !!(strategy & SQE_FIND_LIST));
    set_range(cursor);
    if (strategy == SQE_FIND_BY_KEY || strategy == SQE_FIND_BY_ADDRESS)
        return sqe_sql_table_report(table, find_one_row(cursor, strategy, arguments));
    sqecs_status status = find_candidates(cursor, strategy, arguments);
    if (status != SQECS_OK)
        return sqe_sql_table_report(table, status);
    if (cursor->is_lookup || cursor->matches.chains)
        return sqe_cursor_next(base);
    if (sqe_sql_table_key(cursor->table))
        return sqe_sql_table_report(table, sqe_ordered_scan_start(cursor));
    (reads_grid(cursor) ? sqe_cell_scan_from : scan_from)(cursor, cursor->filters.first);
    return SQLITE_OK;
}

int sqe_cursor_ended(sqlite3_vtab_cursor *base)
{
    return ((sqe_sql_cursor *)base)->index == SQE_NO_INDEX;
}

/* If the row was removed after the cursor reached it, its fields read as NULL. */
static sqe_value read_column(const sqe_sql_cursor *cursor, const sqe_sql_column *column)
{
    const sqe_sql_table *table = cursor->table;
    const sqecs_world *world = table->world;
    uint32_t index = (uint32_t)cursor->index;
    if (column->role == SQE_COLUMN_FIELD) {
        const void *row = table->keyed ? sqe_row_get(world, column->component, cursor->entity)
                          : column->component->grid ? sqe_cell_get(column->component, index)
                                                    : sqe_table_row(table->rows, index);
        return row ? sqe_row_read(world, column->component, column->field, row) : sqe_null();
    }
    if (column->role == SQE_COLUMN_KEY)
        return sqe_integer((int64_t)cursor->entity);
    if (column->role == SQE_COLUMN_AXIS)
        return sqe_integer(sqe_cell_coordinates(table->component->grid, index)
                               .along[column - table->columns.items]);
    if (column->role == SQE_COLUMN_ENABLED)
        return sqe_integer(!sqe_row_get(world, world->entities->disabled, cursor->entity));
    const sqe_event_stamp *stamp = sqe_table_row(&table->component->stamps, index);
    return stamp ? sqe_integer(stamp->tick) : sqe_null();
}

int sqe_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const sqe_sql_cursor *cursor = (sqe_sql_cursor *)base;
    if (!sqlite3_vtab_nochange(context))
        sqe_value_result(context, read_column(cursor, &cursor->table->columns.items[number]));
    return SQLITE_OK;
}

int sqe_cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const sqe_sql_cursor *cursor = (sqe_sql_cursor *)base;
    *rowid = cursor->table->keyed ? (sqlite3_int64)cursor->entity
             : sqe_sql_table_key(cursor->table)
                 ? cursor->rowid
                 : sqe_sql_table_rowid(cursor->table, (uint32_t)cursor->index);
    return SQLITE_OK;
}
