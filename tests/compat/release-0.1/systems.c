/* The descriptors of queries, systems, phases, observers and jobs mean what they meant. */
#include "program.h"

#include <string.h>

enum {
    OWN,
    SEEN,
    NEEDED,
    BARRED,
    MAYBE,
    EXTRA,
    TABLES
};

static sqecs_component tables[TABLES];

/* 1 is the parent of 2, which is disabled, and alone matches the query below. */
static void fill_world(sqecs_world *world)
{
    static const char *const names[] = {"own", "seen", "needed", "barred", "maybe", "extra"};
    static const sqecs_field field = {"n", SQECS_INT64, 0, 0, 0};
    for (int i = 0; i < TABLES; i++) {
        sqecs_component_desc desc = {0, names[i], 8, 0, &field, 1, .tracked = i == OWN};
        OK(sqecs_component_define(world, &desc, &tables[i]));
    }
    OK(sqecs_exec(world,
                  "INSERT INTO ecs_entities VALUES (1, NULL, NULL, 1), (2, NULL, 1, 0),"
                  "  (3, NULL, NULL, 1);"
                  "INSERT INTO own SELECT entity, 0 FROM ecs_entities;"
                  "INSERT INTO seen SELECT entity, entity * 10 FROM ecs_entities;"
                  "INSERT INTO needed VALUES (2, 0), (3, 0); INSERT INTO barred VALUES (3, 0);"
                  "INSERT INTO extra VALUES (2, 5)",
                  NULL));
}

static sqecs_status combine(sqecs_batch *batch, size_t count, void *const *columns, void *calls)
{
    ++*(int *)calls;
    EXPECT(count == 1 && sqecs_batch_entities(batch)[0] == 2 && !columns[MAYBE]);
    *(int64_t *)columns[OWN] = *(int64_t *)columns[SEEN] + *(int64_t *)columns[TABLES];
    ++*(int64_t *)columns[EXTRA];
    return SQECS_OK;
}

static void check_query(sqlite3 *db, sqecs_world *world)
{
    int calls = 0;
    sqecs_query_desc query = {.terms = {{tables[OWN], SQECS_WRITE},
                                        {tables[SEEN], SQECS_READ},
                                        {tables[NEEDED], SQECS_REQUIRE},
                                        {tables[BARRED], SQECS_EXCLUDE},
                                        {tables[MAYBE], SQECS_OPTIONAL},
                                        {tables[EXTRA], SQECS_OPTIONAL_WRITE},
                                        {tables[SEEN], SQECS_PARENT}},
                              .callback = combine,
                              .context = &calls,
                              .include_disabled = true};
    OK(sqecs_query(world, &query));
    EXPECT(calls == 1);
    EXPECT(
        sql_gives(db, "SELECT own.n || ' ' || extra.n FROM own JOIN extra USING (entity)", "30 6"));
}

static sqecs_status try_to_spawn(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *status)
{
    (void)count;
    (void)columns;
    sqecs_entity entity = 0;
    *(sqecs_status *)status = sqecs_spawn(sqecs_batch_world(batch), &entity);
    return SQECS_OK;
}

static void check_schedule(sqlite3 *db, sqecs_world *world)
{
    sqecs_status spawned = SQECS_OK;
    OK(sqecs_phase_define(world, &(sqecs_phase_desc){0, "late", 350, 0.5}));
    OK(sqecs_system_define(world, &(sqecs_system_desc){.name = "c",
                                                       .terms = {{tables[EXTRA], SQECS_READ}},
                                                       .callback = try_to_spawn,
                                                       .context = &spawned,
                                                       .phase = "late",
                                                       .every = 2,
                                                       .include_disabled = true,
                                                       .parallel = true}));
    OK(sqecs_system_define(world, &(sqecs_system_desc){.name = "sql",
                                                       .sql = "UPDATE seen SET n = n + 1",
                                                       .priority = -3,
                                                       .interval = 0.25,
                                                       .disabled = true}));
    EXPECT(sql_gives(db, "SELECT priority || ' ' || interval FROM ecs_phases WHERE name = 'late'",
                     "350 0.5"));
    EXPECT(sql_gives(db,
                     "SELECT group_concat(json_array(phase, priority, interval, every, enabled, "
                     "include_disabled)) FROM (SELECT * FROM ecs_systems ORDER BY name)",
                     "[\"late\",0,null,2,1,1],[\"update\",-3,0.25,1,0,0]"));
    OK(sqecs_system_enable(world, "sql", true));
    OK(sqecs_tick(world, 0.5, 2));
    EXPECT(spawned != SQECS_OK); /* as the system is parallel */

    sqecs_system_stats stats = {0};
    OK(sqecs_system_statistics(world, "sql", &stats));
    EXPECT(!strcmp(stats.engine, "native") && stats.runs == 4 && stats.rows == 8);
    EXPECT(stats.seconds >= 0 && stats.seconds < 1000);
}

#define OBSERVER(name, digit)                                                               \
    static void name(sqecs_world *world, sqecs_entity entity, const void *row, void *heard) \
    {                                                                                       \
        EXPECT(sqecs_alive(world, entity) && row);                                          \
        *(int *)heard = *(int *)heard * 10 + (digit);                                       \
    }

OBSERVER(on_add, 1)
OBSERVER(on_set, 2)
OBSERVER(on_remove, 3)

static sqecs_status keep_first(sqecs_world *world, sqecs_entity entity, void *kept)
{
    (void)world;
    if (!*(sqecs_entity *)kept)
        *(sqecs_entity *)kept = entity;
    return SQECS_OK;
}

static void check_changes(sqecs_world *world)
{
    int heard = 0;
    sqecs_entity fresh = 0, found[3] = {0};
    sqecs_observer_desc observer = {0, tables[OWN], on_add, on_set, on_remove, &heard};
    OK(sqecs_observe(world, &observer));
    OK(sqecs_spawn(world, &fresh));
    OK(sqecs_add(world, fresh, tables[OWN], NULL));
    OK(sqecs_set(world, 1, tables[OWN], &(int64_t){9}));
    OK(sqecs_remove(world, 3, tables[OWN]));
    OK(sqecs_unobserve(world, &observer));
    OK(sqecs_each_change(world, tables[OWN], SQECS_ADDED, keep_first, &found[0]));
    OK(sqecs_each_change(world, tables[OWN], SQECS_CHANGED, keep_first, &found[1]));
    OK(sqecs_each_change(world, tables[OWN], SQECS_REMOVED, keep_first, &found[2]));
    EXPECT(heard == 123 && found[0] == fresh && found[1] == 1 && found[2] == 3);
}

static void run_in_turn(void *runs, size_t count, sqecs_task_fn task, void *argument)
{
    ++*(int *)runs;
    for (size_t i = 0; i < count; i++)
        task(argument, i);
}

static sqecs_status work_hard(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        for (int64_t round = 0; round < 20; round++)
            ((int64_t *)columns[0])[i] += sqecs_random(sqecs_batch_world(batch), round) < 1;
    return SQECS_OK;
}

static void check_jobs(sqlite3 *db, sqecs_world *world)
{
    enum {
        WORKERS = 50000
    };
    static sqecs_entity entities[WORKERS];
    int runs = 0;
    OK(sqecs_spawn_many(world, 0, WORKERS, entities));
    OK(sqecs_add_many(world, WORKERS, entities, tables[MAYBE], NULL));
    OK(sqecs_config_set(world, SQECS_THREADS, 2));
    OK(sqecs_set_jobs(world, &(sqecs_jobs_desc){0, run_in_turn, &runs}));
    OK(sqecs_query(world, &(sqecs_query_desc){.terms = {{tables[MAYBE], SQECS_WRITE}},
                                              .callback = work_hard,
                                              .parallel = true}));
    OK(sqecs_set_jobs(world, NULL));
    EXPECT(runs > 0 && sql_gives(db, "SELECT sum(n) FROM maybe", "1000000"));
}

void check_systems(sqlite3 *db, sqecs_world *world)
{
    fill_world(world);
    check_query(db, world);
    check_schedule(db, world);
    check_changes(world);
    check_jobs(db, world);
}
