/* Applying a diff. Its header, checksum and base hash are checked first. The resulting state is
 * checked before the mark is released and before any observer is notified. */
#include "history/diff_format.h"
#include "history/reconcile.h"
#include "history/relation_diff.h"
#include "schedule/sql_views.h"
#include "world/observers.h"

#include <inttypes.h>

typedef struct diff_reader {
    sqe_reader reader;
    uint64_t base_hash, result_hash;
    sqe_baseline before;
    sqe_field_array fields; /* the fields of the table being read */
    sqe_field_array chosen; /* the fields that the diff has for the page being read */
} diff_reader;

static sqecs_status read_diff_frame(sqecs_world *world, diff_reader *work, const void *diff,
                                    size_t size)
{
    sqe_reader *reader = &work->reader;
    *reader = (sqe_reader){.next = diff, .left = diff ? size : 0, .compact = true};
    const unsigned char *magic = sqe_read_bytes(reader, SQE_DIFF_MAGIC_SIZE);
    if (!magic || memcmp(magic, SQE_DIFF_MAGIC, SQE_DIFF_MAGIC_SIZE) != 0)
        return SQE_REFUSE(world, SQECS_INVALID, "these bytes are no diff");
    uint64_t version = sqe_read_varint(reader, UINT32_MAX);
    if (version > SQE_DIFF_VERSION)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the diff has format %" PRIu64 ", newer than this release's %d", version,
                          SQE_DIFF_VERSION);
    work->base_hash = sqe_read_fixed(reader, SQE_DIFF_HASH_SIZE);
    work->result_hash = sqe_read_fixed(reader, SQE_DIFF_HASH_SIZE);

    sqe_reader trailer = *reader;
    sqe_read_bytes(&trailer, reader->left - SQE_MIN(reader->left, (size_t)SQE_DIFF_HASH_SIZE));
    uint64_t checksum = sqe_read_fixed(&trailer, SQE_DIFF_HASH_SIZE);
    if (trailer.failed || version == 0 ||
        checksum != sqe_diff_checksum(diff, size - SQE_DIFF_HASH_SIZE))
        return SQE_REFUSE(world, SQECS_INVALID, "the diff is damaged or cut short");
    reader->left -= SQE_DIFF_HASH_SIZE;
    return SQECS_OK;
}

static sqecs_status remove_slots(sqe_table *table, uint32_t number, const sqe_mask *slots)
{
    SQE_EACH_SLOT (slot, slots) {
        SQE_TRY(sqe_table_erase(table, sqe_index_at(number, slot)));
        sqe_entry *entry = sqe_table_open(table, number);
        if (!entry)
            return SQECS_NOMEM;
        sqe_table_note_bulk(table, entry);
    }
    return SQECS_OK;
}

static sqecs_status apply_page(sqecs_world *world, diff_reader *work, sqe_table *table,
                               uint32_t number)
{
    sqe_reader *reader = &work->reader;
    sqe_mask removed = sqe_read_mask(reader);
    sqe_mask written = sqe_read_mask(reader);
    const unsigned char *chosen = sqe_read_bytes(reader, sqe_field_set_size(work->fields.count));
    SQE_TRY(sqe_reader_status(reader, &world->error));
    work->chosen.count = 0;
    for (size_t i = 0; i < work->fields.count; i++)
        if (sqe_field_set_has(chosen, i) &&
            !SQE_PUSH(&world->memory, &work->chosen, work->fields.items[i]))
            return SQECS_NOMEM;
    sqe_mask_intersect(&removed, sqe_table_mask(table, number));
    SQE_TRY(remove_slots(table, number, &removed));
    return sqe_read_rows(reader, table, number, &written, SQE_LIST_OF(work->chosen));
}

static sqecs_status apply_pages(sqecs_world *world, diff_reader *work, sqe_table *table)
{
    sqe_reader *reader = &work->reader;
    SQE_TRY(sqe_read_fields(reader, &world->memory, table->layout, &work->fields));
    for (uint64_t last = 0, next; (next = sqe_read_varint(reader, SQE_PAGE_LIMIT)); last = next) {
        reader->failed |= next <= last;
        SQE_TRY(apply_page(world, work, table, (uint32_t)next - 1));
    }
    return sqe_reader_status(reader, &world->error);
}

static sqecs_status apply_record(sqecs_world *world, diff_reader *work, sqe_diff_record record)
{
    const char *name = sqe_read_name(&work->reader);
    sqe_role role = (sqe_role)sqe_read_varint(&work->reader, SQE_ROLES - 1);
    SQE_TRY(sqe_reader_status(&work->reader, &world->error));
    sqe_section section;
    SQE_TRY(sqe_section_require(world, name, role, &section));
    if (record != SQE_DIFF_RESET &&
        (record == SQE_DIFF_RELATION) != sqe_is_relation(section.component))
        return SQE_REFUSE(world, SQECS_INVALID, "%s is declared differently: as another kind",
                          name);
    sqecs_status status =
        record == SQE_DIFF_RESET ? sqe_section_reset(&section, role)
        : record == SQE_DIFF_PAGES
            ? apply_pages(world, work, section.tables[role])
            : sqe_relation_read_changes(&work->reader, world, section.component, &work->fields);
    return status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "%s", name);
}

static sqecs_status apply_records(sqecs_world *world, void *argument)
{
    diff_reader *work = argument;
    sqe_reader *reader = &work->reader;
    for (uint64_t record; (record = sqe_read_varint(reader, SQE_DIFF_RELATION));)
        SQE_TRY(apply_record(world, work, (sqe_diff_record)record));

    SQE_TRY(sqe_schedule_read_changes(reader, world));
    SQE_TRY(sqe_reader_finish(reader, &world->error));
    SQE_TRY(sqe_state_reconcile(world, &work->before));

    uint64_t hash = 0;
    SQE_TRY(sqe_hash(world, &hash));
    if (hash == work->result_hash)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "it would not lead to the state that it promises: this world's definitions "
                      "differ from those of the world that it was taken from");
}

static sqecs_status apply_and_declare_views(sqecs_world *world, void *work)
{
    SQE_TRY(sqe_run_then_notify(world, apply_records, work));
    return sqe_sql_views_declare(world);
}

static sqecs_status apply_to_base(sqecs_world *world, diff_reader *work)
{
    uint64_t hash = 0;
    SQE_TRY(sqe_hash(world, &hash));
    if (hash != work->base_hash)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "the diff starts from the state %016" PRIx64
                          ", but the world's hash is %016" PRIx64,
                          work->base_hash, hash);
    SQE_TRY(sqe_baseline_capture(world, &work->before));
    sqecs_status status = sqe_world_attempt(world, apply_and_declare_views, work);
    return status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "%s", "the diff doesn't fit");
}

sqecs_status sqe_apply(sqecs_world *world, const void *diff, size_t size)
{
    diff_reader work = {0};
    SQE_TRY(sqe_world_require_idle(world, "applying a diff"));
    SQE_TRY(read_diff_frame(world, &work, diff, size));
    sqecs_status status = apply_to_base(world, &work);
    sqe_baseline_release(&work.before);
    sqe_free(&world->memory, work.fields.items);
    sqe_free(&world->memory, work.chosen.items);
    return status;
}
