/* How the files here were made, once, by running this program in this folder. */
#include <sqecs_sqlite.h>

#include <stdio.h>
#include <stdlib.h>

static void run(sqlite3 *db, const char *sql)
{
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK)
        return;
    puts(sqlite3_errmsg(db));
    exit(1);
}

static void spawn_with(sqecs_world *world, const char *first, const char *second)
{
    sqecs_spawn_part parts[] = {{.component = sqecs_component_find(world, first)},
                                {.component = sqecs_component_find(world, second)}};
    if (sqecs_spawn_with(world, parts, 2, 3, NULL) != SQECS_OK)
        exit(1);
}

static int write_diff(void *unused, int count, char **values, char **names)
{
    (void)unused, (void)count, (void)names;
    FILE *file = fopen("diff.hex", "w");
    return !file || (fprintf(file, "%s\n", values[0]) < 0) + fclose(file);
}

int main(void)
{
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    sqlite3_open("host.db", &db);
    run(db, "PRAGMA page_size = 512");
    if (sqecs_sqlite_world(db, NULL, &world) != SQECS_OK)
        return 1;
    run(db, "SELECT ecs_load('../../format-2/snapshot.db');"
            "INSERT INTO ecs_systems(name, enabled, sql) VALUES "
            "('late', 0, 'UPDATE game SET changes = 1000 + (SELECT count(*) FROM hit)');"
            "SELECT ecs_tick(0.25); INSERT INTO hit VALUES (1, 2, 'fresh');"
            "UPDATE ecs_systems SET enabled = 1 WHERE name = 'late'");
    spawn_with(world, "position", "odd");
    run(db, "SELECT ecs_sync(), ecs_save('snapshot.db'); VACUUM; SELECT ecs_checkpoint('saved'); "
            "BEGIN");
    spawn_with(world, "position", "odd");
    spawn_with(world, "health", "aim");
    run(db, "SELECT ecs_tick(0.25); UPDATE tile SET height = 1 WHERE x = 2 AND y = 2");
    int code = sqlite3_exec(db, "SELECT hex(ecs_diff('saved'))", write_diff, NULL, NULL);
    run(db, "ROLLBACK");
    sqlite3_close(db);
    sqlite3_open("snapshot.db", &db);
    run(db, "PRAGMA page_size = 512; VACUUM");
    return sqlite3_close(db) + code;
}
