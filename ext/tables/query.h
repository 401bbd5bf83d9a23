/* USING query(SELECT ...): a read-only view that runs on the native executor. */
#ifndef SQE_QUERY_TABLE_H
#define SQE_QUERY_TABLE_H

#include "connection/connection.h"

int sqe_query_register(sqe_connection *connection);

#endif
