/* A table as it was at one moment. It shares the table's pages, which are copied when next
 * written, so another thread may read a version while the table goes on. Only the table's thread
 * captures and releases. */
#ifndef SQE_VERSION_H
#define SQE_VERSION_H

#include "store/table.h"

typedef struct sqe_version_page {
    uint32_t number;
    sqe_page *page;
} sqe_version_page;

typedef struct sqe_version {
    sqe_table *table;
    sqe_version_page *pages; /* by number */
    size_t page_count;
} sqe_version;

/* No callback is writing the table. */
sqecs_status sqe_version_capture(sqe_version *version, sqe_table *table);

/* Ignores a version that is all zeros. */
void sqe_version_release(sqe_version *version);

/* NULL if there was none. */
const sqe_page *sqe_version_page_at(const sqe_version *version, uint32_t page_number);
const void *sqe_version_row(const sqe_version *version, uint32_t index);

/* The first page at or after `page_number` that the table no longer shares with the version, or
 * SQE_PAGE_LIMIT. Either side may lack it. */
uint32_t sqe_version_next_difference(const sqe_version *version, uint32_t page_number);

/* Makes the table as it was. On failure part is done, so call it under a mark. */
sqecs_status sqe_version_restore(const sqe_version *version);

#endif
