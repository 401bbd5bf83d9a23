/* What the WebAssembly module exports to world.ts. A call that answers leaves its reply in the
 * world's `reply`, which lasts until the next. */
#include "base/stopwatch.h"
#include "console/console.h"
#include "native/kernels/operations.h"
#include "sqecs_sqlite.h"

typedef struct wasm_world {
    sqe_reply reply; /* first, for world.ts to read */
    sqlite3 *db;
    sqe_console console;
    sqe_value_list values; /* for the parameters of the next trusted SQL */
} wasm_world;

/* imports.js */
bool sqe_wasm_is_stopped(void);

void sqe_wasm_close(wasm_world *opened)
{
    sqlite3_free(opened->reply.bytes);
    sqe_console_close(&opened->console);
    sqlite3_close(opened->db);
    sqlite3_free(opened);
}

/* The host database is only memory, so ticks need not be written to it. */
wasm_world *sqe_wasm_open(void)
{
    sqecs_world *world = NULL;
    wasm_world *opened = sqlite3_malloc(sizeof *opened);
    if (!opened)
        return NULL;
    *opened = (wasm_world){0};
    if (sqlite3_open(":memory:", &opened->db) != SQLITE_OK ||
        sqecs_sqlite_world(opened->db, NULL, &world) != SQECS_OK ||
        sqecs_config_set(world, SQECS_SYNC, 0) != SQECS_OK ||
        sqe_console_open(&opened->console, world) != SQECS_OK) {
        sqe_wasm_close(opened);
        return NULL;
    }
    opened->console.is_stopped = sqe_wasm_is_stopped;
    return opened;
}

static void keep_reply(wasm_world *opened, sqe_reply reply)
{
    sqlite3_free(opened->reply.bytes);
    opened->reply = reply;
}

/* `type` is a sqe_value_type, and says which of the other arguments count. */
bool sqe_wasm_add_value(wasm_world *opened, int type, int64_t integer, double real,
                        const void *bytes, size_t size)
{
    sqe_value value = type == SQE_VALUE_INTEGER ? sqe_integer(integer)
                      : type == SQE_VALUE_REAL
                          ? sqe_real(real)
                          : (sqe_value){(sqe_value_type)type, .bytes = bytes, size};
    return sqe_value_list_add(&opened->console.host->world->memory, &opened->values, &value, 1) ==
           SQECS_OK;
}

void sqe_wasm_clear_values(wasm_world *opened)
{
    sqe_value_list_free(&opened->console.host->world->memory, &opened->values);
}

static sqecs_status bind_and_step(const wasm_world *opened, sqlite3_stmt *statement,
                                  sqe_reply_writer *writer)
{
    sqe_connection *host = opened->console.host;
    size_t count = (size_t)sqlite3_bind_parameter_count(statement);
    int code = SQLITE_OK;
    if (count > opened->values.values.count)
        return SQE_REFUSE(host->world, SQECS_INVALID, "?%zu has no value", count);
    for (size_t i = 0; code == SQLITE_OK && i < count; i++)
        code = sqe_value_bind(statement, (int)i + 1, sqe_value_list_at(&opened->values, i));
    SQE_TRY(sqe_sql_status(host, code));
    return sqe_reply_add_result(writer, statement, &code);
}

/* Runs the statements on the world's own connection, as sqlite3_exec would. */
static sqe_reply run_trusted(const wasm_world *opened, sqe_excerpt sql, sqe_reply_form form)
{
    sqe_connection *host = opened->console.host;
    sqe_reply_writer writer = sqe_reply_begin(host, form, false);
    const char *end = sql.text + sql.length;
    const char *start = sql.text;
    sqecs_status status = SQECS_OK;
    for (const char *rest = start; status == SQECS_OK && rest < end && *rest;) {
        sqlite3_stmt *statement = NULL;
        start = rest;
        int code = sqlite3_prepare_v2(host->db, start, (int)(end - start), &statement, &rest);
        start += code == SQLITE_OK ? 0 : SQE_MAX(sqlite3_error_offset(host->db), 0);
        status = statement ? bind_and_step(opened, statement, &writer) : sqe_sql_status(host, code);
        sqlite3_finalize(statement);
    }
    return sqe_reply_finish(&writer, status, (size_t)(start - sql.text));
}

void sqe_wasm_run(wasm_world *opened, const char *text, size_t length, bool is_trusted,
                  bool wants_blob)
{
    sqe_excerpt sql = {text, length};
    sqe_reply_form form = wants_blob ? SQE_REPLY_BLOB : SQE_REPLY_ROWS;
    keep_reply(opened, is_trusted ? run_trusted(opened, sql, form)
                                  : sqe_console_run(&opened->console, sql, form));
}

void sqe_wasm_save(wasm_world *opened)
{
    keep_reply(opened, sqe_console_save(&opened->console));
}

void sqe_wasm_load(wasm_world *opened, unsigned char *bytes, size_t size)
{
    keep_reply(opened, sqe_console_load(&opened->console, bytes, size));
}

bool sqe_wasm_poll(wasm_world *opened)
{
    sqe_playback_record(&opened->console.playback, sqe_stopwatch());
    return sqe_playback_admits_frame(&opened->console.playback);
}

void sqe_wasm_pause(wasm_world *opened, const char *reason)
{
    sqe_playback_pause(&opened->console.playback, reason);
}

const char *sqe_wasm_kernels(void)
{
    return sqe_kernels_name();
}
