/* Queries: a join of tables is an AND of their pages' masks, and a callback gets plain arrays. */
#ifndef SQE_QUERY_H
#define SQE_QUERY_H

#include "store/join.h"
#include "world/component.h"

/* Room for the rows that a query gathers. */
typedef SQE_ARRAY(unsigned char) sqe_scratch;

/* What a world keeps from one query to the next. */
typedef struct sqe_queries {
    sqe_scratch scratch;
} sqe_queries;

void sqe_queries_free(sqecs_world *world);

/* A term that gives the callback an array. */
typedef struct sqe_column {
    sqe_component *component;
    uint32_t term;
    uint32_t row_size;
    bool written;
    bool optional;
    bool of_parent;
    bool single; /* of a singleton */
} sqe_column;

/* Some of a query's columns, a bit for each. */
typedef uint32_t sqe_column_set;

typedef struct sqe_memo sqe_memo;
typedef SQE_ARRAY(sqe_memo *) sqe_memos;

/* Holds until the world's catalog_version changes. */
typedef struct sqe_query {
    sqecs_batch_fn callback;
    void *context;
    sqe_memos *memos; /* a system's; NULL after compiling */
    uint32_t term_count, column_count, required_count, excluded_count;
    sqe_column_set singles;
    bool parallel;
    bool writes;
    bool has_optional; /* the parent's columns are optional too */
    bool parents_first;
    bool observed;                              /* something that it writes has observers */
    bool writes_references;                     /* and so may store dead ids */
    sqe_component *components[SQECS_MAX_TERMS]; /* by term */
    sqe_column columns[SQECS_MAX_TERMS];
    const sqe_table *required[SQECS_MAX_TERMS];
    const sqe_table *excluded[SQECS_MAX_TERMS + 1]; /* the disabled entities too */
} sqe_query;

sqecs_status sqe_query_compile(sqecs_world *world, const sqecs_query_desc *desc, sqe_query *query);

/* The required tables and then the excluded, counted as one list. */
SQE_INLINE const sqe_table *sqe_query_filter(const sqe_query *query, uint32_t i)
{
    return i < query->required_count ? query->required[i]
                                     : query->excluded[i - query->required_count];
}

SQE_INLINE sqe_join sqe_query_join(const sqe_query *query)
{
    return (sqe_join){query->required, query->excluded, query->required_count,
                      query->excluded_count};
}

/* The smallest of the tables that it requires, of which there is at least one. */
SQE_INLINE const sqe_table *sqe_query_driver(const sqe_query *query)
{
    sqe_join join = sqe_query_join(query);
    return sqe_join_driver(&join);
}

/* The rows that a run changed, as statistics count them, if the callback was given `visited`. */
static inline int64_t sqe_query_rows_changed(const sqe_query *query, int64_t visited)
{
    return query->required_count ? visited * query->writes : query->writes;
}

/* Adds to `*rows` how many it changed. Carries out the deferred changes. */
sqecs_status sqe_query_run(sqecs_world *world, const sqe_query *query, int64_t *rows);

#endif
