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
    X(following, open_following, bench_world_tick)     \
    X(few, open_few, query_few)

#define BENCH_DECLARE_RELEASES(identifier, open, step) \
    extern const bench_contestant bench_today_##identifier, bench_released_##identifier;
BENCH_RELEASE_CONTESTANTS(BENCH_DECLARE_RELEASES)

enum {
    /* In each frame of `tagging`, one entity in this many gains or loses the tag. */
    TAGGED_ONE_IN = 100,
    /* The number of entities that the query of `few` matches. */
    FEW_ENTITIES = 10
};

#endif
