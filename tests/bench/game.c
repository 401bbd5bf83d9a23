/* Seven systems over six components, with five kinds of entity spawned in random order. */
#include "databases.h"
#include "entt.h"
#include "game_rules.h"
#include "worlds.h"

enum {
    SCENERY = PART(POSITION) | PART(SPRITE),
    TOWER = SCENERY | PART(HEALTH),
    SOLDIER = TOWER | PART(VELOCITY),
    MONSTER = SOLDIER | PART(POISON),
    SPARK = SCENERY | PART(VELOCITY) | PART(TIMER)
};

static size_t any_kind(size_t index)
{
    static const size_t tenths[] = {0, 1, 2, 2, 2, 3, 3, 4, 4, 4};
    return tenths[bench_mix(index) % 10];
}

static const bench_scene game_scene = {.kinds = {SCENERY, TOWER, SOLDIER, MONSTER, SPARK},
                                       .kind_of = any_kind,
                                       .script = "game",
                                       .templates = true};
static const bench_scene untemplated_scene = {
    .kinds = {SCENERY, TOWER, SOLDIER, MONSTER, SPARK}, .kind_of = any_kind, .script = "game"};

static sqecs_status fall(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    velocity *velocities = columns[0];
    float dt = (float)sqecs_batch_dt(batch);
    for (size_t i = 0; i < count; i++)
        rule_fall(&velocities[i], dt);
    return SQECS_OK;
}

static sqecs_status bounce(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch, (void)context;
    velocity *velocities = columns[0];
    const position *positions = columns[1];
    for (size_t i = 0; i < count; i++)
        rule_bounce(&velocities[i], &positions[i]);
    return SQECS_OK;
}

static sqecs_status hurt(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch, (void)context;
    health *healths = columns[0];
    const poison *poisons = columns[1];
    for (size_t i = 0; i < count; i++)
        rule_hurt(&healths[i], &poisons[i]);
    return SQECS_OK;
}

static sqecs_status heal(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch, (void)context;
    health *healths = columns[0];
    for (size_t i = 0; i < count; i++)
        rule_heal(&healths[i]);
    return SQECS_OK;
}

static sqecs_status count_down(sqecs_batch *batch, size_t count, void *const *columns,
                               void *context)
{
    (void)context;
    timer *timers = columns[0];
    float dt = (float)sqecs_batch_dt(batch);
    for (size_t i = 0; i < count; i++)
        rule_count_down(&timers[i], dt);
    return SQECS_OK;
}

static sqecs_status show(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch, (void)context;
    sprite *sprites = columns[0];
    const health *healths = columns[1];
    for (size_t i = 0; i < count; i++)
        rule_show(&sprites[i], &healths[i]);
    return SQECS_OK;
}

static void open_c(bench_context *bench)
{
    bench_world_open(bench);
    const sqecs_component *of = bench->components;
    bench_world_add_system(bench, "fall", fall, VELOCITY, (sqecs_term){of[TIMER], SQECS_REQUIRE});
    bench_world_add_system(bench, "move", bench_move_batch, POSITION,
                           (sqecs_term){of[VELOCITY], SQECS_READ});
    bench_world_add_system(bench, "bounce", bounce, VELOCITY,
                           (sqecs_term){of[POSITION], SQECS_READ});
    bench_world_add_system(bench, "hurt", hurt, HEALTH, (sqecs_term){of[POISON], SQECS_READ});
    bench_world_add_system(bench, "heal", heal, HEALTH, (sqecs_term){0});
    bench_world_add_system(bench, "count_down", count_down, TIMER, (sqecs_term){0});
    bench_world_add_system(bench, "show", show, SPRITE, (sqecs_term){of[HEALTH], SQECS_READ});
}

static const bench_contestant in_c = {
    .name = "c", .open = open_c, .step = bench_world_tick, .digest = bench_world_digest};

const bench_workload bench_game_workloads[] = {
    {"game-sql", &game_scene,
     .rows = {{"SQL game", &bench_in_sql, &bench_plain, FASTER, 100},
              {"SQL game", &bench_in_sql, &bench_entt_game, FASTER, 0},
              {"SQL game, 60 ticks a call", &bench_many_ticks, &bench_plain, FASTER, 0}}},
    {"game-small", &game_scene, .sizes = {100},
     .rows = {{"SQL game", &bench_in_sql, &bench_plain, FASTER, 10},
              {"SQL game, 60 ticks a call", &bench_many_ticks, &bench_plain, FASTER, 0}}},
    {"game-c", &game_scene, .quick_baseline = &bench_plain,
     .rows = {{"C game", &in_c, &bench_entt_game, FASTER, 2}}},
    {"game-untemplated", &untemplated_scene, .quick_baseline = &bench_plain,
     .rows = {{"SQL game, no templates", &bench_in_sql, &bench_entt_game, FASTER, 0},
              {"C game, no templates", &in_c, &bench_entt_game, FASTER, 0}}},
    {0},
};
