/* Notifying observers. The changes that they make are deferred, so call the notify functions
 * between sqe_defer_begin and sqe_defer_end, and keep no row pointer across a call. */
#ifndef SQE_OBSERVERS_H
#define SQE_OBSERVERS_H

#include "store/version.h"
#include "world/component.h"

typedef struct sqe_observers {
    size_t count; /* the total over all components */
    bool muted;
} sqe_observers;

static inline bool sqe_is_observed(const sqecs_world *world, const sqe_component *component)
{
    return component->observers.count > 0 && !world->observers->muted;
}

/* Reports `change` to the component's observers, with the entity's current row. */
void sqe_observers_notify(sqecs_world *world, sqe_component *component, sqecs_change change,
                          sqecs_entity entity);

/* Reports each of a live entity's rows as added, or as about to be removed. */
void sqe_observers_notify_all(sqecs_world *world, sqecs_change change, sqecs_entity entity);

static inline void sqe_observers_notify_spawned(sqecs_world *world, sqecs_entity entity)
{
    sqe_observers_notify_all(world, SQECS_ADDED, entity);
}

/* Reports each row that was added or changed since `before`. No entity may have been spawned or
 * destroyed in between. */
void sqe_observers_notify_writes(sqecs_world *world, sqe_component *component,
                                 const sqe_version *before);

/* Runs `task` under a mark, with observers muted. If it succeeds, notifies them of every difference
 * that it made. This is for loading and rewinding, which may replace anything. */
sqecs_status sqe_run_then_notify(sqecs_world *world, sqe_task task, void *argument);

#endif
