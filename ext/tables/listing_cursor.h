/* What a listing's virtual table and its cursor share. */
#ifndef SQE_LISTING_CURSOR_H
#define SQE_LISTING_CURSOR_H

#include "tables/listing.h"

/* idxNum has a bit for each argument given, and these. */
enum {
    SQE_ARGUMENT_BITS = (1 << SQE_MAX_LISTING_ARGUMENTS) - 1,
    SQE_JOINED_ON_KEY = 1 << SQE_MAX_LISTING_ARGUMENTS, /* a term compares the first column */
    SQE_KEY_GIVEN = 2 << SQE_MAX_LISTING_ARGUMENTS      /* and its value follows the arguments */
};

typedef struct sqe_listing_table {
    sqlite3_vtab base;
    sqe_connection *connection;
    const sqe_listing *listing;
    size_t column_count; /* without the arguments */
    size_t row_cells;    /* with the rowid, if rows have their own */
} sqe_listing_table;

static inline int sqe_listing_report(sqe_listing_table *table, sqecs_status status)
{
    sqecs_world *world = table->connection->world;
    if (status != SQECS_OK && !table->listing->edit)
        status = SQE_EXPLAIN(world, status, "%s", table->listing->name);
    return sqe_report(world, &table->base.zErrMsg, status);
}

int sqe_listing_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int sqe_listing_close(sqlite3_vtab_cursor *base);
int sqe_listing_start(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                      sqlite3_value **arguments);
int sqe_listing_ended(sqlite3_vtab_cursor *base);
int sqe_listing_next(sqlite3_vtab_cursor *base);
int sqe_listing_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number);
int sqe_listing_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
