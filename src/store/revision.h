/* A revision is a page as it once was, kept in little memory: either the page itself, or a delta,
 * which holds only the rows that differ from an earlier revision. A chain of deltas ends before it
 * is much larger than a page. That bounds the time to restore a revision, and the memory that it
 * keeps alive. Revisions never change, and are shared by counting references. */
#ifndef SQE_REVISION_H
#define SQE_REVISION_H

#include "store/page.h"

typedef struct sqe_revision sqe_revision;

/* Returns a revision of `page`, or NULL on failure. `base` is an earlier one and `base_page` the
 * page that it stands for, or both are NULL. */
sqe_revision *sqe_revision_create(sqe_page_pool *pool, sqe_page *page, sqe_revision *base,
                                  const sqe_page *base_page);

/* Returns the revision's page, with a reference for the caller, or NULL on failure. */
sqe_page *sqe_revision_restore(sqe_page_pool *pool, const sqe_revision *revision);

/* Ignores NULL. */
void sqe_revision_release(sqe_page_pool *pool, sqe_revision *revision);

#endif
