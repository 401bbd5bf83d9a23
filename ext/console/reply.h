/* The answer to a page's request. docs/inspector.md has the format of its JSON. */
#ifndef SQE_REPLY_H
#define SQE_REPLY_H

#include "connection/connection.h"
#include "sql/token.h"

typedef enum sqe_reply_form {
    SQE_REPLY_ROWS, /* JSON, with the result of each statement */
    SQE_REPLY_BLOB  /* the bytes of the last value that is in the first column of a row */
} sqe_reply_form;

/* Free `bytes` with sqlite3_free. It is NULL if the reply is empty, or if memory ran out. */
typedef struct sqe_reply {
    char *bytes;
    size_t size;
    bool failed; /* the bytes are JSON that says why */
} sqe_reply;

typedef struct sqe_reply_writer {
    sqe_connection *host;
    sqe_reply_form form;
    bool is_abridged; /* it has only the first rows of a statement, and the start of a BLOB */
    sqlite3_str *text;
    size_t results;
} sqe_reply_writer;

sqe_reply_writer sqe_reply_begin(sqe_connection *host, sqe_reply_form form, bool is_abridged);

/* Steps the statement to its end, and adds its result. `*code` receives SQLite's last result code.
 */
sqecs_status sqe_reply_add_result(sqe_reply_writer *writer, sqlite3_stmt *statement, int *code);

/* Adds the result of a statement that has neither rows nor changes. */
void sqe_reply_add_empty_result(sqe_reply_writer *writer);

/* Fails if the reply has become too large. */
sqecs_status sqe_reply_check(const sqe_reply_writer *writer);

/* Frees the writer. Unless `status` is SQECS_OK, the reply is that of sqe_reply_of_failure. */
sqe_reply sqe_reply_finish(sqe_reply_writer *writer, sqecs_status status, size_t offset);

/* Reports the world's message. `offset` is the byte of the SQL that is at fault. */
sqe_reply sqe_reply_of_failure(sqe_connection *host, size_t offset);

#endif
