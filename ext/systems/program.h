/* A SQL system's program: its statements, each prepared by SQLite and, where the native executor
 * knows every construct, compiled to a plan as well. */
#ifndef SQE_PROGRAM_H
#define SQE_PROGRAM_H

#include "executor/executor.h"
#include "schedule/schedule.h"

enum {
    SQE_MAX_SQL_BYTES = 1000000
};

typedef struct sqe_sql_statement {
    const char *text; /* in the program's `sql` */
    size_t length;
    sqlite3_stmt *prepared;
    sqe_compiled *compiled;  /* NULL if SQLite runs it */
    char *reason;            /* then: why */
    sqlite3_stmt *inserting; /* takes the compiled rows, if they go into a table of the host */
} sqe_sql_statement;

/* As the `engine` column shows it. */
static inline const char *sqe_statement_engine(const sqe_sql_statement *statement)
{
    return !statement->compiled                       ? "sqlite"
           : sqe_native_is_mixed(statement->compiled) ? "mixed"
                                                      : "native";
}

typedef struct sqe_statement_profile {
    sqe_profile figures;
    bool is_timed; /* in every run */
} sqe_statement_profile;

struct sqe_sql_program {
    sqe_program base;
    sqe_connection *connection;
    char *sql;
    bool trusted;
    bool running;
    bool counts_changes; /* it asks SQLite what its statements changed */
    bool is_query;       /* the SELECT of a table USING query */
    bool is_guarded;     /* such a table that is not in temp */
    sqe_executor executor;
    SQE_ARRAY(sqe_statement_profile) profiles; /* by statement; they outlast preparing it again */

    /* NULL until it is prepared: the connection, or its sandbox. */
    sqe_connection *runs_on;
    SQE_ARRAY(sqe_sql_statement) statements;
    uint64_t catalog_version, schema_epoch; /* for which they hold */
    bool native;                            /* the setting, then */
    sqe_sql_program *next, *previous;
};

sqecs_status sqe_program_create(sqe_connection *connection, const char *sql, bool trusted,
                                sqe_program **program);

sqecs_status sqe_program_create_query(sqe_connection *connection, const char *sql, bool is_guarded,
                                      sqe_program **program);

/* Refuses a query that is guarded, if it names what a view could not use. */
sqecs_status sqe_program_guard(const sqe_program *query);

/* Runs a query, and adds its rows. Refuses if they don't have that many columns any more. */
sqecs_status sqe_program_query(sqe_program *query, size_t column_count, sqe_value_list *rows);

/* Runs statements once, as ecs_exec does. Call it inside sqe_transaction_atomically. */
sqecs_status sqe_program_execute(sqe_connection *connection, const char *sql, int64_t *rows);

/* Finalizes the statements that run on this connection, except those of a running program. */
void sqe_programs_discard(sqe_connection *connection);

/* ---- compile.c ---- */

/* Fills an empty program's statements, on `runs_on`. */
sqecs_status sqe_program_compile(sqe_sql_program *program);

/* ---- run.c: the `run` and the `stages` of a prepared program ---- */

sqecs_status sqe_program_run(sqecs_world *world, sqe_program *base, int64_t *rows);
extern const sqe_stages sqe_program_stages;

#endif
