/* Hashes, checkpoints, rewinds and diffs. */
#ifndef SQE_HISTORY_H
#define SQE_HISTORY_H

#include "history/view.h"

/* ---- state_hash.c ---- */

/* Hashes every saved table by its name, with each row's index and each field's name and value. It
 * also covers, by name, each system's timers and `enabled`, and each phase's timer. Anything that
 * is still as it was when first defined adds nothing. Call it only on the world's thread, since it
 * caches hashes in the pages. */
uint64_t sqe_view_hash(const sqecs_view *view);

sqecs_status sqe_hash(sqecs_world *world, uint64_t *hash);

/* ---- checkpoints.c: names match in any letter case, and nothing here is rolled back ---- */

/* The checkpoints. `world->history` is NULL until there is one. */
typedef struct sqe_history sqe_history;

sqecs_status sqe_checkpoint(sqecs_world *world, const char *name);
sqecs_status sqe_forget(sqecs_world *world, const char *name);

/* Finds a checkpoint's view. Use sqe_view_hold to keep it while a callback may run. */
sqecs_status sqe_checkpoint_require(sqecs_world *world, const char *name, sqecs_view **view);

/* Frees the checkpoints. Call it before the schedule and the world are freed. */
void sqe_history_free(sqecs_world *world);

/* ---- rewind.c, diff.c and apply.c: a failure leaves the world unchanged ---- */

sqecs_status sqe_rewind(sqecs_world *world, const char *name);

/* Encodes what has changed since the checkpoint, without changing the world's state. */
sqecs_status sqe_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff);
sqecs_status sqe_apply(sqecs_world *world, const void *diff, size_t size);

#endif
