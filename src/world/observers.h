/* Telling observers. Their changes are deferred, so call these between sqe_defer_begin and
 * sqe_defer_end, and take no row pointer across a call. */
#ifndef SQE_OBSERVERS_H
#define SQE_OBSERVERS_H

#include "store/version.h"
#include "world/component.h"

typedef struct sqe_observers {
    size_t count; /* over all components, each of which lists its own */
    bool muted;
} sqe_observers;

static inline bool sqe_is_observed(const sqecs_world *world, const sqe_component *component)
{
    return component->observers.count > 0 && !world->observers->muted;
}

/* Reports the entity's present row. */
void sqe_observers_notify(sqecs_world *world, sqe_component *component, sqecs_change change,
                          sqecs_entity entity);

/* Reports each of a live entity's rows as added, or as about to be removed. */
void sqe_observers_notify_all(sqecs_world *world, sqecs_change change, sqecs_entity entity);

static inline void sqe_observers_notify_spawned(sqecs_world *world, sqecs_entity entity)
{
    sqe_observers_notify_all(world, SQECS_ADDED, entity);
}

/* Reports each row that differs from `before`, a version with the same entities. */
void sqe_observers_notify_writes(sqecs_world *world, sqe_component *component,
                                 const sqe_version *before);

/* Runs `task`, which may replace anything, under a mark and with observers muted. If it succeeds
 * they are told the differences. For loading and rewinding. */
sqecs_status sqe_run_then_notify(sqecs_world *world, sqe_task task, void *argument);

#endif
