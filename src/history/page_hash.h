/* The hashes of pages. Diffs store sums of them, so no release may change the results. */
#ifndef SQE_PAGE_HASH_H
#define SQE_PAGE_HASH_H

#include "store/version.h"

/* Returns the sum over a version's pages that have rows of each page's hash, mixed with `name`,
 * `role` and its number. A page's hash is cached in it. */
uint64_t sqe_pages_hash(const sqe_version *version, uint64_t name, uint32_t role);

#endif
