/* A plan: what the operators are to do. It is read-only, and each run has a state of its own.
 *
 * A pass takes rows from a scan or a range through a routine. An operator in a routine makes new
 * batches of its rows for a routine of its own, so joins are nested loops over batches. The
 * innermost routine writes new pages, or gives its rows to a collector.
 *
 * A run reads the world as it was until it has every result, and changes it last. So reading needs
 * no order among pages or threads, and giving up midway needs no undo. */
#ifndef SQE_PROGRAM_OF_OPERATORS_H
#define SQE_PROGRAM_OF_OPERATORS_H

#include "native/kernels/fields.h"
#include "schedule/schedule.h"

/* A fixed array. */
#define SQE_LIST(type) \
    struct {           \
        type *items;   \
        size_t count;  \
    }

typedef struct sqe_plan sqe_plan;
typedef struct sqe_collector sqe_collector;

/* ---- Passes ---- */

typedef SQE_LIST(const sqe_table *) sqe_table_set;

/* A routine that fills uniform registers. */
typedef struct sqe_prelude {
    SQE_LIST(const sqe_collector *) collectors; /* that it reads */
    bool reads_names;
    sqe_routine routine;
} sqe_prelude;

/* Says that a scan's rows can pass its tests only if their entity, or an indexed field of theirs,
 * has one of some values. If those are few, the scan finds just those rows. */
typedef struct sqe_restriction {
    sqe_component *component;
    sqe_index *index; /* NULL for the entity */
    bool is_text;
    bool has_alternative; /* a row may meet the next restriction instead */
    /* The values are in one of these. */
    uint32_t value; /* a uniform register */
    const sqe_collector *keys;
    const sqe_table *entities;
} sqe_restriction;

typedef struct sqe_scan {
    /* The candidates are the indices that all of `required` have and none of `excluded`. */
    sqe_table_set required, excluded;
    const sqe_component *event; /* only its visible rows count */
    bool hides;                 /* nor do hidden entities */
    sqe_table_set read;         /* whose rows are read a page at a time */
    SQE_LIST(const sqe_restriction) restrictions;
    sqe_routine filter; /* drops slots from a page before the pass's routine sees any */
} sqe_scan;

typedef struct sqe_pass {
    sqe_prelude gate;
    uint32_t gate_mask; /* a uniform register, if not 0; where it is false, there are no rows */
    sqe_prelude setup;
    sqe_scan scan; /* if it has `required` */
    /* Otherwise the rows are a range. These are its uniform registers, or 0 for a single row. */
    uint32_t range_first, range_count;
    uint32_t positions; /* the register that gets each row's place in the range */
    const char *label;  /* of the range */
    sqe_routine routine;

    uint32_t batch_rows;
    uint32_t cost; /* of one row, in lanewise operations, roughly */
    bool is_serial;
    bool is_flat;      /* the routine has no operator that makes batches */
    bool collects;     /* it ends in a collector */
    bool needs_memory; /* its morsels cannot do without some of their worker's */
    /* A frame has the uniform registers, then the states, then the other registers. */
    size_t uniform_end, state_end, frame_size;
} sqe_pass;

/* ---- Collectors ---- */

typedef struct sqe_key {
    uint32_t column; /* or a lane of the rows that come in */
    bool is_text;
    bool descending;
} sqe_key;

typedef SQE_LIST(const sqe_key) sqe_keys;

typedef enum sqe_accumulation {
    SQE_COUNT_ROWS,        /* into an integer */
    SQE_COUNT_MASK,        /* likewise */
    SQE_SUM_REALS,         /* of which none is NULL */
    SQE_SUM_EXACT,         /* the same, and every partial sum must be below 2^53 in size */
    SQE_SUM_INTEGERS,      /* which must not overflow */
    SQE_LEAST_REAL,        /* passing over NULL */
    SQE_GREATEST_REAL,     /* likewise */
    SQE_FIRST_ROW_IN_ORDER /* by `keys`, and then as they come */
} sqe_accumulation;

typedef struct sqe_carried_lane {
    uint32_t lane, column;
} sqe_carried_lane;

typedef struct sqe_accumulator {
    sqe_accumulation kind;
    uint32_t lane, column;
    /* Lanes. A count or a sum that has keys takes only the first row with each value of them. For
     * the first row in order, `column` says whether there is one yet, and its keys follow. */
    sqe_keys keys;
    SQE_LIST(const sqe_carried_lane) carried; /* what is kept of that row */
} sqe_accumulator;

typedef enum sqe_frame_unit {
    SQE_FRAME_RANGE,
    SQE_FRAME_ROWS,
    SQE_FRAME_GROUPS
} sqe_frame_unit;

/* Its ends count from the current row, and may be infinite. */
typedef struct sqe_frame {
    sqe_frame_unit unit;
    double start, end;
} sqe_frame;

/* An end is one past the last row. Peers are the rows that tie in the window's order. */
typedef enum sqe_window_measure {
    SQE_PARTITION_START,
    SQE_PARTITION_END,
    SQE_PEERS_START,
    SQE_PEERS_END,
    SQE_PEERS_NUMBER, /* from 1 */
    SQE_FRAME_START,
    SQE_FRAME_END,
    SQE_FRAME_TOTAL /* a sum, or the position of the first row in order (NULL for none) */
} sqe_window_measure;

typedef struct sqe_window_column {
    sqe_window_measure measure;
    uint32_t column;
    sqe_frame frame;
    uint32_t range_column; /* the number that a RANGE with distances measures */
    sqe_accumulation total;
    uint32_t input;
    sqe_keys keys;
} sqe_window_column;

/* Gathers rows in a buffer of columns. At the root of a plan it does so once in a run, from its
 * passes. A nested one serves a correlated subquery, and starts anew for each batch of outer rows:
 * its first lane says which of them a row belongs to. */
struct sqe_collector {
    const char *label;
    bool is_nested;
    uint32_t number; /* among those at the root */
    SQE_LIST(const sqe_pass) passes;
    uint32_t column_count;

    /* Unless it aggregates, each lane goes to the column of the same number. If it does, the first
     * lanes and columns are the keys; with none, there is a row for each outer row. */
    bool aggregates;
    sqe_keys keys;
    SQE_LIST(const sqe_accumulator) accumulators;
    bool wants_one_row; /* for each outer row */
    bool has_limit;
    uint32_t limit_lane; /* how many rows are wanted, of the first in `order` */

    /* When all rows have come. */
    sqe_keys order;
    size_t partition_keys; /* how many of those divide the rows for the window */
    SQE_LIST(const sqe_window_column) window;
    sqe_keys index; /* to find the rows by */
};

/* ---- The subjects of other operators ---- */

/* Of ecs_within, ecs_changed, generate_series and the like, and of a join through an index. */
typedef struct sqe_table_function_call {
    sqe_op op;
    sqe_component *component, *other;
    sqe_index *index;
    uint32_t number; /* no other of the plan has it; below 64 */
    sqecs_change change;
    bool by_count;     /* ecs_nearest */
    bool is_the_hosts; /* its generate_series */
    size_t arguments;  /* that are not names */
} sqe_table_function_call;

typedef enum sqe_value_class {
    SQE_CLASS_ANY, /* but a BLOB */
    SQE_CLASS_NUMBER,
    SQE_CLASS_INTEGER,
    SQE_CLASS_REAL,
    SQE_CLASS_TEXT
} sqe_value_class;

/* A SELECT that SQLite runs for the plan. */
typedef struct sqe_host_query {
    const char *sql;
    sqe_host_cursor *cursor;
    SQE_LIST(const sqe_value_class) columns; /* any other value but NULL hands the statement back */
    bool is_random;
    struct sqe_host_query *next;
} sqe_host_query;

/* ---- The statement ---- */

typedef enum sqe_statement_kind {
    SQE_UPDATE,
    SQE_DELETE,
    SQE_INSERT,
    SQE_SELECT /* also the rows of an INSERT into a table of the host */
} sqe_statement_kind;

typedef enum sqe_conflict {
    SQE_CONFLICT_FAILS,
    SQE_CONFLICT_IGNORE,
    SQE_CONFLICT_REPLACE
} sqe_conflict;

/* A component that the statement writes. */
typedef struct sqe_write_target {
    sqe_component *component;
    size_t assigned_bytes; /* of each row */
    bool indexed;          /* an assigned field has an index */
} sqe_write_target;

/* A lane of the plan's result. */
typedef struct sqe_result_lane {
    bool is_constant;
    uint32_t column;
    uint64_t bits;
    /* Where it is written, if it is. */
    size_t write;
    size_t offset;
    sqecs_type type;
} sqe_result_lane;

/* Something about the sizes of tables that the plan was chosen for: that a table of the world, or
 * of the host, has more than `floor` rows and `factor` times those of the least of `drivers`. With
 * an `index`, that has `key_factor` times as many different values too. */
typedef struct sqe_assumption {
    const sqe_table *table;
    const sqe_host_query *row_at_offset;
    sqe_table_set drivers;
    sqe_component *component;
    sqe_index *index;
    double factor, key_factor, floor;
    bool holds;
    struct sqe_assumption *next;
} sqe_assumption;

typedef struct sqe_literal {
    const sqecs_blob *text;
    struct sqe_literal *next;
} sqe_literal;

struct sqe_plan {
    sqe_arena arena;
    sqe_statement_kind verb;
    sqe_conflict conflict;
    sqe_component *target; /* NULL unless it is a component of some kind */
    const char *target_name;
    SQE_LIST(sqe_write_target) writes;

    /* Either this pass updates or deletes whole pages' rows at a time, */
    sqe_pass pass;
    /* or the rows are collected, and then written or delivered one by one. Written ones start with
     * the entity. Delivered ones have SQE_VALUE_LANES for each column. */
    const sqe_collector *result;
    SQE_LIST(const sqe_result_lane) lanes;

    uint32_t collector_count; /* at the root */
    size_t frame_size;        /* the largest of any pass */
    sqe_host_query *host_queries;
    sqe_literal *literals;
    sqe_assumption *assumptions;
    bool calls_destroy; /* it is SELECT ecs_destroy(...), which counts no rows as changed */
    bool is_wide;
    bool is_mixed;
    bool may_need_wide;
    bool trusts_references; /* it assumes that no ENTITY field dangles */
    bool reads_derived;     /* what it reads follows from tables that it doesn't name */
    const char *warning;
    sqe_host_insert insert; /* if it has a `head` */
    sqe_read_write_set read_write_set;
};

SQE_OPERATOR_OPERATIONS(SQE_DECLARE_KERNEL)

#endif
