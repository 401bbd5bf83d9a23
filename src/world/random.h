/* The arithmetic of ecs_random, ecs_normal and ecs_wrap, shared by both executors and the C
 * API. */
#ifndef SQE_RANDOM_H
#define SQE_RANDOM_H

#include "base/hash.h"
#include "world/counters.h"
#include "world/running.h"
#include "world/world.h"

#include <math.h>

/* Hashes the seed, the tick, and the running system's name and step. Mix each argument of
 * ecs_random into the result with sqe_value_hash, which for an integer equals sqe_hash_word. */
static inline uint64_t sqe_random_base(const sqecs_world *world)
{
    const sqe_counters *counters = sqe_counters_of(world);
    uint64_t hash = sqe_hash_word(0, (uint64_t)counters->seed);
    hash = sqe_hash_word(hash, (uint64_t)counters->tick);
    hash = sqe_hash_word(hash, world->running->name_hash);
    return sqe_hash_word(hash, (uint64_t)world->running->step);
}

SQE_INLINE double sqe_random_fraction(uint64_t hash)
{
    return (double)(int64_t)(hash >> 11) * 0x1p-53;
}

/* normal.c: turns the same hash into the result of ecs_normal, which is independent of its
 * fraction. The tails reach 12 standard deviations. */
double sqe_random_normal(uint64_t hash);

/* Implements sqecs_wrap. A value that is already in the range is returned unchanged. */
static inline double sqe_wrap(double x, double low, double high)
{
    double span = high - low;
    if (!(span > 0) || span == INFINITY)
        return NAN;
    if (x >= low && x < high)
        return x;
    double offset = fmod(x - low, span);
    double wrapped = low + (offset < 0 ? offset + span : offset);
    return wrapped >= high ? low : wrapped;
}

#endif
