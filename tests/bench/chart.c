/* Draws the results as an SVG bar chart of speedups on a logarithmic scale. Each row of the table
 * gets a line, with a bar for each size. */
#include "report.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 960,
    TOP = 76,
    LINE = 26,
    BAR = 10,
    WORK_X = 16,
    AGAINST_X = 236,
    EVEN_X = 520, /* the position of a speedup of 1 */
    DECADE = 110,
    LEFTMOST_X = 410,
    RIGHTMOST_X = WIDTH - 84
};

static const char faster_colour[] = "#2a78b5", slower_colour[] = "#d9722b";

static double x_of(double speedup)
{
    return fmin(fmax(EVEN_X + DECADE * log10(speedup), LEFTMOST_X), RIGHTMOST_X);
}

static bool is_charted(const bench_result *result)
{
    return result->row->theirs && result->ours > 0 && result->theirs > 0;
}

static bool starts_line(const bench_result *results, size_t index)
{
    return is_charted(&results[index]) &&
           (index == 0 || results[index - 1].row != results[index].row);
}

static void draw_frame(FILE *file, int bottom)
{
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n"
            "<text x='%d' y='24' font-size='16' font-weight='bold'>How many times faster "
            "sqlite-ecs is</text>\n"
            "<text x='%d' y='42' fill='#666'>Blue is faster and orange is slower, on a logarithmic "
            "scale. A black mark is a target.</text>\n"
            "<text x='%d' y='%d' font-weight='bold'>Work</text>\n"
            "<text x='%d' y='%d' font-weight='bold'>Against</text>\n",
            WIDTH, bottom + 12, WORK_X, WORK_X, WORK_X, TOP - 8, AGAINST_X, TOP - 8);
    for (int y = TOP; y < bottom; y += 2 * LINE)
        fprintf(file, "<rect y='%d' width='%d' height='%d' fill='#f4f5f7'/>\n", y, WIDTH, LINE);
    for (int decade = -1; decade <= 3; decade++)
        fprintf(file,
                "<path d='M%d %dV%d' stroke='%s'/>\n"
                "<text x='%d' y='%d' text-anchor='middle'>%g&#215;</text>\n",
                EVEN_X + DECADE * decade, TOP, bottom, decade ? "#d8d8d8" : "#666",
                EVEN_X + DECADE * decade, TOP - 8, pow(10, decade));
}

static void draw_labels(FILE *file, const bench_row *row, int y)
{
    fprintf(file, "<text x='%d' y='%d'>%s</text>\n<text x='%d' y='%d' fill='#666'>%s</text>\n",
            WORK_X, y + 17, row->work, AGAINST_X, y + 17, row->theirs->name);
}

/* The label stands to the right of the bar, the axis and the target. */
static void draw_bar(FILE *file, const bench_result *result, int y)
{
    const bench_row *row = result->row;
    double speedup = result->theirs / result->ours;
    double x = x_of(speedup);
    double mark =
        row->target > 0 ? x_of(row->goal == FASTER ? row->target : 1 / row->target) : EVEN_X;
    fprintf(file, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>\n", fmin(x, EVEN_X),
            y, fabs(x - EVEN_X), BAR, speedup >= 1 ? faster_colour : slower_colour);
    if (row->target > 0)
        fprintf(file, "<path d='M%.1f %dv%d' stroke='#000' stroke-width='2'/>\n", mark, y - 1,
                BAR + 2);
    fprintf(
        file,
        "<text x='%.1f' y='%d' font-size='10'>%s&#215; <tspan fill='#777'>at %s</tspan></text>\n",
        fmax(fmax(x, mark), EVEN_X) + 5, y + BAR - 1, bench_figure_text(speedup).text,
        bench_size_text(result->size).text);
}

void bench_draw_chart(const char *path, const bench_result *results, size_t count)
{
    FILE *file = fopen(path, "w");
    if (!file)
        bench_fail("cannot write %s", path);
    int bottom = TOP;
    for (size_t i = 0; i < count; i++)
        bottom += starts_line(results, i) ? LINE : 0;
    draw_frame(file, bottom);
    for (size_t i = 0, line = 0; i < count; i++) {
        if (!starts_line(results, i))
            continue;
        int y = TOP + LINE * (int)line++;
        bool pair = i + 1 < count && results[i + 1].row == results[i].row;
        draw_labels(file, results[i].row, y);
        draw_bar(file, &results[i], pair ? y + 2 : y + (LINE - BAR) / 2);
        if (pair)
            draw_bar(file, &results[i + 1], y + LINE - BAR - 2);
    }
    fputs("</svg>\n", file);
    if (fclose(file) != 0)
        bench_fail("cannot write %s", path);
}
