#include "releases.h"

#define DEFINE_UNAVAILABLE(identifier, open, step)                                    \
    const bench_contestant bench_released_##identifier = {.name = BENCH_RELEASE_NAME, \
                                                          .unavailable = "not in git"};
BENCH_RELEASE_CONTESTANTS(DEFINE_UNAVAILABLE)
