/* What SQLite's file layer lacks: a file's identity, and replacing one file by another. Paths are
 * UTF-8. Any thread may call these. */
#ifndef SQE_SNAPSHOT_FILES_H
#define SQE_SNAPSHOT_FILES_H

#include "base/error.h"

typedef struct sqe_file_facts {
    bool exists;
    bool regular;
    uint64_t size;
    uint64_t device, number;
} sqe_file_facts;

/* All zeros for a file that is missing or out of reach. */
sqe_file_facts sqe_file_examine(const char *path);

/* Gives `path` the permissions of `model`, if that exists, and its owner and group if it may. */
void sqe_file_copy_permissions(const char *path, const char *model);

/* Renames in one step, and waits until the folder is on disk. `target` is a full path. */
sqecs_status sqe_file_replace(sqe_error *error, const char *target, const char *replacement);

#endif
