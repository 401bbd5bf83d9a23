#include "report.h"

#include "entt.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 8
};

/* Negative for a column that is aligned left. */
static const int widths[COLUMNS] = {-33, 8, 9, -19, 10, 14, 14, -3};

__attribute__((format(printf, 1, 2))) static bench_text text_of(const char *format, ...)
{
    bench_text made;
    va_list arguments;
    va_start(arguments, format);
    sqlite3_vsnprintf(sizeof made.text, made.text, format, arguments);
    va_end(arguments);
    return made;
}

bench_text bench_figure_text(double figure)
{
    return text_of("%.*f", figure < 0.1 ? 3 : figure < 10 ? 2 : figure < 100 ? 1 : 0, figure);
}

bench_text bench_size_text(size_t size)
{
    if (size % 1000000 == 0)
        return text_of("%uM", (unsigned)(size / 1000000));
    return size % 1000 == 0 ? text_of("%uk", (unsigned)(size / 1000))
                            : text_of("%u", (unsigned)size);
}

static void print_cells(const bench_text cells[COLUMNS], bool markdown)
{
    for (size_t i = 0; i < COLUMNS; i++)
        printf(markdown ? "| %*s " : "%*s  ", widths[i], cells[i].text);
    puts(markdown ? "|" : "");
    fflush(stdout);
}

void bench_print_heading(bool markdown)
{
    static const bench_text titles[COLUMNS] = {{"Work"},   {"Entities"}, {"Ours"},   {"Against"},
                                               {"Theirs"}, {"Ratio"},    {"Target"}, {"Met"}};
    static const char dashes[] = "----------------------------------------";
    bench_text rules[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        rules[i] =
            text_of("%.*s%c", abs(widths[i]) - 1, dashes, markdown && widths[i] > 0 ? ':' : '-');
    print_cells(titles, markdown);
    print_cells(rules, markdown);
}

static bool is_measured(const bench_result *result)
{
    return result->ours > 0 && (result->theirs > 0 || result->row->goal == AT_MOST);
}

static bool meets_target(const bench_result *result)
{
    const bench_row *row = result->row;
    if (row->goal == FASTER)
        return result->theirs / result->ours >= row->target;
    return result->ours / (row->goal == AT_MOST ? 1 : result->theirs) <= row->target;
}

static bench_text measure_text(const bench_result *result, double figure)
{
    if (figure <= 0)
        return (bench_text){""};
    if (result->row->goal == AT_MOST)
        return text_of("%s B", bench_figure_text(figure).text);
    return figure < 100000 ? text_of("%s ns", bench_figure_text(figure).text)
                           : text_of("%s ms", bench_figure_text(figure / 1e6).text);
}

static bench_text against_text(const bench_result *result)
{
    if (result->row->goal == GROWTH)
        return text_of("itself at %s", bench_size_text(result->first_size).text);
    return text_of("%s", result->row->theirs ? result->row->theirs->name : "");
}

static bench_text ratio_text(const bench_result *result)
{
    if (!is_measured(result) || result->row->goal == AT_MOST)
        return (bench_text){""};
    double time = result->ours / result->theirs;
    if (result->row->goal != FASTER)
        return text_of("%sx as long", bench_figure_text(time).text);
    return time <= 1 ? text_of("%sx faster", bench_figure_text(1 / time).text)
                     : text_of("%sx slower", bench_figure_text(time).text);
}

static bench_text target_text(const bench_row *row)
{
    if (row->target <= 0)
        return (bench_text){""};
    if (row->goal == FASTER)
        return row->target > 1 ? text_of("%gx faster", row->target) : (bench_text){"no slower"};
    return text_of(row->goal == AT_MOST ? "at most %g B" : "at most %gx", row->target);
}

void bench_print_result(const bench_result *result, bool markdown)
{
    const bench_row *row = result->row;
    const char *unavailable = row->theirs ? row->theirs->unavailable : NULL;
    bool judged = row->target > 0 && is_measured(result);
    const bench_text cells[COLUMNS] = {
        text_of("%s", row->work),
        bench_size_text(result->size),
        measure_text(result, result->ours),
        against_text(result),
        unavailable ? text_of("%s", unavailable) : measure_text(result, result->theirs),
        ratio_text(result),
        target_text(row),
        text_of("%s", !judged                ? ""
                      : meets_target(result) ? "yes"
                                             : "NO"),
    };
    if (result->ours > 0 || result->theirs > 0)
        print_cells(cells, markdown);
}

void bench_print_summary(const bench_result *results, size_t count)
{
    size_t judged = 0, met = 0;
    for (size_t i = 0; i < count; i++)
        if (results[i].row->target > 0 && is_measured(&results[i])) {
            judged++;
            met += meets_target(&results[i]);
        }
    printf("\n%zu of %zu targets met. Figures are for one entity unless the row says otherwise.\n",
           met, judged);
    printf("SQLite %s, %s%s, compiler version %s.\n", sqlite3_libversion(),
           bench_entt_version ? "EnTT " : "no EnTT (set ENTT_INCLUDE)",
           bench_entt_version ? bench_entt_version : "", __VERSION__);
}
