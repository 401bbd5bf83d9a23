/* What the native executor asks of SQLite: the meaning of names, and the parts of a statement that
 * it does not compile. All calls come on the world's thread. */
#ifndef SQE_NATIVE_HOST_H
#define SQE_NATIVE_HOST_H

#include "base/arena.h"
#include "store/value.h"

/* The type that SQLite prefers for a column or a CAST, and converts to before it compares. */
typedef enum sqe_affinity {
    SQE_AFFINITY_NONE,
    SQE_AFFINITY_BLOB,
    SQE_AFFINITY_TEXT,
    SQE_AFFINITY_NUMERIC, /* those from here on are the numeric ones */
    SQE_AFFINITY_INTEGER,
    SQE_AFFINITY_REAL
} sqe_affinity;

/* That of a declared type, by SQLite's rules. */
sqe_affinity sqe_affinity_of_type(const char *type);

typedef enum sqe_parameter {
    SQE_PARAMETER_DT,
    SQE_PARAMETER_TICK,
    SQE_PARAMETER_TIME,
    SQE_PARAMETER_UNKNOWN
} sqe_parameter;

/* `name` has no prefix. */
sqe_parameter sqe_parameter_named(const char *name);

typedef struct sqe_host_column {
    const char *name;
    sqe_affinity affinity;
    bool hidden;   /* from `*` */
    bool collated; /* its text may compare in another way than byte by byte */
} sqe_host_column;

typedef enum sqe_table_owner {
    SQE_OWNER_WORLD, /* a component, or a table of ours such as ecs_entities */
    SQE_OWNER_VIEW,  /* a view, or a table USING query */
    SQE_OWNER_HOST
} sqe_table_owner;

typedef struct sqe_resolved_table {
    sqe_table_owner owner;
    const char *schema;       /* that has the table; NULL if it exists without a declaration */
    const char *definition;   /* a view's CREATE statement */
    bool is_confined;         /* a view whose names all mean tables of its own schema */
    sqe_host_column *columns; /* of a table that the executor doesn't read itself */
    size_t column_count;
} sqe_resolved_table;

typedef enum sqe_function_kind {
    SQE_FUNCTION_BUILTIN,       /* SQLite's or ours, and its result follows from its arguments */
    SQE_FUNCTION_DETERMINISTIC, /* the same, but the host's own */
    SQE_FUNCTION_READS_WORLD,   /* ours, and its result follows from the world's state too */
    SQE_FUNCTION_RANDOM,
    SQE_FUNCTION_BUILTIN_AGGREGATE, /* or a window function */
    SQE_FUNCTION_AGGREGATE,         /* the host's own */
    SQE_FUNCTION_WRITES_WORLD,      /* ours, and it changes something */
    SQE_FUNCTION_VOLATILE           /* it may have side effects */
} sqe_function_kind;

typedef enum sqe_access {
    SQE_ACCESS_READ,
    SQE_ACCESS_UPDATE
} sqe_access;

enum {
    SQE_MAX_DELIVERED_COLUMNS = 64 /* of an INSERT into a table of the host */
};

/* An INSERT into a table of the host, whose rows a run gives to `deliver`. */
typedef struct sqe_host_insert {
    const char *head, *tail; /* the statement's text before and after its rows */
    size_t column_count;
} sqe_host_insert;

/* A SELECT that the host has prepared. */
typedef struct sqe_host_cursor sqe_host_cursor;

/* Memory that runs work in. It is kept between them, in a list that the host owns. */
typedef struct sqe_workspace sqe_workspace;

typedef struct sqe_native_host {
    void *context;
    sqe_workspace **spare_workspaces;

    /* ---- While compiling. SQECS_FAILED leaves the statement to SQLite. ---- */

    /* What a table's name means. `schema` may be NULL. The answer is in the arena. */
    sqecs_status (*find_table)(void *context, const char *schema, const char *name,
                               sqe_arena *arena, sqe_resolved_table *meaning);
    sqecs_status (*find_function)(void *context, const char *name, size_t arguments,
                                  sqe_function_kind *kind);
    /* Whether the host's authorizer has SQLite ignore the access to any of a table's columns. */
    sqecs_status (*ignores)(void *context, sqe_access access, const char *table,
                            const char *const *columns, size_t count, bool *ignored);
    /* The value of a numeric literal, perhaps with signs. Its rounding differs between versions. */
    sqecs_status (*read_number)(void *context, const char *text, size_t length, sqe_value *value);
    /* Whether text sorts as its UTF-8 bytes do. */
    sqecs_status (*sorts_as_utf8)(void *context, bool *does);
    /* Whether SQLite would find the rows of any table of a SELECT without a scan. */
    sqecs_status (*searches)(void *context, const char *sql, bool *does);
    sqecs_status (*prepare)(void *context, const char *sql, sqe_host_cursor **cursor);
    void (*finalize)(sqe_host_cursor *cursor);

    /* ---- While running. A failure that is not grave hands the statement back. ---- */

    /* Binds ?1, ?2 and so on, and after those :dt, :tick and :time. */
    sqecs_status (*bind)(void *context, sqe_host_cursor *cursor, const sqe_value *values,
                         size_t count);
    /* Gives the next row, if `*found`. Its text lasts until the cursor is used again. */
    sqecs_status (*step)(void *context, sqe_host_cursor *cursor, sqe_value *row, size_t count,
                         bool *found);
    void (*reset)(sqe_host_cursor *cursor);

    /* ---- While running. A failure ends the run. ---- */

    /* Takes a row of a SELECT's result, or of an INSERT into a table of the host. */
    sqecs_status (*deliver)(void *context, const sqe_value *row, size_t count);
    /* Is told of work done, in operations on one row each: every millisecond or so, and at the end
     * of each run. It fails to stop the run. */
    sqecs_status (*charge)(void *context, uint64_t operations);

    bool takes_selects;
} sqe_native_host;

#endif
