/* The state and steps shared by a load, which replaces the world's state, and an import, which adds
 * a file's entities to it. */
#ifndef SQE_SNAPSHOT_LOADING_H
#define SQE_SNAPSHOT_LOADING_H

#include "base/keymap.h"
#include "snapshot/reader.h"
#include "snapshot/snapshot.h"
#include "sqlite/values.h"
#include "world/grid.h"

#include <inttypes.h>

typedef struct sqe_loading sqe_loading;

struct sqe_loading {
    sqecs_world *world;
    sqe_load_request *request;
    sqecs_status (*fill)(sqe_loading *loading); /* reads everything except the definitions */
    bool importing;
    /* Ends the error message for a field that only the file has. If NULL, such a field is
     * dropped. */
    const char *unknown_advice;

    sqe_snapshot snapshot;
    SQE_ARRAY(sqe_component *) defined; /* tables that the file added, with no SQL table yet */
    /* While `postponing` is set, a definition that names an unknown table is skipped, and sets
     * `postponed` so that it is tried again. */
    bool postponing, postponed;
    SQE_ARRAY(sqe_component *) saved_grids; /* the file's definitions of grids that the world has */
    const sqe_grid *saved_axes;             /* those of `table` in the file, if it is a grid */
    sqe_axis_match axis_match;
    sqe_component *table;       /* the table whose rows are being read */
    sqe_keymap new_ids;         /* import: maps an id in the file to its new id */
    sqe_keymap page_owners;     /* import: maps a page in the file to its template's handle */
    sqe_keymap page_sets;       /* import: maps a page in the file to its set's key */
    sqe_keymap event_positions; /* load: maps an event's queue and number to its position + 1 */
};

/* ---- loading.c ---- */

/* Opens the file, adds its definitions, calls `fill`, creates the SQL tables, and notifies the
 * observers. The caller sets the members from `world` to `unknown_advice`. */
sqecs_status sqe_loading_run(sqe_loading *loading);

/* Calls sqe_snapshot_read with `loading` as the callback's context. */
sqecs_status sqe_loading_read(sqe_loading *loading, sqe_table_query query);

/* Sets `loading->table` to `table`, and reads the file's table of the same name with its layout.
 * Skips a transient table. */
sqecs_status sqe_loading_read_rows(sqe_loading *loading, sqe_component *table,
                                   sqe_table_query query);

/* Reads a value that must be a whole number from 0 to `max`. `what` names it in the error
 * message. */
SQE_INLINE sqecs_status sqe_loading_number(sqe_loading *loading, sqlite3_value *given,
                                           const char *what, int64_t max, int64_t *number)
{
    if (SQE_LIKELY(sqlite3_value_type(given) == SQLITE_INTEGER))
        *number = sqlite3_value_int64(given);
    else
        SQE_TRY(sqe_integer_argument(loading->world, given, what, number));
    if (SQE_LIKELY(*number >= 0 && *number <= max))
        return SQECS_OK;
    return SQE_REFUSE(loading->world, SQECS_CONSTRAINT, "%s %" PRId64 " is out of range", what,
                      *number);
}

sqecs_status sqe_loading_page_number(sqe_loading *loading, sqlite3_value *given, uint32_t *number);

/* Decodes a row of ecs_saved_pages into a page number and the template that owns the page. `*owner`
 * is NULL if the page belongs to no template, or if the world has no template of that name. */
sqecs_status sqe_loading_page(sqe_loading *loading, sqlite3_value **leading, uint32_t *number,
                              sqe_component **owner);

/* ---- entities.c ---- */

/* Reads ecs_saved_entities. A load spawns the entities here; an import has spawned them already. */
sqecs_status sqe_loading_entities(sqe_loading *loading);

/* Reads the tables whose rows belong to entities. */
sqecs_status sqe_loading_components(sqe_loading *loading);

/* ---- freestanding.c ---- */

sqecs_status sqe_loading_relations_and_grids(sqe_loading *loading);

/* ---- systems.c ---- */

sqecs_status sqe_loading_schedule(sqe_loading *loading);

#endif
