/* Rollback netcode: an input arrives eight ticks late, so the game rewinds and plays them again. */
#include "sqecs.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TICKS = 30,
    DELAY = 8
};

typedef struct ship {
    float x, speed;
} ship;

static void check(sqecs_world *world, sqecs_status status)
{
    if (status == SQECS_OK)
        return;
    (void)fprintf(stderr, "%s\n", world ? sqecs_message(world) : "out of memory");
    exit(EXIT_FAILURE);
}

/* Inputs are kept outside the world, so a rewind leaves them alone. */
static sqecs_status fly(sqecs_batch *batch, size_t count, void *const *columns, void *thrusts)
{
    ship *ships = columns[0];
    float thrust = ((const float *)thrusts)[sqecs_world_tick(sqecs_batch_world(batch))];
    for (size_t i = 0; i < count; i++) {
        ships[i].speed += thrust;
        ships[i].x += ships[i].speed * (float)sqecs_batch_dt(batch);
    }
    return SQECS_OK;
}

static sqecs_world *create_game(float *thrusts)
{
    static const sqecs_field fields[] = {SQECS_FIELD(ship, x, SQECS_FLOAT32),
                                         SQECS_FIELD(ship, speed, SQECS_FLOAT32)};
    sqecs_component_desc table = {
        .name = "ship", .size = sizeof(ship), .fields = fields, .field_count = 2};
    sqecs_system_desc system = {.name = "fly", .callback = fly, .context = thrusts};
    sqecs_world *world = NULL;
    sqecs_entity player = 0;
    check(NULL, sqecs_world_create(NULL, &world));
    check(world, sqecs_component_define(world, &table, &system.terms[0].component));
    system.terms[0].access = SQECS_WRITE;
    check(world, sqecs_system_define(world, &system));
    check(world, sqecs_spawn(world, &player));
    check(world, sqecs_add(world, player, system.terms[0].component, NULL));
    return world;
}

/* Names the checkpoint for a tick. The names form a ring buffer, so each checkpoint replaces the
 * one made DELAY ticks before. */
static const char *checkpoint_name(int64_t tick)
{
    static const char *const names[DELAY] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    return names[tick % DELAY];
}

/* Plays up to the last tick, and returns the hash of the state. */
static uint64_t play(sqecs_world *world)
{
    while (sqecs_world_tick(world) < TICKS) {
        check(world, sqecs_checkpoint(world, checkpoint_name(sqecs_world_tick(world))));
        check(world, sqecs_tick(world, 1.0 / 60, 1));
    }
    uint64_t hash = 0;
    check(world, sqecs_hash(world, &hash));
    return hash;
}

int main(void)
{
    float thrusts[TICKS + 1] = {0};
    sqecs_world *late = create_game(thrusts);
    uint64_t predicted = play(late);

    thrusts[TICKS - DELAY + 1] = 5;
    check(late, sqecs_rewind(late, checkpoint_name(TICKS - DELAY)));
    uint64_t corrected = play(late);

    sqecs_world *on_time = create_game(thrusts);
    bool agrees = corrected == play(on_time) && corrected != predicted;
    puts(agrees ? "the replay agrees with a game that had the input in time"
                : "the replay differs");
    sqecs_world_destroy(late);
    sqecs_world_destroy(on_time);
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
