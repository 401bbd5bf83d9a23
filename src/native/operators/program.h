/* A plan: what the operators are to do. It is read-only, and each run has a state of its own.
 *
 * A routine is a list of instructions, which run on one batch of rows at a time. A pass sends the
 * rows of a scan, or of a range of numbers, through a routine. An operator in a routine, such as a
 * join, makes new batches and sends them through a routine of its own, so joins are nested loops
 * over batches. The innermost routine writes new pages, or gives its rows to a collector.
 *
 * A run computes every result before it changes the world. So pages can be read in any order and on
 * any thread, and giving up midway needs no undo. */
#ifndef SQE_PROGRAM_OF_OPERATORS_H
#define SQE_PROGRAM_OF_OPERATORS_H

#include "native/kernels/fields.h"
#include "schedule/schedule.h"
#include "spatial/spatial.h"
#include "world/grid.h"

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

/* A routine that runs once, before a pass, to fill uniform registers. */
typedef struct sqe_prelude {
    SQE_LIST(const sqe_collector *) collectors; /* filled before the routine runs */
    bool reads_names;
    sqe_routine routine;
} sqe_prelude;

/* A scan's rows can pass its filters only if their entity, an indexed field, or a cell's place has
 * one of a set of values. If the set is small, the scan looks up just those rows. */
typedef struct sqe_restriction {
    sqe_component *component;
    sqe_index *index; /* NULL if the entity is restricted rather than a field */
    bool is_text;
    bool has_alternative; /* this restriction is ORed with the next one in the list */
    /* The values come from one of the next three members. */
    uint32_t value; /* a uniform register */
    const sqe_collector *keys;
    const sqe_table *entities;
    /* If not NULL, the axes of this grid are restricted, each to a column of `keys`. */
    const sqe_grid *grid;
    uint32_t key_of_axis[SQE_GRID_AXES];
} sqe_restriction;

/* In a scan of a grid, the candidates are the cells of a box, written or not. */
typedef struct sqe_cell_scan {
    const sqe_component *grid; /* NULL for any other scan */
    /* The remaining members are uniform registers. The box's bounds are included in it. */
    uint32_t low[SQE_GRID_AXES], high[SQE_GRID_AXES];
    uint32_t takes_unwritten; /* a mask that is false if only written cells need be scanned */
} sqe_cell_scan;

typedef struct sqe_scan {
    /* The candidates are the entity indices with a row in all of `required` and none of
     * `excluded`. */
    sqe_table_set required, excluded;
    const sqe_component *event; /* if set, only this event's visible rows are scanned */
    bool skips_hidden;          /* skips hidden entities */
    sqe_cell_scan cells;
    sqe_table_set read; /* the tables whose rows are read a page at a time */
    SQE_LIST(const sqe_restriction) restrictions;
    sqe_routine filter; /* drops slots from a page before the pass's routine sees any */
} sqe_scan;

/* The `subject` of CELL_FIELD. A plan has one for each field. */
typedef struct sqe_cell_field {
    const sqe_component *grid;
    const sqecs_field *field;
} sqe_cell_field;

typedef struct sqe_cell_lookups {
    const sqe_cell_field *field;
    double per_row; /* a guess at how many cells are looked up for each row of the pass */
} sqe_cell_lookups;

typedef struct sqe_pass {
    /* The gate is a condition that does not depend on the row, so it is tested once, up front. */
    sqe_prelude gate;
    uint32_t gate_mask; /* the uniform register with the gate's result, or 0 for no gate */
    sqe_prelude setup;
    sqe_scan scan; /* used if `scan.required` is not empty */
    /* A pass without a scan runs over a range of numbers. These uniform registers hold its start
     * and length. They are 0 if the pass has a single row. */
    uint32_t range_first, range_count;
    uint32_t positions; /* the register that receives each number of the range */
    const char *label;  /* names the range in ecs_explain */
    sqe_routine routine;

    SQE_LIST(const sqe_cell_lookups) cell_lookups;
    uint32_t batch_rows;
    uint32_t cost; /* the rough cost of one row, in lanewise operations */
    bool is_serial;
    bool is_flat;      /* the routine has no operator that makes batches */
    bool collects;     /* the pass gives its rows to a collector */
    bool needs_memory; /* its morsels allocate from the worker's region */
    /* A frame has the uniform registers, then the states, then the other registers. */
    size_t uniform_end, state_end, frame_size;
} sqe_pass;

/* ---- Collectors ---- */

typedef struct sqe_key {
    uint32_t column; /* a column of the buffer, or a lane of the incoming rows */
    bool is_text;
    bool descending;
} sqe_key;

typedef SQE_LIST(const sqe_key) sqe_keys;

typedef enum sqe_accumulation {
    SQE_COUNT_ROWS,        /* counts rows, as an integer */
    SQE_COUNT_MASK,        /* counts the rows where a mask is true, as an integer */
    SQE_SUM_REALS,         /* sums reals, of which none is NULL */
    SQE_SUM_EXACT,         /* like SQE_SUM_REALS, but falls back if a partial sum reaches 2^53 */
    SQE_SUM_INTEGERS,      /* sums 64-bit integers, and falls back on overflow */
    SQE_MIN_REAL,          /* the minimum, ignoring NULL */
    SQE_MAX_REAL,          /* the maximum, ignoring NULL */
    SQE_FIRST_ROW_IN_ORDER /* the first row in the order of `keys`; the earliest wins a tie */
} sqe_accumulation;

typedef struct sqe_carried_lane {
    uint32_t lane, column;
} sqe_carried_lane;

typedef struct sqe_accumulator {
    sqe_accumulation kind;
    uint32_t lane, column;
    /* Lanes of the incoming rows. A count or a sum with keys is DISTINCT over them. For
     * SQE_FIRST_ROW_IN_ORDER they are the sort keys: `column` then says whether the group has a row
     * yet, and the columns after it hold that row's keys. */
    sqe_keys keys;
    SQE_LIST(const sqe_carried_lane) carried; /* the lanes to keep from the first row in order */
} sqe_accumulator;

typedef enum sqe_frame_unit {
    SQE_FRAME_RANGE,
    SQE_FRAME_ROWS,
    SQE_FRAME_GROUPS
} sqe_frame_unit;

/* A window frame. `start` and `end` are offsets from the current row, and may be infinite. */
typedef struct sqe_frame {
    sqe_frame_unit unit;
    double start, end;
} sqe_frame;

/* What a window column holds. An END is one past the last row. Peers are the rows that tie in the
 * window's order. */
typedef enum sqe_window_measure {
    SQE_PARTITION_START,
    SQE_PARTITION_END,
    SQE_PEERS_START,
    SQE_PEERS_END,
    SQE_PEERS_NUMBER, /* the number of the row's peer group, from 1 */
    SQE_FRAME_START,
    SQE_FRAME_END,
    SQE_FRAME_TOTAL /* a sum, or the position of the first row in order (NULL for none) */
} sqe_window_measure;

typedef struct sqe_window_column {
    sqe_window_measure measure;
    uint32_t column;
    sqe_frame frame;
    uint32_t range_column; /* the column that the offsets of a RANGE frame apply to */
    sqe_accumulation total;
    uint32_t input;
    sqe_keys keys;
} sqe_window_column;

/* Gathers rows in a buffer of columns, to aggregate, sort or index them. A root collector is filled
 * once in a run, by its passes. A nested one serves a correlated subquery, and starts again for
 * each batch of outer rows: its first lane says which outer row a row belongs to. */
struct sqe_collector {
    const char *label;
    bool is_nested;
    bool packs;      /* the rows go straight to the host's `packing` */
    uint32_t number; /* its index among the root collectors */
    SQE_LIST(const sqe_pass) passes;
    uint32_t column_count;

    /* Without aggregation, each lane goes to the column of the same number. With it, the first
     * lanes and columns are the group keys. With no keys, there is one group for each outer row. */
    bool aggregates;
    sqe_keys keys;
    SQE_LIST(const sqe_accumulator) accumulators;
    bool wants_one_row; /* one input row for each outer row is enough, as in EXISTS */
    bool has_limit;
    uint32_t limit_lane; /* the lane that holds how many of the first rows in `order` are wanted */

    /* What is done once all rows have arrived. */
    sqe_keys order;
    size_t partition_keys; /* how many leading keys of `order` are the window's PARTITION BY */
    SQE_LIST(const sqe_window_column) window;
    sqe_keys index; /* the keys of the hash table to build for a join */
};

/* ---- What the `subject` of other operators points to ---- */

/* The array of an ecs_unpack. Its rows are aligned. */
typedef struct sqe_unpacked_array {
    const unsigned char *rows;
    size_t count, row_size;
    SQE_LIST(const sqecs_field) fields;
} sqe_unpacked_array;

/* An array that is joined on the scanned entity. Each run sorts its rows into `table` by their ids,
 * so that it joins by masks, as a component does. */
typedef struct sqe_keyed_array {
    const sqe_unpacked_array *array;
    const sqecs_field *id;
    /* The table has each row's position, as a uint32_t, or else `layout.size` of its bytes, from
     * `first_byte` on. */
    bool has_positions;
    size_t first_byte;
    sqe_layout layout;
    sqe_table table; /* all zeros between runs */
    struct sqe_keyed_array *next;
} sqe_keyed_array;

/* A call of ecs_within, ecs_changed, generate_series or the like, or a use of an index or a key. */
typedef struct sqe_table_function_call {
    sqe_op op;
    sqe_component *component, *other;
    sqe_index *index;
    uint32_t number; /* unique within the plan, and below 64 */
    sqecs_change change;
    sqe_search_kind search;
    const sqe_unpacked_array *array;
    bool is_host_defined; /* the call is to the host's own generate_series */
    size_t arguments;     /* the number of arguments that are values rather than names */
} sqe_table_function_call;

typedef enum sqe_value_class {
    SQE_CLASS_ANY, /* any type but BLOB */
    SQE_CLASS_NUMBER,
    SQE_CLASS_INTEGER,
    SQE_CLASS_REAL,
    SQE_CLASS_TEXT
} sqe_value_class;

/* A SELECT that SQLite runs for the plan. */
typedef struct sqe_host_query {
    const char *sql;
    sqe_host_cursor *cursor;
    /* The expected class of each column; any other value but NULL hands the statement back to
     * SQLite. */
    SQE_LIST(const sqe_value_class) columns;
    bool is_random;
    struct sqe_host_query *next;
} sqe_host_query;

/* ---- The statement ---- */

typedef enum sqe_statement_kind {
    SQE_UPDATE,
    SQE_DELETE,
    SQE_INSERT,
    SQE_SELECT /* also used for an INSERT into a table of the host */
} sqe_statement_kind;

typedef enum sqe_conflict {
    SQE_CONFLICT_FAILS,
    SQE_CONFLICT_IGNORE,
    SQE_CONFLICT_REPLACE
} sqe_conflict;

/* A component that the statement writes. */
typedef struct sqe_write_target {
    sqe_component *component;
    size_t assigned_bytes; /* how many bytes of each row the statement assigns */
    sqe_field_bits assigned_fields;
    bool indexed; /* an assigned field has an index */
} sqe_write_target;

/* A lane of the plan's result. */
typedef struct sqe_result_lane {
    bool is_constant;
    uint32_t column;
    uint64_t bits;
    /* For a lane that is written to a field: its index in `writes`, and the field's place and
     * type. */
    size_t write;
    size_t offset;
    sqecs_type type;
} sqe_result_lane;

/* A condition on table sizes that the planner tested, and in `holds` the outcome that the plan was
 * made for. With n for the row count of the smallest of `drivers`, the condition is that a table
 * has more than max(floor, factor * n) rows. With an `index`, that must also have more than
 * key_factor * n distinct values. */
typedef struct sqe_assumption {
    /* The table is the world's `table`, a host's table that `row_at_offset` probes, or else one
     * of `fixed_rows` rows. */
    const sqe_table *table;
    const sqe_host_query *row_at_offset;
    double fixed_rows;
    sqe_table_set drivers;
    double driving_cells; /* n, if there are no drivers */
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
    sqe_statement_kind kind;
    sqe_conflict conflict;
    sqe_component *target; /* NULL unless it is a component of some kind */
    const char *target_name;
    SQE_LIST(sqe_write_target) writes;

    /* If there is no `result`, this pass updates or deletes rows a page at a time. */
    sqe_pass pass;
    /* If set, the rows are collected here, and then written or delivered one by one. A written
     * row's first lane is its entity. A delivered row has SQE_VALUE_LANES lanes for each column. */
    const sqe_collector *result;
    SQE_LIST(const sqe_result_lane) lanes;

    uint32_t collector_count; /* the number of root collectors */
    size_t frame_size;        /* the largest frame of any pass */
    sqe_host_query *host_queries;
    sqe_literal *literals;
    sqe_keyed_array *keyed_arrays;
    sqe_assumption *assumptions;
    /* The statement is SELECT ecs_destroy(...), which counts no rows as changed. */
    bool calls_destroy;
    /* The statement deletes a whole box of a grid. It scans the written cells, but counts all. */
    bool clears_box;
    /* A wide plan keeps all 64 bits of integers. Any other plan stops at one that reaches 2^53. */
    bool is_wide;
    bool is_mixed;
    bool may_need_wide;
    bool trusts_references; /* the plan assumes that no ENTITY field dangles */
    bool reads_derived;     /* the plan reads data derived from tables that it does not name */
    /* The statement is an INSERT that names entities, and SQLite would compute its later rows after
     * it has inserted the earlier ones. */
    bool names_while_reading;
    const char *warning;
    sqe_host_insert insert; /* used if `insert.head` is set */
    sqe_read_write_set read_write_set;
};

SQE_OPERATOR_OPERATIONS(SQE_DECLARE_KERNEL)

#endif
