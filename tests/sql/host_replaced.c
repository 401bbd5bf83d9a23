/* The world follows a database that is replaced or edited under it, and loses no row unnoticed. */
#include "support/database.h"

TestSuite(host_replaced, .init = enter_scratch_folder, .timeout = 120);

static void deserialize_from(sqlite3 *db, const char *sql)
{
    sqlite3 *source = open_with_extension(":memory:");
    run_sql(source, "%s", sql);
    sqlite3_int64 size = 0;
    unsigned char *image = sqlite3_serialize(source, "main", &size, 0);
    close_database(source);
    cr_assert_eq(
        sqlite3_deserialize(db, "main", image, size, size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE),
        SQLITE_OK);
}

/* The images have one schema version. Each is first used in another way. */
static void deserialize_one_after_another(void)
{
    static const char *const first_uses[] = {
        "SELECT n FROM tally", "SELECT ecs_alive(1)",    "SELECT ecs_tick(1)",
        "SELECT ecs_reload()", "UPDATE tally SET n = n", "SELECT * FROM ecs_entities"};
    sqlite3 *db = open_with_extension(":memory:");
    for (int i = 0; i < 18; i++) {
        char sql[400];
        deserialize_from(db, sqlite3_snprintf(sizeof sql, sql,
                                              "CREATE VIRTUAL TABLE tally USING component(n INT);"
                                              "CREATE VIRTUAL TABLE idle USING component;"
                                              "INSERT INTO tally VALUES (ecs_spawn(), %d)",
                                              i));
        run_sql(db, "%s", first_uses[i % 6]);
        run_sql(db, "SELECT ecs_spawn(NULL, '{\"tally\": {\"n\": 100}}'); SELECT * FROM idle;"
                    "SELECT ecs_exec('UPDATE tally SET n = abs(n) + (SELECT count(*) FROM "
                    "ecs_entities)')");
        cr_assert_eq(query_integer(db, "SELECT sum(n) + entities FROM tally, ecs_world"), i + 106);
    }
    close_database(db);
}

Test(host_replaced, each_image_brings_its_world)
{
    deserialize_one_after_another();
}

/* Gives back the block that was freed last, as malloc tends to and a sanitizer does not. */
static sqlite3_mem_methods plain_memory;
static void *freed_blocks[4096];

static void *allocate_again(int size)
{
    size = plain_memory.xRoundup(size);
    void **freed = size < 4096 ? &freed_blocks[size] : NULL;
    void *block = freed ? *freed : NULL;
    if (!block)
        return plain_memory.xMalloc(size);
    *freed = *(void **)block;
    return block;
}

static void keep_for_reuse(void *block)
{
    int size = plain_memory.xSize(block);
    if (size >= 4096) {
        plain_memory.xFree(block);
        return;
    }
    *(void **)block = freed_blocks[size];
    freed_blocks[size] = block;
}

Test(host_replaced, also_where_it_gets_the_address_of_the_last)
{
    cr_assert_eq(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain_memory), SQLITE_OK);
    sqlite3_mem_methods reusing = plain_memory;
    reusing.xMalloc = allocate_again;
    reusing.xFree = keep_for_reuse;
    cr_assert_eq(sqlite3_config(SQLITE_CONFIG_MALLOC, &reusing), SQLITE_OK);
    deserialize_one_after_another();
}

Test(host_replaced, an_image_with_other_tables_and_no_state_holds_a_new_world)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "SELECT ecs_config('sync', 'manual'); CREATE VIRTUAL TABLE old USING component;"
                "INSERT INTO old VALUES (ecs_spawn())");
    deserialize_from(db, "SELECT ecs_config('sync', 'manual');"
                         "CREATE VIRTUAL TABLE new USING component");
    expect_rows(db, "0\nnew", "SELECT ecs_alive(1); SELECT name FROM ecs_components");
    close_database(db);
}

Test(host_replaced, connections_to_one_database_in_memory_see_each_others_commits)
{
    sqlite3 *one = open_with_extension("file:/x?vfs=memdb");
    sqlite3 *other = open_with_extension("file:/x?vfs=memdb");
    run_sql(one, "SELECT ecs_spawn()");
    expect_rows(other, "1", "SELECT ecs_alive(1)");
    run_sql(one, "SELECT ecs_destroy(1)");
    expect_rows(other, "0", "SELECT ecs_alive(1)");
    close_database(one);
    close_database(other);
}

static sqlite3 *open_with_a_unit(void)
{
    sqlite3 *db = open_with_extension("game.db");
    run_sql(db, "CREATE VIRTUAL TABLE unit USING component(hp INT DEFAULT 1);"
                "INSERT INTO unit VALUES (ecs_spawn(), 7)");
    return db;
}

static void edit_declarations(sqlite3 *db, const char *from, const char *to)
{
    run_sql(db,
            "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, %Q, %Q);"
            "PRAGMA schema_version = %lld; PRAGMA writable_schema = RESET",
            from, to, query_integer(db, "PRAGMA schema_version") + 1);
}

Test(host_replaced, stored_rows_follow_a_declaration_that_was_edited_or_it_is_refused)
{
    sqlite3 *db = open_with_a_unit();
    sqlite3 *tool = open_without_extension("game.db");
    edit_declarations(tool, "DEFAULT 1", "DEFAULT 2");
    expect_rows(db, "7\n2", "INSERT INTO unit(entity) VALUES (ecs_spawn()); SELECT hp FROM unit");
    edit_declarations(tool, "hp INT", "mp INT");
    expect_failure(db, "unit, hp", "SELECT * FROM unit");
    expect_failure(db, "unit, hp", "SELECT ecs_spawn()");
    edit_declarations(tool, "mp INT", "hp INT");
    expect_rows(db, "7\n2", "SELECT hp FROM unit");
    close_database(tool);
    close_database(db);
}

Test(host_replaced, unwritten_rows_stay_until_they_are_given_up)
{
    sqlite3 *db = open_with_a_unit();
    run_sql(db, "SELECT ecs_config('sync', 'manual'); UPDATE unit SET hp = 8");
    edit_declarations(db, "DEFAULT 1", "DEFAULT 2");
    expect_failure(db, "sqlite_schema, unit, ecs_save, ecs_reload", "SELECT * FROM unit");
    run_sql(db, "SELECT ecs_save('kept.db'); SELECT ecs_reload()");
    expect_rows(db, "7\n1\n8",
                "SELECT hp FROM unit; SELECT ecs_load('kept.db'); SELECT hp FROM unit");
    close_database(db);
}

Test(host_replaced, transient_rows_follow_another_connections_alter)
{
    sqlite3 *db = open_with_a_unit();
    sqlite3 *other = open_with_extension("game.db");
    run_sql(db, "CREATE VIRTUAL TABLE sprite USING component(handle INT, transient=true);"
                "INSERT INTO sprite VALUES (1, 300)");
    run_sql(other, "SELECT ecs_alter('sprite', 'handle INT, layer INT DEFAULT 2, transient=true')");
    expect_rows(db, "1|300|2", "SELECT * FROM sprite");
    run_sql(other, "SELECT ecs_alter('sprite', 'handle INT8, layer INT, transient=true')");
    expect_failure(db, "sprite, 300, ecs_reload", "SELECT * FROM sprite");
    expect_rows(db, "0\n0|7",
                "SELECT ecs_reload(); SELECT (SELECT count(*) FROM sprite), hp FROM unit");
    close_database(other);
    close_database(db);
}
