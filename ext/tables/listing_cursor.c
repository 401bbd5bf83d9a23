/* Filling a listing's sheet, and reading it. */
#include "tables/listing_cursor.h"

#include "base/keymap.h"
#include "transaction.h"
#include "world/births.h"

/* The sheet's cells are the arguments, then the rows. */
typedef struct listing_cursor {
    sqlite3_vtab_cursor base;
    sqe_listing_table *table;
    sqe_sheet sheet;
    size_t argument_bytes;
    size_t row;            /* its first cell */
    size_t end;            /* of the rows that are wanted */
    bool reusable;         /* the sheet has all rows for its arguments */
    sqe_keymap first_rows; /* by entity; made when the sheet is first used again */
} listing_cursor;

int sqe_listing_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    sqe_listing_table *table = (sqe_listing_table *)base;
    sqecs_status status = sqe_connection_refresh(table->connection);
    if (status != SQECS_OK)
        return sqe_listing_report(table, status);
    listing_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (listing_cursor){.table = table,
                               .sheet = {.connection = table->connection,
                                         .world = table->connection->world,
                                         .age = sqe_statement_age(table->connection)}};
    *opened = &cursor->base;
    return SQLITE_OK;
}

int sqe_listing_close(sqlite3_vtab_cursor *base)
{
    sqe_sheet *sheet = &((listing_cursor *)base)->sheet;
    sqe_scan_close(sheet->world);
    sqe_cells_free(&sheet->world->memory, &sheet->cells);
    sqe_keymap_free(&((listing_cursor *)base)->first_rows, &sheet->world->memory);
    sqlite3_free(base);
    return SQLITE_OK;
}

static sqecs_status fill_sheet(listing_cursor *cursor)
{
    sqe_sheet *sheet = &cursor->sheet;
    do {
        cursor->row = sheet->cells.values.count = (size_t)sheet->count;
        sheet->cells.bytes.count = cursor->argument_bytes;
        sqecs_status status = cursor->table->listing->fill(sheet);
        sheet->arguments = NULL;
        sheet->key = NULL;
        SQE_TRY(status);
    } while (sheet->resume && cursor->row == sheet->cells.values.count);
    cursor->end = sheet->cells.values.count;
    return SQECS_OK;
}

static bool has_same_arguments(const sqe_sheet *sheet, int count, sqlite3_value **arguments)
{
    bool same = sheet->count == count;
    for (int i = 0; same && i < count; i++)
        same =
            sqe_value_equals(sqe_cell_at(&sheet->cells, (size_t)i), sqe_value_from(arguments[i]));
    return same;
}

static sqecs_status index_sheet(listing_cursor *cursor)
{
    const sqe_sheet *sheet = &cursor->sheet;
    for (size_t row = sheet->cells.values.count; row > (size_t)sheet->count;) {
        row -= cursor->table->row_cells;
        SQE_TRY(sqe_keymap_reserve(&cursor->first_rows, &sheet->world->memory));
        sqe_keymap_set(&cursor->first_rows, (uint64_t)sheet->cells.values.items[row].integer,
                       row + 1);
    }
    return SQECS_OK;
}

static sqecs_status look_up_in_sheet(listing_cursor *cursor, sqecs_entity entity)
{
    const sqe_sheet *sheet = &cursor->sheet;
    if (!cursor->first_rows.count)
        SQE_TRY(index_sheet(cursor));
    uint64_t first = sqe_keymap_get(&cursor->first_rows, entity);
    cursor->row = cursor->end = first ? (size_t)first - 1 : sheet->cells.values.count;
    while (cursor->end < sheet->cells.values.count &&
           sheet->cells.values.items[cursor->end].integer == (int64_t)entity)
        cursor->end += cursor->table->row_cells;
    return SQECS_OK;
}

static sqecs_status start_sheet(listing_cursor *cursor, int given, sqlite3_value **arguments)
{
    const sqe_listing *listing = cursor->table->listing;
    sqe_sheet *sheet = &cursor->sheet;
    int count = (int)sqe_popcount((unsigned)(given & SQE_ARGUMENT_BITS));
    if (cursor->reusable && (given & SQE_JOINED_ON_KEY) &&
        has_same_arguments(sheet, count, arguments)) {
        cursor->row = (size_t)count;
        cursor->end = sheet->cells.values.count;
        return given & SQE_KEY_GIVEN ? look_up_in_sheet(cursor, sqe_entity_from(arguments[count]))
                                     : SQECS_OK;
    }
    cursor->reusable = false;
    sqe_keymap_free(&cursor->first_rows, &sheet->world->memory);
    sheet->count = count;
    if (sheet->count < listing->min_arguments ||
        (given & SQE_ARGUMENT_BITS) != (1 << sheet->count) - 1)
        return SQE_REFUSE(sheet->world, SQECS_INVALID, "an argument is missing: write %s",
                          listing->help.usage);
    sheet->arguments = arguments;
    sheet->key = given & SQE_KEY_GIVEN ? arguments[sheet->count] : NULL;
    sheet->resume = sheet->cells.values.count = sheet->cells.bytes.count = 0;
    for (int i = 0; i < sheet->count; i++)
        SQE_TRY(SQE_SHEET_ROW(sheet, sqe_value_from(arguments[i])));
    cursor->argument_bytes = sheet->cells.bytes.count;
    SQE_TRY(fill_sheet(cursor));
    cursor->reusable = listing->by_entity;
    return SQECS_OK;
}

int sqe_listing_start(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                      sqlite3_value **arguments)
{
    (void)unused;
    (void)count;
    listing_cursor *cursor = (listing_cursor *)base;
    return sqe_listing_report(cursor->table, start_sheet(cursor, given, arguments));
}

int sqe_listing_ended(sqlite3_vtab_cursor *base)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    return cursor->row >= cursor->end;
}

int sqe_listing_next(sqlite3_vtab_cursor *base)
{
    listing_cursor *cursor = (listing_cursor *)base;
    cursor->row += cursor->table->row_cells;
    if (cursor->sheet.resume && sqe_listing_ended(base))
        return sqe_listing_report(cursor->table, fill_sheet(cursor));
    return SQLITE_OK;
}

int sqe_listing_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    const sqe_sheet *sheet = &cursor->sheet;
    size_t column = (size_t)number;
    size_t column_count = cursor->table->column_count;
    if (sqlite3_vtab_nochange(context) || column >= column_count + (size_t)sheet->count)
        return SQLITE_OK;
    sqe_value_result(context,
                     sqe_cell_at(&sheet->cells, column < column_count ? cursor->row + column
                                                                      : column - column_count));
    return SQLITE_OK;
}

/* SQLite tells rows apart by it under OR and RIGHT JOIN, so it must not depend on the key. */
int sqe_listing_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    const sqe_listing_table *table = cursor->table;
    *rowid = table->row_cells > table->column_count
                 ? cursor->sheet.cells.values.items[cursor->row + table->column_count].integer
                 : (int64_t)((cursor->row - (size_t)cursor->sheet.count) / table->row_cells + 1);
    return SQLITE_OK;
}
