/* Systems and phases. Both are rows of journalled tables, indexed in order of creation. The
 * scheduler sees a system as a program, and doesn't know which are SQL. */
#ifndef SQE_SCHEDULE_H
#define SQE_SCHEDULE_H

#include "world/component.h"
#include "world/counters.h"

/* A run in three stages, so that systems which don't conflict can do `work` concurrently. A staged
 * run only changes values in existing rows. `begin` and `end` are called on the world's thread with
 * `world->running` set, and must leave no mark open. Other systems' stages run between them. */
typedef struct sqe_stages {
    /* Sets `*items` to the number of items of work. If it fails, `end` is not called. */
    sqecs_status (*begin)(sqecs_world *world, sqe_program *program, size_t *items);
    /* Does one item, like a sqe_job_fn. `worker` is below the setting `threads`. It must not use
     * `world->running`, which may describe another system by then. */
    void (*work)(sqe_program *program, size_t item, uint32_t worker);
    /* Finishes the run as the program's `run` would have, and adds the changed rows to `*rows`. If
     * `rows` is NULL, the tick has failed and `work` may not have been called: `end` then cleans up
     * and, outside a transaction, undoes what `work` wrote. */
    sqecs_status (*end)(sqecs_world *world, sqe_program *program, int64_t *rows);
} sqe_stages;

/* The tables that a staged run reads and writes; one that is written need not be listed as read. */
typedef struct sqe_read_write_set {
    sqe_component *const *reads;
    sqe_component *const *writes;
    size_t read_count, write_count;
} sqe_read_write_set;

/* A system's code. */
struct sqe_program {
    /* Brings `engine` and `events` up to date. It is called before a run. May be NULL. */
    sqecs_status (*prepare)(sqecs_world *world, sqe_program *program);
    /* Runs the program, and adds the number of rows that it changed to `*rows`. */
    sqecs_status (*run)(sqecs_world *world, sqe_program *program, int64_t *rows);
    void (*destroy)(sqecs_world *world, sqe_program *program);
    const char *engine;
    SQE_ARRAY(sqecs_component) events; /* the events that it reads; `destroy` frees the list */
    bool reads_any_event;              /* which events it reads is not known until it runs */
    /* NULL unless it can also run in stages. `prepare` updates `stages` and `read_write_set`. */
    const sqe_stages *stages;
    sqe_read_write_set read_write_set;
};

/* A row of ecs_profile. */
typedef struct sqe_profile {
    int64_t runs, rows;
    int64_t fallbacks; /* runs that were handed back to SQLite */
    double seconds, last_seconds, max_seconds;
} sqe_profile;

static inline void sqe_profile_count_run(sqe_profile *profile, int64_t rows, double seconds)
{
    profile->runs++;
    profile->rows += rows;
    profile->seconds += seconds;
    profile->last_seconds = seconds;
    profile->max_seconds = SQE_MAX(profile->max_seconds, seconds);
}

/* A system's compiled program and statistics. They are not rolled back, saved or hashed. */
typedef struct sqe_runner {
    sqe_program *program;   /* NULL until SQL is compiled, and for a C system known only by name */
    const sqecs_blob *sql;  /* what `program` was compiled from */
    bool trusted;           /* whether `program` was compiled as trusted */
    bool confined;          /* as in the system's row, when it was last prepared */
    uint32_t holders;       /* the reference count */
    uint64_t serial;        /* no other runner of the world has it */
    const sqecs_blob *name; /* the system's name when it last ran */
    uint64_t name_hash;
    int64_t runs;
    int64_t rows;
    double seconds;
    double last_seconds; /* the duration of the last run that was timed */
    sqe_profile profile; /* statistics for ecs_profile, which users can clear */
} sqe_runner;

typedef struct sqe_system {
    const sqecs_blob *name;
    const sqecs_blob *sql; /* NULL for a C system */
    const sqecs_blob *phase;
    int64_t priority;
    double interval; /* 0: none */
    int64_t every;
    bool enabled;
    bool include_disabled;
    int64_t elapsed; /* time units not yet spent on a run */
    int64_t waited;  /* ticks since the last run, for `every` */
    int64_t seen;    /* the run in which it last started */
    /* A system that was enabled again sees no event from before this run. It is 0 otherwise, and
     * once the system has run. */
    int64_t events_from;

    /* The remaining members are not saved or hashed. */
    uint64_t seen_stamp; /* the store's clock at `seen`, or 0 */
    bool trusted;        /* the host wrote `sql` on this connection */
    bool confined;       /* a page wrote `sql`, which the setting `trust` doesn't cover */
    sqe_runner *runner;
} sqe_system;

typedef struct sqe_phase {
    const sqecs_blob *name;
    int64_t priority;
    double interval; /* 0: none */
    int64_t elapsed;
} sqe_phase;

/* Returns the name of a sqe_system or a sqe_phase, which both start with it. */
static inline const sqecs_blob *sqe_name_of_row(const void *row)
{
    return *(const sqecs_blob *const *)row;
}

/* A system's place in the order of a tick. */
typedef struct sqe_turn {
    int64_t phase_priority;
    uint32_t phase;
    int64_t priority;
    uint32_t system;
    uint64_t runner; /* the runner's serial, to detect another system at the same index */
    int64_t steps;   /* how often the system has run in this tick */
} sqe_turn;

typedef struct sqe_redefinition sqe_redefinition;

typedef struct sqe_schedule {
    sqe_table systems;
    sqe_table phases;
    sqe_table sql_views;            /* see sql_views.h */
    sqe_redefinition *redefinition; /* the open one, or NULL; see redefinition.h */
    SQE_ARRAY(sqe_turn) order;
    uint64_t order_stamp; /* the store's clock when `order` was made, or 0 if it is out of date */
    uint64_t last_serial;
    const sqe_runner *active; /* the running system's runner, or NULL */
} sqe_schedule;

sqecs_status sqe_schedule_init(sqecs_world *world);
void sqe_schedule_free(sqecs_world *world);

/* Whether SQL that is stored now comes from a page, and so stays in the sandbox until the host
 * itself stores it again. */
bool sqe_sql_is_confined(const sqecs_world *world);

/* Verifies the systems and phases; the message names the first fault. */
sqecs_status sqe_schedule_check(sqecs_world *world);

/* Brings the schedule's `order` up to date. Must not be called while a tick is running systems. */
sqecs_status sqe_schedule_sort(sqecs_world *world);

/* Returns the index of the row of `systems` or `phases` that has the name in any letter case, or
 * SQE_NO_INDEX. */
uint64_t sqe_schedule_find(const sqe_table *table, const char *name);

/* Makes a row of `systems` or `phases` the last in order of creation. `moved` may be NULL. */
sqecs_status sqe_schedule_move_to_end(sqecs_world *world, sqe_table *table, uint32_t index,
                                      uint32_t *moved);

/* Refuses a name that is missing, or that a row of `table` other than `index` has. `what` is
 * "system", "phase" or "view". */
sqecs_status sqe_schedule_check_name(sqecs_world *world, const sqe_table *table, uint64_t index,
                                     const sqecs_blob *name, const char *what);

/* Refuses an interval that is neither 0 nor a length of time, and a timer out of range. */
sqecs_status sqe_schedule_check_timer(sqecs_world *world, double interval, int64_t elapsed);

/* The longest span of time, in time units: about a century. */
#define SQE_MAX_TIME_UNITS (INT64_MAX / 4)

/* Rounds seconds to time units, unchecked. The value must be one that sqe_time_units accepts. */
static inline int64_t sqe_round_to_units(double seconds)
{
    double units = seconds * SQE_TIME_UNITS_PER_SECOND;
    int64_t whole = (int64_t)units;
    return whole + (units - (double)whole >= 0.5);
}

/* Rounds seconds to time units. Refuses, naming `what`, a value that is negative or too large. */
sqecs_status sqe_time_units(sqecs_world *world, const char *what, double seconds, int64_t *units);

/* ---- phases.c ---- */

#define SQE_DEFAULT_PHASE "update"

extern const sqe_layout sqe_phase_layout;

static inline const sqe_phase *sqe_phase_at(const sqecs_world *world, uint32_t index)
{
    return sqe_table_row(&world->schedule->phases, index);
}

/* Returns the index of the phase that has the name in any letter case, or SQE_NO_INDEX. */
uint64_t sqe_phase_find(const sqecs_world *world, const char *name);
sqecs_status sqe_phase_require(sqecs_world *world, const char *name, uint32_t *index);

/* Replaces the phase at `index`, or adds one for SQE_NO_INDEX. A new name carries over to its
 * systems. `stored` may be NULL. */
sqecs_status sqe_phase_put(sqecs_world *world, uint64_t index, const sqe_phase *phase,
                           uint32_t *stored);

/* Whether the phase has the name, priority and interval of one that a new world starts with. */
bool sqe_phase_is_predefined(const sqe_phase *phase);
bool sqe_phase_name_is_predefined(const char *name);

/* Fails with SQECS_CONSTRAINT if the phase has systems. */
sqecs_status sqe_phase_remove(sqecs_world *world, uint32_t index);

/* Removes the phase unless it has systems. A phase that a file or a diff lacks may still be needed
 * by the world's own systems. */
sqecs_status sqe_phase_remove_if_unused(sqecs_world *world, uint32_t index);

/* ---- systems.c ---- */

extern const sqe_layout sqe_system_layout;

static inline const sqe_system *sqe_system_at(const sqecs_world *world, uint32_t index)
{
    return sqe_table_row(&world->schedule->systems, index);
}

uint64_t sqe_system_find(const sqecs_world *world, const char *name);
sqecs_status sqe_system_require(sqecs_world *world, const char *name, uint32_t *index);

/* Replaces the system at `index`, or adds one for SQE_NO_INDEX. Its `runner` is ignored, a NULL
 * `phase` means the default, and SQL is not compiled yet. `stored` may be NULL. */
sqecs_status sqe_system_put(sqecs_world *world, uint64_t index, const sqe_system *system,
                            uint32_t *stored);

sqecs_status sqe_system_remove(sqecs_world *world, uint32_t index);

/* Gives the system a new runner, which takes ownership of `program` even on failure. */
sqecs_status sqe_system_set_program(sqecs_world *world, uint32_t index, sqe_program *program);

/* Compiles the system's SQL if it changed, and prepares its program. Failures name the system. */
sqecs_status sqe_system_prepare(sqecs_world *world, uint32_t index);

/* Whether SQLite rolls back its transaction on this failure, which must then not be ignored. */
static inline bool sqe_status_aborts_transaction(sqecs_status status)
{
    return status == SQECS_NOMEM || status == SQECS_IO || status == SQECS_INTERRUPTED;
}

/* Sets `*engine` as the `engine` column shows it, or to NULL for SQL that doesn't compile now. It
 * fails only if compiling ended the transaction, so that a broken system can still be listed and
 * deleted. */
sqecs_status sqe_system_engine(sqecs_world *world, uint32_t index, const char **engine);

/* Drops a reference to a runner, which may be NULL. Each row of `systems` holds one. */
void sqe_runner_release(sqecs_world *world, sqe_runner *runner);

/* Returns the first run whose events the system has yet to see. */
static inline int64_t sqe_system_event_cursor(const sqe_system *system)
{
    return SQE_MAX(system->seen, system->events_from);
}

/* Copies the timers and cursors of `source`. If that is NULL, resets them as for a new system. */
void sqe_system_copy_timers(sqe_system *system, const sqe_system *source);

/* Carries the timers and cursors of `old` over to its new definition `system`. The timers restart
 * if an interval was added or removed. If the new definition enables the system, it skips the
 * events from before the last tick began. */
void sqe_system_inherit_timers(const sqecs_world *world, sqe_system *system, const sqe_system *old);

/* Whether the system is enabled and has code: a C system known only by name has none. */
static inline bool sqe_system_is_runnable(const sqe_system *system)
{
    return system->enabled && (system->sql || system->runner->program);
}

/* ---- c_program.c ---- */

/* Creates the program of a C system, which runs a query. */
sqecs_status sqe_c_program_create(sqecs_world *world, const sqecs_query_desc *desc,
                                  sqe_program **program);

/* ---- run.c ---- */

/* Prepares a program and runs it once. Inside a system, it runs as part of that system. Outside
 * one, :dt is 0 and tables behave as they do outside systems. A failure may leave partial
 * changes. Before a program that writes, call sqe_references_settle. */
sqecs_status sqe_program_run_once(sqecs_world *world, sqe_program *program, int64_t *rows);

/* Whether the program lists the event among those that it reads. */
bool sqe_program_reads_event(const sqe_program *program, const sqe_component *event);

/* ---- tick.c and run.c: a failure leaves partial changes, so call these under a mark ---- */

sqecs_status sqe_tick(sqecs_world *world, double dt, int64_t count);
sqecs_status sqe_run(sqecs_world *world, const char *name, double dt, int64_t *rows);

#endif
