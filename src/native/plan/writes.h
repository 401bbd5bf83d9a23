/* Planning the values that a statement writes. */
#ifndef SQE_PLAN_WRITES_H
#define SQE_PLAN_WRITES_H

#include "native/plan/planner.h"

/* The pipeline that produces the statement's rows, and the values to write or deliver. */
typedef struct sqe_statement_plan {
    sqe_planner *planner;
    const sqe_statement *statement;
    sqe_pipeline pipeline;
    sqe_refs refs; /* the result's lanes, or the stores of an UPDATE that writes a page at a time */
    SQE_ARRAY(sqe_result_lane) lanes;
} sqe_statement_plan;

/* ---- writes.c ---- */

void sqe_add_result_lane(sqe_statement_plan *planned, sqe_ref ref, sqe_result_lane lane);

/* Returns the component's index in the plan's `writes`, and adds it if need be. */
size_t sqe_write_target_of(sqe_plan *plan, sqe_component *component);

/* Returns whether the column is an entity's name, parent or enabled flag. */
bool sqe_column_is_property(const sqe_attribute *column);

bool sqe_sets_names(const sqecs_world *world, const sqe_statement *statement);

/* Returns the target's column that `names` lists at `position`, or NULL if it is listed again
 * later. Declines and returns NULL if the column cannot be set. */
const sqe_attribute *sqe_stored_column(const sqe_statement_plan *planned, const sqe_names *names,
                                       size_t position);

/* A row outside the mask `valid` hands the statement back to SQLite. */
void sqe_add_written_lane(sqe_statement_plan *planned, const sqe_attribute *column, sqe_typed value,
                          sqe_ref valid);

/* ---- update.c ---- */

/* Returns the node of each row's entity if the statement writes a page at a time, and otherwise
 * 0. */
sqe_ref sqe_plan_update_or_delete(sqe_statement_plan *planned);

/* ---- insert.c ---- */

/* Returns false for a select that reads no table or only a singleton, and for VALUES of one row. */
bool sqe_may_give_several_rows(const sqe_select *select);

void sqe_plan_insert(sqe_statement_plan *planned, const sqe_typed *values);

#endif
