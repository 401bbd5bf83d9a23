/* ecs_help lists all that the extension adds, and its examples run. */
#include "support/database.h"

static const char help_world[] =
    "CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);"
    "CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);"
    "CREATE VIRTUAL TABLE health USING component(hp INT, tracked=true);"
    "CREATE VIRTUAL TABLE body USING component(radius REAL DEFAULT 1);"
    "CREATE VIRTUAL TABLE rock USING template(position, body);"
    "CREATE VIRTUAL TABLE bodies USING spatial(position(x, y), body(radius));"
    "INSERT INTO position SELECT ecs_spawn(), value, 0 FROM numbers WHERE value <= 3;"
    "INSERT INTO health SELECT entity, 10 FROM position;"
    "SELECT ecs_checkpoint('start');"
    "INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + :dt')";

Test(help, examples_run_and_use_what_they_describe, .timeout = 120)
{
    enter_scratch_folder();
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "%s", help_world);
    expect_rows(db, "",
                "SELECT name FROM ecs_help WHERE NOT instr(example, name) "
                "OR NOT instr(usage, name) OR summary NOT GLOB '*?.'");
    int64_t count = query_integer(db, "SELECT count(*) FROM ecs_help");
    cr_assert_gt(count, 40);
    for (int64_t i = 1; i <= count; i++)
        run_sql(db, "%s", query_text(db, "SELECT example FROM ecs_help WHERE rowid = %lld", i));
    close_database(db);
}

Test(help, lacks_only_the_names_that_are_not_for_sql, .timeout = 120)
{
    sqlite3 *db = open_with_extension(":memory:");
    expect_rows(db, "ecs_delivered\necs_plugin\necs_sentinel\necs_transaction",
                "SELECT name FROM pragma_function_list WHERE name GLOB 'ecs_*' "
                "UNION SELECT name FROM pragma_module_list WHERE name GLOB 'ecs_*' "
                "EXCEPT SELECT name FROM ecs_help");
    close_database(db);
}
