/* Lookups in relations and grids take the short way, and find what an ordinary table finds. */
#include "base/compiler.h"
#include "support/database.h"

#include <string.h>

static sqlite3 *db;

static void open_with_operands(void)
{
    db = open_with_extension(":memory:");
    run_sql(db, "CREATE TABLE other(i INT, t TEXT, n);"
                "INSERT INTO other VALUES (1, '1', 1.0), (2, 'a', '1'), (NULL, '1.0', 1),"
                " (1, 'A', x'61'), (0, '2', 'a')");
}

static void close_checked(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(relations_lookups, .init = open_with_operands, .fini = close_checked, .timeout = 300);

/* The tables `ours` and `plain` must give the same rows for a SELECT from `%s`. `ours` is read by
 * SQLite, and then through a query table. */
static void expect_like_plain(const char *select, const char *condition)
{
    char *on_ours = sqlite3_mprintf(select, "ours AS it", condition);
    char *expected =
        sqlite3_mprintf("%s", query_text(db, select, "plain AS it NOT INDEXED", condition));
    const char *found = query_text(db, "%s", on_ours);
    cr_expect_str_eq(found, expected, "%s gave\n%s\nand not\n%s", on_ours, found, expected);
    run_sql(db, "CREATE VIRTUAL TABLE temp.compiled USING query(%s)", on_ours);
    found = query_text(db, "SELECT * FROM compiled");
    cr_expect_str_eq(found, expected, "natively, %s gave\n%s\nand not\n%s", on_ours, found,
                     expected);
    run_sql(db, "DROP TABLE compiled");
    sqlite3_free(expected);
    sqlite3_free(on_ours);
}

static void expect_condition_like_plain(const char *format, const char *column, const char *other)
{
    char *condition = sqlite3_mprintf(format, column, other);
    expect_like_plain("SELECT count(*), total(id * id) FROM %s WHERE %s", condition);
    sqlite3_free(condition);
}

/* Compares `column` with values of every type. `rest` is empty, or more terms that end in AND. */
static void try_operands(const char *rest, const char *column)
{
    static const char *const values[] = {"1",
                                         "1.0",
                                         "1.5",
                                         "-0.5",
                                         "'1'",
                                         "' 1'",
                                         "'a'",
                                         "x'61'",
                                         "NULL",
                                         "-1e999",
                                         "1e19",
                                         "-0.0",
                                         "4294967297",
                                         "CAST(1 AS INT)",
                                         "'A' COLLATE NOCASE",
                                         "'a ' COLLATE RTRIM"};
    static const char *const comparisons[] = {"%s = %s", "%s IS %s", "%s < %s", "%s >= %s",
                                              "%s IN (2, %s, 2.0)"};
    char *left = sqlite3_mprintf("%s %s", rest, column);
    for (size_t c = 0; c < SQE_COUNT_OF(comparisons); c++)
        for (size_t v = 0; v < SQE_COUNT_OF(values); v++)
            expect_condition_like_plain(comparisons[c], left, values[v]);
    for (const char *name = "itn"; *name; name++) {
        char *on = sqlite3_mprintf("%s = other.%c", left, *name);
        expect_like_plain("SELECT count(*), total(id * id) FROM other LEFT JOIN %s ON %s", on);
        sqlite3_free(on);
    }
    sqlite3_free(left);
}

static void try_subqueries(const char *column)
{
    expect_condition_like_plain("%s IN (SELECT %s FROM other)", column, "i");
    expect_condition_like_plain("%s IN (SELECT %s FROM other)", column, "t");
    expect_condition_like_plain("%s IN (SELECT %s FROM other)", column, "n");
}

static void declare_both(const char *columns, const char *rows)
{
    run_sql(db,
            "DROP TABLE IF EXISTS ours; DROP TABLE IF EXISTS plain;"
            "CREATE VIRTUAL TABLE ours USING relation(%s); CREATE TABLE plain(%s);"
            "INSERT INTO ours %s; INSERT INTO plain SELECT * FROM ours",
            columns, columns, rows);
}

Test(relations_lookups, a_key_of_any_type_finds_what_an_ordinary_one_does)
{
    static const char *const tables[][2] = {
        {"k INT PRIMARY KEY, id INT", "VALUES (2, 1), (1, 2), (-1, 3), (0, 4), (4294967297, 5)"},
        {"k REAL PRIMARY KEY, id INT", "VALUES (2, 1), (1, 2), (1.5, 3), (0, 4), (-1e999, 5)"},
        {"k TEXT PRIMARY KEY, id INT",
         "VALUES ('a', 1), ('A', 2), ('1', 3), ('1.0', 4), ('a ', 5), ('2', 6), ('', 7)"},
        {"k BLOB PRIMARY KEY, id INT", "VALUES (x'61', 1), (x'31', 2), (x'', 3)"}};
    for (size_t i = 0; i < SQE_COUNT_OF(tables); i++) {
        declare_both(tables[i][0], tables[i][1]);
        try_operands("", "k");
        try_subqueries("k");
    }
}

Test(relations_lookups, so_does_each_part_of_a_key)
{
    declare_both("a INT, b TEXT, id INT, PRIMARY KEY (a, b)",
                 "VALUES (1, 'a', 1), (1, 'A', 2), (1, '1', 3), (1, '1.0', 4), (2, 'a', 5),"
                 " (0, 'a', 6), (1, '2', 7)");
    try_operands("", "a");
    try_operands("b = 'a' AND", "a");
    try_operands("a = 1 AND", "b");
    try_subqueries("a = 1 AND b");
    run_sql(db, "SELECT ecs_alter('ours', 'a INT, b TEXT, id INT, PRIMARY KEY (b, a)')");
    try_operands("", "b");
    try_subqueries("a = 1 AND b");
}

Test(relations_lookups, so_do_the_axes_and_fields_of_a_grid)
{
    run_sql(db, "CREATE VIRTUAL TABLE ours USING grid(x(4), y(3), z(2), id INT,"
                " v INT INDEXED DEFAULT 1);"
                "UPDATE ours SET id = rowid, v = rowid %% 3 WHERE rowid %% 5 > 1;"
                "CREATE TABLE plain AS SELECT * FROM ours");
    try_operands("", "y");
    try_operands("y = 1 AND z = 0 AND", "x");
    try_operands("x BETWEEN 0.5 AND 2.5 AND y > 0 AND", "z");
    try_operands("", "v");
    try_operands("x > 1 AND", "v");
    try_subqueries("y = 1 AND z = 0 AND x");
    try_subqueries("v");
}

Test(relations_lookups, order_by_is_obeyed_whatever_the_plan)
{
    static const char *const conditions[] = {
        "1 ORDER BY a, b",
        "1 ORDER BY a DESC, b DESC",
        "1 ORDER BY a, b DESC",
        "1 ORDER BY b, a",
        "1 ORDER BY a, b COLLATE NOCASE, id",
        "a < 3 ORDER BY a DESC, b DESC LIMIT 4 OFFSET 1",
        "a IN (2, 0) AND b IN ('b', 'A') ORDER BY a DESC, b DESC",
        "v = 1 ORDER BY a DESC, b DESC",
        "v IN (2, 1) ORDER BY a, b",
        "v = 1 OR a = 2 ORDER BY a, b"};
    declare_both("a INT, b TEXT, v INT, id INT, PRIMARY KEY (a, b)",
                 "SELECT value * 7 % 4, substr('bAaBc', value % 5 + 1, 1), value % 3, value"
                 " FROM numbers WHERE value <= 20");
    run_sql(db, "SELECT ecs_alter('ours', 'a INT, b TEXT, v INT INDEXED, id INT,"
                " PRIMARY KEY (a, b)')");
    for (size_t i = 0; i < SQE_COUNT_OF(conditions); i++)
        expect_like_plain("SELECT id FROM %s WHERE %s", conditions[i]);

    run_sql(db, "DROP TABLE ours; DROP TABLE plain;"
                "CREATE VIRTUAL TABLE ours USING grid(b(5), a(4), v INT INDEXED, id INT);"
                "UPDATE ours SET v = rowid %% 3, id = rowid;"
                "CREATE TABLE plain AS SELECT * FROM ours");
    for (size_t i = 0; i < SQE_COUNT_OF(conditions); i++)
        expect_like_plain("SELECT id FROM %s WHERE %s", conditions[i]);
}

static void expect_in_plan(bool expected, const char *words, const char *select)
{
    const char *plan = query_text(db, "EXPLAIN QUERY PLAN %s", select);
    cr_expect_eq(strstr(plan, words) != NULL, expected, "%s has the plan %s", select, plan);
}

/* A scan is the plan number 0. */
Test(relations_lookups, keys_indexes_and_entities_need_no_scan)
{
    static const char *const lookups[] = {
        "SELECT * FROM item WHERE id = 3",
        "SELECT * FROM item WHERE rowid = 3",
        "SELECT * FROM item WHERE id IN (3, 4)",
        "SELECT * FROM item WHERE name = 'axe'",
        "SELECT * FROM word WHERE k IN ('a', 'b')",
        "SELECT * FROM bag WHERE slot = 'belt' AND owner = 1",
        "SELECT * FROM bag WHERE owner = 1",
        "SELECT * FROM other CROSS JOIN bag ON giver = i",
        "UPDATE bag SET giver = NULL WHERE owner = 1 AND slot = 'belt'",
        "DELETE FROM word WHERE k = 'a'",
        "SELECT * FROM other JOIN tile ON x = i AND y = i + 1"};
    run_sql(db, "CREATE VIRTUAL TABLE item USING relation(id INT PRIMARY KEY, name TEXT INDEXED);"
                "CREATE VIRTUAL TABLE word USING relation(k TEXT PRIMARY KEY);"
                "CREATE VIRTUAL TABLE bag USING relation(owner ENTITY, slot TEXT, giver ENTITY,"
                " PRIMARY KEY (owner, slot));"
                "CREATE VIRTUAL TABLE tile USING grid(x(9), y(9), wall BOOL)");
    for (size_t i = 0; i < SQE_COUNT_OF(lookups); i++)
        expect_in_plan(false, "INDEX 0:", lookups[i]);
    expect_in_plan(true, "INDEX 0:", "SELECT * FROM bag WHERE slot = 'belt'");
    expect_in_plan(true, "INDEX 0:", "SELECT * FROM word WHERE k = 'a' COLLATE NOCASE");

    expect_in_plan(false, "B-TREE", "SELECT * FROM item ORDER BY id DESC");
    expect_in_plan(false, "B-TREE", "SELECT owner, count(*) FROM bag GROUP BY owner");
    expect_in_plan(false, "B-TREE", "SELECT * FROM tile WHERE x < 5 ORDER BY y, x");
    expect_in_plan(true, "B-TREE", "SELECT * FROM tile ORDER BY x, y");
}
