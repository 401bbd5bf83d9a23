/* The planner's choices that depend on the sizes of tables. */
#include "native/plan/planner.h"

#include "native/operators/execution.h"
#include "world/index.h"

/* Hashing a row of the world costs about an eighth of an index lookup, and a quarter of fetching
 * each further match from the index. */
#define ROWS_PER_INDEX_LOOKUP 8.0
#define KEYS_PER_INDEX_LOOKUP 4.0
#define LEAST_LARGE_TABLE 256.0

/* Fetching a row of a host table costs about half as much as a lookup in it. If a filter comes
 * before the join, few lookups may be needed. The table is then fetched only if that costs little
 * compared with SQLite's own scan of the outer rows. */
#define ROWS_PER_HOST_LOOKUP 2.0
#define ROWS_PER_FILTERED_ROW 0.125
#define LEAST_LARGE_HOST_TABLE 32.0

static bool assume(sqe_compiler *compiler, sqe_assumption wanted, sqe_estimate outer)
{
    sqe_assumption *assumption = sqe_compiler_keep_copy(compiler, &wanted, sizeof wanted);
    if (!assumption)
        return false;
    assumption->drivers =
        (sqe_table_set){SQE_KEEP_ITEMS(compiler, &outer.drivers), outer.drivers.count};
    assumption->driving_cells = outer.cells;
    assumption->next = compiler->plan->assumptions;
    compiler->plan->assumptions = assumption;
    return !compiler->stopped &&
           sqe_compiler_check(compiler, sqe_assumption_test(compiler->world, compiler->host,
                                                            assumption, &assumption->holds)) &&
           assumption->holds;
}

bool sqe_index_is_worth_using(sqe_compiler *compiler, const sqe_relation *relation,
                              const sqe_expr *term, sqe_estimate outer)
{
    const sqe_attribute *column = sqe_column_of_term(relation, term);
    sqe_assumption large = {
        .table = relation->table,
        .component = column->component,
        .index = outer.is_filtered ? NULL : sqe_index_of_field(column->component, column->field),
        .factor = ROWS_PER_INDEX_LOOKUP,
        .key_factor = KEYS_PER_INDEX_LOOKUP,
        .floor = LEAST_LARGE_TABLE};
    return outer.is_unknown || assume(compiler, large, outer);
}

bool sqe_has_fewer_rows_than(sqe_compiler *compiler, sqe_estimate outer, double rows)
{
    return outer.is_unknown ||
           assume(compiler, (sqe_assumption){.fixed_rows = rows, .factor = 1}, outer);
}

bool sqe_host_table_is_large(sqe_compiler *compiler, const sqe_relation *relation,
                             sqe_estimate outer)
{
    sqe_host_query *query = sqe_plan_host_query(compiler);
    if (!query)
        return false;
    sqe_host_query_prepare(
        compiler, query,
        sqe_compiler_format(compiler, "SELECT 1 FROM %s LIMIT 1 OFFSET ?1", relation->sql));
    sqe_assumption large = {.row_at_offset = query,
                            .factor =
                                outer.is_filtered ? ROWS_PER_FILTERED_ROW : ROWS_PER_HOST_LOOKUP,
                            .floor = LEAST_LARGE_HOST_TABLE};
    return assume(compiler, large, outer);
}
