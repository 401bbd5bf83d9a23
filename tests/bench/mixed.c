/* C on worlds that are not fresh and dense: with few survivors, changing tags, trees, slots that
 * were used before, and references. */
#include "entt.h"
#include "game_rules.h"
#include "releases.h"
#include "worlds.h"

#include <stdlib.h>

static const bench_scene survivors_scene = {.kinds = {MOVER}, .destroyed_percent = 99};
/* No entity is of the second kind, which only has the velocity defined. */
static const bench_scene few_scene = {.kinds = {PART(POSITION), MOVER}};
static const bench_scene lookup_scene = {.kinds = {MOVER}, .destroyed_percent = 10};

/* ---- Lookups. Each contestant reads the scene's survivors, in the same order. ---- */

/* Lists the survivors at the start of the context's entities, shuffled, and ends them with 0. */
static void shuffle_survivors(bench_context *bench)
{
    size_t count = 0;
    for (size_t i = 0; i < bench->count; i++) {
        sqecs_entity entity = bench->entities[i];
        bench->entities[i] = 0;
        if (sqecs_alive(bench->world, entity))
            bench->entities[count++] = entity;
    }
    bench_shuffle_entities(bench, count);
}

/* Unless `with_holes`, spawns only the survivors. With `again`, a random half is replaced at once,
 * in the same slots. */
static void open_survivors(bench_context *bench, bool with_holes, bool again)
{
    bench_world_open_empty(bench);
    bench->entities = bench_allocate(bench->count, sizeof *bench->entities);
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        if (actor.destroyed && !with_holes)
            continue;
        bench_world_spawn(bench, &actor, &bench->entities[i]);
        if (again && bench_mix(i) % 2) {
            bench_check(bench, sqecs_destroy(bench->world, bench->entities[i]));
            bench_world_spawn(bench, &actor, &bench->entities[i]);
        }
    }
    for (size_t i = 0; i < bench->count; i++)
        if (bench_actor_at(bench->scene, i, bench->count).destroyed)
            bench_check(bench, sqecs_destroy(bench->world, bench->entities[i]));
    shuffle_survivors(bench);
}

static void open_fresh(bench_context *bench)
{
    open_survivors(bench, false, false);
}

static void open_reused(bench_context *bench)
{
    open_survivors(bench, false, true);
}

static void open_with_holes(bench_context *bench)
{
    open_survivors(bench, true, false);
}

static void open_reused_with_holes(bench_context *bench)
{
    open_survivors(bench, true, true);
}

static void get_each(bench_context *bench)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < bench->count && bench->entities[i]; i++) {
        const position *p =
            sqecs_get(bench->world, bench->entities[i], bench->components[POSITION]);
        sum += i * (uint32_t)p->x;
    }
    bench->output += sum;
}

static void get_each_mut(bench_context *bench)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < bench->count && bench->entities[i]; i++) {
        const position *p =
            sqecs_get_mut(bench->world, bench->entities[i], bench->components[POSITION]);
        sum += i * (uint32_t)p->x;
    }
    bench->output += sum;
}

#define LOOKING_UP(label, opening, stepping)                                                 \
    {                                                                                        \
        .name = (label), .open = (opening), .step = (stepping), .digest = bench_world_digest \
    }

static const bench_contestant in_fresh = LOOKING_UP("a fresh world", open_fresh, get_each);
static const bench_contestant in_holes = LOOKING_UP("holes", open_with_holes, get_each);
static const bench_contestant in_reused = LOOKING_UP("reused", open_reused, get_each);
static const bench_contestant in_both = LOOKING_UP("both", open_reused_with_holes, get_each);
static const bench_contestant for_writing = LOOKING_UP("get_mut", open_fresh, get_each_mut);

/* ---- References. The contestants differ only in the type of `target`. ---- */

typedef struct missile {
    position place;
    sqecs_entity target;
} missile;

static sqecs_status fly(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    missile *restrict missiles = columns[0];
    const velocity *restrict speeds = columns[1];
    float dt = (float)sqecs_batch_dt(batch);
    for (size_t i = 0; i < count; i++)
        rule_move(&missiles[i].place, &speeds[i], dt);
    return SQECS_OK;
}

/* Each missile takes the target of the one that was visited before it. */
static sqecs_status fly_and_retarget(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *context)
{
    missile *missiles = columns[0];
    sqecs_entity *passed_on = context;
    for (size_t i = 0; i < count; i++) {
        sqecs_entity target = missiles[i].target;
        missiles[i].target = *passed_on;
        *passed_on = target;
    }
    return fly(batch, count, columns, NULL);
}

static void open_missiles(bench_context *bench, sqecs_type target_type, sqecs_batch_fn callback)
{
    bench_world_open(bench);
    bench->private_data = bench_allocate(1, sizeof(sqecs_entity));
    bench->free_private_data = free;
    const sqecs_field fields[] = {{"x", SQECS_FLOAT32, offsetof(missile, place.x), 0, 0},
                                  {"y", SQECS_FLOAT32, offsetof(missile, place.y), 0, 0},
                                  {"z", SQECS_FLOAT32, offsetof(missile, place.z), 0, 0},
                                  SQECS_FIELD(missile, target, target_type)};
    sqecs_component_desc desc = {
        .name = "missile", .size = sizeof(missile), .fields = fields, .field_count = 4};
    sqecs_system_desc flying = {
        .name = "fly",
        .terms = {{0, SQECS_WRITE}, {bench->components[VELOCITY], SQECS_READ}},
        .callback = callback,
        .context = bench->private_data};
    bench_check(bench, sqecs_component_define(bench->world, &desc, &flying.terms[0].component));
    for (size_t i = 0; i < bench->count; i++) {
        missile row = {.target = bench->entities[bench_random_below(bench, bench->count)]};
        bench_check(bench,
                    sqecs_add(bench->world, bench->entities[i], flying.terms[0].component, &row));
    }
    bench_check(bench, sqecs_system_define(bench->world, &flying));
}

#define OPEN_MISSILES(name, target_type, callback)   \
    static void name(bench_context *bench)           \
    {                                                \
        open_missiles(bench, target_type, callback); \
    }

OPEN_MISSILES(open_with_reference, SQECS_ENTITY, fly)
OPEN_MISSILES(open_with_integer, SQECS_INT64, fly)
OPEN_MISSILES(open_changing_reference, SQECS_ENTITY, fly_and_retarget)
OPEN_MISSILES(open_changing_integer, SQECS_INT64, fly_and_retarget)

static uint64_t digest_missiles(bench_context *bench)
{
    sqecs_component component = sqecs_component_find(bench->world, "missile");
    uint64_t sum = bench_world_digest(bench);
    for (size_t i = 0; i < bench->count; i++) {
        const missile *row = sqecs_get(bench->world, bench->entities[i], component);
        sum += bench_row_digest(POSITION, &row->place) ^ row->target;
    }
    return sum;
}

#define FLYING(label, opening)                                                                  \
    {                                                                                           \
        .name = (label), .open = (opening), .step = bench_world_tick, .digest = digest_missiles \
    }

static const bench_contestant with_reference = FLYING("c", open_with_reference);
static const bench_contestant with_integer = FLYING("an INT64 member", open_with_integer);
static const bench_contestant changing_reference = FLYING("c", open_changing_reference);
static const bench_contestant changing_integer = FLYING("an INT64 member", open_changing_integer);

const bench_workload bench_mixed_workloads[] = {
    {"move-survivors", &survivors_scene,
     .rows = {{"C move, 1% survive", &bench_today_move, &bench_released_move, FASTER, 3},
              {"C move, 1% survive", &bench_today_move, &bench_entt_move, FASTER, 0}}},
    {"tagging", &bench_dense_scene,
     .rows = {{"1% change a tag, and all move", &bench_today_tagging, &bench_released_tagging,
               FASTER, 2},
              {"1% change a tag, and all move", &bench_today_tagging, &bench_entt_tagging, FASTER,
               0}}},
    {"tagging-systems", &bench_dense_scene,
     .rows = {{"the same, in two systems by tag", &bench_today_sorting, &bench_released_sorting,
               FASTER, 0}}},
    {"parents", &bench_dense_scene,
     .rows = {{"C system that reads parents", &bench_today_following, &bench_released_following,
               FASTER, 5}}},
    {"few", &few_scene, .unit = PER_STEP,
     .rows = {{"C query of ten, per query", &bench_today_few, &bench_released_few, FASTER, 3},
              {"C query of ten, per query", &bench_today_few, &bench_entt_few, FASTER, 0}}},
    {"get-after-deaths", &lookup_scene,
     .rows = {{"get, 10% destroyed", &in_holes, &in_fresh, WITHIN, 1.5},
              {"get, half in reused slots", &in_reused, &in_fresh, WITHIN, 1.5},
              {"get, with both", &in_both, &in_fresh, WITHIN, 0},
              {"get_mut, against get", &for_writing, &in_fresh, WITHIN, 1.5}}},
    {"references", &bench_dense_scene,
     .rows = {{"C move, with an ENTITY member", &with_reference, &with_integer, WITHIN, 2}}},
    {"references-new", &bench_dense_scene,
     .rows = {{"the same, writing every id anew", &changing_reference, &changing_integer, WITHIN,
               0}}},
    {0},
};
