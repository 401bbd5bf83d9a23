/* Entities as JSON: {"component": {"field": value}}. BLOB and BYTES values are hexadecimal text. */
#include "connection/statements.h"
#include "functions/functions.h"
#include "world/component_filter.h"
#include "world/rows.h"

static sqecs_status append_json_text(sqe_connection *connection, sqlite3_str *json, sqe_value text)
{
    sqlite3_stmt *quote = NULL;
    SQE_TRY(sqe_statement_borrow(connection, "SELECT json_quote(?1)", &quote));
    int code = sqe_value_bind(quote, 1, text);
    if (code == SQLITE_OK)
        code = sqlite3_step(quote);
    const char *quoted = code == SQLITE_ROW ? (const char *)sqlite3_column_text(quote, 0) : NULL;
    if (quoted)
        sqlite3_str_appendall(json, quoted);
    sqecs_status status =
        sqe_sql_status(connection, code == SQLITE_ROW && !quoted ? SQLITE_NOMEM : code);
    sqe_statement_return(connection, quote);
    return status;
}

sqecs_status sqe_json_append(sqe_connection *connection, sqlite3_str *json, sqe_value value)
{
    if (value.type == SQE_VALUE_TEXT)
        return append_json_text(connection, json, value);
    if (value.type == SQE_VALUE_BLOB) {
        sqlite3_str_appendall(json, "\"");
        sqe_hex_append(json, value.bytes, value.size);
        sqlite3_str_appendall(json, "\"");
    } else if (value.type == SQE_VALUE_NULL) {
        sqlite3_str_appendall(json, "null");
    } else {
        sqe_value_append(json, value);
    }
    return SQECS_OK;
}

static sqecs_status append_json_key(sqe_connection *connection, sqlite3_str *json, const char *name,
                                    bool first)
{
    sqlite3_str_appendall(json, first ? "" : ",");
    SQE_TRY(append_json_text(connection, json, sqe_text(name)));
    sqlite3_str_appendall(json, ":");
    return SQECS_OK;
}

static sqecs_status append_json_row(sqe_connection *connection, sqlite3_str *json,
                                    const sqe_component *component, uint32_t index)
{
    sqe_component_write_back(component);
    sqlite3_str_appendall(json, "{");
    for (uint32_t i = 0; i < component->layout.field_count; i++) {
        const sqecs_field *field = &component->layout.fields[i];
        SQE_TRY(append_json_key(connection, json, field->name, i == 0));
        SQE_TRY(sqe_json_append(connection, json,
                                sqe_row_read(connection->world, component, field,
                                             sqe_table_row(&component->rows, index))));
    }
    sqlite3_str_appendall(json, "}");
    return SQECS_OK;
}

const sqe_component *sqe_component_after(const sqecs_world *world, uint32_t index,
                                         const sqe_component *previous)
{
    const sqe_component *next = NULL;
    sqe_id_cursor cursor = sqe_components_of(world, index);
    for (const sqe_component *component; (component = sqe_components_next(&cursor, world, index));)
        if (!component->builtin &&
            (!previous || sqlite3_stricmp(component->name, previous->name) > 0) &&
            (!next || sqlite3_stricmp(component->name, next->name) < 0))
            next = component;
    return next;
}

static sqecs_status append_json_entity(sqe_connection *connection, sqlite3_str *json,
                                       uint32_t index)
{
    sqlite3_str_appendall(json, "{");
    const sqe_component *first = sqe_component_after(connection->world, index, NULL);
    for (const sqe_component *component = first; component;
         component = sqe_component_after(connection->world, index, component)) {
        SQE_TRY(append_json_key(connection, json, component->name, component == first));
        SQE_TRY(append_json_row(connection, json, component, index));
    }
    sqlite3_str_appendall(json, "}");
    return SQECS_OK;
}

static sqecs_status json_function(sqe_call *call)
{
    sqecs_entity entity = 0;
    SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &entity));
    if (!sqe_entity_is_alive(call->world, entity))
        return SQECS_OK;
    sqlite3_str *json = sqlite3_str_new(call->connection->db);
    sqecs_status status = append_json_entity(call->connection, json, sqe_index_of(entity));
    if (status != SQECS_OK) {
        sqlite3_free(sqlite3_str_finish(json));
        return status;
    }
    char *text = NULL;
    SQE_TRY(sqe_text_finish(&call->world->error, json, &text));
    sqlite3_result_text(call->context, text, -1, sqlite3_free);
    sqlite3_result_subtype(call->context, 'J');
    return SQECS_OK;
}

const sqe_function sqe_json_functions[] = {
    {.name = "ecs_json",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = json_function,
     .returns_json = true,
     .help = {"ecs_json(e)",
              "The entity's components as one JSON object, or NULL if the entity is dead.",
              "SELECT ecs_json(1) ->> '$.position.x'"}},
    {0}};
