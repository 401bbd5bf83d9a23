/* Fault injection. A scenario is one call, such as SELECT ecs_clone(1). It first runs without
 * faults, to record its result and count its injection points: for example, its allocations. It
 * then runs again from the same starting state for each point, with the fault injected there. The
 * call must take effect completely or not at all, and leak nothing.
 *
 * One such run is a trial. The trials of one scenario with one kind of fault are a sweep. The
 * program's output calls an injection point a "chance". */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#include "model/game.h"

/* ---- injection.c ---- */

typedef enum fault_site {
    AT_WORLD_ALLOCATION,
    AT_SQLITE_ALLOCATION,
    AT_MAX_BYTES, /* each allocation that takes the world's memory to a new peak */
    AT_FILE_ACCESS,
    AT_FILE_GROWTH,
    AT_INTERRUPT, /* each step of SQLite's virtual machine, and each allocation by the world */
    AT_KILL       /* each change to a file */
} fault_site;

typedef struct fault_kind {
    const char *name;
    fault_site site;
    bool persistent; /* once the fault is injected, every later injection point fails too */
} fault_kind;

/* Replaces SQLite's allocator and default VFS. Call it before SQLite is initialised. */
void injection_install(void);

extern const sqecs_world_desc faulty_world;

/* Arranges a fault at the `nth` injection point from now. With an `nth` of 0, points are only
 * counted. AT_MAX_BYTES needs such a counting run first, to record the peaks. */
void injection_start(const fault_kind *kind, long nth, sqlite3 *db, sqecs_world *world);

/* Stops injecting faults, and returns the number of injection points that were reached. */
long injection_stop(void);

/* Counts an injection point if `site` is the one under test, and returns whether it must fail. */
bool should_inject(fault_site site);

/* Fails the trial if any memory is still allocated or any file is still open. */
void require_no_leaks(void);

/* ---- files.c ---- */

void faulty_files_install(void);
int faulty_files_open_count(void);

/* ---- fixture.c ---- */

typedef struct fixture {
    sqlite3 *db;
    sqecs_world *world;
    int observer_failures;
} fixture;

/* Adds, changes and removes rows of each relation, and cells of the grid. */
#define FREESTANDING_CHANGES                                                                    \
    "UPDATE stock SET item = 'cord' WHERE item = 'rope'; UPDATE quest SET reward = reward + 2;" \
    "DELETE FROM quest WHERE id = 5; DELETE FROM diary WHERE note = 'rain';"                    \
    "INSERT INTO diary VALUES (9, 1, 'left'); DELETE FROM tile WHERE x = 0 AND y = 0;"          \
    "UPDATE tile SET mark = 'road' WHERE x = 33 AND y > 55;"

/* Writes the files that each trial starts from into the current folder. */
void fixture_build(void);

/* Restores host.db to its starting contents, and also out.db if `saves` is set. */
void fixture_restore(bool saves);

/* Opens host.db, and defines the C systems. */
void fixture_open(fixture *s);

/* Runs ecs_check, and returns as text the state that must survive reopening the database. */
const char *durable_state(sqlite3 *db);

/* Loads the snapshot out.db into a new world, runs ecs_check, and returns its state as text. */
const char *saved_state(void);

/* ---- scenarios.c ---- */

typedef struct scenario {
    const char *name;
    const char *before; /* setup SQL, which runs without faults */
    const char *sql;    /* the statement under test, unless `call` is set */
    sqecs_status (*call)(fixture *s);
    void (*prepare)(
        fixture *s);       /* setup in C, which runs without faults and outside any transaction */
    const char *elsewhere; /* SQL that another connection commits before the call */
    bool saves;            /* the call writes the snapshot out.db */
    bool lacks_extension;  /* the connection doesn't have the extension yet */
} scenario;

/* Each array ends with an entry that has no name. The second is in freestanding.c. */
extern const scenario scenarios[], freestanding_scenarios[];

/* ---- sweep.c ---- */

typedef struct sweep {
    const scenario *scenario;
    const fault_kind *kind;
    bool in_transaction;
    bool observed;
    bool wal;
    long samples; /* how many evenly spaced injection points to try; 0 for all */
    uint64_t seed;
    struct sweep_progress {
        long nth;
        long trials;
        long errors; /* trials in which the call failed */
    } * progress;
} sweep;

void run_sweep(const void *a_sweep);

/* ---- endless.c ---- */

/* Checks that another thread can interrupt ticks that would otherwise never end. */
void interrupt_endless_ticks(const void *unused);

#endif
