/* The limits on a relation's key, and the cost of keeping many rows in key order. Work that is
 * quadratic in the rows would exceed the cap on time. */
#include "limits/caps.h"

TestSuite(relations, .init = set_up_with_caps);

enum {
    MILLION = 1000000
};

Test(relations, fields_of_a_key)
{
    static const char create[] = "CREATE VIRTUAL TABLE %s USING relation(%z, PRIMARY KEY (%z))";
    run_sql(db, create, "r", repeated("f%d INT DEFAULT %d", ", ", 17), repeated("f%d", ", ", 16));
    run_sql(db, "INSERT INTO r(f16) VALUES (2), (1)");
    expect_refusal("UNIQUE, r.f1", "INSERT INTO r(f16, f17) VALUES (3, 0), (2, 0)");
    expect_refusal("PRIMARY KEY, 16 fields", create, "wider", repeated("f%d INT", ", ", 17),
                   repeated("f%d", ", ", 17));
    expect_refusal("PRIMARY KEY, 16 fields", "SELECT ecs_alter('r', '%z, PRIMARY KEY (%z)')",
                   repeated("f%d INT", ", ", 17), repeated("f%d", ", ", 100000));
    expect_round_trip();
    expect_rows(db, "1\n2", "SELECT f16 FROM r");
    expect_rows(db, "17", "SELECT f17 FROM r WHERE %z AND f16 = 2",
                repeated("f%d = %d", " AND ", 15));
}

Test(relations, the_highest_key)
{
    static const char *const ranges[][4] = {
        {"INTEGER", "-9223372036854775808", "9223372036854775807", "9223372036854775808"},
        {"UINT32", "0", "4294967295", "4294967296"},
        {"INT8", "-128", "127", "-129"}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        const char *const *range = ranges[i];
        run_sql(db,
                "DROP TABLE IF EXISTS r; CREATE VIRTUAL TABLE r USING relation(id %s PRIMARY KEY);"
                "INSERT INTO r VALUES (%s - 1), (%s)",
                range[0], range[2], range[1]);
        expect_refusal("r.id, highest key", "INSERT INTO r VALUES (NULL), (NULL)");
        expect_refusal("r.id, highest key", "SELECT ecs_exec('INSERT INTO r SELECT NULL FROM r')");
        expect_refusal("r.id", "INSERT INTO r VALUES (1), (%s)", range[3]);
        expect_refusal("r.id", "SELECT ecs_exec('UPDATE r SET id = id + 2')");
        run_sql(db, "INSERT INTO r DEFAULT VALUES");
        expect_rows(db, range[2], "SELECT max(id) FROM r");
        expect_rows(db, range[1], "SELECT rowid FROM r WHERE id = %s", range[1]);
    }
    expect_round_trip();
}

/* Fills `r` with the keys from 1 to `count`, in the order that `key` gives them for each `value`.
 */
static void insert_keys(const char *key, int count)
{
    run_sql(db, "BEGIN; CREATE VIRTUAL TABLE r USING relation(id INT PRIMARY KEY)");
    run_sql(db, "INSERT INTO r SELECT %s FROM " SERIES, key, count);
    expect_rows(db, "1\n2\n3", "SELECT id FROM r LIMIT 3");
    cr_expect_eq(query_integer(db, "SELECT id FROM r LIMIT 1 OFFSET %d", count - 1), count);
}

/* Runs one statement `count` times, and expects each run to change one row. */
static void repeat_statement(const char *sql, int count)
{
    sqlite3_stmt *statement = NULL;
    int changes = 0;
    cr_assert_eq(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    for (int i = 0; i < count && sqlite3_step(statement) == SQLITE_DONE; i++)
        changes += sqlite3_changes(db);
    cr_expect_eq(changes, count, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(statement);
}

Test(relations, keys_in_reverse_order)
{
    insert_keys("1000001 - value", MILLION);
    run_sql(db, "DELETE FROM r WHERE id < 999999");
    expect_rows(db, "999999\n1000000\nok", "SELECT * FROM r; SELECT ecs_check()");
}

Test(relations, keys_in_scattered_order)
{
    insert_keys("1 + value * 618031 % 1000000", MILLION);
    run_sql(db, "SELECT ecs_exec('DELETE FROM r WHERE id < 999999')");
    expect_rows(db, "999999\n1000000\nok", "SELECT * FROM r; SELECT ecs_check()");
}

Test(relations, taking_one_row_at_a_time_from_either_end)
{
    insert_keys("value", MILLION);
    repeat_statement("DELETE FROM r WHERE id = (SELECT min(id) FROM r)", MILLION / 2);
    repeat_statement("DELETE FROM r WHERE id = (SELECT max(id) FROM r)", MILLION / 20);
    expect_rows(db, "500001|950000|450000|ok",
                "SELECT min(id), max(id), count(*), ecs_check() FROM r");
}

Test(relations, adding_one_row_at_a_time_at_either_end)
{
    insert_keys("value", MILLION);
    repeat_statement("INSERT INTO r SELECT min(id) - 1 FROM r", MILLION / 2);
    repeat_statement("INSERT INTO r SELECT max(id) + 1 FROM r", MILLION / 20);
    expect_rows(db, "-499999|1050000|1550000|ok",
                "SELECT min(id), max(id), count(*), ecs_check() FROM r");
}

Test(relations, a_queue_without_a_key)
{
    run_sql(db, "BEGIN; CREATE VIRTUAL TABLE r USING relation(n INT)");
    run_sql(db, "INSERT INTO r SELECT value FROM " SERIES, MILLION);
    run_sql(db, "DELETE FROM r WHERE n <= 900000");
    repeat_statement("DELETE FROM r WHERE rowid = (SELECT rowid FROM r LIMIT 1)", 99998);
    expect_rows(db, "999999\n1000000\n0", "INSERT INTO r VALUES (0); SELECT * FROM r");
    cr_expect_eq(query_integer(db, "SELECT ecs_check() = 'ok'"), 1);
}
