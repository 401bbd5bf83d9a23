/* Parsing and rendering USING spatial(position(x, y[, z]) [, body(radius)] [, required...]). */
#include "spatial/spatial.h"
#include "schema/schema.h"

#define SPATIAL_EXAMPLE "as in spatial(position(x, y), body(radius))"

typedef SQE_ARRAY(sqecs_component) required_handles;

/* Parses the names after an opening bracket. `*count` counts them all, but only the first
 * `capacity` are stored. */
static sqecs_status parse_field_names(sqe_arguments *arguments, const char **names, size_t capacity,
                                      size_t *count)
{
    *count = 0;
    do {
        const char *name = NULL;
        SQE_TRY(sqe_arguments_name(arguments, "the name of a field", &name));
        if (*count < capacity)
            names[*count] = name;
        ++*count;
    } while (sqe_lexer_accept(&arguments->lexer, ","));
    return sqe_arguments_expect(arguments, ")");
}

static sqecs_status parse_spatial_position(sqe_arguments *arguments, sqecs_spatial_desc *desc)
{
    size_t count = 0;
    if (!sqe_arguments_ended(arguments)) {
        sqe_component *position = NULL;
        SQE_TRY(sqe_arguments_component(arguments, &position));
        desc->position = position->handle;
        if (sqe_lexer_accept(&arguments->lexer, "("))
            SQE_TRY(parse_field_names(arguments, desc->axes, SQE_MAX_AXES, &count));
    }
    if (count < 2 || count > SQE_MAX_AXES)
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "first comes a component with two or three axes, " SPATIAL_EXAMPLE);
    return sqe_arguments_next(arguments);
}

static sqecs_status parse_spatial_part(sqe_arguments *arguments, sqecs_spatial_desc *desc,
                                       required_handles *required)
{
    sqe_component *part = NULL;
    SQE_TRY(sqe_arguments_component(arguments, &part));
    if (sqe_lexer_accept(&arguments->lexer, "(")) {
        size_t count = 0;
        SQE_TRY(parse_field_names(arguments, &desc->radius, 1, &count));
        if (count > 1 || desc->body)
            return SQE_REFUSE(arguments->world, SQECS_INVALID,
                              "after the axes comes only one field, the radius, " SPATIAL_EXAMPLE);
        desc->body = part->handle;
    } else if (!SQE_PUSH(&arguments->world->memory, required, part->handle)) {
        return SQECS_NOMEM;
    }
    return sqe_arguments_next(arguments);
}

sqecs_status sqe_spatial_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                               sqe_component **component)
{
    (void)kind;
    *component = NULL;
    sqecs_world *world = arguments->world;
    sqecs_spatial_desc desc = {.name = name};
    required_handles required = {0};
    sqecs_status status = parse_spatial_position(arguments, &desc);
    while (status == SQECS_OK && !sqe_arguments_ended(arguments))
        status = parse_spatial_part(arguments, &desc, &required);
    desc.required = required.items;
    desc.required_count = required.count;
    if (status == SQECS_OK)
        status = sqe_spatial_create(world, &desc, component);
    sqe_free(&world->memory, required.items);
    return status;
}

void sqe_spatial_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view)
{
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(component);
    sqlite3_str_appendf(text, "\"%w\"(", sqe_schema_name(view, definition->position));
    for (uint32_t axis = 0; axis < definition->dimensions; axis++)
        sqlite3_str_appendf(text, "%s\"%w\"", axis ? ", " : "", definition->axes[axis]->name);
    sqlite3_str_appendall(text, ")");
    if (definition->body)
        sqlite3_str_appendf(text, ", \"%w\"(\"%w\")", sqe_schema_name(view, definition->body),
                            definition->radius->name);
    for (size_t i = definition->first_required; i < component->parts.count; i++)
        sqlite3_str_appendf(text, ", \"%w\"",
                            sqe_schema_name(view, component->parts.items[i].component));
}
