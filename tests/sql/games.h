/* The games in sql/, as the tests play them. */
#ifndef TEST_GAMES_H
#define TEST_GAMES_H

#include "support/database.h"

#include <stdlib.h>

/* Runs one of the project's SQL files. */
static inline void run_project_file(sqlite3 *db, const char *relative)
{
    char *text = read_whole_file(project_path(relative));
    run_sql(db, "%s", text);
    free(text);
}

static inline void close_checked_game(sqlite3 *db)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

#endif
