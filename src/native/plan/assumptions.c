/* The choices that follow the sizes of tables. */
#include "native/plan/planner.h"

#include "native/operators/execution.h"

/* Hashing a row of the world takes about an eighth of a lookup in an index. */
#define ROWS_PER_INDEX_LOOKUP 8.0
#define LEAST_LARGE_TABLE 256.0

/* Fetching a row of the host takes about half of a lookup there. If a filter stands before the
 * join, few lookups may be needed, so the fetch must cost little beside SQLite's own scan of the
 * outer rows.
 */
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
    assumption->next = compiler->plan->assumptions;
    compiler->plan->assumptions = assumption;
    return !compiler->stopped &&
           sqe_compiler_check(
               compiler, sqe_assumption_test(compiler->host, assumption, &assumption->holds)) &&
           assumption->holds;
}

bool sqe_table_is_large(sqe_compiler *compiler, const sqe_table *table, sqe_estimate outer)
{
    sqe_assumption large = {
        .table = table, .factor = ROWS_PER_INDEX_LOOKUP, .floor = LEAST_LARGE_TABLE};
    return outer.is_unknown || assume(compiler, large, outer);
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
