/* The table of functions through which the extension's lower layers call its higher ones. */
#ifndef SQE_EXTENSION_H
#define SQE_EXTENSION_H

#include "connection/connection.h"

extern const sqe_extension sqe_ecs_extension;

#endif
