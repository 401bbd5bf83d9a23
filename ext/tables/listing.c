#include "tables/listing.h"

#include "transaction.h"
#include "world/births.h"

const sqe_listing *const sqe_listing_groups[] = {sqe_entity_listings,  sqe_schedule_listings,
                                                 sqe_spatial_listings, sqe_catalog_listings,
                                                 sqe_help_listings,    NULL};

/* idxNum has a bit for each argument given, and this one for the key, which comes last. */
enum {
    KEY_GIVEN = 1 << SQE_MAX_LISTING_ARGUMENTS
};

typedef struct listing_table {
    sqlite3_vtab base;
    sqe_connection *connection;
    const sqe_listing *listing;
    size_t column_count; /* without the arguments */
} listing_table;

/* The sheet's cells are the arguments, then the rows. */
typedef struct listing_cursor {
    sqlite3_vtab_cursor base;
    listing_table *table;
    sqe_sheet sheet;
    size_t argument_bytes;
    size_t row; /* its first cell */
    int64_t rowid;
} listing_cursor;

sqecs_status sqe_sheet_add(sqe_sheet *sheet, const sqe_value *cells, size_t count)
{
    sqe_memory *memory = &sheet->world->memory;
    if (!SQE_RESERVE(memory, &sheet->cells, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++) {
        sqe_value cell = cells[i];
        if (cell.type >= SQE_VALUE_TEXT) {
            if (!cell.bytes)
                return sqe_out_of_memory(&sheet->world->error);
            if (!SQE_RESERVE(memory, &sheet->bytes, cell.size + 1))
                return SQECS_NOMEM;
            memcpy(sheet->bytes.items + sheet->bytes.count, cell.bytes, cell.size);
            cell.integer = (int64_t)sheet->bytes.count;
            sheet->bytes.count += cell.size;
        }
        sheet->cells.items[sheet->cells.count++] = cell;
    }
    return SQECS_OK;
}

static const sqe_listing *listing_named(const char *name)
{
    for (const sqe_listing *const *group = sqe_listing_groups;; group++)
        for (const sqe_listing *listing = *group; listing->name; listing++)
            if (sqlite3_stricmp(listing->name, name) == 0)
                return listing;
}

static int declare_listing(sqlite3 *db, const sqe_listing *listing)
{
    char *sql = sqlite3_mprintf("CREATE TABLE x(%s", listing->columns);
    for (int i = 1; sql && i <= listing->max_arguments; i++)
        sql = sqlite3_mprintf("%z, ecs_arg%d HIDDEN", sql, i);
    sql = sql ? sqlite3_mprintf("%z)", sql) : NULL;
    int code = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int connect_listing(sqlite3 *db, void *connection, int count, const char *const *given,
                           sqlite3_vtab **made, char **message)
{
    (void)count;
    (void)message;
    const sqe_listing *listing = listing_named(given[0]);
    int code = declare_listing(db, listing);
    listing_table *table = code == SQLITE_OK ? sqlite3_malloc(sizeof *table) : NULL;
    if (!table)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    *table = (listing_table){
        .connection = sqe_connection_hold(connection), .listing = listing, .column_count = 1};
    for (const char *at = listing->columns; *at; at++)
        table->column_count += *at == ',';
    sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(db, listing->edit ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);
    *made = &table->base;
    return SQLITE_OK;
}

static int disconnect_listing(sqlite3_vtab *base)
{
    sqe_connection_release(((listing_table *)base)->connection);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(base);
    return SQLITE_OK;
}

/* The usable term that says `column = value`; -1 if there is none, -2 if there is, but not yet. */
static int equality_on(const sqlite3_index_info *info, int column)
{
    int found = -1;
    for (int term = 0; term < info->nConstraint; term++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
        if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        if (constraint->usable)
            return term;
        found = -2;
    }
    return found;
}

/* On 3.40 an OR term is planned with no argument at all, so xFilter reports a missing one. */
static int plan_listing(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const listing_table *table = (listing_table *)base;
    const sqe_listing *listing = table->listing;
    int given = 0;
    for (int i = 0; i < listing->max_arguments; i++) {
        int term = equality_on(info, (int)table->column_count + i);
        if (term == -2)
            return SQLITE_CONSTRAINT;
        if (term < 0)
            continue;
        info->idxNum |= 1 << i;
        info->aConstraintUsage[term] = (struct sqlite3_index_constraint_usage){++given, true};
    }
    int key = listing->keyed ? equality_on(info, 0) : -1;
    info->estimatedRows = key >= 0 ? 3 : SQE_MAX(listing->expected_rows, 1);
    info->estimatedCost = given < listing->min_arguments ? 1e30
                          : given < listing->max_arguments && !listing->min_arguments
                              ? 1000.0 * (double)info->estimatedRows
                              : 4.0 * (double)info->estimatedRows;
    if (key >= 0) {
        info->idxNum |= KEY_GIVEN;
        info->aConstraintUsage[key].argvIndex = given + 1;
    }
    return SQLITE_OK;
}

static int report_listing(listing_table *table, sqecs_status status)
{
    sqecs_world *world = table->connection->world;
    if (status != SQECS_OK && !table->listing->edit)
        status = SQE_EXPLAIN(world, status, "%s", table->listing->name);
    return sqe_report(world, &table->base.zErrMsg, status);
}

static int open_listing(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    listing_table *table = (listing_table *)base;
    sqecs_status status = sqe_connection_refresh(table->connection);
    if (status != SQECS_OK)
        return report_listing(table, status);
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

static int close_listing(sqlite3_vtab_cursor *base)
{
    sqe_sheet *sheet = &((listing_cursor *)base)->sheet;
    sqe_scan_close(sheet->world);
    sqe_free(&sheet->world->memory, sheet->cells.items);
    sqe_free(&sheet->world->memory, sheet->bytes.items);
    sqlite3_free(base);
    return SQLITE_OK;
}

static sqecs_status fill_sheet(listing_cursor *cursor)
{
    sqe_sheet *sheet = &cursor->sheet;
    do {
        cursor->row = sheet->cells.count = (size_t)sheet->count;
        sheet->bytes.count = cursor->argument_bytes;
        sqecs_status status = cursor->table->listing->fill(sheet);
        sheet->arguments = NULL;
        sheet->key = NULL;
        SQE_TRY(status);
    } while (sheet->resume && cursor->row == sheet->cells.count);
    return SQECS_OK;
}

static sqecs_status start_sheet(listing_cursor *cursor, int given, sqlite3_value **arguments)
{
    const sqe_listing *listing = cursor->table->listing;
    sqe_sheet *sheet = &cursor->sheet;
    sheet->count = (int)sqe_popcount((unsigned)(given & ~KEY_GIVEN));
    if (sheet->count < listing->min_arguments || (given & ~KEY_GIVEN) != (1 << sheet->count) - 1)
        return SQE_REFUSE(sheet->world, SQECS_INVALID, "an argument is missing: write %s",
                          listing->help.usage);
    sheet->arguments = arguments;
    sheet->key = given & KEY_GIVEN ? arguments[sheet->count] : NULL;
    sheet->resume = sheet->cells.count = sheet->bytes.count = 0;
    for (int i = 0; i < sheet->count; i++)
        SQE_TRY(SQE_SHEET_ROW(sheet, sqe_value_from(arguments[i])));
    cursor->argument_bytes = sheet->bytes.count;
    cursor->rowid = 1;
    return fill_sheet(cursor);
}

static int start_listing(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                         sqlite3_value **arguments)
{
    (void)unused;
    (void)count;
    listing_cursor *cursor = (listing_cursor *)base;
    return report_listing(cursor->table, start_sheet(cursor, given, arguments));
}

static int listing_ended(sqlite3_vtab_cursor *base)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    return cursor->row >= cursor->sheet.cells.count;
}

static int next_in_listing(sqlite3_vtab_cursor *base)
{
    listing_cursor *cursor = (listing_cursor *)base;
    cursor->row += cursor->table->column_count + (cursor->table->listing->edit != NULL);
    cursor->rowid++;
    if (cursor->sheet.resume && listing_ended(base))
        return report_listing(cursor->table, fill_sheet(cursor));
    return SQLITE_OK;
}

static int read_listing(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    const sqe_sheet *sheet = &cursor->sheet;
    size_t column = (size_t)number;
    size_t column_count = cursor->table->column_count;
    if (sqlite3_vtab_nochange(context) || column >= column_count + (size_t)sheet->count)
        return SQLITE_OK;
    sqe_value cell =
        sheet->cells.items[column < column_count ? cursor->row + column : column - column_count];
    if (cell.type >= SQE_VALUE_TEXT)
        cell.bytes = sheet->bytes.items + cell.integer;
    sqe_value_result(context, cell);
    return SQLITE_OK;
}

static int listing_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const listing_cursor *cursor = (listing_cursor *)base;
    *rowid = cursor->table->listing->edit
                 ? cursor->sheet.cells.items[cursor->row + cursor->table->column_count].integer
                 : cursor->rowid;
    return SQLITE_OK;
}

static sqecs_status carry_out_edit(const listing_table *table, sqe_edit *edit,
                                   sqlite3_value **rowids)
{
    sqecs_world *world = table->connection->world;
    if (edit->values && !sqe_value_equals(sqe_value_from(rowids[0]), sqe_value_from(rowids[1])))
        return SQE_REFUSE(world, SQECS_INVALID, "%s.rowid is read-only", table->listing->name);
    SQE_TRY(sqe_world_require_unborrowed(world));
    SQE_TRY(sqe_transaction_join(table->connection));
    return sqe_world_attempt(world, table->listing->edit, edit);
}

static int edit_listing(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                        sqlite3_int64 *rowid)
{
    listing_table *table = (listing_table *)base;
    sqe_edit edit = {table->connection, sqlite3_value_int64(arguments[0]),
                     count > 1 ? arguments + 2 : NULL,
                     sqlite3_vtab_on_conflict(table->connection->db) == SQLITE_REPLACE};
    int code = report_listing(table, carry_out_edit(table, &edit, arguments));
    *rowid = edit.rowid;
    return code;
}

#define LISTING_METHODS                                                                         \
    .xConnect = connect_listing, .xBestIndex = plan_listing, .xDisconnect = disconnect_listing, \
    .xOpen = open_listing, .xClose = close_listing, .xFilter = start_listing,                   \
    .xNext = next_in_listing, .xEof = listing_ended, .xColumn = read_listing,                   \
    .xRowid = listing_rowid

int sqe_listings_register(sqe_connection *connection)
{
    static const sqlite3_module read_only = {LISTING_METHODS};
    static const sqlite3_module editable = {LISTING_METHODS, .xUpdate = edit_listing};
    int code = SQLITE_OK;
    for (const sqe_listing *const *group = sqe_listing_groups; *group; group++)
        for (const sqe_listing *listing = *group; code == SQLITE_OK && listing->name; listing++)
            code = sqe_module_register(connection, listing->name,
                                       listing->edit && !connection->sandbox_of ? &editable
                                                                                : &read_only);
    return code;
}
