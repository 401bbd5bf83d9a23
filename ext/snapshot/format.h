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

/* A field's value as a snapshot holds it: SQLite has no NaN, so that is the text 'NaN'. */
sqe_value sqe_saved_read(const sqecs_field *field, const void *row);

/* The reverse, for a value that sqe_value_for has converted. Keeps the sign of a zero and any id,
 * and takes the field of `defaults` for a NULL that it cannot hold. */
sqecs_status sqe_saved_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             const void *defaults, sqe_value value);

/* Sorts tables so that each follows those that it lists, and otherwise by id. Any thread may. */
void sqe_sort_for_declaring(sqe_component **tables, size_t count);

#endif
