/* ecs_plugin(), through which C code that was loaded later gets the world and our functions. */
#ifndef SQE_PLUGIN_H
#define SQE_PLUGIN_H

#include "connection/connection.h"

int sqe_plugin_register(sqe_connection *connection);

#endif
