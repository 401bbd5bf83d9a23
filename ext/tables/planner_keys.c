/* The parts of xBestIndex that use a relation's key or a grid's axes. */
#include "tables/filter.h"
#include "tables/table.h"
#include "world/grid.h"
#include "world/primary_key.h"

#include <math.h>

/* A guess at how many coordinates, or rows, lie between two bounds. */
#define TYPICAL_RANGE 4.0

static const sqe_grid *grid_of_table(const sqe_sql_table *table)
{
    return table->component ? table->component->grid : NULL;
}

static int column_of_key_field(const sqe_sql_table *table, uint32_t position)
{
    return (int)sqe_key_field_number(table->component, position);
}

/* Returns a usable equality on the column, or -1. */
static int equality_on_column(sqlite3_index_info *info, int column, bool is_text)
{
    for (int term = 0; term < info->nConstraint; term++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
        bool equal = constraint->op == SQLITE_INDEX_CONSTRAINT_EQ ||
                     constraint->op == SQLITE_INDEX_CONSTRAINT_IS;
        if (constraint->usable && equal && constraint->iColumn == column &&
            (!is_text || sqe_term_compares_bytewise(info, term)))
            return term;
    }
    return -1;
}

/* SQLite checks a key's terms again, and may find several rows for one with text: a number can
 * equal both '5' and '5.0'. It checks an item of an IN list without the list's affinity, so a list
 * of texts is left to the other plans, which take it whole. */
bool sqe_plan_by_address(const sqe_sql_table *table, sqlite3_index_info *info)
{
    const sqe_primary_key *key = sqe_sql_table_key(table);
    const sqe_grid *grid = grid_of_table(table);
    uint32_t count = key ? key->count : grid ? grid->dimensions : 0;
    int terms[SQECS_MAX_KEY_FIELDS];
    bool has_text = false;
    for (uint32_t i = 0; i < count; i++) {
        bool is_text = key && key->fields[i]->type == SQECS_TEXT;
        has_text |= is_text;
        terms[i] = equality_on_column(info, key ? column_of_key_field(table, i) : (int)i, is_text);
        if (terms[i] < 0 || (is_text && sqlite3_vtab_in(info, terms[i], -1)))
            return false;
    }
    if (count == 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        info->aConstraintUsage[terms[i]] =
            (struct sqlite3_index_constraint_usage){(int)i + 1, grid != NULL};
    info->idxNum = SQE_FIND_BY_ADDRESS;
    info->idxFlags |= has_text ? 0 : SQLITE_INDEX_SCAN_UNIQUE;
    info->estimatedCost = (double)(info->estimatedRows = 1);
    return true;
}

enum {
    BOUNDED_BELOW = 1,
    BOUNDED_ABOVE = 2,
    BOUNDED_TO_ONE = 4
};

static unsigned bounds_of_operator(int op)
{
    switch (op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
        return BOUNDED_TO_ONE;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return BOUNDED_BELOW;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return BOUNDED_ABOVE;
    default:
        return 0;
    }
}

bool sqe_term_bounds_axis(const sqe_sql_table *table, const sqlite3_index_info *info, int term)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    return constraint->usable && constraint->iColumn >= 0 &&
           table->columns.items[constraint->iColumn].role == SQE_COLUMN_AXIS &&
           bounds_of_operator(constraint->op);
}

/* Estimates the share of a column's `values` distinct values that the plan's arguments leave. */
static double share_of_column(const sqlite3_index_info *info, int column, double values)
{
    unsigned bounds = 0;
    for (int term = 0; term < info->nConstraint; term++)
        if (info->aConstraintUsage[term].argvIndex && info->aConstraint[term].iColumn == column)
            bounds |= bounds_of_operator(info->aConstraint[term].op);
    if (bounds & BOUNDED_TO_ONE)
        return 1 / values;
    return bounds == (BOUNDED_BELOW | BOUNDED_ABOVE) ? fmin(TYPICAL_RANGE / values, 0.4)
           : bounds                                  ? 0.5
                                                     : 1;
}

double sqe_scanned_share(const sqe_sql_table *table, const sqlite3_index_info *info)
{
    const sqe_primary_key *key = sqe_sql_table_key(table);
    const sqe_grid *grid = grid_of_table(table);
    double share = 1;
    for (uint32_t axis = 0; grid && axis < grid->dimensions; axis++)
        share *= share_of_column(info, (int)axis, fmax(grid->axes[axis].size, TYPICAL_RANGE));
    if (key)
        share = share_of_column(info, column_of_key_field(table, 0),
                                ((double)table->rows->count + 10) / TYPICAL_RANGE);
    return share;
}

/* Whether a scan is sorted by `column` after `position` other columns. Only a relation's key order
 * can be reversed. */
static bool scan_is_sorted_by(const sqe_sql_table *table, uint32_t position, int column,
                              bool backwards)
{
    const sqe_primary_key *key = sqe_sql_table_key(table);
    const sqe_grid *grid = grid_of_table(table);
    if (key)
        return position < key->count &&
               (column < 0 ? sqe_primary_key_is_integer(key)
                           : column == column_of_key_field(table, position));
    if (backwards)
        return false;
    return column < 0 || (grid && position < grid->dimensions &&
                          column == (int)(grid->dimensions - 1 - position));
}

void sqe_plan_order(const sqe_sql_table *table, sqlite3_index_info *info)
{
    if (!table->component || !sqe_component_is_freestanding(table->component) ||
        info->nOrderBy == 0)
        return;
    bool backwards = info->aOrderBy[0].desc;
    for (int i = 0; i < info->nOrderBy; i++)
        if (info->aOrderBy[i].desc != backwards ||
            !scan_is_sorted_by(table, (uint32_t)i, info->aOrderBy[i].iColumn, backwards))
            return;
    info->orderByConsumed = true;
    info->idxNum |= backwards ? SQE_FIND_BACKWARDS : 0;
}
