/* Contestants that run on today's library, and on that of release 0.1. rules.mk compiles releases.c
 * for each. If the release cannot be built, no_release.c marks its contestants as unavailable. */
#ifndef BENCH_RELEASES_H
#define BENCH_RELEASES_H

#include "bench.h"

#define BENCH_RELEASE_NAME "release 0.1"

/* X(identifier, open, step), with the functions of releases.c */
#define BENCH_RELEASE_CONTESTANTS(X)                   \
    X(move, bench_world_open_moving, bench_world_tick) \
    X(tagging, open_tagging, tag_and_move)             \
    X(sorting, open_sorting, tag_and_move)             \
    X(following, open_following, bench_world_tick)     \
    X(few, open_few, query_few)

#define BENCH_DECLARE_RELEASES(identifier, open, step) \
    extern const bench_contestant bench_today_##identifier, bench_released_##identifier;
BENCH_RELEASE_CONTESTANTS(BENCH_DECLARE_RELEASES)

enum {
    /* One entity in this many has the tag, and one in this many gains or loses it in each frame. */
    TAGGED_ONE_IN = 20,
    RETAGGED_ONE_IN = 100,
    /* The number of entities that the query of `few` matches. */
    FEW_ENTITIES = 10
};

/* Two places in the context's shuffled entities. */
typedef struct tag_change {
    size_t loser, gainer;
} tag_change;

/* The entities that have the tag are a range of places, which starts at 0 and moves on by one. */
static inline tag_change next_tag_change(bench_context *bench)
{
    size_t loser = bench->first_tagged;
    size_t gainer = loser + bench->count / TAGGED_ONE_IN;
    bench->first_tagged = loser + 1 < bench->count ? loser + 1 : 0;
    tag_change change = {loser, gainer < bench->count ? gainer : gainer - bench->count};
    return change;
}

#endif
