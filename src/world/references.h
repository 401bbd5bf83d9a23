/* Keeping ENTITY fields from dangling. C can store any id through a pointer, so after such writes
 * the fields' indexes catch up, and dead ids are cleared. */
#ifndef SQE_REFERENCES_H
#define SQE_REFERENCES_H

#include "world/catalog.h"
#include "world/index.h"

typedef struct sqe_references {
    uint64_t caught_up; /* the store's clock when every reference's index last caught up */
    uint64_t repaired;  /* the store's clock when dead ids were last cleared */
    bool unchecked;     /* a reference was written through a pointer since the last repair */
    bool has_dead_ids;  /* an index has found a dead id since the last repair */
} sqe_references;

/* Runs for the index of each reference in the world, with `referrer` as the component that has it.
 */
#define SQE_EACH_REFERENCE(referrer, index, world)                                   \
    for (sqe_component * (referrer) = (world)->catalog->first_referring; (referrer); \
         (referrer) = (referrer)->next_referring)                                    \
        for (sqe_index * (index) = (referrer)->indexes;                              \
             (index) < (referrer)->indexes + (referrer)->index_count; (index)++)     \
            if (sqe_index_is_reference(referrer, index))

/* Sets the reference to NULL in the row at `place`. In a relation or a grid, a reference that
 * cascades takes its row with it. The caller updates the component's indexes, unless they have yet
 * to catch up with that page anyway. */
sqecs_status sqe_reference_clear(sqe_component *referrer, const sqecs_field *field, uint32_t place);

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

/* Like sqe_references_repair, but fails while a callback holds row pointers, and so could still
 * write a dead id. Call it before reading the whole state. */
static inline sqecs_status sqe_references_settle(sqecs_world *world)
{
    SQE_TRY(sqe_world_require_unborrowed(world));
    return sqe_references_repair(world);
}

#endif
