/* While a scan is open, each spawn is numbered, so that the scan can skip entities that were
 * spawned after it opened. Otherwise a statement that spawns for each row it reads would never
 * end. */
#ifndef SQE_SPAWN_ORDER_H
#define SQE_SPAWN_ORDER_H

#include "world/world.h"

typedef struct sqe_spawn_order {
    sqe_table numbers; /* derived: a uint64_t for each entity spawned while a scan was open */
    uint64_t last;     /* the last number given out */
    uint32_t open_scans;
} sqe_spawn_order;

static inline void sqe_spawn_order_init(sqecs_world *world)
{
    static const sqe_layout layout = SQE_OPAQUE_LAYOUT(uint64_t);
    sqe_table_init(&world->spawn_order->numbers, &world->store, &layout, SQE_DERIVED);
}

static inline void sqe_spawn_order_free(sqecs_world *world)
{
    sqe_table_free(&world->spawn_order->numbers);
}

/* Returns the scan's horizon for sqe_spawned_after: the number of the last spawn that it may
 * see. */
static inline uint64_t sqe_scan_open(sqecs_world *world)
{
    world->spawn_order->open_scans++;
    return world->spawn_order->last;
}

static inline void sqe_scan_close(sqecs_world *world)
{
    if (--world->spawn_order->open_scans == 0 && world->spawn_order->numbers.count)
        (void)sqe_table_clear(&world->spawn_order->numbers);
}

static inline sqecs_status sqe_spawn_order_record(sqecs_world *world, uint32_t index)
{
    if (!world->spawn_order->open_scans)
        return SQECS_OK;
    world->spawn_order->last++;
    return sqe_table_put(&world->spawn_order->numbers, index, &world->spawn_order->last);
}

SQE_INLINE bool sqe_spawned_after(const sqecs_world *world, uint32_t index, uint64_t horizon)
{
    if (SQE_LIKELY(world->spawn_order->last == horizon))
        return false;
    const uint64_t *number = sqe_table_row(&world->spawn_order->numbers, index);
    return number && *number > horizon;
}

#endif
