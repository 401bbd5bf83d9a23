/* Queries: a join of tables is an AND of their pages' masks, and a callback gets plain arrays. */
#ifndef SQE_QUERY_H
#define SQE_QUERY_H

#include "query/child_order.h"
#include "spatial/shared.h"
#include "store/join.h"
#include "store/version.h"
#include "world/component.h"

/* Scratch space for the rows that a query gathers. */
typedef SQE_ARRAY(unsigned char) sqe_scratch;

/* What a world keeps from one query to the next. */
typedef struct sqe_queries {
    sqe_scratch scratch;
    sqe_child_order children;
    sqe_shared_indexes shared_indexes;
    sqecs_iterator *iterators; /* those that are not yet freed, the newest first */
    uint32_t open_iterators;   /* how many of them have yet to end their query */
} sqe_queries;

void sqe_queries_free(sqecs_world *world);

/* A term that gives the callback an array. */
typedef struct sqe_column {
    sqe_component *component;
    uint32_t term;
    uint32_t row_size;
    bool written;
    bool indexed; /* it is written, and the component has an index */
    bool optional;
    bool of_parent;
    bool singleton; /* the component is a singleton */
} sqe_column;

/* Some of a query's columns, or of its terms, a bit for each. */
typedef uint32_t sqe_column_set;
typedef uint32_t sqe_term_set;

typedef struct sqe_memo sqe_memo;
typedef SQE_ARRAY(sqe_memo *) sqe_memos;

/* A compiled query. It is valid until the catalog's version changes. */
typedef struct sqe_query {
    sqecs_batch_fn callback;
    void *context;
    sqe_memos *memos; /* NULL unless the query belongs to a system */
    uint32_t term_count, column_count, required_count, excluded_count;
    sqe_column_set singletons;
    sqe_column_set referring;  /* the written columns that have ENTITY fields */
    sqe_column_set checked;    /* with SQECS_CHECKING: the columns that are only read */
    uint32_t written_required; /* a bit for each required table that is written */
    sqe_term_set indexes;      /* the terms that are spatial indexes */
    bool parallel;
    bool writes;
    bool has_optional; /* a parent column counts as optional */
    /* No column is optional, `indexed` or `checked`, and no singleton is written. */
    bool is_plain;
    bool parents_first;
    bool observed; /* a written component has observers */
    /* The bytes at the start of the scratch for the ids of `referring`, and for all but gathering.
     */
    size_t id_scratch, fixed_scratch;
    size_t checked_scratch; /* where the copies of the `checked` columns start */
    sqe_component *components[SQECS_MAX_TERMS]; /* by term */
    sqe_column columns[SQECS_MAX_TERMS];
    const sqe_table *required[SQECS_MAX_TERMS];
    /* By required table: its term, or SQECS_MAX_TERMS if that has no array. */
    uint8_t required_terms[SQECS_MAX_TERMS];
    const sqe_table *excluded[SQECS_MAX_TERMS + 1]; /* may end with the disabled entities */
} sqe_query;

sqecs_status sqe_query_compile(sqecs_world *world, const sqecs_query_desc *desc, sqe_query *query);

/* Returns table `i`, counting the required tables first and then the excluded ones. */
SQE_INLINE const sqe_table *sqe_query_table_at(const sqe_query *query, uint32_t i)
{
    return i < query->required_count ? query->required[i]
                                     : query->excluded[i - query->required_count];
}

SQE_INLINE sqe_join sqe_query_join(const sqe_query *query)
{
    return (sqe_join){query->required, query->excluded, query->required_count,
                      query->excluded_count};
}

/* Returns the smallest required table, which drives the join. The query must require one. */
SQE_INLINE const sqe_table *sqe_query_driver(const sqe_query *query)
{
    sqe_join join = sqe_query_join(query);
    return sqe_join_driver(&join);
}

static inline bool sqe_query_writes(const sqe_query *query, const sqe_component *component)
{
    for (uint32_t c = 0; c < query->column_count; c++)
        if (query->columns[c].component == component && query->columns[c].written)
            return true;
    return false;
}

/* Returns how many rows statistics count as changed, if the callback was given `visited` rows. */
static inline int64_t sqe_query_rows_changed(const sqe_query *query, int64_t visited)
{
    return query->required_count ? visited * query->writes : query->writes;
}

/* Runs the query, and then the changes that it deferred. Adds the changed rows to `*rows`. */
sqecs_status sqe_query_run(sqecs_world *world, const sqe_query *query, int64_t *rows);

/* ---- The steps of sqe_query_run, which an iterator takes too. Each pair encloses the next. ----
 */

/* Holds the query's tables and defers changes, and undoes that. Leaving returns the first failure,
 * of `status` and the deferred changes. */
sqecs_status sqe_query_enter(sqecs_world *world, const sqe_query *query);
sqecs_status sqe_query_leave(sqecs_world *world, const sqe_query *query, sqecs_status status);

/* The rows of a query's observed columns, as they were before it wrote them. */
typedef struct sqe_observed_rows {
    sqe_version columns[SQECS_MAX_TERMS];
    uint64_t rollbacks_under_query;
} sqe_observed_rows;

/* Notifying reports the rows that differ, and releases `before`. Call it even after a failure. */
sqecs_status sqe_query_capture_observed(sqecs_world *world, const sqe_query *query,
                                        sqe_observed_rows *before);
void sqe_query_notify_observers(sqecs_world *world, const sqe_query *query,
                                sqe_observed_rows *before);

/* In between, no row may be added or removed, and the listed indexes are frozen. */
sqecs_status sqe_query_borrow_rows(sqecs_world *world, const sqe_query *query,
                                   uint64_t *outer_start);
sqecs_status sqe_query_return_rows(sqecs_world *world, const sqe_query *query, uint64_t outer_start,
                                   sqecs_status status);

#endif
