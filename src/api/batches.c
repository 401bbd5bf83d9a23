/* The public calls that a query's callback makes on its batch. */
#include "query/batch.h"
#include "world/counters.h"
#include "world/entity.h"

sqecs_world *sqecs_batch_world(const sqecs_batch *batch)
{
    if (!batch->query->parallel)
        return batch->world;
    return sqe_guest_world((sqe_guest *)&batch->guest, batch->world, batch->running);
}

const sqecs_entity *sqecs_batch_entities(sqecs_batch *batch)
{
    if (!batch->slots) {
        batch->ids[0] = sqe_entity_at(batch->world, batch->only_index);
        return batch->ids;
    }
    if (!batch->ids_known)
        sqe_entities_of(batch->world, batch->page_number, batch->slots, batch->ids);
    batch->ids_known = true;
    return batch->ids + batch->first;
}

double sqecs_batch_dt(const sqecs_batch *batch)
{
    return batch->running->dt;
}

double sqecs_batch_time(const sqecs_batch *batch)
{
    return batch->running->name ? batch->running->time
                                : sqe_seconds(sqe_counters_of(batch->world)->time);
}
