#include "store/layout.h"

#include "base/bits.h"
#include "base/text.h"

const sqe_layout sqe_tag_layout = {.alignment = 1};

static const sqe_type_info type_infos[] = {
    [SQECS_INT64] = {"INT64", 8, INT64_MIN, INT64_MAX},
    [SQECS_INT32] = {"INT32", 4, INT32_MIN, INT32_MAX},
    [SQECS_INT16] = {"INT16", 2, INT16_MIN, INT16_MAX},
    [SQECS_INT8] = {"INT8", 1, INT8_MIN, INT8_MAX},
    [SQECS_UINT32] = {"UINT32", 4, 0, UINT32_MAX},
    [SQECS_UINT16] = {"UINT16", 2, 0, UINT16_MAX},
    [SQECS_UINT8] = {"UINT8", 1, 0, UINT8_MAX},
    [SQECS_BOOL] = {"BOOL", 1, 0, 1},
    [SQECS_FLOAT64] = {"FLOAT64", 8, 0, 0},
    [SQECS_FLOAT32] = {"FLOAT32", 4, 0, 0},
    [SQECS_TEXT] = {"TEXT", sizeof(void *), 0, 0},
    [SQECS_BLOB] = {"BLOB", sizeof(void *), 0, 0},
    [SQECS_BYTES] = {"BYTES", 0, 0, 0},
    [SQECS_ENTITY] = {"ENTITY", 8, 1, ((int64_t)1 << 53) - 1},
};

const sqe_type_info *sqe_type_describe(sqecs_type type)
{
    return type >= SQECS_INT64 && type <= SQECS_ENTITY ? &type_infos[type] : NULL;
}

static size_t alignment_of(const sqecs_field *field)
{
    return field->type == SQECS_BYTES ? 1 : type_infos[field->type].size;
}

static size_t size_of(const sqecs_field *field)
{
    return field->type == SQECS_BYTES ? field->size : type_infos[field->type].size;
}

/* A C struct while its members are added. Start with an alignment of 1. */
typedef struct struct_extent {
    size_t end, alignment;
} struct_extent;

/* Adds a member where a C compiler would put it, and returns its offset. */
static size_t add_member(struct_extent *extent, const sqecs_field *field)
{
    size_t offset = sqe_align_up(extent->end, alignment_of(field));
    extent->end = offset + size_of(field);
    extent->alignment = SQE_MAX(extent->alignment, alignment_of(field));
    return offset;
}

bool sqe_layout_is_natural(const sqe_layout *layout)
{
    struct_extent extent = {0, 1};
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].offset != add_member(&extent, &layout->fields[i]))
            return false;
    return layout->alignment == extent.alignment &&
           layout->size == sqe_align_up(extent.end, extent.alignment);
}

void sqe_fields_arrange(sqecs_field *fields, size_t count, size_t *size, size_t *alignment)
{
    struct_extent extent = {0, 1};
    for (size_t i = 0; i < count; i++) {
        fields[i].size = size_of(&fields[i]);
        fields[i].offset = add_member(&extent, &fields[i]);
    }
    *alignment = extent.alignment;
    *size = sqe_align_up(extent.end, extent.alignment);
}

static sqecs_status check_field(const sqecs_field *field, size_t row_size, sqe_error *error)
{
    if (!field->name || !*field->name)
        return SQE_FAIL(error, SQECS_INVALID, "a field needs a name");
    if (!sqe_type_describe(field->type))
        return SQE_FAIL(error, SQECS_INVALID, "field %s has an unknown type", field->name);
    size_t size = size_of(field);
    if (size == 0)
        return SQE_FAIL(error, SQECS_INVALID, "field %s needs a size above 0", field->name);
    if (field->size && field->size != size)
        return SQE_FAIL(error, SQECS_INVALID, "field %s has %zu bytes, but %s has %zu", field->name,
                        field->size, type_infos[field->type].name, size);
    if (field->offset > row_size || size > row_size - field->offset)
        return SQE_FAIL(error, SQECS_INVALID, "field %s lies outside the row's %zu bytes",
                        field->name, row_size);
    if (field->offset % alignment_of(field))
        return SQE_FAIL(error, SQECS_INVALID, "field %s is misaligned at offset %zu", field->name,
                        field->offset);
    if (field->flags & ~(unsigned)(SQECS_NOT_NULL | SQECS_INDEXED | SQECS_CASCADE))
        return SQE_FAIL(error, SQECS_INVALID, "field %s has an unknown flag", field->name);
    if ((field->flags & SQECS_CASCADE) && field->type != SQECS_ENTITY)
        return SQE_FAIL(error, SQECS_INVALID, "field %s cascades, but has no ENTITY type",
                        field->name);
    return SQECS_OK;
}

static sqecs_status check_pair(const sqecs_field *a, const sqecs_field *b, sqe_error *error)
{
    if (sqe_name_equals(a->name, b->name))
        return SQE_FAIL(error, SQECS_INVALID, "field %s is declared twice", b->name);
    if (a->offset < b->offset + size_of(b) && b->offset < a->offset + size_of(a))
        return SQE_FAIL(error, SQECS_INVALID, "fields %s and %s overlap", a->name, b->name);
    return SQECS_OK;
}

static sqecs_status check_default(const sqecs_field *field, const void *defaults,
                                  sqe_memory *memory)
{
    static const sqecs_entity none = 0;
    if (field->type == SQECS_ENTITY &&
        memcmp((const char *)defaults + field->offset, &none, sizeof none) != 0)
        return SQE_FAIL(memory->error, SQECS_INVALID, "the default of ENTITY field %s must be NULL",
                        field->name);
    const sqecs_blob *blob = sqe_type_is_blob(field->type) ? sqe_row_blob(defaults, field) : NULL;
    if (blob && blob->owner != memory)
        return SQE_FAIL(memory->error, SQECS_INVALID,
                        "the default of field %s belongs to another world", field->name);
    return SQECS_OK;
}

static sqecs_status check_layout_desc(sqe_memory *memory, const sqecs_component_desc *desc,
                                      size_t *alignment)
{
    sqe_error *error = memory->error;
    if (desc->field_count > SQECS_MAX_FIELDS)
        return SQE_FAIL(error, SQECS_LIMIT, "a table has at most %d fields", SQECS_MAX_FIELDS);
    if (desc->size > SQECS_MAX_ROW_SIZE)
        return SQE_FAIL(error, SQECS_LIMIT, "a row has at most %d bytes, not %zu",
                        SQECS_MAX_ROW_SIZE, desc->size);
    if (desc->field_count && !desc->fields)
        return SQE_FAIL(error, SQECS_INVALID, "field_count is set, but fields is NULL");

    size_t needed = 1;
    for (size_t i = 0; i < desc->field_count; i++) {
        SQE_TRY(check_field(&desc->fields[i], desc->size, error));
        for (size_t earlier = 0; earlier < i; earlier++)
            SQE_TRY(check_pair(&desc->fields[earlier], &desc->fields[i], error));
        if (desc->defaults)
            SQE_TRY(check_default(&desc->fields[i], desc->defaults, memory));
        needed = SQE_MAX(needed, alignment_of(&desc->fields[i]));
    }
    *alignment = desc->alignment ? desc->alignment : needed;
    if (*alignment < needed || *alignment > SQECS_MAX_ALIGNMENT || *alignment & (*alignment - 1))
        return SQE_FAIL(error, SQECS_INVALID, "the alignment must be a power of two from %zu to %d",
                        needed, SQECS_MAX_ALIGNMENT);
    if (desc->size % *alignment)
        return SQE_FAIL(error, SQECS_INVALID, "the size %zu is not a multiple of the alignment %zu",
                        desc->size, *alignment);
    return SQECS_OK;
}

/* Copies the fields and their names into one allocation. */
static sqecs_field *copy_fields(sqe_memory *memory, const sqecs_field *fields, size_t count)
{
    size_t bytes = count * sizeof *fields;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(fields[i].name) + 1;
    sqecs_field *copy = sqe_alloc(memory, bytes);
    if (!copy)
        return NULL;
    char *names = (char *)(copy + count);
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(fields[i].name) + 1;
        copy[i] = fields[i];
        copy[i].name = memcpy(names, fields[i].name, length);
        copy[i].size = size_of(&fields[i]);
        names += length;
    }
    return copy;
}

sqecs_status sqe_layout_create(sqe_memory *memory, const sqecs_component_desc *desc,
                               sqe_layout *layout)
{
    size_t alignment = 1;
    SQE_TRY(check_layout_desc(memory, desc, &alignment));
    sqe_layout made = {.size = (uint32_t)desc->size,
                       .alignment = (uint32_t)alignment,
                       .field_count = (uint32_t)desc->field_count,
                       .fields = copy_fields(memory, desc->fields, desc->field_count)};
    if (!made.fields)
        return SQECS_NOMEM;
    for (uint32_t i = 0; i < made.field_count; i++)
        made.blob_count += sqe_type_is_blob(made.fields[i].type);
    made.defaults = sqe_row_duplicate(memory, &made, desc->defaults);
    if (!made.defaults) {
        sqe_free(memory, made.fields);
        return SQECS_NOMEM;
    }
    *layout = made;
    return SQECS_OK;
}

void sqe_layout_free(sqe_memory *memory, sqe_layout *layout)
{
    sqe_row_free(memory, layout, layout->defaults);
    sqe_free(memory, layout->fields);
    *layout = sqe_tag_layout;
}

const sqecs_field *sqe_layout_find(const sqe_layout *layout, const char *name)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (sqe_name_equals(layout->fields[i].name, name))
            return &layout->fields[i];
    return NULL;
}

sqecs_status sqe_layout_match(const sqe_layout *table, const sqe_layout *given, sqe_error *error)
{
    for (uint32_t i = 0; i < given->field_count; i++)
        if (!sqe_layout_find(table, given->fields[i].name))
            return SQE_FAIL(error, SQECS_INVALID, "the table has no field %s",
                            given->fields[i].name);
    for (uint32_t i = 0; i < table->field_count; i++) {
        const sqecs_field *ours = &table->fields[i];
        const sqecs_field *theirs = sqe_layout_find(given, ours->name);
        if (!theirs)
            return SQE_FAIL(error, SQECS_INVALID, "the struct lacks field %s", ours->name);
        if (theirs->type != ours->type || theirs->offset != ours->offset ||
            theirs->size != ours->size)
            return SQE_FAIL(error, SQECS_INVALID,
                            "field %s is %s of %zu bytes at offset %zu in the table, but %s of %zu "
                            "bytes at offset %zu in the struct",
                            ours->name, type_infos[ours->type].name, ours->size, ours->offset,
                            type_infos[theirs->type].name, theirs->size, theirs->offset);
    }
    if (given->size != table->size || given->alignment > table->alignment)
        return SQE_FAIL(error, SQECS_INVALID,
                        "a row has %u bytes aligned to %u, but the struct has %u aligned to %u",
                        table->size, table->alignment, given->size, given->alignment);
    return SQECS_OK;
}

/* Calls `change` for each text and blob in the rows. Adjacent rows often share a blob, and then one
 * call covers them all. */
SQE_INLINE void count_references(const sqe_layout *layout, const char *rows, size_t count,
                                 void (*change)(const sqecs_blob *, size_t))
{
    size_t size = layout->size;
    for (uint32_t f = 0; layout->blob_count && f < layout->field_count; f++) {
        sqecs_field field = layout->fields[f];
        for (size_t i = 0; sqe_type_is_blob(field.type) && i < count;) {
            const sqecs_blob *blob = sqe_row_blob(rows + i * size, &field);
            size_t first = i++;
            while (i < count && sqe_row_blob(rows + i * size, &field) == blob)
                i++;
            change(blob, i - first);
        }
    }
}

void sqe_rows_retain(const sqe_layout *layout, const void *rows, size_t count)
{
    count_references(layout, rows, count, sqe_blob_retain_times);
}

void sqe_rows_release(const sqe_layout *layout, const void *rows, size_t count)
{
    count_references(layout, rows, count, sqe_blob_release_times);
}

/* To align the row, the allocation starts up to `alignment` bytes before it, and the byte before
 * the row records that distance. Even an empty row points inside its allocation, so that leak
 * checkers see the pointer. */
void *sqe_row_duplicate(sqe_memory *memory, const sqe_layout *layout, const void *row)
{
    unsigned char *block =
        sqe_alloc_zeroed(memory, 1, (size_t)layout->alignment + SQE_MAX(layout->size, 1U));
    if (!block)
        return NULL;
    size_t lead = sqe_align_up((uintptr_t)block + 1, layout->alignment) - (uintptr_t)block;
    unsigned char *copy = block + lead;
    copy[-1] = (unsigned char)(lead - 1);
    if (row) {
        memcpy(copy, row, layout->size);
        sqe_rows_retain(layout, copy, 1);
    }
    return copy;
}

void sqe_row_free(sqe_memory *memory, const sqe_layout *layout, const void *row)
{
    if (!row)
        return;
    const unsigned char *before = (const unsigned char *)row - 1;
    sqe_rows_release(layout, row, 1);
    sqe_free(memory, before - *before);
}
