/* Resolving a table's name, and listing its columns. */
#include "native/bind/binder.h"

#include "base/text.h"
#include "world/catalog.h"
#include "world/columns.h"
#include "world/entity.h"
#include "world/events.h"

void sqe_relation_add_column(sqe_compiler *compiler, sqe_relation *relation, const char *name,
                             sqe_affinity affinity)
{
    sqe_attribute column = {.kind = SQE_ATTRIBUTE_RESULT, .name = name, .affinity = affinity};
    SQE_APPEND(compiler, &relation->columns, column);
}

static sqe_attribute attribute_of_column(sqe_compiler *compiler, const sqe_relation *relation,
                                         const sqe_sql_column *column)
{
    sqe_attribute attribute = {
        .kind = SQE_ATTRIBUTE_FIELD,
        .name = column->prefix
                    ? sqe_compiler_format(compiler, "%s_%s", column->prefix, column->name)
                    : column->name,
        .affinity = sqe_affinity_of_type(column->type),
        .component = column->component,
        .field = column->field,
        .hidden = column->hidden};
    switch (column->role) {
    case SQE_COLUMN_FIELD:
        attribute.table = &column->component->rows;
        break;
    case SQE_COLUMN_TICK:
        attribute.table = &relation->component->stamps;
        attribute.field = sqe_layout_find(&sqe_event_stamp_layout, column->name);
        break;
    case SQE_COLUMN_AXIS:
        attribute.kind = SQE_ATTRIBUTE_AXIS;
        break;
    case SQE_COLUMN_KEY:
        attribute.kind = SQE_ATTRIBUTE_KEY;
        break;
    case SQE_COLUMN_ENABLED:
        attribute.kind = SQE_ATTRIBUTE_ENABLED;
        break;
    }
    return attribute;
}

/* Adds the relation's columns, and records that the statement reads the components behind them. */
static void add_world_columns(sqe_binder *binder, sqe_relation *relation)
{
    sqe_compiler *compiler = binder->compiler;
    sqe_component *component = relation->component;
    if (component)
        SQE_APPEND(compiler, &binder->statement->reads, component);
    sqe_component *source = NULL;
    for (size_t i = 0; (source = sqe_column_source_at(compiler->world, component, i)); i++)
        if (source != component)
            SQE_APPEND(compiler, &binder->statement->reads, source);
    sqe_sql_columns columns = {0};
    sqe_compiler_check(compiler, sqe_columns_list(compiler->world, component, &columns));
    for (size_t i = 0; i < columns.count; i++) {
        sqe_attribute attribute = attribute_of_column(compiler, relation, &columns.items[i]);
        SQE_APPEND(compiler, &relation->columns, attribute);
        if (attribute.hidden && attribute.component)
            SQE_APPEND(compiler, &binder->statement->reads, attribute.component);
    }
    sqe_free(&compiler->world->memory, columns.items);
}

static void open_entities(sqe_binder *binder, sqe_relation *relation)
{
    relation->kind = SQE_RELATION_ENTITIES;
    relation->table = &binder->compiler->world->entities->alive;
    add_world_columns(binder, relation);
}

static void open_component(sqe_binder *binder, sqe_relation *relation, sqe_component *component)
{
    static const sqe_relation_kind kinds[] = {[SQECS_KIND_COMPONENT] = SQE_RELATION_KEYED,
                                              [SQECS_KIND_SINGLETON] = SQE_RELATION_SINGLETON,
                                              [SQECS_KIND_EVENT] = SQE_RELATION_EVENTS,
                                              [SQECS_KIND_TEMPLATE] = SQE_RELATION_KEYED,
                                              [SQECS_KIND_RELATION] = SQE_RELATION_TUPLES,
                                              [SQECS_KIND_GRID] = SQE_RELATION_GRID};
    relation->component = component;
    relation->table = &component->rows;
    relation->kind = kinds[component->kind];
    add_world_columns(binder, relation);
}

static void open_host_table(sqe_binder *binder, sqe_relation *relation,
                            const sqe_resolved_table *resolved)
{
    relation->kind = SQE_RELATION_HOST;
    for (size_t i = 0; i < resolved->column_count; i++) {
        sqe_host_column given = resolved->columns[i];
        sqe_attribute column = {.kind = SQE_ATTRIBUTE_RESULT,
                                .name = given.name,
                                .affinity = given.affinity,
                                .traits = relation->is_call ? SQE_HAS_JSON : 0U,
                                .hidden = given.hidden,
                                .collated = given.collated};
        SQE_APPEND(binder->compiler, &relation->columns, column);
    }
}

/* Returns false for a table of this extension that is read through SQLite, like a host table. */
static bool open_world_table(sqe_binder *binder, sqe_relation *relation)
{
    sqe_component *component = sqe_catalog_find(binder->compiler->world, relation->name);
    if (relation->is_call && (component || sqe_name_equals(relation->name, "ecs_entities")))
        SQE_DECLINE(binder->compiler, "%s is not compiled with arguments; use WHERE",
                    relation->name);
    if (component && component->kind != SQECS_KIND_SPATIAL)
        open_component(binder, relation, component);
    else if (sqe_name_equals(relation->name, "ecs_entities"))
        open_entities(binder, relation);
    else if (!sqe_relation_open_function(binder, relation, false))
        return false;
    return true;
}

void sqe_relation_open(sqe_binder *binder, sqe_relation *relation, sqe_resolved_table *resolved,
                       sqe_names *labels)
{
    sqe_compiler *compiler = binder->compiler;
    const char *schema = relation->schema ? relation->schema : binder->view_schema;
    if (!SQE_CALL_HOST(compiler, find_table, schema, relation->name, &compiler->scratch, resolved))
        return;
    relation->sql = sqe_compiler_format(
        compiler, "%s.%s",
        sqe_compiler_quote(compiler, resolved->schema ? resolved->schema : "main"),
        sqe_compiler_quote(compiler, relation->name));
    bool is_native = true;
    if (resolved->owner == SQE_OWNER_VIEW && relation->is_target)
        SQE_DECLINE(compiler, "it writes to the view %s, whose triggers SQLite runs",
                    relation->name);
    else if (resolved->owner == SQE_OWNER_VIEW)
        relation->select = sqe_parse_view(compiler, resolved->definition, labels);
    else if (resolved->owner == SQE_OWNER_WORLD)
        is_native = open_world_table(binder, relation);
    else
        is_native = !resolved->schema && sqe_relation_open_function(binder, relation, true);
    if (!is_native && resolved->owner == SQE_OWNER_WORLD &&
        (binder->statement->kind == SQE_INSERT || relation->is_target))
        SQE_DECLINE(compiler, "%s is compiled only where UPDATE, DELETE or a query reads it",
                    relation->name);
    if (is_native)
        SQE_APPEND(compiler, &binder->authorized, relation);
    else
        open_host_table(binder, relation, resolved);
    binder->world_mentions += is_native && resolved->owner != SQE_OWNER_VIEW;
}

sqe_attribute *sqe_relation_column(const sqe_relation *relation, const char *name)
{
    for (size_t i = 0; i < relation->columns.count; i++) {
        sqe_attribute *column = &relation->columns.items[i];
        if (column->name && sqe_name_equals(column->name, name))
            return column;
    }
    return NULL;
}
