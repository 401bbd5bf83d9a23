/* An image is a list of cells. A cell is three packed values: a table's name, a field's name or
 * NULL for a tag, and the field's value. */
#include "world/entity_image.h"

#include "base/text.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/rows.h"

/* ---- Packed values: a byte for the type, and then a number, or a size and that many bytes ---- */

static void append_packed(sqe_packed_values *packed, const void *bytes, size_t size)
{
    if (size)
        memcpy(packed->items + packed->count, bytes, size);
    packed->count += size;
}

sqecs_status sqe_values_pack(sqe_memory *memory, sqe_packed_values *packed, const sqe_value *values,
                             size_t count)
{
    for (const sqe_value *value = values; value < values + count; value++) {
        bool has_bytes = value->type >= SQE_VALUE_TEXT;
        int64_t word = has_bytes ? (int64_t)value->size : value->integer;
        if (!SQE_RESERVE(memory, packed, 2 + sizeof word + (has_bytes ? value->size : 0)))
            return SQECS_NOMEM;
        packed->items[packed->count++] = (char)value->type;
        if (value->type != SQE_VALUE_NULL)
            append_packed(packed, &word, sizeof word);
        if (has_bytes) {
            append_packed(packed, value->bytes, value->size);
            append_packed(packed, "", 1);
        }
    }
    return SQECS_OK;
}

sqe_value sqe_value_unpack(const char **cursor)
{
    sqe_value value = {.type = (sqe_value_type)(*cursor)[0]};
    ++*cursor;
    if (value.type == SQE_VALUE_NULL)
        return value;
    memcpy(&value.integer, *cursor, sizeof value.integer);
    *cursor += sizeof value.integer;
    if (value.type >= SQE_VALUE_TEXT) {
        value.size = (size_t)value.integer;
        value.bytes = *cursor;
        *cursor += value.size + 1;
    }
    return value;
}

const char *sqe_text_unpack(const char **cursor)
{
    sqe_value value = sqe_value_unpack(cursor);
    return value.type == SQE_VALUE_TEXT ? value.bytes : NULL;
}

/* ---- Taking an image ---- */

static sqecs_status pack_cell(sqecs_world *world, sqe_packed_values *image, const char *table,
                              const char *field, sqe_value value)
{
    const sqe_value cell[] = {sqe_text(table), sqe_text(field), value};
    return sqe_values_pack(&world->memory, image, cell, SQE_COUNT_OF(cell));
}

static sqecs_status pack_entity_row(sqecs_world *world, sqe_packed_values *image, uint32_t index)
{
    const sqe_entities *entities = world->entities;
    sqe_entity_row row = sqe_entity_row_of(sqe_table_row(&entities->names->rows, index),
                                           sqe_table_row(&entities->parents->rows, index),
                                           sqe_table_row(&entities->disabled->rows, index));
    for (uint32_t i = 0; i < sqe_entity_row_layout.field_count; i++) {
        const sqecs_field *field = &sqe_entity_row_layout.fields[i];
        SQE_TRY(
            pack_cell(world, image, SQE_ENTITIES_TABLE, field->name, sqe_field_read(field, &row)));
    }
    return SQECS_OK;
}

static sqecs_status pack_component_row(sqecs_world *world, sqe_packed_values *image,
                                       const sqe_component *component, const void *row)
{
    const sqe_layout *layout = &component->layout;
    for (uint32_t i = 0; i < layout->field_count; i++)
        SQE_TRY(pack_cell(world, image, component->name, layout->fields[i].name,
                          sqe_row_read(world, component, &layout->fields[i], row)));
    return layout->field_count ? SQECS_OK
                               : pack_cell(world, image, component->name, NULL, sqe_null());
}

sqecs_status sqe_entity_image_take(sqecs_world *world, sqecs_entity entity,
                                   sqe_packed_values *image)
{
    uint32_t index = sqe_index_of(entity);
    image->count = 0;
    if (!sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    SQE_TRY(pack_entity_row(world, image, index));
    SQE_EACH_COMPONENT (component, world)
        if (sqe_component_is_keyed(component) && sqe_table_has(&component->rows, index))
            SQE_TRY(pack_component_row(world, image, component,
                                       sqe_table_row(&component->rows, index)));
    return SQECS_OK;
}

/* ---- Comparing images ---- */

typedef struct image_cell {
    const char *table, *field;
    sqe_value value;
} image_cell;

typedef struct image_reader {
    const char *first, *next, *end;
} image_reader;

static image_reader read_image(const sqecs_blob *image)
{
    return (image_reader){image->bytes, image->bytes, image->bytes + image->size};
}

static image_cell next_image_cell(image_reader *reader)
{
    image_cell cell;
    cell.table = sqe_text_unpack(&reader->next);
    cell.field = sqe_text_unpack(&reader->next);
    cell.value = sqe_value_unpack(&reader->next);
    return cell;
}

typedef enum cell_match {
    HAS_NO_SUCH_ROW,
    HAS_NO_SUCH_FIELD,
    HAS_THE_CELL
} cell_match;

/* The search starts after the cell that was found last, where the next one mostly is. */
static cell_match find_image_cell(image_reader *reader, const image_cell *wanted, sqe_value *value)
{
    cell_match match = HAS_NO_SUCH_ROW;
    *value = sqe_null();
    for (ptrdiff_t left = reader->end - reader->first; left > 0;) {
        if (reader->next == reader->end)
            reader->next = reader->first;
        const char *start = reader->next;
        image_cell cell = next_image_cell(reader);
        left -= reader->next - start;
        if (!sqe_name_equals(cell.table, wanted->table))
            continue;
        match = HAS_NO_SUCH_FIELD;
        if (cell.field && wanted->field ? sqe_name_equals(cell.field, wanted->field)
                                        : cell.field == wanted->field) {
            *value = cell.value;
            return HAS_THE_CELL;
        }
    }
    return match;
}

/* Visits the cells of `image` that differ in `other`, and those that `other` lacks as `lacking`.
 * Cells that both have are visited only along with the removals, so that none is visited twice. */
static sqecs_status visit_unmatched_cells(const sqecs_blob *image, const sqecs_blob *other,
                                          sqecs_change lacking, sqe_difference difference,
                                          sqe_difference_fn visit, void *context)
{
    bool is_older = lacking == SQECS_REMOVED;
    image_reader searched = read_image(other);
    for (image_reader reader = read_image(image); reader.next < reader.end;) {
        image_cell cell = next_image_cell(&reader);
        sqe_value found;
        cell_match match = find_image_cell(&searched, &cell, &found);
        if ((match == HAS_THE_CELL && !is_older) ||
            (match != HAS_NO_SUCH_ROW && sqe_value_equals(cell.value, found)))
            continue;
        difference.component = cell.table;
        difference.field = cell.field;
        difference.change = match == HAS_NO_SUCH_ROW ? lacking : SQECS_CHANGED;
        difference.before = is_older ? cell.value : found;
        difference.after = is_older ? found : cell.value;
        SQE_TRY(visit(context, &difference));
    }
    return SQECS_OK;
}

sqecs_status sqe_entity_images_compare(const sqecs_blob *before, const sqecs_blob *after,
                                       sqe_difference difference, sqe_difference_fn visit,
                                       void *context)
{
    SQE_TRY(visit_unmatched_cells(before, after, SQECS_REMOVED, difference, visit, context));
    return visit_unmatched_cells(after, before, SQECS_ADDED, difference, visit, context);
}
