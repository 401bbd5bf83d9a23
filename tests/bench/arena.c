#include "bench.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const bench_scene bench_dense_scene = {.kinds = {PART(POSITION) | PART(VELOCITY)}};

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

void bench_arena_clear(bench_arena *arena)
{
    while (arena->statement_count > 0)
        sqlite3_finalize(arena->statements[--arena->statement_count]);
    if (!arena->db)
        sqecs_world_destroy(arena->world);
    if (sqlite3_close(arena->db) != SQLITE_OK || sqlite3_close(arena->copy) != SQLITE_OK)
        bench_fail("a connection would not close");
    if (arena->own)
        arena->free_own(arena->own);
    free(arena->entities);
    arena->world = NULL;
    arena->db = arena->copy = NULL;
    arena->own = NULL;
    arena->entities = NULL;
}

size_t bench_draw(bench_arena *arena, size_t limit)
{
    return bench_mix(arena->draws++) % limit;
}

uint64_t bench_output(bench_arena *arena)
{
    return arena->output;
}
