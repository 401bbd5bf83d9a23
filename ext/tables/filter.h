/* The WHERE terms that a cursor tests itself. A filter may let too many rows through, as SQLite
 * checks the term again, but never too few. */
#ifndef SQE_FILTER_H
#define SQE_FILTER_H

#include "tables/table.h"
#include "world/grid.h"

/* Keeps the values from `low` to `high`, both included. */
typedef struct sqe_filter {
    const sqe_sql_column *column;
    double low, high;
} sqe_filter;

/* The fields that must each equal a value. */
typedef struct sqe_equalities {
    const sqe_sql_column *columns[SQE_MAX_FILTERS];
    sqe_value values[SQE_MAX_FILTERS]; /* their text is valid only during xFilter */
    size_t count;
    uint32_t hash; /* the combined hash of the values */
} sqe_equalities;

typedef struct sqe_filters {
    sqe_equalities equalities;
    sqe_filter items[SQE_MAX_FILTERS]; /* the first is likely to keep the fewest rows */
    size_t count;
    uint64_t first, end;  /* no row outside these indices can match */
    sqe_cell_range cells; /* in a grid, no cell outside this can match */
} sqe_filters;

/* Builds the filters from xFilter's arguments and `terms`, the plan's idxStr, which may be NULL. */
void sqe_filters_read(sqe_filters *filters, const sqe_sql_table *table, const char *terms,
                      sqlite3_value **arguments);

/* Converts `wanted` to the value to look up in the field. Returns false if a lookup could miss
 * rows, because other stored values can compare equal to `wanted` too. */
bool sqe_lookup_value(const sqecs_field *field, sqlite3_value *wanted, sqe_value *value);

/* Hashes the compared fields of a row. If the row satisfies the equalities, the result is
 * `equalities->hash`. */
uint32_t sqe_equalities_hash_row(const sqe_equalities *equalities, const sqecs_world *world,
                                 uint32_t index);

/* Returns the first slot at or after `slot` whose row the filter keeps, or SQE_PAGE_SLOTS. */
uint32_t sqe_filter_next(const sqe_filter *filter, uint32_t page_number, uint32_t slot);

static inline bool sqe_field_is_numeric(const sqecs_field *field)
{
    return !sqe_type_is_blob(field->type) && field->type != SQECS_BYTES;
}

bool sqe_filter_keeps(const sqe_filter *filter, uint32_t index);

/* Whether every filter keeps `row`. They must all be on the fields of that row's table. */
bool sqe_filters_keep_row(const sqe_filters *filters, const void *row);

/* Whether a grid's unwritten cells may match the filters and the equalities. */
bool sqe_filters_keep_defaults(const sqe_filters *filters, const sqe_component *grid);

#endif
