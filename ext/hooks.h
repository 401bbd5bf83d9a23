/* The callbacks through which a world reaches the SQLite connection that owns it. */
#ifndef SQE_HOOKS_H
#define SQE_HOOKS_H

#include "world/host.h"

extern const sqe_host sqe_connection_hooks;

#endif
