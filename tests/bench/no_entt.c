#include "entt.h"

#define DEFINE_ABSENT(identifier, label) \
    const bench_contestant bench_entt_##identifier = {.name = (label), .absent = "no EnTT"};
BENCH_ENTT_CONTESTANTS(DEFINE_ABSENT)

const char *const bench_entt_version = NULL;
