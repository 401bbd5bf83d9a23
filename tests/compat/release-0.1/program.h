#ifndef PROGRAM_H
#define PROGRAM_H

#include <sqecs_sqlite.h>

#include <stdbool.h>

void expect(bool condition, const char *text, const char *file, int line);
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == SQECS_OK)

/* Whether the query's first value, as text, is this. */
bool sql_gives(sqlite3 *db, const char *sql, const char *expected);

/* Each gets a connection of its own. */
void check_plugin_table(sqlite3 *db, sqecs_world *world);
void check_tables(sqlite3 *db, sqecs_world *world);
void check_systems(sqlite3 *db, sqecs_world *world);

#endif
