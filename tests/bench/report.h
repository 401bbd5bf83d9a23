/* Results as a table and as a chart. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

typedef struct bench_text {
    char text[48];
} bench_text;

/* Formats a number with about three significant digits, and no exponent. */
bench_text bench_figure_text(double figure);

/* Formats a size like 100, 20k or 1M. */
bench_text bench_size_text(size_t size);

void bench_print_heading(bool markdown);
void bench_print_result(const bench_result *result, bool markdown);

/* Prints how many targets were met, and the versions of SQLite, EnTT and the compiler. */
void bench_print_summary(const bench_result *results, size_t count);

/* Writes an SVG of the results that compare two contestants. */
void bench_draw_chart(const char *path, const bench_result *results, size_t count);

#endif
