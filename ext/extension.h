/* The whole extension, put together from its layers. */
#ifndef SQE_EXTENSION_H
#define SQE_EXTENSION_H

#include "connection/connection.h"

extern const sqe_extension sqe_ecs_extension;

#endif
