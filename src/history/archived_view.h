/* A view in little memory, which cannot be read until it is restored. It holds an archive of each
 * table that has rows, made against those of an earlier archived view. */
#ifndef SQE_ARCHIVED_VIEW_H
#define SQE_ARCHIVED_VIEW_H

#include "history/view.h"

typedef struct sqe_archived_view sqe_archived_view;

/* Returns NULL on failure. `base` is an earlier archived view and `base_view` the view that it
 * stands for, or both are NULL. Either may be freed afterwards. */
sqe_archived_view *sqe_view_archive(const sqecs_view *view, const sqe_archived_view *base,
                                    const sqecs_view *base_view);

sqecs_status sqe_archived_view_restore(const sqe_archived_view *archived, sqecs_view **view);

/* Ignores NULL. */
void sqe_archived_view_free(sqe_archived_view *archived);

#endif
