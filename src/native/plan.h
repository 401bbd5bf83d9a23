/* A compiled statement, and the memory that it runs in.
 *
 * A run reads the world as it was until it has every result, and changes it last. So reading
 * needs no order among pages or threads, and giving up midway needs no undo. */
#ifndef SQE_PLAN_H
#define SQE_PLAN_H

#include "native/arena.h"
#include "native/native.h"
#include "native/operations.h"
#include "spatial/spatial.h"

typedef struct sqe_routine {
    sqe_instruction *steps;
    size_t count;
} sqe_routine;

typedef struct sqe_table_set {
    const sqe_table **items;
    size_t count;
} sqe_table_set;

enum {
    SQE_FILTER_STAGES = 2 /* the cheap tests, then the costly ones */
};

/* Chooses rows, and computes something for each. */
typedef struct sqe_pass {
    const sqe_table *driver; /* the first of `required` */
    /* The candidates are the indices that all of `required` have and none of `excluded`. */
    sqe_table_set required, excluded;
    const sqe_component *event; /* only its visible rows count */
    bool hides;                 /* nor do hidden entities */
    sqe_table_set scanned;      /* whose rows are read a page at a time */

    sqe_routine setup; /* fills the uniform registers */
    uint32_t gate;     /* a uniform mask; where it is false, no row is chosen */
    uint32_t pin;      /* a uniform value, the only entity that can be chosen; or 0 */
    sqe_routine filters[SQE_FILTER_STAGES];
    sqe_routine values;

    uint32_t batch_rows;
    size_t uniform_size, frame_size;
    size_t record_size;
    const void *blank_record; /* what each record starts as; may be NULL */
} sqe_pass;

typedef enum sqe_total_kind {
    SQE_TOTAL_COUNT,
    SQE_TOTAL_SUM,
    SQE_TOTAL_MIN,
    SQE_TOTAL_MAX,
    SQE_TOTAL_FIRST
} sqe_total_kind;

typedef struct sqe_total_column {
    sqe_total_kind kind;
    bool integer, text; /* the type of its values; neither means REAL */
} sqe_total_column;

typedef struct sqe_total {
    double value;
    double count; /* of the values that were not NULL */
} sqe_total;

/* A subquery's aggregates, by key. Its pass's records are the key and then a value for each
 * column. A row of `totals` has a member for each column. */
typedef struct sqe_tally {
    sqe_pass pass;
    sqe_total_column *columns;
    size_t column_count;
    bool only_counts; /* it has no key, and no column but count(*) */
    bool ordered;     /* SQLite meets the rows in our order, so FIRST is the same */

    sqe_keymap places; /* by the key's bits, where its row starts in `totals`, plus 1 */
    SQE_ARRAY(sqe_total) totals;
    sqe_table entities; /* a tag on each key that is a live entity; all zeros if not wanted */
    sqe_table keys;     /* each as a double, ascending; likewise */
    double record_count, null_keys;
    double magnitude; /* of all that was summed; while it is exact, so is each sum in any order */
    struct sqe_tally *next;
} sqe_tally;

typedef enum sqe_feed_kind {
    SQE_FEED_CHANGES,
    SQE_FEED_OVERLAPS,
    SQE_FEED_NEAREST, /* searched row by row, and not fetched */
    SQE_FEED_NAMED    /* the result of ecs_entity() */
} sqe_feed_kind;

/* The rows of a table-valued function, fetched before each run. */
typedef struct sqe_feed {
    sqe_feed_kind kind;
    sqe_component *component, *other;
    sqecs_change change;
    const sqecs_blob *name;
    double entity;
    sqe_table rows;
    sqe_ids ids; /* scratch */
    sqe_overlaps overlaps;
    sqe_neighbours neighbours;
    sqecs_neighbour *nearest; /* for each row of a batch */
    struct sqe_feed *next;
} sqe_feed;

/* A component that the statement writes. */
typedef struct sqe_written {
    sqe_component *component;
    size_t assigned_bytes; /* UPDATE: of each row */
    bool indexed;          /* UPDATE: an assigned field has an index */
    size_t offset;         /* INSERT: of its row in a record, which starts with the entity */
} sqe_written;

/* A pass's share of one page. */
typedef struct sqe_piece {
    sqe_mask slots;
    uint32_t page_number;
    uint32_t count;
    size_t first_record;
    bool odd;
} sqe_piece;

typedef enum sqe_verb {
    SQE_UPDATE,
    SQE_DELETE,
    SQE_INSERT
} sqe_verb;

typedef enum sqe_conflict {
    SQE_CONFLICT_FAILS,
    SQE_CONFLICT_IGNORE,
    SQE_CONFLICT_REPLACE
} sqe_conflict;

typedef struct sqe_literal {
    const sqecs_blob *text;
    struct sqe_literal *next;
} sqe_literal;

struct sqe_plan {
    sqe_arena arena;
    sqe_verb verb;
    sqe_conflict conflict;
    sqe_component *target; /* NULL for ecs_entities */
    sqe_pass *passes;
    size_t pass_count;
    sqe_written *writes;
    size_t write_count;
    const void **part_rows; /* scratch, for spawning from a template */
    sqe_tally *tallies;     /* each after those that it reads */
    sqe_feed *feeds;
    sqe_literal *literals;
    bool trusts_references; /* it assumes that no ENTITY field dangles */
    uint64_t rollbacks_seen;
    bool searches;     /* it has a NEAREST, which allocates, and so stays on the world's thread */
    bool interleaves;  /* its passes' records go in order of the rows that they came from */
    size_t frame_size; /* the largest of any pass */

    sqe_footprint footprint;

    /* The run in progress. The arrays are kept for the next. */
    sqecs_world *world;
    const sqe_table *hidden;
    const sqe_pass *pass;
    bool odd;
    bool allocates; /* the work is on the world's thread, and takes new pages as it needs them */
    sqecs_status status; /* of that */
    SQE_ARRAY(sqe_piece) pieces;
    SQE_ARRAY(sqe_page *) new_pages; /* for each piece, one for each write */
    SQE_ARRAY(uint64_t) records;
    size_t record_count;
    SQE_ARRAY(uint64_t) turns; /* if it interleaves: a row's index above its record's position */
    void *frames;              /* one for each worker */
    size_t frame_count;
};

#endif
