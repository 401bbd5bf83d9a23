#include "base/keymap.h"

#include "base/hash.h"

enum {
    MIN_KEYMAP_CAPACITY = 8
};

static size_t first_probe_of(const sqe_keymap *map, uint64_t key)
{
    return (size_t)sqe_hash_word(0, key) & (map->capacity - 1);
}

/* Returns the position of the key's entry, or of the unused entry where it would go. */
static size_t place_of(const sqe_keymap *map, uint64_t key)
{
    size_t place = first_probe_of(map, key);
    while (map->entries[place].value && map->entries[place].key != key)
        place = (place + 1) & (map->capacity - 1);
    return place;
}

uint64_t sqe_keymap_get(const sqe_keymap *map, uint64_t key)
{
    return map->count ? map->entries[place_of(map, key)].value : 0;
}

static sqecs_status resize_keymap(sqe_keymap *map, sqe_memory *memory, size_t capacity)
{
    sqe_keymap resized = {.count = map->count, .capacity = capacity};
    resized.entries = sqe_alloc_zeroed(memory, capacity, sizeof *resized.entries);
    if (!resized.entries)
        return SQECS_NOMEM;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            resized.entries[place_of(&resized, map->entries[i].key)] = map->entries[i];
    sqe_free(memory, map->entries);
    *map = resized;
    return SQECS_OK;
}

sqecs_status sqe_keymap_reserve(sqe_keymap *map, sqe_memory *memory)
{
    if ((map->count + 1) * 3 <= map->capacity * 2)
        return SQECS_OK;
    return resize_keymap(map, memory, map->capacity ? map->capacity * 2 : MIN_KEYMAP_CAPACITY);
}

void sqe_keymap_shrink(sqe_keymap *map, sqe_memory *memory)
{
    size_t capacity = MIN_KEYMAP_CAPACITY;
    while (capacity < 3 * map->count)
        capacity *= 2;
    if (map->capacity >= 4 * capacity)
        (void)resize_keymap(map, memory, capacity);
}

/* Backward-shift deletion: moves later entries into the hole, so that no linear probe stops before
 * it reaches its key. */
static void close_hole(sqe_keymap *map, size_t hole)
{
    size_t wrap = map->capacity - 1;
    for (size_t next = (hole + 1) & wrap; map->entries[next].value; next = (next + 1) & wrap) {
        size_t first_probe = first_probe_of(map, map->entries[next].key);
        if (((next - first_probe) & wrap) >= ((next - hole) & wrap)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole].value = 0;
}

void sqe_keymap_set(sqe_keymap *map, uint64_t key, uint64_t value)
{
    if (!map->capacity)
        return;
    size_t place = place_of(map, key);
    bool present = map->entries[place].value != 0;
    if (value) {
        map->entries[place] = (sqe_keymap_entry){key, value};
        map->count += !present;
    } else if (present) {
        close_hole(map, place);
        map->count--;
    }
}

uint64_t sqe_keymap_add(sqe_keymap *map, uint64_t key, uint64_t value)
{
    sqe_keymap_entry *entry = &map->entries[place_of(map, key)];
    if (!entry->value) {
        *entry = (sqe_keymap_entry){key, value};
        map->count++;
    }
    return entry->value;
}

void sqe_keymap_prefetch(const sqe_keymap *map, uint64_t key)
{
    if (map->capacity)
        SQE_PREFETCH(&map->entries[first_probe_of(map, key)]);
}

void sqe_keymap_free(sqe_keymap *map, sqe_memory *memory)
{
    sqe_free(memory, map->entries);
    *map = (sqe_keymap){0};
}
