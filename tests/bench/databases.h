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
void bench_add_statements(bench_context *bench, const char *sql);

/* Runs the context's statements in order. Rows with two or more columns are added to the digest
 * `output`. */
void bench_run_statements(bench_context *bench);

/* Reads sql/FOLDER/NAME.sql. */
void bench_read_script(const char *folder, const char *name, char text[MAX_SCRIPT_BYTES]);

/* Adds the statements of sql/bench/NAME.sql to the context's statements. */
void bench_add_script(bench_context *bench, const char *name);

/* Makes a system of each statement of the script, and adds a statement that runs one tick. */
void bench_add_sql_systems(bench_context *bench, const char *name);

/* Runs the statement that bench_add_sql_systems added once, for `count` ticks. */
void bench_run_ticks(bench_context *bench, size_t count);

/* Opens the plain SQLite baseline: an in-memory database with an ordinary table for each component,
 * keyed by an INTEGER PRIMARY KEY, after ANALYZE. */
void bench_plain_open(bench_context *bench);

/* Like bench_plain_open, and also adds the script's statements, wrapped in one transaction. */
void bench_plain_open_script(bench_context *bench, const char *name);

uint64_t bench_tables_digest(const bench_scene *scene, sqlite3 *db);
uint64_t bench_plain_digest(bench_context *bench);

/* scripted.c: contestants that run the scene's script as systems with one tick per call, as systems
 * with many ticks per call, and as statements on plain tables. */
extern const bench_contestant bench_in_sql, bench_many_ticks, bench_plain;

#endif
