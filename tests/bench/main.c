/* The benchmark's command line. docs/performance.md has the method. */
#include "report.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORKLOADS = 64,
    SMALLEST_SIZE = 100,
    LARGEST_SIZE = 1000000 /* EnTT's ids have 20 bits */
};

static const bench_workload *const lists[] = {
    bench_move_workloads,      bench_mixed_workloads,  bench_game_workloads,
    bench_played_workloads,    bench_entity_workloads, bench_query_workloads,
    bench_neighbour_workloads, bench_ray_workloads,    bench_thread_workloads,
    bench_saving_workloads,    bench_memory_workloads};

typedef struct command {
    bench_options options;
    bool markdown;
    const char *chart;
    const bench_workload *workloads[MAX_WORKLOADS];
    size_t workload_count;
} command;

/* Adds the workloads whose names start with `prefix`. */
static void choose_workloads(command *chosen, const char *prefix)
{
    size_t before = chosen->workload_count;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const bench_workload *workload = lists[i]; workload->name; workload++) {
            if (strncmp(workload->name, prefix, strlen(prefix)) != 0)
                continue;
            if (chosen->workload_count == MAX_WORKLOADS)
                bench_fail("more than %d workloads", MAX_WORKLOADS);
            chosen->workloads[chosen->workload_count++] = workload;
        }
    if (chosen->workload_count == before)
        bench_fail("no workload's name starts with \"%s\"; --help lists them", prefix);
}

static void print_help(void)
{
    puts("usage: bench [option...] [workload, or the start of its name...]\n"
         "  --quick        only check that the contestants agree, at a small size\n"
         "  --size N       N entities, in place of each workload's sizes\n"
         "  --rounds N     the turns that each contestant gets (20)\n"
         "  --only NAME    run one contestant alone, as for a profile\n"
         "  --cpu          processor time for snapshots too, as on a busy machine\n"
         "  --markdown     print the table as Markdown\n"
         "  --chart FILE   draw the results as SVG\n"
         "  --scratch DIR  where to write databases (.)\n\n"
         "workloads, and our contestants in them:");
    command all = {0};
    choose_workloads(&all, "");
    for (size_t i = 0; i < all.workload_count; i++) {
        const bench_row *rows = all.workloads[i]->rows;
        printf("  %-17s", all.workloads[i]->name);
        for (const bench_row *row = rows; row->work; row++)
            if (row == rows || row->ours != row[-1].ours)
                printf(" %s", row->ours->name);
        putchar('\n');
    }
}

static size_t parse_number(const char *option, const char *text, long least, long most)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (*end || number < least || number > most)
        bench_fail("%s takes a number from %ld to %ld, not \"%s\"", option, least, most, text);
    return (size_t)number;
}

static void parse_command(command *parsed, int argc, char **argv)
{
    static const struct option known[] = {
        {"quick", no_argument, NULL, 'q'},        {"size", required_argument, NULL, 'n'},
        {"rounds", required_argument, NULL, 'r'}, {"only", required_argument, NULL, 'o'},
        {"cpu", no_argument, NULL, 'p'},          {"markdown", no_argument, NULL, 'm'},
        {"chart", required_argument, NULL, 'c'},  {"scratch", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},         {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'q':
            parsed->options.quick = true;
            break;
        case 'n':
            parsed->options.size = parse_number("--size", optarg, SMALLEST_SIZE, LARGEST_SIZE);
            break;
        case 'r':
            parsed->options.rounds = parse_number("--rounds", optarg, 1, 10000);
            break;
        case 'o':
            parsed->options.only = optarg;
            break;
        case 'p':
            parsed->options.processor_time = true;
            break;
        case 'm':
            parsed->markdown = true;
            break;
        case 'c':
            parsed->chart = optarg;
            break;
        case 's':
            parsed->options.scratch = optarg;
            break;
        default:
            print_help();
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    for (int i = optind; i < argc; i++)
        choose_workloads(parsed, argv[i]);
    if (optind == argc)
        choose_workloads(parsed, "");
}

/* Whether a quick run has results to compare, or bytes to count. */
static bool is_worth_checking(const bench_workload *workload)
{
    for (const bench_row *row = workload->rows; row->work; row++)
        if (row->ours->bytes || (row->theirs && !row->theirs->unavailable))
            return true;
    return workload->quick_baseline;
}

static void check_all(const command *given)
{
    bench_result unused[MAX_RESULTS];
    size_t passed = 0;
    for (size_t i = 0; i < given->workload_count; i++) {
        if (!is_worth_checking(given->workloads[i]))
            continue;
        bench_measure(given->workloads[i], &given->options, unused);
        passed++;
    }
    printf("%zu passed, 0 failed\n", passed);
}

static void measure_all(const command *given)
{
    bench_result results[MAX_WORKLOADS * MAX_RESULTS];
    size_t count = 0;
    bench_print_heading(given->markdown);
    for (size_t i = 0; i < given->workload_count; i++) {
        size_t end = count + bench_measure(given->workloads[i], &given->options, results + count);
        while (count < end)
            bench_print_result(&results[count++], given->markdown);
    }
    bench_print_summary(results, count);
    if (given->chart)
        bench_draw_chart(given->chart, results, count);
}

int main(int argc, char **argv)
{
    command given = {.options = {.rounds = 20, .scratch = "."}};
    parse_command(&given, argc, argv);
    if (given.options.quick)
        check_all(&given);
    else
        measure_all(&given);
    return EXIT_SUCCESS;
}
