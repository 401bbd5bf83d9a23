/* What a row holds: its size, its fields and their defaults. */
#ifndef SQE_LAYOUT_H
#define SQE_LAYOUT_H

#include "base/blob.h"

/* Every field's `size` is filled in, and fields keep the order in which they were declared. */
typedef struct sqe_layout {
    uint32_t size;
    uint32_t alignment;
    uint32_t field_count;
    uint32_t blob_count; /* of TEXT and BLOB fields */
    const sqecs_field *fields;
    const void *defaults; /* a whole row; NULL in a layout that the library itself declares */
} sqe_layout;

/* The layout of a struct of the library's own, from a static array of its fields. */
#define SQE_LAYOUT(type, field_array, blobs)                                              \
    {                                                                                     \
        sizeof(type), _Alignof(type), SQE_COUNT_OF(field_array), blobs, field_array, NULL \
    }

/* The layout of a struct that is never saved or hashed. */
#define SQE_OPAQUE_LAYOUT(type)                        \
    {                                                  \
        sizeof(type), _Alignof(type), 0, 0, NULL, NULL \
    }

extern const sqe_layout sqe_tag_layout;

typedef struct sqe_type_info {
    const char *name; /* as SQL declares it */
    uint32_t size;    /* and alignment; 0 for BYTES */
    int64_t min, max; /* of the types that SQL sees as integers; both 0 for the others */
} sqe_type_info;

/* NULL for an unknown type. */
const sqe_type_info *sqe_type_describe(sqecs_type type);

static inline bool sqe_type_is_blob(sqecs_type type)
{
    return type == SQECS_TEXT || type == SQECS_BLOB;
}

static inline bool sqe_type_is_real(sqecs_type type)
{
    return type == SQECS_FLOAT64 || type == SQECS_FLOAT32;
}

static inline bool sqe_type_is_nullable(sqecs_type type)
{
    return sqe_type_is_blob(type) || type == SQECS_ENTITY;
}

/* Gives `fields` the offsets that a C compiler would, and the struct's size and alignment. */
void sqe_fields_arrange(sqecs_field *fields, size_t count, size_t *size, size_t *alignment);

/* Checks the descriptor's size, alignment, fields and defaults, and copies them. */
sqecs_status sqe_layout_create(sqe_memory *memory, const sqecs_component_desc *desc,
                               sqe_layout *layout);
void sqe_layout_free(sqe_memory *memory, sqe_layout *layout);

/* NULL if no field has the name, in any letter case. */
const sqecs_field *sqe_layout_find(const sqe_layout *layout, const char *name);

/* Refuses a struct whose size, alignment or fields differ from the table's. */
sqecs_status sqe_layout_match(const sqe_layout *table, const sqe_layout *given, sqe_error *error);

static inline const sqecs_blob *sqe_row_blob(const void *row, const sqecs_field *field)
{
    return *(const sqecs_blob *const *)(const void *)((const char *)row + field->offset);
}

/* Takes or gives up a reference to each text and blob in `count` adjacent rows. */
void sqe_rows_retain(const sqe_layout *layout, const void *rows, size_t count);
void sqe_rows_release(const sqe_layout *layout, const void *rows, size_t count);

/* A copy of `row`, or zeros for NULL, that is aligned as the layout says and holds references to
 * its text and blobs. Only sqe_row_free frees it. */
void *sqe_row_duplicate(sqe_memory *memory, const sqe_layout *layout, const void *row);
void sqe_row_free(sqe_memory *memory, const sqe_layout *layout, const void *row);

#endif
