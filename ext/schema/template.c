/* Parsing and rendering USING template(component[(field = literal, ...)], ...). */
#include "world/template.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/rows.h"

static sqecs_status take_override(sqe_arguments *arguments, sqe_component *new_template,
                                  const sqe_component *listed)
{
    sqecs_world *world = arguments->world;
    const sqecs_field *field = NULL;
    sqlite3_stmt *holder = NULL;
    sqe_declared_literal literal;
    sqe_value value;
    SQE_TRY(sqe_arguments_field(arguments, listed, &field));
    SQE_TRY(sqe_arguments_expect(arguments, "="));
    SQE_TRY(sqe_arguments_literal(arguments, &literal));
    sqecs_status status =
        sqe_declared_literal_value(arguments->connection, literal, field->type, &value, &holder);
    if (status == SQECS_OK)
        status = value.type == SQE_VALUE_NULL && !sqe_type_is_nullable(field->type)
                     ? sqe_template_reset(world, new_template, field)
                     : sqe_template_override(world, new_template, field, value);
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
        SQE_TRY(take_override(arguments, new_template, listed));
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

static void render_listing(sqlite3_str *text, const sqe_listing *listing, const sqecs_view *view)
{
    const sqe_layout *layout = &listing->component->layout;
    bool opened = false;
    sqlite3_str_appendf(text, "\"%w\"", sqe_schema_name(view, listing->component));
    for (uint32_t i = 0; listing->overrides && i < layout->field_count; i++) {
        if (listing->overrides[i] == SQE_OVERRIDE_NONE)
            continue;
        sqlite3_str_appendf(text, "%s\"%w\" = ", opened ? ", " : "(", layout->fields[i].name);
        if (listing->overrides[i] == SQE_OVERRIDE_VALUE)
            sqe_field_append(text, &layout->fields[i], listing->values);
        else
            sqlite3_str_appendall(text, "NULL");
        opened = true;
    }
    if (opened)
        sqlite3_str_appendall(text, ")");
}

/* Writes the template as it was declared, without what it inherits. So the text still holds when a
 * template that it lists is altered. */
void sqe_template_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view)
{
    const sqe_listing *listing = NULL;
    for (size_t i = 0; (listing = sqe_template_listing(component, i)); i++) {
        sqlite3_str_appendall(text, i ? ", " : "");
        render_listing(text, listing, view);
    }
}

/* Returns the first table that `kind` lists which is `wanted` or includes it, or NULL. */
static const sqe_component *listed_leading_to(const sqe_component *kind,
                                              const sqe_component *wanted)
{
    const sqe_listing *listing = NULL;
    for (size_t i = 0; (listing = sqe_template_listing(kind, i)); i++)
        if (listing->component == wanted || sqe_component_find_part(listing->component, wanted))
            return listing->component;
    return NULL;
}

sqecs_status sqe_template_require_no_cycle(sqe_connection *connection, const sqe_component *altered,
                                           const char *declaration)
{
    sqecs_world *world = connection->world;
    sqe_component *parsed = NULL;
    SQE_TRY(sqe_schema_parse(connection, altered->name, altered->kind, declaration, &parsed));
    const sqe_component *listed = listed_leading_to(parsed, altered);
    sqe_component_release(world, parsed);
    if (!listed)
        return SQECS_OK;
    if (listed == altered)
        return SQE_REFUSE(world, SQECS_INVALID, "listing itself would make a cycle");
    return SQE_REFUSE(world, SQECS_INVALID, "%s includes %s, so listing it would make a cycle",
                      listed->name, altered->name);
}
