/* A small file cannot demand much memory or time, when it is read or when its systems run. */
#include "limits/caps.h"

#include <stdarg.h>
#include <sys/stat.h>

TestSuite(files, .init = set_up_with_caps);

/* Edits the file without the extension, and leaves `db` with an empty world. */
static void edit_file(const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    reopen(":memory:");
    sqlite3 *file = open_without_extension(path);
    run_sql(file, "PRAGMA writable_schema = ON; %z", sql);
    close_database(file);
    struct stat facts;
    cr_assert(stat(path, &facts) == 0 && facts.st_size < 1500000);
}

static void expect_host_refused(void)
{
    expect_refusal("host.db, memory, set max_bytes", "SELECT ecs_load('host.db')");
    reopen("host.db");
    expect_failure(db, "ecs_store, memory, set max_bytes", "SELECT count(*) FROM ecs_entities");
}

/* Each row takes a byte or two in the file, and 16 KiB in memory. */
static void store_padded_rows(int count)
{
    reopen("host.db");
    run_sql(db, "CREATE VIRTUAL TABLE c USING component(a INT8)");
    run_sql(db, "INSERT INTO c SELECT ecs_spawn(), 1 FROM " SERIES, count);
    run_sql(db, "SELECT ecs_save('saved.db')");
    edit_file("host.db", "UPDATE sqlite_schema SET sql = replace(sql, 'INT8', 'INT8, size=16384')");
}

Test(files, padded_rows)
{
    store_padded_rows(70000);
    expect_host_refused();
    edit_file("saved.db", "UPDATE ecs_saved_components SET declaration = 'a INT8, size=16384';"
                          "PRAGMA page_size = 1024; VACUUM");
    expect_refusal("saved.db, memory, set max_bytes", "SELECT ecs_load('saved.db')");
    expect_refusal("saved.db, memory, set max_bytes", "SELECT ecs_import('saved.db')");
}

Test(files, max_bytes_takes_the_place_of_the_bound)
{
    store_padded_rows(10000);
    expect_host_refused();
    expect_rows(db, "500000000\n10000",
                "SELECT ecs_config('max_bytes', 500000000); SELECT count(*) FROM c");
}

#define NESTED_TEMPLATES                                                                         \
    "WITH declared(name, kind, declaration) AS ("                                                \
    "  SELECT 'c' || value, 'component', 'size=16384' FROM numbers WHERE value <= 500 UNION ALL" \
    "  SELECT 't', 'template', group_concat('c' || value) FROM numbers WHERE value <= 500"       \
    "  UNION ALL SELECT 't' || value, 'template', 't' FROM numbers) "

Test(files, templates_that_multiply_their_parts)
{
    run_sql(db, "SELECT ecs_spawn(), ecs_save('saved.db'); VACUUM INTO 'host.db'");
    edit_file("saved.db",
              NESTED_TEMPLATES "INSERT INTO ecs_saved_components SELECT * FROM declared;"
                               "PRAGMA page_size = 1024; VACUUM");
    expect_refusal("saved.db, memory, set max_bytes", "SELECT ecs_load('saved.db')");
    edit_file("host.db", NESTED_TEMPLATES
              "INSERT INTO sqlite_schema SELECT 'table', name, name, 0, 'CREATE VIRTUAL TABLE ' || "
              "name || ' USING ' || kind || '(' || declaration || ')' FROM declared");
    expect_host_refused();
}

Test(files, a_default_for_each_row)
{
    run_sql(db, "CREATE VIRTUAL TABLE c USING component");
    run_sql(db, "INSERT INTO c SELECT ecs_spawn() FROM " SERIES, 20000);
    run_sql(db, "SELECT ecs_save('saved.db')");
    edit_file("saved.db",
              "UPDATE ecs_saved_components SET declaration = 't TEXT';"
              "ALTER TABLE c ADD COLUMN t DEFAULT '%.200000c'; PRAGMA page_size = 1024; VACUUM",
              'x');
    expect_refusal("saved.db, memory, set max_bytes", "SELECT ecs_load('saved.db')");
}

Test(files, far_numbers_cost_nothing)
{
    run_sql(db, "CREATE VIRTUAL TABLE hit USING event(a INT); INSERT INTO hit VALUES (1);"
                "SELECT ecs_spawn(), ecs_save('saved.db')");
    edit_file("saved.db", "UPDATE ecs_saved_events SET position = 4000000000;"
                          "INSERT INTO ecs_saved_entities(entity, enabled) VALUES (4294967295, 1);"
                          "INSERT INTO ecs_saved_free_slots VALUES (4294967294, 7);"
                          "INSERT INTO ecs_saved_pages VALUES (4194300, NULL)");
    expect_rows(db, "2", "SELECT ecs_load('saved.db')");
    cr_expect_lt(query_integer(db, "SELECT bytes FROM ecs_world"), 1000000);
}

/* Each has one cell, as far from the first as can be. */
Test(files, many_huge_grids)
{
    run_sql(db, "PRAGMA page_size = 512; BEGIN; %z; COMMIT; SELECT ecs_save('saved.db')",
            repeated("CREATE VIRTUAL TABLE g%d USING grid(x(65535), y(65537), a INT8);"
                     "INSERT INTO g%d VALUES (65534, 65536, 1)",
                     ";", 500));
    uint64_t hash = state_hash();
    run_sql(db, "VACUUM INTO 'host.db'");
    edit_file("saved.db", "PRAGMA page_size = 512; VACUUM");
    run_sql(db, "SELECT ecs_load('saved.db')");
    cr_expect_eq(state_hash(), hash);
    cr_expect_lt(query_integer(db, "SELECT bytes FROM ecs_world"), 32000000);
    reopen("host.db");
    cr_expect_eq(state_hash(), hash);
}

Test(files, cells_that_are_mostly_padding)
{
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(4294967295), a INT8)");
    run_sql(db, "INSERT INTO g SELECT value, 1 FROM " SERIES "; SELECT ecs_save('saved.db')",
            70000);
    edit_file("saved.db", "UPDATE ecs_saved_components SET declaration = declaration || "
                          "', size=16384'; PRAGMA page_size = 1024; VACUUM");
    expect_refusal("saved.db, memory, set max_bytes", "SELECT ecs_load('saved.db')");
}

/* Loads a snapshot with an untrusted system that runs `sql`. Frees `sql`. */
static void load_system(char *sql)
{
    run_sql(db, "CREATE VIRTUAL TABLE big USING component(a INT8, size=16384);"
                "CREATE VIRTUAL TABLE heavy USING template(big);"
                "CREATE VIRTUAL TABLE note USING event(t TEXT);"
                "CREATE VIRTUAL TABLE body USING component(x REAL, y REAL, r REAL);"
                "CREATE VIRTUAL TABLE ball USING template(body);"
                "CREATE VIRTUAL TABLE bodies USING spatial(body(x, y), body(r));"
                "CREATE VIRTUAL TABLE plain USING grid(x(65535), y(65537), a INT);"
                "SELECT ecs_spawn('heavy'), ecs_save('saved.db')");
    edit_file("saved.db", "INSERT INTO ecs_saved_systems(name, sql) VALUES ('greedy', %Q)", sql);
    sqlite3_free(sql);
    run_sql(db, "SELECT ecs_load('saved.db')");
}

Test(files, a_system_that_never_ends)
{
    load_system(sqlite3_mprintf("SELECT count(*) FROM " SERIES, -1));
    expect_refusal("greedy, steps, trust", "SELECT ecs_tick(1)");
}

Test(files, many_native_statements_share_the_budget)
{
    run_sql(db,
            "CREATE VIRTUAL TABLE wave USING component(y REAL DEFAULT 1);"
            "INSERT INTO wave(entity) SELECT ecs_spawn() FROM " SERIES
            "; UPDATE wave SET y = entity",
            5000);
    load_system(repeated("UPDATE wave SET y = sin(sin(sin(sin(sin(sin(sin(sin(y)))))))) + entity;",
                         "", 6000));
    expect_refusal("greedy, steps, trust", "SELECT ecs_tick(1)");
}

Test(files, a_native_join_of_all_with_all)
{
    load_system(
        sqlite3_mprintf("INSERT INTO ball(body_r) SELECT 1 FROM " SERIES ";"
                        "UPDATE body SET r = (SELECT sum(a.r * b.r + body.r) FROM body a, body b)",
                        20000));
    expect_refusal("greedy, steps, trust", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_sorts_without_end)
{
    load_system(sqlite3_mprintf("SELECT randomblob(10000) FROM " SERIES " ORDER BY 1", -1));
    expect_refusal("greedy, memory, trust", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_makes_a_long_value)
{
    load_system(sqlite3_mprintf("SELECT randomblob(1000001)"));
    expect_refusal("greedy, too big, trust", "SELECT ecs_tick(1)");
    expect_rows(db, "1|1", "SELECT ecs_config('trust', 1), ecs_tick(1)");
}

Test(files, a_system_that_doubles_the_world_natively)
{
    load_system(repeated("INSERT INTO heavy(big_a) SELECT a FROM big", ";", 40));
    expect_refusal("greedy, memory, set max_bytes", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_fills_a_queue)
{
    load_system(sqlite3_mprintf("INSERT INTO note SELECT hex(zeroblob(50000)) FROM " SERIES, -1));
    expect_refusal("greedy, memory, set max_bytes", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_fills_a_grid)
{
    load_system(sqlite3_mprintf("UPDATE plain SET a = 1"));
    expect_refusal("greedy, memory, set max_bytes", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_reads_a_grid_for_each_cell)
{
    load_system(sqlite3_mprintf(
        "UPDATE big SET a = (SELECT max(p.a + q.a + p.x * q.y) FROM plain p, plain q)"));
    expect_refusal("greedy, budget", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_overlaps_everything)
{
    load_system(sqlite3_mprintf("INSERT INTO ball(body_r) SELECT 1 FROM " SERIES ";"
                                "SELECT count(*) FROM ecs_overlaps('bodies')",
                                40000));
    expect_refusal("greedy, memory, set max_bytes", "SELECT ecs_tick(1)");
}

Test(files, a_system_that_grows_while_it_is_prepared)
{
    load_system(
        sqlite3_mprintf("SELECT a FROM %z big %z",
                        repeated("(SELECT a + a + a + a + a + a + a + a AS a FROM ", "", 10),
                        repeated(")", "", 10)));
    sqlite3_hard_heap_limit64(100000000);
    expect_refusal("memory", "SELECT ecs_tick(1)");
}
