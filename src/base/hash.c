#include "base/hash.h"

#include "base/text.h"

uint64_t sqe_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    hash = sqe_hash_word(hash, size);
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && done + i < size; i++)
            word |= (uint64_t)next[done + i] << (8 * i);
        hash = sqe_hash_word(hash, word);
    }
    return hash;
}

uint64_t sqe_hash_name(uint64_t hash, const char *name)
{
    for (; *name; name++)
        hash = sqe_hash_word(hash, (unsigned char)sqe_lower(*name));
    return sqe_hash_word(hash, 0);
}
