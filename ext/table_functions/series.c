#include "table_functions/series.h"

#include "sqlite/arguments.h"
#include "sqlite/plain_cursor.h"

#define SERIES_NAME "generate_series"

/* The hidden columns, which follow the column `value`. idxNum has a bit for each one given. */
enum {
    SERIES_START,
    SERIES_STOP,
    SERIES_STEP,
    SERIES_ARGUMENTS
};

typedef struct series_cursor {
    sqlite3_vtab_cursor base;
    int64_t arguments[SERIES_ARGUMENTS];
    int64_t value;
    bool ended;
} series_cursor;

static int connect_series(sqlite3 *db, void *unused, int count, const char *const *given,
                          sqlite3_vtab **table, char **message)
{
    (void)unused;
    (void)count;
    (void)given;
    (void)message;
    int code =
        sqlite3_declare_vtab(db, "CREATE TABLE x(value, start HIDDEN, stop HIDDEN, step HIDDEN)");
    if (code != SQLITE_OK)
        return code;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    *table = sqlite3_malloc(sizeof **table);
    if (!*table)
        return SQLITE_NOMEM;
    **table = (sqlite3_vtab){0};
    return SQLITE_OK;
}

static int disconnect_series(sqlite3_vtab *table)
{
    sqlite3_free(table->zErrMsg);
    sqlite3_free(table);
    return SQLITE_OK;
}

static int plan_series(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    if (sqe_plan_arguments(info, 1, SERIES_ARGUMENTS) < 0)
        return SQLITE_CONSTRAINT;
    bool bounded = info->idxNum & 1 << SERIES_STOP;
    info->estimatedRows = bounded ? 1000 : INT32_MAX;
    info->estimatedCost = info->idxNum & 1 << SERIES_START ? (double)info->estimatedRows : 1e30;
    return SQLITE_OK;
}

static int open_series(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    (void)table;
    return sqe_plain_cursor_open(sizeof(series_cursor), opened);
}

static int start_series(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                        sqlite3_value **values)
{
    (void)unused;
    (void)count;
    series_cursor *cursor = (series_cursor *)base;
    if (!(given & 1 << SERIES_START)) {
        sqlite3_free(base->pVtab->zErrMsg);
        base->pVtab->zErrMsg = sqlite3_mprintf("an argument is missing: write " SQE_SERIES_USAGE);
        return SQLITE_ERROR;
    }
    *cursor = (series_cursor){*base, .arguments = {[SERIES_STOP] = UINT32_MAX}};
    int64_t *arguments = cursor->arguments;
    for (int i = 0; i < SERIES_ARGUMENTS; i++) {
        if (given & 1 << i) {
            cursor->ended |= sqlite3_value_type(*values) == SQLITE_NULL;
            arguments[i] = sqlite3_value_int64(*values++);
        }
    }
    arguments[SERIES_STEP] += arguments[SERIES_STEP] == 0;
    cursor->value = arguments[SERIES_START];
    cursor->ended |= arguments[SERIES_STEP] > 0 ? cursor->value > arguments[SERIES_STOP]
                                                : cursor->value < arguments[SERIES_STOP];
    return SQLITE_OK;
}

/* The distance to `stop` is unsigned, so that it can't overflow for any two integers. */
static int advance_series(sqlite3_vtab_cursor *base)
{
    series_cursor *cursor = (series_cursor *)base;
    int64_t step = cursor->arguments[SERIES_STEP];
    uint64_t left = (uint64_t)cursor->arguments[SERIES_STOP] - (uint64_t)cursor->value;
    cursor->ended = step > 0 ? left < (uint64_t)step : 0 - left < 0 - (uint64_t)step;
    if (!cursor->ended)
        cursor->value += step;
    return SQLITE_OK;
}

static int series_has_ended(sqlite3_vtab_cursor *cursor)
{
    return ((series_cursor *)cursor)->ended;
}

static int read_series_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const series_cursor *cursor = (series_cursor *)base;
    sqlite3_result_int64(context, column ? cursor->arguments[column - 1] : cursor->value);
    return SQLITE_OK;
}

static int read_series_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = ((series_cursor *)cursor)->value;
    return SQLITE_OK;
}

static int note_series_module(void *found, int count, char **names, char **columns)
{
    (void)columns;
    *(bool *)found |= count > 0 && sqlite3_stricmp(names[0], SERIES_NAME) == 0;
    return 0;
}

/* PRAGMA module_list, unlike the table pragma_module_list, doesn't read the database. If the host's
 * authorizer denies it, register nothing, as the host may have its own generate_series. */
int sqe_series_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xConnect = connect_series,
                                          .xBestIndex = plan_series,
                                          .xDisconnect = disconnect_series,
                                          .xOpen = open_series,
                                          .xClose = sqe_plain_cursor_close,
                                          .xFilter = start_series,
                                          .xNext = advance_series,
                                          .xEof = series_has_ended,
                                          .xColumn = read_series_column,
                                          .xRowid = read_series_rowid};
    bool found = false;
    int code = sqlite3_exec(connection->db, "PRAGMA module_list", note_series_module, &found, NULL);
    if (found || code != SQLITE_OK)
        return code == SQLITE_AUTH ? SQLITE_OK : code;
    connection->has_own_series = true;
    return sqlite3_create_module(connection->db, SERIES_NAME, &module, NULL);
}
