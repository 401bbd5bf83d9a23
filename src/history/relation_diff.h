/* The changes to a relation, in a diff. Two worlds with the same hash may keep a relation's rows at
 * different indices, so a change names its row by key, or by position if there is no key.
 * docs/history.md has the format. */
#ifndef SQE_RELATION_DIFF_H
#define SQE_RELATION_DIFF_H

#include "history/row_codec.h"
#include "store/version.h"
#include "world/component.h"

/* Returns whether any row has changed. */
bool sqe_relation_write_changes(sqe_writer *writer, const sqe_component *relation,
                                const sqe_version *base, const sqe_version *now);

/* Applies what sqe_relation_write_changes wrote, without checking the rows. Call it under a mark.
 * `fields` is scratch space. */
sqecs_status sqe_relation_read_changes(sqe_reader *reader, sqecs_world *world,
                                       sqe_component *relation, sqe_field_array *fields);

#endif
