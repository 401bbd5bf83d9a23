/* ecs_unpack(blob, types), as SQLite reads it. The native executor has operators of its own. */
#ifndef SQE_UNPACK_H
#define SQE_UNPACK_H

#include "connection/connection.h"

#define SQE_UNPACK_USAGE "ecs_unpack(blob, types)"

int sqe_unpack_register(sqe_connection *connection);

#endif
