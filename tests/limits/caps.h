/* Setup for the tests of limits. Each test runs in a process of its own, with caps on its memory
 * and processor time. */
#ifndef LIMITS_CAPS_H
#define LIMITS_CAPS_H

#include "support/database.h"

/* SQL for a subquery whose column `value` counts from 1 to the format argument %d. */
#define SERIES                                                                           \
    "(WITH RECURSIVE n(value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM n LIMIT %d) " \
    "SELECT value FROM n)"

/* The test's connection. set_up_with_caps opens it with an empty world. */
extern sqlite3 *db;

/* Sets the caps, enters a scratch folder and opens `db`. Exceeding the memory cap gives a plain
 * "out of memory" error, so it cannot be mistaken for the error of a limit under test. */
void set_up_with_caps(void);

/* Formats `format` for each number from 1 to `count`, and joins the results with `separator`. The
 * format may use the number twice, as %d. Pass the result to %z, which frees it. */
char *repeated(const char *format, const char *separator, int count);

/* Expects the statement to fail with these words, and the world to be unchanged and to pass
 * ecs_check. */
#define expect_refusal(words, ...)                   \
    do {                                             \
        uint64_t before_ = state_hash();             \
        expect_failure(db, words, __VA_ARGS__);      \
        cr_expect_eq(state_hash(), before_);         \
        expect_rows(db, "ok", "SELECT ecs_check()"); \
    } while (0)

uint64_t state_hash(void);

/* Closes `db`, and opens `path` in its place. */
void reopen(const char *path);

/* Expects the same hash from a copy of the host database, host.db, and from a snapshot, saved.db.
 * `db` is left with the world of the snapshot. */
void expect_round_trip(void);

#endif
