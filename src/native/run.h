/* Running a plan. Wherever a row turns out odd, `plan->odd` is set and the rest is skipped. */
#ifndef SQE_NATIVE_RUN_H
#define SQE_NATIVE_RUN_H

#include "jobs/jobs.h"
#include "native/plan.h"

/* ---- scan.c ---- */

/* Makes the pass the plan's current one, computes its uniform registers and lists its pieces. */
sqecs_status sqe_scan_begin(sqe_plan *plan, const sqe_pass *pass);

/* Drops from the piece the rows that fail the filters. For any thread, as is the next. */
void sqe_piece_filter(const sqe_plan *plan, sqe_piece *piece, uint32_t worker);

/* Runs the pass's `values`, into the piece's new pages or its records. */
void sqe_piece_compute(const sqe_plan *plan, sqe_piece *piece, uint32_t worker);

/* Does `work`, whose context is the plan, for each piece. */
sqecs_status sqe_scan_work(sqe_plan *plan, sqe_job_fn work);

/* Leaves in the pieces just the rows that the pass chooses. */
sqecs_status sqe_scan_choose(sqe_plan *plan, const sqe_pass *pass);

/* Appends a record for each of those rows to the plan's. */
sqecs_status sqe_scan_collect(sqe_plan *plan, const sqe_pass *pass);

static inline unsigned char *sqe_record_at(const sqe_plan *plan, size_t position)
{
    return (unsigned char *)plan->records.items + position * plan->pass->record_size;
}

/* ---- tally.c ---- */

sqecs_status sqe_tally_fill(sqe_plan *plan, sqe_tally *tally);

/* NULL if no row had the key. */
sqe_total *sqe_tally_find(const sqe_tally *tally, double key);

/* ---- feed.c ---- */

sqecs_status sqe_feed_fetch(sqe_plan *plan, sqe_feed *feed);

/* Makes the array the rows 0, 1, 2 and so on of an empty table. */
sqecs_status sqe_fill_from_array(sqe_table *table, const void *rows, size_t count);

/* ---- update.c: the stages of an UPDATE ---- */

sqecs_status sqe_update_begin(sqe_plan *plan);
void sqe_update_work(void *context, size_t item, uint32_t worker);
sqecs_status sqe_update_commit(sqe_plan *plan, int64_t *rows);

/* Frees the new pages that were not committed. */
void sqe_update_discard(sqe_plan *plan);

/* ---- restructure.c ---- */

/* Makes the records of all the plan's passes. */
sqecs_status sqe_insert_collect(sqe_plan *plan);

/* Call these under a mark. */

sqecs_status sqe_delete_chosen(sqe_plan *plan, int64_t *rows);
sqecs_status sqe_insert_records(sqe_plan *plan, int64_t *rows);

#endif
