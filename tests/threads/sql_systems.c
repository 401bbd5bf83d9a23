/* Runs native SQL systems on several threads: split into morsels, and concurrently with each other
 * and with a C system. */
#include "sqecs_sqlite.h"
#include "threads.h"

#include <pthread.h>

static const char sql_game[] =
    "CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);"
    "CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);"
    "CREATE VIRTUAL TABLE heat USING component(level REAL);"
    "CREATE VIRTUAL TABLE age USING component(ticks INT);"
    "CREATE VIRTUAL TABLE fuel USING component(litres REAL);"
    "CREATE VIRTUAL TABLE tower USING component(threat REAL, mark ENTITY);"
    "CREATE VIRTUAL TABLE near USING spatial(position(x, y));"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)"
    "  INSERT INTO position SELECT ecs_spawn(), i, -i FROM n;"
    "INSERT INTO velocity SELECT entity, 1, entity % 7 FROM position WHERE entity % 3;"
    "INSERT INTO heat SELECT entity, entity FROM position;"
    "INSERT INTO age SELECT entity, entity % 50 FROM position WHERE entity % 5;"
    "INSERT INTO fuel SELECT entity, 100 FROM velocity;"
    "INSERT INTO tower SELECT entity, 0, entity + 1 FROM position WHERE entity < 900;"
    "INSERT INTO ecs_systems(name, priority, sql) VALUES"
    "  ('aim', 1, 'UPDATE fuel SET litres = litres + coalesce("
    "              (SELECT ticks FROM age WHERE entity = 12001 - fuel.entity), 0)'),"
    "  ('watch', 10, 'UPDATE tower SET (threat, mark) = (SELECT n.distance, n.entity"
    "                 FROM ecs_within(''near'', 30, p.x, p.y) n ORDER BY n.entity % 7, 2 LIMIT 1)"
    "                 FROM position p WHERE p.entity = tower.entity AND tower.entity % 9'),"
    "  ('move', 1, 'UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt"
    "               FROM velocity v WHERE v.entity = position.entity'),"
    "  ('cool', 2, 'UPDATE heat SET level = level * 0.5 + ecs_random(entity)'),"
    "  ('grow', 4, 'UPDATE age SET ticks = ticks + 1 WHERE ticks % 11 <> 3'),"
    "  ('steer', 5, 'UPDATE velocity SET dx = dx + h.level / 1000"
    "                FROM heat h WHERE h.entity = velocity.entity'),"
    "  ('flock', 7, 'UPDATE velocity SET dy = coalesce((SELECT avg(q.x / (1 + n.distance))"
    "                FROM ecs_within(''near'', 9, p.x, p.y) n JOIN position q USING (entity)), 0) "
    "/ 1e4"
    "                FROM position p WHERE p.entity = velocity.entity'),"
    "  ('rank', 8, 'UPDATE heat SET level = level + r.share FROM (SELECT entity, sum(sin(x) * "
    "cos(y))"
    "               OVER (PARTITION BY ticks ORDER BY entity % 9) AS share"
    "               FROM age JOIN position USING (entity)) r WHERE r.entity = heat.entity'),"
    "  ('pair', 9, 'UPDATE age SET ticks = ticks - (SELECT count(DISTINCT t.entity % 3) > 2"
    "               FROM ecs_nearest(''near'', 3, age.entity, -age.entity) n, ecs_tree(n.entity) t"
    "               LEFT JOIN generate_series(1, n.entity % 3)) WHERE entity % 4 = 0'),"
    "  ('die', 6, 'DELETE FROM ecs_entities WHERE entity IN"
    "              (SELECT entity FROM age WHERE ticks > 52)');";

static sqecs_status burn(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        ((double *)columns[0])[i] -=
            sqecs_random(sqecs_batch_world(batch), (int64_t)sqecs_batch_entities(batch)[i]);
    return SQECS_OK;
}

static bool play_on(sqlite3 *db, int64_t threads, uint64_t *hash)
{
    sqecs_world *world = NULL;
    DEMAND(sqecs_sqlite_world(db, NULL, &world) == SQECS_OK);
    DEMAND(sqecs_config_set(world, SQECS_THREADS, threads) == SQECS_OK);
    DEMAND(sqlite3_exec(db, sql_game, NULL, NULL, NULL) == SQLITE_OK);
    sqecs_system_desc burning = {.name = "burn",
                                 .terms = {{sqecs_component_find(world, "fuel"), SQECS_WRITE}},
                                 .callback = burn,
                                 .priority = 3,
                                 .parallel = true};
    DEMAND(sqecs_system_define(world, &burning) == SQECS_OK);
    DEMAND(sqlite3_exec(db, "SELECT ecs_tick(0.25, 10)", NULL, NULL, NULL) == SQLITE_OK);
    sqecs_system_stats stats = {0};
    DEMAND(sqecs_system_statistics(world, "cool", &stats) == SQECS_OK);
    DEMAND(stats.runs == 10);
    DEMAND(sqlite3_exec(db,
                        "SELECT ecs_fail(statement) FROM ecs_profile WHERE fallbacks OR engine NOT "
                        "IN ('native', 'c')",
                        NULL, NULL, NULL) == SQLITE_OK);
    DEMAND(sqecs_world_entities(world) < 12000 && sqecs_check(world) == SQECS_OK);
    DEMAND(sqecs_hash(world, hash) == SQECS_OK);
    return true;
}

/* Plays the game, and returns the final hash, or 0 on failure. */
static uint64_t play_sql(int64_t threads)
{
    sqlite3 *db = NULL;
    uint64_t hash = 0;
    if (sqlite3_open(":memory:", &db) != SQLITE_OK || !play_on(db, threads, &hash))
        printf("%s\n", sqlite3_errmsg(db));
    return sqlite3_close(db) == SQLITE_OK ? hash : 0;
}

bool sql_systems_reach_one_hash_on_any_threads(void)
{
    uint64_t alone = play_sql(1);
    DEMAND(alone != 0);
    DEMAND(play_sql(2) == alone);
    DEMAND(play_sql(5) == alone);
    return true;
}

static void *play_sql_alone(void *hash)
{
    *(uint64_t *)hash = play_sql(1);
    return NULL;
}

bool two_connections_on_two_threads_share_nothing(void)
{
    pthread_t thread;
    uint64_t theirs = 0;
    DEMAND(sqlite3_initialize() == SQLITE_OK);
    DEMAND(pthread_create(&thread, NULL, play_sql_alone, &theirs) == 0);
    uint64_t ours = play_sql(1);
    pthread_join(thread, NULL);
    DEMAND(ours != 0 && ours == theirs);
    return true;
}
