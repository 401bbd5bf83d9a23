/* A SQL system's program: its statements, each prepared by SQLite and, where the native executor
 * knows every construct, compiled to a plan as well. */
#ifndef SQE_PROGRAM_H
#define SQE_PROGRAM_H

#include "connection.h"
#include "native/native.h"
#include "schedule/schedule.h"

enum {
    SQE_MAX_SQL_BYTES = 1000000
};

typedef struct sqe_sql_statement {
    const char *text; /* in the program's `sql` */
    size_t length;
    sqlite3_stmt *prepared;
    sqe_plan *plan; /* NULL if SQLite runs it */
    char *detail;   /* for ecs_explain */
} sqe_sql_statement;

struct sqe_sql_program {
    sqe_program base;
    sqe_connection *connection;
    char *sql;
    bool trusted;
    bool running;
    bool counts_changes; /* it asks SQLite what its statements changed */

    /* NULL until it is prepared: the connection, or its sandbox. */
    sqe_connection *runs_on;
    SQE_ARRAY(sqe_sql_statement) statements;
    uint64_t catalog_version, schema_epoch; /* for which they hold */
    bool native;                            /* the setting, then */
    sqe_sql_program *next, *previous;
};

sqecs_status sqe_program_create(sqe_connection *connection, const char *sql, bool trusted,
                                sqe_program **program);

/* Runs one statement of a prepared program through SQLite, and adds the rows that it changed. */
sqecs_status sqe_statement_interpret(sqe_sql_program *program, const sqe_sql_statement *statement,
                                     int64_t *rows);

/* Runs statements once, as ecs_exec does. Call it inside sqe_transaction_atomically. */
sqecs_status sqe_program_execute(sqe_connection *connection, const char *sql, int64_t *rows);

/* Finalizes the statements that run on this connection, except those of a running program. */
void sqe_programs_discard(sqe_connection *connection);

/* ---- compile.c ---- */

/* Fills an empty program's statements, on `runs_on`. */
sqecs_status sqe_program_compile(sqe_sql_program *program);

typedef enum sqe_parameter {
    SQE_PARAMETER_DT,
    SQE_PARAMETER_TICK,
    SQE_PARAMETER_TIME,
    SQE_PARAMETER_UNKNOWN
} sqe_parameter;

sqe_parameter sqe_parameter_of(sqlite3_stmt *statement, int number);

#endif
