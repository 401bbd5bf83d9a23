/* Sweeping: clearing the references to destroyed entities by scanning every row, instead of looking
 * them up in the field's index. If a field is rewritten about as often as entities are destroyed,
 * that costs less than keeping its index up to date. */
#ifndef SQE_SWEEP_H
#define SQE_SWEEP_H

#include "world/index.h"

/* For each reference, either catches its index up or, if that would cost more, leaves it to be
 * swept. Sets `*sweeps` to whether any is left to be swept. */
sqecs_status sqe_sweep_prepare(sqecs_world *world, bool *sweeps);

/* Clears the ids in `dead` from each reference whose index has not caught up. `is_dead` has the
 * same ids as keys. Observers are not notified. */
sqecs_status sqe_sweep_references(sqecs_world *world, const sqe_ids *dead,
                                  const sqe_keymap *is_dead);

#endif
