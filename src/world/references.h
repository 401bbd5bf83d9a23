/* Keeping ENTITY fields from dangling. C can store any id through a pointer, so after such writes
 * the fields' indexes catch up, and dead ids are cleared. */
#ifndef SQE_REFERENCES_H
#define SQE_REFERENCES_H

#include "world/index.h"

typedef struct sqe_references {
    uint64_t caught_up; /* the store's clock when every reference's index last caught up */
    uint64_t repaired;  /* the store's clock when dead ids were last cleared */
    bool unchecked;     /* a reference was written through a pointer since the last repair */
    bool has_dead_ids;  /* an index has found a dead id since the last repair */
} sqe_references;

sqecs_status sqe_references_catch_up_slow(sqecs_world *world);

/* Brings the index of every reference up to date, and with it each component filter's
 * `referring`. */
SQE_INLINE sqecs_status sqe_references_catch_up(sqecs_world *world)
{
    if (world->store.bulk_stamp < world->references->caught_up)
        return SQECS_OK;
    return sqe_references_catch_up_slow(world);
}

/* Clears the dead ids that writes through pointers may have stored. */
sqecs_status sqe_references_repair(sqecs_world *world);

#endif
