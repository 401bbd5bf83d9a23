#ifndef PROGRAM_H
#define PROGRAM_H

#include <sqecs_sqlite.h>

void expect(bool condition, const char *text, int line);
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == SQECS_OK)

void check_plugin_table(sqlite3 *db, sqecs_world *world);

#endif
