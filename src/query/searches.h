/* What a query must do so that its callback can search spatial indexes and relations. */
#ifndef SQE_SEARCHES_H
#define SQE_SEARCHES_H

#include "query/query.h"

/* Freezes the spatial indexes that the terms list, and prepares the relations. Call it before any
 * of the query's pages is opened. */
sqecs_status sqe_query_begin_searches(sqecs_world *world, const sqe_query *query);

/* Thaws those indexes, and any that parallel callbacks have searched. No parallel callback may be
 * running. Don't call it if sqe_query_begin_searches failed. */
void sqe_query_end_searches(sqecs_world *world, const sqe_query *query);

/* Whether a search would have to write back rows that an outer callback has gathered. Other threads
 * could be reading those rows, so a parallel query must then stay on one. */
bool sqe_search_may_write_back(const sqecs_world *world);

/* Fails if the query writes the index's positions or radii, but doesn't list the index. What a
 * parallel callback found would then depend on how far the other threads had got. */
sqecs_status sqe_query_require_searchable(const sqe_query *query, const sqe_component *index,
                                          sqe_error *error);

#endif
