/* The files that earlier releases wrote are still read, to the same state. */
#include "support/database.h"
#include "support/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(format_1, .init = enter_scratch_folder, .timeout = 120);

static const char *fixture_path(const char *name)
{
    char relative[100];
    snprintf(relative, sizeof relative, "tests/compat/format-1/%s", name);
    return project_path(relative);
}

/* The tests work on copies, so that none can change a fixture. */
static void copy_fixture(const char *name)
{
    FILE *from = fopen(fixture_path(name), "rb");
    FILE *to = fopen(name, "wb");
    cr_assert(from && to, "cannot copy %s", name);
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    cr_assert(fclose(from) == 0 && fclose(to) == 0);
}

static void expect_after(const char *opening, const char *script)
{
    char *expected = read_whole_file(fixture_path(script));
    char *whole = sqlite3_mprintf("%s\n%s", opening, expected);
    run_script(script, whole);
    sqlite3_free(whole);
    free(expected);
}

Test(format_1, snapshot)
{
    copy_fixture("snapshot.db");
    expect_after("SELECT ecs_load('snapshot.db');", "saved.sql");
}

Test(format_1, host_database_opened)
{
    copy_fixture("host.db");
    expect_after("--@ open host.db", "saved.sql");
}

Test(format_1, host_database_loaded)
{
    copy_fixture("host.db");
    expect_after("SELECT ecs_load('host.db');", "saved.sql");
}

/* This release also writes to the old host database, and reads that back. */
Test(format_1, diff)
{
    copy_fixture("host.db");
    char *hex = read_whole_file(fixture_path("diff.hex"));
    sqlite3 *db = open_with_extension("host.db");
    run_sql(db, "SELECT ecs_apply(x'%.*s')", (int)strcspn(hex, "\r\n"), hex);
    close_database(db);
    free(hex);
    expect_after("--@ open host.db", "changed.sql");
}
