/* What SQLite's callers count on: result codes, and the counts of changes. */
#include "support/database.h"

static sqlite3 *db, *other;

static void open_two(void)
{
    enter_scratch_folder();
    other = open_with_extension("game.db");
    run_sql(other, "CREATE VIRTUAL TABLE unit USING component(hp INT32);"
                   "INSERT INTO unit SELECT ecs_spawn(), 1 FROM generate_series(1, 3);"
                   "SELECT ecs_save('saved.db')");
    db = open_with_extension("game.db");
}

static void close_two(void)
{
    close_database(db);
    close_database(other);
}

TestSuite(result_codes, .init = open_two, .fini = close_two, .timeout = 120);

static int code_of(const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL);
}

/* The connection is new each time, as its first call does more than later ones. */
static void retry_each_change(void)
{
    static const char *const changes[] = {"SELECT ecs_tick(1)",
                                          "SELECT ecs_spawn()",
                                          "SELECT ecs_clone(1)",
                                          "SELECT ecs_destroy(2)",
                                          "SELECT ecs_exec('UPDATE unit SET hp = 2')",
                                          "SELECT ecs_load('saved.db')",
                                          "SELECT ecs_alter('unit', 'hp INT')",
                                          "SELECT ecs_sync()"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        close_database(db);
        db = open_with_extension("game.db");
        run_sql(other, "BEGIN; UPDATE unit SET hp = hp + 1");
        cr_expect_eq(code_of(changes[i]), SQLITE_BUSY, "%s", changes[i]);
        run_sql(db, "BEGIN");
        cr_expect_eq(code_of(changes[i]), SQLITE_BUSY, "in BEGIN, %s", changes[i]);
        run_sql(other, "COMMIT");
        run_sql(db, "%s; COMMIT", changes[i]);
    }
}

Test(result_codes, a_change_that_meets_a_lock_is_busy_and_can_be_tried_again)
{
    retry_each_change();
    run_sql(other, "PRAGMA journal_mode = WAL");
    retry_each_change();
}

Test(result_codes, extended_codes_are_kept_and_our_own_refusals_are_not_busy)
{
    run_sql(other, "PRAGMA journal_mode = WAL");
    run_sql(db, "BEGIN; SELECT * FROM unit");
    run_sql(other, "UPDATE unit SET hp = 2");
    cr_expect_eq(code_of("SELECT ecs_tick(1)"), SQLITE_BUSY);
    cr_expect_eq(sqlite3_extended_errcode(db), SQLITE_BUSY_SNAPSHOT);
    run_sql(db, "ROLLBACK; BEGIN; SELECT ecs_spawn()");
    cr_expect_eq(code_of("SELECT ecs_reload()"), SQLITE_ERROR);
    run_sql(db, "ROLLBACK; PRAGMA query_only = ON");
    cr_expect_eq(code_of("SELECT ecs_spawn()"), SQLITE_READONLY);
}

Test(result_codes, a_failed_commit_is_reported_also_with_count_changes)
{
    run_sql(db, "PRAGMA count_changes = ON; SELECT ecs_tick(1)");
    run_sql(other, "BEGIN; SELECT * FROM unit");
    cr_expect_eq(code_of("SELECT ecs_spawn()"), SQLITE_BUSY);
    cr_expect_eq(code_of("SELECT ecs_tick(1)"), SQLITE_BUSY);
    run_sql(other, "COMMIT");
    expect_rows(db, "1|3", "SELECT tick, entities FROM ecs_world");
    expect_rows(db, "4", "SELECT ecs_spawn()");
    expect_rows(other, "1", "SELECT ecs_alive(4)");
}

Test(result_codes, a_commit_of_changed_values_leaves_the_counts_of_changes_alone)
{
    if (sqlite3_compileoption_used("OMIT_INCRBLOB"))
        cr_skip_test("this SQLite writes rows only by statements");
    int before = sqlite3_total_changes(db);
    expect_rows(db, "3", "BEGIN; UPDATE unit SET hp = 70000; COMMIT; SELECT changes()");
    expect_rows(db, "2", "UPDATE unit SET hp = 5 WHERE entity > 1; SELECT changes()");
    cr_expect_eq(sqlite3_total_changes(db), before + 5);
    expect_rows(other, "70010", "SELECT sum(hp) FROM unit");
}
