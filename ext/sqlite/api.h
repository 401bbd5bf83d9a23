/* SQLite: called directly when SQLITE_CORE is defined, else through the host's table. */
#ifndef SQE_SQLITE_API_H
#define SQE_SQLITE_API_H

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

#define SQE_OLDEST_SQLITE 3040000

#endif
