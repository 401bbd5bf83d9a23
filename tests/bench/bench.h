/* A workload is a scene, some contestants that do the same work on it, and the rows of the table
 * that compare them. */
#ifndef BENCH_H
#define BENCH_H

#include "scene.h"

enum {
    MAX_STATEMENTS = 12,
    MAX_ROWS = 8,
    MAX_SIZES = 2,
    MAX_PATH_BYTES = 1024,
    TICKS_A_CALL = 60,
    SURVIVORS = 16 /* of the destroy workload, so that there is a state to compare */
};

/* One contestant's state. It uses the members that it needs, and bench_arena_clear frees them. */
typedef struct bench_arena {
    const bench_scene *scene;
    size_t count;
    char file[MAX_PATH_BYTES]; /* a path of its own */
    uint64_t draws;            /* of bench_draw */
    uint64_t output;           /* a digest of what the steps have read */

    sqecs_world *world;
    sqecs_component components[PART_COUNT];
    sqecs_component kinds[MAX_KINDS];
    sqecs_entity *entities; /* in the scene's order, until they are shuffled */

    struct sqlite3 *db, *copy;
    struct sqlite3_stmt *statements[MAX_STATEMENTS];
    size_t statement_count;

    void *own;
    void (*free_own)(void *own);
} bench_arena;

typedef struct bench_contestant {
    const char *name;                    /* for --only, and for the column "Against" */
    const char *absent;                  /* why this build lacks it */
    void (*open)(bench_arena *arena);    /* not timed */
    void (*prepare)(bench_arena *arena); /* before each step, not timed */
    void (*step)(bench_arena *arena);
    uint64_t (*digest)(bench_arena *arena);
    /* In place of `step`: */
    void (*steps)(bench_arena *arena, size_t count); /* timed with TICKS_A_CALL */
    size_t (*bytes)(bench_arena *arena);             /* a size instead of a time */
} bench_contestant;

typedef enum bench_goal {
    FASTER, /* their time over ours is at least the target */
    WITHIN, /* our time over theirs is at most the target */
    GROWTH, /* ours at the last size over ours at the first is at most the target */
    AT_MOST /* our figure is at most the target */
} bench_goal;

typedef struct bench_row {
    const char *work;
    const bench_contestant *ours, *theirs;
    bench_goal goal;
    double target; /* 0: none */
} bench_row;

typedef struct bench_workload {
    const char *name;
    const bench_scene *scene;
    size_t sizes[MAX_SIZES]; /* default: 100,000 and 1,000,000 */
    enum {
        PER_ENTITY,
        PER_ROW, /* of the two that each entity has */
        PER_STEP
    } unit;
    bool wall_clock;      /* for work that uses threads or the disk; default: processor time */
    double budget;        /* seconds for a contestant in a round; default: a tenth */
    size_t checked_steps; /* before the results are compared, in place of the usual number */
    const bench_contestant *witness; /* joins --quick, so that there is a check without EnTT */
    bench_row rows[MAX_ROWS];
} bench_workload;

/* Each list ends with a workload that has no name. */
extern const bench_workload bench_move_workloads[], bench_game_workloads[],
    bench_entity_workloads[], bench_query_workloads[], bench_thread_workloads[],
    bench_saving_workloads[], bench_memory_workloads[], bench_played_workloads[];

/* Every entity has a position and a velocity. */
extern const bench_scene bench_dense_scene;

/* Prints the message and ends the run with a failure. */
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

/* Zeroed, and never NULL. */
void *bench_allocate(size_t count, size_t size);

/* Frees the worlds, databases and registries, and keeps the rest. */
void bench_arena_clear(bench_arena *arena);

/* The next of a series of random numbers that is the same for every contestant. */
size_t bench_draw(bench_arena *arena, size_t limit);

uint64_t bench_output(bench_arena *arena);

#endif
