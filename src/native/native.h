/* The native executor: SQL statements compiled to vector kernels over the tables' pages.
 *
 * SQLite has prepared each statement first, so it is valid. SQLite is also the oracle: a plan
 * leaves exactly the bits that the virtual tables would, or gives the statement back. So the
 * executor never reports a constraint error itself. */
#ifndef SQE_NATIVE_H
#define SQE_NATIVE_H

#include "schedule/schedule.h"

typedef struct sqe_plan sqe_plan;

/* What only SQLite knows about a statement. */
typedef struct sqe_native_host {
    void *context;
    /* Whether an unqualified, or `main.`, mention of the component's name means that component
     * here, and not a temporary table, say. */
    bool (*means_component)(void *context, const sqe_component *component);
    /* The same for one of our own tables, such as ecs_entities. */
    bool (*table_is_stock)(void *context, const char *name);
    /* Whether the function is SQLite's or ours, and not one that the host put in its place. */
    bool (*function_is_stock)(void *context, const char *name);
    /* The value that SQLite gives a numeric literal; its rounding differs between versions. */
    sqecs_status (*read_number)(void *context, const char *text, size_t length, sqe_value *value);
} sqe_native_host;

/* Compiles one statement. If it is not one for the executor, succeeds with a NULL plan. Either way
 * `detail` gets a sentence for users: the plan, or why SQLite runs it and what to write instead.
 * A plan holds until the world's catalog_version changes. */
sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_plan **plan, sqe_error *detail);

/* Runs the plan with the parameters of `world->running`, and adds to `*rows` what sqlite3_changes
 * would give. If a row needs SQLite (an overflow, a constraint error), it changes nothing and
 * sets `*done` to false. Nor does a failure change anything. */
sqecs_status sqe_native_run(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows);

/* Whether the plan can also run in the three stages of sqe_stages, and then what it touches. */
bool sqe_native_footprint(const sqe_plan *plan, sqe_footprint *footprint);

/* Those stages. `done` and `rows` are as for sqe_native_run; with NULL `rows` it only cleans up. */
sqecs_status sqe_native_begin(sqecs_world *world, sqe_plan *plan, size_t *items);
void sqe_native_work(sqe_plan *plan, size_t item, uint32_t worker);
sqecs_status sqe_native_end(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows);

/* Ignores NULL. Safe after the plan's components were dropped. */
void sqe_native_free(sqecs_world *world, sqe_plan *plan);

#endif
