/* A world: its entities, its catalog of components, and the hooks of the host that it is joined to.
 *
 * Functions named sqe_ act at once and assume that the caller has joined the host's transaction.
 * The public sqecs_ functions check handles, join, and defer while a callback runs. */
#ifndef SQE_WORLD_H
#define SQE_WORLD_H

#include "base/keymap.h"
#include "store/table.h"

typedef struct sqe_component sqe_component;
typedef struct sqe_program sqe_program;
typedef struct sqe_schedule sqe_schedule;
typedef struct sqe_command sqe_command;
typedef struct sqe_history sqe_history;
typedef struct sqe_pool sqe_pool;

#define SQE_TIME_UNITS_PER_SECOND 705600000

/* No count of ticks or runs goes beyond this, whatever a file started it at. */
#define SQE_MAX_COUNT (INT64_MAX / 2)

/* The one row of `counters`. */
typedef struct sqe_counters {
    int64_t tick;
    int64_t time; /* in time units */
    int64_t seed;
    /* Moves on when a tick or a system starts. Events and changes carry the run that made them. */
    int64_t run;
    int64_t tick_run;    /* `run` when the last tick began */
    uint64_t tick_stamp; /* not state: the store's clock then, or 0 */
} sqe_counters;

/* How long a system's last run took, which tells whether threads are worth waking. */
typedef enum sqe_pace {
    SQE_PACE_UNKNOWN,
    SQE_PACE_BRIEF,
    SQE_PACE_LONG
} sqe_pace;

/* The system that is running, if `name` is not NULL. */
typedef struct sqe_running {
    const char *name;
    uint64_t name_hash;
    bool hides_disabled;
    sqe_pace pace;
    int64_t step; /* which of its runs within this tick, from 0 */
    double dt;
    double time;
    int64_t since, until; /* it sees the changes of these runs, `until` excluded */
    int64_t events_since; /* and the events from this run on */
    uint64_t since_stamp; /* the store's clock at `since`, or 0 */
} sqe_running;

/* Hands out the ids of one template, or of plain entities, from pages of their own. Both tables
 * are tags, indexed by page number. */
typedef struct sqe_spawner {
    sqe_table pages;
    sqe_table open;      /* not state: includes each of `pages` that has a free slot */
    uint32_t hint;       /* no lower index is free; 0 if unknown */
    uint64_t hint_stamp; /* the hint holds until `alive` is rolled back or replaced */
} sqe_spawner;

typedef enum sqe_transaction_step {
    SQE_BEGIN,
    SQE_COMMIT,
    SQE_ROLLBACK
} sqe_transaction_step;

typedef sqecs_status (*sqe_task)(sqecs_world *world, void *argument);

/* What a SQL connection does for its world. A failing hook sets the world's message. */
typedef struct sqe_host {
    /* If a transaction is open, makes the journal follow it. */
    sqecs_status (*join)(sqecs_world *world);
    /* Runs `task`, and undoes it if it fails, with what it did to the host's own tables. */
    sqecs_status (*atomically)(sqecs_world *world, sqe_task task, void *argument);
    sqecs_status (*transaction)(sqecs_world *world, sqe_transaction_step step);
    /* Makes a component that was just defined a SQL table. */
    sqecs_status (*declare)(sqecs_world *world, sqe_component *component);
    /* Drop or rename the SQL table, and through it the component. */
    sqecs_status (*drop)(sqecs_world *world, sqe_component *component);
    sqecs_status (*rename)(sqecs_world *world, sqe_component *component, const char *name);
    /* Makes the program of a SQL system. Its `prepare` checks the text. */
    sqecs_status (*compile)(sqecs_world *world, const char *sql, bool trusted,
                            sqe_program **program);
    /* Fails with SQECS_INTERRUPTED once the connection was interrupted. May be NULL. */
    sqecs_status (*poll)(sqecs_world *world);
} sqe_host;

typedef struct sqe_settings {
    int64_t threads;
    bool native;
    bool sync;
    bool trust;
} sqe_settings;

/* Room for the rows that a query gathers. */
typedef SQE_ARRAY(unsigned char) sqe_scratch;

enum {
    SQE_NEAR_COMPONENTS = 64
};

struct sqecs_world {
    /* The first of `components` again, so that a handle resolves with one load less. */
    sqe_component *near_components[SQE_NEAR_COMPONENTS];
    sqe_component **components; /* by id; NULL where an id is free */
    uint32_t component_end;     /* one past the highest id ever used */
    uint32_t deferring;         /* callbacks that are running: public changes wait for them */
    uint32_t borrowed;          /* those of them that hold row pointers: no row may come or go */
    bool must_join;             /* there is a host, and the journal does not follow it now */
    bool is_guest;              /* see query/guest.h */
    sqe_store store;

    sqe_table alive;       /* a tag */
    sqe_table generations; /* uint32_t, where above 0: a dead slot has that of its next entity */
    sqe_table counters;
    sqe_spawner plain;
    sqe_table owners;    /* not state: by page number, uint16_t, a template's id or 0 for plain */
    sqe_table residents; /* derived: see residents.h */
    sqe_table births;    /* derived: see births.h */
    sqecs_entity newest; /* is alive if the clock is still `newest_stamp` */
    uint64_t newest_stamp;
    uint32_t scans;
    uint64_t last_birth;

    /* Components that only the library can name. */
    sqe_component *names;    /* const sqecs_blob * */
    sqe_component *parents;  /* sqecs_entity */
    sqe_component *disabled; /* a tag */

    size_t component_capacity;
    sqe_keymap component_ids; /* by the hash of the name, the id + 1 */
    uint64_t next_handle;
    uint64_t catalog_version; /* moves on when a component comes, goes, or is renamed or observed */
    sqe_component *first_event, *first_tracked, *first_referring;
    size_t observer_count;
    bool observers_muted;
    uint64_t references_caught_up;
    uint64_t references_repaired; /* the store's clock then */
    bool references_dangle;       /* a write through a pointer stored a dead id */
    bool references_unchecked;

    SQE_ARRAY(sqe_command) commands;
    SQE_ARRAY(uint64_t) command_rows;

    sqe_scratch scratch; /* the last query's, for the next */
    sqe_running running;
    sqe_schedule *schedule;
    sqe_history *history; /* the checkpoints; NULL until there is one */
    sqe_settings settings;
    sqecs_jobs_desc jobs; /* the host's job system, if `run` is set */
    sqe_pool *pool;       /* NULL until a job needs it */
    const sqe_host *host;
    void *host_context;
    SQE_ARRAY(sqe_mark) transactions; /* of sqecs_begin, when there is no host */
    sqe_memory memory;
    sqe_error error;
};

#define SQE_REFUSE(world, status, ...) SQE_FAIL(&(world)->error, status, __VA_ARGS__)

/* Puts words in front of the message of a failed call: SQE_EXPLAIN(world, status, "%s", name). */
#define SQE_EXPLAIN(world, status, ...) \
    (sqe_error_explain(&(world)->error, __VA_ARGS__), (sqecs_status)(status))

/* Sets up, or frees, all but the schedule. sqe_world_free also takes a world whose init failed. */
sqecs_status sqe_world_init(sqecs_world *world);
void sqe_world_free(sqecs_world *world);

/* Comes first in each public call that changes the world. */
SQE_INLINE sqecs_status sqe_world_join(sqecs_world *world)
{
    return world->must_join ? world->host->join(world) : SQECS_OK;
}

/* For long work: fails if the host wants it to stop. */
static inline sqecs_status sqe_world_poll(sqecs_world *world)
{
    return world->host && world->host->poll ? world->host->poll(world) : SQECS_OK;
}

/* Refuses the copy of a world that a parallel callback is given. Calls that join, that resolve a
 * handle, or that pass one of the two checks below need not ask. */
sqecs_status sqe_world_require_real(sqecs_world *world);

/* Refuses while a callback holds row pointers. */
sqecs_status sqe_world_require_unborrowed(sqecs_world *world);

/* Refuses `what` from any system, query or observer. */
sqecs_status sqe_world_require_idle(sqecs_world *world, const char *what);

/* Runs `task` under a mark, and undoes it if it fails. */
sqecs_status sqe_world_attempt(sqecs_world *world, sqe_task task, void *argument);

/* The same, through the host if there is one, for tasks that run SQL. */
sqecs_status sqe_world_atomically(sqecs_world *world, sqe_task task, void *argument);

/* Removes every entity, row, event and page owner, and zeroes the counters. Singletons get their
 * defaults, and observers are not told. Call it under a mark. */
sqecs_status sqe_world_clear(sqecs_world *world);

/* Rebuilds what is not state after tables of state were written directly. Call it under a mark. */
sqecs_status sqe_world_rebuild(sqecs_world *world);

/* Verifies the entities and components; the message names the first fault. */
sqecs_status sqe_world_check(sqecs_world *world);

SQE_INLINE const sqe_counters *sqe_counters_of(const sqecs_world *world)
{
    return sqe_table_row(&world->counters, 0);
}

/* NULL on failure. */
SQE_INLINE sqe_counters *sqe_counters_edit(sqecs_world *world)
{
    return sqe_table_edit(&world->counters, 0);
}

static inline double sqe_seconds(int64_t time_units)
{
    return (double)time_units / SQE_TIME_UNITS_PER_SECOND;
}

#endif
