/* test-faults SEED SAMPLES [PATTERN]
 *
 * Runs the sweeps that faults.h describes. A sweep is named fault/scenario/setting, and PATTERN is
 * a GLOB of those to run. If SAMPLES is 0, every injection point is tried in every setting.
 * Otherwise the seed picks that many points, and without a PATTERN also one setting for each fault
 * and scenario. */
#include "faults/faults.h"

#include <stdio.h>
#include <stdlib.h>

static const fault_kind kinds[] = {{"world-memory", AT_WORLD_ALLOCATION, false},
                                   {"world-memory-lasting", AT_WORLD_ALLOCATION, true},
                                   {"sqlite-memory", AT_SQLITE_ALLOCATION, false},
                                   {"sqlite-memory-lasting", AT_SQLITE_ALLOCATION, true},
                                   {"max-bytes", AT_MAX_BYTES, false},
                                   {"io-error", AT_FILE_ACCESS, false},
                                   {"io-error-lasting", AT_FILE_ACCESS, true},
                                   {"disk-full", AT_FILE_GROWTH, true},
                                   {"interrupt", AT_INTERRUPT, false},
                                   {"kill", AT_KILL, false}};

static const struct {
    const char *name;
    bool in_transaction, observed, wal;
} settings[] = {{"plain", false, false, false},
                {"observed-wal", false, true, true},
                {"begun-wal", true, false, true},
                {"begun-observed", true, true, false}};

typedef struct round_of_sweeps {
    uint64_t seed;
    long samples;
    const char *pattern;
    struct sweep_progress *progress;
    int *passed, *failed;
} round_of_sweeps;

/* Returns the scenario with this index across both arrays, or NULL past the last. */
static const scenario *scenario_at(size_t index)
{
    static const scenario *const groups[] = {scenarios, freestanding_scenarios};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const scenario *called = groups[i]; called->name; called++)
            if (index-- == 0)
                return called;
    return NULL;
}

static void try_sweep(const round_of_sweeps *round, const fault_kind *kind, size_t index,
                      size_t setting)
{
    const scenario *called = scenario_at(index);
    const char *name = text("%s/%s/%s", kind->name, called->name, settings[setting].name);
    uint64_t state = round->seed * 1000003 + (uint64_t)(kind - kinds) * 1009 + index;
    bool picked = next_random(&state) % COUNT_OF(settings) == setting || !round->samples;
    if (round->pattern ? sqlite3_strglob(round->pattern, name) != 0 : !picked)
        return;
    sweep plan = {called,
                  kind,
                  settings[setting].in_transaction,
                  settings[setting].observed,
                  settings[setting].wal,
                  round->samples,
                  next_random(&state),
                  round->progress};
    bool passed = run_in_child(run_sweep, &plan) == 0;
    ++*(passed ? round->passed : round->failed);
    if (!passed)
        printf("-- That was chance %ld of: make test-faults FAULTS_ARGS='%llu %ld %s'\n",
               round->progress->nth, (unsigned long long)round->seed, round->samples, name);
}

static void run_round(const void *a_round)
{
    const round_of_sweeps *round = a_round;
    fixture_build();
    for (const fault_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        *round->progress = (struct sweep_progress){0};
        for (size_t index = 0; scenario_at(index); index++)
            for (size_t setting = 0; setting < COUNT_OF(settings); setting++)
                try_sweep(round, kind, index, setting);
        if (round->progress->trials || !round->pattern)
            printf("%-22s %7ld faults, of which %7ld stopped the call\n", kind->name,
                   round->progress->trials, round->progress->errors);
        *round->failed += !round->pattern && !round->progress->errors;
    }
    if (!round->pattern)
        ++*(run_in_child(interrupt_endless_ticks, NULL) == 0 ? round->passed : round->failed);
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fprintf(stderr, "usage: test-faults SEED SAMPLES [PATTERN]\n");
        return 2;
    }
    injection_install();
    int *counts = shared_memory(2 * sizeof *counts);
    round_of_sweeps round = {strtoull(arguments[1], NULL, 10),
                             strtol(arguments[2], NULL, 10),
                             count > 3 ? arguments[3] : NULL,
                             shared_memory(sizeof *round.progress),
                             &counts[0],
                             &counts[1]};
    printf("Faults on SQLite %s\n", sqlite3_libversion());
    if (!run_trial(run_round, &round))
        ++*round.failed;
    printf("%d passed, %d failed\n", *round.passed, *round.failed);
    return *round.failed || !*round.passed;
}
