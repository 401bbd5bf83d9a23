/* Whatever happens to the world under an open SELECT, it ends well. */
#include "support/database.h"

static sqlite3 *db;
static sqlite3_stmt *scan;

static void open_scan(void)
{
    enter_scratch_folder();
    db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE item USING component(n INT, label TEXT);"
                "INSERT INTO item SELECT ecs_spawn(), value, 'item ' || value FROM numbers;"
                "SELECT ecs_save('start.db'), ecs_checkpoint('start')");
    sqlite3_prepare_v2(db, "SELECT entity, n, label FROM item WHERE n > 0", -1, &scan, NULL);
}

static void close_scan(void)
{
    sqlite3_finalize(scan);
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(open_cursors, .init = open_scan, .fini = close_scan, .timeout = 120);

/* Takes at most `limit` rows, which must be whole and in order. */
static int take_rows(int limit)
{
    int count = 0;
    for (int last = 0; count < limit && sqlite3_step(scan) == SQLITE_ROW; count++) {
        cr_assert_gt(sqlite3_column_int(scan, 1), last);
        last = sqlite3_column_int(scan, 1);
        cr_assert_eq(sqlite3_column_int(scan, 0), last);
        cr_assert_not_null(sqlite3_column_text(scan, 2));
    }
    return count;
}

Test(open_cursors, meet_each_surviving_row_once)
{
    cr_assert_eq(take_rows(100), 100);
    run_sql(db, "DELETE FROM ecs_entities WHERE entity %% 2 = 0; DELETE FROM item WHERE n > 900;"
                "INSERT INTO item SELECT ecs_spawn(), value, 'new' FROM numbers");
    cr_expect_eq(take_rows(5000), 400);
}

Test(open_cursors, see_a_later_row_as_it_is_by_then)
{
    run_sql(db, "UPDATE item SET n = 0 WHERE entity > 1");
    cr_assert_eq(take_rows(1), 1);
    run_sql(db, "UPDATE item SET n = 2 WHERE entity = 2");
    cr_expect_eq(take_rows(5000), 1);
}

Test(open_cursors, survive_a_rollback)
{
    run_sql(db, "BEGIN; DELETE FROM item WHERE n > 10");
    cr_assert_eq(take_rows(5), 5);
    run_sql(db, "ROLLBACK");
    cr_expect_eq(take_rows(5000), 995);
}

Test(open_cursors, survive_a_rewind_and_a_load)
{
    run_sql(db, "UPDATE item SET label = label || '!'");
    cr_assert_eq(take_rows(300), 300);
    run_sql(db, "SELECT ecs_rewind('start'), ecs_forget('start')");
    cr_assert_eq(take_rows(300), 300);
    run_sql(db, "SELECT ecs_load('start.db')");
    cr_expect_eq(take_rows(5000), 0, "the loaded entities are younger than the scan");
}

Test(open_cursors, keep_their_table_from_being_dropped_or_altered)
{
    cr_assert_eq(take_rows(1), 1);
    expect_failure(db, "locked", "DROP TABLE item");
    expect_failure(db, "item", "SELECT ecs_alter('item', 'n INT, label TEXT, more INT')");
    take_rows(5000);
    expect_rows(db, "1000", "SELECT count(*) FROM item");
}

Test(open_cursors, are_aborted_when_their_table_is_rolled_away)
{
    sqlite3_finalize(scan);
    run_sql(db, "BEGIN; CREATE VIRTUAL TABLE brief USING component(n INT, label TEXT);"
                "INSERT INTO brief SELECT * FROM item");
    sqlite3_prepare_v2(db, "SELECT * FROM brief", -1, &scan, NULL);
    cr_assert_eq(take_rows(10), 10);
    run_sql(db, "ROLLBACK");
    cr_expect_eq(sqlite3_step(scan), SQLITE_ABORT);
}
