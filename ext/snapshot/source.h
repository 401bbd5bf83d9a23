/* ecs_source, a table of a private connection that shows any one table of a view, so that a single
 * INSERT ... SELECT saves it. Its columns:
 *
 *   key                           the entity's id, in order, or else the row's index
 *   number                        counts the rows from 1
 *   alive, name, parent, enabled  of the entity at the row's index
 *   f0, f1, ...                   the fields */
#ifndef SQE_SNAPSHOT_SOURCE_H
#define SQE_SNAPSHOT_SOURCE_H

#include "history/view.h"
#include "snapshot/private.h"

typedef struct sqe_source_row {
    uint64_t key;
    const void *row;
} sqe_source_row;

/* Fill in `view`, and register it. */
typedef struct sqe_source {
    const sqecs_view *view;
    const sqecs_field *fields;
    sqe_source_row *rows;
    size_t count;
    size_t first, end; /* the rows that a statement gets; all, once a version is shown */
} sqe_source;

/* `source` outlives the connection's last statement. */
sqecs_status sqe_source_register(sqe_source *source, sqe_private *file);

/* Makes the table show `version`. */
sqecs_status sqe_source_show(sqe_source *source, sqe_error *error, const sqe_version *version,
                             bool by_entity);

void sqe_source_free(sqe_source *source);

#endif
