/* The callbacks through which the native executor uses SQLite, to resolve names and to run the
 * parts of a statement that are not compiled. They are all called on the world's thread. */
#ifndef SQE_NATIVE_HOST_H
#define SQE_NATIVE_HOST_H

#include "base/arena.h"
#include "store/array_layout.h"

/* The type that SQLite prefers for a column or a CAST, and converts to before it compares. */
typedef enum sqe_affinity {
    SQE_AFFINITY_NONE,
    SQE_AFFINITY_BLOB,
    SQE_AFFINITY_TEXT,
    SQE_AFFINITY_NUMERIC, /* this and the later values are the numeric affinities */
    SQE_AFFINITY_INTEGER,
    SQE_AFFINITY_REAL
} sqe_affinity;

/* Returns the affinity of a declared column type, by SQLite's rules. */
sqe_affinity sqe_affinity_of_type(const char *type);

typedef enum sqe_parameter {
    SQE_PARAMETER_DT,
    SQE_PARAMETER_TICK,
    SQE_PARAMETER_TIME,
    SQE_PARAMETER_UNKNOWN
} sqe_parameter;

/* Looks up a parameter by its name without the prefix: "dt" for :dt. */
sqe_parameter sqe_parameter_named(const char *name);

/* The values of ?1, ?2 and so on. In a statement's text, those parameters are renamed to
 * SQE_BOUND_PREFIX and their number, so that they keep clear of other numbered parameters. */
typedef struct sqe_bound_values {
    const sqe_value *items;
    size_t count;
} sqe_bound_values;

#define SQE_BOUND_PREFIX ":ecs_value"

/* Looks up a parameter by its name with the prefix. Returns NULL unless it is one of the values. */
const sqe_value *sqe_bound_value_named(sqe_bound_values values, const char *name);

/* An array that receives the rows of a SELECT. */
typedef struct sqe_packing {
    sqe_array_layout layout;
    unsigned char *rows;
    size_t count, capacity;
    /* Raises the capacity to at least `needed` rows. `expected` is a guess at the final count. */
    sqecs_status (*grow)(struct sqe_packing *packing, size_t needed, size_t expected);
} sqe_packing;

typedef struct sqe_host_column {
    const char *name;
    sqe_affinity affinity;
    bool hidden;   /* left out of SELECT * */
    bool collated; /* may have a collation other than BINARY */
} sqe_host_column;

typedef enum sqe_table_owner {
    SQE_OWNER_WORLD, /* a component, or a built-in table such as ecs_entities */
    SQE_OWNER_VIEW,  /* a view, or a table USING query */
    SQE_OWNER_HOST
} sqe_table_owner;

typedef struct sqe_resolved_table {
    sqe_table_owner owner;
    const char *schema;     /* the schema that holds the table; NULL if no schema declares it */
    const char *definition; /* a view's CREATE statement */
    bool resolves_in_own_schema; /* names in the view resolve only in the view's own schema */
    sqe_host_column *columns;    /* set only for a table that is read through SQLite */
    size_t column_count;
} sqe_resolved_table;

typedef enum sqe_function_kind {
    SQE_FUNCTION_BUILTIN,       /* a pure function of SQLite or of this extension */
    SQE_FUNCTION_DETERMINISTIC, /* a deterministic function that the host defined */
    SQE_FUNCTION_READS_WORLD,   /* a function of this extension that reads the world */
    SQE_FUNCTION_RANDOM,
    SQE_FUNCTION_BUILTIN_AGGREGATE, /* a built-in aggregate or window function */
    SQE_FUNCTION_AGGREGATE,         /* an aggregate that the host defined */
    SQE_FUNCTION_WRITES_WORLD,      /* a function of this extension that changes something */
    SQE_FUNCTION_VOLATILE           /* a function that may have side effects */
} sqe_function_kind;

typedef enum sqe_access {
    SQE_ACCESS_READ,
    SQE_ACCESS_UPDATE
} sqe_access;

enum {
    SQE_MAX_DELIVERED_COLUMNS = 64 /* the most columns in an INSERT into a host table */
};

/* An INSERT into a host table. A run computes its rows and passes them to `deliver`. */
typedef struct sqe_host_insert {
    const char *head, *tail; /* the statement's text before and after its rows */
    size_t column_count;
} sqe_host_insert;

/* A SELECT that the host has prepared. */
typedef struct sqe_host_cursor sqe_host_cursor;

/* The working memory of a run. It is kept for reuse in a list that the host owns. */
typedef struct sqe_workspace sqe_workspace;

typedef struct sqe_native_host {
    void *context;
    sqe_workspace **spare_workspaces;

    /* ---- While compiling. SQECS_FAILED leaves the statement to SQLite. ---- */

    /* Resolves a table's name. `schema` may be NULL. The result is allocated in `arena`. */
    sqecs_status (*find_table)(void *context, const char *schema, const char *name,
                               sqe_arena *arena, sqe_resolved_table *resolved);
    sqecs_status (*find_function)(void *context, const char *name, size_t arguments,
                                  sqe_function_kind *kind);
    /* Reports whether the host's authorizer returns SQLITE_IGNORE for any of the columns. */
    sqecs_status (*ignores)(void *context, sqe_access access, const char *table,
                            const char *const *columns, size_t count, bool *ignored);
    /* Has SQLite parse a numeric literal, which may have signs, as rounding differs between its
     * versions. */
    sqecs_status (*read_number)(void *context, const char *text, size_t length, sqe_value *value);
    /* Reports whether the database sorts text in the order of its UTF-8 bytes. */
    sqecs_status (*sorts_as_utf8)(void *context, bool *does);
    /* Reports whether SQLite would search any table of the SELECT, rather than scan it. */
    sqecs_status (*searches)(void *context, const char *sql, bool *does);
    sqecs_status (*prepare)(void *context, const char *sql, sqe_host_cursor **cursor);
    void (*finalize)(sqe_host_cursor *cursor);

    /* ---- While running. A non-fatal failure hands the statement back to SQLite. ---- */

    /* Binds ?1, ?2 and so on, and after those :dt, :tick and :time. */
    sqecs_status (*bind)(void *context, sqe_host_cursor *cursor, const sqe_value *values,
                         size_t count);
    /* Fetches the next row and sets `*found`. Its text lasts until the cursor is used again. */
    sqecs_status (*step)(void *context, sqe_host_cursor *cursor, sqe_value *row, size_t count,
                         bool *found);
    void (*reset)(sqe_host_cursor *cursor);

    /* ---- While running. A failure ends the run. ---- */

    /* Receives one row of a SELECT's result, or of an INSERT into a host table. */
    sqecs_status (*deliver)(void *context, const sqe_value *row, size_t count);
    /* Charges for the work done, counted in single-row operations. It is called about once a
     * millisecond and at the end of each run, and stops the run by failing. */
    sqecs_status (*charge)(void *context, uint64_t operations);

    /* The host wants the rows of a SELECT. Otherwise only SELECT ecs_destroy() is compiled. */
    bool wants_select_rows;
    sqe_packing *packing; /* if set, the rows go here instead of to `deliver` */
    /* These are compiled as constants, and must outlive the compiled statement. */
    sqe_bound_values values;
} sqe_native_host;

#endif
