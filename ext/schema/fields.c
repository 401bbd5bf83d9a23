/* Parsing the fields and options of USING component, singleton, event, relation and grid.
 *
 * `OFFSET n`, `size=n` and `align=n` describe a C struct whose fields have gaps or another
 * order. */
#include "base/text.h"
#include "schema/keys.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "store/array_layout.h"

#include <math.h>

enum {
    MAX_DECLARED_BYTES = 999999999
};

typedef struct field_list {
    sqecs_component_desc desc;
    SQE_ARRAY(sqecs_field) fields;
    SQE_ARRAY(sqe_declared_literal) defaults; /* one per field; empty if it has no DEFAULT */
    size_t offsets;                           /* how many fields have an OFFSET */
    bool has_entity;                          /* the column `entity` is listed */
    sqe_key_names key;
    sqecs_axis axes[SQE_GRID_AXES];
} field_list;

static sqecs_status take_count(sqe_arguments *arguments, size_t *count)
{
    uint64_t bytes = 0;
    SQE_TRY(sqe_arguments_count(arguments, "a number of bytes", MAX_DECLARED_BYTES, &bytes));
    *count = (size_t)bytes;
    return SQECS_OK;
}

static sqecs_status take_type(sqe_arguments *arguments, sqecs_field *field)
{
    sqe_lexer *lexer = &arguments->lexer;
    field->type = sqe_type_named(lexer->token);
    if (!field->type)
        return sqe_arguments_unexpected(arguments,
                                        "a type (INT, INT32, INT16, INT8, UINT32, UINT16, UINT8, "
                                        "BOOL, REAL, FLOAT32, TEXT, BLOB, BYTES(n) or ENTITY)");
    sqe_token name = sqe_lexer_take(lexer);
    if (sqe_token_is(name, "DOUBLE"))
        sqe_lexer_accept(lexer, "PRECISION");
    if (field->type != SQECS_BYTES &&
        !(sqe_token_is(name, "VARCHAR") && sqe_token_is(lexer->token, "(")))
        return SQECS_OK;
    size_t length = 0;
    SQE_TRY(sqe_arguments_expect(arguments, "("));
    SQE_TRY(take_count(arguments, field->type == SQECS_BYTES ? &field->size : &length));
    return sqe_arguments_expect(arguments, ")");
}

static sqecs_status take_delete_action(sqe_arguments *arguments, sqecs_field *field)
{
    sqe_lexer *lexer = &arguments->lexer;
    if (field->type != SQECS_ENTITY)
        return SQE_REFUSE(arguments->world, SQECS_INVALID, "ON DELETE needs the type ENTITY");
    SQE_TRY(sqe_arguments_expect(arguments, "DELETE"));
    if (sqe_lexer_accept(lexer, "CASCADE")) {
        field->flags |= SQECS_CASCADE;
        return SQECS_OK;
    }
    if (sqe_lexer_accept(lexer, "SET") && sqe_lexer_accept(lexer, "NULL"))
        return SQECS_OK;
    return sqe_arguments_unexpected(arguments, "CASCADE or SET NULL");
}

static sqecs_status take_constraint(sqe_arguments *arguments, field_list *list, sqecs_field *field,
                                    sqe_declared_literal *default_value)
{
    sqe_lexer *lexer = &arguments->lexer;
    if (!default_value->token.length && sqe_lexer_accept(lexer, "DEFAULT"))
        return sqe_arguments_literal(arguments, default_value);
    if (sqe_lexer_accept(lexer, "ON")) {
        if (list->desc.kind == SQECS_KIND_EVENT)
            return SQE_REFUSE(arguments->world, SQECS_INVALID,
                              "an event keeps the id of a dead entity, so it has no ON DELETE");
        return take_delete_action(arguments, field);
    }
    if (field->offset == SIZE_MAX && sqe_lexer_accept(lexer, "OFFSET")) {
        list->offsets++;
        return take_count(arguments, &field->offset);
    }
    if (sqe_lexer_accept(lexer, "NOT")) {
        field->flags |= SQECS_NOT_NULL;
        return sqe_arguments_expect(arguments, "NULL");
    }
    if (sqe_lexer_accept(lexer, "INDEXED")) {
        field->flags |= SQECS_INDEXED;
        return SQECS_OK;
    }
    if (list->desc.kind == SQECS_KIND_RELATION && sqe_lexer_accept(lexer, "PRIMARY"))
        return sqe_primary_key_parse(arguments, field->name, &list->key);
    if (sqe_token_is(lexer->token, "REFERENCES"))
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "REFERENCES is not supported: give the field the type ENTITY");
    return sqe_arguments_unexpected(arguments, "DEFAULT, NOT NULL, INDEXED or a comma");
}

static bool argument_continues(const sqe_arguments *arguments)
{
    return !sqe_arguments_ended(arguments) && !sqe_token_is(arguments->lexer.token, ",");
}

static sqecs_status take_field(sqe_arguments *arguments, field_list *list, const char *name)
{
    sqe_memory *memory = &arguments->world->memory;
    if (list->fields.count == SQECS_MAX_FIELDS)
        return SQE_REFUSE(arguments->world, SQECS_LIMIT, "a table has at most %d fields",
                          SQECS_MAX_FIELDS);
    if (!SQE_RESERVE(memory, &list->fields, 1) ||
        !SQE_PUSH(memory, &list->defaults, (sqe_declared_literal){0}))
        return SQECS_NOMEM;
    sqe_declared_literal *default_value = &list->defaults.items[list->fields.count];
    sqecs_field *field = &list->fields.items[list->fields.count++];
    *field = (sqecs_field){.name = name, .offset = SIZE_MAX};
    SQE_TRY(take_type(arguments, field));
    while (argument_continues(arguments))
        SQE_TRY(take_constraint(arguments, list, field, default_value));
    return SQECS_OK;
}

/* Parses an explicit `entity` column. Every component has that key anyway, so its type and
 * constraints are accepted and ignored. */
static sqecs_status take_key(sqe_arguments *arguments, field_list *list)
{
    sqe_lexer *lexer = &arguments->lexer;
    sqecs_type type = sqe_type_named(lexer->token);
    list->has_entity = true;
    if (type == SQECS_INT64 || type == SQECS_ENTITY)
        sqe_lexer_take(lexer);
    while (argument_continues(arguments)) {
        if (sqe_lexer_accept(lexer, "PRIMARY"))
            SQE_TRY(sqe_arguments_expect(arguments, "KEY"));
        else if (sqe_lexer_accept(lexer, "NOT"))
            SQE_TRY(sqe_arguments_expect(arguments, "NULL"));
        else if (!sqe_lexer_accept(lexer, "UNIQUE"))
            return sqe_arguments_unexpected(arguments, "INTEGER PRIMARY KEY, as it is the key");
    }
    return SQECS_OK;
}

static sqecs_status take_boolean_option(sqe_arguments *arguments, bool *on)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    sqe_token token = arguments->lexer.token;
    size_t quote = token.kind == SQE_TOKEN_STRING || token.kind == SQE_TOKEN_QUOTED;
    sqe_token word = {SQE_TOKEN_WORD, token.text + quote, token.length - 2 * quote};
    for (size_t i = 0; i < SQE_COUNT_OF(words); i++) {
        if (sqe_token_is(word, words[i])) {
            *on = i % 2;
            sqe_lexer_take(&arguments->lexer);
            return SQECS_OK;
        }
    }
    return sqe_arguments_unexpected(arguments, "true or false");
}

static sqecs_status take_option(sqe_arguments *arguments, field_list *list, const char *name)
{
    if (sqe_name_equals(name, "tracked"))
        return take_boolean_option(arguments, &list->desc.tracked);
    if (sqe_name_equals(name, "transient"))
        return take_boolean_option(arguments, &list->desc.transient);
    if (sqe_name_equals(name, "size"))
        return take_count(arguments, &list->desc.size);
    if (sqe_name_equals(name, "align"))
        return take_count(arguments, &list->desc.alignment);
    return SQE_REFUSE(arguments->world, SQECS_INVALID,
                      "no such option: there are tracked, transient, size and align. A default is "
                      "written as `%s INT DEFAULT 1`",
                      name);
}

static bool starts_table_constraint(sqe_lexer lexer)
{
    static const char *const keywords[] = {"CHECK", "UNIQUE", "CONSTRAINT", "PRIMARY", "FOREIGN"};
    for (size_t i = 0; i < SQE_COUNT_OF(keywords); i++)
        if (sqe_lexer_accept(&lexer, keywords[i]))
            return !sqe_type_named(lexer.token);
    return false;
}

static sqecs_status take_table_constraint(sqe_arguments *arguments, field_list *list)
{
    if (list->desc.kind != SQECS_KIND_RELATION)
        return sqe_arguments_unexpected(arguments,
                                        "a field, as table constraints are not supported");
    const char *unused_name = NULL;
    if (sqe_lexer_accept(&arguments->lexer, "CONSTRAINT"))
        SQE_TRY(sqe_arguments_name(arguments, "the name of the constraint", &unused_name));
    if (!sqe_lexer_accept(&arguments->lexer, "PRIMARY"))
        return sqe_arguments_unexpected(
            arguments, "a field or PRIMARY KEY, as other constraints are not supported");
    SQE_TRY(sqe_primary_key_parse(arguments, NULL, &list->key));
    return sqe_arguments_next(arguments);
}

static sqecs_status take_axis(sqe_arguments *arguments, field_list *list, const char *name)
{
    sqecs_status status = list->fields.count ? SQE_REFUSE(arguments->world, SQECS_INVALID,
                                                          "the axes come before the fields")
                                             : sqe_axis_parse(arguments, name, list->axes);
    return status == SQECS_OK ? sqe_arguments_next(arguments)
                              : SQE_EXPLAIN(arguments->world, status, "axis %s", name);
}

static sqecs_status take_argument(sqe_arguments *arguments, field_list *list)
{
    if (starts_table_constraint(arguments->lexer))
        return take_table_constraint(arguments, list);
    const char *name = "";
    SQE_TRY(sqe_arguments_name(arguments, "the name of a field", &name));
    if (list->desc.kind == SQECS_KIND_GRID && sqe_lexer_accept(&arguments->lexer, "("))
        return take_axis(arguments, list, name);
    bool is_option = sqe_lexer_accept(&arguments->lexer, "=");
    bool is_key = list->desc.kind == SQECS_KIND_COMPONENT && !list->has_entity &&
                  list->fields.count == 0 && sqe_name_equals(name, "entity");
    sqecs_status status = is_option ? take_option(arguments, list, name)
                          : is_key  ? take_key(arguments, list)
                                    : take_field(arguments, list, name);
    if (status != SQECS_OK)
        return SQE_EXPLAIN(arguments->world, status, "%s %s", is_option ? "option" : "field", name);
    return sqe_arguments_next(arguments);
}

static sqecs_status place_fields(sqecs_world *world, field_list *list)
{
    sqecs_component_desc *desc = &list->desc;
    desc->fields = list->fields.items;
    desc->field_count = list->fields.count;
    if (list->offsets && (list->offsets < list->fields.count || !desc->size))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "OFFSET must stand on every field, together with size=n");
    size_t size = 0;
    size_t alignment = 1;
    if (!list->offsets)
        sqe_fields_arrange(list->fields.items, list->fields.count, &size, &alignment);
    if (!desc->size)
        desc->size = sqe_align_up(size, SQE_MAX(alignment, desc->alignment));
    return SQECS_OK;
}

static sqecs_status write_default(sqe_arguments *arguments, const sqecs_field *field, void *row,
                                  sqe_declared_literal literal)
{
    sqecs_world *world = arguments->world;
    sqlite3_stmt *holder = NULL;
    sqe_value value;
    sqecs_status status =
        sqe_declared_literal_value(arguments->connection, literal, field->type, &value, &holder);
    if (status == SQECS_OK && sqe_type_is_real(field->type) && sqe_value_spells_nan(value))
        status = sqe_field_write_exactly(field, row, NAN);
    else if (status == SQECS_OK && value.type != SQE_VALUE_NULL)
        status = field->type == SQECS_ENTITY
                     ? SQE_REFUSE(world, SQECS_INVALID, "it must be NULL, as an entity might die")
                     : sqe_field_write(&world->memory, field, row, value);
    sqlite3_finalize(holder);
    return status == SQECS_OK ? status
                              : SQE_EXPLAIN(world, status, "the DEFAULT of field %s", field->name);
}

/* Creates the layout first, which validates it, so that each default is written within the row. */
static sqecs_status write_defaults(sqe_arguments *arguments, field_list *list, sqe_layout *layout)
{
    SQE_TRY(sqe_layout_create(&arguments->world->memory, &list->desc, layout));
    for (size_t i = 0; i < list->defaults.count; i++)
        if (list->defaults.items[i].token.length)
            SQE_TRY(write_default(arguments, &layout->fields[i], (void *)layout->defaults,
                                  list->defaults.items[i]));
    list->desc.defaults = layout->defaults;
    return SQECS_OK;
}

static void note_defaults_of_key(field_list *list, const sqe_layout *layout)
{
    for (uint32_t i = 0; i < list->key.count; i++) {
        const sqecs_field *field = sqe_layout_find(layout, list->key.names[i]);
        sqe_token given =
            field ? list->defaults.items[field - layout->fields].token : (sqe_token){0};
        if (given.length && !sqe_token_is(given, "NULL"))
            list->key.defaulted |= 1U << i;
    }
}

static sqecs_status read_field_list(sqe_arguments *arguments, field_list *list, sqe_layout *layout,
                                    sqe_component **component)
{
    while (!sqe_arguments_ended(arguments))
        SQE_TRY(take_argument(arguments, list));
    SQE_TRY(place_fields(arguments->world, list));
    SQE_TRY(write_defaults(arguments, list, layout));
    if (list->desc.kind == SQECS_KIND_GRID)
        return sqe_grid_create(arguments->world, &list->desc, list->axes, component);
    note_defaults_of_key(list, layout);
    return list->desc.kind == SQECS_KIND_RELATION
               ? sqe_relation_create(arguments->world, &list->desc, &list->key, component)
               : sqe_component_create(arguments->world, &list->desc, component);
}

sqecs_status sqe_fields_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                              sqe_component **component)
{
    sqe_memory *memory = &arguments->world->memory;
    field_list list = {.desc = {.name = name, .kind = kind}};
    sqe_layout layout = {0};
    sqecs_status status = read_field_list(arguments, &list, &layout, component);
    sqe_layout_free(memory, &layout);
    sqe_free(memory, list.defaults.items);
    sqe_free(memory, list.fields.items);
    return status;
}
