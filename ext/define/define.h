/* ecs_define: making the world's definitions those of a text, while it keeps its rows. */
#ifndef SQE_DEFINE_H
#define SQE_DEFINE_H

#include "connection/connection.h"
#include "sql/token.h"

typedef struct sqe_define_request {
    sqe_excerpt text;
    bool drop_unknown;
    /* The text holds only CREATE statements, of names that must be new. The systems stay. */
    bool only_creates;
    size_t changes; /* output: how many definitions were added, changed or removed */
} sqe_define_request;

/* A task for sqe_transaction_atomically, whose argument is a sqe_define_request. The error message
 * gives the line. In a page's request, the text can do no more than a console can. */
sqecs_status sqe_define(sqecs_world *world, void *define_request);

#endif
