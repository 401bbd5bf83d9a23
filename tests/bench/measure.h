/* Running a workload: the check that its contestants agree, then the timing. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench.h"

typedef struct bench_options {
    bool quick;  /* small sizes, many checked steps, and no timing */
    size_t size; /* in place of the workload's sizes */
    size_t rounds;
    bool processor_time; /* also where the workload asks for the wall clock */
    const char *only;    /* the name of the one contestant to run */
    const char *scratch; /* a folder for files */
} bench_options;

/* A line of the table. A figure is 0 if its contestant did not run. */
typedef struct bench_result {
    const bench_row *row;
    size_t size;
    size_t first_size; /* what GROWTH compares with */
    double ours, theirs;
} bench_result;

enum {
    MAX_RESULTS = MAX_ROWS * MAX_SIZES
};

/* Fills `results` and gives their number. Ends the run if contestants disagree. */
size_t bench_measure(const bench_workload *workload, const bench_options *options,
                     bench_result results[MAX_RESULTS]);

#endif
