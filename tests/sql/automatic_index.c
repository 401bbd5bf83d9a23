/* Joins on fields give what ordinary tables give, and take steps in proportion to the rows. */
#include "support/database.h"

static sqlite3 *db;

/* `a`, `b` and `c` have the same rows as `plain_a` and so on. */
static void open_with_twins(void)
{
    db = open_with_extension(":memory:");
    run_sql(
        db,
        "SELECT ecs_config('sync', 'manual'); SELECT ecs_spawn() FROM generate_series(1, 3000)");
    for (const char *name = "abc"; *name; name++)
        run_sql(
            db,
            "CREATE VIRTUAL TABLE %c USING component(n INT, f FLOAT32, word TEXT, data BLOB,"
            " foe ENTITY, x INT INDEXED, y TEXT INDEXED);"
            "INSERT INTO %c SELECT value, iif(r = 1, -9223372036854775808, r), r / 2.0,"
            " CASE r %% 9 WHEN 0 THEN NULL WHEN 1 THEN r WHEN 2 THEN r || '.0' WHEN 3 THEN 'W' || r"
            " ELSE 'w' || (r - 1) END, iif(r %% 5, CAST(r AS BLOB), NULL), nullif(r, 0), r %% 7, r "
            "%% 11"
            " FROM (SELECT value, CAST(ecs_random(value, '%c') * 90 AS INT) AS r"
            "       FROM generate_series(1, 3000, 25));"
            "CREATE TABLE plain_%c AS SELECT * FROM %c",
            *name, *name, *name, *name, *name);
}

static void close_twins(void)
{
    close_database(db);
}

TestSuite(automatic_index, .init = open_with_twins, .fini = close_twins, .timeout = 300);

static void expect_same_join(const char *join, const char *condition)
{
    static const char query[] = "SELECT count(*), total(p.entity * 4096 + q.entity) "
                                "FROM %sa p %s JOIN %sb q ON %s";
    char *expected =
        sqlite3_mprintf("%s", query_text(db, query, "plain_", join, "plain_", condition));
    const char *found = query_text(db, query, "", join, "", condition);
    cr_expect_str_eq(found, expected, "%s ON %s gave %s, not %s", join, condition, found, expected);
    sqlite3_free(expected);
}

Test(automatic_index, joins_agree_with_ordinary_tables)
{
    static const char *const columns[] = {"n", "f", "word", "data", "foe", "x", "y"};
    static const char *const forms[] = {"q.%s = p.%s",
                                        "q.%s IS p.%s",
                                        "q.%s = +p.%s",
                                        "q.%s = p.%s * 1.0",
                                        "q.%s = p.%s COLLATE NOCASE",
                                        "q.%s = p.%s AND q.x = p.x",
                                        "q.%s IS p.%s AND q.y = p.y AND q.x = p.x",
                                        "q.%s = p.%s AND q.x IN (1, 2, 3) AND q.f < 30"};
    for (size_t f = 0; f < sizeof forms / sizeof *forms; f++) {
        for (size_t pair = 0; pair < 49; pair++) {
            char condition[100];
            sqlite3_snprintf(sizeof condition, condition, forms[f], columns[pair / 7],
                             columns[pair % 7]);
            expect_same_join(pair % 2 ? "LEFT" : "CROSS", condition);
        }
    }
}

static void expect_linear(const char *sql)
{
    sqlite3_stmt *statement = NULL;
    cr_assert_eq(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(db));
    cr_assert_eq(sqlite3_step(statement), SQLITE_ROW, "%s", sqlite3_errmsg(db));
    cr_expect_eq(sqlite3_column_int(statement, 0), 3000, "%s", sql);
    int steps = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 0);
    cr_expect_lt(steps, 3000 * 100, "%s took %d steps", sql, steps);
    sqlite3_finalize(statement);
}

static void fill_with_distinct_rows(void)
{
    for (const char *name = "abc"; *name; name++)
        run_sql(db,
                "REPLACE INTO %c SELECT value, value, 0, 'w' || value, CAST(value AS BLOB), NULL,"
                " value %% 55, value / 55 FROM generate_series(1, 3000)",
                *name);
}

Test(automatic_index, joins_and_correlated_subqueries_are_linear)
{
    fill_with_distinct_rows();
    run_sql(db, "CREATE VIRTUAL TABLE kind USING template(b)");
    expect_linear("SELECT count(*) FROM a JOIN b USING (word)");
    expect_linear("SELECT count(*) FROM a LEFT JOIN b ON b.data IS a.data");
    expect_linear("SELECT count(*) FROM a JOIN b USING (x, y)");
    expect_linear("SELECT count(*) FROM a, c, b WHERE a.word = b.word AND b.data = c.data");
    expect_linear("SELECT count(*) FROM a JOIN b ON a.word = lower(b.word) AND a.f = b.f");
    expect_linear("SELECT count(*) FROM a JOIN b ON lower(a.word) = b.word AND a.f = b.f");
    expect_linear("SELECT sum((SELECT count(*) FROM b WHERE b.word = a.word)) FROM a");
    expect_linear("SELECT count(ecs_spawn('kind')) FROM a CROSS JOIN b USING (word)");
    expect_linear("SELECT count(ecs_destroy(b.entity)) FROM a CROSS JOIN b USING (word)");
}

Test(automatic_index, a_search_follows_the_tables_of_its_arguments_and_leads_the_others)
{
    fill_with_distinct_rows();
    run_sql(db, "CREATE VIRTUAL TABLE line USING spatial(b(n, f))");
    expect_linear("SELECT count(*) FROM a JOIN b USING (entity) "
                  "JOIN ecs_within('line', a.f, b.n, b.f) w JOIN c ON c.entity = w.entity");
    expect_linear("SELECT count(*) FROM a JOIN b USING (entity) "
                  "JOIN ecs_nearest('line', 1, a.n, b.f) w JOIN c ON c.entity = w.entity");
    expect_rows(db, "3",
                "SELECT count(w.entity) FROM a CROSS JOIN c LEFT JOIN "
                "ecs_within('line', 1, a.n, a.f) w ON w.entity = c.entity WHERE a.entity = 9");
}

Test(automatic_index, a_running_join_sees_what_is_written_under_it)
{
    fill_with_distinct_rows();
    sqlite3_stmt *join = NULL;
    cr_assert_eq(sqlite3_prepare_v2(db, "SELECT a.n, b.entity FROM a CROSS JOIN b USING (word)", -1,
                                    &join, NULL),
                 SQLITE_OK);
    for (int n = 1; n <= 3000; n++) {
        bool swaps = n % 100 == 50;
        if (swaps)
            run_sql(db, "UPDATE b SET word = iif(n = 1, 'w%d', 'gone') WHERE n IN (1, %d)", n, n);
        cr_assert_eq(sqlite3_step(join), SQLITE_ROW);
        cr_assert(sqlite3_column_int(join, 0) == n &&
                  sqlite3_column_int(join, 1) == (swaps ? 1 : n));
    }
    sqlite3_finalize(join);
}

Test(automatic_index, one_on_indexed_fields_outlasts_statements_and_follows_every_change)
{
    static const char *const changes[] = {
        "UPDATE b SET x = 1, y = '1' WHERE entity = 7",
        "SELECT ecs_exec('UPDATE b SET x = 1 WHERE entity = 57')",
        "BEGIN; DELETE FROM b WHERE entity = 7",
        "ROLLBACK",
        "SELECT ecs_spawn(NULL, '{\"b\": {\"x\": 1, \"y\": \"1\"}}')",
        "SELECT ecs_rewind('start')"};
    static const char *const found[] = {"7,56",    "7,56,57",      "56,57",
                                        "7,56,57", "7,56,57,3001", "56"};
    fill_with_distinct_rows();
    run_sql(db, "SELECT ecs_checkpoint('start')");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        run_sql(db, "SELECT count(*) FROM a CROSS JOIN b USING (x, y)");
        run_sql(db, "%s", changes[i]);
        expect_rows(db, found[i], "SELECT group_concat(entity) FROM b WHERE x = 1 AND y = '1'");
    }
}
