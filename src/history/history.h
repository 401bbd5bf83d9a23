/* Hashes, checkpoints, diffs and copies between worlds. */
#ifndef SQE_HISTORY_H
#define SQE_HISTORY_H

#include "history/view.h"

/* ---- state_hash.c ---- */

/* Covers every saved table by its name, with each row's index and each field's name and value, and
 * by name each system's timers and `enabled` and each phase's timer. What is as it was when first
 * defined counts for nothing. Only on the world's thread, since pages remember their hashes. */
uint64_t sqe_view_hash(const sqecs_view *view);

sqecs_status sqe_hash(sqecs_world *world, uint64_t *hash);

/* ---- checkpoints.c: names match in any letter case, and the journal plays no part ---- */

/* The checkpoints. `world->history` is NULL until there is one. */
typedef struct sqe_history sqe_history;

sqecs_status sqe_checkpoint(sqecs_world *world, const char *name);
sqecs_status sqe_forget(sqecs_world *world, const char *name);

/* The caller holds the view if it keeps it while a callback may run. */
sqecs_status sqe_checkpoint_require(sqecs_world *world, const char *name, sqecs_view **view);

/* Frees the checkpoints. Comes before the schedule and the world are freed. */
void sqe_history_free(sqecs_world *world);

/* ---- The rest are all or nothing ---- */

sqecs_status sqe_rewind(sqecs_world *world, const char *name);

/* Changes nothing. */
sqecs_status sqe_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff);
sqecs_status sqe_apply(sqecs_world *world, const void *diff, size_t size);

#endif
