/* Changes to a relation or a grid under an open SELECT. */
#include "support/database.h"

static sqlite3 *db;
static sqlite3_stmt *scan;

static void open_tables(void)
{
    enter_scratch_folder();
    db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE keyed USING relation(n INT PRIMARY KEY, label TEXT);"
                "CREATE VIRTUAL TABLE listed USING relation(n INT, label TEXT);"
                "CREATE VIRTUAL TABLE cells USING grid(n(3000), label TEXT);"
                "INSERT INTO keyed SELECT 1001 - value, 'old' FROM numbers;"
                "INSERT INTO listed SELECT * FROM keyed; INSERT INTO cells SELECT * FROM keyed;"
                "SELECT ecs_save('start.db'), ecs_checkpoint('start')");
}

static void close_tables(void)
{
    sqlite3_finalize(scan);
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(relations_cursors, .init = open_tables, .fini = close_tables, .timeout = 120);

static void start_scan(const char *select)
{
    sqlite3_finalize(scan);
    cr_assert_eq(sqlite3_prepare_v2(db, select, -1, &scan, NULL), SQLITE_OK);
    cr_assert_eq(sqlite3_step(scan), SQLITE_ROW);
}

/* Counts the remaining rows, whose first column must keep rising. */
static int rest_of_scan(void)
{
    int count = 0;
    int code = 0;
    for (int last = sqlite3_column_int(scan, 0); (code = sqlite3_step(scan)) == SQLITE_ROW;
         count++) {
        cr_assert_gt(sqlite3_column_int(scan, 0), last);
        last = sqlite3_column_int(scan, 0);
    }
    cr_assert_eq(code, SQLITE_DONE, "%s", sqlite3_errmsg(db));
    return count;
}

Test(relations_cursors, a_scan_skips_rows_that_were_deleted)
{
    start_scan("SELECT n FROM keyed");
    run_sql(db, "DELETE FROM keyed WHERE n %% 2 = 0");
    expect_rows(db, "500", "SELECT count(*) FROM keyed");
    cr_expect_eq(rest_of_scan(), 499);
    start_scan("SELECT n FROM listed");
    run_sql(db, "DELETE FROM listed");
    cr_expect_eq(rest_of_scan(), 0);
    start_scan("SELECT n FROM cells WHERE label = 'old'");
    run_sql(db, "DELETE FROM cells WHERE n > 10");
    cr_expect_eq(rest_of_scan(), 9);
}

/* As in an ordinary table, the scan may or may not meet the new rows. */
Test(relations_cursors, a_scan_meets_each_surviving_row_once_and_in_order)
{
    start_scan("SELECT n FROM keyed WHERE label || '' = 'old'");
    run_sql(db, "DELETE FROM keyed WHERE n BETWEEN 501 AND 600;"
                "INSERT INTO keyed SELECT -value, 'new' FROM numbers WHERE value <= 200;"
                "REPLACE INTO keyed VALUES (700, 'old')");
    expect_rows(db, "-200", "SELECT n FROM keyed LIMIT 1");
    cr_expect_eq(rest_of_scan(), 899);
}

Test(relations_cursors, a_loop_that_adds_a_row_for_each_one_ends)
{
    static const char *const tables[] = {"keyed", "listed"};
    for (size_t i = 0; i < 2; i++) {
        char *select = sqlite3_mprintf("SELECT n FROM %s", tables[i]);
        start_scan(select);
        sqlite3_free(select);
        int count = 0;
        do
            run_sql(db, "INSERT INTO %s(label) VALUES ('new')", tables[i]);
        while (++count < 2000 && sqlite3_step(scan) == SQLITE_ROW);
        cr_expect_eq(count, 1000, "%s", tables[i]);
    }
}

Test(relations_cursors, a_scan_survives_a_rollback)
{
    run_sql(db, "BEGIN; INSERT INTO keyed SELECT value + 1000, 'new' FROM numbers");
    start_scan("SELECT n FROM keyed");
    run_sql(db, "ROLLBACK");
    cr_expect_eq(rest_of_scan(), 999);
}

Test(relations_cursors, a_scan_goes_on_after_a_rewind_or_a_load)
{
    start_scan("SELECT n FROM keyed");
    run_sql(db, "DELETE FROM keyed; SELECT ecs_rewind('start')");
    cr_expect_eq(rest_of_scan(), 999);
    start_scan("SELECT n FROM cells WHERE n < 2000");
    run_sql(db, "SELECT ecs_load('start.db')");
    cr_expect_eq(rest_of_scan(), 1999);
}

Test(relations_cursors, rows_without_a_key_are_not_moved_under_a_scan)
{
    run_sql(db, "INSERT INTO listed SELECT 0, NULL FROM numbers a, numbers b WHERE b.value <= 70;"
                "INSERT INTO listed VALUES (1001, 'last'); DELETE FROM listed WHERE n < 999");
    start_scan("SELECT n FROM listed WHERE label NOTNULL");
    run_sql(db, "INSERT INTO listed VALUES (1002, NULL)");
    cr_expect_eq(rest_of_scan(), 2);
}

Test(relations_cursors, a_prepared_lookup_follows_an_alter)
{
    start_scan("SELECT n FROM cells WHERE n = 7 AND label = 'old'");
    sqlite3_reset(scan);
    run_sql(db, "SELECT ecs_alter('cells', 'n(7), label TEXT', 'drop_unknown')");
    cr_expect_eq(sqlite3_step(scan), SQLITE_DONE);

    start_scan("SELECT count(*) FROM keyed WHERE n = 7");
    sqlite3_reset(scan);
    run_sql(db, "SELECT ecs_alter('keyed', 'n INT, label TEXT, PRIMARY KEY (label, n)');"
                "INSERT INTO keyed VALUES (7, 'new')");
    cr_assert_eq(sqlite3_step(scan), SQLITE_ROW);
    cr_expect_eq(sqlite3_column_int(scan, 0), 2);
}
