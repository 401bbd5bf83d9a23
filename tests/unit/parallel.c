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
