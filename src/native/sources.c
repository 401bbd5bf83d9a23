/* Which table a name means, and the columns that its virtual table has. */
#include "native/graph.h"
#include "native/syntax.h"

#include "base/text.h"
#include "world/events.h"

#include <stdio.h>

static void add_key_column(sqe_compiler *compiler, sqe_relation *source)
{
    sqe_attribute key = {.kind = SQE_ATTRIBUTE_KEY, .name = "entity"};
    SQE_APPEND(compiler, &source->columns, key);
}

static const char *part_column_name(sqe_compiler *compiler, const char *part, const char *field)
{
    size_t size = strlen(part) + strlen(field) + 2;
    char *name = sqe_compiler_scratch(compiler, size);
    if (name)
        (void)snprintf(name, size, "%s_%s", part, field);
    return name;
}

static void add_field_columns(sqe_compiler *compiler, sqe_relation *source,
                              sqe_component *component, const sqe_table *table)
{
    if (component)
        SQE_APPEND(compiler, &compiler->reads, component);
    bool is_part = component && source->component && source->component != component;
    for (uint32_t i = 0; i < table->layout->field_count; i++) {
        const sqecs_field *field = &table->layout->fields[i];
        sqe_attribute column = {
            .kind = SQE_ATTRIBUTE_FIELD,
            .name =
                is_part ? part_column_name(compiler, component->name, field->name) : field->name,
            .component = component,
            .table = table,
            .field = field};
        SQE_APPEND(compiler, &source->columns, column);
    }
}

static void open_entities(sqe_compiler *compiler, sqe_relation *source)
{
    sqecs_world *world = compiler->world;
    source->kind = SQE_SOURCE_ENTITIES;
    source->table = &world->alive;
    add_key_column(compiler, source);
    add_field_columns(compiler, source, world->names, &world->names->rows);
    add_field_columns(compiler, source, world->parents, &world->parents->rows);
    sqe_attribute enabled = {.kind = SQE_ATTRIBUTE_ENABLED, .name = "enabled"};
    SQE_APPEND(compiler, &source->columns, enabled);
}

static void open_component(sqe_compiler *compiler, sqe_relation *source, sqe_component *component)
{
    source->component = component;
    source->table = &component->rows;
    source->kind = sqe_component_is_keyed(component)     ? SQE_SOURCE_KEYED
                   : component->kind == SQECS_KIND_EVENT ? SQE_SOURCE_QUEUE
                                                         : SQE_SOURCE_SINGLETON;
    if (source->kind == SQE_SOURCE_KEYED)
        add_key_column(compiler, source);
    add_field_columns(compiler, source, component, &component->rows);
    for (size_t i = 0; i < component->parts.count; i++) {
        sqe_component *part = component->parts.items[i].component;
        add_field_columns(compiler, source, part, &part->rows);
    }
    if (source->kind == SQE_SOURCE_QUEUE) {
        sqe_attribute tick = {.kind = SQE_ATTRIBUTE_FIELD,
                              .name = "tick",
                              .table = &component->stamps,
                              .field = sqe_layout_find(&sqe_event_stamp_layout, "tick"),
                              .hidden = true};
        SQE_APPEND(compiler, &source->columns, tick);
    }
}

/* ---- Table-valued functions ---- */

static const sqecs_field listed_id_fields[] = {
    {"entity", SQECS_ENTITY, 0, sizeof(sqecs_entity), 0}};
static const sqe_layout listed_id_layout = SQE_LAYOUT(sqecs_entity, listed_id_fields, 0);

static const sqecs_field listed_overlap_fields[] = {
    SQECS_FIELD(sqecs_overlap, a, SQECS_ENTITY),
    SQECS_FIELD(sqecs_overlap, b, SQECS_ENTITY),
    SQECS_FIELD(sqecs_overlap, distance, SQECS_FLOAT64),
};
static const sqe_layout listed_overlap_layout = SQE_LAYOUT(sqecs_overlap, listed_overlap_fields, 0);

static const sqecs_field listed_neighbour_fields[] = {
    SQECS_FIELD(sqecs_neighbour, entity, SQECS_ENTITY),
    SQECS_FIELD(sqecs_neighbour, distance, SQECS_FLOAT64),
};
static const sqe_layout listed_neighbour_layout =
    SQE_LAYOUT(sqecs_neighbour, listed_neighbour_fields, 0);

typedef struct listed_function {
    const char *name;
    sqe_feed_kind kind;
    sqecs_change change;
    const sqe_layout *layout; /* a tag, if the rows are live entities */
} listed_function;

static const listed_function listed_functions[] = {
    {"ecs_added", SQE_FEED_CHANGES, SQECS_ADDED, &sqe_tag_layout},
    {"ecs_changed", SQE_FEED_CHANGES, SQECS_CHANGED, &sqe_tag_layout},
    {"ecs_removed", SQE_FEED_CHANGES, SQECS_REMOVED, &listed_id_layout},
    {"ecs_overlaps", SQE_FEED_OVERLAPS, SQECS_ADDED, &listed_overlap_layout},
    {"ecs_nearest", SQE_FEED_NEAREST, SQECS_ADDED, &listed_neighbour_layout},
};

/* The component that an argument names, if it is one that the function takes. */
static sqe_component *listed_argument(const sqe_compiler *compiler, const listed_function *function,
                                      const sqe_expr *argument)
{
    if (argument->kind != SQE_EXPR_LITERAL || argument->value.type != SQE_VALUE_TEXT)
        return NULL;
    sqe_component *component = sqe_catalog_find(compiler->world, argument->value.bytes);
    bool fits = component && (function->kind != SQE_FEED_CHANGES
                                  ? component->kind == SQECS_KIND_SPATIAL
                                  : component->tracked && sqe_component_is_keyed(component));
    return fits ? component : NULL;
}

static void open_nearest(sqe_compiler *compiler, sqe_relation *source)
{
    sqe_feed *feed = source->feed;
    const sqe_exprs *args = &source->args;
    if (args->count != 2 + sqe_spatial_definition_of(feed->component)->dimensions ||
        args->items[1]->kind != SQE_EXPR_LITERAL ||
        !sqe_value_equals(args->items[1]->value, sqe_integer(1)))
        SQE_DECLINE(compiler, "ecs_nearest is compiled for one neighbour");
    source->kind = SQE_SOURCE_NEAREST;
    feed->nearest = sqe_compiler_keep(compiler, SQE_MOST_BATCH_ROWS * sizeof *feed->nearest);
    compiler->plan->searches = true;
}

static void open_feed(sqe_compiler *compiler, sqe_relation *source, const listed_function *function)
{
    const sqe_exprs *args = &source->args;
    sqe_component *first = args->count ? listed_argument(compiler, function, args->items[0]) : NULL;
    bool has_two = first && function->kind == SQE_FEED_OVERLAPS && args->count == 2;
    sqe_component *last = has_two ? listed_argument(compiler, function, args->items[1]) : first;
    if (!last || (function->kind != SQE_FEED_NEAREST && args->count != 1U + has_two))
        SQE_DECLINE(compiler, "%s is compiled only with a table's name in quotes as its argument",
                    function->name);
    sqe_feed *feed = sqe_plan_add_feed(compiler, function->kind);
    if (compiler->stopped)
        return;
    source->feed = feed;
    feed->component = first;
    feed->other = has_two ? last : NULL;
    feed->change = function->change;
    sqe_table_init(&feed->rows, &compiler->world->store, function->layout, SQE_DERIVED);
    source->table = &feed->rows;
    source->kind = function->layout->size ? SQE_SOURCE_QUEUE : SQE_SOURCE_KEYED;
    if (function->kind == SQE_FEED_NEAREST)
        open_nearest(compiler, source);
    if (source->kind == SQE_SOURCE_KEYED)
        add_key_column(compiler, source);
    add_field_columns(compiler, source, NULL, &feed->rows);
}

void sqe_source_open(sqe_compiler *compiler, sqe_relation *source)
{
    const sqe_native_host *host = compiler->host;
    const listed_function *function = NULL;
    for (size_t i = 0; i < SQE_COUNT_OF(listed_functions); i++)
        if (sqe_name_equals(source->name, listed_functions[i].name))
            function = &listed_functions[i];
    sqe_component *component = sqe_catalog_find(compiler->world, source->name);
    bool is_entities = sqe_name_equals(source->name, "ecs_entities");
    if (component && component->kind != SQECS_KIND_SPATIAL && !source->is_call &&
        host->means_component(host->context, component))
        open_component(compiler, source, component);
    else if (is_entities && !source->is_call && host->table_is_stock(host->context, source->name))
        open_entities(compiler, source);
    else if (function && host->table_is_stock(host->context, source->name))
        open_feed(compiler, source, function);
    else
        SQE_DECLINE(compiler,
                    "it uses %s; components, templates, singletons, events, ecs_entities, "
                    "ecs_overlaps, ecs_nearest and the change tables are compiled",
                    source->name);
}

void sqe_source_open_values(sqe_compiler *compiler, sqe_relation *source)
{
    source->kind = SQE_SOURCE_VALUES;
    for (size_t i = 0; i < source->rows.items->count; i++) {
        char *name = sqe_compiler_scratch(compiler, 32);
        if (name)
            (void)snprintf(name, 32, "column%u", (unsigned)i + 1);
        sqe_attribute column = {.kind = SQE_ATTRIBUTE_RESULT, .name = name};
        SQE_APPEND(compiler, &source->columns, column);
    }
}

const sqe_attribute *sqe_source_column(const sqe_relation *source, const char *name)
{
    for (size_t i = 0; i < source->columns.count; i++) {
        const sqe_attribute *column = &source->columns.items[i];
        if (column->name && sqe_name_equals(column->name, name))
            return column;
    }
    return NULL;
}
