/* For each group of 64 entities, a filter says which components may have rows there, and which may
 * refer to an entity there, so that destroying an entity need not look at every table. Like a Bloom
 * filter, it has false positives but no false negatives. Ids are only ever added, so a rollback
 * need not touch it. */
#ifndef SQE_COMPONENT_FILTER_H
#define SQE_COMPONENT_FILTER_H

#include "world/catalog.h"

/* An approximate set of component ids. Adding an id sets bit id / 64 of `high` and bit id % 64 of
 * `low`, and the set may contain any id for which both are set. */
typedef struct sqe_id_set {
    uint64_t high;
    uint64_t low;
} sqe_id_set;

typedef struct sqe_component_filter {
    sqe_id_set holding;   /* the components that may have a row in the group */
    sqe_id_set referring; /* the components that may refer to an entity in the group */
} sqe_component_filter;

typedef struct sqe_component_filters {
    sqe_table groups; /* derived: a sqe_component_filter for each group */
} sqe_component_filters;

static inline void sqe_component_filters_init(sqecs_world *world)
{
    static const sqe_layout layout = SQE_OPAQUE_LAYOUT(sqe_component_filter);
    sqe_table_init(&world->filters->groups, &world->store, &layout, SQE_DERIVED);
}

static inline void sqe_component_filters_free(sqecs_world *world)
{
    sqe_table_free(&world->filters->groups);
}

/* Returns the filter for the group of `index`. It is NULL only if no entity of the group was ever
 * alive or referred to. */
SQE_INLINE sqe_component_filter *sqe_component_filter_at(const sqecs_world *world, uint32_t index)
{
    return (sqe_component_filter *)sqe_table_row(&world->filters->groups, index / SQE_GROUP_SLOTS);
}

/* Creates the group's filter. Call it before the group's first spawn, so that
 * sqe_component_filter_add cannot fail. */
static inline sqecs_status sqe_component_filter_reserve(sqecs_world *world, uint32_t index)
{
    if (sqe_component_filter_at(world, index))
        return SQECS_OK;
    return sqe_table_put(&world->filters->groups, index / SQE_GROUP_SLOTS,
                         &(sqe_component_filter){0});
}

SQE_INLINE void sqe_id_set_add(sqe_id_set *set, uint32_t id)
{
    set->high |= sqe_bit(id / 64);
    set->low |= sqe_bit(id);
}

SQE_INLINE bool sqe_id_set_may_have(sqe_id_set set, uint32_t id)
{
    return (set.high & sqe_bit(id / 64)) && (set.low & sqe_bit(id));
}

/* Notes that `component` has a row for the live entity at `index`. */
SQE_INLINE void sqe_component_filter_add(sqecs_world *world, const sqe_component *component,
                                         uint32_t index)
{
    sqe_id_set_add(&sqe_component_filter_at(world, index)->holding, component->id);
}

typedef struct sqe_id_cursor {
    sqe_id_set set;
    uint64_t low;
} sqe_id_cursor;

SQE_INLINE sqe_id_cursor sqe_id_cursor_over(sqe_id_set set)
{
    return (sqe_id_cursor){set, set.low};
}

/* Returns the set's next component in order of id, or NULL after the last. */
SQE_INLINE sqe_component *sqe_id_cursor_next(sqe_id_cursor *cursor, const sqecs_world *world)
{
    while (cursor->set.high) {
        uint32_t id = sqe_lowest_bit(cursor->set.high) * 64 + sqe_lowest_bit(cursor->low);
        cursor->low &= cursor->low - 1;
        if (!cursor->low) {
            cursor->set.high &= cursor->set.high - 1;
            cursor->low = cursor->set.low;
        }
        if (id < world->catalog->end && world->catalog->components[id])
            return world->catalog->components[id];
    }
    return NULL;
}

/* Returns the next component, built-in ones included, that the entity at `index` has, or NULL after
 * the last. The cursor comes from sqe_components_of. */
SQE_INLINE sqe_component *sqe_components_next(sqe_id_cursor *cursor, const sqecs_world *world,
                                              uint32_t index)
{
    for (sqe_component *component; (component = sqe_id_cursor_next(cursor, world));)
        if (sqe_table_has(&component->rows, index) && sqe_component_is_keyed(component))
            return component;
    return NULL;
}

/* Returns a cursor for sqe_components_next. The entity at `index` must be alive. */
SQE_INLINE sqe_id_cursor sqe_components_of(const sqecs_world *world, uint32_t index)
{
    return sqe_id_cursor_over(sqe_component_filter_at(world, index)->holding);
}

#endif
