/* What a load and an import share. */
#ifndef SQE_SNAPSHOT_LOADING_H
#define SQE_SNAPSHOT_LOADING_H

#include "base/keymap.h"
#include "snapshot/reader.h"
#include "snapshot/snapshot.h"
#include "sqlite/values.h"

#include <inttypes.h>

typedef struct sqe_loading sqe_loading;

struct sqe_loading {
    sqecs_world *world;
    sqe_load_request *request;
    sqecs_status (*fill)(sqe_loading *loading); /* all but the definitions */
    bool importing;
    const char *unknown_advice; /* for a field that only the file has; NULL to drop it */

    sqe_snapshot snapshot;
    SQE_ARRAY(sqe_component *) defined; /* by the file; they have no SQL table yet */
    bool postponing, postponed;         /* definitions that list a table still to come */
    sqe_component *table;               /* whose rows are being read */
    sqe_keymap new_ids;                 /* of an import, by the file's */
    sqe_keymap page_owners;             /* of an import: by page, a template's handle */
    sqe_keymap event_positions;         /* of a load: by queue and number, the position + 1 */
};

/* ---- loading.c ---- */

/* Opens the file, adds its definitions, calls `fill`, creates the SQL tables, and tells the
 * observers. Fill in the first five members. */
sqecs_status sqe_loading_run(sqe_loading *loading);

/* Reads a table, with `loading` as the context. */
sqecs_status sqe_loading_read(sqe_loading *loading, sqe_table_query query);

/* Reads the file's table of the same name into `table`, which is then `loading->table`. */
sqecs_status sqe_loading_read_rows(sqe_loading *loading, sqe_component *table,
                                   sqe_table_query query);

/* A whole number from 0 to `most`. */
SQE_INLINE sqecs_status sqe_loading_number(sqe_loading *loading, sqlite3_value *given,
                                           const char *what, int64_t most, int64_t *number)
{
    if (SQE_LIKELY(sqlite3_value_type(given) == SQLITE_INTEGER))
        *number = sqlite3_value_int64(given);
    else
        SQE_TRY(sqe_integer_argument(loading->world, given, what, number));
    if (SQE_LIKELY(*number >= 0 && *number <= most))
        return SQECS_OK;
    return SQE_REFUSE(loading->world, SQECS_CONSTRAINT, "%s %" PRId64 " is out of range", what,
                      *number);
}

/* A row of ecs_saved_pages. `kind` is NULL for plain spawns, and where the world has no template of
 * that name. */
sqecs_status sqe_loading_page(sqe_loading *loading, sqlite3_value **leading, uint32_t *number,
                              sqe_component **kind);

/* ---- entities.c ---- */

/* Reads ecs_saved_entities. An import has spawned them already, and a load does it here. */
sqecs_status sqe_loading_entities(sqe_loading *loading);

/* Reads the tables whose rows belong to entities. */
sqecs_status sqe_loading_components(sqe_loading *loading);

/* ---- systems.c ---- */

sqecs_status sqe_loading_schedule(sqe_loading *loading);

#endif
