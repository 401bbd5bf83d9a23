/* A compiled statement has a plan for each width of integers, and for each answer to the questions
 * about the sizes of tables, that its runs have met. */
#ifndef SQE_COMPILED_H
#define SQE_COMPILED_H

#include "native/native.h"
#include "native/operators/execution.h"

enum {
    SQE_MAX_PLANS = 8
};

struct sqe_compiled {
    sqecs_world *world;
    sqe_native_host host;
    const char *sql;
    size_t length;
    sqe_plan *plans[SQE_MAX_PLANS]; /* the first is never replaced */
    size_t plan_count;
    size_t replaced;         /* how many plans have made room for others */
    uint32_t wide_runs;      /* still to come before small integers are tried again */
    uint64_t rollbacks_seen; /* when references were last known not to dangle */
    sqe_execution execution; /* of a run in stages */
    bool stage_failed;
};

/* The plan that fits the world as it is. NULL if it turns out to be a statement for SQLite. */
sqecs_status sqe_compiled_plan(sqe_compiled *compiled, bool wide, const sqe_plan **plan);

#endif
