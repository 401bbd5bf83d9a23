#include "schema/schema.h"

#include "base/hash.h"
#include "base/text.h"
#include "connection/statements.h"
#include "sqlite/values.h"

static const struct {
    sqecs_status (*parse)(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                          sqe_component **component);
    void (*render)(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);
} grammars[] = {
    [SQECS_KIND_COMPONENT] = {sqe_fields_parse, sqe_fields_render},
    [SQECS_KIND_SINGLETON] = {sqe_fields_parse, sqe_fields_render},
    [SQECS_KIND_EVENT] = {sqe_fields_parse, sqe_fields_render},
    [SQECS_KIND_TEMPLATE] = {sqe_template_parse, sqe_template_render},
    [SQECS_KIND_SPATIAL] = {sqe_spatial_parse, sqe_spatial_render},
    [SQECS_KIND_RELATION] = {sqe_fields_parse, sqe_fields_render},
    [SQECS_KIND_GRID] = {sqe_fields_parse, sqe_fields_render},
};

bool sqe_schema_kind(const char *module, sqecs_kind *kind)
{
    for (size_t i = 0; i < SQE_COUNT_OF(grammars); i++) {
        *kind = (sqecs_kind)i;
        if (sqe_name_equals(module, sqe_kind_name(*kind)))
            return true;
    }
    return false;
}

static bool message_starts_with_name(const sqe_error *error, const char *name)
{
    size_t length = strlen(name);
    return strncmp(error->message, name, length) == 0 && error->message[length] == ':';
}

sqecs_status sqe_schema_parse(sqe_connection *connection, const char *name, sqecs_kind kind,
                              const char *text, sqe_component **component)
{
    sqecs_world *world = connection->world;
    sqe_arguments arguments = {connection, world, sqe_lexer_over(text, strlen(text)), {0}};
    *component = NULL;
    sqecs_status status = grammars[kind].parse(&arguments, name, kind, component);
    for (size_t i = 0; i < arguments.names.count; i++)
        sqe_free(&world->memory, arguments.names.items[i]);
    sqe_free(&world->memory, arguments.names.items);
    if (status == SQECS_OK)
        return SQECS_OK;
    sqe_component_release(world, *component);
    *component = NULL;
    return message_starts_with_name(&world->error, name) ? status
                                                         : SQE_EXPLAIN(world, status, "%s", name);
}

uint64_t sqe_schema_hash(const char *text)
{
    uint64_t hash = 1;
    for (sqe_lexer lexer = sqe_lexer_over(text, strlen(text)); lexer.token.kind != SQE_TOKEN_END;) {
        sqe_token token = sqe_lexer_take(&lexer);
        if (!sqe_token_is(token, ","))
            hash = sqe_hash_bytes(hash, token.text, token.length);
    }
    return hash;
}

void sqe_schema_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view)
{
    grammars[component->kind].render(text, component, view);
}

sqecs_status sqe_schema_text(sqe_error *error, const sqe_component *component,
                             const sqecs_view *view, char **text)
{
    sqlite3_str *builder = sqlite3_str_new(NULL);
    sqe_schema_render(builder, component, view);
    return sqe_text_finish(error, builder, text);
}

static sqecs_status run_schema_sync(sqe_connection *connection, sqlite3_str *builder)
{
    sqe_error *error = &connection->world->error;
    char *sql = NULL;
    SQE_TRY(sqe_text_finish(error, builder, &sql));
    connection->syncing_schema = true;
    sqecs_status status = sqe_execute(error, connection->db, "%z", sql);
    connection->syncing_schema = false;
    return status;
}

sqecs_status sqe_schema_create_table(sqe_connection *connection, const sqe_component *component)
{
    sqlite3_str *sql = sqlite3_str_new(connection->db);
    sqlite3_str_appendf(sql, "CREATE VIRTUAL TABLE main.\"%w\" USING %s(", component->name,
                        sqe_kind_name(component->kind));
    sqe_schema_render(sql, component, NULL);
    sqlite3_str_appendall(sql, ")");
    return run_schema_sync(connection, sql);
}

sqecs_status sqe_schema_drop_table(sqe_connection *connection, sqe_component *dropped)
{
    sqlite3_str *sql = sqlite3_str_new(connection->db);
    sqlite3_str_appendf(sql, "DROP TABLE main.\"%w\"", dropped->name);
    connection->being_dropped = dropped;
    sqecs_status status = run_schema_sync(connection, sql);
    connection->being_dropped = NULL;
    return status;
}
