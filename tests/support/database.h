/* Helpers for Criterion tests that use a SQLite connection. An unexpected error fails the test.
 * Format strings are those of sqlite3_mprintf, so a percent sign in SQL must be doubled. */
#ifndef TEST_DATABASE_H
#define TEST_DATABASE_H

#include "sqecs_sqlite.h"

#include <criterion/criterion.h>

/* Changes to a new, empty folder, which is removed when the test's process exits. */
void enter_scratch_folder(void);

/* Returns the path of one of the project's files. It is valid until the next call. */
const char *project_path(const char *relative);

/* Returns the file's contents, with a NUL after them. The caller frees them. */
char *read_whole_file(const char *path);

/* These open a connection that has the table temp.numbers(value), with the values 1 to 1,000. */
sqlite3 *open_with_extension(const char *path);
sqlite3 *open_without_extension(const char *path);
void close_database(sqlite3 *db);

sqecs_world *world_of(sqlite3 *db);

/* Returns whether this build of SQLite has what the sandbox needs to run untrusted SQL. It checks
 * SQLite's compile options, independently of the extension. */
bool sqlite_can_sandbox(void);

void run_sql(sqlite3 *db, const char *format, ...);

/* Returns the rows as lines, with | between columns and NULL spelt out. The text is valid until
 * these helpers next run SQL. */
const char *query_text(sqlite3 *db, const char *format, ...);
int64_t query_integer(sqlite3 *db, const char *format, ...);
double query_real(sqlite3 *db, const char *format, ...);

/* Expects the SQL to fail with a message that contains each of the comma-separated words. */
void expect_failure(sqlite3 *db, const char *words, const char *format, ...);

bool message_has_words(const char *message, const char *words);

/* Appends the statement's current row as query_text shows it. */
void append_row(sqlite3_str *text, sqlite3_stmt *statement);

/* A system's callback that adds one to the int `runs`. */
sqecs_status count_run(sqecs_batch *batch, size_t count, void *const *columns, void *runs);

#define expect_rows(db, expected, ...)                                                 \
    do {                                                                               \
        const char *rows_ = query_text(db, __VA_ARGS__);                               \
        cr_expect_str_eq(rows_, expected, "gave \"%s\", not \"%s\"", rows_, expected); \
    } while (0)

#define assert_ok(world, call) cr_assert_eq(call, SQECS_OK, "%s: %s", #call, sqecs_message(world))

#endif
