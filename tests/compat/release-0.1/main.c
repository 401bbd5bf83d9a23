#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int passed, failed;

void expect(bool condition, const char *text, const char *file, int line)
{
    ++*(condition ? &passed : &failed);
    if (!condition)
        printf("%s:%d: %s\n", file, line, text);
}

bool sql_gives(sqlite3 *db, const char *sql, const char *expected)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    sqlite3_step(statement);
    const char *text = (const char *)sqlite3_column_text(statement, 0);
    bool same = text && strcmp(text, expected) == 0;
    if (!same)
        printf("%s\ngave %s\n", sql, text ? text : sqlite3_errmsg(db));
    sqlite3_finalize(statement);
    return same;
}

static void *allocate(void *bytes, size_t size)
{
    *(size_t *)bytes += size;
    return malloc(size);
}

static void release(void *bytes, void *memory, size_t size)
{
    *(size_t *)bytes -= size;
    free(memory);
}

static void check_settings(sqlite3 *db, sqecs_world *world)
{
    OK(sqecs_config_set(world, SQECS_SEED, 7));
    OK(sqecs_config_set(world, SQECS_THREADS, 3));
    OK(sqecs_config_set(world, SQECS_MAX_BYTES, 5000000));
    OK(sqecs_config_set(world, SQECS_NATIVE, 0));
    OK(sqecs_config_set(world, SQECS_SYNC, 0));
    OK(sqecs_config_set(world, SQECS_TRUST, 1));
    EXPECT(sql_gives(db,
                     "SELECT json_array(ecs_config('seed'), ecs_config('threads'), "
                     "ecs_config('max_bytes'), ecs_config('native'), ecs_config('sync'), "
                     "ecs_config('trust'))",
                     "[7,3,5000000,0,\"manual\",1]"));
}

static sqecs_status tick_within(sqecs_world *world, sqecs_entity entity, void *context)
{
    (void)entity;
    (void)context;
    return sqecs_tick(world, 1, 1);
}

static int interrupt(void *context)
{
    (void)context;
    return 1;
}

static void check_statuses(sqlite3 *db, sqecs_world *world)
{
    OK(sqecs_spawn_at(world, 1));
    EXPECT(sqecs_spawn_at(world, 1) == SQECS_CONSTRAINT);
    EXPECT(sqecs_tick(world, -1, 1) == SQECS_INVALID);
    EXPECT(sqecs_rewind(world, "never") == SQECS_NOT_FOUND);
    EXPECT(sqecs_each_in_tree(world, 1, tick_within, NULL) == SQECS_BUSY);
    EXPECT(sqecs_tick(world, 1, INT64_MAX) == SQECS_LIMIT);
    EXPECT(sqecs_load(world, ".", 0, NULL) == SQECS_IO);
    EXPECT(sqecs_fail(world, "mine") == SQECS_FAILED && !strcmp(sqecs_message(world), "mine"));
    sqlite3_progress_handler(db, 1, interrupt, NULL);
    EXPECT(sqecs_exec(world, "SELECT count(*) FROM ecs_help", NULL) == SQECS_INTERRUPTED);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    OK(sqecs_config_set(world, SQECS_MAX_BYTES, 1000000));
    EXPECT(sqecs_spawn_many(world, 0, 100000000, NULL) == SQECS_NOMEM);
}

int main(void)
{
    void (*const checks[])(sqlite3 *, sqecs_world *) = {
        check_plugin_table, check_settings, check_statuses, check_tables, check_systems};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        sqlite3 *db = NULL;
        sqecs_world *world = NULL;
        size_t bytes = 0;
        sqecs_world_desc desc = {sizeof desc, .allocator = {allocate, release, &bytes}};
        sqlite3_open(":memory:", &db);
        OK(sqecs_sqlite_world(db, &desc, &world));
        checks[i](db, world);
        EXPECT(bytes > 0 && bytes == sqecs_world_bytes(world));
        EXPECT(sqlite3_close(db) == SQLITE_OK && bytes == 0);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
