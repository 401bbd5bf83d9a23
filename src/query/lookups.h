/* Relations and grids as the terms of a query, whose callback looks their rows up. */
#ifndef SQE_LOOKUPS_H
#define SQE_LOOKUPS_H

#include "query/query.h"

/* Brings the indexes of the relations that a parallel query lists up to date, as its threads may
 * not. */
sqecs_status sqe_query_prepare_lookups(sqecs_world *world, const sqe_query *query);

/* Returns the table if the guest's query lists it and doesn't write it. Otherwise returns NULL, and
 * makes the query fail. */
sqe_component *sqe_guest_listed(const sqecs_world *guest_world, sqecs_component handle);

#endif
