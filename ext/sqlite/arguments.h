/* Planning the arguments of a table-valued function, which are its hidden columns. */
#ifndef SQE_TABLE_ARGUMENTS_H
#define SQE_TABLE_ARGUMENTS_H

#include "sqlite/api.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    SQE_NO_TERM = -1,
    SQE_TERM_NOT_YET_USABLE = -2
};

/* Returns the index of the usable constraint `column = value`. Returns SQE_TERM_NOT_YET_USABLE if
 * this plan cannot use the constraint, and SQE_NO_TERM if there is none. */
int sqe_equality_on(const sqlite3_index_info *info, int column);

/* For xBestIndex: has SQLite pass the arguments that the call supplies to xFilter, in order, and
 * sets bit i of idxNum for argument i. Returns the number of arguments supplied, or
 * SQE_TERM_NOT_YET_USABLE if this plan cannot use one of them. */
int sqe_plan_arguments(sqlite3_index_info *info, int first_column, int max_count);

/* Whether the term compares with a value that is known when the statement is prepared. */
static inline bool sqe_term_is_constant(sqlite3_index_info *info, int term)
{
    sqlite3_value *value = NULL;
    return sqlite3_vtab_rhs_value(info, term, &value) == SQLITE_OK;
}

#endif
