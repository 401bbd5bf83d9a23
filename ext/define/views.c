/* Creating and replacing the text's views and query tables, and creating the virtual tables of
 * other extensions.
 *
 * A view is stored in main, and so in the host database. One that the sandbox would refuse gets a
 * gate there, which is open on this connection, and shut when the file is opened again. A TEMP view
 * is created as such, and has a gated copy in main through which it is saved. */
#include "define/defining.h"

#include "base/text.h"
#include "connection/statements.h"
#include "sandbox/view_gate.h"
#include "schedule/sql_views.h"
#include "views/views.h"

static bool is_view_or_query(const sqe_definition *definition)
{
    return definition->kind == SQE_DEFINES_VIEW || definition->kind == SQE_DEFINES_QUERY;
}

static bool is_in_temp(const sqe_definition *definition)
{
    return sqe_name_equals(definition->schema, "temp");
}

/* How the view that a schema has compares with the text's. */
typedef struct view_comparison {
    bool exists;
    bool is_equivalent; /* it differs at most in spaces, comments and letter case */
    bool is_current;    /* it is exactly as ecs_define would leave it */
    bool is_the_hosts;  /* the name is taken by something that isn't a view of the world */
} view_comparison;

static sqecs_status compare_view_texts(sqe_defining *work, const sqe_definition *definition,
                                       const sqe_view_text *present, view_comparison *comparison)
{
    sqe_view_text wanted;
    if (!sqe_view_read_definition(definition->tail, &wanted))
        return SQECS_OK;
    char *old = sqe_view_write_definition(present, NULL);
    char *now = sqe_view_write_definition(&wanted, NULL);
    const sqe_sql_view *listed = sqe_sql_view_find(work->world, definition->name);
    sqecs_status status = old && now ? SQECS_OK : sqe_out_of_memory(&work->world->error);
    if (old && now) {
        comparison->is_equivalent = sqe_sql_is_equivalent(sqe_excerpt_of(old), sqe_excerpt_of(now));
        comparison->is_current = present->is_marked && strcmp(old, now) == 0 &&
                                 (!present->is_gated || (listed && listed->trusted));
    }
    sqlite3_free(old);
    sqlite3_free(now);
    return status;
}

static sqecs_status compare_view(sqe_defining *work, const sqe_definition *definition,
                                 const char *schema, view_comparison *comparison)
{
    sqe_schema_entry entry;
    SQE_TRY(sqe_schema_entry_read(work->connection, schema, definition->name, &entry));
    *comparison = (view_comparison){
        .exists = entry.is_view, .is_the_hosts = entry.sql && !sqe_schema_entry_is_worlds(&entry)};
    sqecs_status status =
        entry.is_view ? compare_view_texts(work, definition, &entry.view, comparison) : SQECS_OK;
    sqlite3_free(entry.sql);
    return status;
}

static sqecs_status create_as_written(sqe_defining *work, sqe_definition *definition)
{
    sqe_view_text view;
    work->has_changed_schema = definition->is_created = true;
    SQE_TRY(
        sqe_view_replace(work->connection, (sqe_view_change){definition->schema, definition->name,
                                                             definition->kind == SQE_DEFINES_QUERY,
                                                             definition->tail, &work->fault}));
    if (sqe_view_read_definition(definition->tail, &view))
        return SQECS_OK;
    return SQE_REFUSE(work->world, SQECS_INVALID, "%s: write CREATE VIEW name [(columns)] AS ...",
                      definition->name);
}

static sqecs_status create_with_gate(sqe_defining *work, const sqe_definition *definition)
{
    sqe_view_text view;
    sqe_view_read_definition(definition->tail, &view);
    return sqe_view_replace_gated(work->connection, definition->name, &view);
}

/* SQLite refuses the copy of a view that names temp or an attached database, which is then not
 * saved. */
static sqecs_status copy_to_main(sqe_defining *work, const sqe_definition *definition)
{
    sqecs_status status = create_with_gate(work, definition);
    return status == SQECS_FAILED && work->world->error.host_code == SQLITE_ERROR ? SQECS_OK
                                                                                  : status;
}

/* Once anything has changed, the later views are created again too, as their columns may have. */
static sqecs_status define_view(sqe_defining *work, sqe_definition *definition)
{
    view_comparison in_main;
    view_comparison in_temp;
    bool is_temp = is_in_temp(definition);
    if (!is_temp && !sqe_name_equals(definition->schema, "main"))
        return SQE_REFUSE(work->world, SQECS_INVALID,
                          "%s.%s: a view of the world is in main or in temp", definition->schema,
                          definition->name);
    SQE_TRY(sqe_view_check_name(work->world, definition->name));
    SQE_TRY(compare_view(work, definition, "main", &in_main));
    SQE_TRY(compare_view(work, definition, "temp", &in_temp));
    if (sqe_sql_is_confined(work->world) && (in_main.is_the_hosts || in_temp.exists))
        return SQE_REFUSE(work->world, SQECS_CONSTRAINT, "the name %s is the program's own",
                          definition->name);
    bool leaves_temp = !is_temp && in_temp.exists && !in_temp.is_the_hosts;
    definition->is_counted = !(is_temp && in_temp.exists ? in_temp : in_main).is_equivalent;
    if (!work->has_changed_schema && !leaves_temp && (is_temp ? in_temp : in_main).is_current)
        return SQECS_OK;
    if (leaves_temp)
        SQE_TRY(sqe_view_drop_if_worlds(work->connection, "temp", definition->name));
    SQE_TRY(create_as_written(work, definition));
    return is_temp && !in_main.is_the_hosts ? copy_to_main(work, definition) : SQECS_OK;
}

/* Only its own extension knows how to keep such a table's rows, so it is never altered. */
static sqecs_status define_foreign_table(sqe_defining *work, sqe_definition *definition)
{
    sqe_schema_entry entry;
    SQE_TRY(sqe_schema_entry_read(work->connection, definition->schema, definition->name, &entry));
    if (!entry.sql) {
        work->has_changed_schema = definition->is_counted = true;
        return sqe_statement_run_joined(work->connection,
                                        sqlite3_mprintf("CREATE VIRTUAL TABLE \"%w\".\"%w\" ",
                                                        definition->schema, definition->name),
                                        definition->tail, &work->fault);
    }
    const char *present = sqe_text_after_created_name(entry.sql);
    bool is_same = present && sqe_sql_is_equivalent(sqe_excerpt_of(present), definition->tail);
    sqlite3_free(entry.sql);
    if (is_same)
        return SQECS_OK;
    return SQE_REFUSE(work->world, SQECS_CONSTRAINT,
                      "%s already exists with another declaration, and only the world's tables can "
                      "be altered: check the module's name, or drop the table first",
                      definition->name);
}

static sqecs_status trust_view(sqecs_world *world, const char *name)
{
    const sqe_sql_view *listed = sqe_sql_view_find(world, name);
    if (!listed || listed->trusted)
        return SQECS_OK;
    return sqe_sql_view_put(
        world, &(sqe_sql_view){listed->name, listed->definition, .trusted = true}, NULL);
}

static sqecs_status gate_unless_harmless(sqe_defining *work, const sqe_definition *definition)
{
    sqecs_status status = sqe_view_require_harmless(work->connection, definition->name);
    return status == SQECS_OK || sqe_status_aborts_transaction(status)
               ? status
               : create_with_gate(work, definition);
}

/* A view that doesn't compile makes SQLite refuse every ALTER TABLE. */
static sqecs_status drop_copy_if_broken(sqe_connection *connection, const char *name)
{
    sqecs_status status = sqe_view_compile(connection, name);
    return status == SQECS_OK || sqe_status_aborts_transaction(status)
               ? status
               : sqe_view_drop_if_worlds(connection, "main", name);
}

/* A view may read a later one, so this waits until all exist. */
static sqecs_status secure_created_views(sqe_defining *work)
{
    SQE_TRY(sqe_views_refresh(work->connection));
    SQE_EACH_DEFINITION (definition, work)
        if (definition->is_created)
            SQE_TRY(trust_view(work->world, definition->name));
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (definition->is_created)
            SQE_TRY(is_in_temp(definition) ? drop_copy_if_broken(work->connection, definition->name)
                                           : gate_unless_harmless(work, definition));
    }
    return sqe_views_refresh(work->connection);
}

/* A page's views always get a gate, as those of a file do. */
static sqecs_status confine_created_views(sqe_defining *work)
{
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (definition->is_created)
            SQE_TRY(create_with_gate(work, definition));
    }
    SQE_TRY(sqe_views_refresh(work->connection));
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (definition->is_created)
            SQE_TRY(sqe_view_require_harmless(work->connection, definition->name));
    }
    return SQECS_OK;
}

sqecs_status sqe_defining_views(sqe_defining *work)
{
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (is_view_or_query(definition))
            SQE_TRY(define_view(work, definition));
        else if (definition->kind == SQE_DEFINES_FOREIGN_TABLE)
            SQE_TRY(define_foreign_table(work, definition));
    }
    return sqe_sql_is_confined(work->world) ? confine_created_views(work)
                                            : secure_created_views(work);
}
