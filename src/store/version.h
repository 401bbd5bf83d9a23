/* A version is a table as it was at one moment. It shares the table's pages, which are copied when
 * next written, so another thread may read a version while the table changes. Only the world's
 * thread may capture or release one. */
#ifndef SQE_VERSION_H
#define SQE_VERSION_H

#include "store/table.h"

typedef struct sqe_version_page {
    uint32_t number;
    sqe_page *page;
} sqe_version_page;

typedef struct sqe_version {
    sqe_table *table;
    sqe_version_page *pages; /* sorted by page number */
    size_t page_count;
} sqe_version;

/* No callback may be writing the table. */
sqecs_status sqe_version_capture(sqe_version *version, sqe_table *table);

/* Ignores a zeroed version. */
void sqe_version_release(sqe_version *version);

/* These return NULL if the version has no such page or row. */
const sqe_page *sqe_version_page_at(const sqe_version *version, uint32_t page_number);
const void *sqe_version_row(const sqe_version *version, uint32_t index);

/* Walks the pages that either of two versions has, in order:
 *     for (sqe_page_pair pair = sqe_page_pairs(base, now); sqe_page_pair_next(&pair);) */
typedef struct sqe_page_pair {
    const sqe_version *base, *now;
    size_t in_base, in_now;
    uint32_t number;
    const sqe_page *old, *page; /* those of `base` and `now`; one of them may be NULL */
} sqe_page_pair;

static inline sqe_page_pair sqe_page_pairs(const sqe_version *base, const sqe_version *now)
{
    return (sqe_page_pair){.base = base, .now = now};
}

bool sqe_page_pair_next(sqe_page_pair *pair);

/* Restores the table to the version. A failure may leave it partly restored, so call it under a
 * mark. */
sqecs_status sqe_version_restore(const sqe_version *version);

#endif
