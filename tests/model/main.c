/* test-model FIRST_SEED COUNT [STEPS]
 *
 * Model-based testing: runs one trial (see trial.h) for each seed. A failing trial is shrunk to
 * fewer steps, and printed as a script. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "model/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STEPS = 5000,
    MAX_ACTIONS = 320,
    MAX_FAILURES = 3,
    /* A run with at least this many steps in total fails if some action never had its intended
     * outcome. */
    STEPS_THAT_TAKE_ALL = 6000
};

static void run_plan_silently(const void *planned)
{
    if (freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr))
        run_plan(planned);
}

/* Removes ever smaller chunks of steps, and keeps each removal after which the trial still
 * fails. */
static void shrink(plan *failing)
{
    static uint64_t fewer[MAX_STEPS];
    for (size_t chunk = (failing->count + 1) / 2; chunk > 0; chunk /= 2)
        for (size_t end = failing->count; end > 0;) {
            size_t start = end > chunk ? end - chunk : 0;
            plan shorter = *failing;
            shorter.steps = fewer;
            shorter.count -= end - start;
            memcpy(fewer, failing->steps, start * sizeof *fewer);
            memcpy(fewer + start, failing->steps + end, (failing->count - end) * sizeof *fewer);
            if (!run_trial(run_plan_silently, &shorter)) {
                memcpy(failing->steps, fewer, shorter.count * sizeof *fewer);
                failing->count = shorter.count;
            }
            end = start;
        }
}

static bool try_seed(uint64_t seed, size_t count, uint32_t *taken)
{
    static uint64_t steps[MAX_STEPS];
    uint64_t state = seed;
    plan planned = {next_random(&state), count, steps, false, taken};
    for (size_t i = 0; i < count; i++)
        steps[i] = next_random(&state);
    if (run_trial(run_plan, &planned))
        return true;
    printf("-- Seed %llu fails. To run it alone: make test-model MODEL_ARGS='%llu 1 %zu'\n",
           (unsigned long long)seed, (unsigned long long)seed, count);
    shrink(&planned);
    printf("-- Shrunk to %zu steps:\n", planned.count);
    planned.prints_script = true;
    run_trial(run_plan, &planned);
    return false;
}

static int count_untaken_actions(const uint32_t *taken)
{
    int untaken = 0;
    for (size_t i = 0; action_at(i); i++)
        if (!taken[i]) {
            printf("FAILED: never taken: %s\n", action_at(i)->text);
            untaken++;
        }
    return untaken;
}

int main(int count, char **arguments)
{
    size_t steps = count > 3 ? strtoul(arguments[3], NULL, 10) : 200;
    if (count < 3 || steps > MAX_STEPS || action_at(MAX_ACTIONS)) {
        fprintf(stderr, "usage: test-model FIRST_SEED COUNT [STEPS, at most %d]\n", MAX_STEPS);
        return 2;
    }
    uint64_t first = strtoull(arguments[1], NULL, 10);
    uint64_t trials = strtoull(arguments[2], NULL, 10);
    uint32_t *taken = shared_memory(MAX_ACTIONS * sizeof *taken);
    int passed = 0;
    int failed = 0;
    printf("The model test on SQLite %s\n", sqlite3_libversion());
    for (uint64_t i = 0; i < trials && failed < MAX_FAILURES; i++)
        ++*(try_seed(first + i, steps, taken) ? &passed : &failed);
    if (!failed && trials * steps >= STEPS_THAT_TAKE_ALL)
        failed = count_untaken_actions(taken);
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
