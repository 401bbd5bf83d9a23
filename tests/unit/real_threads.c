/* The pool's threads, and what a process does around them. ThreadSanitizer allows no fork. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "base/stopwatch.h"
#include "fixture.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

FIXTURE_SUITE(real_threads);

enum {
    CROWD = 8192
};

static pthread_t world_thread;
static atomic_bool helped;

/* The world's thread waits in its later batches until another thread has taken one. */
static sqecs_status divide_with_help(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *context)
{
    (void)context;
    bool is_first = sqecs_batch_entities(batch)[0] == 1024;
    if (!pthread_equal(pthread_self(), world_thread))
        helped = true;
    for (double end = sqe_stopwatch() + (is_first ? 1e-3 : 30); !helped && sqe_stopwatch() < end;)
        continue;
    vec3 *rows = columns[0];
    const vec3 *speeds = columns[1];
    for (size_t i = 0; i < count; i++)
        rows[i].x = speeds[i].x / speeds[i].z;
    return SQECS_OK;
}

static bool divides_on_two_threads(void)
{
    world_thread = pthread_self();
    helped = false;
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                              .callback = divide_with_help,
                              .parallel = true};
    return sqecs_query(fx.world, &query) == SQECS_OK && helped;
}

static void start_two_threads(void)
{
    spawn_plain();
    free(spawn_crowd(fx.mover, CROWD));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, 2));
    cr_assert(divides_on_two_threads());
}

Test(real_threads, round_as_the_caller_does)
{
    start_two_threads();
    fesetround(FE_DOWNWARD);
    bool divided = divides_on_two_threads();
    fesetround(FE_TONEAREST);
    cr_assert(divided);
    for (sqecs_entity entity = 1024; entity < 1024 + CROWD; entity++)
        cr_assert_eq(x_of(entity), 0x1.555554p-2F);
    cr_assert(divides_on_two_threads());
    for (sqecs_entity entity = 1024; entity < 1024 + CROWD; entity++)
        cr_assert_eq(x_of(entity), 0x1.555556p-2F);
}

static bool play_as_child(int how)
{
    alarm(60);
    if (how == 1 && sqecs_config_set(fx.world, SQECS_THREADS, 3) != SQECS_OK)
        return false;
    if (how > 0 && !divides_on_two_threads())
        return false;
    sqecs_world_destroy(fx.world);
    return fx.heap.bytes == 0;
}

Test(real_threads, start_anew_in_the_child_of_a_fork)
{
    start_two_threads();
    for (int how = 0; how < 3; how++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!play_as_child(how));
        int status = -1;
        cr_assert_eq(waitpid(child, &status, 0), child);
        cr_expect_eq(status, 0, "child %d ended with %d", how, status);
    }
    cr_assert(divides_on_two_threads());
}
