/* Hashes, checkpoints, rewinds and diffs. */
#ifndef SQE_HISTORY_H
#define SQE_HISTORY_H

#include "base/keymap.h"
#include "history/view.h"

typedef struct sqe_named_view sqe_named_view;

/* A section's share of the state's hash. It holds until a table of the section changes. */
typedef struct sqe_section_hash {
    uint64_t hash;
    uint64_t stamp; /* the store's clock when it was made, or 0 */
} sqe_section_hash;

typedef struct sqe_history {
    SQE_ARRAY(sqe_named_view *) checkpoints;
    sqe_keymap places; /* maps a name's hash to its index in `checkpoints` + 1 */
    /* A queue of the checkpoints that have a view, in the order in which they got it. */
    sqe_named_view *oldest, *newest;
    size_t queued;
    /* The checkpoint that was archived last. It keeps its view, to archive the next against. */
    sqe_named_view *base;

    SQE_ARRAY(sqe_section_hash) section_hashes; /* by place */
    uint64_t hashed_catalog_version;
} sqe_history;

/* ---- state_hash.c ---- */

/* Hashes every saved table by its name, with each row's index and each field's name and value. It
 * also covers, by name, each system's timers and `enabled`, and each phase's timer. Anything that
 * is still as it was when first defined adds nothing. Call it only on the world's thread, since it
 * caches hashes in the pages. */
uint64_t sqe_view_hash(const sqecs_view *view);

/* Like sqe_view_hash of a new view, but reads only the tables that changed since the last call. */
sqecs_status sqe_hash(sqecs_world *world, uint64_t *hash);

/* ---- checkpoints.c: names match in any letter case, and nothing here is rolled back ---- */

sqecs_status sqe_checkpoint(sqecs_world *world, const char *name);
sqecs_status sqe_forget(sqecs_world *world, const char *name);

/* Finds a checkpoint's view, and takes a reference to it for the caller. */
sqecs_status sqe_checkpoint_open(sqecs_world *world, const char *name, sqecs_view **view);

typedef struct sqe_listed_checkpoint {
    const char *name; /* valid until the checkpoint is forgotten */
    int64_t tick;
    uint64_t serial; /* higher for one that was made later */
} sqe_listed_checkpoint;

/* Lists the checkpoints in the order in which they were made, and then one with no name. Free the
 * list with sqe_free. */
sqecs_status sqe_checkpoints_list(sqecs_world *world, sqe_listed_checkpoint **list);

/* Frees the checkpoints. Call it before the schedule and the world are freed. */
void sqe_history_free(sqecs_world *world);

/* ---- rewind.c, diff.c and apply.c: a failure leaves the world unchanged ---- */

sqecs_status sqe_rewind(sqecs_world *world, const char *name);

/* Encodes what has changed since the checkpoint, without changing the world's state. */
sqecs_status sqe_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff);
sqecs_status sqe_apply(sqecs_world *world, const void *diff, size_t size);

#endif
