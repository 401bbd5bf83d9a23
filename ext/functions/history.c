/* Hashes, checkpoints, diffs and watching. */
#include "history/history.h"
#include "functions/functions.h"
#include "world/counters.h"

static sqecs_status call_hash(sqe_call *call)
{
    uint64_t hash = 0;
    SQE_TRY(sqe_hash(call->world, &hash));
    char text[17];
    sqlite3_snprintf(sizeof text, text, "%016llx", (sqlite3_uint64)hash);
    sqlite3_result_text(call->context, text, -1, SQLITE_TRANSIENT);
    return SQECS_OK;
}

/* Runs `action` on the checkpoint that the argument names. The SQL result is the world's tick. */
static sqecs_status call_on_checkpoint(sqe_call *call,
                                       sqecs_status (*action)(sqecs_world *, const char *))
{
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the checkpoint's name", &name));
    SQE_TRY(action(call->world, name));
    sqlite3_result_int64(call->context, sqe_counters_of(call->world)->tick);
    return SQECS_OK;
}

static sqecs_status call_checkpoint(sqe_call *call)
{
    return call_on_checkpoint(call, sqe_checkpoint);
}

static sqecs_status call_rewind(sqe_call *call)
{
    return call_on_checkpoint(call, sqe_rewind);
}

static sqecs_status call_forget(sqe_call *call)
{
    return call_on_checkpoint(call, sqe_forget);
}

static sqecs_status call_diff(sqe_call *call)
{
    const char *name = NULL;
    const sqecs_blob *diff = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the checkpoint's name", &name));
    SQE_TRY(sqe_diff(call->world, name, &diff));
    sqlite3_result_blob64(call->context, diff->bytes, diff->size, SQLITE_TRANSIENT);
    sqecs_blob_release(diff);
    return SQECS_OK;
}

static sqecs_status call_apply(sqe_call *call)
{
    sqe_value diff = sqe_value_from(call->arguments[0]);
    if (diff.type != SQE_VALUE_BLOB)
        return SQE_REFUSE(call->world, SQECS_INVALID, "the diff must be a BLOB from ecs_diff");
    SQE_TRY(sqe_apply(call->world, diff.bytes, diff.size));
    sqlite3_result_int64(call->context, sqe_counters_of(call->world)->tick);
    return SQECS_OK;
}

static sqecs_status call_watch(sqe_call *call)
{
    sqecs_world *world = call->world;
    int64_t entity = 0;
    int64_t flag = 1;
    size_t count = 0;
    SQE_TRY(sqe_integer_argument(world, call->arguments[0], "the entity", &entity));
    if (call->count > 1)
        SQE_TRY(sqe_integer_argument(world, call->arguments[1], "the flag", &flag));
    if (flag != 0 && flag != 1)
        return SQE_REFUSE(world, SQECS_INVALID, "the flag must be 1 or 0");
    SQE_TRY(sqecs_watch(world, (sqecs_entity)entity, flag, &count));
    sqlite3_result_int64(call->context, (sqlite3_int64)count);
    return SQECS_OK;
}

const sqe_function sqe_history_functions[] = {
    {.name = "ecs_hash",
     .min_arguments = 0,
     .max_arguments = 0,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = call_hash,
     .help = {"ecs_hash()",
              "A hash of the state as 16 hexadecimal digits. Equal states have equal hashes on any "
              "machine.",
              "SELECT ecs_hash()"}},
    {.name = "ecs_checkpoint",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS_DIVERGED,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_checkpoint,
     .help = {"ecs_checkpoint(name)", "Keeps the state in memory under a name. Returns the tick.",
              "SELECT ecs_checkpoint('before')"}},
    {.name = "ecs_diff",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_diff,
     .help = {"ecs_diff(checkpoint)", "The changes since the checkpoint, as a portable BLOB.",
              "SELECT length(ecs_diff('before'))"}},
    {.name = "ecs_rewind",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_CHANGES,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_rewind,
     .help = {"ecs_rewind(name)", "Restores a checkpoint, which stays available. Returns its tick.",
              "SELECT ecs_rewind('before')"}},
    {.name = "ecs_apply",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_CHANGES,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_apply,
     .help = {"ecs_apply(diff)",
              "Applies a diff to a world that is in the state that the diff starts from. Returns "
              "the tick.",
              "SELECT ecs_apply(ecs_diff('before'))"}},
    {.name = "ecs_forget",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_forget,
     .help = {"ecs_forget(name)", "Frees a checkpoint. Returns the tick.",
              "SELECT ecs_forget('before')"}},
    {.name = "ecs_watch",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_READS,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_watch,
     .help = {"ecs_watch(e [, flag])",
              "Starts recording the entity's changes in ecs_trace, or with 0 stops. Returns the "
              "number of entities that are watched.",
              "SELECT ecs_watch(min(entity)) FROM ecs_entities"}},
    {0}};
