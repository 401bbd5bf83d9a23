/* A game with a console on it, as the inspector has. */
#ifndef TEST_CONSOLE_H
#define TEST_CONSOLE_H

#include "console/console.h"
#include "support/database.h"

typedef struct console_fixture {
    sqlite3 *db;
    sqecs_world *world;
    sqe_console console;
    int escapes; /* the calls of the game's own function `escape_`, which no page may reach */
} console_fixture;

/* Criterion gives each test a process, and so a fixture, of its own. */
extern console_fixture page;

/* Entity 1 has 100 `hp`, of which the system `poison` takes 1 in each tick. The game also has the
 * ordinary table `secret`. The test is skipped on a SQLite that can't run a sandbox. */
void console_fixture_open(void);
void console_fixture_close(void);

#define CONSOLE_SUITE(name) \
    TestSuite(name, .init = console_fixture_open, .fini = console_fixture_close, .timeout = 120)

/* Frees the reply, and returns its text, which is valid until the next call. */
const char *text_of_reply(sqe_reply reply);

/* These run the SQL as a page's request. The first returns the rows of its last statement as JSON,
 * and the second expects a failure with each of the comma-separated words. */
const char *page_rows(const char *sql);
void expect_page_refused(const char *words, const char *sql);

#define expect_page_rows(expected, sql) cr_expect_str_eq(page_rows(sql), expected)

#endif
