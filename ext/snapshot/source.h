/* ecs_source, a virtual table on a private connection that exposes one table of a view at a time,
 * so that an INSERT ... SELECT can save it. Its columns:
 *
 *   key                           the entity's id or the row's index, in ascending order
 *   number                        the row's number, counting from 1
 *   alive, name, parent, enabled  properties of the entity at the row's index
 *   f0, f1, ...                   the fields */
#ifndef SQE_SNAPSHOT_SOURCE_H
#define SQE_SNAPSHOT_SOURCE_H

#include "history/view.h"
#include "snapshot/private.h"

typedef struct sqe_source_row {
    uint64_t key;
    const void *row;
} sqe_source_row;

/* The data behind ecs_source. Set `view`, then call sqe_source_register. */
typedef struct sqe_source {
    const sqecs_view *view;
    const sqecs_field *fields;
    sqe_source_row *rows;
    size_t count;
    size_t first, end; /* the range of rows that a scan returns */
} sqe_source;

/* Registers ecs_source on the file's connection. `source` must outlive the statements that read
 * it. */
sqecs_status sqe_source_register(sqe_source *source, sqe_private *file);

/* Makes ecs_source return all the rows of `version`. The key is the entity's id if `by_entity` is
 * set, and otherwise the row's index. */
sqecs_status sqe_source_set_rows(sqe_source *source, sqe_error *error, const sqe_version *version,
                                 bool by_entity);

void sqe_source_free(sqe_source *source);

#endif
