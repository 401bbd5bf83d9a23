#include "scene.h"

#include <math.h>
#include <string.h>

#define REAL(owner, member) SQECS_FIELD(owner, member, SQECS_FLOAT32)
#define INTEGER(owner, member) SQECS_FIELD(owner, member, SQECS_INT32)
#define DESCRIBE(type, ...)                                                                \
    {                                                                                      \
        .name = #type, .size = sizeof(type), .fields = (const sqecs_field[]){__VA_ARGS__}, \
        .field_count = sizeof(type) / 4                                                    \
    }

const sqecs_component_desc bench_parts[PART_COUNT] = {
    [POSITION] = DESCRIBE(position, REAL(position, x), REAL(position, y), REAL(position, z)),
    [VELOCITY] = DESCRIBE(velocity, REAL(velocity, dx), REAL(velocity, dy), REAL(velocity, dz)),
    [HEALTH] = DESCRIBE(health, INTEGER(health, hp), INTEGER(health, maximum)),
    [POISON] = DESCRIBE(poison, INTEGER(poison, damage)),
    [TIMER] = DESCRIBE(timer, REAL(timer, remaining), REAL(timer, period)),
    [SPRITE] = DESCRIBE(sprite, INTEGER(sprite, sheet), INTEGER(sprite, frame)),
    [BODY] = DESCRIBE(body, REAL(body, radius)),
    [MASS] = DESCRIBE(mass, REAL(mass, kilograms)),
};

const float bench_dt = 1.0F / 64;

uint64_t bench_mix(uint64_t value)
{
    value = (value + 1) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    return value ^ value >> 32;
}

unsigned bench_scene_parts(const bench_scene *scene)
{
    unsigned parts = 0;
    for (size_t kind = 0; kind < MAX_KINDS; kind++)
        parts |= scene->kinds[kind];
    return parts;
}

static int32_t random_below(uint64_t *state, unsigned limit)
{
    *state = bench_mix(*state);
    return (int32_t)(*state % limit);
}

/* An odd number of eighths in (low, high). */
static float random_between(uint64_t *state, int low, int high)
{
    return (float)low + (float)random_below(state, (unsigned)(high - low) * 4) / 4 + 0.125F;
}

bench_actor bench_actor_at(const bench_scene *scene, size_t index, size_t count)
{
    uint64_t state = ~(uint64_t)index;
    int width = scene->area_per_entity ? (int)sqrt((double)count * scene->area_per_entity) : 1024;
    bench_actor actor = {.kind = scene->kind_of ? scene->kind_of(index) : 0};
    actor.destroyed = random_below(&state, 100) < (int32_t)scene->destroyed_percent;
    actor.place.x = random_between(&state, 0, width);
    actor.place.y = random_between(&state, 0, width);
    actor.place.z = random_between(&state, 0, width);
    actor.speed.dx = random_between(&state, -8, 8);
    actor.speed.dy = random_between(&state, -8, 8);
    actor.speed.dz = random_between(&state, -8, 8);
    actor.life.maximum = 50 + random_below(&state, 150);
    actor.life.hp = 1 + random_below(&state, (unsigned)actor.life.maximum);
    actor.venom.damage = 2 + random_below(&state, 4);
    actor.fuse.remaining = random_between(&state, 0, 2) - 0.125F;
    actor.fuse.period = random_between(&state, 1, 3);
    actor.look.sheet = random_below(&state, 64);
    actor.shape.radius = random_between(&state, 1, 3);
    actor.weight.kilograms = random_between(&state, 1, 100);
    actor.parts = scene->kinds[actor.kind];
    if (scene->mixed)
        actor.parts &= (unsigned)random_below(&state, PART(PART_COUNT));
    return actor;
}

const void *bench_actor_part(const bench_actor *actor, bench_part part)
{
    const void *rows[PART_COUNT] = {&actor->place, &actor->speed, &actor->life,  &actor->venom,
                                    &actor->fuse,  &actor->look,  &actor->shape, &actor->weight};
    return rows[part];
}

uint64_t bench_row_digest(bench_part part, const void *row)
{
    uint64_t digest = part;
    for (size_t i = 0; i < bench_parts[part].field_count; i++) {
        uint32_t bits;
        memcpy(&bits, (const char *)row + bench_parts[part].fields[i].offset, sizeof bits);
        digest = bench_mix(digest) ^ bits;
    }
    return bench_mix(digest);
}
