#include "sqlite/arguments.h"

int sqe_equality_on(const sqlite3_index_info *info, int column)
{
    int found = SQE_NO_TERM;
    for (int term = 0; term < info->nConstraint; term++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
        if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        if (constraint->usable)
            return term;
        found = SQE_TERM_NOT_YET_USABLE;
    }
    return found;
}

int sqe_plan_arguments(sqlite3_index_info *info, int first_column, int max_count)
{
    int given = 0;
    for (int i = 0; i < max_count; i++) {
        int term = sqe_equality_on(info, first_column + i);
        if (term == SQE_TERM_NOT_YET_USABLE)
            return term;
        if (term == SQE_NO_TERM)
            continue;
        info->idxNum |= 1 << i;
        info->aConstraintUsage[term] = (struct sqlite3_index_constraint_usage){++given, true};
    }
    return given;
}
