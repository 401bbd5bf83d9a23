/* A world: the data that every module needs, and a pointer to each module's own struct.
 *
 * Each of those structs is declared in the header named beside its pointer, and a file may use one
 * only if it includes that header. api/lifetime.c allocates them all.
 *
 * Functions named sqe_ act at once, and assume that the caller has joined the host's transaction.
 * The public sqecs_ functions check handles, join it, and defer changes while a callback runs. */
#ifndef SQE_WORLD_H
#define SQE_WORLD_H

#include "store/table.h"

typedef struct sqe_component sqe_component;
typedef struct sqe_program sqe_program;

enum {
    SQE_NEAR_COMPONENTS = 64
};

/* The bits of a world's `before_change`. */
enum {
    SQE_MUST_JOIN = 1, /* there is a host, and the world has yet to join its transaction */
    SQE_MUST_TRACE = 2 /* an entity is watched: see world/trace.h */
};

struct sqecs_world {
    /* Two caches, which are here so that the most frequent calls reach them with a single load: the
     * catalog's first components, and the entity that was spawned last. That entity is alive as
     * long as the store's clock is `newest_stamp`. */
    sqe_component *near_components[SQE_NEAR_COMPONENTS]; /* world/catalog.h */
    sqecs_entity newest;
    uint64_t newest_stamp;

    /* A bit for each of the first pages in which an entity has had a generation above 0. No bit is
     * ever cleared, so a rollback need not touch them. */
    uint64_t reused_pages[SQE_NEAR_LEAVES]; /* world/entity.h */

    uint32_t deferring; /* how many callbacks are running: public changes wait until they end */
    uint32_t borrowed; /* how many callbacks hold row pointers, so no row may be added or removed */
    uint32_t ticks_since_tidy;
    uint8_t before_change; /* what must precede a public change, which rules out its fast path */
    bool is_guest;         /* the restricted world of a parallel callback: see query/guest.h */

    struct sqe_entities *entities;         /* world/entity.h */
    struct sqe_catalog *catalog;           /* world/catalog.h */
    struct sqe_spawners *spawners;         /* world/spawn.h */
    struct sqe_component_sets *sets;       /* world/component_sets.h */
    struct sqe_spawn_order *spawn_order;   /* world/spawn_order.h */
    struct sqe_component_filters *filters; /* world/component_filter.h */
    struct sqe_references *references;     /* world/references.h */
    struct sqe_observers *observers;       /* world/observers.h */
    struct sqe_command_queue *deferred;    /* world/defer.h */
    struct sqe_counter_table *counters;    /* world/counters.h */
    struct sqe_running *running;           /* world/running.h */
    struct sqe_settings *settings;         /* world/settings.h */
    struct sqe_trace *trace;               /* world/trace.h */
    const struct sqe_host *host;           /* world/host.h */
    void *host_context;                    /* world/host.h */
    struct sqe_jobs *jobs;                 /* jobs/jobs.h */
    struct sqe_queries *queries;           /* query/query.h */
    struct sqe_schedule *schedule;         /* schedule/schedule.h */
    struct sqe_history *history;           /* history/history.h */
    struct sqe_transactions *transactions; /* api/transactions.h */

    sqe_store store;
    sqe_memory memory;
    sqe_error error;
};

/* Sets the world's error message and evaluates to `status`. */
#define SQE_REFUSE(world, status, ...) SQE_FAIL(&(world)->error, status, __VA_ARGS__)

/* Prefixes the message of a failed call, and evaluates to `status`: SQE_EXPLAIN(world, status,
 * "%s", name). */
#define SQE_EXPLAIN(world, status, ...) \
    (sqe_error_explain(&(world)->error, __VA_ARGS__), (sqecs_status)(status))

/* Fails with SQECS_BUSY for a guest, the world that a parallel callback is given. A guest also
 * fails sqe_world_join, sqe_catalog_require, sqe_world_require_unborrowed and
 * sqe_world_require_idle, so a call that starts with one of those need not check. */
sqecs_status sqe_world_require_not_guest(sqecs_world *world);

/* Fails with SQECS_BUSY while a callback holds row pointers. */
sqecs_status sqe_world_require_unborrowed(sqecs_world *world);

/* Whether no system, query or observer is running. */
bool sqe_world_is_idle(const sqecs_world *world);

/* Fails with SQECS_BUSY unless the world is idle. `what` names the operation in the message. */
sqecs_status sqe_world_require_idle(sqecs_world *world, const char *what);

typedef sqecs_status (*sqe_task)(sqecs_world *world, void *argument);

/* Runs `task` under a mark, and undoes it if it fails. */
sqecs_status sqe_world_attempt(sqecs_world *world, sqe_task task, void *argument);

#endif
