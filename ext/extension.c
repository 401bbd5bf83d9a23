#include "extension.h"

#include "api/plugin.h"
#include "connection/statements.h"
#include "connection/transaction.h"
#include "executor/executor.h"
#include "functions/functions.h"
#include "hooks.h"
#include "host/host.h"
#include "sandbox/sandbox.h"
#include "sandbox/view_gate.h"
#include "systems/program.h"
#include "table_functions/series.h"
#include "table_functions/table_functions.h"
#include "table_functions/unpack.h"
#include "tables/query.h"
#include "tables/table.h"
#include "world/catalog.h"

static const sqe_function *const function_groups[] = {sqe_entity_functions,
                                                      sqe_json_functions,
                                                      sqe_system_functions,
                                                      sqe_math_functions,
                                                      sqe_snapshot_functions,
                                                      sqe_alter_functions,
                                                      sqe_history_functions,
                                                      sqe_host_functions,
                                                      sqe_setting_functions,
                                                      sqe_define_functions,
                                                      NULL};

static const sqe_table_function *const table_function_groups[] = {
    sqe_entity_table_functions,  sqe_schedule_table_functions,
    sqe_profile_table_functions, sqe_spatial_table_functions,
    sqe_catalog_table_functions, sqe_history_table_functions,
    sqe_help_table_functions,    NULL};

typedef int (*registration)(sqe_connection *);

static int register_each(sqe_connection *connection, const registration *steps, size_t count)
{
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < count; i++)
        code = steps[i](connection);
    return code;
}

static int register_eponymous(sqe_connection *connection)
{
    static const registration steps[] = {sqe_coordinator_register,     sqe_entities_register,
                                         sqe_table_functions_register, sqe_delivered_register,
                                         sqe_view_gate_register,       sqe_unpack_register};
    return register_each(connection, steps, SQE_COUNT_OF(steps));
}

static int register_all(sqe_connection *connection)
{
    static const registration steps[] = {
        sqe_sentinel_register, register_eponymous,     sqe_series_register, sqe_tables_register,
        sqe_query_register,    sqe_functions_register, sqe_plugin_register};
    return register_each(connection, steps, SQE_COUNT_OF(steps));
}

static void close_layers(sqe_connection *connection)
{
    sqe_json_reader_close(connection);
    if (connection->sandbox_of)
        return;
    sqe_sandbox_close(&connection->sandbox);
    sqe_host_close(connection);
    sqe_workspaces_free(&connection->world->memory, &connection->spare_workspaces);
}

const sqe_extension sqe_ecs_extension = {.world_hooks = &sqe_connection_hooks,
                                         .function_groups = function_groups,
                                         .table_function_groups = table_function_groups,
                                         .register_all = register_all,
                                         .register_eponymous = register_eponymous,
                                         .discard_programs = sqe_programs_discard,
                                         .close = close_layers,
                                         .refresh = sqe_host_refresh,
                                         .transaction_begins = sqe_host_transaction_begins,
                                         .write_back = sqe_host_write_back,
                                         .transaction_ended = sqe_host_transaction_ended};
