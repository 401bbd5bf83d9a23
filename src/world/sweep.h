/* Clearing the references to destroyed entities by a look at every row. Where a field is rewritten
 * about as often as entities die, that costs less than keeping its index up to date. */
#ifndef SQE_SWEEP_H
#define SQE_SWEEP_H

#include "world/index.h"

/* Has the index of each reference catch up, unless sweeping is the better bargain this time. Sets
 * `*sweeps` if it is for any. */
sqecs_status sqe_sweep_prepare(sqecs_world *world, bool *sweeps);

/* Clears the ids of `dead`, which are also the keys of `is_dead`, from each reference whose index
 * has not caught up. No observer is told. */
sqecs_status sqe_sweep_references(sqecs_world *world, const sqe_ids *dead,
                                  const sqe_keymap *is_dead);

#endif
