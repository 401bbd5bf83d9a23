/* A callback can store any id in an ENTITY field, but most leave those fields alone. So the ids of
 * a batch are saved before the call and compared after it, while its rows are in the cache. Only an
 * id that differs can be dead, or unknown to the field's index. */
#ifndef SQE_WRITTEN_IDS_H
#define SQE_WRITTEN_IDS_H

#include "world/component.h"

/* The scratch bytes that the ids of one written column need. */
size_t sqe_id_scratch_for(const sqe_component *component);

/* Call these before and after the callback, with its number of rows. The second updates the batch's
 * `changed_ids` and `wrote_dead_id`. */
void sqe_batch_save_ids(const sqecs_batch *batch, uint32_t count);
void sqe_batch_compare_ids(sqecs_batch *batch, uint32_t count);

/* Whether each of the component's indexes is that of an ENTITY field. */
bool sqe_indexes_only_ids(const sqe_component *component);

#endif
