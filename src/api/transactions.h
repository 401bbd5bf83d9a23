/* The transactions of sqecs_begin, in a world that has no host to keep them. */
#ifndef SQE_TRANSACTIONS_H
#define SQE_TRANSACTIONS_H

#include "world/world.h"

typedef struct sqe_transactions {
    SQE_ARRAY(sqe_mark) marks; /* the innermost is last */
} sqe_transactions;

void sqe_transactions_free(sqecs_world *world);

#endif
