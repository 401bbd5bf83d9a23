/* Systems and phases. Both are rows of journalled tables, indexed in order of creation. The
 * scheduler sees a system as a program, and doesn't know which are SQL. */
#ifndef SQE_SCHEDULE_H
#define SQE_SCHEDULE_H

#include "world/component.h"
#include "world/counters.h"

/* A run in three stages, so that systems which don't conflict can do the middle one side by side.
 * It only changes values in existing rows. `begin` and `end` come on the world's thread with
 * `world->running` set, and leave no mark open; other systems' stages come between them. */
typedef struct sqe_stages {
    /* Says how many items of work there are. If it fails, `end` is not called. */
    sqecs_status (*begin)(sqecs_world *world, sqe_program *program, size_t *items);
    /* As a sqe_job_fn, with `worker` below the setting `threads`. `world->running` is not this
     * system's by then. */
    void (*work)(sqe_program *program, size_t item, uint32_t worker);
    /* Finishes the run as `run` would have, and adds the rows that it changed to `*rows`. If `rows`
     * is NULL the tick has failed and `work` may not have come: it cleans up, and outside a
     * transaction takes back what `work` wrote. */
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
    /* Brings `engine` and `events` up to date. Comes before each run. May be NULL. */
    sqecs_status (*prepare)(sqecs_world *world, sqe_program *program);
    /* Adds the rows that it changed to `*rows`. */
    sqecs_status (*run)(sqecs_world *world, sqe_program *program, int64_t *rows);
    void (*destroy)(sqecs_world *world, sqe_program *program);
    const char *engine;
    SQE_ARRAY(sqecs_component) events; /* that it reads; `destroy` frees the list */
    bool reads_any_event;              /* which ones shows only as it runs */
    /* Another way to run it, if not NULL. `prepare` keeps both up to date. */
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

/* What a system has beyond its state. It is not rolled back, saved or hashed. */
typedef struct sqe_runner {
    sqe_program *program;  /* NULL until SQL is compiled, and for a C system known only by name */
    const sqecs_blob *sql; /* what `program` was compiled from */
    bool trusted;          /* and how */
    uint32_t holders;
    uint64_t serial;        /* no other runner of the world has it */
    const sqecs_blob *name; /* under which it last ran */
    uint64_t name_hash;
    int64_t runs;
    int64_t rows;
    double seconds;
    double last_seconds; /* of the last run that was timed */
    sqe_profile profile; /* the same, but users can clear it */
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
    /* From being enabled again until it next runs, it sees no event before this run. Else 0. */
    int64_t events_from;

    /* The rest is not state. */
    uint64_t seen_stamp; /* the store's clock at `seen`, or 0 */
    bool trusted;        /* the host wrote `sql` on this connection */
    sqe_runner *runner;
} sqe_system;

typedef struct sqe_phase {
    const sqecs_blob *name;
    int64_t priority;
    double interval; /* 0: none */
    int64_t elapsed;
} sqe_phase;

/* Both kinds of row start with their name. */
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
    uint64_t runner; /* its serial, which tells the system from a later one at the same index */
    int64_t steps;   /* how often it has run in this tick */
} sqe_turn;

typedef struct sqe_schedule {
    sqe_table systems;
    sqe_table phases;
    SQE_ARRAY(sqe_turn) order;
    uint64_t order_stamp; /* the store's clock when `order` was made, or 0 if it is out of date */
    uint64_t last_serial;
    const sqe_runner *active; /* of the system that is running */
} sqe_schedule;

sqecs_status sqe_schedule_init(sqecs_world *world);
void sqe_schedule_free(sqecs_world *world);

/* Verifies the systems and phases; the message names the first fault. */
sqecs_status sqe_schedule_check(sqecs_world *world);

/* Brings `order` up to date. Not during a tick. */
sqecs_status sqe_schedule_sort(sqecs_world *world);

/* The index of the row of `systems` or `phases` with that name in any letter case, or
 * SQE_NO_INDEX. */
uint64_t sqe_schedule_find(const sqe_table *table, const char *name);

/* Makes a row of `systems` or `phases` the last in order of creation. `moved` may be NULL. */
sqecs_status sqe_schedule_move_to_end(sqecs_world *world, sqe_table *table, uint32_t index,
                                      uint32_t *moved);

/* Refuses a name that is missing, or that a row of `table` other than `index` has. `what` is
 * "system" or "phase". */
sqecs_status sqe_schedule_check_name(sqecs_world *world, const sqe_table *table, uint64_t index,
                                     const sqecs_blob *name, const char *what);

/* Refuses an interval that is neither 0 nor a length of time, and a timer out of range. */
sqecs_status sqe_schedule_check_timer(sqecs_world *world, double interval, int64_t elapsed);

/* The longest span of time, in time units: about a century. */
#define SQE_MAX_TIME_UNITS (INT64_MAX / 4)

/* For seconds that sqe_time_units accepts. */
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

/* Names match in any letter case. Gives the index, or SQE_NO_INDEX. */
uint64_t sqe_phase_find(const sqecs_world *world, const char *name);
sqecs_status sqe_phase_require(sqecs_world *world, const char *name, uint32_t *index);

/* Replaces the phase at `index`, or adds one for SQE_NO_INDEX. A new name carries over to its
 * systems. `stored` may be NULL. */
sqecs_status sqe_phase_put(sqecs_world *world, uint64_t index, const sqe_phase *phase,
                           uint32_t *stored);

/* Whether it is defined as one of the phases of a new world is. */
bool sqe_phase_is_predefined(const sqe_phase *phase);

/* Refuses a phase that has systems. */
sqecs_status sqe_phase_remove(sqecs_world *world, uint32_t index);

/* For a phase that a file or a diff does without: the world's own systems may still need it. */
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

/* Gives the system a new runner with `program`, which it takes over, also on failure. */
sqecs_status sqe_system_set_program(sqecs_world *world, uint32_t index, sqe_program *program);

/* Compiles the system's SQL if it changed, and prepares its program. Failures name the system. */
sqecs_status sqe_system_prepare(sqecs_world *world, uint32_t index);

/* SQLite answers these failures by rolling back its transaction, so none may be passed over. */
static inline bool sqe_status_aborts_transaction(sqecs_status status)
{
    return status == SQECS_NOMEM || status == SQECS_IO || status == SQECS_INTERRUPTED;
}

/* As the `engine` column shows it; NULL for SQL that doesn't compile now. Fails only if trying
 * ended the transaction, so that a system which cannot be compiled can still be listed and deleted.
 */
sqecs_status sqe_system_engine(sqecs_world *world, uint32_t index, const char **engine);

/* Each row of `systems` holds its runner once. Whoever keeps such a row elsewhere holds it too. */
void sqe_runner_release(sqecs_world *world, sqe_runner *runner);

/* For those who write the table of systems directly: a row with this runner came, or went. Both
 * obey the journal, so call them under a mark. */
sqecs_status sqe_runner_enter(sqecs_world *world, sqe_runner *runner);
sqecs_status sqe_runner_leave(sqecs_world *world, sqe_runner *runner);

/* The first run whose events it has yet to see. */
static inline int64_t sqe_system_event_cursor(const sqe_system *system)
{
    return SQE_MAX(system->seen, system->events_from);
}

/* Gives `system` the timers and cursors of `source`, or for NULL those of one that never ran. */
void sqe_system_copy_timers(sqe_system *system, const sqe_system *source);

/* For a new definition of `old`. A timer starts again if the kind of rate has changed. A system
 * that this enables passes over the events from before the last tick began. */
void sqe_system_take_timers(const sqecs_world *world, sqe_system *system, const sqe_system *old);

/* Whether it is enabled and has code: a C system known only by name has none. */
static inline bool sqe_system_is_live(const sqe_system *system)
{
    return system->enabled && (system->sql || system->runner->program);
}

/* ---- c_program.c ---- */

/* The program that runs a query. */
sqecs_status sqe_c_program_create(sqecs_world *world, const sqecs_query_desc *desc,
                                  sqe_program **program);

/* ---- run.c ---- */

/* Prepares a program and runs it once. Outside a system, :dt is 0 and tables behave as they do
 * there; inside one, it runs as part of that system. On failure part is done. */
sqecs_status sqe_program_run_once(sqecs_world *world, sqe_program *program, int64_t *rows);

/* Whether the program lists the event among those that it reads. */
bool sqe_program_reads_event(const sqe_program *program, const sqe_component *event);

/* ---- tick.c: on failure these leave part done, so call them under a mark ---- */

sqecs_status sqe_tick(sqecs_world *world, double dt, int64_t count);
sqecs_status sqe_run(sqecs_world *world, const char *name, double dt, int64_t *rows);

#endif
