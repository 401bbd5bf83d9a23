/* Rows are inserted in batches, each with the cheapest statement that suits it. SQLite searches the
 * table for an explicit key, but simply appends a row that it numbers itself, so the key is omitted
 * when the ids are consecutive. An entity's details (name, parent and whether it is disabled) are
 * omitted when no entity in the batch has any. */
#include "snapshot/keyed.h"

#include "sqlite/values.h"

enum {
    EXPORT_BATCH_ROWS = 128
};

typedef struct keyed_export {
    sqe_private *file;
    sqe_source *source;
    const sqe_view_section *section; /* NULL when writing ecs_saved_entities */
    sqlite3_stmt *inserts[2][2];     /* indexed by [omit_key][omit_details] */
} keyed_export;

static bool batch_keys_are_consecutive(const sqe_source *source)
{
    const sqe_source_row *rows = source->rows;
    return source->first > 0 &&
           rows[source->end - 1].key - rows[source->first - 1].key == source->end - source->first;
}

/* Whether no entity of the batch has a row in `detail`. It looks only at pages, so it may return
 * false even though none has. */
static bool batch_has_no_rows_in(const sqe_source *source, const sqe_view_section *detail)
{
    const sqe_version *rows = &detail->tables[SQE_ROLE_ROWS];
    uint64_t first = source->rows[source->first].key / SQE_PAGE_SLOTS;
    uint64_t last = source->rows[source->end - 1].key / SQE_PAGE_SLOTS;
    return rows->page_count == 0 ||
           (last - first <= 1 && !sqe_version_page_at(rows, (uint32_t)(first % SQE_PAGE_LIMIT)) &&
            !sqe_version_page_at(rows, (uint32_t)(last % SQE_PAGE_LIMIT)));
}

static void append_entities_insert(sqlite3_str *text, bool omit_key, bool omit_details)
{
    sqlite3_str_appendf(text, "INSERT INTO ecs_saved_entities(%s%senabled) SELECT %s%s",
                        omit_key ? "" : "entity, ", omit_details ? "" : "name, parent, ",
                        omit_key ? "" : "key, ", omit_details ? "1" : "name, parent, enabled");
}

static void append_component_insert(sqlite3_str *text, const sqe_view_section *section,
                                    bool omit_key)
{
    const sqe_layout *layout = &section->component->layout;
    sqlite3_str_appendf(text, "INSERT INTO \"%w\"(%s", section->name, omit_key ? "" : "entity");
    for (uint32_t i = 0; i < layout->field_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i || !omit_key ? ", " : "", layout->fields[i].name);
    sqlite3_str_appendf(text, ") SELECT %s", omit_key ? "" : "key");
    for (uint32_t i = 0; i < layout->field_count; i++)
        sqlite3_str_appendf(text, "%sf%u", i || !omit_key ? ", " : "", i);
}

static sqecs_status prepare_insert(keyed_export *work, bool omit_key, bool omit_details)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    if (work->section)
        append_component_insert(text, work->section, omit_key);
    else
        append_entities_insert(text, omit_key, omit_details);
    char *sql = NULL;
    SQE_TRY(sqe_text_finish(work->file->error, text, &sql));
    sqecs_status status = sqe_private_prepare(work->file, &work->inserts[omit_key][omit_details],
                                              "%s FROM ecs_source", sql);
    sqlite3_free(sql);
    return status;
}

static sqecs_status export_batch(keyed_export *work)
{
    const sqe_source *source = work->source;
    const sqecs_view *view = source->view;
    bool is_tag = work->section && work->section->component->layout.field_count == 0;
    bool omit_key = !is_tag && batch_keys_are_consecutive(source);
    bool omit_details = !work->section && batch_has_no_rows_in(source, view->names) &&
                        batch_has_no_rows_in(source, view->parents) &&
                        batch_has_no_rows_in(source, view->disabled);
    size_t fields = work->section ? work->section->component->layout.field_count : 0;
    SQE_TRY(sqe_private_count_rows(work->file, source->end - source->first, fields + 1));
    if (!work->inserts[omit_key][omit_details])
        SQE_TRY(prepare_insert(work, omit_key, omit_details));
    sqlite3_step(work->inserts[omit_key][omit_details]);
    return sqe_private_status(work->file, sqlite3_reset(work->inserts[omit_key][omit_details]));
}

static sqecs_status export_batches(keyed_export work, const sqe_version *rows)
{
    sqe_source *source = work.source;
    sqecs_status status = sqe_source_set_rows(source, work.file->error, rows, true);
    for (; status == SQECS_OK && source->first < source->count; source->first = source->end) {
        source->end = SQE_MIN(source->first + EXPORT_BATCH_ROWS, source->count);
        status = export_batch(&work);
    }
    for (size_t i = 0; i < 4; i++)
        sqlite3_finalize(work.inserts[i / 2][i % 2]);
    return status;
}

sqecs_status sqe_export_entities(sqe_private *file, sqe_source *source)
{
    return export_batches((keyed_export){file, source, .section = NULL},
                          sqe_view_entities(source->view));
}

sqecs_status sqe_export_component(sqe_private *file, sqe_source *source,
                                  const sqe_view_section *section)
{
    return export_batches((keyed_export){file, source, .section = section},
                          &section->tables[SQE_ROLE_ROWS]);
}
