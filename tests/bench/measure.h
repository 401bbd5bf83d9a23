/* Runs a workload: checks that its contestants produce the same results, and then times them. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench.h"

typedef struct bench_options {
    bool quick;  /* small sizes, many checked steps, and no timing */
    size_t size; /* if not 0, replaces the workload's sizes */
    size_t rounds;
    bool processor_time; /* use processor time even if the workload asks for wall-clock time */
    const char *only;    /* the name of the one contestant to run */
    const char *scratch; /* a folder for files */
} bench_options;

/* A line of the table. A figure is 0 if its contestant did not run. */
typedef struct bench_result {
    const bench_row *row;
    size_t size;
    size_t first_size; /* the size that a GROWTH row compares with */
    double ours, theirs;
} bench_result;

enum {
    MAX_RESULTS = MAX_ROWS * MAX_SIZES
};

/* Fills `results`, and returns how many there are. Exits with a failure if contestants disagree. */
size_t bench_measure(const bench_workload *workload, const bench_options *options,
                     bench_result results[MAX_RESULTS]);

#endif
