/* Runs a game of C systems, some of which conflict, with different numbers of threads. */
#include "base/stopwatch.h"
#include "sqecs.h"
#include "threads.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    POPULATION = 20000,
    TICKS = 12,
    TABLES = 5
};

typedef struct game {
    sqecs_world *world;
    sqecs_component tables[TABLES]; /* each has one double; the last is tracked */
    uint64_t hash;
} game;

/* Mixes column 1, a random number and a neighbour's row of table 0 into column 0. */
static sqecs_status mix_columns(sqecs_batch *batch, size_t count, void *const *columns,
                                void *context)
{
    const game *playing = context;
    const sqecs_world *world = sqecs_batch_world(batch);
    const sqecs_entity *ids = sqecs_batch_entities(batch);
    double *values = columns[0];
    const double *others = columns[1];
    for (size_t i = 0; i < count; i++) {
        const double *neighbour = sqecs_get(world, ids[i] + 1500, playing->tables[0]);
        values[i] = values[i] / 2 + others[i] * sqecs_batch_dt(batch) +
                    sqecs_random(world, (int64_t)ids[i]) + (neighbour ? *neighbour : 0);
    }
    return SQECS_OK;
}

static sqecs_status cull(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++)
        if (sqecs_wrap(((const double *)columns[0])[i], 0, 1) < 0.01)
            status = sqecs_destroy(sqecs_batch_world(batch), sqecs_batch_entities(batch)[i]);
    return status;
}

static bool populate(game *playing)
{
    static const char *const names[TABLES] = {"a", "b", "c", "d", "e"};
    static const sqecs_field field = {.name = "value", .type = SQECS_FLOAT64};
    DEMAND(sqecs_spawn_many(playing->world, 0, POPULATION, NULL) == SQECS_OK);
    for (int t = 0; t < TABLES; t++) {
        sqecs_component_desc desc = {.name = names[t],
                                     .size = sizeof(double),
                                     .fields = &field,
                                     .field_count = 1,
                                     .tracked = t == TABLES - 1};
        DEMAND(sqecs_component_define(playing->world, &desc, &playing->tables[t]) == SQECS_OK);
        for (sqecs_entity entity = 1; entity <= POPULATION; entity++) {
            double value = sqecs_random2(playing->world, t, (int64_t)entity);
            DEMAND(value < 0.15 * t ||
                   sqecs_add(playing->world, entity, playing->tables[t], &value) == SQECS_OK);
        }
    }
    return true;
}

static bool start_game(game *playing, int64_t threads)
{
    static const struct {
        const char *name;
        int written, read;
    } mixers[] = {{"b", 1, 0}, {"c", 2, 0}, {"d", 3, 2}, {"b again", 1, 4}, {"e", 4, 3}};
    DEMAND(sqecs_world_create(NULL, &playing->world) == SQECS_OK);
    DEMAND(sqecs_config_set(playing->world, SQECS_THREADS, threads) == SQECS_OK);
    DEMAND(populate(playing));
    const sqecs_component *tables = playing->tables;
    for (size_t i = 0; i < sizeof mixers / sizeof *mixers; i++) {
        sqecs_system_desc desc = {.name = mixers[i].name,
                                  .terms = {{tables[mixers[i].written], SQECS_WRITE},
                                            {tables[mixers[i].read], SQECS_READ},
                                            {tables[0], SQECS_OPTIONAL}},
                                  .callback = mix_columns,
                                  .context = playing,
                                  .parallel = true};
        DEMAND(sqecs_system_define(playing->world, &desc) == SQECS_OK);
    }
    sqecs_system_desc culling = {
        .name = "cull", .terms = {{tables[1], SQECS_READ}}, .callback = cull};
    DEMAND(sqecs_system_define(playing->world, &culling) == SQECS_OK);
    return true;
}

/* Runs the ticks, half of them inside a transaction so that they write to the journal. */
static bool finish_game(game *playing)
{
    sqecs_world *world = playing->world;
    DEMAND(sqecs_tick(world, 0.25, TICKS / 2) == SQECS_OK);
    DEMAND(sqecs_begin(world) == SQECS_OK && sqecs_tick(world, 0.25, TICKS / 2) == SQECS_OK);
    DEMAND(sqecs_commit(world) == SQECS_OK && sqecs_check(world) == SQECS_OK);
    DEMAND(sqecs_world_entities(world) < POPULATION);
    DEMAND(sqecs_hash(world, &playing->hash) == SQECS_OK);
    return true;
}

/* Plays the game, and returns the final hash, or 0 on failure. */
static uint64_t play(int64_t threads, const sqecs_jobs_desc *jobs)
{
    game playing = {0};
    bool played = start_game(&playing, threads) &&
                  sqecs_set_jobs(playing.world, jobs) == SQECS_OK && finish_game(&playing);
    sqecs_world_destroy(playing.world);
    return played ? playing.hash : 0;
}

typedef struct host_task {
    pthread_t thread;
    sqecs_task_fn task;
    void *argument;
    size_t index;
} host_task;

static void *run_host_task(void *pointer)
{
    const host_task *task = pointer;
    task->task(task->argument, task->index);
    return NULL;
}

static void run_on_new_threads(void *jobs, size_t count, sqecs_task_fn task, void *argument)
{
    host_task tasks[SQECS_MAX_THREADS];
    size_t started = 0;
    for (; started < count; started++) {
        tasks[started] = (host_task){.task = task, .argument = argument, .index = started};
        if (pthread_create(&tasks[started].thread, NULL, run_host_task, &tasks[started]) != 0)
            break;
    }
    *(size_t *)jobs += started == count;
    while (started > 0)
        pthread_join(tasks[--started].thread, NULL);
}

bool c_systems_reach_one_hash_on_any_threads(void)
{
    size_t jobs = 0;
    uint64_t alone = play(1, NULL);
    DEMAND(alone != 0);
    DEMAND(play(2, NULL) == alone);
    DEMAND(play(7, NULL) == alone);
    DEMAND(play(3, &(sqecs_jobs_desc){.run = run_on_new_threads, .context = &jobs}) == alone);
    DEMAND(jobs >= TICKS);
    return true;
}

/* In the second tick, waits for the other system's callback to start, and fails if it doesn't. */
static sqecs_status rendezvous(sqecs_batch *batch, size_t count, void *const *columns,
                               void *arrivals)
{
    (void)count;
    (void)columns;
    bool meeting = sqecs_world_tick(sqecs_batch_world(batch)) == 2;
    double end = sqe_stopwatch() + (meeting ? 30 : 0.001);
    atomic_fetch_add((atomic_int *)arrivals, meeting);
    while (sqe_stopwatch() < end)
        if (atomic_load((atomic_int *)arrivals) == 2)
            return SQECS_OK;
    return meeting ? SQECS_FAILED : SQECS_OK;
}

bool the_pool_runs_two_callbacks_at_once(void)
{
    sqecs_world *world = NULL;
    atomic_int arrivals = 0;
    sqecs_system_desc desc = {
        .name = "one", .callback = rendezvous, .context = &arrivals, .parallel = true};
    DEMAND(sqecs_world_create(NULL, &world) == SQECS_OK);
    DEMAND(sqecs_config_set(world, SQECS_THREADS, 2) == SQECS_OK);
    DEMAND(sqecs_system_define(world, &desc) == SQECS_OK);
    desc.name = "other";
    DEMAND(sqecs_system_define(world, &desc) == SQECS_OK);
    DEMAND(sqecs_tick(world, 1, 2) == SQECS_OK);
    sqecs_world_destroy(world);
    return true;
}

static void *play_on_two(void *hash)
{
    *(uint64_t *)hash = play(2, NULL);
    return NULL;
}

bool two_worlds_on_two_threads_share_nothing(void)
{
    pthread_t thread;
    uint64_t theirs = 0;
    DEMAND(pthread_create(&thread, NULL, play_on_two, &theirs) == 0);
    uint64_t ours = play(2, NULL);
    pthread_join(thread, NULL);
    DEMAND(ours != 0 && ours == theirs);
    return true;
}

typedef struct view_reader {
    const sqecs_view *view;
    sqecs_component table;
    double sum;
} view_reader;

static sqecs_status sum_rows(size_t count, const sqecs_entity *entities, const void *rows,
                             void *sum)
{
    for (size_t i = 0; i < count; i++)
        *(double *)sum += ((const double *)rows)[i] + (double)entities[i];
    return SQECS_OK;
}

static void *read_view(void *pointer)
{
    view_reader *reader = pointer;
    for (int pass = 0; pass < 50; pass++)
        if (sqecs_view_each(reader->view, reader->table, sum_rows, &reader->sum) != SQECS_OK)
            reader->sum = 0;
    return NULL;
}

bool a_view_is_read_while_the_world_goes_on(void)
{
    game playing = {0};
    sqecs_view *view = NULL;
    DEMAND(start_game(&playing, 2) && sqecs_view_open(playing.world, NULL, &view) == SQECS_OK);
    view_reader before = {view, playing.tables[1], 0};
    view_reader during = before;
    read_view(&before);
    pthread_t thread;
    DEMAND(pthread_create(&thread, NULL, read_view, &during) == 0);
    bool finished = finish_game(&playing);
    pthread_join(thread, NULL);
    sqecs_view_close(view);
    sqecs_world_destroy(playing.world);
    DEMAND(finished && before.sum > 0 && during.sum == before.sum);
    return true;
}
