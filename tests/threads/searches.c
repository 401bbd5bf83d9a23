/* Parallel C systems that search spatial indexes, next to systems that move the members. */
#include "sqecs.h"
#include "threads.h"

#include <math.h>

enum {
    BOIDS = 6000,
    FLOCK_TICKS = 6,
    SENSES = 3,
    WIDTH = 500
};

typedef struct place {
    double x, y, radius;
} place;

typedef struct flock {
    sqecs_world *world;
    sqecs_component place, senses[SENSES]; /* a sense has one double */
    sqecs_component flat, torus;
} flock;

/* The result depends on the order of the results. */
static sqecs_status mix_found(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                              void *sense)
{
    (void)world;
    for (size_t i = 0; i < count; i++)
        *(double *)sense = *(double *)sense * 0.75 + found[i].distance + (double)found[i].entity;
    return SQECS_OK;
}

static sqecs_status count_pairs(sqecs_world *world, size_t count, const sqecs_overlap *found,
                                void *sense)
{
    (void)world, (void)found;
    *(double *)sense += (double)count;
    return SQECS_OK;
}

/* A few entities late in the order make the searches that need the trees, or room for many results,
 * so those are built while other threads search. */
static sqecs_status search_as(const flock *game, sqecs_world *world, sqecs_entity id, double *sense)
{
    sqecs_component index = id % 2 ? game->flat : game->torus;
    const double at[] = {sqecs_random2(world, (int64_t)id, 0) * WIDTH,
                         sqecs_random2(world, (int64_t)id, 1) * WIDTH};
    const double to[] = {at[0] + 130, at[1] + 130};
    switch (id > BOIDS / 2 ? id % 1001 : 0) {
    case 1:
        return sqecs_raycast(world, index, 1, at, to, mix_found, sense);
    case 2:
        return sqecs_in_box(world, index, at, to, mix_found, sense);
    case 3:
        return sqecs_touching(world, index, 4, at, mix_found, sense);
    case 4:
        return sqecs_nearest(world, index, 300, (double[]){1e6, at[1]}, mix_found, sense);
    case 5:
        return sqecs_overlaps(world, index, 0, count_pairs, sense);
    default:
        return sqecs_within(world, index, 6, at, mix_found, sense);
    }
}

static sqecs_status sense_around(sqecs_batch *batch, size_t count, void *const *columns, void *game)
{
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++)
        status = search_as(game, sqecs_batch_world(batch), sqecs_batch_entities(batch)[i],
                           (double *)columns[0] + i);
    return status;
}

static sqecs_status steer(sqecs_batch *batch, size_t count, void *const *columns, void *game)
{
    place *places = columns[0];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        double sense = 0;
        status = search_as(game, sqecs_batch_world(batch), sqecs_batch_entities(batch)[i], &sense);
        places[i].x += fmod(sense, 2) - 1;
    }
    return status;
}

/* Moves every member in one tick, and only a few in the next, so that the trees are kept. */
static sqecs_status drift(sqecs_batch *batch, size_t count, void *const *columns, void *game)
{
    (void)game;
    place *places = columns[0];
    size_t stride = sqecs_world_tick(sqecs_batch_world(batch)) % 2 ? 1 : 500;
    for (size_t i = 0; i < count; i++)
        places[i].y += i % stride ? 0 : sin(places[i].x);
    return SQECS_OK;
}

static bool define_tables(flock *game)
{
    static const char *const names[SENSES] = {"sight", "smell", "touch"};
    static const sqecs_field value = {.name = "value", .type = SQECS_FLOAT64};
    const sqecs_field fields[] = {SQECS_FIELD(place, x, SQECS_FLOAT64),
                                  SQECS_FIELD(place, y, SQECS_FLOAT64),
                                  SQECS_FIELD(place, radius, SQECS_FLOAT64)};
    sqecs_component_desc desc = {
        .name = "place", .size = sizeof(place), .fields = fields, .field_count = 3};
    DEMAND(sqecs_component_define(game->world, &desc, &game->place) == SQECS_OK);
    for (int i = 0; i < SENSES; i++) {
        desc = (sqecs_component_desc){
            .name = names[i], .size = sizeof(double), .fields = &value, .field_count = 1};
        DEMAND(sqecs_component_define(game->world, &desc, &game->senses[i]) == SQECS_OK);
    }
    sqecs_spatial_desc index = {
        sizeof index, "flat", game->place, {"x", "y"}, .body = game->place, .radius = "radius"};
    DEMAND(sqecs_spatial_define(game->world, &index, &game->flat) == SQECS_OK);
    index.name = "torus";
    DEMAND(sqecs_spatial_define_wrapped(game->world, &index, (double[]){WIDTH, WIDTH},
                                        &game->torus) == SQECS_OK);
    return true;
}

static bool spawn_boids(const flock *game)
{
    sqecs_world *world = game->world;
    DEMAND(sqecs_spawn_many(world, 0, BOIDS, NULL) == SQECS_OK);
    for (sqecs_entity id = 1; id <= BOIDS; id++) {
        place start = {sqecs_random2(world, (int64_t)id, 2) * WIDTH,
                       sqecs_random2(world, (int64_t)id, 3) * WIDTH, (double)(id % 3)};
        DEMAND(sqecs_add(world, id, game->place, &start) == SQECS_OK);
        for (int i = 0; i < SENSES; i++)
            DEMAND(sqecs_add(world, id, game->senses[i], NULL) == SQECS_OK);
        DEMAND(sqecs_set_enabled(world, id, id % 50 != 0) == SQECS_OK);
    }
    return true;
}

/* By their terms alone, the first four systems could all run at once. */
static bool define_systems(flock *game, bool parallel)
{
    const sqecs_system_desc systems[] = {
        {.name = "drift", .terms = {{game->place, SQECS_WRITE}}, .callback = drift},
        {.name = "see", .terms = {{game->senses[0], SQECS_WRITE}}, .callback = sense_around},
        {.name = "smell",
         .terms = {{game->senses[1], SQECS_WRITE}, {game->torus, SQECS_READ}},
         .callback = sense_around},
        {.name = "touch",
         .terms = {{game->senses[2], SQECS_WRITE}},
         .callback = sense_around,
         .include_disabled = true},
        {.name = "steer",
         .terms = {{game->place, SQECS_WRITE}, {game->flat, SQECS_READ}, {game->torus, SQECS_READ}},
         .callback = steer,
         .every = 3}};
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        sqecs_system_desc desc = systems[i];
        desc.context = game;
        desc.parallel = parallel;
        DEMAND(sqecs_system_define(game->world, &desc) == SQECS_OK);
    }
    return true;
}

/* Returns the final hash, or 0 on failure. With 0 threads, the systems are not parallel. */
static uint64_t fly(int64_t threads)
{
    flock game = {0};
    uint64_t hash = 0;
    bool played = sqecs_world_create(NULL, &game.world) == SQECS_OK &&
                  sqecs_config_set(game.world, SQECS_THREADS, threads ? threads : 1) == SQECS_OK &&
                  define_tables(&game) && spawn_boids(&game) &&
                  define_systems(&game, threads > 0) &&
                  sqecs_tick(game.world, 1, FLOCK_TICKS) == SQECS_OK &&
                  sqecs_check(game.world) == SQECS_OK && sqecs_hash(game.world, &hash) == SQECS_OK;
    sqecs_world_destroy(game.world);
    return played ? hash : 0;
}

bool parallel_searches_reach_one_hash_on_any_threads(void)
{
    uint64_t serial = fly(0);
    DEMAND(serial != 0);
    DEMAND(fly(1) == serial);
    DEMAND(fly(2) == serial);
    DEMAND(fly(7) == serial);
    return true;
}
