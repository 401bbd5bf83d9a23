/* Parsing and rendering
 * USING spatial(position(x, y[, z]) [, body(radius)] [, required...] [, wrap=(size, ...)]). */
#include "spatial/spatial.h"
#include "base/number.h"
#include "base/text.h"
#include "schema/schema.h"

#include <math.h>

#define SPATIAL_EXAMPLE "as in spatial(position(x, y), body(radius))"
#define WRAP_EXAMPLE "as in wrap=(960, 600)"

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

static bool is_at_spatial_option(const sqe_arguments *arguments)
{
    sqe_lexer ahead = arguments->lexer;
    sqe_lexer_take(&ahead);
    return sqe_token_is(ahead.token, "=");
}

static sqecs_status parse_spatial_position(sqe_arguments *arguments, sqecs_spatial_desc *desc)
{
    size_t count = 0;
    if (!sqe_arguments_ended(arguments) && !is_at_spatial_option(arguments)) {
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

static sqecs_status parse_wrap_size(sqe_arguments *arguments, double *size)
{
    sqe_lexer ahead = arguments->lexer;
    if (!sqe_lexer_accept(&ahead, "-"))
        sqe_lexer_accept(&ahead, "+");
    if (ahead.token.kind != SQE_TOKEN_NUMBER)
        return sqe_arguments_unexpected(arguments, "a number, " WRAP_EXAMPLE);
    sqe_declared_literal literal;
    SQE_TRY(sqe_arguments_literal(arguments, &literal));
    sqlite3_stmt *holder = NULL;
    sqe_value value;
    sqecs_status status =
        sqe_declared_literal_value(arguments->connection, literal, SQECS_FLOAT64, &value, &holder);
    if (status == SQECS_OK)
        *size = value.type == SQE_VALUE_REAL ? value.real : (double)value.integer;
    sqlite3_finalize(holder);
    return status;
}

typedef struct wrap_option {
    bool is_given;
    double sizes[SQE_MAX_AXES];
} wrap_option;

static sqecs_status parse_wrap_sizes(sqe_arguments *arguments, size_t axes, double *sizes)
{
    if (!sqe_lexer_accept(&arguments->lexer, "("))
        return sqe_arguments_unexpected(arguments, "a size for each axis, " WRAP_EXAMPLE);
    size_t count = 0;
    do {
        SQE_TRY(parse_wrap_size(arguments, &sizes[SQE_MIN(count, axes - 1)]));
        count++;
    } while (sqe_lexer_accept(&arguments->lexer, ","));
    SQE_TRY(sqe_arguments_expect(arguments, ")"));
    if (count == axes)
        return SQECS_OK;
    return SQE_REFUSE(arguments->world, SQECS_INVALID,
                      "it needs %zu sizes, one for each axis, but has %zu; 0 leaves an axis flat",
                      axes, count);
}

static sqecs_status parse_spatial_option(sqe_arguments *arguments, size_t axes, wrap_option *wrap)
{
    const char *name = "";
    SQE_TRY(sqe_arguments_name(arguments, "the name of an option", &name));
    SQE_TRY(sqe_arguments_expect(arguments, "="));
    sqecs_world *world = arguments->world;
    sqecs_status status =
        !sqe_name_equals(name, "wrap")
            ? SQE_REFUSE(world, SQECS_INVALID, "a spatial index has only wrap, " WRAP_EXAMPLE)
        : wrap->is_given ? SQE_REFUSE(world, SQECS_INVALID, "it is given twice")
                         : parse_wrap_sizes(arguments, axes, wrap->sizes);
    wrap->is_given = true;
    return status == SQECS_OK ? sqe_arguments_next(arguments)
                              : SQE_EXPLAIN(world, status, "option %s", name);
}

sqecs_status sqe_spatial_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                               sqe_component **component)
{
    (void)kind;
    *component = NULL;
    sqecs_world *world = arguments->world;
    sqecs_spatial_desc desc = {.name = name};
    required_handles required = {0};
    wrap_option wrap = {0};
    sqecs_status status = parse_spatial_position(arguments, &desc);
    while (status == SQECS_OK && !sqe_arguments_ended(arguments))
        status = is_at_spatial_option(arguments)
                     ? parse_spatial_option(arguments, desc.axes[2] ? 3 : 2, &wrap)
                     : parse_spatial_part(arguments, &desc, &required);
    desc.required = required.items;
    desc.required_count = required.count;
    if (status == SQECS_OK)
        status = sqe_spatial_create(world, &desc, wrap.sizes, component);
    sqe_free(&world->memory, required.items);
    return status;
}

static void render_wrap(sqlite3_str *text, const sqe_spatial_definition *definition)
{
    for (uint32_t axis = 0; axis < definition->dimensions; axis++) {
        double period = definition->periods[axis];
        sqlite3_str_appendf(text, "%s%s", axis ? ", " : ", wrap=(",
                            sqe_numeral_of_double(period < INFINITY ? period : 0).text);
    }
    sqlite3_str_appendall(text, ")");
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
    if (definition->wraps)
        render_wrap(text, definition);
}
