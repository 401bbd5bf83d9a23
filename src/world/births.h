/* While a scan is open, each spawn is numbered, so that the scan can pass over entities younger
 * than itself. Otherwise a statement that spawns for each row it reads would never end. */
#ifndef SQE_BIRTHS_H
#define SQE_BIRTHS_H

#include "world/world.h"

/* Gives the scan's age, for sqe_born_after. */
static inline uint64_t sqe_scan_open(sqecs_world *world)
{
    world->scans++;
    return world->last_birth;
}

static inline void sqe_scan_close(sqecs_world *world)
{
    if (--world->scans == 0 && world->births.count)
        (void)sqe_table_clear(&world->births);
}

static inline sqecs_status sqe_birth_note(sqecs_world *world, uint32_t index)
{
    if (!world->scans)
        return SQECS_OK;
    world->last_birth++;
    return sqe_table_put(&world->births, index, &world->last_birth);
}

SQE_INLINE bool sqe_born_after(const sqecs_world *world, uint32_t index, uint64_t age)
{
    if (SQE_LIKELY(world->last_birth == age))
        return false;
    const uint64_t *birth = sqe_table_row(&world->births, index);
    return birth && *birth > age;
}

#endif
