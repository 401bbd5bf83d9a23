/* Constants of the snapshot format, which docs/snapshots.md describes. */
#ifndef SQE_SNAPSHOT_FORMAT_H
#define SQE_SNAPSHOT_FORMAT_H

#include "world/component.h"

enum {
    SQE_SNAPSHOT_APPLICATION_ID = 0x53514543, /* "SQEC" */
    SQE_SNAPSHOT_FORMAT = 2                   /* the file's user_version */
};

/* SQLite's names for the rowid. A column with one of these names hides the rowid under that
 * name. */
enum {
    SQE_ROWID_NAMES = 3
};
extern const char *const sqe_rowid_names[SQE_ROWID_NAMES];

#endif
