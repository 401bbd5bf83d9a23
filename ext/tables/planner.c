/* Choosing among a lookup by key, a lookup in a field's index, and a scan with filters. */
#include "schedule/schedule.h"
#include "tables/table.h"
#include "world/index.h"

static bool is_key_column(const sqe_sql_table *table, int column)
{
    return column < 0 || (column == 0 && table->keyed);
}

static bool is_indexed_term(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    const sqe_sql_column *column = &table->columns.items[info->aConstraint[term].iColumn];
    return column->role == SQE_COLUMN_FIELD &&
           sqe_index_of_field(column->component, column->field) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, term), "BINARY") == 0;
}

/* About how many rows the term finds, or 0 if it allows no lookup. All are below the 10 that the
 * scan of an empty table claims. */
static int rows_found_by(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    bool equal = constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (!constraint->usable || (!equal && constraint->op != SQLITE_INDEX_CONSTRAINT_IS))
        return 0;
    bool list = sqlite3_vtab_in(info, term, -1);
    if (is_key_column(table, constraint->iColumn))
        return list ? 4 : 1;
    if (equal && is_indexed_term(table, info, term))
        return list ? 6 : 3;
    return 0;
}

/* Breaks ties between indexes: the rows that share a value today. A constant counts one more, since
 * in a join it finds the same rows each time. */
static size_t crowding_of(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    if (is_key_column(table, info->aConstraint[term].iColumn))
        return 0;
    const sqe_sql_column *column = &table->columns.items[info->aConstraint[term].iColumn];
    const sqe_index *index = sqe_index_of_field(column->component, column->field);
    sqlite3_value *constant = NULL;
    return index->links.count / SQE_MAX(index->rings.count, 1U) +
           (sqlite3_vtab_rhs_value(info, term, &constant) == SQLITE_OK);
}

/* SQLite checks a field again, as its rules of comparison may find fewer rows than the index. */
static void plan_lookup(const sqe_sql_table *table, sqlite3_index_info *info, int term, int rows)
{
    int column = info->aConstraint[term].iColumn;
    bool by_key = is_key_column(table, column);
    info->idxNum = by_key ? SQE_FIND_BY_KEY : SQE_FIND_BY_FIELD + column * SQE_FIND_COLUMN;
    if (sqlite3_vtab_in(info, term, 1))
        info->idxNum += SQE_FIND_LIST;
    else if (by_key)
        info->idxFlags |= SQLITE_INDEX_SCAN_UNIQUE;
    info->aConstraintUsage[term].argvIndex = 1;
    info->aConstraintUsage[term].omit = by_key;
    info->estimatedRows = rows;
    info->estimatedCost = rows;
}

/* Not <>, which SQLite 3.40 offers to the left table even from the ON of a LEFT JOIN. */
static bool can_filter(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    int op = constraint->op;
    bool ranges = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
                  op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    bool compares = ranges || op == SQLITE_INDEX_CONSTRAINT_EQ;
    /* Past the 32nd term, SQLite doesn't say which are IN lists. */
    if (!constraint->usable || !compares || term >= 32 || sqlite3_vtab_in(info, term, -1))
        return false;
    if (is_key_column(table, constraint->iColumn))
        return ranges && table->keyed;
    const sqe_sql_column *column = &table->columns.items[constraint->iColumn];
    return column->role == SQE_COLUMN_FIELD && !sqe_type_is_blob(column->field->type) &&
           column->field->type != SQECS_BYTES;
}

/* The 10 keeps a join that is prepared on empty tables from scanning in its inner loop. */
static int plan_scan(const sqe_sql_table *table, sqlite3_index_info *info)
{
    int filters = 0;
    for (int term = 0; term < info->nConstraint && filters < SQE_MAX_FILTERS; term++) {
        if (!can_filter(table, info, term))
            continue;
        info->aConstraintUsage[term].argvIndex = ++filters;
        info->idxStr =
            sqlite3_mprintf("%z%d:%d ", info->idxStr, SQE_MAX(info->aConstraint[term].iColumn, 0),
                            info->aConstraint[term].op);
        info->needToFreeIdxStr = info->idxStr != NULL;
        if (!info->idxStr)
            return SQLITE_NOMEM;
    }
    info->idxNum = SQE_FIND_BY_SCAN;
    info->estimatedRows = (sqlite3_int64)table->rows->count + 10;
    info->estimatedCost = (double)info->estimatedRows * (filters ? 0.8 : 1);
    return SQLITE_OK;
}

static sqecs_status note_event_reader(sqe_sql_table *table)
{
    sqe_program *program = table->connection->noting;
    if (!program || !sqe_sql_table_is(table, SQECS_KIND_EVENT))
        return SQECS_OK;
    SQE_TRY(sqe_sql_table_follow(table));
    for (size_t i = 0; i < program->events.count; i++)
        if (program->events.items[i] == table->component->handle)
            return SQECS_OK;
    return SQE_PUSH(&table->world->memory, &program->events, table->component->handle)
               ? SQECS_OK
               : SQECS_NOMEM;
}

int sqe_sql_table_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    sqecs_status status = note_event_reader(table);
    if (status != SQECS_OK)
        return sqe_sql_table_report(table, status);
    int best_term = 0;
    int best_rows = 0;
    for (int term = 0; term < info->nConstraint; term++) {
        int rows = rows_found_by(table, info, term);
        if (rows && (!best_rows || rows < best_rows ||
                     (rows == best_rows &&
                      crowding_of(table, info, term) < crowding_of(table, info, best_term)))) {
            best_term = term;
            best_rows = rows;
        }
    }
    if (!best_rows)
        return plan_scan(table, info);
    plan_lookup(table, info, best_term, best_rows);
    return SQLITE_OK;
}
