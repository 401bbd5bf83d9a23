/* Writing the tables of a snapshot. This reads only the view and allocates only through SQLite, so
 * it can run on any thread. */
#include "schedule/schedule.h"
#include "schema/keys.h"
#include "schema/schema.h"
#include "snapshot/format.h"
#include "snapshot/keyed.h"
#include "snapshot/snapshot.h"
#include "sqlite/values.h"
#include "world/columns.h"
#include "world/primary_key.h"

#include <math.h>

enum {
    SMALLEST_SNAPSHOT_PAGE = 4096,
    LARGEST_SNAPSHOT_PAGE = 65536,
    SNAPSHOT_OWN_TABLES = 12
};

/* A table that is filled from a struct must list its columns in the order of the struct's
 * fields. */
static const char snapshot_schema[] =
    "CREATE TABLE ecs_saved_world(\n"
    "  tick INTEGER, time INTEGER, -- 705600000 to the second\n"
    "  seed INTEGER, run INTEGER, tick_run INTEGER);"
    "CREATE TABLE ecs_saved_components(name TEXT, kind TEXT DEFAULT 'component', "
    "declaration TEXT);"
    "CREATE TABLE ecs_saved_entities(\n"
    "  entity INTEGER PRIMARY KEY, name TEXT, parent INTEGER, enabled INTEGER DEFAULT 1);"
    "CREATE TABLE ecs_saved_free_slots(slot INTEGER PRIMARY KEY, generation INTEGER);"
    "CREATE TABLE ecs_saved_pages(page INTEGER PRIMARY KEY, template TEXT);"
    "CREATE TABLE ecs_saved_page_sets(page INTEGER PRIMARY KEY, components INTEGER);"
    "CREATE TABLE ecs_saved_events(\n"
    "  event TEXT, number INTEGER, position INTEGER, tick INTEGER, run INTEGER);"
    "CREATE TABLE ecs_saved_changes(\n"
    "  component TEXT, entity INTEGER, hash INTEGER, added INTEGER, changed INTEGER);"
    "CREATE TABLE ecs_saved_removals(\n"
    "  component TEXT, entity INTEGER, added INTEGER, removed INTEGER);"
    "CREATE TABLE ecs_saved_phases(\n"
    "  name TEXT, priority INTEGER DEFAULT 0, interval REAL DEFAULT 0, elapsed INTEGER DEFAULT 0);"
    "CREATE TABLE ecs_saved_systems(\n"
    "  name TEXT, sql TEXT, phase TEXT DEFAULT 'update', priority INTEGER DEFAULT 0,\n"
    "  interval REAL DEFAULT 0, every INTEGER DEFAULT 1, enabled INTEGER DEFAULT 1,\n"
    "  include_disabled INTEGER DEFAULT 0,\n"
    "  elapsed INTEGER DEFAULT 0, waited INTEGER DEFAULT 0, seen INTEGER DEFAULT 0,\n"
    "  events_from INTEGER DEFAULT 0);"
    "CREATE TABLE ecs_saved_views(name TEXT, definition TEXT);";

typedef struct snapshot_writer {
    sqe_private *file;
    const sqecs_view *view;
    sqe_source source;
} snapshot_writer;

/* Describes an INSERT of every row of `version` into `table`. Its values are `owner`, `columns`,
 * and then the row's fields. */
typedef struct row_export {
    const char *table;
    const sqe_version *version;
    const char *owner;   /* a text that is the same in every row; may be NULL */
    const char *columns; /* a list of columns of ecs_source; may be NULL */
    const char *filter;  /* a WHERE clause; may be NULL */
} row_export;

static sqecs_status execute_built(snapshot_writer *writer, sqlite3_str *text)
{
    char *sql = NULL;
    SQE_TRY(sqe_text_finish(writer->file->error, text, &sql));
    sqecs_status status = sqe_private_execute(writer->file, "%s", sql);
    sqlite3_free(sql);
    return status;
}

static sqecs_status export_rows(snapshot_writer *writer, row_export wanted)
{
    if (wanted.version->page_count == 0)
        return SQECS_OK;
    SQE_TRY(sqe_source_set_rows(&writer->source, writer->file->error, wanted.version, false));
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "INSERT INTO \"%w\" SELECT ", wanted.table);
    if (wanted.owner)
        sqlite3_str_appendf(text, "%Q, ", wanted.owner);
    sqlite3_str_appendf(text, "%s", wanted.columns);
    for (uint32_t i = 0; i < wanted.version->table->layout->field_count; i++)
        sqlite3_str_appendf(text, "%sf%u", i || wanted.columns ? ", " : "", i);
    sqlite3_str_appendf(text, " FROM ecs_source %s", wanted.filter);
    return execute_built(writer, text);
}

static sqecs_status export_pages(snapshot_writer *writer, const sqe_version *pages,
                                 const char *owner)
{
    if (pages->page_count == 0)
        return SQECS_OK;
    SQE_TRY(sqe_source_set_rows(&writer->source, writer->file->error, pages, false));
    return sqe_private_execute(writer->file,
                               "INSERT INTO ecs_saved_pages SELECT key, %Q FROM ecs_source", owner);
}

static bool has_negative_zero(const sqe_version *rows, const sqecs_field *field)
{
    size_t row_size = rows->table->row_size;
    for (size_t p = 0; sqe_type_is_real(field->type) && p < rows->page_count; p++) {
        SQE_EACH_SPAN (span, rows->pages[p].page, 0, row_size) {
            for (uint32_t i = 0; i < span.count; i++) {
                const void *at = span.rows + i * row_size + field->offset;
                double real =
                    field->type == SQECS_FLOAT64 ? *(const double *)at : *(const float *)at;
                if (real == 0 && signbit(real))
                    return true;
            }
        }
    }
    return false;
}

/* Appends a column's definition. A REAL column would store -0.0 as 0, so a column that holds a -0.0
 * is declared without a type. */
static void append_saved_column(sqlite3_str *text, const sqe_view_section *section,
                                const sqecs_field *field)
{
    const void *defaults = section->component->layout.defaults;
    sqlite3_str_appendf(text, "\"%w\"", field->name);
    if (!has_negative_zero(&section->tables[SQE_ROLE_ROWS], field))
        sqlite3_str_appendf(text, " %s", sqe_column_type(field));
    if (field->type == SQECS_BYTES || sqe_field_read(field, defaults).type == SQE_VALUE_NULL)
        return;
    sqlite3_str_appendall(text, " DEFAULT (");
    sqe_field_append(text, field, defaults);
    sqlite3_str_appendall(text, ")");
}

/* Ends a table's definition. Its key gives the rows the order that they have in the world. */
static void append_saved_key(sqlite3_str *text, const sqe_component *table)
{
    if (table->key) {
        sqlite3_str_appendall(text, ", ");
        sqe_primary_key_render(text, table->key);
    }
    for (uint32_t i = table->grid ? table->grid->dimensions : 0; i-- > 0;)
        sqlite3_str_appendf(text, "%s\"%w\"%s",
                            i + 1 == table->grid->dimensions ? ", PRIMARY KEY (" : ", ",
                            table->grid->axes[i].name, i ? "" : ")");
    bool has_rowid = !table->grid && (!table->key || sqe_primary_key_is_integer(table->key));
    sqlite3_str_appendall(text, has_rowid ? ")" : ") WITHOUT ROWID");
}

static sqecs_status create_saved_table(snapshot_writer *writer, const sqe_view_section *section)
{
    const sqe_layout *layout = &section->component->layout;
    bool keyed = sqe_component_is_keyed(section->component);
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "CREATE TABLE \"%w\"(%s", section->name,
                        keyed ? "entity INTEGER PRIMARY KEY" : "");
    const sqe_grid *grid = section->component->grid;
    for (uint32_t i = 0; grid && i < grid->dimensions; i++)
        sqlite3_str_appendf(text, "\"%w\" INTEGER, ", grid->axes[i].name);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        sqlite3_str_appendall(text, i || keyed ? ", " : "");
        append_saved_column(text, section, &layout->fields[i]);
    }
    append_saved_key(text, section->component);
    return execute_built(writer, text);
}

static sqecs_status write_declaration(snapshot_writer *writer, const sqe_view_section *section)
{
    char *declaration = NULL;
    SQE_TRY(sqe_schema_text(writer->file->error, section->component, writer->view, &declaration));
    sqecs_status status =
        sqe_private_execute(writer->file, "INSERT INTO ecs_saved_components VALUES (%Q, %Q, %Q)",
                            section->name, sqe_kind_name(section->component->kind), declaration);
    sqlite3_free(declaration);
    return status;
}

/* A saved stamp refers to its event by rowid. To keep that valid when the file is edited, an index
 * stops VACUUM from renumbering the rows, and a trigger deletes a stamp with its event, so that a
 * new event cannot inherit it. */
static sqecs_status export_event_stamps(snapshot_writer *writer, const sqe_view_section *section)
{
    const char *name = section->name;
    const sqe_version *stamps = &section->tables[SQE_ROLE_STAMPS];
    if (stamps->page_count == 0)
        return SQECS_OK;
    SQE_TRY(export_rows(
        writer, (row_export){"ecs_saved_events", stamps, .owner = name, .columns = "number, key"}));
    const char *rowid = NULL;
    for (size_t i = 0; !rowid && i < SQE_ROWID_NAMES; i++)
        if (!sqe_layout_find(&section->component->layout, sqe_rowid_names[i]))
            rowid = sqe_rowid_names[i];
    if (!rowid)
        return SQECS_OK;
    return sqe_private_execute(
        writer->file,
        "CREATE INDEX \"ecs_saved_rowids_of_%w\" ON \"%w\"(NULL) WHERE 0;"
        "CREATE TRIGGER \"ecs_saved_stamps_of_%w\" AFTER DELETE ON \"%w\" BEGIN\n"
        "  DELETE FROM ecs_saved_events WHERE event = %Q AND number = old.%s; END",
        name, name, name, name, name, rowid);
}

/* The axes are computed from the cell's index. */
static sqecs_status export_cells(snapshot_writer *writer, const sqe_view_section *section)
{
    const sqe_grid *grid = section->component->grid;
    sqlite3_str *text = sqlite3_str_new(NULL);
    uint32_t stride = 1;
    for (uint32_t i = 0; i < grid->dimensions; stride *= grid->axes[i++].size)
        sqlite3_str_appendf(text, "%skey / %u %% %u", i ? ", " : "", stride, grid->axes[i].size);
    char *axes = NULL;
    SQE_TRY(sqe_text_finish(writer->file->error, text, &axes));
    sqecs_status status = export_rows(
        writer, (row_export){section->name, &section->tables[SQE_ROLE_ROWS], .columns = axes});
    sqlite3_free(axes);
    return status;
}

static sqecs_status write_user_table(snapshot_writer *writer, const sqe_view_section *section)
{
    const sqe_component *component = section->component;
    const sqe_version *tables = section->tables;
    const char *name = section->name;
    SQE_TRY(write_declaration(writer, section));
    if (component->kind == SQECS_KIND_SPATIAL)
        return SQECS_OK;
    SQE_TRY(create_saved_table(writer, section));
    SQE_TRY(export_pages(writer, &tables[SQE_ROLE_PAGES], name));
    if (component->transient)
        return SQECS_OK;

    if (component->grid)
        return export_cells(writer, section);
    SQE_TRY(sqe_component_is_keyed(component)
                ? sqe_export_component(writer->file, &writer->source, section)
                : export_rows(writer, (row_export){name, .version = &tables[SQE_ROLE_ROWS]}));
    if (component->kind == SQECS_KIND_EVENT)
        return export_event_stamps(writer, section);
    SQE_TRY(export_rows(
        writer, (row_export){"ecs_saved_changes", &tables[SQE_ROLE_STAMPS], .owner = name}));
    return export_rows(
        writer, (row_export){"ecs_saved_removals", &tables[SQE_ROLE_REMOVALS], .owner = name});
}

static sqecs_status write_user_tables(snapshot_writer *writer)
{
    const sqecs_view *view = writer->view;
    sqe_component **tables = sqlite3_malloc64(view->section_count * sizeof *tables);
    if (!tables)
        return sqe_out_of_memory(writer->file->error);
    size_t count = 0;
    SQE_EACH_VIEW_TABLE (section, view)
        tables[count++] = section->component;
    sqe_sort_for_declaring(tables, count);
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++)
        status = write_user_table(writer, sqe_view_section_of(view, tables[i]));
    sqlite3_free(tables);
    return status;
}

static sqecs_status write_own_tables(snapshot_writer *writer)
{
    const sqecs_view *view = writer->view;
    const row_export exports[] = {
        {"ecs_saved_world", .version = &view->sections[SQE_SECTION_COUNTERS].tables[SQE_ROLE_ROWS]},
        {"ecs_saved_free_slots", sqe_view_generations(view), .columns = "key",
         .filter = "WHERE NOT alive"},
        {"ecs_saved_page_sets", &view->sections[SQE_SECTION_SETS].tables[SQE_ROLE_ROWS],
         .columns = "key"},
        {"ecs_saved_phases", .version = &view->phases},
        {"ecs_saved_systems", .version = &view->systems},
        {"ecs_saved_views", .version = &view->sql_views}};
    for (size_t i = 0; i < SQE_COUNT_OF(exports); i++)
        SQE_TRY(export_rows(writer, exports[i]));
    SQE_TRY(sqe_export_entities(writer->file, &writer->source));
    return export_pages(writer, sqe_view_plain_pages(view), NULL);
}

/* Chooses SQLite's page size. Large pages are faster to write and read, but each table takes at
 * least one. */
static int snapshot_page_size(const sqecs_view *view)
{
    size_t tables = SNAPSHOT_OWN_TABLES;
    size_t rows = sqe_version_count(sqe_view_entities(view));
    SQE_EACH_VIEW_TABLE (section, view) {
        tables++;
        rows += sqe_version_count(&section->tables[SQE_ROLE_ROWS]);
    }
    size_t size = SMALLEST_SNAPSHOT_PAGE;
    while (size < LARGEST_SNAPSHOT_PAGE && size < rows / tables * 2)
        size *= 2;
    return (int)size;
}

static sqecs_status write_snapshot_tables(snapshot_writer *writer)
{
    SQE_TRY(sqe_source_register(&writer->source, writer->file));
    SQE_TRY(sqe_private_execute(writer->file,
                                "PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
                                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN;"
                                "PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
                                snapshot_page_size(writer->view), SQE_SNAPSHOT_APPLICATION_ID,
                                SQE_SNAPSHOT_FORMAT, snapshot_schema));
    SQE_TRY(write_own_tables(writer));
    SQE_TRY(write_user_tables(writer));
    return sqe_private_execute(writer->file, "COMMIT");
}

sqecs_status sqe_snapshot_write(sqe_private *file, const sqecs_view *view)
{
    snapshot_writer writer = {file, view, {.view = view}};
    sqecs_status status = write_snapshot_tables(&writer);
    sqlite3_drop_modules(file->db, NULL);
    sqe_source_free(&writer.source);
    return status;
}
