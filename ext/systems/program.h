/* A SQL system's program: its list of statements. SQLite prepares each statement, and the native
 * executor also compiles it to a plan if it supports every construct. */
#ifndef SQE_PROGRAM_H
#define SQE_PROGRAM_H

#include "executor/executor.h"
#include "schedule/schedule.h"

enum {
    SQE_MAX_SQL_BYTES = 1000000
};

typedef struct sqe_sql_statement {
    const char *text; /* points into the program's `sql` */
    size_t length;
    sqlite3_stmt *prepared;
    sqe_compiled *compiled;    /* the native plan, or NULL if SQLite runs the statement */
    char *reason;              /* why there is no native plan, for ecs_explain */
    sqlite3_stmt *host_insert; /* inserts the plan's rows, if the target is a host's table */
} sqe_sql_statement;

/* Returns the statement's engine, as the column `engine` shows it. */
static inline const char *sqe_statement_engine(const sqe_sql_statement *statement)
{
    return !statement->compiled                       ? "sqlite"
           : sqe_native_is_mixed(statement->compiled) ? "mixed"
                                                      : "native";
}

typedef struct sqe_statement_profile {
    sqe_profile stats;
    bool is_timed; /* every run is timed, rather than a sample */
} sqe_statement_profile;

struct sqe_sql_program {
    sqe_program base;
    sqe_connection *connection;
    char *sql;
    bool trusted;
    bool running;
    bool counts_changes; /* it calls changes(), total_changes() or last_insert_rowid() */
    bool is_query;       /* it is the SELECT of a query table (USING query) or an ecs_pack */
    bool is_guarded;     /* it is a query outside temp, so sqe_query_guard must check it */
    char *gated_as;      /* for a query with a gate: its name, for sqe_view_admit; otherwise NULL */
    sqe_executor executor;
    SQE_ARRAY(sqe_statement_profile) profiles; /* by statement; kept when it is prepared again */

    /* Where the statements run: `connection` or its sandbox. NULL until the program is prepared. */
    sqe_connection *runs_on;
    SQE_ARRAY(sqe_sql_statement) statements;
    uint64_t catalog_version, schema_epoch; /* their values when the program was prepared */
    bool native;                            /* the setting `native` when it was prepared */
    bool trust;                             /* the setting `trust` when it was prepared */
    sqe_sql_program *next, *previous;
};

sqecs_status sqe_program_create(sqe_connection *connection, const char *sql, bool trusted,
                                sqe_program **program);

sqecs_status sqe_program_create_query(sqe_connection *connection, const char *sql, bool is_guarded,
                                      sqe_program **program);

/* Makes a query pass the gate of the world's query table `name` whenever it is prepared. */
sqecs_status sqe_program_set_gate(sqe_program *query, const char *name);

/* Fails if the query has `is_guarded` set, and names something that a stored view may not use; or
 * if it has a gate, and is not admitted. */
sqecs_status sqe_program_guard(const sqe_program *query);

/* Runs a query, and appends its rows to `rows`. Fails if it no longer has `column_count`
 * columns. */
sqecs_status sqe_program_query(sqe_program *query, size_t column_count, sqe_value_list *rows);

/* Makes the program of one call, whose SQL may use the values. They must outlive it. If the call
 * comes from a console, the program is untrusted. */
sqecs_status sqe_program_create_for_call(sqe_connection *connection, const char *sql,
                                         sqe_bound_values values, sqe_program **program);

/* Runs statements once, as ecs_exec does. Call it inside sqe_transaction_atomically. */
sqecs_status sqe_program_execute(sqe_connection *connection, const char *sql,
                                 sqe_bound_values values, int64_t *rows);

/* Finalizes the statements that run on this connection, except those of a running program. */
void sqe_programs_discard(sqe_connection *connection);

/* ---- compile.c ---- */

/* Prepares and compiles the statements of a program that has none yet. `runs_on` must be set. */
sqecs_status sqe_program_compile(sqe_sql_program *program);

/* ---- pack.c ---- */

/* What ecs_pack and sqecs_select run. */
typedef struct sqe_pack_request {
    const char *select;
    sqe_bound_values values;
    const char *types;                /* as for ecs_pack; NULL if `rows` gives the layout */
    const sqecs_component_desc *rows; /* a struct's size and fields */
} sqe_pack_request;

/* Runs a SELECT, and sets `*rows` to its `*count` rows, of `*row_size` bytes each. `*rows` is NULL
 * if there are none. Free it with sqlite3_free. */
sqecs_status sqe_pack(sqe_connection *connection, const sqe_pack_request *request, void **rows,
                      size_t *count, size_t *row_size);

/* For a program that has a `packing`: these check its statement and make the layout, and have
 * SQLite run the statement. `*code` receives SQLite's last result code. */
sqecs_status sqe_packing_lay_out(sqe_sql_program *program, sqlite3_stmt *select);
sqecs_status sqe_packing_collect(sqe_sql_program *program, sqlite3_stmt *select, int *code);

/* ---- run.c: the `run` and the `stages` of a prepared program ---- */

sqecs_status sqe_program_run(sqecs_world *world, sqe_program *base, int64_t *rows);
extern const sqe_stages sqe_program_stages;

#endif
