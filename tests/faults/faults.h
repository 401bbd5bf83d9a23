/* Each scenario is run once to count its chances of a fault, and then anew for each chance, with
 * the fault injected there. */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#include "model/game.h"

/* ---- injection.c ---- */

typedef enum fault_site {
    AT_WORLD_ALLOCATION,
    AT_SQLITE_ALLOCATION,
    AT_MAX_BYTES, /* each allocation that makes the world larger than it has been */
    AT_FILE_ACCESS,
    AT_FILE_GROWTH,
    AT_INTERRUPT, /* each step of SQLite's, and each allocation of the world's */
    AT_KILL       /* each change to a file */
} fault_site;

typedef struct fault_kind {
    const char *name;
    fault_site site;
    bool lasts; /* every later chance fails too */
} fault_kind;

/* Takes over SQLite's allocator and files. Call it before anything else of SQLite's. */
void injection_install(void);

extern const sqecs_world_desc faulty_world;

/* With an `nth` of 0, the chances are only counted. Call that first for AT_MAX_BYTES. */
void injection_start(const fault_kind *kind, long nth, sqlite3 *db, sqecs_world *world);

/* Gives the number of chances. */
long injection_stop(void);

/* Counts a chance if faults are injected at `site`, and tells whether it is to fail. */
bool fault_strikes(fault_site site);

/* Fails the trial if any memory or file is still held. */
void require_nothing_held(void);

/* ---- files.c ---- */

void faulty_files_install(void);
int faulty_files_open(void);

/* ---- fixture.c ---- */

typedef struct rig {
    sqlite3 *db;
    sqecs_world *world;
    int observer_failures;
} rig;

/* Writes the files that each trial starts from into the current folder. */
void fixture_build(void);

/* Puts host.db back as it was at first, and out.db too for a scenario that saves. */
void fixture_restore(bool saves);

/* Opens host.db, and has C define its systems. */
void rig_open(rig *s);

/* All that a reopened database must show again. It also runs ecs_check. */
const char *lasting_state(sqlite3 *db);

/* The same of the world that out.db holds. */
const char *saved_state(void);

/* ---- scenarios.c ---- */

typedef struct scenario {
    const char *name;
    const char *before; /* SQL that runs without faults */
    const char *sql;    /* one statement, or else: */
    sqecs_status (*call)(rig *s);
    void (*prepare)(rig *s); /* C that runs without faults, outside any transaction */
    const char *elsewhere;   /* SQL that another connection has just committed */
    bool saves;              /* to out.db */
    bool is_cold;            /* the connection doesn't have the extension yet */
} scenario;

/* Ends with one that has no name. */
extern const scenario scenarios[];

/* ---- sweep.c ---- */

typedef struct sweep {
    const scenario *scenario;
    const fault_kind *kind;
    bool in_transaction;
    bool observed;
    bool wal;
    long samples; /* how many chances to try, evenly spaced; 0 for all */
    uint64_t seed;
    struct sweep_progress {
        long nth;
        long trials;
        long errors; /* trials in which the call failed */
    } * progress;
} sweep;

void run_sweep(const void *a_sweep);

/* ---- endless.c ---- */

/* Another thread interrupts ticks that would never end. */
void interrupt_endless_ticks(const void *unused);

#endif
