/* Helpers shared by the model test and the fault tests. Tests run in child processes and in
 * temporary folders, so that a crash is reported like any other failure. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "sqecs_sqlite.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Formats like sqlite3_mprintf. The result is valid until free_texts_after frees it. */
const char *text(const char *format, ...);

/* Frees the strings that this harness has returned since `last_kept`, or all of them for NULL. */
void free_texts_after(const char *last_kept);

uint64_t next_random(uint64_t *state);

/* Prints the message, and exits the trial's process with a failure. */
_Noreturn void fail(const char *format, ...);

typedef struct outcome {
    int code;
    const char *text; /* the rows of all statements as lines, or the error */
} outcome;

/* Runs the statements in `sql`, and stops at the first that fails. */
outcome attempt(sqlite3 *db, const char *sql);

/* These run SQL that is formatted like sqlite3_mprintf, and fail the trial on an error. `must`
 * returns the rows as lines, and must_integer the first value. */
const char *must(sqlite3 *db, const char *format, ...);
int64_t must_integer(sqlite3 *db, const char *format, ...);

void must_succeed(sqecs_world *world, sqecs_status status);
void must_equal(const char *what, const char *found, const char *expected);

sqlite3 *open_database(const char *path);
sqlite3 *open_with_world(const char *path, const sqecs_world_desc *desc, sqecs_world **world);
void close_connection(sqlite3 *db);

/* Calls `body` in a child process, and returns the child's status from waitpid. */
int run_in_child(void (*body)(const void *argument), const void *argument);

/* Like run_in_child, but in an empty folder that is removed afterwards. Returns true if `body`
 * returned normally. */
bool run_trial(void (*body)(const void *argument), const void *argument);

/* Zeroed memory that children write and their parent reads. */
void *shared_memory(size_t size);

#endif
