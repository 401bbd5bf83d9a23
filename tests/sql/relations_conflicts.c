/* Writes to a relation, with each OR clause, do what they do to an ordinary table. */
#include "base/compiler.h"
#include "support/database.h"

#include <string.h>

TestSuite(relations_conflicts, .timeout = 300);

/* Each has a place for the OR clause. The table starts with the keys 1, 2, 3 and 5. */
static const char *const statements[] = {
    "INSERT %s INTO t(k, v) VALUES (2, 'new')",
    "INSERT %s INTO t(k, v) VALUES (4, 'new'), (2, 'newer'), (6, 'newest')",
    "INSERT %s INTO t(k, v) VALUES (7, 'first'), (7, 'second')",
    "INSERT %s INTO t(k, v) VALUES (0, 'new'), (2, NULL), (4, NULL)",
    "INSERT %s INTO t(k, v) SELECT k + 2, v || '+' FROM t ORDER BY k DESC",
    "INSERT %s INTO t(k, v) SELECT k + 5, v FROM t",
    "INSERT %s INTO t(k, v) SELECT a.k + b.k, min(a.v) FROM t a, t b GROUP BY 1 ORDER BY 1",
    "UPDATE %s t SET k = 3 WHERE k = 1",
    "UPDATE %s t SET k = k, v = v || '!'",
    "UPDATE %s t SET k = k - 1",
    "UPDATE %s t SET k = k + 1 WHERE k IN (2, 5)",
    "UPDATE %s t SET k = 4",
    "UPDATE %s t SET k = iif(k = 1, 4, 1) WHERE k IN (1, 5)",
    "UPDATE %s t SET k = 6 - k WHERE k > 1",
    "UPDATE %s t SET v = nullif(v, 'c') || '!'",
    "UPDATE %s t SET v = n.v FROM t n WHERE n.k = t.k + 1"};

/* These move a row onto one that the statement has yet to reach. With OR REPLACE, SQLite's own
 * result then depends on the kind of table. */
static const char *const overtaking[] = {"UPDATE %s t SET k = k + 1", "UPDATE %s t SET k = 4 - k"};

/* Describes what the statement did, inside a transaction that added a row before it. The caller
 * frees the text with sqlite3_free. */
static char *outcome_of(sqlite3 *db, const char *statement, bool through_exec)
{
    run_sql(db, "DELETE FROM t; INSERT INTO t(k, v) VALUES (1, 'a'), (2, 'b'), (3, 'c');"
                "BEGIN; INSERT INTO t(k, v) VALUES (5, 'e')");
    char *sql = sqlite3_mprintf(through_exec ? "SELECT ecs_exec(%Q)" : "%s", statement);
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    bool rolled_back = sqlite3_get_autocommit(db);
    if (!rolled_back)
        run_sql(db, "COMMIT");
    return sqlite3_mprintf("code %d%s\n%s", code, rolled_back ? ", rolled back" : "",
                           query_text(db, "SELECT k, v FROM t ORDER BY k"));
}

static void expect_same_outcome(sqlite3 *ours, sqlite3 *plain, const char *format,
                                const char *clause, bool through_exec)
{
    char *statement = sqlite3_mprintf(format, clause);
    char *expected = outcome_of(plain, statement, through_exec);
    char *found = outcome_of(ours, statement, through_exec);
    cr_expect_str_eq(found, expected, "%s%s gave %s\nand not %s",
                     through_exec ? "ecs_exec of " : "", statement, found, expected);
    expect_rows(ours, "ok", "SELECT ecs_check()");
    sqlite3_free(found);
    sqlite3_free(expected);
    sqlite3_free(statement);
}

static void try_every_clause(const char *columns)
{
    static const char *const clauses[] = {"",        "OR ABORT",    "OR IGNORE",
                                          "OR FAIL", "OR ROLLBACK", "OR REPLACE"};
    sqlite3 *ours = open_with_extension(":memory:");
    sqlite3 *plain = open_with_extension(":memory:");
    run_sql(ours, "CREATE VIRTUAL TABLE t USING relation(%s)", columns);
    run_sql(plain, "CREATE TABLE t(%s)", columns);
    for (int way = 0; way < 3; way++) {
        run_sql(ours, "SELECT ecs_config('native', %d)", way == 2);
        for (size_t c = 0; c < SQE_COUNT_OF(clauses); c++) {
            bool replaces = strcmp(clauses[c], "OR REPLACE") == 0;
            for (size_t s = 0; s < SQE_COUNT_OF(statements); s++)
                expect_same_outcome(ours, plain, statements[s], clauses[c], way > 0);
            for (size_t s = 0; !replaces && s < SQE_COUNT_OF(overtaking); s++)
                expect_same_outcome(ours, plain, overtaking[s], clauses[c], way > 0);
        }
    }
    close_database(ours);
    close_database(plain);
}

Test(relations_conflicts, on_an_integer_key)
{
    try_every_clause("k INTEGER PRIMARY KEY, v TEXT NOT NULL");
}

Test(relations_conflicts, on_a_real_key)
{
    try_every_clause("k REAL PRIMARY KEY, v TEXT NOT NULL");
}

Test(relations_conflicts, on_a_key_of_two_fields)
{
    try_every_clause("zone TEXT DEFAULT 'here', k INT, v TEXT NOT NULL, PRIMARY KEY (zone, k)");
}

Test(relations_conflicts, replacing_a_row_that_is_yet_to_come)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE t USING relation(k REAL PRIMARY KEY, v TEXT)");
    for (int through_exec = 0; through_exec < 2; through_exec++) {
        char *found = outcome_of(db, "UPDATE OR REPLACE t SET k = k + 1", through_exec);
        cr_expect_str_eq(found, "code 0\n2.0|a\n4.0|c\n6.0|e");
        sqlite3_free(found);
    }
    close_database(db);
}
