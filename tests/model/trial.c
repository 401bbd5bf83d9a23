#include "model/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const action *const action_groups[] = {row_actions,      query_actions,  call_actions,
                                              schedule_actions, schema_actions, transaction_actions,
                                              history_actions,  host_actions,   cursor_actions,
                                              relation_actions, grid_actions};

const action *action_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(action_groups); i++)
        for (const action *step = action_groups[i]; step->weight; step++)
            if (index-- == 0)
                return step;
    return NULL;
}

/* Each trial favours some groups of actions and almost ignores others, which reaches rarer states
 * than a uniform mix does. `group_biases` has two bits for each group. */
static int weight_in_trial(uint64_t group_biases, size_t group, const action *step)
{
    static const int factors[] = {1, 4, 4, 20};
    return step->weight * factors[group_biases >> 2 * group & 3];
}

static size_t choose_action(uint64_t group_biases, uint64_t *state)
{
    uint64_t total = 0;
    size_t index = 0;
    size_t chosen = 0;
    for (size_t group = 0; group < COUNT_OF(action_groups); group++)
        for (const action *step = action_groups[group]; step->weight; step++, index++) {
            uint64_t weight = (uint64_t)weight_in_trial(group_biases, group, step);
            total += weight;
            chosen = next_random(state) % total < weight ? index : chosen;
        }
    return chosen;
}

void log_line(const trial *t, const char *line)
{
    if (t->prints_script)
        printf("%s\n", line);
    fflush(stdout);
}

const char *run_logged(trial *t, const char *pattern)
{
    const char *sql = fill(t, pattern);
    log_line(t, text("%s;", sql));
    return must(t->db, "%s", sql);
}

static outcome take_on_world(trial *t, sqlite3 *db, const action *step)
{
    const char *words = fill(t, step->text);
    log_line(t, text(step->call    ? "-- C: %s"
                     : db == t->db ? "%s;"
                                   : "-- second connection: %s;",
                     words));
    if (!step->call)
        return attempt(db, words);
    t->unsynced |= sqlite3_get_autocommit(db) != 0;
    sqecs_status status = step->call(t);
    return (outcome){(int)status, status == SQECS_OK ? "" : text("%s", sqecs_message(t->world))};
}

static outcome take_on_model(trial *t, const action *step)
{
    if (!step->oracle_sql)
        return attempt(t->oracle, fill(t, step->text));
    must(t->oracle, "SAVEPOINT step");
    outcome result = attempt(t->oracle, fill(t, step->oracle_sql));
    if (result.code != SQLITE_OK && result.code != SQLITE_CONSTRAINT)
        fail("the model's own SQL is wrong: %s", result.text);
    must(t->oracle, result.code == SQLITE_OK ? "RELEASE step" : "ROLLBACK TO step; RELEASE step");
    return result;
}

bool take_step(trial *t, sqlite3 *db, const action *step)
{
    outcome real = take_on_world(t, db, step);
    outcome model = take_on_model(t, step);
    if (real.code != SQLITE_OK && model.code == SQLITE_OK)
        fail("only the world refused the last step: %s", real.text);
    if (real.code == SQLITE_OK && model.code != SQLITE_OK)
        fail("only the model refused the last step: %s", model.text);
    if (real.code != SQLITE_OK)
        log_line(t, text("--! %s", real.text));
    else if (step->is_query)
        must_equal("the last step", real.text, model.text);
    if (sqlite3_get_autocommit(t->db) != sqlite3_get_autocommit(t->oracle))
        fail("only one of the world and the model is in a transaction");
    t->unsynced |= !sqecs_config_get(t->world, SQECS_SYNC);
    return real.code == SQLITE_OK;
}

static void define_in_c(trial *t, const char *name)
{
    const char *row = text("FROM ecs_systems WHERE name = %Q", name);
    sqecs_system_desc desc = {.name = name,
                              .phase = must(t->oracle, "SELECT phase %s", row),
                              .priority = must_integer(t->oracle, "SELECT priority %s", row),
                              .interval = strtod(must(t->oracle, "SELECT interval %s", row), NULL),
                              .every = must_integer(t->oracle, "SELECT every %s", row),
                              .include_disabled =
                                  must_integer(t->oracle, "SELECT include_disabled %s", row) != 0};
    must_succeed(t->world, game_define_in_c(t->world, desc));
}

static size_t world_bytes;

static void *allocate_counted(void *context, size_t size)
{
    (void)context;
    world_bytes += size;
    return malloc(size);
}

static void release_counted(void *context, void *memory, size_t size)
{
    (void)context;
    world_bytes -= size;
    free(memory);
}

sqlite3 *open_world(const char *path, sqecs_world **world)
{
    static const sqecs_world_desc desc = {.allocator = {allocate_counted, release_counted, NULL}};
    sqlite3 *db = open_with_world(path, &desc, world);
    must(db, "PRAGMA synchronous = OFF");
    return db;
}

void connect_host(trial *t)
{
    t->db = open_world(t->path, &t->world);
    if (!sqecs_component_find(t->world, "game"))
        run_logged(t, text("BEGIN;\n%s;\nCOMMIT", game_schema()));
    for (int i = GAME_SQL_SYSTEMS; i < GAME_SYSTEMS; i++)
        define_in_c(t, game_systems[i].name);
    if (t->observed)
        must_succeed(t->world, game_observe(t->world, &t->observer_failures));
    t->unsynced = true;
}

static void start_trial(trial *t, uint64_t *state)
{
    t->path = next_random(state) % 4 ? "host.db" : ":memory:";
    t->observed = next_random(state) % 2;
    t->large_world = next_random(state) % 8 == 0;
    t->oracle = oracle_open();
    for (int i = GAME_SQL_SYSTEMS; i < GAME_SYSTEMS; i++)
        must(t->oracle, "INSERT INTO ecs_systems(name, phase, priority) VALUES (%Q, 'update', %d)",
             game_systems[i].name, i);
    log_line(t, text(".open %s\n-- C defines the systems heal and thaw%s", t->path,
                     t->observed ? ", and observes velocity" : ""));
    connect_host(t);
    if (next_random(state) % 3 == 0)
        run_logged(t, "PRAGMA journal_mode = WAL");
    if (strcmp(t->path, ":memory:") != 0)
        t->other = open_world(t->path, &(sqecs_world *){NULL});
}

/* Reading the world brings its indexes and caches up to date, which could hide a bug. So some
 * trials compare it with the model only after about one step in eight. */
void run_plan(const void *a_plan)
{
    const plan *planned = a_plan;
    uint64_t state = planned->setup;
    trial t = {.prints_script = planned->prints_script};
    start_trial(&t, &state);
    uint64_t group_biases = next_random(&state);
    uint64_t steps_per_comparison = next_random(&state) % 3 && !t.large_world ? 1 : 8;
    for (size_t i = 0; i < planned->count; i++) {
        state = planned->steps[i];
        size_t index = choose_action(group_biases, &state);
        const action *step = action_at(index);
        choose_placeholders(&t, &state);
        bool accepted = step->procedure ? step->procedure(&t) : take_step(&t, t.db, step);
        planned->taken[index] += accepted != step->is_refused;
        if (next_random(&state) % steps_per_comparison == 0 || i + 1 == planned->count)
            compare_with_model(&t, t.db);
        free_texts_after(NULL);
    }
    close_connection(t.replica);
    close_connection(t.other);
    close_connection(t.db);
    oracle_close(t.oracle);
    if (sqlite3_memory_used() || world_bytes)
        fail("memory was left behind");
}
