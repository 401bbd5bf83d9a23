/* Change tracking, with no help from writers. A tracked component keeps a hash of each row. When a
 * tick or a system starts, sqe_changes_detect hashes the rows that its tracker suspects, and stamps
 * each that differs with the run that changed it. A read outside a system also compares the rows
 * written since then, but stores nothing. */
#ifndef SQE_CHANGES_H
#define SQE_CHANGES_H

#include "world/component.h"

/* What change tracking last saw in a slot. `added` and `changed` are runs: see sqe_counters. */
typedef struct sqe_change_stamp {
    int64_t entity;
    int64_t hash;
    int64_t added;
    int64_t changed;
} sqe_change_stamp;

/* A row that was removed from a tracked component. `added` and `removed` are runs. */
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

/* Fills an empty list with the entities whose row had the `change`, in order of index. A system
 * sees the changes since its last run, and other callers those since the last tick began. An added
 * row counts as changed too, and a row both added and removed in that time is never listed. Fails
 * if the component is not tracked. */
sqecs_status sqe_changes_collect(sqecs_world *world, sqe_component *component, sqecs_change change,
                                 sqe_ids *entities);

#endif
