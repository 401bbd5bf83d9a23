#include "history/row_codec.h"

#include "store/value.h"

bool sqe_row_differs(const sqe_layout *layout, const char *old, const char *row,
                     sqe_field_set *fields)
{
    bool differs = !old;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const sqecs_field *field = &layout->fields[i];
        if (old && (memcmp(old + field->offset, row + field->offset, field->size) == 0 ||
                    sqe_value_equals(sqe_field_read(field, old), sqe_field_read(field, row))))
            continue;
        fields->bits[i / 8] |= (unsigned char)(1U << i % 8);
        differs = true;
    }
    return differs;
}

void sqe_write_fields(sqe_writer *writer, sqe_field_list fields)
{
    sqe_write_varint(writer, fields.count);
    for (size_t i = 0; i < fields.count; i++) {
        sqe_write_name(writer, fields.items[i].name);
        sqe_write_varint(writer, (uint64_t)fields.items[i].type);
        if (fields.items[i].type == SQECS_BYTES)
            sqe_write_varint(writer, fields.items[i].size);
    }
}

static bool lists_field(const sqe_field_array *fields, const sqecs_field *field)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].offset == field->offset)
            return true;
    return false;
}

static sqecs_status read_field(sqe_reader *reader, sqe_memory *memory, const sqe_layout *layout,
                               sqe_field_array *fields)
{
    const char *name = sqe_read_name(reader);
    sqecs_type type = (sqecs_type)sqe_read_varint(reader, SQECS_ENTITY);
    uint64_t size = type == SQECS_BYTES ? sqe_read_varint(reader, SQECS_MAX_ROW_SIZE) : 0;
    const sqecs_field *field = sqe_layout_find(layout, name);
    reader->failed |= !sqe_type_describe(type) || (field && lists_field(fields, field));
    SQE_TRY(sqe_reader_status(reader, memory->error));
    if (!field)
        return SQE_FAIL(memory->error, SQECS_INVALID, "the table has no field %s", name);
    if (field->type != type)
        return SQE_FAIL(memory->error, SQECS_INVALID, "field %s is %s in the table, not %s", name,
                        sqe_type_describe(field->type)->name, sqe_type_describe(type)->name);
    if (type == SQECS_BYTES && field->size != size)
        return SQE_FAIL(memory->error, SQECS_INVALID,
                        "field %s has %zu bytes in the table, not %zu", name, field->size,
                        (size_t)size);
    return SQE_PUSH(memory, fields, *field) ? SQECS_OK : SQECS_NOMEM;
}

sqecs_status sqe_read_fields(sqe_reader *reader, sqe_memory *memory, const sqe_layout *layout,
                             sqe_field_array *fields)
{
    fields->count = 0;
    for (uint64_t left = sqe_read_varint(reader, SQECS_MAX_FIELDS); left > 0; left--)
        SQE_TRY(read_field(reader, memory, layout, fields));
    SQE_TRY(sqe_reader_status(reader, memory->error));
    for (uint32_t i = 0; fields->count < layout->field_count && i < layout->field_count; i++)
        if (!lists_field(fields, &layout->fields[i]))
            return SQE_FAIL(memory->error, SQECS_INVALID,
                            "the table has a field %s that the rows lack", layout->fields[i].name);
    return SQECS_OK;
}

static bool is_integer_field(const sqecs_field *field)
{
    return sqe_type_describe(field->type)->max != 0;
}

/* Loads a member of 1, 2, 4 or 8 bytes, zero-extended. */
static uint64_t load_bits(const void *member, size_t size)
{
    uint64_t wide = 0;
    uint32_t word = 0;
    if (size == sizeof wide)
        memcpy(&wide, member, sizeof wide);
    else if (size == sizeof word)
        memcpy(&word, member, sizeof word);
    else
        word = size == sizeof(uint16_t) ? *(const uint16_t *)member : *(const uint8_t *)member;
    return wide | word;
}

static void store_bits(void *member, size_t size, uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    if (size == sizeof bits)
        memcpy(member, &bits, sizeof bits);
    else if (size == sizeof word)
        memcpy(member, &word, sizeof word);
    else if (size == sizeof(uint16_t))
        *(uint16_t *)member = (uint16_t)bits;
    else
        *(uint8_t *)member = (uint8_t)bits;
}

void sqe_write_member(sqe_writer *writer, const sqecs_field *field, const void *row)
{
    const void *member = (const char *)row + field->offset;
    if (sqe_type_is_blob(field->type)) {
        const sqecs_blob *blob = sqe_row_blob(row, field);
        sqe_write_varint(writer, blob ? (uint64_t)blob->size + 1 : 0);
        if (blob)
            sqe_write_bytes(writer, blob->bytes, blob->size);
    } else if (field->type == SQECS_BYTES) {
        sqe_write_bytes(writer, member, field->size);
    } else if (writer->compact && is_integer_field(field)) {
        uint64_t bits = (uint64_t)sqe_field_read(field, row).integer;
        sqe_write_varint(writer, bits << 1 ^ (0 - (bits >> 63)));
    } else {
        sqe_write_fixed(writer, load_bits(member, field->size), field->size);
    }
}

static sqecs_status read_blob_member(sqe_reader *reader, sqe_memory *memory,
                                     const sqecs_field *field, void *row)
{
    size_t form = (size_t)sqe_read_varint(reader, SQE_MAX_BLOB_SIZE + 1);
    sqe_value value = sqe_null();
    if (form)
        value = (sqe_value){.type = field->type == SQECS_TEXT ? SQE_VALUE_TEXT : SQE_VALUE_BLOB,
                            .bytes = sqe_read_bytes(reader, form - 1),
                            .size = form - 1};
    return reader->failed ? SQECS_OK : sqe_field_write(memory, field, row, value);
}

/* An ENTITY's range is not checked here: sqe_world_check later tests that it is alive. */
static uint64_t read_compact_integer(sqe_reader *reader, const sqecs_field *field)
{
    uint64_t zigzag = sqe_read_varint(reader, UINT64_MAX);
    int64_t integer = (int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
    const sqe_type_info *type = sqe_type_describe(field->type);
    reader->failed |= field->type != SQECS_ENTITY && (integer < type->min || integer > type->max);
    return (uint64_t)integer;
}

sqecs_status sqe_read_member(sqe_reader *reader, sqe_memory *memory, const sqecs_field *field,
                             void *row)
{
    void *member = (char *)row + field->offset;
    if (sqe_type_is_blob(field->type))
        return read_blob_member(reader, memory, field, row);
    if (field->type == SQECS_BYTES) {
        const unsigned char *bytes = sqe_read_bytes(reader, field->size);
        if (bytes)
            memcpy(member, bytes, field->size);
        return SQECS_OK;
    }
    uint64_t bits = reader->compact && is_integer_field(field)
                        ? read_compact_integer(reader, field)
                        : sqe_read_fixed(reader, field->size);
    store_bits(member, field->size, field->type == SQECS_BOOL ? bits != 0 : bits);
    return SQECS_OK;
}

/* Whether rows have the same bytes in memory as in the stream, and so can simply be copied. */
static bool rows_are_verbatim(sqe_field_list fields, size_t row_size, bool compact)
{
    size_t end = 0;
    for (size_t i = 0; i < fields.count; i++) {
        const sqecs_field *field = &fields.items[i];
        if (field->offset != end || sqe_type_is_blob(field->type) || field->type == SQECS_BOOL ||
            (compact && is_integer_field(field)))
            return false;
        end += field->size;
    }
    const uint16_t one = 1;
    bool little_endian = *(const unsigned char *)&one == 1;
    return end == row_size && little_endian;
}

void sqe_write_rows(sqe_writer *writer, const sqe_page *page, size_t row_size,
                    const sqe_mask *slots, sqe_field_list fields)
{
    if (fields.count == 0)
        return;
    if (rows_are_verbatim(fields, row_size, writer->compact)) {
        unsigned char *space = sqe_write_space(writer, sqe_mask_count(slots) * row_size);
        if (space)
            sqe_page_gather(page, slots, row_size, space);
        return;
    }
    SQE_EACH_SLOT (slot, slots) {
        const void *row = sqe_page_row(page, slot, row_size);
        for (size_t i = 0; i < fields.count; i++)
            sqe_write_member(writer, &fields.items[i], row);
    }
}

static sqecs_status add_missing_rows(sqe_reader *reader, sqe_table *table, uint32_t page_number,
                                     const sqe_mask *slots, sqe_field_list fields)
{
    static const uint64_t zeros[16] = {0}; /* longer than any row of the library's own */
    const sqe_layout *layout = table->layout;
    sqe_mask added = *slots;
    sqe_mask_subtract(&added, sqe_table_mask(table, page_number));
    size_t count = sqe_mask_count(&added);
    if (count == 0)
        return SQECS_OK;
    /* Don't allocate more rows than the remaining input could hold. */
    size_t least_bytes = 0;
    for (size_t i = 0; i < fields.count; i++)
        least_bytes += fields.items[i].type == SQECS_BYTES ? fields.items[i].size : 1;
    reader->failed |= fields.count != layout->field_count || count * least_bytes > reader->left;
    SQE_TRY(sqe_reader_status(reader, table->store->memory->error));
    return sqe_table_fill(table, page_number, &added, layout->defaults ? layout->defaults : zeros);
}

sqecs_status sqe_read_rows(sqe_reader *reader, sqe_table *table, uint32_t page_number,
                           const sqe_mask *slots, sqe_field_list fields)
{
    sqe_memory *memory = table->store->memory;
    SQE_TRY(add_missing_rows(reader, table, page_number, slots, fields));
    size_t count = sqe_mask_count(slots);
    if (fields.count == 0 || count == 0)
        return sqe_reader_status(reader, memory->error);
    sqe_entry *entry = sqe_table_open(table, page_number);
    if (!entry)
        return SQECS_NOMEM;
    sqe_table_note_bulk(table, entry);

    if (rows_are_verbatim(fields, table->row_size, reader->compact)) {
        const unsigned char *rows = sqe_read_bytes(reader, count * table->row_size);
        if (rows)
            sqe_page_scatter(entry->page, slots, table->row_size, rows);
        return sqe_reader_status(reader, memory->error);
    }
    SQE_EACH_SLOT (slot, slots) {
        void *row = sqe_page_row(entry->page, slot, table->row_size);
        for (size_t i = 0; i < fields.count; i++)
            SQE_TRY(sqe_read_member(reader, memory, &fields.items[i], row));
    }
    return sqe_reader_status(reader, memory->error);
}
