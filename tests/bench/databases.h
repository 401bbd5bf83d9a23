/* SQL for the contestants, and a scene as plain tables. */
#ifndef BENCH_DATABASES_H
#define BENCH_DATABASES_H

#include "bench.h"

#include <sqlite3.h>

enum {
    MAX_SCRIPT_BYTES = 32768
};

sqlite3 *bench_connect(const char *path);
void bench_execute(sqlite3 *db, const char *sql);

/* Prepares each statement of `sql` for bench_run_statements. :dt and :file are bound. */
void bench_add_statements(bench_arena *arena, const char *sql);

/* Runs them in order. The rows of those that select two columns or more go into `output`. */
void bench_run_statements(bench_arena *arena);

/* Reads sql/FOLDER/NAME.sql. */
void bench_read_script(const char *folder, const char *name, char text[MAX_SCRIPT_BYTES]);

/* Adds the statements of sql/bench/NAME.sql to the arena's own. */
void bench_add_script(bench_arena *arena, const char *name);

/* Makes a system of each statement of the script, and adds a statement that runs one tick. */
void bench_add_sql_systems(bench_arena *arena, const char *name);

/* Runs that statement once, for `count` ticks. */
void bench_run_ticks(bench_arena *arena, size_t count);

/* In memory, a table for each component with an INTEGER PRIMARY KEY, analysed. */
void bench_plain_open(bench_arena *arena);

/* The same, with the script's statements inside one transaction. */
void bench_plain_open_script(bench_arena *arena, const char *name);

uint64_t bench_tables_digest(const bench_scene *scene, sqlite3 *db);
uint64_t bench_plain_digest(bench_arena *arena);

/* scripted.c: the scene's script as systems, the same with many ticks a call, and on plain tables.
 */
extern const bench_contestant bench_in_sql, bench_many_ticks, bench_plain;

#endif
