/* Writing what differs between two views. */
#include "base/text.h"
#include "history/diff_format.h"

typedef struct diff_writer {
    sqe_writer writer;
    sqe_field_array chosen; /* scratch: the fields to write for one page */
} diff_writer;

/* How one page differs between the two views. */
typedef struct page_change {
    sqe_mask removed;
    sqe_mask written;
    /* A bit for each field that differs in any row. */
    unsigned char fields[(SQECS_MAX_FIELDS + 7) / 8];
} page_change;

/* Returns whether the rows differ, and adds the fields that do to `change`. `old` may be NULL. */
static bool row_differs(const sqe_layout *layout, const char *old, const char *row,
                        page_change *change)
{
    bool differs = !old;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const sqecs_field *field = &layout->fields[i];
        if (old && (memcmp(old + field->offset, row + field->offset, field->size) == 0 ||
                    sqe_value_equals(sqe_field_read(field, old), sqe_field_read(field, row))))
            continue;
        change->fields[i / 8] |= (unsigned char)(1U << i % 8);
        differs = true;
    }
    return differs;
}

/* Fills in `change`, and returns false if the pages' rows are equal. Either page may be NULL. */
static bool compare_pages(const sqe_layout *layout, const sqe_page *old, const sqe_page *page,
                          page_change *change)
{
    const sqe_mask *slots = sqe_page_slots(page);
    *change = (page_change){.removed = *sqe_page_slots(old)};
    sqe_mask_subtract(&change->removed, slots);
    SQE_EACH_SLOT (slot, slots)
        if (row_differs(layout, sqe_page_find(old, slot, layout->size),
                        sqe_page_find(page, slot, layout->size), change))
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
    sqe_write_bytes(writer, change->fields, (layout->field_count + 7) / 8);
    work->chosen.count = 0;
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (change->fields[i / 8] >> i % 8 & 1)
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

static uint32_t page_number_at(const sqe_version *version, size_t place)
{
    return place < version->page_count ? version->pages[place].number : SQE_PAGE_LIMIT;
}

/* Returns the page at `*place` and moves past it if it has that number, or else returns NULL. */
static const sqe_page *take_page_numbered(const sqe_version *version, size_t *place,
                                          uint32_t number)
{
    bool found = *place < version->page_count && version->pages[*place].number == number;
    return found ? version->pages[(*place)++].page : NULL;
}

static void write_table_changes(diff_writer *work, const sqe_version *base,
                                const sqe_view_section *section, sqe_role role)
{
    const sqe_version *now = &section->tables[role];
    const sqe_layout *layout = now->table->layout;
    bool begun = false;
    for (size_t in_base = 0, in_now = 0; in_base < base->page_count || in_now < now->page_count;) {
        uint32_t number = SQE_MIN(page_number_at(base, in_base), page_number_at(now, in_now));
        const sqe_page *old = take_page_numbered(base, &in_base, number);
        const sqe_page *page = take_page_numbered(now, &in_now, number);
        page_change change;
        if (old == page || !compare_pages(layout, old, page, &change))
            continue;
        if (!begun) {
            write_record_head(&work->writer, SQE_DIFF_PAGES, section->name, role);
            sqe_write_fields(&work->writer, sqe_fields_of(layout));
            begun = true;
        }
        write_page_change(work, layout, number, page, &change);
    }
    if (begun)
        sqe_write_varint(&work->writer, 0);
}

static bool have_same_row_format(const sqe_component *a, const sqe_component *b)
{
    sqe_error ignored = {0};
    return a == b || (a && b && a->kind == b->kind && a->tracked == b->tracked &&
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
        for (sqe_role role = 0; role < SQE_ROLES; role++)
            if (section->tables[role].table && sqe_role_is_saved(section->component, role))
                write_table_changes(work, &(old ? old : &absent)->tables[role], section, role);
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
    SQE_TRY(sqe_checkpoint_require(world, checkpoint, &base));
    SQE_TRY(sqe_view_capture(world, &now));
    diff_writer work = {.writer = {.memory = &world->memory, .compact = true}};
    sqecs_status status = write_diff(&work, base, now, diff);
    sqe_free(&world->memory, work.writer.bytes.items);
    sqe_free(&world->memory, work.chosen.items);
    sqe_view_release(now);
    return status;
}
