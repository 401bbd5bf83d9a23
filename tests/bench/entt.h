/* The contestants on EnTT. entt.cpp defines them, or no_entt.c marks them as unavailable. */
#ifndef BENCH_ENTT_H
#define BENCH_ENTT_H

#include "bench.h"

/* X(identifier, name) */
#define BENCH_ENTT_CONTESTANTS(X)      \
    X(move, "EnTT view")               \
    X(move_group, "EnTT owning group") \
    X(tagging, "EnTT")                 \
    X(few, "EnTT view")                \
    X(game, "EnTT views")              \
    X(create, "EnTT")                  \
    X(spawn, "EnTT, one at a time")    \
    X(spawn_range, "EnTT, by range")   \
    X(get, "EnTT registry")            \
    X(get_view, "EnTT view")           \
    X(remove_add, "EnTT")              \
    X(destroy, "EnTT")

#define BENCH_DECLARE_ENTT(identifier, name) extern const bench_contestant bench_entt_##identifier;
BENCH_ENTT_CONTESTANTS(BENCH_DECLARE_ENTT)

/* NULL without EnTT. */
extern const char *const bench_entt_version;

#endif
