/* The SQL function ecs_plugin(), which gives a plugin the world and the table of C functions. */
#ifndef SQE_PLUGIN_H
#define SQE_PLUGIN_H

#include "connection/connection.h"

int sqe_plugin_register(sqe_connection *connection);

#endif
