/* Includes SQLite's API. It is called directly when SQLITE_CORE is defined, and otherwise through
 * the table of routines that SQLite passes to a loadable extension. */
#ifndef SQE_SQLITE_API_H
#define SQE_SQLITE_API_H

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

#define SQE_OLDEST_SQLITE 3040000

#endif
