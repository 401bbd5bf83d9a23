#include "hooks.h"

#include "connection/statements.h"
#include "connection/transaction.h"
#include "native/native.h"
#include "schema/schema.h"
#include "systems/program.h"
#include "views/views.h"
#include "world/catalog.h"
#include "world/host.h"

static sqecs_status join_if_begun(sqecs_world *world)
{
    sqe_connection *connection = world->host_context;
    return sqlite3_get_autocommit(connection->db) ? SQECS_OK : sqe_transaction_join(connection);
}

static sqecs_status run_as_statement(sqecs_world *world, sqe_task task, void *argument)
{
    return sqe_transaction_atomically(world->host_context, task, argument);
}

static sqecs_status step_transaction(sqecs_world *world, sqe_transaction_step step)
{
    return sqe_transaction_step_to(world->host_context, step);
}

static sqecs_status declare_table(sqecs_world *world, sqe_component *component)
{
    return sqe_schema_create_table(world->host_context, component);
}

/* SQLite discards error messages from xDestroy, so check that the table is unused before DROP. */
static sqecs_status drop_table(sqecs_world *world, sqe_component *component)
{
    sqe_connection *connection = world->host_context;
    SQE_TRY(sqe_catalog_require_unused(world, component));
    return sqe_execute(&world->error, connection->db, "DROP TABLE main.\"%w\"", component->name);
}

static sqecs_status rename_table(sqecs_world *world, sqe_component *component, const char *name)
{
    sqe_connection *connection = world->host_context;
    return sqe_execute(&world->error, connection->db, "ALTER TABLE main.\"%w\" RENAME TO \"%w\"",
                       component->name, name);
}

static sqecs_status compile_program(sqecs_world *world, const char *sql, bool trusted,
                                    sqe_program **program)
{
    return sqe_program_create(world->host_context, sql, trusted, program);
}

static sqecs_status poll_connection(sqecs_world *world)
{
    return sqe_connection_poll(world->host_context);
}

static void tidy_connection(sqecs_world *world)
{
    sqe_connection *connection = world->host_context;
    sqe_workspaces_tidy(&world->memory, &connection->spare_workspaces);
}

const sqe_host sqe_connection_hooks = {.join = join_if_begun,
                                       .atomically = run_as_statement,
                                       .transaction = step_transaction,
                                       .declare = declare_table,
                                       .drop = drop_table,
                                       .rename = rename_table,
                                       .declare_views = sqe_views_declare_pending,
                                       .compile = compile_program,
                                       .poll = poll_connection,
                                       .tidy = tidy_connection};
