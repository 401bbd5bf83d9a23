/* 64-bit hashing with the same results on every platform. Saved worlds and ecs_random depend on
 * those results, so they never change. */
#ifndef SQE_HASH_H
#define SQE_HASH_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

/* Mixes `word` into `hash` with SplitMix64's function. With either argument fixed, different values
 * of the other give different results. */
SQE_INLINE uint64_t sqe_hash_word(uint64_t hash, uint64_t word)
{
    uint64_t mixed = (hash ^ word) + 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

uint64_t sqe_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* Hashes a name, ignoring the case of ASCII letters. */
uint64_t sqe_hash_name(uint64_t hash, const char *name);

#endif
