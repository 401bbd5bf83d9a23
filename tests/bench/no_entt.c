#include "entt.h"

#define DEFINE_UNAVAILABLE(identifier, label) \
    const bench_contestant bench_entt_##identifier = {.name = (label), .unavailable = "no EnTT"};
BENCH_ENTT_CONTESTANTS(DEFINE_UNAVAILABLE)

const char *const bench_entt_version = NULL;
