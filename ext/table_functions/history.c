/* ecs_checkpoints, ecs_differences and ecs_trace. */
#include "history/history.h"
#include "functions/functions.h"
#include "history/comparison.h"
#include "table_functions/table_functions.h"
#include "world/trace.h"

static sqecs_status list_checkpoints(sqe_table_call *call)
{
    sqe_listed_checkpoint *list = NULL;
    SQE_TRY(sqe_checkpoints_list(call->world, &list));
    sqecs_status status = SQECS_OK;
    for (const sqe_listed_checkpoint *next = list; status == SQECS_OK && next->name; next++)
        status = SQE_RESULT_ROW(call, sqe_text(next->name), sqe_integer(next->tick));
    sqe_free(&call->world->memory, list);
    return status;
}

/* Adds the values that a row of ecs_differences and one of ecs_trace both have. */
static sqecs_status add_difference(sqe_table_call *call, const sqe_difference *difference)
{
    static const char *const changes[] = {
        [SQECS_ADDED] = "added", [SQECS_CHANGED] = "changed", [SQECS_REMOVED] = "removed"};
    return SQE_RESULT_ROW(call, sqe_text(difference->component),
                          sqe_entity_value(difference->entity),
                          sqe_text(changes[difference->change]), sqe_text(difference->field),
                          difference->before, difference->after);
}

static sqecs_status write_key_as_json(sqe_connection *connection, const sqe_difference *difference,
                                      char **text)
{
    sqlite3_str *json = sqlite3_str_new(connection->db);
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < difference->key_count; i++) {
        sqlite3_str_appendall(json, i ? "," : "[");
        status = sqe_json_append(connection, json, difference->key[i]);
    }
    sqlite3_str_appendall(json, "]");
    if (status == SQECS_OK)
        return sqe_text_finish(&connection->world->error, json, text);
    sqlite3_free(sqlite3_str_finish(json));
    return status;
}

static sqecs_status list_difference(void *call_pointer, const sqe_difference *difference)
{
    sqe_table_call *call = call_pointer;
    char *key = NULL;
    SQE_TRY(add_difference(call, difference));
    if (difference->key_count)
        SQE_TRY(write_key_as_json(call->connection, difference, &key));
    sqecs_status status =
        SQE_RESULT_ROW(call, sqe_text(key), sqe_integer(sqe_comparison_rowid(call->state)));
    sqlite3_free(key);
    return status;
}

static sqecs_status start_comparison(sqe_table_call *call)
{
    const char *from = NULL;
    const char *to = NULL;
    const char *table = call->key ? (const char *)sqlite3_value_text(call->key) : NULL;
    sqe_comparison *comparison = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the checkpoint's name", &from));
    if (call->count > 1)
        SQE_TRY(sqe_text_argument(call->world, call->arguments[1], "the checkpoint's name", &to));
    SQE_TRY(sqe_comparison_open(call->world, from, to, table, &comparison));
    call->state = comparison;
    return SQECS_OK;
}

static sqecs_status list_differences(sqe_table_call *call)
{
    bool has_more = false;
    if (!call->state)
        SQE_TRY(start_comparison(call));
    SQE_TRY(sqe_comparison_step(call->state, list_difference, call, &has_more));
    call->resume = has_more;
    return SQECS_OK;
}

static void finish_comparison(void *comparison)
{
    sqe_comparison_close(comparison);
}

/* A rowid is the change's index + 1. */
static sqecs_status list_trace(sqe_table_call *call)
{
    SQE_TRY(sqe_trace_catch_up(call->world));
    const sqe_table *changes = &call->world->trace->changes;
    SQE_EACH_ROW (index, changes) {
        sqe_difference change = sqe_traced_change_read(sqe_table_row(changes, (uint32_t)index));
        SQE_TRY(SQE_RESULT_ROW(call, sqe_integer(change.tick), sqe_text(change.system)));
        SQE_TRY(add_difference(call, &change));
        SQE_TRY(SQE_RESULT_ROW(call, sqe_integer((int64_t)index + 1)));
    }
    return SQECS_OK;
}

static sqecs_status forget_traced_change(sqecs_world *world, void *argument)
{
    const sqe_edit *edit = argument;
    if (edit->values)
        return SQE_REFUSE(world, SQECS_INVALID, "ecs_trace is read-only, but DELETE empties it");
    return sqe_table_erase(&world->trace->changes, (uint32_t)(edit->rowid - 1));
}

#define DIFFERENCE_COLUMNS                                                                    \
    "component TEXT COLLATE NOCASE, entity INTEGER, change TEXT, field TEXT COLLATE NOCASE, " \
    "old, new"

const sqe_table_function sqe_history_table_functions[] = {
    {.name = "ecs_checkpoints",
     .columns = "name TEXT COLLATE NOCASE, tick INTEGER",
     .expected_rows = 10,
     .fill = list_checkpoints,
     .help = {"ecs_checkpoints(name, tick)",
              "The checkpoints, in the order in which they were made.",
              "SELECT name FROM ecs_checkpoints ORDER BY tick DESC LIMIT 1"}},
    {.name = "ecs_differences",
     .columns = DIFFERENCE_COLUMNS,
     .hidden_column = "ecs_key TEXT",
     .min_arguments = 1,
     .max_arguments = 2,
     .expected_rows = 1000,
     .keyed = true,
     .fill = list_differences,
     .finish = finish_comparison,
     .help = {"ecs_differences(checkpoint [, later_checkpoint])",
              "A table (component, entity, change, field, old, new) of what differs between the "
              "checkpoint and now, or the later checkpoint.",
              "SELECT component, count(*) FROM ecs_differences('start') GROUP BY 1"}},
    {.name = "ecs_trace",
     .columns = "tick INTEGER, system TEXT COLLATE NOCASE, " DIFFERENCE_COLUMNS,
     .expected_rows = 1000,
     .fill = list_trace,
     .edit = forget_traced_change,
     .help =
         {"ecs_trace(tick, system, component, entity, change, field, old, new)",
          "The last 10,000 changes of the entities that ecs_watch names, oldest first, with the "
          "system that made each. DELETE empties it.",
          "SELECT tick, system, old, new FROM ecs_trace WHERE field = 'hp'"}},
    {0}};
