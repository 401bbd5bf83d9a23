/* Rows go in by batches, each through the cheapest statement that fits it. Given a key, SQLite
 * searches the table for it; left to number the row, it appends. So ids that simply count on are
 * left out, and so are names, parents and `enabled` where no entity has any. */
#include "snapshot/keyed.h"

#include "sqlite/values.h"

enum {
    EXPORT_BATCH_ROWS = 128
};

typedef struct keyed_export {
    sqe_private *file;
    sqe_source *source;
    const sqe_view_section *section; /* NULL for the entities themselves */
    sqlite3_stmt *inserts[2][2];     /* by whether keys, and whether details, are left out */
} keyed_export;

static bool batch_counts_on(const sqe_source *source)
{
    const sqe_source_row *rows = source->rows;
    return source->first > 0 &&
           rows[source->end - 1].key - rows[source->first - 1].key == source->end - source->first;
}

/* May say no where the answer is yes. */
static bool batch_lacks(const sqe_source *source, const sqe_view_section *detail)
{
    const sqe_version *rows = &detail->tables[SQE_ROLE_ROWS];
    uint64_t first = source->rows[source->first].key / SQE_PAGE_SLOTS;
    uint64_t last = source->rows[source->end - 1].key / SQE_PAGE_SLOTS;
    return rows->page_count == 0 ||
           (last - first <= 1 && !sqe_version_page_at(rows, (uint32_t)(first % SQE_PAGE_LIMIT)) &&
            !sqe_version_page_at(rows, (uint32_t)(last % SQE_PAGE_LIMIT)));
}

static void append_entities_insert(sqlite3_str *text, bool keyless, bool bare)
{
    sqlite3_str_appendf(text, "INSERT INTO ecs_saved_entities(%s%senabled) SELECT %s%s",
                        keyless ? "" : "entity, ", bare ? "" : "name, parent, ",
                        keyless ? "" : "key, ", bare ? "1" : "name, parent, enabled");
}

static void append_component_insert(sqlite3_str *text, const sqe_view_section *section,
                                    bool keyless)
{
    const sqe_layout *layout = &section->component->layout;
    sqlite3_str_appendf(text, "INSERT INTO \"%w\"(%s", section->name, keyless ? "" : "entity");
    for (uint32_t i = 0; i < layout->field_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i || !keyless ? ", " : "", layout->fields[i].name);
    sqlite3_str_appendf(text, ") SELECT %s", keyless ? "" : "key");
    for (uint32_t i = 0; i < layout->field_count; i++)
        sqlite3_str_appendf(text, "%sf%u", i || !keyless ? ", " : "", i);
}

static sqecs_status prepare_insert(keyed_export *work, bool keyless, bool bare)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    if (work->section)
        append_component_insert(text, work->section, keyless);
    else
        append_entities_insert(text, keyless, bare);
    char *sql = NULL;
    SQE_TRY(sqe_text_finish(work->file->error, text, &sql));
    sqecs_status status =
        sqe_private_prepare(work->file, &work->inserts[keyless][bare], "%s FROM ecs_source", sql);
    sqlite3_free(sql);
    return status;
}

static sqecs_status export_batch(keyed_export *work)
{
    const sqe_source *source = work->source;
    const sqecs_view *view = source->view;
    bool is_tag = work->section && work->section->component->layout.field_count == 0;
    bool keyless = !is_tag && batch_counts_on(source);
    bool bare = !work->section && batch_lacks(source, view->names) &&
                batch_lacks(source, view->parents) && batch_lacks(source, view->disabled);
    size_t fields = work->section ? work->section->component->layout.field_count : 0;
    SQE_TRY(sqe_private_count_rows(work->file, source->end - source->first, fields + 1));
    if (!work->inserts[keyless][bare])
        SQE_TRY(prepare_insert(work, keyless, bare));
    sqlite3_step(work->inserts[keyless][bare]);
    return sqe_private_status(work->file, sqlite3_reset(work->inserts[keyless][bare]));
}

static sqecs_status export_batches(keyed_export work, const sqe_version *rows)
{
    sqe_source *source = work.source;
    sqecs_status status = sqe_source_show(source, work.file->error, rows, true);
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
