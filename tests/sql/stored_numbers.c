/* Values that we write as text read back as the same bits, and never cost a table its rows. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "support/database.h"

#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(stored_numbers, .init = enter_scratch_folder, .timeout = 300);

typedef struct tuning {
    double wide;
    float narrow;
    const sqecs_blob *note;
} tuning;

static const sqecs_field tuning_fields[] = {SQECS_FIELD(tuning, wide, SQECS_FLOAT64),
                                            SQECS_FIELD(tuning, narrow, SQECS_FLOAT32),
                                            SQECS_FIELD(tuning, note, SQECS_TEXT)};
static const char odd_note[] = "it's\0here";

static sqecs_component define_tuning(sqecs_world *world, double real)
{
    tuning defaults = {real, (float)real, NULL};
    sqecs_component table = 0;
    assert_ok(world, sqecs_blob_create(world, odd_note, sizeof odd_note - 1, &defaults.note));
    sqecs_component_desc desc = {.name = "tuning",
                                 .size = sizeof defaults,
                                 .fields = tuning_fields,
                                 .field_count = 3,
                                 .defaults = &defaults};
    assert_ok(world, sqecs_component_define(world, &desc, &table));
    sqecs_blob_release(defaults.note);
    return table;
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The table has its one row, and a new row gets the same values. */
static void expect_tuning(sqlite3 *db, double real)
{
    expect_rows(db, "1", "SELECT count(*) FROM tuning");
    run_sql(db, "BEGIN; INSERT INTO tuning(entity) VALUES (ecs_spawn())");
    sqecs_world *world = world_of(db);
    for (sqecs_entity entity = 1; entity <= 2; entity++) {
        const tuning *row = sqecs_get(world, entity, sqecs_component_find(world, "tuning"));
        cr_assert(row && is_same(row->wide, real) && is_same(row->narrow, (float)real), "%a", real);
        cr_assert(sqecs_blob_size(row->note) == sizeof odd_note - 1 &&
                  memcmp(sqecs_blob_data(row->note), odd_note, sizeof odd_note) == 0);
    }
    run_sql(db, "ROLLBACK");
}

static void keep_default_everywhere(double real)
{
    remove("host.db");
    sqlite3 *db = open_with_extension("host.db");
    sqecs_component table = define_tuning(world_of(db), real);
    run_sql(db, "INSERT INTO tuning(entity) VALUES (ecs_spawn()); CREATE TABLE unrelated(a)");
    expect_tuning(db, real);
    cr_assert_eq(sqecs_component_find(world_of(db), "tuning"), table);
    run_sql(db, "SELECT ecs_save('saved.db')");
    close_database(db);

    db = open_with_extension("host.db");
    expect_tuning(db, real);
    close_database(db);
    db = open_with_extension(":memory:");
    run_sql(db, "SELECT ecs_load('saved.db'); CREATE TABLE unrelated(a)");
    expect_tuning(db, real);
    close_database(db);
}

Test(stored_numbers, defaults_from_c_survive_other_tables_reopening_and_snapshots)
{
    static const double reals[] = {NAN,          -0.0,    0.0560814, 1.2345678901234567e-300,
                                   DBL_TRUE_MIN, FLT_MAX, INFINITY,  1.0 / 3};
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        keep_default_everywhere(reals[i]);
}

Test(stored_numbers, a_typed_default_is_sqlites_reading_and_is_not_read_again)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE unit USING component(a REAL DEFAULT 0.0560814, /* , */ "
                "b REAL DEFAULT .30); INSERT INTO unit(entity) VALUES (ecs_spawn())");
    fesetround(FE_UPWARD);
    run_sql(db, "CREATE TABLE unrelated(a); SELECT * FROM unit");
    fesetround(FE_TONEAREST);
    expect_rows(db, "1|1", "SELECT a = 0.0560814, b = 0.3 FROM unit");
    close_database(db);
}

Test(stored_numbers, json_reads_back_through_a_spawn_and_through_sqlite)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE n USING component(x REAL, \"a.b\" REAL, f FLOAT32);"
                "INSERT INTO n SELECT ecs_spawn(), value / 1e7, ecs_random(value) * pow(2, -(value "
                "%% 1075)), value / 1e3 FROM generate_series(555000, 565000)");
    expect_rows(db, "0", "SELECT count(*) FROM n WHERE ecs_json(entity) ->> '$.n.x' <> x");
    run_sql(db, "SELECT ecs_spawn(NULL, ecs_json(entity)) FROM n");
    expect_rows(db, "10001",
                "SELECT count(*) FROM n a JOIN n b USING (x, \"a.b\", f) "
                "WHERE b.entity = a.entity + 10001");
    expect_rows(
        db, "2.5",
        "SELECT ecs_json(ecs_spawn(NULL, '{\"n\": {\"x\": 1.5, \"x\": 2.5}}')) ->> '$.n.x'");
    close_database(db);
}

Test(stored_numbers, text_does_not_follow_the_locale)
{
    sqlite3 *db = open_with_extension(":memory:");
    const char *locales = getenv("SQECS_LOCALES");
    cr_assert(locales && setenv("LOCPATH", locales, 1) == 0, "run this through make test-sql");
    cr_assert(setlocale(LC_NUMERIC, "de_DE") && strcmp(localeconv()->decimal_point, ",") == 0);
    run_sql(db, "CREATE VIRTUAL TABLE p USING component(x REAL, n INT);"
                "SELECT ecs_alter('p', 'x REAL DEFAULT 0.3, n INT');"
                "INSERT INTO p(entity) VALUES (ecs_spawn())");
    expect_rows(db, "{\"p\":{\"x\":0.3,\"n\":0}}", "SELECT ecs_json(1)");
    expect_rows(db, "1",
                "SELECT instr(sql, 'DEFAULT 0.3,') > 0 FROM sqlite_schema WHERE name = 'p'");
    expect_failure(db, "store 2.5 in", "UPDATE p SET n = 2.5");
    expect_failure(db, "not -0.5", "SELECT ecs_tick(-0.5)");
    expect_failure(db, "not 1.5", "SELECT ecs_tick(1, 1.5)");
    close_database(db);
    keep_default_everywhere(0.0560814);
    setlocale(LC_NUMERIC, "C");
}
