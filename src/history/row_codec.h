/* Rows as portable bytes: field after field, with no padding. A number has its own width, or is a
 * zigzag varint if it is an integer and the stream is compact. Text and blobs are a varint, 0 for
 * NULL and else the size + 1, and then the bytes. */
#ifndef SQE_ROW_CODEC_H
#define SQE_ROW_CODEC_H

#include "history/bytes.h"
#include "store/table.h"

/* Some or all of a layout's fields, in the order in which a stream has them. */
typedef struct sqe_field_list {
    const sqecs_field *items;
    size_t count;
} sqe_field_list;

typedef SQE_ARRAY(sqecs_field) sqe_field_array;

#define SQE_LIST_OF(array) ((sqe_field_list){(array).items, (array).count})

static inline sqe_field_list sqe_fields_of(const sqe_layout *layout)
{
    return (sqe_field_list){layout->fields, layout->field_count};
}

/* A bit for each field of a layout. A stream has as many of its bytes as the fields need. */
typedef struct sqe_field_set {
    unsigned char bits[(SQECS_MAX_FIELDS + 7) / 8];
} sqe_field_set;

static inline size_t sqe_field_set_size(size_t field_count)
{
    return (field_count + 7) / 8;
}

static inline bool sqe_field_set_has(const unsigned char *bits, size_t field)
{
    return bits[field / 8] >> field % 8 & 1;
}

/* Returns whether the rows differ, and adds the fields that do to `fields`. `old` may be NULL. */
bool sqe_row_differs(const sqe_layout *layout, const char *old, const char *row,
                     sqe_field_set *fields);

/* Writes a varint count, then each field's name, and as varints its type and, for BYTES, its
 * size. */
void sqe_write_fields(sqe_writer *writer, sqe_field_list fields);

/* Reads what sqe_write_fields wrote, and lists the layout's fields in the stream's order. Fails
 * unless the stream has exactly the layout's names and types. */
sqecs_status sqe_read_fields(sqe_reader *reader, sqe_memory *memory, const sqe_layout *layout,
                             sqe_field_array *fields);

void sqe_write_member(sqe_writer *writer, const sqecs_field *field, const void *row);

/* Reads one field into `row`, releasing its old text or blob. Invalid bytes only set
 * `reader->failed`, so test that as well as the status. */
sqecs_status sqe_read_member(sqe_reader *reader, sqe_memory *memory, const sqecs_field *field,
                             void *row);

/* Writes the rows of `slots`, all of which must be present in the page. */
void sqe_write_rows(sqe_writer *writer, const sqe_page *page, size_t row_size,
                    const sqe_mask *slots, sqe_field_list fields);

/* Stores what sqe_write_rows wrote, adding the rows that are not there. Call it under a mark. */
sqecs_status sqe_read_rows(sqe_reader *reader, sqe_table *table, uint32_t page_number,
                           const sqe_mask *slots, sqe_field_list fields);

#endif
