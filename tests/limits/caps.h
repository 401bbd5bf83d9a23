/* Each test has a process of its own, which may use only so much memory and processor time. */
#ifndef LIMITS_CAPS_H
#define LIMITS_CAPS_H

#include "support/database.h"

/* A subquery with the column `value`, from 1 to a number that is given as %d. */
#define SERIES                                                                           \
    "(WITH RECURSIVE n(value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM n LIMIT %d) " \
    "SELECT value FROM n)"

/* A connection with an empty world, from enter_caps on. */
extern sqlite3 *db;

/* What the cap refuses is a bare "out of memory", which no test here expects. */
void enter_caps(void);

/* `format` for each number from 1 to `count`, which it may use twice as %d, with `separator`
 * between. Pass it on as %z, which frees it. */
char *repeated(const char *format, const char *separator, int count);

/* The statement is refused with these words, and leaves the world sound and as it was. */
#define expect_refusal(words, ...)                   \
    do {                                             \
        uint64_t before_ = state_hash();             \
        expect_failure(db, words, __VA_ARGS__);      \
        cr_expect_eq(state_hash(), before_);         \
        expect_rows(db, "ok", "SELECT ecs_check()"); \
    } while (0)

uint64_t state_hash(void);

/* Closes `db` and opens another. */
void reopen(const char *path);

#endif
