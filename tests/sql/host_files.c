/* Copies of a host database, what C writes to one, and how much is written. */
#include "support/database.h"

#include <stdlib.h>

TestSuite(host_files, .init = enter_scratch_folder, .timeout = 120);

static sqlite3 *open_orchard(const char *path)
{
    sqlite3 *db = open_with_extension(path);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    run_sql(
        db,
        "CREATE VIRTUAL TABLE tree USING component(apples INT32, kind TEXT);"
        "INSERT INTO tree SELECT ecs_spawn(), value, 'k' || value FROM numbers WHERE value < 5");
    return db;
}

static void copy_database(sqlite3 *to, sqlite3 *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    cr_assert(backup, "%s", sqlite3_errmsg(to));
    cr_assert_eq(sqlite3_backup_step(backup, -1), SQLITE_DONE);
    cr_assert_eq(sqlite3_backup_finish(backup), SQLITE_OK);
}

Test(host_files, a_backup_is_restored_even_over_unwritten_changes)
{
    const char *const paths[] = {":memory:", "live.db"};
    for (size_t i = 0; i < 2; i++) {
        sqlite3 *db = open_orchard(paths[i]);
        sqlite3 *backup = open_without_extension(":memory:");
        sqlite3 *empty = open_without_extension(":memory:");
        copy_database(backup, db);
        run_sql(db, "DROP TABLE tree; CREATE VIRTUAL TABLE stump USING component(v INT);"
                    "SELECT ecs_config('sync', 'manual'); SELECT ecs_spawn()");
        copy_database(db, backup);
        expect_rows(db, "0", "SELECT ecs_alive(5)");
        expect_rows(db, "10|tree", "SELECT sum(apples), name FROM tree, ecs_components");
        copy_database(db, empty);
        expect_rows(db, "0|0",
                    "SELECT entities, (SELECT count(*) FROM ecs_components) FROM ecs_world");
        close_database(empty);
        close_database(backup);
        close_database(db);
    }
}

Test(host_files, a_deserialized_image_brings_its_world)
{
    sqlite3 *source = open_orchard(":memory:");
    sqlite3 *db = open_with_extension(":memory:");
    expect_rows(db, "0", "SELECT ecs_alive(4)");
    sqlite3_int64 size = 0;
    unsigned char *image = sqlite3_serialize(source, "main", &size, 0);
    cr_assert_eq(sqlite3_deserialize(db, "main", image, size, size, SQLITE_DESERIALIZE_FREEONCLOSE),
                 SQLITE_OK);
    expect_rows(db, "1", "SELECT ecs_alive(4)");
    expect_rows(db, "10", "SELECT sum(apples) FROM tree");
    close_database(source);
    close_database(db);
}

Test(host_files, a_read_only_file_is_queried_and_not_changed)
{
    close_database(open_orchard("orchard.db"));
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    cr_assert_eq(sqlite3_open_v2("orchard.db", &db, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    cr_assert_eq(sqecs_sqlite_world(db, NULL, &world), SQECS_OK);
    expect_rows(db, "10|ok|0", "SELECT sum(apples), ecs_check(), ecs_checkpoint('c') FROM tree");
    expect_failure(db, "readonly", "SELECT ecs_spawn()");
    cr_assert_eq(sqecs_world_entities(world), 4);
    close_database(db);
}

Test(host_files, c_writes_wait_for_a_sync_and_c_definitions_bind_again)
{
    typedef struct gappy {
        double hidden;
        int16_t shown;
    } gappy;
    const sqecs_field field = SQECS_FIELD(gappy, shown, SQECS_INT16);
    const sqecs_component_desc table = {
        .name = "gappy", .size = sizeof(gappy), .alignment = 8, .fields = &field, .field_count = 1};
    int runs = 0;
    const sqecs_system_desc system = {
        .name = "slow", .callback = count_run, .context = &runs, .interval = 1};
    for (int opening = 0; opening < 2; opening++) {
        sqlite3 *db = open_with_extension("c.db");
        sqecs_world *world = world_of(db);
        sqecs_component handle = 0;
        sqecs_entity entity = 0;
        assert_ok(world, sqecs_component_define(world, &table, &handle));
        assert_ok(world, sqecs_system_define(world, &system));
        assert_ok(world, sqecs_spawn(world, &entity));
        assert_ok(world, sqecs_add(world, entity, handle, &(gappy){1, (int16_t)(opening - 5)}));
        assert_ok(world, sqecs_tick(world, 0.5, 1));
        assert_ok(world, sqecs_sync(world));
        assert_ok(world, sqecs_destroy(world, entity));
        close_database(db);
        cr_assert_eq(runs, opening);
    }
    sqlite3 *db = open_with_extension("c.db");
    expect_rows(db, "1|-5\n2|-4", "SELECT * FROM gappy");
    close_database(db);
}

Test(host_files, a_commit_writes_only_the_pages_that_changed)
{
    sqlite3 *db = open_with_extension("wide.db");
    run_sql(db, "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE cell USING component(v INT);"
                "INSERT INTO cell SELECT ecs_spawn(), a.value FROM numbers a, numbers b WHERE "
                "b.value <= 50");
    int pages = 0;
    int most = 0;
    sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &most, 1);
    run_sql(db, "SELECT sum(v) FROM cell; UPDATE cell SET v = 0 WHERE 0; SELECT ecs_sync()");
    sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &most, 1);
    cr_assert_eq(pages, 0);
    run_sql(db, "UPDATE cell SET v = -1 WHERE entity = 30000");
    cr_assert_eq(sqlite3_changes(db), 1);
    sqlite3_db_status(db, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &most, 1);
    cr_assert(pages >= 2 && pages <= 6, "%d pages", pages);
    close_database(db);
    db = open_with_extension("wide.db");
    expect_rows(db, "30000", "SELECT entity FROM cell WHERE v < 0");
    close_database(db);
}

Test(host_files, a_large_commit_overwrites_resizes_adds_and_removes_pages)
{
    sqlite3 *db = open_with_extension("wide.db");
    run_sql(db,
            "CREATE VIRTUAL TABLE cell USING component(v INT);"
            "INSERT INTO cell SELECT ecs_spawn(), 1 FROM numbers a, numbers b WHERE b.value <= 40;"
            "BEGIN; UPDATE cell SET v = 2;"
            "DELETE FROM cell WHERE entity = 25000 OR entity BETWEEN 30001 AND 33000;"
            "INSERT INTO cell SELECT ecs_spawn(), 3 FROM numbers a, numbers b WHERE b.value <= 2;"
            "COMMIT");
    close_database(db);
    db = open_with_extension("wide.db");
    expect_rows(db, "2|36999\n3|2000", "SELECT v, count(*) FROM cell GROUP BY v");
    close_database(db);
}

Test(host_files, pages_have_the_documented_bytes)
{
    sqlite3 *db = open_orchard(":memory:");
    run_sql(db, "DELETE FROM tree WHERE entity > 2; UPDATE tree SET apples = -2, kind = NULL WHERE "
                "entity = 2");
    expect_rows(db,
                "020102"
                "01000000036B31"
                "FEFFFFFF00",
                "SELECT hex(data) FROM ecs_store ORDER BY id DESC LIMIT 1");
    close_database(db);
}

static void set_stored_byte(sqlite3 *db, int64_t id, int offset, unsigned char flip)
{
    const char *hex = query_text(db, "SELECT hex(data) FROM ecs_store WHERE id = %lld", id);
    char digits[] = {hex[2 * offset], hex[2 * offset + 1], '\0'};
    run_sql(db, "UPDATE ecs_store SET data = x'%.*s%02X%s' WHERE id = %lld", 2 * offset, hex,
            (unsigned)strtol(digits, NULL, 16) ^ flip, hex + 2 * offset + 2, id);
}

Test(host_files, any_changed_byte_gives_an_error_or_a_sound_world)
{
    sqlite3 *db = open_orchard(":memory:");
    run_sql(db, "CREATE VIRTUAL TABLE graft USING component(onto ENTITY, tracked=true);"
                "CREATE VIRTUAL TABLE sapling USING template(graft);"
                "CREATE VIRTUAL TABLE frost USING event(degrees INT);"
                "INSERT INTO sapling(graft_onto) VALUES (1), (2);"
                "INSERT INTO ecs_systems(name, sql) VALUES ('grow', 'UPDATE tree SET apples = 1');"
                "SELECT ecs_tick(1); SELECT ecs_destroy(1025); SELECT ecs_tick(1);"
                "INSERT INTO frost VALUES (-3); UPDATE ecs_entities SET name = 'a', parent = 2 "
                "WHERE entity = 1");
    int refusals = 0;
    for (int64_t id = 0; id >= 0;
         id = query_integer(db, "SELECT ifnull(min(id), -1) FROM ecs_store WHERE id > %lld", id)) {
        int size = (int)query_integer(db, "SELECT length(data) FROM ecs_store WHERE id = %lld", id);
        for (int i = 0; i < size * 2; i++) {
            set_stored_byte(db, id, i / 2, i % 2 ? 0x81 : 0x02);
            if (sqlite3_exec(db, "SELECT ecs_reload()", NULL, NULL, NULL) == SQLITE_OK)
                expect_rows(db, "ok", "SELECT ecs_check()");
            else
                refusals += message_has_words(sqlite3_errmsg(db), "ecs_store");
            set_stored_byte(db, id, i / 2, i % 2 ? 0x81 : 0x02);
        }
    }
    cr_assert(refusals > 500, "%d", refusals);
    expect_rows(db, "2|4", "SELECT ecs_reload(), count(*) FROM tree");
    close_database(db);
}

Test(host_files, a_constraint_of_an_attached_file_cannot_save)
{
    sqlite3 *db = open_without_extension("trap.db");
    run_sql(db,
            "CREATE TABLE trap(a); PRAGMA writable_schema = ON;"
            "UPDATE sqlite_schema SET sql = 'CREATE TABLE trap(a CHECK (ecs_save(''out.db'')))'");
    close_database(db);
    db = open_with_extension(":memory:");
    expect_failure(db, "unsafe use", "ATTACH 'trap.db' AS other; INSERT INTO trap VALUES (1)");
    expect_failure(db, "no such file", "SELECT ecs_load('out.db')");
    close_database(db);
}
