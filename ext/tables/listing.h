/* Catalog tables and table-valued functions. Each is one row of a table and a function that lists
 * its rows. They are copied, so the world may change under the cursor. */
#ifndef SQE_LISTING_H
#define SQE_LISTING_H

#include "functions/functions.h"
#include "tables/cells.h"
#include "world/catalog.h"

enum {
    SQE_MAX_LISTING_ARGUMENTS = 5
};

typedef struct sqe_sheet {
    sqe_connection *connection;
    sqecs_world *world;
    int count;                 /* of arguments */
    sqlite3_value **arguments; /* only during the first fill */
    sqlite3_value *key;        /* the same; if not NULL, only rows with this first column matter */
    uint64_t resume;           /* leave it above 0 to be asked for more once these rows are read */
    uint64_t age;              /* of the statement, for sqe_born_after */

    sqe_cells cells;
} sqe_sheet;

static inline sqecs_status sqe_sheet_add(sqe_sheet *sheet, const sqe_value *cells, size_t count)
{
    return sqe_cells_add(&sheet->world->memory, &sheet->cells, cells, count);
}

/* SQE_SHEET_ROW(sheet, sqe_text(name), sqe_integer(size)) adds a row, and gives a status. */
#define SQE_SHEET_ROW(sheet, ...)                          \
    sqe_sheet_add(sheet, (const sqe_value[]){__VA_ARGS__}, \
                  sizeof((const sqe_value[]){__VA_ARGS__}) / sizeof(sqe_value))

/* NULL for 0. */
static inline sqe_value sqe_entity_value(sqecs_entity entity)
{
    return entity ? sqe_integer((int64_t)entity) : sqe_null();
}

/* An INSERT, UPDATE or DELETE of one row. */
typedef struct sqe_edit {
    sqe_connection *connection;
    int64_t rowid;          /* 0 for an INSERT, which sets it */
    sqlite3_value **values; /* by column; NULL for a DELETE */
    bool replace;           /* OR REPLACE */
} sqe_edit;

typedef struct sqe_listing {
    const char *name;
    const char *columns; /* as in CREATE TABLE, with no comma inside one */
    int min_arguments, max_arguments;
    int expected_rows; /* for the planner */
    bool keyed;        /* `fill` makes use of the sheet's key, and ends each row with its rowid */
    /* The first column is an id, and rows with the same are adjacent. As a join's inner loop, it is
     * then listed once and looked up. */
    bool by_entity;
    sqecs_status (*fill)(sqe_sheet *sheet);
    /* Makes the table writable, by the host alone. Runs under a mark, with a sqe_edit. Each row
     * of `fill` then ends with one more cell, its rowid. */
    sqe_task edit;
    sqe_help help;
} sqe_listing;

/* Each ends with a row that has no name. */
extern const sqe_listing sqe_catalog_listings[];
extern const sqe_listing sqe_entity_listings[];
extern const sqe_listing sqe_schedule_listings[];
extern const sqe_listing sqe_profile_listings[];
extern const sqe_listing sqe_spatial_listings[];
extern const sqe_listing sqe_help_listings[];

/* All of those, then NULL. */
extern const sqe_listing *const sqe_listing_groups[];

/* NULL if there is none of that name. */
const sqe_listing *sqe_listing_find(const char *name);

int sqe_listings_register(sqe_connection *connection);

#endif
