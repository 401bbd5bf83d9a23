/* A game that starts the inspector, and pauses itself after three ticks. */
#include <sqecs_inspector.h>
#include <sqecs_sqlite.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    sqecs_inspector *inspector = NULL;
    sqlite3_open(":memory:", &db);
    bool works = sqecs_sqlite_world(db, NULL, &world) == SQECS_OK &&
                 sqecs_inspector_start(world, &(sqecs_inspector_desc){0, 0, -1, 0}, &inspector) ==
                     SQECS_INVALID &&
                 sqecs_inspector_start(world, &(sqecs_inspector_desc){0, 0, 0.5, 1000},
                                       &inspector) == SQECS_OK;
    for (int frame = 0; works && frame < 10; frame++) {
        if (sqecs_inspector_poll(inspector))
            works = sqecs_tick(world, 1, 1) == SQECS_OK;
        if (sqecs_world_tick(world) == 3)
            sqecs_inspector_pause(inspector, "a breakpoint");
    }
    works = works && sqecs_world_tick(world) == 3 &&
            strstr(sqecs_inspector_address(inspector), "http://127.0.0.1:");
    sqecs_inspector_stop(inspector);
    sqlite3_close(db);
    printf("%d passed, %d failed\n", works, !works);
    return !works;
}
