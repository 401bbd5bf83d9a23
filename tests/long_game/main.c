/* Plays the game of rules.sql at 60 ticks a second, with a checkpoint in each frame. Prints the
 * times of the frames in the first and the last minute, and fails if memory doesn't stay flat.
 * Usage: long-game RULES MINUTES */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "sqecs_sqlite.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FRAMES_PER_MINUTE = 3600,
    RING_CHECKPOINTS = 120,
    RELOAD_TICKS = 20,
    FUSE_TICKS = 45,
    MAX_RULES_BYTES = 8192
};

/* The most that any minute's memory may be, over that of the first. */
static const double most_growth = 1.1;
static const double most_slowdown = 1.2;

typedef struct vector {
    float x, y;
} vector;

typedef struct fuse {
    int64_t until;
    sqecs_entity shooter;
} fuse;

typedef struct score {
    int64_t hits, wounded, fallen, days;
} score;

typedef struct minute {
    double milliseconds[FRAMES_PER_MINUTE]; /* of processor time, sorted */
    size_t most_bytes;
} minute;

static sqecs_world *world;
static sqecs_component positions, velocities, fuses;

static void require(bool condition, const char *why)
{
    if (condition)
        return;
    fprintf(stderr, "long-game: %s\n", why);
    exit(EXIT_FAILURE);
}

static void check(sqecs_status status)
{
    require(status == SQECS_OK, sqecs_message(world));
}

static sqecs_status fire(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    const vector *places = columns[0];
    const sqecs_entity *turrets = sqecs_batch_entities(batch);
    int64_t tick = sqecs_world_tick(world);
    for (size_t i = 0; i < count; i++) {
        if ((turrets[i] + (uint64_t)tick) % RELOAD_TICKS)
            continue;
        vector speed = {(float)(100 * sqecs_normal2(world, (int64_t)turrets[i], 1)),
                        (float)(100 * sqecs_normal2(world, (int64_t)turrets[i], 2))};
        sqecs_spawn_part bullet[] = {{positions, .value = &places[i]},
                                     {velocities, .value = &speed},
                                     {fuses, .value = &(fuse){tick + FUSE_TICKS, turrets[i]}}};
        check(sqecs_spawn_with(world, bullet, 3, 1, NULL));
    }
    return SQECS_OK;
}

static sqecs_status move(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    vector *places = columns[0];
    const vector *speeds = columns[1];
    float dt = (float)sqecs_batch_dt(batch);
    for (size_t i = 0; i < count; i++)
        places[i] = (vector){places[i].x + speeds[i].x * dt, places[i].y + speeds[i].y * dt};
    return SQECS_OK;
}

static void set_up_game(sqlite3 *db, const char *rules_path)
{
    static char rules[MAX_RULES_BYTES];
    FILE *file = fopen(rules_path, "rb");
    require(file && fread(rules, 1, sizeof rules - 1, file) && feof(file), "cannot read the rules");
    fclose(file);
    check(sqecs_config_set(world, SQECS_SYNC, 0));
    int code = sqlite3_exec(db, rules, NULL, NULL, NULL);
    require(code == SQLITE_OK, sqlite3_errmsg(db));
    positions = sqecs_component_find(world, "position");
    velocities = sqecs_component_find(world, "velocity");
    fuses = sqecs_component_find(world, "fuse");
    sqecs_system_desc firing = {
        .name = "fire",
        .terms = {{positions, SQECS_READ}, {sqecs_component_find(world, "turret"), SQECS_REQUIRE}},
        .callback = fire};
    sqecs_system_desc moving = {.name = "move",
                                .terms = {{positions, SQECS_WRITE},
                                          {velocities, SQECS_READ},
                                          {sqecs_component_find(world, "burning"), SQECS_EXCLUDE}},
                                .callback = move};
    check(sqecs_system_define(world, &firing));
    check(sqecs_system_define(world, &moving));
}

static double processor_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static void play_frame(void)
{
    char name[16];
    check(sqecs_tick(world, 1.0 / 60, 1));
    snprintf(name, sizeof name, "%d", (int)(sqecs_world_tick(world) % RING_CHECKPOINTS));
    check(sqecs_checkpoint(world, name));
}

static void play_minute(minute *played)
{
    played->most_bytes = 0;
    for (size_t frame = 0; frame < FRAMES_PER_MINUTE; frame++) {
        double start = processor_milliseconds();
        play_frame();
        played->milliseconds[frame] = processor_milliseconds() - start;
        if (sqecs_world_bytes(world) > played->most_bytes)
            played->most_bytes = sqecs_world_bytes(world);
    }
    qsort(played->milliseconds, FRAMES_PER_MINUTE, sizeof(double), ascending);
}

static double median_of(const minute *played)
{
    return played->milliseconds[FRAMES_PER_MINUTE / 2];
}

static void print_minute(const char *label, const minute *played)
{
    printf("| %-6s | %7.3f ms | %7.3f ms | %7.3f ms | %6.2f MB |\n", label, median_of(played),
           played->milliseconds[FRAMES_PER_MINUTE * 99 / 100],
           played->milliseconds[FRAMES_PER_MINUTE - 1], (double)played->most_bytes / 1e6);
}

/* The oldest checkpoint of the ring must lead to the present state again. */
static void replay_the_ring(void)
{
    uint64_t hash = 0, replayed = 0;
    char oldest[16];
    snprintf(oldest, sizeof oldest, "%d", (int)((sqecs_world_tick(world) + 1) % RING_CHECKPOINTS));
    check(sqecs_hash(world, &hash));
    check(sqecs_rewind(world, oldest));
    for (int frame = 1; frame < RING_CHECKPOINTS; frame++)
        play_frame();
    check(sqecs_hash(world, &replayed));
    require(replayed == hash, "a replay from the oldest checkpoint ends in another state");
}

int main(int argc, char **argv)
{
    static minute first, last;
    long minutes = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    require(minutes >= 2, "usage: long-game RULES MINUTES, with at least 2 minutes");
    sqlite3 *db = NULL;
    require(sqlite3_open(":memory:", &db) == SQLITE_OK &&
                sqecs_sqlite_world(db, NULL, &world) == SQECS_OK,
            "cannot open a world");
    set_up_game(db, argv[1]);
    play_minute(&first);
    size_t most_bytes = 0;
    for (long done = 1; done < minutes; done++) {
        play_minute(&last);
        most_bytes = last.most_bytes > most_bytes ? last.most_bytes : most_bytes;
    }
    const score *final = sqecs_get(world, 0, sqecs_component_find(world, "score"));
    double growth = (double)most_bytes / (double)first.most_bytes;
    printf("%ld minutes, %lld hits, %lld soldiers fallen.\n", minutes, (long long) final->hits,
           (long long) final->fallen);
    puts("| Minute |     Median |       99th |      Worst |    Memory |");
    print_minute("first", &first);
    print_minute("last", &last);
    printf("The last median is %.2f times the first; the target is at most %.1f.\n",
           median_of(&last) / median_of(&first), most_slowdown);
    printf("The most memory of any later minute is %.2f times that of the first.\n", growth);
    require(final->fallen > 0 && final->days > 0, "the game has stood still");
    require(growth <= most_growth, "the memory is not flat");
    replay_the_ring();
    check(sqecs_check(world));
    return sqlite3_close(db) == SQLITE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
