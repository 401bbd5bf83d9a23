#include "console/reply.h"

#include "functions/functions.h"

enum {
    MAX_REPLY_BYTES = 64000000,
    MAX_ABRIDGED_ROWS = 1000,
    MAX_ABRIDGED_BLOB_BYTES = 4096
};

#define MAX_EXACT_DOUBLE ((int64_t)1 << 53)

sqe_reply_writer sqe_reply_begin(sqe_connection *host, sqe_reply_form form, bool is_abridged)
{
    sqe_reply_writer writer = {host, form, is_abridged, sqlite3_str_new(NULL), 0};
    if (form == SQE_REPLY_ROWS)
        sqlite3_str_appendall(writer.text, "[");
    return writer;
}

sqecs_status sqe_reply_check(const sqe_reply_writer *writer)
{
    sqecs_world *world = writer->host->world;
    if (sqlite3_str_length(writer->text) > MAX_REPLY_BYTES)
        return SQE_REFUSE(world, SQECS_LIMIT, "the result has more than %d bytes", MAX_REPLY_BYTES);
    return sqe_status_of(&world->error, NULL, sqlite3_str_errcode(writer->text));
}

/* JavaScript would lose the difference between 1 and 1.0, and the last digits of a large integer.
 */
static sqecs_status append_reply_value(const sqe_reply_writer *writer, sqe_value value)
{
    bool is_inexact = value.type == SQE_VALUE_INTEGER &&
                      (value.integer > MAX_EXACT_DOUBLE || value.integer < -MAX_EXACT_DOUBLE);
    if (value.type == SQE_VALUE_REAL || is_inexact) {
        sqlite3_str_appendall(writer->text, "{\"number\":\"");
        sqe_value_append(writer->text, value);
        sqlite3_str_appendall(writer->text, "\"}");
    } else if (value.type == SQE_VALUE_BLOB) {
        sqlite3_str_appendf(writer->text, "{\"size\":%lld,\"hex\":\"", (long long)value.size);
        sqe_hex_append(writer->text, value.bytes,
                       writer->is_abridged ? SQE_MIN(value.size, MAX_ABRIDGED_BLOB_BYTES)
                                           : value.size);
        sqlite3_str_appendall(writer->text, "\"}");
    } else {
        SQE_TRY(sqe_json_append(writer->host, writer->text, value));
    }
    return sqe_reply_check(writer);
}

static sqecs_status append_reply_row(const sqe_reply_writer *writer, sqlite3_stmt *statement,
                                     bool is_first)
{
    sqlite3_str_appendall(writer->text, is_first ? "[" : ",[");
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        sqe_value value;
        sqlite3_str_appendall(writer->text, i ? "," : "");
        SQE_TRY(sqe_value_read(&writer->host->world->error, sqlite3_column_value(statement, i),
                               &value));
        SQE_TRY(append_reply_value(writer, value));
    }
    sqlite3_str_appendall(writer->text, "]");
    return SQECS_OK;
}

/* `statement` may be NULL, and then has no columns. */
static sqecs_status begin_result(sqe_reply_writer *writer, sqlite3_stmt *statement)
{
    sqlite3_str_appendall(writer->text, writer->results++ ? ",{\"columns\":[" : "{\"columns\":[");
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        sqlite3_str_appendall(writer->text, i ? "," : "");
        SQE_TRY(append_reply_value(writer, sqe_text(sqlite3_column_name(statement, i))));
    }
    sqlite3_str_appendall(writer->text, "],\"rows\":[");
    return SQECS_OK;
}

static void end_result(const sqe_reply_writer *writer, size_t rows, sqlite3_int64 changes)
{
    sqlite3_str_appendf(writer->text, "],\"count\":%lld,\"changes\":%lld}", (long long)rows,
                        changes);
}

static sqecs_status take_blob_of_row(const sqe_reply_writer *writer, sqlite3_stmt *statement)
{
    const char *bytes = sqlite3_column_blob(statement, 0);
    sqlite3_str_reset(writer->text);
    if (bytes)
        sqlite3_str_append(writer->text, bytes, sqlite3_column_bytes(statement, 0));
    return sqe_reply_check(writer);
}

sqecs_status sqe_reply_add_result(sqe_reply_writer *writer, sqlite3_stmt *statement, int *code)
{
    sqlite3 *db = sqlite3_db_handle(statement);
    sqlite3_int64 changes_before = sqlite3_total_changes64(db);
    bool has_rows = writer->form == SQE_REPLY_ROWS;
    size_t rows = 0;
    if (has_rows)
        SQE_TRY(begin_result(writer, statement));
    for (; (*code = sqlite3_step(statement)) == SQLITE_ROW; rows++)
        if (rows < MAX_ABRIDGED_ROWS || !writer->is_abridged || !has_rows)
            SQE_TRY(has_rows ? append_reply_row(writer, statement, rows == 0)
                             : take_blob_of_row(writer, statement));
    SQE_TRY(sqe_status_of(&writer->host->world->error, db, *code));
    if (has_rows)
        end_result(writer, rows,
                   sqlite3_stmt_readonly(statement) ? 0
                                                    : sqlite3_total_changes64(db) - changes_before);
    return sqe_reply_check(writer);
}

void sqe_reply_add_empty_result(sqe_reply_writer *writer)
{
    if (writer->form == SQE_REPLY_ROWS && begin_result(writer, NULL) == SQECS_OK)
        end_result(writer, 0, 0);
}

static sqe_reply reply_of_text(sqlite3_str *text, bool failed)
{
    failed |= sqlite3_str_errcode(text) != SQLITE_OK;
    size_t size = (size_t)sqlite3_str_length(text);
    char *bytes = sqlite3_str_finish(text);
    return (sqe_reply){bytes, bytes ? size : 0, failed};
}

sqe_reply sqe_reply_finish(sqe_reply_writer *writer, sqecs_status status, size_t offset)
{
    if (status != SQECS_OK) {
        sqlite3_free(sqlite3_str_finish(writer->text));
        return sqe_reply_of_failure(writer->host, offset);
    }
    if (writer->form == SQE_REPLY_ROWS)
        sqlite3_str_appendall(writer->text, "]");
    return reply_of_text(writer->text, false);
}

sqe_reply sqe_reply_of_failure(sqe_connection *host, size_t offset)
{
    sqe_error reason = host->world->error;
    sqlite3_str *json = sqlite3_str_new(NULL);
    sqlite3_str_appendf(json, "{\"offset\":%lld,\"error\":", (long long)offset);
    if (sqe_json_append(host, json, sqe_text(reason.message)) == SQECS_OK)
        sqlite3_str_appendall(json, "}");
    else
        sqlite3_str_reset(json);
    return reply_of_text(json, true);
}
