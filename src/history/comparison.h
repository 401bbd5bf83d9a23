/* What differs between two states of a world, field by field. It is read a few rows at a time, and
 * the world may change meanwhile. */
#ifndef SQE_COMPARISON_H
#define SQE_COMPARISON_H

#include "world/difference.h"
#include "world/world.h"

typedef struct sqe_comparison sqe_comparison;

/* Compares the checkpoint `from` with the checkpoint `to`, or with the current state if that is
 * NULL. Unless `table` is NULL, only the table of that name is compared. */
sqecs_status sqe_comparison_open(sqecs_world *world, const char *from, const char *to,
                                 const char *table, sqe_comparison **comparison);

/* Visits the differences of the next few rows, which may be none. Sets `*has_more` unless those
 * were the last. */
sqecs_status sqe_comparison_step(sqe_comparison *comparison, sqe_difference_fn visit, void *context,
                                 bool *has_more);

/* During a visit: a number for the difference that no other has, whether or not `table` was given.
 */
int64_t sqe_comparison_rowid(const sqe_comparison *comparison);

/* Ignores NULL. */
void sqe_comparison_close(sqe_comparison *comparison);

#endif
