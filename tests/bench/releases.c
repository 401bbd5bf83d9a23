/* Work that is timed on two releases, so it makes only the calls that release 0.1 has. */
#include "releases.h"

#include "worlds.h"

#include <stdlib.h>

enum {
    TREE_SIZE = 8
};

typedef struct tagging {
    sqecs_component tag;
    bool has_tag[];
} tagging;

static void open_tagging(bench_context *bench)
{
    bench_world_open_moving(bench);
    tagging *tags = bench->private_data = bench_allocate(1, sizeof *tags + bench->count);
    bench->free_private_data = free;
    sqecs_component_desc desc = {.name = "burning"};
    bench_check(bench, sqecs_component_define(bench->world, &desc, &tags->tag));
}

static void tag_and_move(bench_context *bench)
{
    tagging *tags = bench->private_data;
    for (size_t done = 0; done < bench->count / TAGGED_ONE_IN; done++) {
        size_t i = bench_random_below(bench, bench->count);
        tags->has_tag[i] = !tags->has_tag[i];
        bench_check(bench, tags->has_tag[i]
                               ? sqecs_add(bench->world, bench->entities[i], tags->tag, NULL)
                               : sqecs_remove(bench->world, bench->entities[i], tags->tag));
    }
    bench_world_tick(bench);
    bench->output += sqecs_component_rows(bench->world, tags->tag);
}

/* A child's velocity serves as its offset from its parent. */
static sqecs_status follow(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)context;
    position *restrict places = columns[0];
    const velocity *restrict offsets = columns[1];
    const position *restrict parents = columns[2];
    for (size_t i = 0; parents && i < count; i++)
        places[i] = (position){parents[i].x + offsets[i].dx, parents[i].y + offsets[i].dy,
                               parents[i].z + offsets[i].dz};
    return SQECS_OK;
}

/* Each TREE_SIZE entities in a row form a binary tree. */
static void open_following(bench_context *bench)
{
    bench_world_open(bench);
    for (size_t i = 0; i < bench->count; i++) {
        size_t place = i % TREE_SIZE;
        if (place)
            bench_check(bench, sqecs_set_parent(bench->world, bench->entities[i],
                                                bench->entities[i - place + (place - 1) / 2]));
    }
    sqecs_system_desc desc = {.name = "follow",
                              .terms = {{bench->components[POSITION], SQECS_WRITE},
                                        {bench->components[VELOCITY], SQECS_READ},
                                        {bench->components[POSITION], SQECS_PARENT}},
                              .callback = follow};
    bench_check(bench, sqecs_system_define(bench->world, &desc));
}

/* The few that get a velocity are spread over the whole world. */
static void open_few(bench_context *bench)
{
    bench_world_open(bench);
    for (size_t i = 0; i < FEW_ENTITIES; i++)
        bench_check(bench, sqecs_add(bench->world, bench->entities[i * bench->count / FEW_ENTITIES],
                                     bench->components[VELOCITY], &(velocity){1, 2, 3}));
}

static sqecs_status push(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)context;
    bench_move_arrays(count, columns[0], columns[1], bench_dt);
    return SQECS_OK;
}

static void query_few(bench_context *bench)
{
    sqecs_query_desc desc = {.terms = {{bench->components[POSITION], SQECS_WRITE},
                                       {bench->components[VELOCITY], SQECS_READ}},
                             .callback = push};
    bench_check(bench, sqecs_query(bench->world, &desc));
}

#ifdef BENCH_RELEASED
#define CONTESTANT(identifier) bench_released_##identifier
#define CONTESTANT_NAME BENCH_RELEASE_NAME
#else
#define CONTESTANT(identifier) bench_today_##identifier
#define CONTESTANT_NAME "c"
#endif

#define DEFINE_CONTESTANT(identifier, opening, stepping)                      \
    const bench_contestant CONTESTANT(identifier) = {.name = CONTESTANT_NAME, \
                                                     .open = (opening),       \
                                                     .step = (stepping),      \
                                                     .digest = bench_world_digest};
BENCH_RELEASE_CONTESTANTS(DEFINE_CONTESTANT)
