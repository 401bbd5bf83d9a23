/* The model's scheduler. Every duration in the test is a multiple of a quarter second, so
 * floating-point sums are exact. */
#include "model/oracle.h"

#include <stdlib.h>
#include <string.h>

/* Models change tracking: stamps the changes to `health` with the current run, and starts the next
 * run. */
static const char next_run[] =
    "INSERT INTO removals SELECT entity, added, run FROM stamps, ecs_world"
    "  WHERE entity NOT IN (SELECT entity FROM health);"
    "DELETE FROM stamps WHERE entity NOT IN (SELECT entity FROM health);"
    "INSERT INTO stamps SELECT health.*, run, run FROM health, ecs_world WHERE true"
    "  ON CONFLICT DO UPDATE SET hp = excluded.hp, team = excluded.team, changed = excluded.changed"
    "  WHERE (hp, team) != (excluded.hp, excluded.team);"
    "UPDATE ecs_world SET run = run + 1";

static const char drop_consumed_events[] =
    "DELETE FROM hit WHERE NOT EXISTS (SELECT 1 FROM ecs_systems"
    "  WHERE enabled AND name IN ('hurt', 'score') AND seen <= hit.run);"
    "DELETE FROM removals WHERE NOT EXISTS (SELECT 1 FROM ecs_systems"
    "  WHERE enabled AND seen <= removed)";

static double real_of(sqlite3 *oracle, const char *column, const char *table, const char *name)
{
    return strtod(must(oracle, "SELECT %s FROM %s WHERE name = %Q", column, table, name), NULL);
}

static bool run_system(sqlite3 *oracle, const char *name, double dt)
{
    const game_system *system = game_systems;
    while (strcmp(system->name, name) != 0)
        system++;
    must(oracle,
         "%s; DELETE FROM running;"
         "INSERT INTO running SELECT %f, seen, run, NOT include_disabled"
         "  FROM ecs_systems, ecs_world WHERE name = %Q;"
         "UPDATE ecs_systems SET seen = run FROM ecs_world WHERE name = %Q",
         next_run, dt, name, name);
    return oracle_accepts(oracle, system->oracle_sql);
}

/* Adds `*dt` to the timer of a system or phase, and returns how many fixed steps are due. `*dt`
 * becomes the length of one step. */
static int advance_timer(sqlite3 *oracle, const char *table, const char *name, double *dt)
{
    double interval = real_of(oracle, "interval", table, name);
    if (interval == 0)
        return 1;
    double elapsed = real_of(oracle, "elapsed", table, name) + *dt;
    int steps = (int)(elapsed / interval);
    must(oracle, "UPDATE %s SET elapsed = %f WHERE name = %Q", table, elapsed - steps * interval,
         name);
    *dt = interval;
    return steps;
}

static bool run_if_due(sqlite3 *oracle, const char *name, double dt)
{
    if (real_of(oracle, "every", "ecs_systems", name) > 1) {
        must(oracle,
             "UPDATE ecs_systems SET elapsed = elapsed + %f, waited = waited + 1 WHERE name = %Q",
             dt, name);
        if (real_of(oracle, "waited < every", "ecs_systems", name) > 0)
            return true;
        dt = real_of(oracle, "elapsed", "ecs_systems", name);
        must(oracle, "UPDATE ecs_systems SET elapsed = 0, waited = 0 WHERE name = %Q", name);
    }
    for (int steps = advance_timer(oracle, "ecs_systems", name, &dt); steps > 0; steps--)
        if (!run_system(oracle, name, dt))
            return false;
    return true;
}

static const char *nth_system(sqlite3 *oracle, const char *phase, int n)
{
    return must(oracle,
                "SELECT name FROM ecs_systems WHERE enabled AND phase = %Q "
                "ORDER BY priority LIMIT 1 OFFSET %d",
                phase, n);
}

/* The timer of a phase without systems stands still. */
static bool run_phase(sqlite3 *oracle, const char *phase, double dt)
{
    if (!must_integer(oracle, "SELECT count(*) FROM ecs_systems WHERE phase = %Q", phase))
        return true;
    for (int steps = advance_timer(oracle, "ecs_phases", phase, &dt); steps > 0; steps--) {
        const char *name = NULL;
        for (int n = 0; *(name = nth_system(oracle, phase, n)); n++)
            if (!run_if_due(oracle, name, dt))
                return false;
    }
    return true;
}

bool oracle_tick(sqlite3 *oracle, const char *dt, const char *count)
{
    static const char *const phases[] = {"input", "update", "physics", "render"};
    for (long ticks = strtol(count, NULL, 10); ticks > 0; ticks--) {
        must(oracle,
             "%s; UPDATE ecs_world SET tick = tick + 1, time = time + %s, tick_run = run; %s",
             next_run, dt, drop_consumed_events);
        for (size_t i = 0; i < COUNT_OF(phases); i++)
            if (!run_phase(oracle, phases[i], strtod(dt, NULL)))
                return false;
    }
    return true;
}

bool oracle_run(sqlite3 *oracle, const char *name, const char *dt)
{
    return must_integer(oracle, "SELECT count(*) FROM ecs_systems WHERE name = %Q", name) &&
           run_system(oracle, name, strtod(dt, NULL));
}
