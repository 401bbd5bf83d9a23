/* The entities that every contestant starts from, and the digest that compares where they end.
 *
 * Coordinates and the time step are small multiples of powers of two. Sums of them are exact in
 * float and in double alike, so results can be compared bit for bit. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "sqecs.h"

typedef struct position {
    float x, y, z;
} position;

typedef struct velocity {
    float dx, dy, dz;
} velocity;

typedef struct health {
    int32_t hp, maximum;
} health;

typedef struct poison {
    int32_t damage;
} poison;

typedef struct timer {
    float remaining, period;
} timer;

typedef struct sprite {
    int32_t sheet, frame;
} sprite;

typedef struct body {
    float radius;
} body;

typedef enum bench_part {
    POSITION,
    VELOCITY,
    HEALTH,
    POISON,
    TIMER,
    SPRITE,
    BODY,
    PART_COUNT
} bench_part;

#define PART(part) (1U << (part))

/* Every field is a FLOAT32 or an INT32. */
extern const sqecs_component_desc bench_parts[PART_COUNT];

/* Not a constant that a contestant's compiler could fold. */
extern const float bench_dt;

enum {
    MAX_KINDS = 8
};

/* Values for every component; the entity has those of its kind. */
typedef struct bench_actor {
    size_t kind;
    bool doomed; /* destroyed once all have been spawned */
    position place;
    velocity speed;
    health life;
    poison venom;
    timer fuse;
    sprite look;
    body shape;
} bench_actor;

typedef struct bench_scene {
    unsigned kinds[MAX_KINDS];       /* the parts of each kind */
    size_t (*kind_of)(size_t index); /* default: the first */
    bool templates;                  /* sqlite-ecs spawns each kind from a template */
    unsigned doomed_percent;
    const char
        *script; /* its rules, in sql/bench (default: move); or all of it, in sql/workloads */
    unsigned area_per_entity; /* default: the world is 1,024 wide, however many it holds */
} bench_scene;

uint64_t bench_mix(uint64_t value);

/* The parts that any kind has. */
unsigned bench_scene_parts(const bench_scene *scene);

bench_actor bench_actor_at(const bench_scene *scene, size_t index, size_t count);
const void *bench_actor_part(const bench_actor *actor, bench_part part);

/* A state's digest is the sum of this over its rows, so neither order nor ids matter. */
uint64_t bench_row_digest(bench_part part, const void *row);

#endif
