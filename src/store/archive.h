/* An archive is a version of a table in little memory: a revision of each page. */
#ifndef SQE_ARCHIVE_H
#define SQE_ARCHIVE_H

#include "store/version.h"

typedef struct sqe_archive sqe_archive;

/* Returns an archive of `version`, or NULL on failure. `base` is an earlier one of the same table
 * and `base_version` the version that it stands for, or both are NULL. */
sqe_archive *sqe_archive_create(const sqe_version *version, sqe_archive *base,
                                const sqe_version *base_version);

/* Fills an empty version of the archive's table. Every later change to the table has `stamp` or a
 * later one. Release the version even after a failure. */
sqecs_status sqe_archive_restore(const sqe_archive *archive, uint64_t stamp, sqe_version *version);

/* Ignores NULL. */
void sqe_archive_release(sqe_archive *archive);

#endif
