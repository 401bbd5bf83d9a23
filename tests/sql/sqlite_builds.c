/* Builds of SQLite that lack something. `make test-lean` runs every test on one. */
#include "support/database.h"

TestSuite(sqlite_builds, .init = enter_scratch_folder, .timeout = 120);

static sqlite3 *open_with_loaded_system(const char *sql)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db,
            "CREATE VIRTUAL TABLE fuel USING component(litres INT, note TEXT);"
            "INSERT INTO fuel VALUES (ecs_spawn(), 9, NULL);"
            "INSERT INTO ecs_systems(name, sql) VALUES "
            "('burn', 'UPDATE fuel SET litres = litres - 1'), ('other', %Q);"
            "SELECT ecs_save('mod.db'); DELETE FROM ecs_systems; SELECT ecs_load('mod.db')",
            sql);
    return db;
}

Test(sqlite_builds, sql_from_a_file_goes_through_sqlite_only_if_sandboxed_or_trusted)
{
    sqlite3 *db = open_with_loaded_system("UPDATE fuel SET note = hex(litres)");
    expect_rows(db, "1\n8", "SELECT ecs_run('burn'); SELECT litres FROM fuel");
    if (!sqlite_can_sandbox()) {
        expect_failure(db, "system other, built without, 'trust'", "SELECT ecs_tick(1)");
        run_sql(db, "SELECT ecs_config('trust', 1)");
    }
    expect_rows(db, "1\n7|37", "SELECT ecs_tick(1); SELECT litres, note FROM fuel");
    close_database(db);
}

Test(sqlite_builds, memory_is_bounded_without_sqlites_statistics)
{
    if (!sqlite_can_sandbox())
        cr_skip_test("this SQLite cannot sandbox SQL");
    cr_assert_eq(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0), SQLITE_OK);
    sqlite3 *db = open_with_loaded_system("WITH RECURSIVE n(b) AS (SELECT 1 UNION ALL SELECT "
                                          "randomblob(1) || zeroblob(900000) FROM n "
                                          "LIMIT 1500) SELECT b FROM n ORDER BY b");
    cr_assert_eq(sqlite3_memory_used(), 0);
    expect_failure(db, "other, memory, trust", "SELECT ecs_tick(1)");
    close_database(db);
}

static void note_replaced(void *replaced)
{
    *(bool *)replaced = true;
}

Test(sqlite_builds, the_hosts_own_generate_series_stays)
{
    sqlite3 *db = NULL;
    bool replaced = false;
    static const sqlite3_module hosts = {0};
    cr_assert_eq(sqlite3_open(":memory:", &db), SQLITE_OK);
    cr_assert_eq(sqlite3_create_module_v2(db, "generate_series", &hosts, &replaced, note_replaced),
                 SQLITE_OK);
    cr_assert_eq(sqlite3_ecs_init(db, NULL, NULL), SQLITE_OK);
    cr_expect(!replaced);
    close_database(db);
    cr_expect(replaced);
}
