#include "bench.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const bench_scene bench_dense_scene = {.kinds = {MOVER}};

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "bench: %s\n", sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        bench_fail("out of memory");
    return memory;
}

void bench_context_clear(bench_context *bench)
{
    while (bench->statement_count > 0)
        sqlite3_finalize(bench->statements[--bench->statement_count]);
    if (bench->world && !bench->db)
        bench->destroy_world(bench->world);
    if (sqlite3_close(bench->db) != SQLITE_OK || sqlite3_close(bench->copy) != SQLITE_OK)
        bench_fail("a connection would not close");
    if (bench->private_data)
        bench->free_private_data(bench->private_data);
    free(bench->entities);
    bench->world = NULL;
    bench->db = bench->copy = NULL;
    bench->private_data = NULL;
    bench->entities = NULL;
}

size_t bench_random_below(bench_context *bench, size_t limit)
{
    return bench_mix(bench->random_counter++) % limit;
}

void bench_shuffle_entities(bench_context *bench, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = bench_random_below(bench, i + 1);
        sqecs_entity moved = bench->entities[i];
        bench->entities[i] = bench->entities[other];
        bench->entities[other] = moved;
    }
}

uint64_t bench_output(bench_context *bench)
{
    return bench->output;
}
