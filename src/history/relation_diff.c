#include "history/relation_diff.h"

#include "base/text.h"
#include "world/primary_key.h"
#include "world/relation.h"
#include "world/rows.h"

typedef enum row_edit {
    EDIT_END = 0,
    EDIT_REMOVE = 1,
    EDIT_CHANGE = 2,
    EDIT_ADD = 3
} row_edit;

/* ---- Writing ---- */

typedef struct edit_writer {
    sqe_writer *writer;
    const sqe_component *relation;
    /* Without a key, a row can only be added at the end. So all rows from the first new one on are
     * removed and added again. This is that row's index, or SQE_NO_INDEX. */
    uint64_t first_added;
    uint64_t unchanged; /* how many of the base's rows were passed since the last edit */
} edit_writer;

static uint64_t first_new_row(const sqe_version *base, const sqe_version *now)
{
    for (sqe_page_pair pair = sqe_page_pairs(base, now); sqe_page_pair_next(&pair);) {
        sqe_mask added = *sqe_page_slots(pair.page);
        sqe_mask_subtract(&added, sqe_page_slots(pair.old));
        SQE_EACH_SLOT (slot, &added)
            return sqe_index_at(pair.number, slot);
    }
    return SQE_NO_INDEX;
}

static bool page_needs_no_edit(const edit_writer *edits, const sqe_page_pair *pair)
{
    return pair->old == pair->page && sqe_index_at(pair->number, 0) < edits->first_added;
}

/* Whether both pages have a row at the slot, and it counts as the same row. */
static bool row_survives(const edit_writer *edits, const sqe_page_pair *pair, uint32_t slot)
{
    const sqe_component *relation = edits->relation;
    const void *old = sqe_page_find(pair->old, slot, relation->layout.size);
    const void *row = sqe_page_find(pair->page, slot, relation->layout.size);
    return old && row && sqe_index_at(pair->number, slot) < edits->first_added &&
           (!relation->key || sqe_primary_key_compare(relation->key, old, row) == 0);
}

static void write_edit_of_row(edit_writer *edits, row_edit edit, const void *old)
{
    const sqe_primary_key *key = edits->relation->key;
    sqe_write_varint(edits->writer, edit);
    for (uint32_t i = 0; key && i < key->count; i++)
        sqe_write_member(edits->writer, key->fields[i], old);
    if (!key)
        sqe_write_varint(edits->writer, edits->unchanged);
    edits->unchanged = 0;
}

static void write_removal_or_change(edit_writer *edits, const sqe_page_pair *pair, uint32_t slot)
{
    const sqe_layout *layout = &edits->relation->layout;
    const char *old = sqe_page_find(pair->old, slot, layout->size);
    const char *row = sqe_page_find(pair->page, slot, layout->size);
    sqe_field_set changed = {{0}};
    if (!row_survives(edits, pair, slot)) {
        write_edit_of_row(edits, EDIT_REMOVE, old);
    } else if (sqe_row_differs(layout, old, row, &changed)) {
        write_edit_of_row(edits, EDIT_CHANGE, old);
        sqe_write_bytes(edits->writer, changed.bits, sqe_field_set_size(layout->field_count));
        for (uint32_t i = 0; i < layout->field_count; i++)
            if (sqe_field_set_has(changed.bits, i))
                sqe_write_member(edits->writer, &layout->fields[i], row);
    } else {
        edits->unchanged++;
    }
}

static void write_additions(const edit_writer *edits, const sqe_page_pair *pair)
{
    const sqe_layout *layout = &edits->relation->layout;
    SQE_EACH_SLOT (slot, sqe_page_slots(pair->page)) {
        if (row_survives(edits, pair, slot))
            continue;
        sqe_write_varint(edits->writer, EDIT_ADD);
        for (uint32_t i = 0; i < layout->field_count; i++)
            sqe_write_member(edits->writer, &layout->fields[i],
                             sqe_page_row(pair->page, slot, layout->size));
    }
}

bool sqe_relation_write_changes(sqe_writer *writer, const sqe_component *relation,
                                const sqe_version *base, const sqe_version *now)
{
    const sqe_primary_key *key = relation->key;
    edit_writer edits = {writer, relation, key ? SQE_NO_INDEX : first_new_row(base, now), 0};
    sqe_write_fields(writer, sqe_fields_of(&relation->layout));
    sqe_write_varint(writer, key ? key->count : 0);
    for (uint32_t i = 0; key && i < key->count; i++)
        sqe_write_name(writer, key->fields[i]->name);

    size_t start = writer->bytes.count;
    for (sqe_page_pair pair = sqe_page_pairs(base, now); sqe_page_pair_next(&pair);) {
        if (page_needs_no_edit(&edits, &pair))
            edits.unchanged += sqe_page_count(pair.old);
        else
            SQE_EACH_SLOT (slot, sqe_page_slots(pair.old))
                write_removal_or_change(&edits, &pair, slot);
    }
    for (sqe_page_pair pair = sqe_page_pairs(base, now); sqe_page_pair_next(&pair);)
        if (!page_needs_no_edit(&edits, &pair))
            write_additions(&edits, &pair);
    bool has_edits = writer->bytes.count > start;
    sqe_write_varint(writer, EDIT_END);
    return has_edits;
}

/* ---- Reading ---- */

typedef struct edit_reader {
    sqe_reader *reader;
    sqecs_world *world;
    sqe_component *relation;
    const sqe_field_array *fields; /* in the order of the stream */
    void *row;                     /* scratch */
    uint64_t next;                 /* without a key: the index after the row that was last edited */
} edit_reader;

static sqecs_status require_same_key(sqe_reader *reader, sqecs_world *world,
                                     const sqe_primary_key *key)
{
    bool same = sqe_read_varint(reader, SQECS_MAX_KEY_FIELDS) == (key ? key->count : 0);
    for (uint32_t i = 0; same && key && i < key->count; i++)
        same = sqe_name_equals(sqe_read_name(reader), key->fields[i]->name);
    SQE_TRY(sqe_reader_status(reader, &world->error));
    return same ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "the table has another PRIMARY KEY");
}

static sqecs_status read_edited_member(const edit_reader *edits, const sqecs_field *field)
{
    SQE_TRY(sqe_read_member(edits->reader, &edits->world->memory, field, edits->row));
    return sqe_reader_status(edits->reader, &edits->world->error);
}

/* Reads which row an edit is for. */
static sqecs_status read_edited_index(edit_reader *edits, uint32_t *index)
{
    const sqe_primary_key *key = edits->relation->key;
    uint64_t found = 0;
    if (key) {
        for (uint32_t i = 0; i < key->count; i++)
            SQE_TRY(read_edited_member(edits, key->fields[i]));
        SQE_TRY(sqe_relation_find(edits->world, edits->relation, edits->row, &found));
    } else {
        found = sqe_table_skip(&edits->relation->rows, edits->next,
                               sqe_read_varint(edits->reader, UINT32_MAX));
        edits->next = found + 1;
    }
    edits->reader->failed |= found == SQE_NO_INDEX;
    *index = (uint32_t)found;
    return sqe_reader_status(edits->reader, &edits->world->error);
}

static sqecs_status apply_change(const edit_reader *edits, uint32_t index)
{
    const sqe_field_array *fields = edits->fields;
    const void *old = sqe_table_row(&edits->relation->rows, index);
    const unsigned char *changed = sqe_read_bytes(edits->reader, sqe_field_set_size(fields->count));
    SQE_TRY(sqe_reader_status(edits->reader, &edits->world->error));
    const sqe_layout *layout = &edits->relation->layout;
    sqe_rows_retain(layout, old, 1);
    sqe_rows_release(layout, edits->row, 1);
    sqe_copy_small(edits->row, old, layout->size);
    for (size_t i = 0; i < fields->count; i++)
        if (sqe_field_set_has(changed, i))
            SQE_TRY(read_edited_member(edits, &fields->items[i]));
    return sqe_row_store(edits->world, edits->relation, index, edits->row);
}

static sqecs_status apply_edit(edit_reader *edits, row_edit edit)
{
    uint32_t index = 0;
    if (edit == EDIT_ADD) {
        for (size_t i = 0; i < edits->fields->count; i++)
            SQE_TRY(read_edited_member(edits, &edits->fields->items[i]));
        return sqe_relation_append(edits->world, edits->relation, edits->row, NULL);
    }
    SQE_TRY(read_edited_index(edits, &index));
    return edit == EDIT_CHANGE ? apply_change(edits, index)
                               : sqe_row_erase(edits->world, edits->relation, index);
}

sqecs_status sqe_relation_read_changes(sqe_reader *reader, sqecs_world *world,
                                       sqe_component *relation, sqe_field_array *fields)
{
    const sqe_layout *layout = &relation->layout;
    SQE_TRY(sqe_read_fields(reader, &world->memory, layout, fields));
    SQE_TRY(require_same_key(reader, world, relation->key));
    edit_reader edits = {reader,
                         world,
                         relation,
                         fields,
                         sqe_row_duplicate(&world->memory, layout, layout->defaults),
                         0};
    sqecs_status status = edits.row ? SQECS_OK : SQECS_NOMEM;
    for (uint64_t edit; status == SQECS_OK && (edit = sqe_read_varint(reader, EDIT_ADD));)
        status = apply_edit(&edits, (row_edit)edit);
    sqe_row_free(&world->memory, layout, edits.row);
    SQE_TRY(status);
    return sqe_reader_status(reader, &world->error);
}
