#include "snapshot/source.h"

#include "schedule/schedule.h"
#include "snapshot/format.h"
#include "sqlite/plain_cursor.h"
#include "sqlite/saved_values.h"
#include "sqlite/values.h"

#include <math.h>

enum {
    SOURCE_KEY,
    SOURCE_NUMBER,
    SOURCE_ALIVE,
    SOURCE_NAME,
    SOURCE_PARENT,
    SOURCE_ENABLED,
    SOURCE_FIELDS
};

enum {
    SOURCE_RADIX_BITS = 8
};

typedef struct source_table {
    sqlite3_vtab base;
    const sqe_source *source;
} source_table;

typedef struct source_cursor {
    sqlite3_vtab_cursor base;
    const sqe_source *source;
    const sqe_source_row *at, *end;
} source_cursor;

/* Fills `source->rows` in order of index, and returns the bitwise OR of all the keys. */
static uint64_t list_source_rows(sqe_source *source, const sqe_version *version, bool by_entity)
{
    uint64_t bits = 0;
    sqe_source_row *next = source->rows;
    for (size_t p = 0; p < version->page_count; p++) {
        const sqe_version_page *entry = &version->pages[p];
        const sqe_page *generations =
            by_entity ? sqe_version_page_at(sqe_view_generations(source->view), entry->number)
                      : NULL;
        SQE_EACH_SLOT (slot, sqe_page_slots(entry->page)) {
            const uint32_t *generation = sqe_page_find(generations, slot, sizeof *generation);
            next->key =
                (uint64_t)(generation ? *generation : 0) << 32 | sqe_index_at(entry->number, slot);
            next->row = sqe_page_row(entry->page, slot, version->table->row_size);
            bits |= next++->key;
        }
    }
    return bits;
}

/* Sorts the rows stably by the digit at `shift`: one round of a radix sort. */
static sqecs_status sort_source_rows(sqe_source *source, sqe_error *error, uint32_t shift)
{
    sqe_source_row *sorted = sqlite3_malloc64(source->count * sizeof *sorted);
    if (!sorted)
        return sqe_out_of_memory(error);
    size_t starts[(1 << SOURCE_RADIX_BITS) + 1] = {0};
    uint64_t digits = sqe_bits_below(SOURCE_RADIX_BITS);
    for (size_t i = 0; i < source->count; i++)
        starts[(source->rows[i].key >> shift & digits) + 1]++;
    for (size_t digit = 0; digit < digits; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < source->count; i++)
        sorted[starts[source->rows[i].key >> shift & digits]++] = source->rows[i];
    sqlite3_free(source->rows);
    source->rows = sorted;
    return SQECS_OK;
}

/* Sorts the rows, because SQLite inserts keys many times faster in order. They are already in order
 * of index, so only the generation, in a key's high 32 bits, needs sorting. */
sqecs_status sqe_source_set_rows(sqe_source *source, sqe_error *error, const sqe_version *version,
                                 bool by_entity)
{
    sqe_source_free(source);
    size_t count = sqe_version_count(version);
    source->rows = sqlite3_malloc64((count + 1) * sizeof *source->rows);
    if (!source->rows)
        return sqe_out_of_memory(error);
    source->first = 0;
    source->count = source->end = count;
    source->fields = version->table->layout->fields;
    uint64_t bits = list_source_rows(source, version, by_entity);
    for (uint32_t shift = 32; shift < 64 && bits >> shift; shift += SOURCE_RADIX_BITS)
        SQE_TRY(sort_source_rows(source, error, shift));
    return SQECS_OK;
}

void sqe_source_free(sqe_source *source)
{
    sqlite3_free(source->rows);
    source->rows = NULL;
    source->count = 0;
}

static int declare_source(sqlite3 *db, const sqecs_view *view)
{
    uint32_t widest = sqe_system_layout.field_count;
    SQE_EACH_VIEW_TABLE (section, view)
        widest = SQE_MAX(widest, section->component->layout.field_count);
    sqlite3_str *text = sqlite3_str_new(db);
    sqlite3_str_appendall(text, "CREATE TABLE x(key, number, alive, name, parent, enabled");
    for (uint32_t i = 0; i < widest; i++)
        sqlite3_str_appendf(text, ", f%u", i);
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    int code = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int source_connect(sqlite3 *db, void *source, int count, const char *const *arguments,
                          sqlite3_vtab **table, char **message)
{
    (void)count;
    (void)arguments;
    (void)message;
    int code = declare_source(db, ((const sqe_source *)source)->view);
    if (code != SQLITE_OK)
        return code;
    source_table *made = sqlite3_malloc(sizeof *made);
    if (!made)
        return SQLITE_NOMEM;
    *made = (source_table){.source = source};
    *table = &made->base;
    return SQLITE_OK;
}

static int source_disconnect(sqlite3_vtab *table)
{
    sqlite3_free(table);
    return SQLITE_OK;
}

static int source_plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    (void)info;
    return SQLITE_OK;
}

static int source_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    return sqe_plain_cursor_open(sizeof(source_cursor), cursor);
}

static int source_filter(sqlite3_vtab_cursor *base, int plan, const char *detail, int count,
                         sqlite3_value **arguments)
{
    (void)plan;
    (void)detail;
    (void)count;
    (void)arguments;
    source_cursor *cursor = (source_cursor *)base;
    cursor->source = ((source_table *)base->pVtab)->source;
    cursor->at = cursor->source->rows + cursor->source->first;
    cursor->end = cursor->source->rows + cursor->source->end;
    return SQLITE_OK;
}

static int source_next(sqlite3_vtab_cursor *cursor)
{
    ((source_cursor *)cursor)->at++;
    return SQLITE_OK;
}

static int source_eof(sqlite3_vtab_cursor *base)
{
    const source_cursor *cursor = (source_cursor *)base;
    return cursor->at == cursor->end;
}

static sqe_value only_field_at(const sqe_view_section *section, uint32_t index)
{
    const void *row = sqe_version_row(&section->tables[SQE_ROLE_ROWS], index);
    return row ? sqe_field_read(section->component->layout.fields, row) : sqe_null();
}

static sqe_value entity_column(const sqecs_view *view, int column, uint32_t index)
{
    if (column == SOURCE_ALIVE)
        return sqe_integer(sqe_version_row(sqe_view_entities(view), index) != NULL);
    if (column == SOURCE_ENABLED)
        return sqe_integer(!sqe_version_row(&view->disabled->tables[SQE_ROLE_ROWS], index));
    return only_field_at(column == SOURCE_NAME ? view->names : view->parents, index);
}

static void result_field(sqlite3_context *context, const sqecs_field *field, const void *row)
{
    const void *member = (const char *)row + field->offset;
    if (field->type == SQECS_FLOAT32 && !isnan(*(const float *)member))
        sqlite3_result_double(context, *(const float *)member);
    else if (field->type == SQECS_FLOAT64 && !isnan(*(const double *)member))
        sqlite3_result_double(context, *(const double *)member);
    else if (field->type == SQECS_INT64)
        sqlite3_result_int64(context, *(const int64_t *)member);
    else
        sqe_value_result(context, sqe_saved_read(field, row));
}

static int source_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const source_cursor *cursor = (source_cursor *)base;
    const sqe_source *source = cursor->source;
    if (column >= SOURCE_FIELDS)
        result_field(context, &source->fields[column - SOURCE_FIELDS], cursor->at->row);
    else if (column == SOURCE_KEY)
        sqlite3_result_int64(context, (sqlite3_int64)cursor->at->key);
    else if (column == SOURCE_NUMBER)
        sqlite3_result_int64(context, cursor->at - source->rows + 1);
    else
        sqe_value_result(context, entity_column(source->view, column, (uint32_t)cursor->at->key));
    return SQLITE_OK;
}

sqecs_status sqe_source_register(sqe_source *source, sqe_private *file)
{
    static const sqlite3_module module = {.xConnect = source_connect,
                                          .xBestIndex = source_plan,
                                          .xDisconnect = source_disconnect,
                                          .xOpen = source_open,
                                          .xClose = sqe_plain_cursor_close,
                                          .xFilter = source_filter,
                                          .xNext = source_next,
                                          .xEof = source_eof,
                                          .xColumn = source_column};
    return sqe_private_status(file, sqlite3_create_module(file->db, "ecs_source", &module, source));
}
