/* The setting SQECS_CHECKING. A callback gets copies of the arrays that it may only read, and they
 * are compared with the rows afterwards. So a stray write is reported, and reaches no row. */
#ifndef SQE_CHECKING_H
#define SQE_CHECKING_H

#include "query/query.h"

/* Marks the columns to check, and adds room for their copies to the query's scratch. */
void sqe_query_check_reads(sqe_query *query);

/* Points the batch's checked arrays at copies. */
void sqe_batch_copy_checked(sqecs_batch *batch, uint32_t count);

/* Points them back. Returns `status`, unless that is SQECS_OK and a copy was written. */
sqecs_status sqe_batch_compare_checked(sqecs_batch *batch, uint32_t count, sqecs_status status);

#endif
