/* While a scan is open, each spawn is numbered, so that the scan can pass over entities younger
 * than itself. Otherwise a statement that spawns for each row it reads would never end. */
#ifndef SQE_BIRTHS_H
#define SQE_BIRTHS_H

#include "world/world.h"

typedef struct sqe_births {
    sqe_table numbers; /* derived: by index, uint64_t, for entities spawned while a scan was open */
    uint64_t last;     /* the latest of those numbers */
    uint32_t open_scans;
} sqe_births;

static inline void sqe_births_init(sqecs_world *world)
{
    static const sqe_layout layout = SQE_OPAQUE_LAYOUT(uint64_t);
    sqe_table_init(&world->births->numbers, &world->store, &layout, SQE_DERIVED);
}

static inline void sqe_births_free(sqecs_world *world)
{
    sqe_table_free(&world->births->numbers);
}

/* Gives the scan's age, for sqe_born_after. */
static inline uint64_t sqe_scan_open(sqecs_world *world)
{
    world->births->open_scans++;
    return world->births->last;
}

static inline void sqe_scan_close(sqecs_world *world)
{
    if (--world->births->open_scans == 0 && world->births->numbers.count)
        (void)sqe_table_clear(&world->births->numbers);
}

static inline sqecs_status sqe_birth_note(sqecs_world *world, uint32_t index)
{
    if (!world->births->open_scans)
        return SQECS_OK;
    world->births->last++;
    return sqe_table_put(&world->births->numbers, index, &world->births->last);
}

SQE_INLINE bool sqe_born_after(const sqecs_world *world, uint32_t index, uint64_t age)
{
    if (SQE_LIKELY(world->births->last == age))
        return false;
    const uint64_t *birth = sqe_table_row(&world->births->numbers, index);
    return birth && *birth > age;
}

#endif
