/* Iterators: a query that hands out its batches one call at a time, and has no callback. */
#ifndef SQE_ITERATOR_H
#define SQE_ITERATOR_H

#include "query/query.h"

/* These are the public calls, after their checks. */
sqecs_status sqe_iterator_open(sqecs_world *world, const sqecs_query_desc *desc,
                               sqecs_iterator **iterator);
bool sqe_iterator_next(sqecs_iterator *iterator, size_t *count);
sqecs_status sqe_iterator_close(sqecs_iterator *iterator);

/* Returns the batch that the iterator is at, or NULL. */
sqecs_batch *sqe_iterator_batch(const sqecs_iterator *iterator);

/* Ends the newest iterators with a failure, until only `kept` are open. They stay allocated, since
 * the program may yet close them. Returns `status`, or that failure if `status` is SQECS_OK. */
sqecs_status sqe_iterators_abandon(sqecs_world *world, uint32_t kept, sqecs_status status);

/* Ends and frees all of a world's iterators. */
void sqe_iterators_free(sqecs_world *world);

#endif
