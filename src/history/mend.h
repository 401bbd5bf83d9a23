/* What follows when tables of state were written directly. Call these under a mark. */
#ifndef SQE_MEND_H
#define SQE_MEND_H

#include "history/view.h"

/* Brings what is not state up to date with the pages written at or after the stamp `since`, in
 * time that follows their number unless a page of ids changed its owner. */
sqecs_status sqe_state_mend(sqecs_world *world, uint64_t since);

/* For saved tables that were written from outside since `before` was captured: mends, takes from
 * transient tables what belonged to entities that are gone, and refuses an inconsistent world. */
sqecs_status sqe_state_accept(sqecs_world *world, const sqecs_view *before);

/* Sets each field of `row` that `source` has under the same name. `source` may be of another
 * world. A failure names the table, the field and `entity`. */
sqecs_status sqe_row_convert(sqecs_world *world, const sqe_component *component, void *row,
                             const sqe_layout *source_layout, const void *source,
                             sqecs_entity entity);

#endif
