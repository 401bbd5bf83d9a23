/* Comparisons of numeric fields, made inside a scan. A filter may let too many rows through, as
 * SQLite checks the term again, but never too few. */
#ifndef SQE_FILTER_H
#define SQE_FILTER_H

#include "tables/table.h"

/* Keeps the values from `low` to `high`, both included. */
typedef struct sqe_filter {
    const sqe_sql_column *column;
    double low, high;
} sqe_filter;

typedef struct sqe_filters {
    sqe_filter items[SQE_MAX_FILTERS]; /* the first is likely to keep the fewest rows */
    size_t count;
    uint64_t first, end; /* no row outside these indices can match */
} sqe_filters;

/* Reads the `terms` that the planner wrote, which may be NULL. */
void sqe_filters_read(sqe_filters *filters, const sqe_sql_table *table, const char *terms,
                      sqlite3_value **arguments);

/* The first slot of the page at or after `slot` that the filter keeps, or SQE_PAGE_SLOTS. */
uint32_t sqe_filter_next(const sqe_filter *filter, uint32_t page_number, uint32_t slot);

bool sqe_filter_keeps(const sqe_filter *filter, uint32_t index);

#endif
