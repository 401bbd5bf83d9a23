/* Spawns an entity with the values of a JSON object, in the format that ecs_json returns. The
 * object may also have the keys ecs_name, ecs_parent and ecs_enabled. */
#include "base/number.h"
#include "base/text.h"
#include "functions/functions.h"
#include "schema/parser.h"
#include "world/defer.h"
#include "world/observers.h"
#include "world/properties.h"
#include "world/rows.h"
#include "world/spawn.h"
#include "world/template.h"

typedef struct json_draft {
    sqe_connection *connection;
    sqe_component *kind;
    /* The template's parts, then the other components and templates that the JSON names. `rows`
     * has a row for each of them. */
    SQE_ARRAY(sqe_component *) components;
    SQE_ARRAY(void *) rows;
    bool has_properties;
    sqe_properties properties;
    sqecs_entity *entity;
} json_draft;

enum {
    JSON_COMPONENT,
    JSON_COMPONENT_TYPE,
    JSON_PROPERTY_VALUE,
    JSON_FIELD,
    JSON_VALUE,
    JSON_ROOT_TYPE,
    JSON_NUMERAL
};

/* Lists each field of each component in the JSON. The last column is a real number's original text,
 * or NULL. That text is fetched by JSON path, so the query guards against two limits of paths: they
 * can't name a key that contains a quote, and they find only the first of two equal keys. */
static const char json_fields_sql[] =
    "SELECT c.key, c.type, c.atom, f.key, f.value, json_type(?1), "
    "CASE WHEN f.type = 'real' AND f.key <> '' AND NOT instr(f.key, '\"') THEN "
    "CASE c.value ->> f.fullkey WHEN f.value THEN c.value -> f.fullkey END END "
    "FROM (SELECT 1) LEFT JOIN json_each(?1) c "
    "LEFT JOIN json_each(CASE c.type WHEN 'object' THEN c.value END) f";

/* JSON is parsed on a private connection. On the host's connection, using json_each before a
 * sqlite3_deserialize would crash SQLite afterwards. */
static sqecs_status open_json_reader(sqe_connection *connection)
{
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_prepare_v3(db, json_fields_sql, -1, SQLITE_PREPARE_PERSISTENT,
                                  &connection->json_reader, NULL);
    sqecs_status status = sqe_status_of(&connection->world->error, db, code);
    if (status != SQECS_OK)
        sqlite3_close(db);
    return status;
}

void sqe_json_reader_close(sqe_connection *connection)
{
    sqlite3 *db = sqlite3_db_handle(connection->json_reader);
    sqlite3_finalize(connection->json_reader);
    sqlite3_close(db);
}

static sqecs_status add_draft_row(json_draft *draft, sqe_component *component, const void *values)
{
    sqe_memory *memory = &draft->connection->world->memory;
    if (!SQE_RESERVE(memory, &draft->components, 1) || !SQE_RESERVE(memory, &draft->rows, 1))
        return SQECS_NOMEM;
    void *row = sqe_row_duplicate(memory, &component->layout, values);
    if (!row)
        return SQECS_NOMEM;
    draft->components.items[draft->components.count++] = sqe_component_hold(component);
    draft->rows.items[draft->rows.count++] = row;
    return SQECS_OK;
}

static sqecs_status find_draft_row(json_draft *draft, sqe_component *component, void **row)
{
    size_t i = 0;
    while (i < draft->components.count && draft->components.items[i] != component)
        i++;
    if (i == draft->components.count) {
        if (component->kind != SQECS_KIND_TEMPLATE)
            SQE_TRY(sqe_component_require_kind(draft->connection->world, component,
                                               SQECS_KIND_COMPONENT));
        SQE_TRY(add_draft_row(draft, component, component->layout.defaults));
    }
    *row = draft->rows.items[i];
    return SQECS_OK;
}

static sqecs_status write_hex(sqe_connection *connection, const sqecs_field *field, void *row,
                              sqe_value hex)
{
    sqecs_world *world = connection->world;
    if (hex.size % 2 || strspn(hex.bytes, "0123456789abcdefABCDEF") != hex.size)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "in JSON, bytes are pairs of hexadecimal digits");
    char *text = sqlite3_mprintf("x'%s'", (const char *)hex.bytes);
    if (!text)
        return sqe_out_of_memory(&world->error);
    sqlite3_stmt *holder = NULL;
    sqe_value bytes;
    sqecs_status status = sqe_literal_evaluate(
        connection, (sqe_token){SQE_TOKEN_BLOB, text, strlen(text)}, field->type, &bytes, &holder);
    if (status == SQECS_OK)
        status = sqe_field_write(&world->memory, field, row, bytes);
    sqlite3_finalize(holder);
    sqlite3_free(text);
    return status;
}

/* As in an INSERT, null keeps the field's default. A real in the form that ecs_json writes is
 * parsed here rather than by SQLite, so it has the same bits on every version. */
static sqecs_status write_json_value(sqe_connection *connection, const sqecs_field *field,
                                     void *row, sqlite3_stmt *fields)
{
    sqe_error *error = &connection->world->error;
    bool bytes = field->type == SQECS_BLOB || field->type == SQECS_BYTES;
    sqe_value value;
    sqe_value numeral;
    SQE_TRY(sqe_value_for(error, bytes ? SQECS_TEXT : field->type,
                          sqlite3_column_value(fields, JSON_VALUE), &value));
    SQE_TRY(sqe_value_for(error, SQECS_TEXT, sqlite3_column_value(fields, JSON_NUMERAL), &numeral));
    if (field->type == SQECS_FLOAT64 && numeral.type == SQE_VALUE_TEXT)
        (void)sqe_numeral_read(numeral.bytes, numeral.size, &value.real);
    if (value.type == SQE_VALUE_NULL)
        return SQECS_OK;
    return bytes && value.type == SQE_VALUE_TEXT
               ? write_hex(connection, field, row, value)
               : sqe_field_write(&connection->world->memory, field, row, value);
}

static bool column_is(sqlite3_stmt *statement, int column, const char *text)
{
    const char *held = (const char *)sqlite3_column_text(statement, column);
    return held && strcmp(held, text) == 0;
}

/* Returns the property that the current key names, or SQE_PROPERTY_COUNT. */
static sqe_property property_of_key(const sqecs_world *world, sqlite3_stmt *fields)
{
    static const char prefix[] = SQE_PROPERTY_PREFIX "_";
    const char *key = (const char *)sqlite3_column_text(fields, JSON_COMPONENT);
    if (!key || !sqe_name_starts_with(key, prefix))
        return SQE_PROPERTY_COUNT;
    sqe_property property = 0;
    while (property < SQE_PROPERTY_COUNT &&
           !sqe_name_equals(key + strlen(prefix), sqe_property_field(world, property)->name))
        property++;
    return property;
}

static sqecs_status read_json_property(json_draft *draft, sqe_property property,
                                       sqlite3_stmt *fields)
{
    sqecs_world *world = draft->connection->world;
    const sqecs_field *field = sqe_property_field(world, property);
    if (column_is(fields, JSON_COMPONENT_TYPE, "object") ||
        column_is(fields, JSON_COMPONENT_TYPE, "array"))
        return SQE_REFUSE(world, SQECS_INVALID,
                          SQE_PROPERTY_PREFIX "_%s takes one value, not an object or an array",
                          field->name);
    sqe_value value;
    SQE_TRY(sqe_value_for(&world->error, field->type,
                          sqlite3_column_value(fields, JSON_PROPERTY_VALUE), &value));
    if (value.type == SQE_VALUE_NULL)
        return SQECS_OK;
    draft->has_properties = true;
    return sqe_property_write(world, &draft->properties, property, value);
}

static sqecs_status read_json_field(json_draft *draft, sqlite3_stmt *fields)
{
    sqecs_world *world = draft->connection->world;
    sqe_component *component = NULL;
    const char *name = NULL;
    void *row = NULL;
    sqe_property property = property_of_key(world, fields);
    if (property != SQE_PROPERTY_COUNT)
        return read_json_property(draft, property, fields);
    if (!column_is(fields, JSON_ROOT_TYPE, "object") ||
        (sqlite3_column_type(fields, JSON_COMPONENT) != SQLITE_NULL &&
         !column_is(fields, JSON_COMPONENT_TYPE, "object")))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the JSON must have an object for each component, as in "
                          "{\"position\": {\"x\": 3}}");
    if (sqlite3_column_type(fields, JSON_COMPONENT) == SQLITE_NULL)
        return SQECS_OK;
    SQE_TRY(sqe_component_argument(world, sqlite3_column_value(fields, JSON_COMPONENT), "a key",
                                   &component));
    if (!draft->kind || component != draft->kind)
        SQE_TRY(find_draft_row(draft, component, &row));
    if (sqlite3_column_type(fields, JSON_FIELD) == SQLITE_NULL)
        return SQECS_OK;
    SQE_TRY(sqe_text_argument(world, sqlite3_column_value(fields, JSON_FIELD), "a key", &name));
    const sqecs_field *field = sqe_layout_find(&component->layout, name);
    if (!field)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "%s has no field %s", component->name, name);
    sqecs_status status = write_json_value(draft->connection, field, row, fields);
    return status == SQECS_OK ? status : sqe_row_explain(world, status, component, field, 0);
}

static sqecs_status read_json(json_draft *draft, const char *json)
{
    sqe_connection *connection = draft->connection;
    if (!connection->json_reader)
        SQE_TRY(open_json_reader(connection));
    sqlite3_stmt *fields = connection->json_reader;
    sqecs_status status = SQECS_OK;
    int code = sqlite3_bind_text(fields, 1, json, -1, SQLITE_STATIC);
    while (status == SQECS_OK && (code == SQLITE_OK || code == SQLITE_ROW) &&
           (code = sqlite3_step(fields)) == SQLITE_ROW)
        status = read_json_field(draft, fields);
    if (status == SQECS_OK)
        status = sqe_status_of(&connection->world->error, sqlite3_db_handle(fields), code);
    sqlite3_reset(fields);
    return status;
}

static size_t template_part_count(const json_draft *draft)
{
    return draft->kind ? draft->kind->parts.count : 0;
}

static sqecs_status spawn_from_template(sqecs_world *world, const json_draft *draft)
{
    return sqe_spawn(world, draft->kind, (const void *const *)draft->rows.items, draft->entity);
}

static sqecs_status spawn_all_rows(sqecs_world *world, json_draft *draft)
{
    SQE_TRY(spawn_from_template(world, draft));
    draft->properties.entity = *draft->entity;
    SQE_TRY(sqe_properties_store(world, &draft->properties));
    for (size_t i = template_part_count(draft); i < draft->components.count; i++)
        SQE_TRY(
            sqe_row_set(world, draft->components.items[i], *draft->entity, draft->rows.items[i]));
    return SQECS_OK;
}

/* Notifies observers only once the entity has all its components and properties. */
static sqecs_status spawn_and_notify(sqecs_world *world, void *argument)
{
    json_draft *draft = argument;
    bool was_muted = world->observers->muted;
    world->observers->muted = true;
    sqecs_status status = spawn_all_rows(world, draft);
    world->observers->muted = was_muted;
    SQE_TRY(status);
    sqe_defer_begin(world);
    if (draft->kind)
        status = sqe_template_notify_observers(world, draft->kind, draft->entity, 1);
    for (size_t i = template_part_count(draft); i < draft->components.count; i++)
        if (sqe_is_observed(world, draft->components.items[i]))
            sqe_observers_notify(world, draft->components.items[i], SQECS_ADDED, *draft->entity);
    return sqe_defer_end(world, status);
}

static sqecs_status draft_and_spawn(json_draft *draft, sqlite3_value *given)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    sqecs_world *world = draft->connection->world;
    const char *json = NULL;
    SQE_TRY(sqe_text_argument(world, given, "the JSON", &json));
    if (strncmp(json, byte_order_mark, sizeof byte_order_mark - 1) == 0)
        json += sizeof byte_order_mark - 1;
    for (size_t i = 0; i < template_part_count(draft); i++) {
        const sqe_part *part = &draft->kind->parts.items[i];
        SQE_TRY(add_draft_row(draft, part->component, part->values));
    }
    if (*json)
        SQE_TRY(read_json(draft, json));
    if (draft->components.count == template_part_count(draft) && !draft->has_properties)
        return spawn_from_template(world, draft);
    SQE_TRY(sqe_properties_check(world, &draft->properties, false));
    return sqe_world_attempt(world, spawn_and_notify, draft);
}

sqecs_status sqe_json_spawn(sqe_connection *connection, sqe_component *kind, sqlite3_value *json,
                            sqecs_entity *entity)
{
    sqecs_world *world = connection->world;
    json_draft draft = {.connection = connection,
                        .kind = kind,
                        .properties = sqe_properties_of(world, kind, 0, false),
                        .entity = entity};
    sqecs_status status = draft_and_spawn(&draft, json);
    for (size_t i = 0; i < draft.components.count; i++) {
        sqe_row_free(&world->memory, &draft.components.items[i]->layout, draft.rows.items[i]);
        sqe_component_release(world, draft.components.items[i]);
    }
    sqe_blob_release(draft.properties.name);
    sqe_free(&world->memory, draft.components.items);
    sqe_free(&world->memory, draft.rows.items);
    return status;
}
