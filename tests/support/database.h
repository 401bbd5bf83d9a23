/* A connection with the extension, for Criterion tests. A call that doesn't go as it says fails the
 * test. Formats are those of sqlite3_mprintf, so a percent sign in SQL is doubled. */
#ifndef TEST_DATABASE_H
#define TEST_DATABASE_H

#include "sqecs_sqlite.h"

#include <criterion/criterion.h>

/* Makes an empty folder the current one, until the test's process ends. */
void enter_scratch_folder(void);

/* The path of one of the project's files. It lasts until the next call. */
const char *project_path(const char *relative);

/* The whole file, with a NUL after it. Free it with free. */
char *read_whole_file(const char *path);

/* Both have temp.numbers(value), from 1 to 1,000. */
sqlite3 *open_with_extension(const char *path);
sqlite3 *open_without_extension(const char *path);
void close_database(sqlite3 *db);

sqecs_world *world_of(sqlite3 *db);

/* Whether this build of SQLite may run untrusted SQL. It asks SQLite, not the extension. */
bool sqlite_can_confine(void);

void run_sql(sqlite3 *db, const char *format, ...);

/* Rows as lines, columns between bars, NULL as NULL. The text lasts until the next call. */
const char *query_text(sqlite3 *db, const char *format, ...);
int64_t query_integer(sqlite3 *db, const char *format, ...);
double query_real(sqlite3 *db, const char *format, ...);

/* The statements must fail, with a message that has each of the comma-separated words. */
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
