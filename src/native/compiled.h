/* A compiled statement caches several plans: one for each integer width, and each outcome of the
 * assumptions about table sizes, that its runs have needed. */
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
    size_t replaced;         /* how many plans have been evicted */
    uint32_t wide_runs;      /* runs left before a plan with small integers is tried again */
    uint64_t rollbacks_seen; /* the store's rollback count when references were last checked */
    sqe_execution execution; /* the state of a run in stages, from begin to end */
    bool stage_failed;
};

/* Finds or makes the plan that suits the world's present state. Sets `*plan` to NULL if SQLite must
 * run the statement instead. */
sqecs_status sqe_compiled_plan(sqe_compiled *compiled, bool wide, const sqe_plan **plan);

#endif
