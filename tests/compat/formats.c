/* The files that each release wrote are still read, to the same state. */
#include "support/database.h"
#include "support/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *fixture_path(const char *folder, const char *name)
{
    char relative[100];
    snprintf(relative, sizeof relative, "tests/compat/%s/%s", folder, name);
    return project_path(relative);
}

/* The tests work on copies, so that none can change a fixture. */
static void copy_fixture(const char *folder, const char *name)
{
    FILE *from = fopen(fixture_path(folder, name), "rb");
    FILE *to = fopen(name, "wb");
    cr_assert(from && to, "cannot copy %s", name);
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    cr_assert(fclose(from) == 0 && fclose(to) == 0);
}

static void expect_after(const char *folder, const char *opening, const char *script)
{
    char *expected = read_whole_file(fixture_path(folder, script));
    char *whole = sqlite3_mprintf("%s\n%s", opening, expected);
    run_script(script, whole);
    sqlite3_free(whole);
    free(expected);
}

static void expect_saved_world(const char *folder, const char *file, const char *opening)
{
    copy_fixture(folder, file);
    expect_after(folder, opening, "saved.sql");
}

/* This release also writes to the old host database, and reads that back. */
static void expect_changed_world(const char *folder)
{
    copy_fixture(folder, "host.db");
    char *hex = read_whole_file(fixture_path(folder, "diff.hex"));
    sqlite3 *db = open_with_extension("host.db");
    run_sql(db, "SELECT ecs_apply(x'%.*s')", (int)strcspn(hex, "\r\n"), hex);
    close_database(db);
    free(hex);
    expect_after(folder, "--@ open host.db", "changed.sql");
}

#define TEST_FORMAT(suite, folder)                                                    \
    TestSuite(suite, .init = enter_scratch_folder, .timeout = 120);                   \
    Test(suite, snapshot)                                                             \
    {                                                                                 \
        expect_saved_world(folder, "snapshot.db", "SELECT ecs_load('snapshot.db');"); \
    }                                                                                 \
    Test(suite, host_database_opened)                                                 \
    {                                                                                 \
        expect_saved_world(folder, "host.db", "--@ open host.db");                    \
    }                                                                                 \
    Test(suite, host_database_loaded)                                                 \
    {                                                                                 \
        expect_saved_world(folder, "host.db", "SELECT ecs_load('host.db');");         \
    }                                                                                 \
    Test(suite, diff)                                                                 \
    {                                                                                 \
        expect_changed_world(folder);                                                 \
    }

TEST_FORMAT(format_1, "format-1")
TEST_FORMAT(format_2, "format-2")
TEST_FORMAT(release_0_2, "release-0.2/files")

/* The store then mixes rows that release 0.1 wrote with new ones. */
Test(format_1, host_database_takes_relations_and_grids)
{
    expect_saved_world("format-1", "host.db",
                       "--@ open host.db\n"
                       "CREATE VIRTUAL TABLE bag USING relation(owner ENTITY PRIMARY KEY, n INT);\n"
                       "CREATE VIRTUAL TABLE map USING grid(x(50), y(50), n INT);\n"
                       "INSERT INTO bag VALUES (4, 1), (1, 2);\n"
                       "INSERT INTO map VALUES (49, 49, 3);\n"
                       "--@ open host.db\n"
                       "SELECT *, ecs_check() FROM bag, map WHERE map.n > 0;\n"
                       "--> 1|2|49|49|3|ok\n"
                       "--> 4|1|49|49|3|ok\n"
                       "DROP TABLE bag;\n"
                       "DROP TABLE map;\n"
                       "--@ open host.db");
}

Test(format_1, snapshot_saved_again)
{
    expect_saved_world("format-1", "snapshot.db",
                       "SELECT ecs_load('snapshot.db'), ecs_save('again.db');\n"
                       "--@ open :memory:\n"
                       "SELECT ecs_load('again.db');");
}
