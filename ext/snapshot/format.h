/* What saving and loading agree on. docs/snapshots.md describes the format. */
#ifndef SQE_SNAPSHOT_FORMAT_H
#define SQE_SNAPSHOT_FORMAT_H

#include "world/component.h"

enum {
    SQE_SNAPSHOT_APPLICATION_ID = 0x53514543, /* "SQEC" */
    SQE_SNAPSHOT_FORMAT = 1                   /* its user_version */
};

/* A column may take any of SQLite's names for the rowid. */
enum {
    SQE_ROWID_NAMES = 3
};
extern const char *const sqe_rowid_names[SQE_ROWID_NAMES];

#endif
