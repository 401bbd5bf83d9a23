/* ecs_alter, which changes a table's fields. */
#include "schema/alter.h"
#include "base/text.h"
#include "functions/functions.h"
#include "world/catalog.h"

sqecs_status sqe_drop_unknown_argument(sqe_call *call, int position, bool *drop_unknown)
{
    const char *option = NULL;
    if (call->count <= position)
        return SQECS_OK;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[position], "the option", &option));
    *drop_unknown = sqe_name_equals(option, "drop_unknown");
    if (*drop_unknown)
        return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_INVALID, "the only option is 'drop_unknown', not '%.80s'",
                      option);
}

static sqecs_status call_alter(sqe_call *call)
{
    sqecs_world *world = call->world;
    sqe_alter_request request = {0};
    SQE_TRY(sqe_text_argument(world, call->arguments[0], "the table's name", &request.name));
    SQE_TRY(sqe_text_argument(world, call->arguments[1], "the fields", &request.declaration));
    SQE_TRY(sqe_drop_unknown_argument(call, 2, &request.drop_unknown));
    SQE_TRY(sqe_alter(world, &request));
    size_t rows = sqecs_component_rows(world, sqe_catalog_find(world, request.name)->handle);
    sqlite3_result_int64(call->context, (sqlite3_int64)rows);
    return SQECS_OK;
}

const sqe_function sqe_alter_functions[] = {
    {.name = "ecs_alter",
     .min_arguments = 2,
     .max_arguments = 3,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_alter,
     .help = {"ecs_alter(name, fields [, 'drop_unknown'])",
              "Changes a table's fields and keeps its rows, matching fields by name. Returns the "
              "number of rows.",
              "SELECT ecs_alter('body', 'radius REAL, mass REAL DEFAULT 1')"}},
    {0}};
