/* A scene describes the entities that every contestant starts from. A digest of their rows shows
 * whether contestants end in the same state.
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

typedef struct mass {
    float kilograms;
} mass;

/* The components that a scene's entities can have. */
typedef enum bench_part {
    POSITION,
    VELOCITY,
    HEALTH,
    POISON,
    TIMER,
    SPRITE,
    BODY,
    MASS,
    PART_COUNT
} bench_part;

#define PART(part) (1U << (part))
#define MOVER (PART(POSITION) | PART(VELOCITY))

/* Every field is a FLOAT32 or an INT32. */
extern const sqecs_component_desc bench_parts[PART_COUNT];

/* The time step. It is extern so that no contestant's compiler can fold it as a constant. */
extern const float bench_dt;

enum {
    MAX_KINDS = 8
};

/* One entity's starting values for every component. It gets only those in `parts`. */
typedef struct bench_actor {
    size_t kind;
    unsigned parts; /* as PART bits */
    bool destroyed; /* the entity is destroyed after all have been spawned, to leave a gap */
    position place;
    velocity speed;
    health life;
    poison venom;
    timer fuse;
    sprite look;
    body shape;
    mass weight;
} bench_actor;

typedef struct bench_scene {
    unsigned kinds[MAX_KINDS];       /* each kind's components, as PART bits */
    size_t (*kind_of)(size_t index); /* the kind of each entity; if NULL, all have kind 0 */
    bool templates;                  /* sqlite-ecs spawns each kind from a template */
    /* Each entity gets each of its kind's components or not, at random, from sqecs_spawn_with. */
    bool mixed;
    unsigned later; /* the components that are added only after all have been spawned */
    unsigned destroyed_percent;
    /* The name of the SQL script: the systems in sql/bench ("move" if NULL), or a whole game in
     * sql/workloads. */
    const char *script;
    const char *prelude;      /* a script to run before that one, or NULL */
    unsigned area_per_entity; /* if 0, the world is 1,024 wide at any number of entities */
} bench_scene;

uint64_t bench_mix(uint64_t value);

/* Returns the PART bits of the components that any kind has. */
unsigned bench_scene_parts(const bench_scene *scene);

bench_actor bench_actor_at(const bench_scene *scene, size_t index, size_t count);
const void *bench_actor_part(const bench_actor *actor, bench_part part);

/* A state's digest is the sum of this over its rows, so neither order nor ids matter. */
uint64_t bench_row_digest(bench_part part, const void *row);

#endif
