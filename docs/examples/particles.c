/* Simulates 200,000 particles on two threads. It uses only the core library, without SQLite. */
#include <sqecs.h>

#include <stdio.h>
#include <time.h>

enum {
    PARTICLES = 200000,
    TICKS = 300
};

typedef struct particle {
    float x, y, dx, dy;
    float life;
} particle;

static const sqecs_field particle_fields[] = {
    SQECS_MEMBER(particle, x), SQECS_MEMBER(particle, y), SQECS_MEMBER(particle, dx),
    SQECS_MEMBER(particle, dy), SQECS_MEMBER(particle, life)};

/* A particle that has burnt out starts again at the fountain. */
static sqecs_status launch(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    const sqecs_world *world = sqecs_batch_world(batch);
    const sqecs_entity *entities = sqecs_batch_entities(batch);
    particle *particles = columns[0];
    for (size_t i = 0; i < count; i++) {
        int64_t id = (int64_t)entities[i];
        if (particles[i].life <= 0)
            particles[i] = (particle){.dx = (float)sqecs_random2(world, id, 0) * 4 - 2,
                                      .dy = (float)sqecs_random2(world, id, 1) * 5 + 10,
                                      .life = (float)sqecs_random2(world, id, 2) + 1};
    }
    return SQECS_OK;
}

static sqecs_status fly(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    float dt = (float)sqecs_batch_dt(batch);
    particle *particles = columns[0];
    for (size_t i = 0; i < count; i++) {
        particles[i].dy -= 9.8F * dt;
        particles[i].x += particles[i].dx * dt;
        particles[i].y += particles[i].dy * dt;
        particles[i].life -= dt;
    }
    return SQECS_OK;
}

static sqecs_status sum_heights(sqecs_world *world, sqecs_component particles, double *sum)
{
    sqecs_iterator *each = NULL;
    sqecs_status opened =
        sqecs_iterator_open(world, &(sqecs_query_desc){.terms = {{particles, SQECS_READ}}}, &each);
    for (size_t count; sqecs_iterator_next(each, &count);) {
        const particle *batch = sqecs_iterator_column(each, 0);
        for (size_t i = 0; i < count; i++)
            *sum += batch[i].y;
    }
    return each ? sqecs_iterator_close(each) : opened;
}

static bool build_fountain(sqecs_world *world, sqecs_component *particles)
{
    sqecs_component_desc desc = {
        .name = "particle", .size = sizeof(particle), .fields = particle_fields, .field_count = 5};
    if (sqecs_component_define(world, &desc, particles) != SQECS_OK)
        return false;
    sqecs_template_desc drop = {
        .name = "drop", .parts = &(sqecs_template_part){*particles, NULL}, .part_count = 1};
    sqecs_system_desc launching = {.name = "launch",
                                   .terms = {{*particles, SQECS_WRITE}},
                                   .callback = launch,
                                   .parallel = true};
    sqecs_system_desc flying = {
        .name = "fly", .terms = {{*particles, SQECS_WRITE}}, .callback = fly, .parallel = true};
    sqecs_component drops = 0;
    return sqecs_template_define(world, &drop, &drops) == SQECS_OK &&
           sqecs_spawn_many(world, drops, PARTICLES, NULL) == SQECS_OK &&
           sqecs_system_define(world, &launching) == SQECS_OK &&
           sqecs_system_define(world, &flying) == SQECS_OK &&
           sqecs_config_set(world, SQECS_THREADS, 2) == SQECS_OK;
}

int main(void)
{
    sqecs_world *world = NULL;
    sqecs_component particles = 0;
    double heights = 0;
    if (sqecs_world_create(NULL, &world) != SQECS_OK)
        return 1;
    clock_t start = clock();
    bool ran = build_fountain(world, &particles) &&
               sqecs_tick(world, 1.0 / 60, TICKS) == SQECS_OK &&
               sum_heights(world, particles, &heights) == SQECS_OK;
    if (ran)
        printf("%d particles at a mean height of %.1f m: %.2f ms of processor time a tick\n",
               PARTICLES, heights / PARTICLES,
               1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC / TICKS);
    else
        fprintf(stderr, "%s\n", sqecs_message(world));
    sqecs_world_destroy(world);
    return ran && heights / PARTICLES > 4 && heights / PARTICLES < 8 ? 0 : 1;
}
