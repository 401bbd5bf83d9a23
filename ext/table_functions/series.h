/* generate_series, which the sqlite3 shell has and the library lacks. */
#ifndef SQE_SERIES_H
#define SQE_SERIES_H

#include "connection/connection.h"

#define SQE_SERIES_USAGE "generate_series(start [, stop [, step]])"

/* Registers generate_series, unless the connection already has a module of that name. */
int sqe_series_register(sqe_connection *connection);

#endif
