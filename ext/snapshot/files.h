/* File operations that SQLite's VFS lacks, such as identifying a file and replacing it atomically.
 * Paths are UTF-8. Any thread may call these. */
#ifndef SQE_SNAPSHOT_FILES_H
#define SQE_SNAPSHOT_FILES_H

#include "base/error.h"

typedef struct sqe_file_metadata {
    bool exists;
    bool regular;
    uint64_t size;
    uint64_t device, inode;
} sqe_file_metadata;

/* Returns all zeros for a file that is missing or inaccessible. */
sqe_file_metadata sqe_file_stat(const char *path);

/* Copies the permissions of `model`, if it exists, to `path`. Also copies the owner and group, if
 * the process is allowed to. */
void sqe_file_copy_permissions(const char *path, const char *model);

/* Atomically renames `replacement` to `target`, a full path, and syncs the folder to disk. */
sqecs_status sqe_file_replace(sqe_error *error, const char *target, const char *replacement);

#endif
