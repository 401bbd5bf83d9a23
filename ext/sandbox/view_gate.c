#include "sandbox/view_gate.h"

#include "connection/internal_table.h"
#include "sandbox/query_guard.h"
#include "sandbox/sandbox.h"
#include "schedule/sql_views.h"
#include "sqlite/arguments.h"
#include "sqlite/plain_cursor.h"
#include "views/views.h"
#include "world/settings.h"

static sqecs_status compile_view_in_sandbox(sqe_connection *host, const char *name)
{
    sqe_connection *sandbox = NULL;
    SQE_TRY(sqe_sandbox_open(host, &sandbox));
    return sqe_view_compile(sandbox, name);
}

sqecs_status sqe_view_require_harmless(sqe_connection *host, const char *name)
{
    const sqe_sql_view *view = sqe_sql_view_find(host->world, name);
    if (!view || !view->definition)
        return SQE_REFUSE(host->world, SQECS_NOT_FOUND, "the world has no such view");
    const sqecs_blob *definition = sqe_blob_retain(view->definition);
    sqecs_status status = compile_view_in_sandbox(host, name);
    if (status == SQECS_OK)
        status = sqe_guard_shared_names(host, definition->bytes);
    sqe_blob_release(definition);
    return status;
}

static bool is_confined_view(const sqecs_world *world, const char *name)
{
    const sqe_sql_view *view = sqe_sql_view_find(world, name);
    return view && view->confined;
}

sqecs_status sqe_view_admit(sqe_connection *host, const char *name)
{
    sqecs_world *world = host->world;
    if (world->settings->trust && !is_confined_view(world, name))
        return SQECS_OK;
    SQE_TRY(sqe_views_refresh(host));
    const sqe_sql_view *view = sqe_sql_view_find(world, name);
    sqecs_status status = view && view->trusted ? SQECS_OK : sqe_view_require_harmless(host, name);
    if (status == SQECS_OK || sqe_status_aborts_transaction(status))
        return status;
    if (!is_confined_view(world, name))
        status = sqe_sandbox_explain(world, status);
    return SQE_EXPLAIN(world, status, "view %s", name);
}

/* ---- The table ecs_view_gate(name), which has one row ---- */

typedef struct gate_cursor {
    sqlite3_vtab_cursor base;
    bool has_ended;
} gate_cursor;

static int connect_gate(sqlite3 *db, void *connection, int count, const char *const *arguments,
                        sqlite3_vtab **table, char **message)
{
    (void)count, (void)arguments, (void)message;
    int code =
        sqe_internal_declare(db, connection, "CREATE TABLE x(ecs_arg1 HIDDEN, unused)", table);
    return code == SQLITE_OK ? sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS) : code;
}

static int admit_at_gate(sqlite3_vtab *gate, sqlite3_value *given)
{
    sqe_connection *host = sqe_internal_connection(gate);
    const char *name = given ? (const char *)sqlite3_value_text(given) : NULL;
    sqecs_status status =
        name ? sqe_view_admit(host, name)
             : SQE_REFUSE(host->world, SQECS_INVALID, SQE_VIEW_GATE " needs the name of a view");
    return sqe_report(host->world, &gate->zErrMsg, status);
}

/* idxNum is 1 if the view itself was not checked, which xFilter then makes up for. */
static int plan_gate(sqlite3_vtab *gate, sqlite3_index_info *info)
{
    const sqe_connection *host = sqe_internal_connection(gate);
    sqlite3_value *name = NULL;
    int term = sqe_equality_on(info, 0);
    if (term >= 0 && sqlite3_vtab_rhs_value(info, term, &name) == SQLITE_NOMEM)
        return SQLITE_NOMEM;
    if (name)
        info->aConstraintUsage[term] = (struct sqlite3_index_constraint_usage){1, true};
    info->idxNum = host->world->settings->trust;
    info->estimatedCost = 1;
    return name && host->is_describing ? SQLITE_OK : admit_at_gate(gate, name);
}

static int open_gate(sqlite3_vtab *gate, sqlite3_vtab_cursor **opened)
{
    (void)gate;
    return sqe_plain_cursor_open(sizeof(gate_cursor), opened);
}

static int start_gate(sqlite3_vtab_cursor *cursor, int relied_on_trust, const char *unused,
                      int count, sqlite3_value **values)
{
    (void)unused, (void)count;
    ((gate_cursor *)cursor)->has_ended = false;
    return relied_on_trust ? admit_at_gate(cursor->pVtab, values[0]) : SQLITE_OK;
}

static int advance_gate(sqlite3_vtab_cursor *cursor)
{
    ((gate_cursor *)cursor)->has_ended = true;
    return SQLITE_OK;
}

static int gate_has_ended(sqlite3_vtab_cursor *cursor)
{
    return ((gate_cursor *)cursor)->has_ended;
}

static int read_gate_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    (void)cursor, (void)column;
    sqlite3_result_null(context);
    return SQLITE_OK;
}

static int read_gate_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    (void)cursor;
    *rowid = 1;
    return SQLITE_OK;
}

int sqe_view_gate_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xConnect = connect_gate,
                                          .xBestIndex = plan_gate,
                                          .xDisconnect = sqe_internal_disconnect,
                                          .xOpen = open_gate,
                                          .xClose = sqe_plain_cursor_close,
                                          .xFilter = start_gate,
                                          .xNext = advance_gate,
                                          .xEof = gate_has_ended,
                                          .xColumn = read_gate_column,
                                          .xRowid = read_gate_rowid};
    return connection->sandbox_of ? SQLITE_OK
                                  : sqe_module_register(connection, SQE_VIEW_GATE, &module);
}
