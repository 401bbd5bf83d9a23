/* Saving, loading and importing. */
#include "functions/functions.h"
#include "snapshot/snapshot.h"

static sqecs_status call_save(sqe_call *call)
{
    const char *path = NULL;
    size_t entities = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the path", &path));
    SQE_TRY(sqe_snapshot_save_world(call->connection, path, &entities));
    sqlite3_result_int64(call->context, (sqlite3_int64)entities);
    return SQECS_OK;
}

static sqecs_status call_reading_file(sqe_call *call, sqe_task task)
{
    sqe_load_request request = {0};
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the path", &request.path));
    SQE_TRY(sqe_drop_unknown_argument(call, 1, &request.drop_unknown));
    SQE_TRY(task(call->world, &request));
    sqlite3_result_int64(call->context, (sqlite3_int64)request.entities);
    return SQECS_OK;
}

static sqecs_status call_load(sqe_call *call)
{
    return call_reading_file(call, sqe_snapshot_load);
}

static sqecs_status call_import(sqe_call *call)
{
    return call_reading_file(call, sqe_snapshot_import);
}

const sqe_function sqe_snapshot_functions[] = {
    {.name = "ecs_save",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS_DIVERGED,
     .scope = SQE_GUARDED,
     .run = call_save,
     .help = {"ecs_save(path)",
              "Writes the world to a snapshot, an ordinary database file, which it replaces "
              "atomically. Returns the number of entities.",
              "SELECT ecs_save('world.db')"}},
    {.name = "ecs_import",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_GUARDED,
     .run = call_import,
     .help = {"ecs_import(path)",
              "Adds a snapshot's entities under new ids. Returns the number added.",
              "SELECT ecs_import('world.db')"}},
    {.name = "ecs_load",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_GUARDED,
     .run = call_load,
     .help = {"ecs_load(path [, 'drop_unknown'])",
              "Replaces the world's contents with those of a snapshot or a host database, "
              "atomically. Returns the number of entities.",
              "SELECT ecs_load('world.db')"}},
    {0}};
