/* A game with the inspector on it: a ball that falls for a minute of the game's time.
 *
 *     make deps install-inspector
 *     cc inspected.c -lsqecs-inspector $(pkg-config --cflags --libs sqlite-ecs) -lmicrohttpd */
#include <sqecs_inspector.h>
#include <sqecs_sqlite.h>

#include <stdio.h>

static const char rules[] =
    "CREATE VIRTUAL TABLE position USING component(x REAL, y REAL);"
    "INSERT INTO ecs_systems(name, sql) VALUES ('fall', 'UPDATE position SET y = y + :dt');"
    "INSERT INTO position(entity) VALUES (ecs_spawn());";

static void show_frame(void)
{
    fflush(stdout);
    sqlite3_sleep(16);
}

static void play(sqecs_world *world)
{
    sqecs_inspector *inspector = NULL;
    if (sqecs_inspector_start(world, NULL, &inspector) == SQECS_OK)
        puts(sqecs_inspector_address(inspector));
    while (sqecs_world_time(world) < 60) {
        if (sqecs_inspector_poll(inspector) && sqecs_tick(world, 1.0 / 60, 1) != SQECS_OK)
            sqecs_inspector_pause(inspector, sqecs_message(world));
        show_frame();
    }
    sqecs_inspector_stop(inspector);
}

int main(void)
{
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    bool is_ready = sqlite3_open(":memory:", &db) == SQLITE_OK &&
                    sqecs_sqlite_world(db, NULL, &world) == SQECS_OK &&
                    sqlite3_exec(db, rules, NULL, NULL, NULL) == SQLITE_OK;
    if (is_ready)
        play(world);
    else
        puts(sqlite3_errmsg(db));
    sqlite3_close(db);
    return !is_ready;
}
