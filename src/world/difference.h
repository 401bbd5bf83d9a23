/* One difference between two states of a world: a row of ecs_differences or of ecs_trace. */
#ifndef SQE_DIFFERENCE_H
#define SQE_DIFFERENCE_H

#include "store/value.h"

#define SQE_ENTITIES_TABLE "ecs_entities"

/* It points to its names and values, and owns none of them. */
typedef struct sqe_difference {
    int64_t tick;
    const char *system; /* NULL outside a system, and outside the trace */
    const char *component;
    sqecs_entity entity; /* 0 for a row that has none */
    sqecs_change change;
    const char *field; /* NULL for a tag */
    sqe_value before, after;
    const sqe_value *key; /* of a relation or a grid: the key, the axes or the position */
    size_t key_count;
} sqe_difference;

typedef sqecs_status (*sqe_difference_fn)(void *context, const sqe_difference *difference);

/* An entity's row of ecs_entities, which the world keeps in three tables. */
typedef struct sqe_entity_row {
    const sqecs_blob *name;
    sqecs_entity parent;
    bool enabled;
} sqe_entity_row;

extern const sqe_layout sqe_entity_row_layout;

/* Takes the entity's rows of the three tables, each of which may be NULL. */
sqe_entity_row sqe_entity_row_of(const void *name, const void *parent, const void *disabled);

#endif
