/* The benchmark's types. A workload has a scene (the starting entities), contestants
 * (implementations of the same work: sqlite-ecs or a baseline), and the rows of the results table
 * that compare them. */
#ifndef BENCH_H
#define BENCH_H

#include "scene.h"

enum {
    MAX_STATEMENTS = 12,
    MAX_ROWS = 8,
    MAX_SIZES = 2,
    MAX_PATH_BYTES = 1024,
    TICKS_PER_CALL = 60,
    /* Entities that the destroy workload leaves, so that there is a state to compare. */
    SURVIVORS = 16
};

/* One contestant's state. It uses only the members that it needs, and bench_context_clear frees
 * them. */
typedef struct bench_context {
    const bench_scene *scene;
    size_t count;
    char file[MAX_PATH_BYTES]; /* the path of this contestant's scratch file */
    uint64_t random_counter;   /* the number of calls of bench_random_below so far */
    uint64_t output;           /* a digest of what the steps have read */

    sqecs_world *world;
    void (*destroy_world)(sqecs_world *world); /* from the library that made it */
    sqecs_component components[PART_COUNT];
    sqecs_component kinds[MAX_KINDS];
    sqecs_component index; /* a spatial index */
    sqecs_component tag;
    size_t first_tagged;    /* a place in `entities` */
    sqecs_entity *entities; /* in the scene's order, until they are shuffled */

    struct sqlite3 *db, *copy;
    struct sqlite3_stmt *statements[MAX_STATEMENTS];
    size_t statement_count;

    void *private_data;
    void (*free_private_data)(void *private_data);
} bench_context;

typedef struct bench_contestant {
    const char *name;                      /* for --only, and for the column "Against" */
    const char *unavailable;               /* why this build cannot run the contestant, or NULL */
    void (*open)(bench_context *bench);    /* not timed */
    void (*prepare)(bench_context *bench); /* before each step, not timed */
    void (*step)(bench_context *bench);
    uint64_t (*digest)(bench_context *bench);
    /* Alternatives to `step`: */
    void (*steps)(bench_context *bench, size_t count); /* runs `count` steps in one call */
    size_t (*bytes)(bench_context *bench);             /* measures memory instead of time */
} bench_contestant;

typedef enum bench_goal {
    FASTER, /* their time over ours is at least the target */
    WITHIN, /* our time over theirs is at most the target */
    GROWTH, /* our time at the last size over that at the first is at most the target */
    AT_MOST /* our figure is at most the target */
} bench_goal;

typedef struct bench_row {
    const char *work;
    const bench_contestant *ours, *theirs;
    bench_goal goal;
    double target; /* 0 if the row has no target */
} bench_row;

typedef struct bench_workload {
    const char *name;
    const bench_scene *scene;
    size_t sizes[MAX_SIZES]; /* default: 100,000 and 1,000,000 */
    enum {
        PER_ENTITY,
        PER_ROW, /* per component row; each entity has two */
        PER_STEP
    } unit;
    bool wall_clock;      /* for work that uses threads or the disk; default: processor time */
    double budget;        /* seconds for a contestant in a round; default: a tenth */
    size_t checked_steps; /* if not 0, the number of steps to run before results are compared */
    /* An extra contestant for --quick, so that there is something to compare with when EnTT is
     * missing. */
    const bench_contestant *quick_baseline;
    bench_row rows[MAX_ROWS];
} bench_workload;

/* Each list ends with a workload that has no name. */
extern const bench_workload bench_move_workloads[], bench_game_workloads[], bench_mixed_workloads[],
    bench_entity_workloads[], bench_query_workloads[], bench_neighbour_workloads[],
    bench_ray_workloads[], bench_thread_workloads[], bench_saving_workloads[],
    bench_memory_workloads[], bench_played_workloads[];

/* Every entity has a position and a velocity. */
extern const bench_scene bench_dense_scene;

/* Prints the message and ends the run with a failure. */
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

/* Zeroed, and never NULL. */
void *bench_allocate(size_t count, size_t size);

/* Frees the context's world, connections, entity list and private data. It can then be reused. */
void bench_context_clear(bench_context *bench);

/* Returns the next random number below `limit`. Every contestant gets the same sequence. */
size_t bench_random_below(bench_context *bench, size_t limit);

/* Shuffles the first `count` of the context's entities. */
void bench_shuffle_entities(bench_context *bench, size_t count);

uint64_t bench_output(bench_context *bench);

#endif
