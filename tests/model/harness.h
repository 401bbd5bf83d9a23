/* What the model test and the fault tests share. Each trial has a process and a folder of its own,
 * so that a crash is reported like any other failure. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "sqecs_sqlite.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Formats as sqlite3_mprintf does. */
const char *text(const char *format, ...);

/* Frees the texts made after `last_kept`, or all for NULL. */
void forget_texts(const char *last_kept);

uint64_t next_random(uint64_t *state);

/* Prints why, and ends the trial's process as failed. */
_Noreturn void fail(const char *format, ...);

typedef struct outcome {
    int code;
    const char *text; /* the rows of all statements as lines, or the error */
} outcome;

/* Runs statements until one fails. */
outcome attempt(sqlite3 *db, const char *sql);

/* These format their SQL as `text` does, and fail the trial on an error. */
const char *must(sqlite3 *db, const char *format, ...);
int64_t must_count(sqlite3 *db, const char *format, ...);

void must_succeed(sqecs_world *world, sqecs_status status);
void must_equal(const char *what, const char *found, const char *expected);

sqlite3 *open_database(const char *path);
sqlite3 *open_with_world(const char *path, const sqecs_world_desc *desc, sqecs_world **world);
void close_connection(sqlite3 *db);

/* Calls `body` in a child process, and gives its status as waitpid does. */
int run_in_child(void (*body)(const void *argument), const void *argument);

/* The same in an empty folder, which is removed afterwards. True if `body` returned. */
bool run_trial(void (*body)(const void *argument), const void *argument);

/* Zeroed memory that children write and their parent reads. */
void *shared_memory(size_t size);

#endif
