/* Parsing and rendering USING template(component[(field = literal, ...)], ...). */
#include "world/template.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/rows.h"

static sqecs_status take_override(sqe_arguments *arguments, sqe_part *part)
{
    sqecs_world *world = arguments->world;
    const sqecs_field *field = NULL;
    sqlite3_stmt *holder = NULL;
    sqe_declared_literal literal;
    sqe_value value;
    SQE_TRY(sqe_arguments_field(arguments, part->component, &field));
    SQE_TRY(sqe_arguments_expect(arguments, "="));
    SQE_TRY(sqe_arguments_literal(arguments, &literal));
    sqecs_status status =
        sqe_declared_literal_value(arguments->connection, literal, field->type, &value, &holder);
    if (status == SQECS_OK && value.type == SQE_VALUE_NULL && !sqe_type_is_nullable(field->type))
        value = sqe_field_read(field, part->component->layout.defaults);
    if (status == SQECS_OK && (value.type != SQE_VALUE_NULL || sqe_type_is_nullable(field->type)))
        status = sqe_template_override(world, part, field, value);
    sqlite3_finalize(holder);
    return status;
}

static sqecs_status take_part(sqe_arguments *arguments, sqe_component *new_template)
{
    sqe_lexer *lexer = &arguments->lexer;
    sqe_component *listed = NULL;
    SQE_TRY(sqe_arguments_component(arguments, &listed));
    SQE_TRY(sqe_template_include(arguments->world, new_template, listed));
    if (!sqe_lexer_accept(lexer, "("))
        return SQECS_OK;
    if (listed->kind == SQECS_KIND_TEMPLATE && !sqe_token_is(lexer->token, ")"))
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "%s is a template: list it alone, then the component with the new "
                          "values, as in template(%s, position(x = 1))",
                          listed->name, listed->name);
    while (!sqe_lexer_accept(lexer, ")")) {
        SQE_TRY(take_override(arguments, sqe_component_find_part(new_template, listed)));
        if (!sqe_lexer_accept(lexer, ",") && !sqe_token_is(lexer->token, ")"))
            return sqe_arguments_unexpected(arguments, "a comma or a closing bracket");
    }
    return SQECS_OK;
}

sqecs_status sqe_template_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                                sqe_component **component)
{
    SQE_TRY(sqe_component_create(arguments->world,
                                 &(sqecs_component_desc){.name = name, .kind = kind}, component));
    while (!sqe_arguments_ended(arguments)) {
        SQE_TRY(take_part(arguments, *component));
        SQE_TRY(sqe_arguments_next(arguments));
    }
    return SQECS_OK;
}

static void render_part(sqlite3_str *text, const sqe_part *part, const sqecs_view *view)
{
    const sqe_layout *layout = &part->component->layout;
    bool opened = false;
    sqlite3_str_appendf(text, "\"%w\"", sqe_schema_name(view, part->component));
    for (uint32_t i = 0; i < layout->field_count; i++) {
        if (!part->overridden[i])
            continue;
        sqlite3_str_appendf(text, "%s\"%w\" = ", opened ? ", " : "(", layout->fields[i].name);
        sqe_field_append(text, &layout->fields[i], part->values);
        opened = true;
    }
    if (opened)
        sqlite3_str_appendall(text, ")");
}

/* Including a template overwrites the values of the parts before it. So the parts up to the last
 * included template are first listed by name alone, and then again with their values. */
void sqe_template_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view)
{
    const sqe_part *parts = component->parts.items;
    size_t through_last_template = 0;
    for (size_t i = 0; i < component->parts.count; i++)
        if (parts[i].component->kind == SQECS_KIND_TEMPLATE)
            through_last_template = i + 1;
    for (size_t i = 0; i < through_last_template; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i ? ", " : "",
                            sqe_schema_name(view, parts[i].component));
    bool first = through_last_template == 0;
    for (size_t i = 0; i < component->parts.count; i++) {
        if (i < through_last_template && parts[i].component->layout.field_count == 0)
            continue;
        sqlite3_str_appendall(text, first ? "" : ", ");
        render_part(text, &parts[i], view);
        first = false;
    }
}
