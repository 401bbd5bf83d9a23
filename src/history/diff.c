/* Writing what differs between two views. */
#include "base/text.h"
#include "history/diff_format.h"
#include "history/relation_diff.h"

typedef struct diff_writer {
    sqe_writer writer;
    sqe_field_array chosen; /* scratch: the fields to write for one page */
} diff_writer;

/* How one page differs between the two views. */
typedef struct page_change {
    sqe_mask removed;
    sqe_mask written;
    sqe_field_set fields; /* those that differ in any row */
} page_change;

/* Fills in `change`, and returns false if the pages' rows are equal. Either page may be NULL. */
static bool compare_pages(const sqe_layout *layout, const sqe_page *old, const sqe_page *page,
                          page_change *change)
{
    const sqe_mask *slots = sqe_page_slots(page);
    *change = (page_change){.removed = *sqe_page_slots(old)};
    sqe_mask_subtract(&change->removed, slots);
    SQE_EACH_SLOT (slot, slots)
        if (sqe_row_differs(layout, sqe_page_find(old, slot, layout->size),
                            sqe_page_find(page, slot, layout->size), &change->fields))
            sqe_mask_add(&change->written, slot);
    return sqe_mask_count(&change->removed) || sqe_mask_count(&change->written);
}

static void write_page_change(diff_writer *work, const sqe_layout *layout, uint32_t number,
                              const sqe_page *page, const page_change *change)
{
    sqe_writer *writer = &work->writer;
    sqe_write_varint(writer, (uint64_t)number + 1);
    sqe_write_mask(writer, &change->removed);
    sqe_write_mask(writer, &change->written);
    sqe_write_bytes(writer, change->fields.bits, sqe_field_set_size(layout->field_count));
    work->chosen.count = 0;
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (sqe_field_set_has(change->fields.bits, i))
            writer->failed |= !SQE_PUSH(writer->memory, &work->chosen, layout->fields[i]);
    sqe_write_rows(writer, page, layout->size, &change->written, SQE_LIST_OF(work->chosen));
}

static void write_record_head(sqe_writer *writer, sqe_diff_record record, const char *name,
                              sqe_role role)
{
    sqe_write_varint(writer, record);
    sqe_write_name(writer, name);
    sqe_write_varint(writer, role);
}

static void write_table_changes(diff_writer *work, const sqe_version *base,
                                const sqe_view_section *section, sqe_role role)
{
    const sqe_version *now = &section->tables[role];
    const sqe_layout *layout = now->table->layout;
    bool begun = false;
    for (sqe_page_pair pair = sqe_page_pairs(base, now); sqe_page_pair_next(&pair);) {
        page_change change;
        if (pair.old == pair.page || !compare_pages(layout, pair.old, pair.page, &change))
            continue;
        if (!begun) {
            write_record_head(&work->writer, SQE_DIFF_PAGES, section->name, role);
            sqe_write_fields(&work->writer, sqe_fields_of(layout));
            begun = true;
        }
        write_page_change(work, layout, pair.number, pair.page, &change);
    }
    if (begun)
        sqe_write_varint(&work->writer, 0);
}

/* The record is taken back if no row has changed. */
static void write_relation_record(sqe_writer *writer, const sqe_version *base,
                                  const sqe_view_section *section, sqe_role role)
{
    size_t start = writer->bytes.count;
    write_record_head(writer, SQE_DIFF_RELATION, section->name, role);
    if (!sqe_relation_write_changes(writer, section->component, base, &section->tables[role]))
        writer->bytes.count = start;
}

static bool have_same_row_format(const sqe_component *a, const sqe_component *b)
{
    sqe_error ignored = {0};
    return a == b || (a && b && sqe_component_same_addressing(a, b) && a->tracked == b->tracked &&
                      a->transient == b->transient &&
                      sqe_layout_match(&a->layout, &b->layout, &ignored) == SQECS_OK &&
                      sqe_layout_match(&b->layout, &a->layout, &ignored) == SQECS_OK);
}

/* Returns the section of `other` with the same name and row format as the one at `place` in `view`,
 * or NULL. */
static const sqe_view_section *matching_section(const sqecs_view *view, size_t place,
                                                const sqecs_view *other)
{
    const sqe_view_section *section = &view->sections[place];
    const sqe_view_section *found = place < other->section_count ? &other->sections[place] : NULL;
    if (!found || !found->name || !sqe_name_equals(found->name, section->name))
        found = sqe_view_section_named(other, section->name);
    return found && have_same_row_format(section->component, found->component) ? found : NULL;
}

/* Writes a reset record for each table with rows that was dropped, renamed or altered since
 * `base`. */
static void write_resets(diff_writer *work, const sqecs_view *base, const sqecs_view *now)
{
    for (size_t place = 0; place < base->section_count; place++) {
        const sqe_view_section *section = &base->sections[place];
        if (!sqe_section_has_state(section) || matching_section(base, place, now))
            continue;
        for (sqe_role role = 0; role < SQE_ROLES; role++)
            if (sqe_role_is_saved(section->component, role) &&
                sqe_version_count(&section->tables[role]))
                write_record_head(&work->writer, SQE_DIFF_RESET, section->name, role);
    }
}

static void write_section_changes(diff_writer *work, const sqecs_view *base, const sqecs_view *now)
{
    static const sqe_view_section absent = {0};
    for (size_t place = 0; place < now->section_count; place++) {
        const sqe_view_section *section = &now->sections[place];
        const sqe_view_section *old = section->name ? matching_section(now, place, base) : NULL;
        if (!old && !sqe_section_has_state(section))
            continue;
        for (sqe_role role = 0; role < SQE_ROLES; role++) {
            const sqe_version *before = &(old ? old : &absent)->tables[role];
            if (!section->tables[role].table || !sqe_role_is_saved(section->component, role))
                continue;
            if (sqe_is_relation(section->component))
                write_relation_record(&work->writer, before, section, role);
            else
                write_table_changes(work, before, section, role);
        }
    }
}

static sqecs_status write_diff(diff_writer *work, const sqecs_view *base, const sqecs_view *now,
                               const sqecs_blob **diff)
{
    sqe_writer *writer = &work->writer;
    sqe_write_bytes(writer, SQE_DIFF_MAGIC, SQE_DIFF_MAGIC_SIZE);
    sqe_write_varint(writer, SQE_DIFF_VERSION);
    sqe_write_fixed(writer, sqe_view_hash(base), SQE_DIFF_HASH_SIZE);
    sqe_write_fixed(writer, sqe_view_hash(now), SQE_DIFF_HASH_SIZE);
    write_resets(work, base, now);
    write_section_changes(work, base, now);
    sqe_write_varint(writer, SQE_DIFF_END);
    sqe_schedule_write_changes(writer, base, now);
    sqe_write_fixed(writer, sqe_diff_checksum(writer->bytes.items, writer->bytes.count),
                    SQE_DIFF_HASH_SIZE);
    if (writer->failed)
        return SQECS_NOMEM;
    return sqe_blob_create(writer->memory, writer->bytes.items, writer->bytes.count, diff);
}

sqecs_status sqe_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff)
{
    sqecs_view *base = NULL;
    sqecs_view *now = NULL;
    SQE_TRY(sqe_world_require_idle(world, "a diff"));
    SQE_TRY(sqe_checkpoint_open(world, checkpoint, &base));
    diff_writer work = {.writer = {.memory = &world->memory, .compact = true}};
    sqecs_status status = sqe_view_capture(world, &now);
    if (status == SQECS_OK)
        status = write_diff(&work, base, now, diff);
    sqe_free(&world->memory, work.writer.bytes.items);
    sqe_free(&world->memory, work.chosen.items);
    sqe_view_release(now);
    sqe_view_release(base);
    return status;
}
