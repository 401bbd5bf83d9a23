/* Change tracking. Writers pay nothing: when a tick or a system starts, the pages written since are
 * compared with a hash kept for each row, and the differences are stamped with the run that made
 * them. Reading counts what is not yet folded in, and changes nothing. */
#ifndef SQE_CHANGES_H
#define SQE_CHANGES_H

#include "world/component.h"

typedef struct sqe_change_stamp {
    int64_t entity;
    int64_t hash;
    int64_t added;
    int64_t changed;
} sqe_change_stamp;

typedef struct sqe_removal {
    int64_t entity;
    int64_t added;
    int64_t removed;
} sqe_removal;

extern const sqe_layout sqe_change_stamp_layout;
extern const sqe_layout sqe_removal_layout;

/* Stamps what changed in every tracked component. If it fails, the rest is stamped next time. */
sqecs_status sqe_changes_detect(sqecs_world *world);

/* Forgets the removals made before the run `run`. */
sqecs_status sqe_changes_drop_before(sqecs_world *world, int64_t run);

/* Fills an empty list, in order of index. An added row counts as changed too, and one that came
 * and went within the span is in no list. Refuses a component that is not tracked. */
sqecs_status sqe_changes_collect(sqecs_world *world, sqe_component *component, sqecs_change change,
                                 sqe_ids *entities);

#endif
