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

/* The usable term that says `column = value`, or one of those two. */
int sqe_equality_on(const sqlite3_index_info *info, int column);

/* Asks for those of the `most` arguments that are given, in order, and sets a bit of idxNum for
 * each. Gives their number, or a negative one if the plan cannot have them yet. */
int sqe_plan_arguments(sqlite3_index_info *info, int first_column, int most);

/* Whether the term compares with a value that is known when the statement is prepared. */
static inline bool sqe_term_is_constant(sqlite3_index_info *info, int term)
{
    sqlite3_value *value = NULL;
    return sqlite3_vtab_rhs_value(info, term, &value) == SQLITE_OK;
}

#endif
