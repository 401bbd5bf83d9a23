/* The rules for parallel callbacks, which hold for any number of threads. A job system that runs
 * its tasks in turn, last first, stands in for threads; tests/threads has real ones. */
#include "base/stopwatch.h"
#include "fixture.h"
#include "jobs/jobs.h"

FIXTURE_SUITE(parallel);

static size_t jobs_run;

static void run_backwards(void *context, size_t count, sqecs_task_fn task, void *argument)
{
    (void)context;
    jobs_run++;
    while (count-- > 0)
        task(argument, count);
}

static void use_threads(int64_t threads)
{
    MUST(sqecs_set_jobs(fx.world, &(sqecs_jobs_desc){.run = run_backwards}));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, threads));
    jobs_run = 0;
}

static void take_long(void)
{
    double end = sqe_stopwatch() + 4 * SQE_BRIEF_SECONDS;
    while (sqe_stopwatch() < end)
        continue;
}

static sqecs_status add_slowly(sqecs_batch *batch, size_t count, void *const *columns,
                               void *context)
{
    take_long();
    return add_vectors(batch, count, columns, context);
}

static void define_adder(const char *name, sqecs_component sum, sqecs_component term)
{
    sqecs_system_desc desc = {.name = name,
                              .terms = {{sum, SQECS_WRITE}, {term, SQECS_READ}},
                              .callback = add_slowly,
                              .parallel = true};
    MUST(sqecs_system_define(fx.world, &desc));
}

static sqecs_component define_like_position(const char *name, size_t count,
                                            const sqecs_entity *holders)
{
    sqecs_component_desc desc = {0};
    sqecs_component made = 0;
    MUST(sqecs_component_describe(fx.world, fx.position, &desc));
    desc.name = name;
    MUST(sqecs_component_define(fx.world, &desc, &made));
    MUST(sqecs_add_many(fx.world, count, holders, made, NULL));
    return made;
}

Test(parallel, systems_without_a_conflict_share_one_job)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 10);
    sqecs_component shadow = define_like_position("shadow", 10, crowd);
    sqecs_component echo = define_like_position("echo", 10, crowd);
    define_adder("move", fx.position, fx.velocity);
    define_adder("follow", shadow, fx.velocity);
    define_adder("repeat", echo, shadow);
    use_threads(4);
    MUST(sqecs_tick(fx.world, 1, 3));
    cr_assert_eq(jobs_run, 2, "the first tick measures, and each of the others makes one job");
    cr_assert_eq(x_of(crowd[0]), 3);
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, crowd[9], echo))->x, 1 + 2 + 3);
    sqecs_system_stats stats = {0};
    MUST(sqecs_system_statistics(fx.world, "follow", &stats));
    cr_assert(stats.runs == 3 && stats.rows == 30);
    free(crowd);
}

Test(parallel, a_small_world_wakes_no_thread)
{
    free(spawn_crowd(fx.mover, 100));
    MUST(sqecs_add(fx.world, spawn_placed(0), fx.velocity, NULL));
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                              .callback = add_vectors,
                              .parallel = true};
    use_threads(4);
    MUST(sqecs_query(fx.world, &query));
    cr_assert(jobs_run == 0 && x_of(1024) == 1);
}

static sqecs_status misbehave(sqecs_batch *batch, size_t count, void *const *columns, void *how)
{
    (void)count;
    (void)columns;
    sqecs_world *world = sqecs_batch_world(batch);
    sqecs_entity entity = sqecs_batch_entities(batch)[0];
    id_list list = {0};
    take_long();
    if (entity < 3000)
        return sqecs_get(world, entity, fx.velocity) && sqecs_alive(world, entity) ? SQECS_OK
                                                                                   : SQECS_IO;
    /* clang-format off */
    switch (*(const int *)how) {
    case 0: return sqecs_destroy(world, entity);
    case 1: return sqecs_spawn(world, &entity);
    case 2: return sqecs_set_name(world, entity, "name");
    case 3: return sqecs_emit(world, fx.hit, NULL);
    case 4: return sqecs_each_in_tree(world, entity, list_entity, &list);
    case 5: return sqecs_each_change(world, fx.health, SQECS_ADDED, list_entity, &list);
    case 6: return sqecs_config_set(world, SQECS_MAX_BYTES, 1);
    case 7: return sqecs_get(world, entity, fx.position) ? SQECS_IO : SQECS_OK;
    default: return sqecs_get(world, entity, fx.health) ? SQECS_IO : SQECS_OK;
    }
    /* clang-format on */
}

Test(parallel, changes_and_unlisted_reads_are_refused_whatever_the_threads)
{
    free(spawn_crowd(fx.mover, 5000));
    uint64_t before = state_hash();
    for (int64_t threads = 1; threads <= 2; threads++) {
        use_threads(threads);
        for (int how = 0; how <= 8; how++) {
            sqecs_query_desc query = {
                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_REQUIRE}},
                .callback = misbehave,
                .context = &how,
                .parallel = true};
            REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY, "parallel callback");
        }
        cr_assert_eq(jobs_run, threads == 1 ? 0 : 9);
    }
    cr_assert_eq(state_hash(), before);
    sqecs_query_desc shared = {.terms = {{fx.position, SQECS_READ}, {fx.score, SQECS_WRITE}},
                               .callback = add_vectors,
                               .parallel = true};
    REFUSED(sqecs_query(fx.world, &shared), SQECS_INVALID, "cannot write score");
}

static sqecs_status fail_in_third_tick(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context)
{
    (void)count;
    (void)columns;
    (void)context;
    sqecs_world *world = sqecs_batch_world(batch);
    take_long();
    return sqecs_world_tick(world) == 3 ? sqecs_fail(world, "out of luck") : SQECS_OK;
}

Test(parallel, a_failure_beside_other_systems_names_its_own_and_is_undone)
{
    free(spawn_crowd(fx.mover, 3000));
    sqecs_system_desc failing = {
        .name = "gamble", .callback = fail_in_third_tick, .parallel = true};
    MUST(sqecs_system_define(fx.world, &failing));
    define_adder("move", fx.position, fx.velocity);
    use_threads(2);
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_tick(fx.world, 1, 2));
    uint64_t before = state_hash();
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_FAILED, "system gamble: out of luck");
    cr_assert_eq(state_hash(), before);
    MUST(sqecs_commit(fx.world));
}

Test(parallel, a_failed_allocation_undoes_the_tick)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 3000);
    define_adder("move", fx.position, fx.velocity);
    define_adder("follow", define_like_position("shadow", 3000, crowd), fx.velocity);
    use_threads(2);
    MUST(sqecs_tick(fx.world, 1, 1));
    MUST(sqecs_begin(fx.world));
    size_t n = 1;
    for (;; n++) {
        MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, 0));
        fx.heap.fail_at = fx.heap.allocations + n;
        sqecs_status status = sqecs_tick(fx.world, 1, 1);
        if (status == SQECS_OK)
            break;
        REFUSED(status, SQECS_NOMEM, "out of memory");
        cr_assert_eq(x_of(crowd[0]), 1);
    }
    cr_assert(n > 10 && x_of(crowd[0]) == 2);
    MUST(sqecs_commit(fx.world));
    free(crowd);
}

/* Writes its rows, and in the third tick fails in the batch of the entity `context` points to. */
static sqecs_status add_then_fail(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *unlucky)
{
    sqecs_world *world = sqecs_batch_world(batch);
    sqecs_status status = add_slowly(batch, count, columns, NULL);
    bool fails = sqecs_batch_entities(batch)[0] == *(const sqecs_entity *)unlucky &&
                 sqecs_world_tick(world) == 3;
    return fails ? sqecs_fail(world, "out of luck") : status;
}

typedef struct interleaving {
    sqecs_task_fn task;
    void *argument;
} interleaving;

static interleaving interleaved;

static void run_one_then_other(void *context, size_t count, sqecs_task_fn task, void *argument)
{
    (void)context;
    (void)count;
    jobs_run++;
    interleaved = (interleaving){task, argument};
    task(argument, 0);
}

/* Before the batch that fails, a second worker does all that is left, as a faster thread would. */
static sqecs_status fail_late(sqecs_batch *batch, size_t count, void *const *columns, void *unlucky)
{
    interleaving other = interleaved;
    if (other.task && sqecs_batch_entities(batch)[0] == *(const sqecs_entity *)unlucky) {
        interleaved.task = NULL;
        other.task(other.argument, 1);
    }
    return add_then_fail(batch, count, columns, unlucky);
}

static uint64_t hash_after_failure(int64_t threads, const sqecs_query_desc *query)
{
    MUST(sqecs_rewind(fx.world, "start"));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, threads));
    jobs_run = 0;
    REFUSED(query ? sqecs_query(fx.world, query) : sqecs_tick(fx.world, 1, 1), SQECS_FAILED,
            "out of luck");
    cr_assert_eq(jobs_run, threads > 1);
    interleaved.task = NULL;
    return state_hash();
}

Test(parallel, a_failure_outside_a_transaction_keeps_what_one_thread_would_have_done)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 5000);
    sqecs_entity unlucky = 3072;
    sqecs_component shadow = define_like_position("shadow", 5000, crowd);
    sqecs_system_desc gamble = {.name = "gamble",
                                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                                .callback = fail_late,
                                .context = &unlucky,
                                .parallel = true};
    MUST(sqecs_system_define(fx.world, &gamble));
    define_adder("follow", shadow, fx.velocity);
    MUST(sqecs_tick(fx.world, 1, 2));
    MUST(sqecs_checkpoint(fx.world, "start"));
    MUST(sqecs_set_jobs(fx.world, &(sqecs_jobs_desc){.run = run_one_then_other}));

    uint64_t alone = hash_after_failure(1, NULL);
    cr_assert_eq(hash_after_failure(2, NULL), alone);
    cr_assert(x_of(unlucky) == 3 && x_of(crowd[4999]) == 2);
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, crowd[0], shadow))->x, 2);

    MUST(sqecs_checkpoint(fx.world, "start"));
    sqecs_query_desc query = {.terms = {gamble.terms[0], gamble.terms[1]},
                              .callback = fail_late,
                              .context = &unlucky,
                              .parallel = true};
    MUST(sqecs_begin(fx.world));
    alone = hash_after_failure(1, &query);
    cr_assert_eq(hash_after_failure(2, &query), alone);
    cr_assert(x_of(unlucky) == 4 && x_of(crowd[4999]) == 2);
    MUST(sqecs_commit(fx.world));
    free(crowd);
}

Test(parallel, threads_without_memory_of_their_own_leave_the_work_to_one)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 20000);
    sqecs_component shadow = define_like_position("shadow", 20000, crowd);
    define_adder("move", fx.position, fx.velocity);
    define_adder("follow", shadow, fx.velocity);
    MUST(sqecs_tick(fx.world, 1, 1));
    MUST(sqecs_checkpoint(fx.world, "start"));
    MUST(sqecs_tick(fx.world, 1, 2));
    uint64_t alone = state_hash();
    for (int64_t room = 100000; room <= 700000; room += 300000) {
        MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, 0));
        MUST(sqecs_rewind(fx.world, "start"));
        use_threads(1);
        MUST(sqecs_tick(fx.world, 1, 1));
        use_threads(2);
        MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, INT64_MAX));
        MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, (int64_t)fx.heap.bytes + room));
        MUST(sqecs_tick(fx.world, 1, 1));
        cr_assert_eq(state_hash(), alone);
    }
    free(crowd);
}
