/* Snapshots and the file system. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "sqlite/optional.h"
#include "support/database.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(snapshot_files, .init = enter_scratch_folder, .timeout = 120);

static sqlite3 *open_with_units(const char *path, int count)
{
    sqlite3 *db = open_with_extension(path);
    run_sql(db,
            "CREATE VIRTUAL TABLE unit USING component(hp INT, note TEXT);"
            "INSERT INTO unit SELECT ecs_spawn(), a.value, 'n' FROM numbers a, numbers b LIMIT %d",
            count);
    return db;
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

Test(snapshot_files, an_open_database_is_known_under_any_name)
{
    sqlite3 *db = open_with_units("game.db", 3);
    cr_assert_eq(symlink("game.db", "soft.db") | link("game.db", "hard.db"), 0);
    cr_assert_eq(mkdir("sub", 0700), 0);
    expect_failure(db, "open on this connection", "SELECT ecs_save('soft.db')");
    expect_failure(db, "open on this connection", "SELECT ecs_save('hard.db')");
    expect_failure(db, "open on this connection", "SELECT ecs_save('sub/../game.db')");
    close_database(db);
}

Test(snapshot_files, a_link_is_followed_and_permissions_stay)
{
    sqlite3 *db = open_with_units(":memory:", 3);
    run_sql(db, "SELECT ecs_save('real.db')");
    cr_assert_eq(chmod("real.db", 0600) | symlink("real.db", "latest.db"), 0);
    expect_rows(db, "4|4|4", "SELECT ecs_spawn(), ecs_save('latest.db'), ecs_load('real.db')");
    struct stat info;
    cr_assert_eq(stat("real.db", &info), 0);
    cr_expect_eq(info.st_mode & 0777, 0600);
    cr_expect_eq(count_files("*"), 2);
    close_database(db);
}

/* Leaves `path` and its companion as a crash inside `sql` would. */
static void leave_crashed(const char *path, const char *suffix, const char *sql)
{
    char live[64];
    char kept[64];
    (void)snprintf(live, sizeof live, "live.db%s", suffix);
    (void)snprintf(kept, sizeof kept, "%s%s", path, suffix);
    sqlite3 *db = open_without_extension("live.db");
    run_sql(db, "%s", sql);
    const char *pairs[][2] = {{"live.db", path}, {live, kept}};
    for (size_t i = 0; i < 2; i++) {
        FILE *from = fopen(pairs[i][0], "rb");
        FILE *to = fopen(pairs[i][1], "wb");
        cr_assert(from && to);
        for (int byte; (byte = fgetc(from)) != EOF;)
            (void)fputc(byte, to);
        cr_assert_eq(fclose(from) | fclose(to), 0);
    }
    close_database(db);
    cr_assert_eq(unlink("live.db"), 0);
}

Test(snapshot_files, a_stale_log_or_journal_never_reaches_the_new_file)
{
    leave_crashed("a.db", "-wal", "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1");
    leave_crashed("b.db", "-journal",
                  "CREATE TABLE t AS SELECT zeroblob(200) AS v FROM numbers;"
                  "PRAGMA cache_size = 1; BEGIN; UPDATE t SET v = randomblob(200)");
    leave_crashed("c.db", "-wal", "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1");
    cr_assert_eq(unlink("c.db"), 0);
    sqlite3 *db = open_with_units(":memory:", 3);
    run_sql(db, "SELECT ecs_save('a.db'), ecs_save('b.db'), ecs_save('c.db')");
    cr_expect_eq(count_files("*"), 3);
    expect_rows(db, "3|3|3", "SELECT ecs_load('a.db'), ecs_load('b.db'), ecs_load('c.db')");
    close_database(db);
}

Test(snapshot_files, a_log_in_use_is_left_alone)
{
    sqlite3 *other = open_without_extension("busy.db");
    run_sql(other, "PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7");
    sqlite3 *db = open_with_units(":memory:", 3);
    expect_failure(db, "busy.db, another connection", "SELECT ecs_save('busy.db')");
    cr_expect_eq(count_files("*.tmp"), 0);
    expect_rows(other, "7", "SELECT * FROM t");
    close_database(other);
    close_database(db);
}

Test(snapshot_files, what_is_no_database_is_refused)
{
    sqlite3 *db = open_with_units(":memory:", 5000);
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    expect_failure(db, "pipe, device", "SELECT ecs_load('pipe')");
    expect_failure(db, "pipe, device", "SELECT ecs_save('pipe')");
    FILE *text = fopen("notes.txt", "w");
    cr_assert(text && fputs("These are notes, and no database at all.\n", text) >= 0);
    cr_assert_eq(fclose(text), 0);
    expect_failure(db, "notes.txt, not a database", "SELECT ecs_load('notes.txt')");
    run_sql(db, "SELECT ecs_save('cut.db')");
    cr_assert_eq(truncate("cut.db", 60000), 0);
    expect_failure(db, "cut.db, malformed", "SELECT ecs_load('cut.db')");
    expect_rows(db, "5000|ok", "SELECT count(*), ecs_check() FROM unit");
    close_database(db);
}

Test(snapshot_files, a_file_with_damaged_bytes_loads_soundly_or_not_at_all)
{
    sqlite3 *db = open_with_units(":memory:", 300);
    sqecs_world *world = world_of(db);
    run_sql(db,
            "UPDATE ecs_entities SET parent = entity / 2, name = 'e' || entity WHERE entity > 1;"
            "SELECT ecs_destroy(100), ecs_save('world.db')");
    FILE *file = fopen("world.db", "r+b");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0);
    long size = ftell(file);
    int refused = 0;
    for (long offset = 0; offset < size; offset += 37) {
        cr_assert_eq(fseek(file, offset, SEEK_SET), 0);
        int byte = fgetc(file);
        for (int mended = 0; byte && mended < 2; mended++) {
            cr_assert_eq(fseek(file, offset, SEEK_SET), 0);
            cr_assert(fputc(mended ? byte : byte ^ 0x55, file) != EOF && fflush(file) == 0);
            refused += !mended && sqecs_load(world, "world.db", 0, NULL) != SQECS_OK;
        }
        assert_ok(world, sqecs_check(world));
    }
    cr_expect_gt(refused, 20);
    cr_assert_eq(fclose(file), 0);
    close_database(db);
}

static int stop_once_drafting(void *context)
{
    (void)context;
    return count_files("*.tmp") > 0;
}

Test(snapshot_files, an_interrupted_save_keeps_the_old_file)
{
    if (!sqe_sqlite_optional().progress_handler)
        cr_skip_test("this SQLite has no progress handler");
    sqlite3 *db = open_with_units(":memory:", 60000);
    sqecs_world *world = world_of(db);
    run_sql(db, "SELECT ecs_save('world.db'), ecs_spawn()");
    sqe_sqlite_optional().progress_handler(db, 1, stop_once_drafting, NULL);
    cr_expect_eq(sqecs_save(world, "world.db", NULL), SQECS_INTERRUPTED);
    cr_expect_eq(count_files("*"), 1);
    sqe_sqlite_optional().progress_handler(db, 0, NULL, NULL);
    expect_rows(db, "60000", "SELECT ecs_load('world.db')");
    close_database(db);
}

Test(snapshot_files, the_longest_names_are_saved_and_loaded)
{
    sqlite3 *db = open_with_units(":memory:", 3);
    for (int length = 230; length <= 255; length++)
        expect_rows(db, "3|3|3",
                    "SELECT ecs_save(name), ecs_save(name), ecs_load(name) FROM "
                    "(SELECT 'a' || format('%%.*c', 100, 'é') || format('%%.*c', %d, 'x') AS name)",
                    length - 201);
    cr_expect_eq(count_files("*"), 26);
    close_database(db);
}

Test(snapshot_files, a_replaced_file_keeps_its_owner_and_group)
{
    if (geteuid() != 0)
        cr_skip_test("only root may give a file away");
    sqlite3 *db = open_with_units(":memory:", 3);
    struct stat info;
    run_sql(db, "SELECT ecs_save('world.db')");
    cr_assert(chown("world.db", 1234, 5678) == 0 && chmod("world.db", 0660) == 0);
    run_sql(db, "SELECT ecs_save('world.db')");
    cr_assert_eq(stat("world.db", &info), 0);
    cr_expect(info.st_uid == 1234 && info.st_gid == 5678 && (info.st_mode & 0777) == 0660);
    close_database(db);
}
