/* The command queue: changes that a callback asks for are deferred until all running callbacks have
 * returned. */
#ifndef SQE_DEFER_H
#define SQE_DEFER_H

#include "world/component.h"

typedef enum sqe_command_kind {
    SQE_COMMAND_ADD,
    SQE_COMMAND_ADD_QUIETLY, /* leaves the observers to a later SQE_COMMAND_NOTIFY_ADDED */
    SQE_COMMAND_NOTIFY_ADDED,
    SQE_COMMAND_SET,
    SQE_COMMAND_SET_FIELD, /* copies the field numbered `argument` from the row */
    SQE_COMMAND_REMOVE,
    SQE_COMMAND_EMIT,
    SQE_COMMAND_INSTANTIATE,
    SQE_COMMAND_CLONE,       /* clones the entity `argument` into `entity` */
    SQE_COMMAND_ENABLE_TREE, /* enables the tree of `entity` if `argument`, else disables it */
    SQE_COMMAND_DESTROY,
    SQE_COMMAND_INSERT_ROW, /* this and the next three are for a relation */
    SQE_COMMAND_REPLACE_ROW,
    SQE_COMMAND_NUMBER_ROW, /* inserts the row under the next automatic key */
    SQE_COMMAND_REMOVE_ROW,
    SQE_COMMAND_SET_CELL, /* sets the cell with the index `argument` */
    SQE_COMMAND_CLEAR
} sqe_command_kind;

typedef struct sqe_command {
    sqe_command_kind kind;
    sqecs_entity entity;
    sqe_component *component; /* may be NULL */
    uint64_t argument;
    size_t row; /* 1 + the position of the command's row in the queue's `rows`, or 0 for none */
} sqe_command;

typedef struct sqe_command_queue {
    SQE_ARRAY(sqe_command) commands;
    SQE_ARRAY(uint64_t) rows;
    size_t peak; /* the most commands that were queued since sqe_defer_tidy */
} sqe_command_queue;

/* Frees the queue, which must be empty. */
void sqe_defer_free(sqecs_world *world);

/* Frees the empty queue's room if that is far more than was needed since the last call. */
void sqe_defer_tidy(sqecs_world *world);

/* Makes room for `count` commands with a row each, so that queuing them cannot fail. */
sqecs_status sqe_defer_reserve(sqecs_world *world, size_t count, size_t row_size);

/* Queues a command with a copy of `row`, which may be NULL. */
sqecs_status sqe_defer(sqecs_world *world, sqe_command command, const void *row);

/* Queues the command while a callback runs, and otherwise applies it. It must not be a destroy. */
sqecs_status sqe_apply_or_defer(sqecs_world *world, sqe_command command, const void *row);

static inline void sqe_defer_begin(sqecs_world *world)
{
    world->deferring++;
}

/* Ends a sqe_defer_begin. The outermost call applies the queued commands, even if `status`, the
 * result of the work in between, is a failure. Returns the first failure. */
sqecs_status sqe_defer_end(sqecs_world *world, sqecs_status status);

/* Calls `visit` for each entity with changes deferred, unless `status`, the result of building the
 * list, is a failure. Frees the list in either case. */
sqecs_status sqe_visit_entities(sqecs_world *world, sqecs_status status, sqe_ids *entities,
                                sqecs_entity_fn visit, void *context);

#endif
