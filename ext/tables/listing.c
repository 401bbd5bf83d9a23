/* The virtual table of a listing: its columns, its plans and its writes. */
#include "tables/listing_cursor.h"

#include "tables/arguments.h"
#include "transaction.h"
#include "world/catalog.h"

const sqe_listing *const sqe_listing_groups[] = {sqe_entity_listings,
                                                 sqe_schedule_listings,
                                                 sqe_profile_listings,
                                                 sqe_spatial_listings,
                                                 sqe_catalog_listings,
                                                 sqe_help_listings,
                                                 NULL};

const sqe_listing *sqe_listing_find(const char *name)
{
    for (const sqe_listing *const *group = sqe_listing_groups; *group; group++)
        for (const sqe_listing *listing = *group; listing->name; listing++)
            if (sqlite3_stricmp(listing->name, name) == 0)
                return listing;
    return NULL;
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
    const sqe_listing *listing = sqe_listing_find(given[0]);
    int code = declare_listing(db, listing);
    sqe_listing_table *table = code == SQLITE_OK ? sqlite3_malloc(sizeof *table) : NULL;
    if (!table)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    *table = (sqe_listing_table){
        .connection = sqe_connection_hold(connection), .listing = listing, .column_count = 1};
    for (const char *at = listing->columns; *at; at++)
        table->column_count += *at == ',';
    table->row_cells = table->column_count + (listing->edit || listing->keyed);
    sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(db, listing->edit ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);
    *made = &table->base;
    return SQLITE_OK;
}

static int disconnect_listing(sqlite3_vtab *base)
{
    sqe_connection_release(((sqe_listing_table *)base)->connection);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(base);
    return SQLITE_OK;
}

/* SQLite asks for a plan with all other tables outside this one, and then with those of one term at
 * a time. If the arguments come from two tables only the first can succeed, and taking the id in it
 * would force the table that the id joins outside the search, to be scanned for each. */
static bool may_take_entity(const sqe_listing_table *table, sqlite3_index_info *info)
{
    int varying = 0;
    for (int term = 0; term < info->nConstraint; term++)
        varying += info->aConstraintUsage[term].argvIndex && !sqe_term_is_constant(info, term);
    return !table->listing->by_entity || varying <= 1;
}

/* On 3.40 an OR term is planned with no argument at all, so xFilter reports a missing one. Taking
 * an id changes neither the cost, as the first use lists every row, nor the order, as IN would. */
static int plan_listing(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const sqe_listing_table *table = (sqe_listing_table *)base;
    const sqe_listing *listing = table->listing;
    int given = sqe_plan_arguments(info, (int)table->column_count, listing->max_arguments);
    if (given < 0)
        return SQLITE_CONSTRAINT;
    int key = listing->keyed || listing->by_entity ? sqe_equality_on(info, 0) : SQE_NO_TERM;
    info->estimatedRows = listing->keyed && key >= 0 ? 3 : SQE_MAX(listing->expected_rows, 1);
    info->estimatedCost = given < listing->min_arguments ? 1e30
                          : given < listing->max_arguments && !listing->min_arguments
                              ? 1000.0 * (double)info->estimatedRows
                              : 4.0 * (double)info->estimatedRows;
    if (key < 0 || (listing->by_entity && sqlite3_vtab_in(info, key, -1)))
        return SQLITE_OK;
    info->idxNum |= SQE_JOINED_ON_KEY;
    if (may_take_entity(table, info)) {
        info->idxNum |= SQE_KEY_GIVEN;
        info->aConstraintUsage[key].argvIndex = given + 1;
    }
    return SQLITE_OK;
}

static sqecs_status carry_out_edit(const sqe_listing_table *table, sqe_edit *edit,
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
    sqe_listing_table *table = (sqe_listing_table *)base;
    sqe_edit edit = {table->connection, sqlite3_value_int64(arguments[0]),
                     count > 1 ? arguments + 2 : NULL,
                     sqlite3_vtab_on_conflict(table->connection->db) == SQLITE_REPLACE};
    int code = sqe_listing_report(table, carry_out_edit(table, &edit, arguments));
    *rowid = edit.rowid;
    return code;
}

#define LISTING_METHODS                                                                         \
    .xConnect = connect_listing, .xBestIndex = plan_listing, .xDisconnect = disconnect_listing, \
    .xOpen = sqe_listing_open, .xClose = sqe_listing_close, .xFilter = sqe_listing_start,       \
    .xNext = sqe_listing_next, .xEof = sqe_listing_ended, .xColumn = sqe_listing_column,        \
    .xRowid = sqe_listing_rowid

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
