/* xBestIndex: chooses among a lookup by key, a lookup in a field's index, and a filtered scan. */
#include "schedule/schedule.h"
#include "sqlite/arguments.h"
#include "tables/filter.h"
#include "world/grid.h"
#include "world/index.h"

#include <math.h>

static bool is_key_column(const sqe_sql_table *table, int column)
{
    return column < 0 || (column == 0 && table->keyed);
}

static bool is_indexed_term(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    const sqe_sql_column *column = &table->columns.items[info->aConstraint[term].iColumn];
    return column->role == SQE_COLUMN_FIELD &&
           sqe_index_of_field(column->component, column->field) &&
           sqe_term_compares_bytewise(info, term);
}

/* Estimates the rows that a lookup on the term finds, or returns 0 if the term allows no lookup.
 * Every estimate is below 10, the estimate for scanning an empty table, so that lookups win. */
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

/* Returns the average number of rows per value in the term's index, to break ties between indexes.
 * A comparison with a constant counts one more, since in a join it finds the same rows each
 * time. */
static size_t rows_per_index_value(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    if (is_key_column(table, info->aConstraint[term].iColumn))
        return 0;
    const sqe_sql_column *column = &table->columns.items[info->aConstraint[term].iColumn];
    const sqe_index *index = sqe_index_of_field(column->component, column->field);
    return index->links.count / SQE_MAX(index->rings.count, 1U) + sqe_term_is_constant(info, term);
}

/* Past the 32nd term, SQLite doesn't say which are IN lists. */
static bool has_one_usable_value(sqlite3_index_info *info, int term)
{
    return info->aConstraint[term].usable && term < 32 && !sqlite3_vtab_in(info, term, -1);
}

static const sqecs_field *field_of_term(const sqe_sql_table *table, const sqlite3_index_info *info,
                                        int term)
{
    int column = info->aConstraint[term].iColumn;
    return column < 0 ? NULL : table->columns.items[column].field;
}

/* Returns whether an automatic index could answer the term. */
static bool is_field_equality(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    int op = info->aConstraint[term].op;
    const sqecs_field *field = field_of_term(table, info, term);
    return (op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS) && field &&
           has_one_usable_value(info, term) &&
           (field->type != SQECS_TEXT || sqe_term_compares_bytewise(info, term));
}

/* Returns whether a scan can test the term as a range. <> is never used, because SQLite 3.40 offers
 * it to the left table even from the ON clause of a LEFT JOIN. */
static bool can_filter(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    int op = info->aConstraint[term].op;
    bool ranges = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
                  op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    if (!(ranges || op == SQLITE_INDEX_CONSTRAINT_EQ) || !has_one_usable_value(info, term))
        return false;
    if (is_key_column(table, info->aConstraint[term].iColumn))
        return ranges && table->keyed;
    const sqecs_field *field = field_of_term(table, info, term);
    return field && sqe_field_is_numeric(field);
}

/* The terms chosen so far as arguments for xFilter. */
typedef struct term_list {
    sqlite3_index_info *info;
    sqlite3_str *text; /* the plan's idxStr */
    int count;
    int joins; /* the number of equalities whose value may differ between searches */
} term_list;

static bool has_room_for(const term_list *list, int term)
{
    return list->count < SQE_MAX_FILTERS && !list->info->aConstraintUsage[term].argvIndex;
}

static void add_term(term_list *list, int term)
{
    const struct sqlite3_index_constraint *constraint = &list->info->aConstraint[term];
    list->info->aConstraintUsage[term].argvIndex = ++list->count;
    sqlite3_str_appendf(list->text, "%d:%d ", SQE_MAX(constraint->iColumn, 0), constraint->op);
}

static void add_equalities(term_list *list, const sqe_sql_table *table)
{
    for (int term = 0; term < list->info->nConstraint; term++) {
        if (!has_room_for(list, term) || !is_field_equality(table, list->info, term))
            continue;
        add_term(list, term);
        list->joins += !sqe_term_is_constant(list->info, term);
    }
}

static int finish_terms(term_list *list)
{
    int code = sqlite3_str_errcode(list->text);
    list->info->idxStr = sqlite3_str_finish(list->text);
    list->info->needToFreeIdxStr = list->info->idxStr != NULL;
    return code;
}

static bool has_other_equality(const sqe_sql_table *table, sqlite3_index_info *info, int term)
{
    for (int other = 0; other < info->nConstraint; other++)
        if (other != term && is_field_equality(table, info, other))
            return true;
    return false;
}

/* SQLite must check a term on a field again, as its comparison rules may match fewer rows than the
 * index does. A plan that also uses a join's equality must look cheaper, or SQLite would choose the
 * plan without it. */
static int plan_lookup(const sqe_sql_table *table, sqlite3_index_info *info, int term, int rows)
{
    int column = info->aConstraint[term].iColumn;
    bool by_key = is_key_column(table, column);
    bool is_list = sqlite3_vtab_in(info, term, 1);
    info->idxNum = by_key ? SQE_FIND_BY_KEY : SQE_FIND_BY_FIELD + column * SQE_FIND_COLUMN;
    if (is_list)
        info->idxNum += SQE_FIND_LIST;
    else if (by_key)
        info->idxFlags |= SQLITE_INDEX_SCAN_UNIQUE;
    info->aConstraintUsage[term].argvIndex = 1;
    info->aConstraintUsage[term].omit = by_key;
    info->estimatedCost = (double)(info->estimatedRows = rows);
    if (by_key || !has_other_equality(table, info, term))
        return SQLITE_OK;
    term_list list = {info, sqlite3_str_new(NULL), .count = is_list};
    if (!is_list)
        add_term(&list, term);
    add_equalities(&list, table);
    info->estimatedCost = (double)(info->estimatedRows = rows - (list.joins > 0));
    return finish_terms(&list);
}

/* The estimate adds 10 rows, so that a join that is prepared on empty tables doesn't scan in its
 * inner loop. A join's equality still costs a scan, because it can't be told from a comparison with
 * a parameter, which is searched for only once. Each such equality lowers the estimated rows
 * instead. SQLite then prefers the join order that uses the most equalities, but doesn't split an
 * OR. */
static int plan_scan(const sqe_sql_table *table, sqlite3_index_info *info)
{
    term_list list = {info, .text = sqlite3_str_new(NULL)};
    for (int term = 0; term < info->nConstraint; term++)
        if (sqe_term_bounds_axis(table, info, term) && has_room_for(&list, term))
            add_term(&list, term);
    add_equalities(&list, table);
    bool filters = false;
    for (int term = 0; term < info->nConstraint; term++) {
        if (!can_filter(table, info, term))
            continue;
        filters = true;
        if (has_room_for(&list, term))
            add_term(&list, term);
    }
    uint64_t all = sqe_sql_table_is(table, SQECS_KIND_GRID) ? table->component->grid->cells
                                                            : table->rows->count;
    sqlite3_int64 rows = (sqlite3_int64)ceil((double)(all + 10) * sqe_scanned_share(table, info));
    info->idxNum = SQE_FIND_BY_SCAN;
    info->estimatedRows = list.joins ? rows / (list.joins + 1) + 5 : rows;
    info->estimatedCost = (double)rows * (filters || list.joins ? 0.8 : 1);
    return finish_terms(&list);
}

static sqecs_status note_event_reader(sqe_sql_table *table)
{
    sqe_program *program = table->connection->program_being_prepared;
    if (!program || !sqe_sql_table_is(table, SQECS_KIND_EVENT))
        return SQECS_OK;
    SQE_TRY(sqe_sql_table_revalidate(table));
    for (size_t i = 0; i < program->events.count; i++)
        if (program->events.items[i] == table->component->handle)
            return SQECS_OK;
    return SQE_PUSH(&table->world->memory, &program->events, table->component->handle)
               ? SQECS_OK
               : SQECS_NOMEM;
}

static int plan_lookup_or_scan(const sqe_sql_table *table, sqlite3_index_info *info)
{
    int best_term = 0;
    int best_rows = 0;
    for (int term = 0; term < info->nConstraint; term++) {
        if (sqe_term_bounds_axis(table, info, term))
            return plan_scan(table, info);
        int rows = rows_found_by(table, info, term);
        if (rows && (!best_rows || rows < best_rows ||
                     (rows == best_rows && rows_per_index_value(table, info, term) <
                                               rows_per_index_value(table, info, best_term)))) {
            best_term = term;
            best_rows = rows;
        }
    }
    return best_rows ? plan_lookup(table, info, best_term, best_rows) : plan_scan(table, info);
}

int sqe_sql_table_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    sqecs_status status = note_event_reader(table);
    if (status != SQECS_OK)
        return sqe_sql_table_report(table, status);
    int code = sqe_plan_by_address(table, info) ? SQLITE_OK : plan_lookup_or_scan(table, info);
    sqe_plan_order(table, info);
    return code;
}
