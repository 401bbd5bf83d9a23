/* Lookups and filters find what an ordinary table finds, and joins take the short way. */
#include "support/database.h"

#include <stdlib.h>
#include <string.h>

TestSuite(planner, .timeout = 300);

static int64_t steps_of(sqlite3_stmt *statement)
{
    while (sqlite3_step(statement) == SQLITE_ROW)
        continue;
    cr_assert_eq(sqlite3_reset(statement), SQLITE_OK);
    return sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 1);
}

static sqlite3_stmt *prepared(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    cr_assert_eq(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(db));
    return statement;
}

static void expect_steps_below(sqlite3 *db, int64_t limit, const char *sql)
{
    sqlite3_stmt *statement = prepared(db, sql);
    int64_t steps = steps_of(statement);
    cr_expect_lt(steps, limit, "%s took %lld steps", sql, (long long)steps);
    sqlite3_finalize(statement);
}

static sqlite3 *open_with_three_tables(void)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE many USING component(v INT, team INT INDEXED, foe ENTITY);"
                "CREATE VIRTUAL TABLE some USING component(v INT);"
                "CREATE VIRTUAL TABLE few USING component(v INT, tracked=true)");
    return db;
}

static void fill_three_tables(sqlite3 *db)
{
    run_sql(db, "INSERT INTO many SELECT ecs_spawn(), value, value, NULL FROM numbers;"
                "UPDATE many SET foe = 1001 - entity;"
                "INSERT INTO some SELECT entity, v FROM many WHERE v <= 500;"
                "INSERT INTO few SELECT entity, v FROM many WHERE v <= 3");
}

Test(planner, joins_start_from_the_smallest_table)
{
    sqlite3 *db = open_with_three_tables();
    fill_three_tables(db);
    expect_steps_below(db, 100,
                       "SELECT * FROM many JOIN some USING (entity) JOIN few USING (entity)");
    expect_steps_below(db, 100, "SELECT * FROM many m JOIN few f ON m.team = f.v");
    expect_steps_below(db, 100, "SELECT * FROM many m JOIN few f ON m.foe = f.entity");
    expect_steps_below(db, 100, "SELECT * FROM many WHERE entity IN (SELECT entity FROM few)");
    expect_steps_below(db, 100, "SELECT * FROM many JOIN ecs_changed('few') USING (entity)");
    expect_steps_below(db, 200, "SELECT * FROM few JOIN ecs_entity_components USING (entity)");
    expect_steps_below(db, 100, "SELECT * FROM many WHERE entity BETWEEN 7 AND 9");
    expect_steps_below(db, 100, "SELECT * FROM many WHERE v > 997");
    close_database(db);
}

Test(planner, joins_prepared_on_empty_tables_stay_linear)
{
    sqlite3 *db = open_with_three_tables();
    sqlite3_stmt *statements[] = {
        prepared(db, "SELECT * FROM many JOIN some USING (entity)"),
        prepared(db, "SELECT * FROM some s, many m WHERE m.team = s.v"),
        prepared(db, "UPDATE many SET v = s.v FROM some s WHERE s.entity = many.entity")};
    fill_three_tables(db);
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        cr_expect_lt(steps_of(statements[i]), 40000, "%s", sqlite3_sql(statements[i]));
        sqlite3_finalize(statements[i]);
    }
    close_database(db);
}

static void expect_same_rows(sqlite3 *db, const char *condition)
{
    static const char query[] = "SELECT count(*), total(entity & 4095) FROM %s WHERE %s";
    char *expected = sqlite3_mprintf("%s", query_text(db, query, "plain", condition));
    const char *found = query_text(db, query, "thing", condition);
    cr_expect_str_eq(found, expected, "WHERE %s gave %s, not %s", condition, found, expected);
    sqlite3_free(expected);
}

Test(planner, filters_and_indexes_agree_with_an_ordinary_table)
{
    static const char *const columns[] = {"entity", "i8",  "u8", "i16", "u16", "i32", "u32",
                                          "flag",   "big", "f",  "d",   "key", "word"};
    static const char *const operators[] = {"=", "<>", "<", "<=", ">", ">=", "IS"};
    static const char *const values[] = {"0",
                                         "1",
                                         "-3",
                                         "2.5",
                                         "7.0",
                                         "0.1",
                                         "'7'",
                                         "'x'",
                                         "x'07'",
                                         "NULL",
                                         "9e999",
                                         "-9e999",
                                         "4294967297",
                                         "9007199254740992",
                                         "9007199254740993",
                                         "9007199254740992.0",
                                         "CAST(7 AS INT)",
                                         "'W3' COLLATE NOCASE"};
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db,
            "CREATE VIRTUAL TABLE thing USING component(i8 INT8, u8 UINT8, i16 INT16, u16 UINT16,"
            " i32 INT32, u32 UINT32, flag BOOL, big INT, f FLOAT32, d REAL, key INT INDEXED,"
            " word TEXT INDEXED);"
            "SELECT ecs_spawn() FROM numbers, (SELECT 1 UNION SELECT 2);"
            "DELETE FROM ecs_entities WHERE entity < 50; SELECT ecs_spawn() FROM numbers LIMIT 9;"
            "INSERT INTO thing SELECT entity, n - 5, n * 20, n - 5, n, n - 5, n * 4e8, n %% 2,"
            " 9007199254740990 + n, n / 10.0, iif(n = 9, 9e999, n / 2.0), n,"
            " CASE n WHEN 0 THEN NULL WHEN 1 THEN '7.0' WHEN 2 THEN '7' ELSE 'w' || n END"
            " FROM (SELECT entity, entity %% 10 AS n FROM ecs_entities WHERE entity %% 7 < 2);"
            "CREATE TABLE plain AS SELECT * FROM thing");
    for (size_t c = 0; c < sizeof columns / sizeof *columns; c++) {
        for (size_t v = 0; v < sizeof values / sizeof *values; v++) {
            char condition[200];
            for (size_t o = 0; o < sizeof operators / sizeof *operators; o++)
                expect_same_rows(db, sqlite3_snprintf(sizeof condition, condition, "%s %s %s",
                                                      columns[c], operators[o], values[v]));
            expect_same_rows(db, sqlite3_snprintf(sizeof condition, condition, "%s IN (%s, 1, 1)",
                                                  columns[c], values[v]));
            expect_same_rows(db, sqlite3_snprintf(sizeof condition, condition,
                                                  "u16 <> 3 AND i8 > -4 AND %s BETWEEN 0.5 AND %s",
                                                  columns[c], values[v]));
        }
    }
    close_database(db);
}

Test(planner, of_two_indexes_the_finer_is_used)
{
    sqlite3 *db = open_with_three_tables();
    fill_three_tables(db);
    run_sql(db, "UPDATE many SET team = 1");
    expect_steps_below(db, 100,
                       "SELECT * FROM few f LEFT JOIN many m ON team = 1 AND foe = f.entity");
    run_sql(db, "UPDATE many SET team = v - 1, foe = 1");
    expect_steps_below(db, 100,
                       "SELECT * FROM few f LEFT JOIN many m ON foe = f.entity AND team = 1");
    run_sql(db, "UPDATE many SET team = -9223372036854775808 WHERE entity = 7");
    expect_rows(db, "7", "SELECT entity FROM many WHERE team = -9223372036854775808.0");
    close_database(db);
}

Test(planner, a_table_function_in_an_inner_loop_is_listed_once)
{
    sqlite3 *db = open_with_three_tables();
    fill_three_tables(db);
    run_sql(db, "UPDATE ecs_entities SET parent = 1 WHERE entity BETWEEN 2 AND 400;"
                "CREATE VIRTUAL TABLE line USING spatial(many(v, team), few(v))");
    expect_steps_below(db, 30000, "SELECT * FROM many LEFT JOIN ecs_tree(1) USING (entity)");
    expect_rows(
        db, "1000|400|399",
        "SELECT count(*), count(depth), sum(depth) FROM many LEFT JOIN ecs_tree(1) USING (entity)");
    expect_rows(
        db, "1|0\n2|0\n3|0",
        "SELECT f.entity, depth FROM few f LEFT JOIN ecs_tree(f.entity) t ON t.entity = f.entity");
    expect_rows(db, "1",
                "SELECT (SELECT count(*) FROM many LEFT JOIN ecs_overlaps('line') ON a = entity "
                "WHERE b NOT NULL OR entity < 0) = "
                "(SELECT count(*) FROM ecs_overlaps('line'))");
    close_database(db);
}

Test(planner, rows_of_entity_components_keep_their_identity)
{
    sqlite3 *db = open_with_three_tables();
    fill_three_tables(db);
    expect_rows(db, "1|few\n2|few",
                "SELECT * FROM ecs_entity_components WHERE "
                "(entity = 1 AND component = 'few') OR (entity = 2 AND component LIKE 'few')");
    expect_rows(
        db, "1503|9",
        "SELECT count(*), count(v) FROM few RIGHT JOIN ecs_entity_components USING (entity)");
    close_database(db);
}
