/* Each limit on definitions can be reached but not exceeded, and a world at the limit can be saved
 * and read back. */
#include "limits/caps.h"

TestSuite(definitions, .init = set_up_with_caps);

Test(definitions, tables)
{
    run_sql(db, "BEGIN; %z; COMMIT",
            repeated("CREATE VIRTUAL TABLE c%d USING component(x INT DEFAULT %d)", ";", 4093));
    run_sql(db, "INSERT INTO c4093(entity) VALUES (ecs_spawn())");
    expect_refusal("4096 tables, three", "CREATE VIRTUAL TABLE one_more USING component");
    expect_round_trip();
    expect_rows(db, "1|4093", "SELECT * FROM c4093");
    run_sql(db, "DROP TABLE c1; CREATE VIRTUAL TABLE one_more USING component");
}

Test(definitions, fields)
{
    run_sql(db, "CREATE VIRTUAL TABLE wide USING component(%z)",
            repeated("f%d INT DEFAULT %d", ", ", 1000));
    run_sql(db, "INSERT INTO wide(entity) VALUES (ecs_spawn());"
                "SELECT ecs_exec('UPDATE wide SET f1000 = f1000 + f999')");
    expect_refusal("wider, 1000 fields", "CREATE VIRTUAL TABLE wider USING component(%z)",
                   repeated("f%d INT", ", ", 1001));
    expect_refusal("1000 fields", "SELECT ecs_alter('wide', '%z')",
                   repeated("f%d INT", ", ", 1000000));
    expect_round_trip();
    expect_rows(db, "1999|1999", "SELECT f1000, ecs_json(entity) ->> '$.wide.f1000' FROM wide");
}

Test(definitions, columns_of_a_template)
{
    run_sql(db, "CREATE VIRTUAL TABLE a USING component(%z)", repeated("f%d INT8", ", ", 1000));
    run_sql(db, "CREATE VIRTUAL TABLE b USING component(%z)", repeated("f%d INT8", ", ", 999));
    run_sql(db, "CREATE VIRTUAL TABLE c USING component(f INT8);"
                "CREATE VIRTUAL TABLE widest USING template(a, b);"
                "INSERT INTO widest(b_f999) VALUES (7)");
    expect_refusal("wider, columns", "CREATE VIRTUAL TABLE wider USING template(widest, c)");
    expect_round_trip();
    expect_rows(db, "7", "SELECT b_f999 FROM widest");
}

Test(definitions, row_size_and_alignment)
{
    run_sql(db, "CREATE VIRTUAL TABLE big USING component(b BYTES(16384), align=256);"
                "INSERT INTO big SELECT ecs_spawn(), randomblob(16384) FROM numbers");
    expect_refusal("16384 bytes", "CREATE VIRTUAL TABLE t USING component(b BYTES(16384), c BOOL)");
    expect_refusal("16384 bytes", "CREATE VIRTUAL TABLE t USING singleton(b BYTES(999999999))");
    expect_refusal("16384 bytes", "CREATE VIRTUAL TABLE t USING event(a INT, size=999999992)");
    expect_refusal("number of bytes", "CREATE VIRTUAL TABLE t USING event(b BYTES(4294967297))");
    expect_refusal("alignment, 256", "CREATE VIRTUAL TABLE t USING component(a INT, align=512)");
    expect_round_trip();
}

Test(definitions, systems_and_phases)
{
    run_sql(db, "CREATE VIRTUAL TABLE game USING singleton(n INT)");
    run_sql(db, "INSERT INTO ecs_phases(name, priority) SELECT 'p' || value, value FROM " SERIES,
            4093);
    run_sql(db,
            "INSERT INTO ecs_systems(name, phase, sql) SELECT 's' || value,"
            "  'p' || min(value, 4093), 'UPDATE game SET n = n + 1' FROM " SERIES,
            4096);
    expect_refusal("4096 phases", "INSERT INTO ecs_phases(name, priority) VALUES ('more', 1)");
    expect_refusal("4096 systems", "INSERT INTO ecs_systems(name, sql) VALUES ('s', 'SELECT 1')");
    expect_round_trip();
    expect_rows(db, "1\n4096", "SELECT ecs_tick(1); SELECT n FROM game");
}

Test(definitions, length_of_sql)
{
    static const char store[] = "INSERT INTO ecs_systems(name, sql) "
                                "VALUES ('long', printf('%%-*s', %d, 'SELECT 1'))";
    expect_refusal("1000000 bytes", store, 1000001);
    expect_refusal("1000000 bytes", "SELECT ecs_exec(printf('%%-50000000s', 'SELECT 1'))");
    run_sql(db, store, 1000000);
    expect_round_trip();
}

Test(definitions, statements_of_a_system)
{
    run_sql(db, "CREATE VIRTUAL TABLE game USING singleton(n INT)");
    run_sql(db, "INSERT INTO ecs_systems(name, sql) VALUES ('many', '%z')",
            repeated("UPDATE game SET n = n + 1", ";", 10000));
    expect_rows(db, "1\n10000", "SELECT ecs_tick(1); SELECT n FROM game");
}

static void store_sum(int terms)
{
    run_sql(db, "DELETE FROM ecs_systems; UPDATE c SET x = 1");
    run_sql(db, "INSERT INTO ecs_systems(name, sql) VALUES ('sum', 'UPDATE c SET x = %z')",
            repeated("x", " + ", terms));
    run_sql(db, "SELECT ecs_tick(1)");
    cr_expect_eq(query_integer(db, "SELECT CAST(x AS INT) FROM c"), terms);
}

Test(definitions, nesting_of_sql)
{
    run_sql(db, "CREATE VIRTUAL TABLE c USING component(x REAL);"
                "INSERT INTO c VALUES (ecs_spawn(), 1)");
    store_sum(100);
    expect_rows(db, "native", "SELECT engine FROM ecs_systems");
    store_sum(900);
    expect_rows(db, "sqlite|1", "SELECT engine, detail LIKE '%%nested%%' FROM ecs_explain('sum')");
    expect_refusal("depth 1000", "SELECT ecs_exec('UPDATE c SET x = %z')",
                   repeated("x", " + ", 200000));
    /* SQLite's versions word this differently. */
    expect_refusal("ecs_exec", "SELECT ecs_exec('UPDATE c SET x = %z x %z')",
                   repeated("-(", "", 300000), repeated(")", "", 300000));
    expect_refusal("literal", "SELECT ecs_alter('c', 'x REAL DEFAULT %z 1')",
                   repeated("(", "", 1000000));
}
