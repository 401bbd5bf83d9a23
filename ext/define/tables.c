/* Creating and altering the world's tables, all in one go, so that their changes may depend on each
 * other. As in ecs_alter, the tables that change and those that use them are dropped and declared
 * again, and each new table is filled from the old one. */
#include "define/defining.h"

#include "base/text.h"
#include "schedule/schedule.h"
#include "schema/alter.h"
#include "schema/schema.h"
#include "world/catalog.h"
#include "world/references.h"

/* What happens to one table of the catalog. */
typedef struct table_plan {
    sqe_component *old;         /* held; NULL if the table stays as it is */
    bool is_new;                /* `old` only reserves an id */
    char *old_declaration;      /* as rendered */
    sqe_definition *definition; /* NULL if the text doesn't name the table */
    const char *statement;      /* the statement that a failure is blamed on */
} table_plan;

typedef struct table_changes {
    sqe_defining *work;
    sqecs_world *world;
    table_plan *plans;        /* by id */
    sqe_component **replaced; /* the old tables, each after those that it uses */
    size_t replaced_count;
} table_changes;

/* Compares the declarations as they are rendered, so that the way they were typed doesn't matter.
 * One that doesn't parse differs, as it may rely on changes that are yet to be made. */
static sqecs_status compare_table(sqe_defining *work, const table_plan *plan, bool *differs)
{
    const sqe_definition *definition = plan->definition;
    sqe_component *parsed = NULL;
    char *declaration = NULL;
    sqecs_status status = sqe_schema_parse(work->connection, definition->name,
                                           definition->table_kind, definition->arguments, &parsed);
    if (status == SQECS_OK)
        status = sqe_schema_text(&work->world->error, parsed, NULL, &declaration);
    *differs = status != SQECS_OK || strcmp(declaration, plan->old_declaration) != 0;
    sqlite3_free(declaration);
    sqe_component_release(work->world, parsed);
    return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
}

/* A tag stands in for a new table until its turn. Otherwise the new table might take the id of a
 * dropped one, whose C handle would then be lost. */
static sqecs_status plan_new_table(table_changes *changes, sqe_definition *definition)
{
    sqe_component *tag = NULL;
    SQE_TRY(sqe_component_create(changes->world, &(sqecs_component_desc){.name = definition->name},
                                 &tag));
    SQE_TRY(sqe_catalog_register(changes->world, tag));
    changes->plans[tag->id] =
        (table_plan){sqe_component_hold(tag), true, NULL, definition, definition->head.text};
    return SQECS_OK;
}

static sqecs_status plan_named_table(table_changes *changes, sqe_definition *definition)
{
    sqecs_world *world = changes->world;
    sqe_component *table = sqe_catalog_find(world, definition->name);
    if (!sqe_name_equals(definition->schema, "main"))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s.%s: a connection has one world, whose tables are in main",
                          definition->schema, definition->name);
    if (!table)
        return plan_new_table(changes, definition);
    if (table->kind != definition->table_kind)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "%s is of the kind %s in the world, but %s in the text: drop it first, "
                          "or choose another name",
                          table->name, sqe_kind_name(table->kind),
                          sqe_kind_name(definition->table_kind));
    table_plan *plan = &changes->plans[table->id];
    bool differs = false;
    *plan = (table_plan){.definition = definition, .statement = definition->head.text};
    SQE_TRY(sqe_schema_text(&world->error, table, NULL, &plan->old_declaration));
    SQE_TRY(compare_table(changes->work, plan, &differs));
    plan->old = differs ? sqe_component_hold(table) : NULL;
    return SQECS_OK;
}

/* Plans to replace the table too, if one of its parts is replaced. */
static sqecs_status follow_replaced_parts(table_changes *changes, sqe_component *table)
{
    table_plan *plan = &changes->plans[table->id];
    for (size_t i = 0; !plan->old && i < table->parts.count; i++) {
        const table_plan *part = &changes->plans[table->parts.items[i].component->id];
        plan->old = part->old ? sqe_component_hold(table) : NULL;
        plan->statement = plan->definition ? plan->statement : part->statement;
    }
    if (!plan->old || plan->definition)
        return SQECS_OK;
    return sqe_schema_text(&changes->world->error, table, NULL, &plan->old_declaration);
}

static sqecs_status plan_tables(table_changes *changes)
{
    sqe_defining *work = changes->work;
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (definition->kind == SQE_DEFINES_TABLE)
            SQE_TRY(plan_named_table(changes, definition));
    }
    size_t count = 0;
    SQE_EACH_COMPONENT (table, changes->world)
        changes->replaced[count++] = table;
    sqe_sort_for_declaring(changes->replaced, count);
    for (size_t i = 0; i < count; i++) {
        sqe_component *table = changes->replaced[i];
        SQE_TRY(follow_replaced_parts(changes, table));
        if (changes->plans[table->id].old)
            changes->replaced[changes->replaced_count++] = table;
    }
    return SQECS_OK;
}

static sqecs_status declare_new_table(const table_changes *changes, const table_plan *plan)
{
    const sqe_definition *definition = plan->definition;
    sqe_component *table = NULL;
    SQE_TRY(sqe_schema_parse(changes->work->connection, definition->name, definition->table_kind,
                             definition->arguments, &table));
    return sqe_catalog_replace(changes->world, table, plan->old, false);
}

static sqecs_status declare_named_table(const table_changes *changes, const table_plan *plan)
{
    sqe_defining *work = changes->work;
    sqecs_world *world = changes->world;
    sqe_definition *definition = plan->definition;
    sqe_defining_enter(work, definition);
    definition->is_counted = plan->is_new;
    if (plan->is_new)
        return declare_new_table(changes, plan);
    sqecs_status status = sqe_table_redeclare(work->connection, plan->old, definition->arguments,
                                              work->request->drop_unknown);
    if (status == SQECS_NOT_FOUND && plan->old->kind == SQECS_KIND_TEMPLATE)
        status =
            SQE_REFUSE(world, status, "%s (a template comes after what it lists, with no cycle)",
                       world->error.message);
    if (status != SQECS_OK)
        return SQE_EXPLAIN(world, status, "cannot alter %s", plan->old->name);
    char *declaration = NULL;
    SQE_TRY(sqe_schema_text(&world->error, sqe_catalog_find(world, definition->name), NULL,
                            &declaration));
    definition->is_counted =
        !sqe_sql_is_equivalent(sqe_excerpt_of(declaration), sqe_excerpt_of(plan->old_declaration));
    sqlite3_free(declaration);
    return SQECS_OK;
}

static bool parts_are_declared(const sqecs_world *world, const sqe_component *old)
{
    for (size_t i = 0; i < old->parts.count; i++)
        if (!sqe_catalog_find(world, old->parts.items[i].component->name))
            return false;
    return true;
}

/* Declares again the templates and indexes that the text doesn't name, as soon as their parts are
 * back, because the text's next table may list them. */
static sqecs_status declare_unnamed_tables(const table_changes *changes)
{
    sqe_defining *work = changes->work;
    sqecs_world *world = changes->world;
    for (size_t i = 0; i < changes->replaced_count; i++) {
        const sqe_component *old = changes->replaced[i];
        const table_plan *plan = &changes->plans[old->id];
        if (plan->definition || sqe_catalog_find(world, old->name) ||
            !parts_are_declared(world, old))
            continue;
        work->statement = plan->statement;
        sqecs_status status = sqe_table_redeclare(work->connection, old, plan->old_declaration,
                                                  work->request->drop_unknown);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status,
                               "the %s %s would not fit, so change it in the text, or drop it",
                               old->spawner ? "template" : "spatial index", old->name);
    }
    return SQECS_OK;
}

static const table_plan *plan_of(const table_changes *changes, const sqe_definition *definition)
{
    for (size_t i = 0; i < changes->replaced_count; i++)
        if (changes->plans[changes->replaced[i]->id].definition == definition)
            return &changes->plans[changes->replaced[i]->id];
    return NULL;
}

static sqecs_status replace_catalog_tables(const table_changes *changes)
{
    SQE_TRY(sqe_references_repair(changes->world));
    for (size_t i = changes->replaced_count; i-- > 0;)
        SQE_TRY(sqe_catalog_drop(changes->world, changes->replaced[i]));
    SQE_EACH_DEFINITION (definition, changes->work) {
        const table_plan *plan = plan_of(changes, definition);
        if (!plan)
            continue;
        SQE_TRY(declare_named_table(changes, plan));
        SQE_TRY(declare_unnamed_tables(changes));
    }
    return SQECS_OK;
}

static sqecs_status replace_sql_tables(const table_changes *changes)
{
    sqe_defining *work = changes->work;
    for (size_t i = 0; i < changes->replaced_count; i++) {
        sqe_component *old = changes->replaced[i];
        const table_plan *plan = &changes->plans[old->id];
        work->statement = plan->statement;
        work->has_changed_schema = true;
        if (!plan->is_new)
            SQE_TRY(sqe_schema_drop_table(work->connection, old));
        SQE_TRY(
            sqe_schema_create_table(work->connection, sqe_catalog_find(work->world, old->name)));
    }
    return SQECS_OK;
}

sqecs_status sqe_defining_tables(sqe_defining *work)
{
    size_t most = work->world->catalog->end + work->definitions.count;
    table_changes changes = {.work = work, .world = work->world};
    changes.plans = sqe_arena_alloc(&work->arena, most * sizeof *changes.plans);
    changes.replaced = sqe_arena_alloc(&work->arena, most * sizeof(sqe_component *));
    if (!changes.plans || !changes.replaced)
        return SQECS_NOMEM;
    sqecs_status status = plan_tables(&changes);
    if (status == SQECS_OK)
        status = replace_catalog_tables(&changes);
    if (status == SQECS_OK)
        status = replace_sql_tables(&changes);
    for (size_t id = 0; id < most; id++) {
        sqe_component_release(work->world, changes.plans[id].old);
        sqlite3_free(changes.plans[id].old_declaration);
    }
    return status;
}
