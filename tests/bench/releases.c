/* Work that is timed on two releases, so it makes only the calls that release 0.1 has. */
#include "releases.h"

#include "worlds.h"

enum {
    TREE_SIZE = 8
};

static void open_tags(bench_context *bench)
{
    bench_world_open(bench);
    bench_shuffle_entities(bench, bench->count);
    sqecs_component_desc desc = {.name = "burning"};
    bench_check(bench, sqecs_component_define(bench->world, &desc, &bench->tag));
    for (size_t i = 0; i < bench->count / TAGGED_ONE_IN; i++)
        bench_check(bench, sqecs_add(bench->world, bench->entities[i], bench->tag, NULL));
}

static void add_move_system(bench_context *bench, const char *name, sqecs_term tag)
{
    sqecs_system_desc desc = {.name = name,
                              .terms = {{bench->components[POSITION], SQECS_WRITE},
                                        {bench->components[VELOCITY], SQECS_READ},
                                        tag},
                              .callback = bench_move_batch};
    bench_check(bench, sqecs_system_define(bench->world, &desc));
}

static void open_tagging(bench_context *bench)
{
    open_tags(bench);
    add_move_system(bench, "move", (sqecs_term){0});
}

static void open_sorting(bench_context *bench)
{
    open_tags(bench);
    add_move_system(bench, "tagged", (sqecs_term){bench->tag, SQECS_REQUIRE});
    add_move_system(bench, "untagged", (sqecs_term){bench->tag, SQECS_EXCLUDE});
}

static void tag_and_move(bench_context *bench)
{
    for (size_t done = 0; done < bench->count / RETAGGED_ONE_IN; done += 2) {
        tag_change change = next_tag_change(bench);
        bench_check(bench, sqecs_remove(bench->world, bench->entities[change.loser], bench->tag));
        bench_check(bench,
                    sqecs_add(bench->world, bench->entities[change.gainer], bench->tag, NULL));
    }
    bench_world_tick(bench);
    bench->output += sqecs_component_rows(bench->world, bench->tag);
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
