#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CHECKED_STEPS = 2,
    QUICK_CHECKED_STEPS = 20,
    QUICK_SIZE = 3000,
    /* The minimum number of samples in a turn, if the budget allows; the first one finds the caches
     * cold. */
    WARM_SAMPLES = 3,
    MAX_ENTRIES = 2 * MAX_RESULTS
};

/* In seconds. Contestants take short turns, so that changes in the machine's load affect them
 * all. */
static const double shortest_sample = 0.0005, shortest_turn = 0.01;
/* The default seconds per contestant per round. One that has used more skips rounds. */
static const double usual_budget = 0.1;
/* A step that takes this many seconds gains nothing from warm caches. */
static const double long_step = 0.5;

/* A contestant at one size. */
typedef struct entry {
    const bench_contestant *contestant;
    bench_context bench;
    size_t steps_per_sample;
    double spent; /* seconds */
    double best;  /* the best result for one step, in nanoseconds or bytes */
} entry;

typedef struct contest {
    const bench_workload *workload;
    const bench_options *options;
    entry entries[MAX_ENTRIES];
    size_t count;
    clockid_t clock;
    double budget;
} contest;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static entry *find_entry(contest *all, const bench_contestant *contestant, size_t size)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->entries[i].contestant == contestant && all->entries[i].bench.count == size)
            return &all->entries[i];
    return NULL;
}

static void enter(contest *all, const bench_contestant *contestant, size_t size)
{
    const char *only = all->options->only;
    if (!contestant || contestant->unavailable || find_entry(all, contestant, size) ||
        (only && strcmp(only, contestant->name) != 0))
        return;
    entry *added = &all->entries[all->count++];
    *added = (entry){.contestant = contestant,
                     .bench = {.scene = all->workload->scene, .count = size},
                     .steps_per_sample = contestant->steps ? TICKS_PER_CALL : 1,
                     .best = INFINITY};
    snprintf(added->bench.file, sizeof added->bench.file, "%s/bench-%zu.db", all->options->scratch,
             all->count);
    if (contestant->open)
        contestant->open(&added->bench);
    if (contestant->bytes)
        added->best = (double)contestant->bytes(&added->bench);
}

/* Runs `count` steps, and returns the seconds that they took. */
static double take_steps(entry *runner, size_t count, clockid_t clock)
{
    const bench_contestant *contestant = runner->contestant;
    if (contestant->prepare)
        contestant->prepare(&runner->bench);
    double start = seconds_on(clock);
    if (contestant->steps)
        contestant->steps(&runner->bench, count);
    for (size_t i = 0; contestant->step && i < count; i++)
        contestant->step(&runner->bench);
    return seconds_on(clock) - start;
}

static void record_sample(entry *runner, double seconds)
{
    runner->best = fmin(runner->best, seconds * 1e9 / (double)runner->steps_per_sample);
}

/* Runs the steps that are checked, and returns the digest of the result. A slow contestant's steps
 * also count as samples, which saves most of the benchmark's running time. */
static uint64_t digest_after(entry *runner, size_t steps, clockid_t clock)
{
    size_t at_once = runner->contestant->steps ? steps : 1;
    for (size_t done = 0; done < steps; done += at_once) {
        double seconds = take_steps(runner, at_once, clock);
        if (runner->contestant->step && seconds > long_step) {
            record_sample(runner, seconds);
            runner->spent += seconds;
        }
    }
    return runner->contestant->digest(&runner->bench);
}

static void check_agreement(contest *all, size_t size)
{
    size_t steps = all->options->quick ? QUICK_CHECKED_STEPS : CHECKED_STEPS;
    if (all->workload->checked_steps)
        steps = all->workload->checked_steps;
    const char *first = NULL;
    uint64_t expected = 0;
    for (entry *runner = all->entries; runner < all->entries + all->count; runner++) {
        if (runner->bench.count != size || !runner->contestant->digest)
            continue;
        uint64_t digest = digest_after(runner, steps, all->clock);
        if (digest == 0)
            bench_fail("%s: \"%s\" has no result", all->workload->name, runner->contestant->name);
        if (first && digest != expected)
            bench_fail("%s: \"%s\" and \"%s\" disagree at %llu entities", all->workload->name,
                       first, runner->contestant->name, (unsigned long long)size);
        first = runner->contestant->name;
        expected = digest;
    }
}

static void take_turn(entry *runner, clockid_t clock, double budget)
{
    bool repeats = runner->contestant->step && !runner->contestant->prepare;
    double start = seconds_on(clock), elapsed = 0;
    for (size_t samples = 0;
         elapsed < (samples < WARM_SAMPLES ? budget : shortest_turn) || isinf(runner->best);
         samples++) {
        double seconds = take_steps(runner, runner->steps_per_sample, clock);
        if (repeats && seconds < shortest_sample && isinf(runner->best))
            runner->steps_per_sample *= 2;
        else
            record_sample(runner, seconds);
        elapsed = seconds_on(clock) - start;
    }
    runner->spent += elapsed;
}

static void take_rounds(contest *all)
{
    for (size_t round = 1; round <= all->options->rounds; round++)
        for (entry *runner = all->entries; runner < all->entries + all->count; runner++)
            if (!runner->contestant->bytes && runner->spent < all->budget * (double)round)
                take_turn(runner, all->clock, all->budget);
}

static double figure_of(contest *all, const bench_contestant *contestant, size_t size)
{
    const entry *found = find_entry(all, contestant, size);
    size_t units[] = {[PER_ENTITY] = size, [PER_ROW] = 2 * size, [PER_STEP] = 1};
    return found ? found->best / (double)units[all->workload->unit] : 0;
}

static size_t choose_sizes(const bench_workload *workload, const bench_options *options,
                           size_t sizes[MAX_SIZES])
{
    sizes[0] = workload->sizes[0] ? workload->sizes[0] : 100000;
    sizes[1] = workload->sizes[0] ? workload->sizes[1] : 1000000;
    if (options->size)
        sizes[0] = options->size;
    else if (options->quick && sizes[0] > QUICK_SIZE)
        sizes[0] = QUICK_SIZE;
    return options->size || options->quick || !sizes[1] ? 1 : 2;
}

static size_t collect_results(contest *all, const size_t *sizes, size_t size_count,
                              bench_result *results)
{
    size_t count = 0;
    for (const bench_row *row = all->workload->rows; row->work; row++)
        for (size_t i = row->goal == GROWTH; i < size_count; i++)
            results[count++] = (bench_result){
                .row = row,
                .size = sizes[i],
                .first_size = sizes[0],
                .ours = figure_of(all, row->ours, sizes[i]),
                .theirs = row->goal == GROWTH ? figure_of(all, row->ours, sizes[0])
                                              : figure_of(all, row->theirs, sizes[i])};
    return count;
}

size_t bench_measure(const bench_workload *workload, const bench_options *options,
                     bench_result results[MAX_RESULTS])
{
    contest all = {.workload = workload,
                   .options = options,
                   .budget = workload->budget > 0 ? workload->budget : usual_budget,
                   .clock = workload->wall_clock && !options->processor_time
                                ? CLOCK_MONOTONIC
                                : CLOCK_PROCESS_CPUTIME_ID};
    size_t sizes[MAX_SIZES];
    size_t size_count = choose_sizes(workload, options, sizes);
    for (size_t i = 0; i < size_count; i++) {
        for (const bench_row *row = workload->rows; row->work; row++) {
            enter(&all, row->ours, sizes[i]);
            enter(&all, row->theirs, sizes[i]);
        }
        if (options->quick)
            enter(&all, workload->quick_baseline, sizes[i]);
        check_agreement(&all, sizes[i]);
    }
    if (!options->quick)
        take_rounds(&all);
    size_t count = collect_results(&all, sizes, size_count, results);
    for (size_t i = 0; i < all.count; i++) {
        bench_context_clear(&all.entries[i].bench);
        remove(all.entries[i].bench.file);
    }
    return count;
}
