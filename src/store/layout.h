/* What a row holds: its size, its fields and their defaults. */
#ifndef SQE_LAYOUT_H
#define SQE_LAYOUT_H

#include "base/blob.h"

/* Every field's `size` is filled in, and fields keep the order in which they were declared. */
typedef struct sqe_layout {
    uint32_t size;
    uint32_t alignment;
    uint32_t field_count;
    uint32_t blob_count; /* how many fields are TEXT or BLOB */
    const sqecs_field *fields;
    const void *defaults; /* a row of default values; NULL in the library's internal layouts */
} sqe_layout;

/* The layout of an internal struct, from a static array of its fields. */
#define SQE_LAYOUT(type, field_array, blobs)                                              \
    {                                                                                     \
        sizeof(type), _Alignof(type), SQE_COUNT_OF(field_array), blobs, field_array, NULL \
    }

/* The layout of a struct that is never saved or hashed, and so needs no fields. */
#define SQE_OPAQUE_LAYOUT(type)                        \
    {                                                  \
        sizeof(type), _Alignof(type), 0, 0, NULL, NULL \
    }

/* The layout of a tag: a table whose rows have no bytes, and are only present or absent. */
extern const sqe_layout sqe_tag_layout;

typedef struct sqe_type_info {
    const char *name; /* the type's name in a declaration */
    uint32_t size;    /* in bytes, and also the alignment; 0 for BYTES */
    int64_t min, max; /* the range of a type that SQL sees as an integer, else both 0 */
} sqe_type_info;

/* Returns NULL for an unknown type. */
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

/* Sets the fields' offsets, and `*size` and `*alignment`, as a C compiler would for a struct. */
void sqe_fields_arrange(sqecs_field *fields, size_t count, size_t *size, size_t *alignment);

/* Whether the offsets, size and alignment are those that sqe_fields_arrange would choose. */
bool sqe_layout_is_natural(const sqe_layout *layout);

/* Checks the descriptor's size, alignment, fields and defaults, and copies them. */
sqecs_status sqe_layout_create(sqe_memory *memory, const sqecs_component_desc *desc,
                               sqe_layout *layout);
void sqe_layout_free(sqe_memory *memory, sqe_layout *layout);

/* Finds a field by name, ignoring case. Returns NULL if there is none. */
const sqecs_field *sqe_layout_find(const sqe_layout *layout, const char *name);

/* Fails with SQECS_INVALID if the struct `given` differs from the table in its size or fields, or
 * needs a stricter alignment. */
sqecs_status sqe_layout_match(const sqe_layout *table, const sqe_layout *given, sqe_error *error);

static inline const sqecs_blob *sqe_row_blob(const void *row, const sqecs_field *field)
{
    return *(const sqecs_blob *const *)(const void *)((const char *)row + field->offset);
}

/* Retains or releases each text and blob in `count` adjacent rows. */
void sqe_rows_retain(const sqe_layout *layout, const void *rows, size_t count);
void sqe_rows_release(const sqe_layout *layout, const void *rows, size_t count);

/* Returns an aligned copy of `row` that retains its text and blobs, or a zeroed row if `row` is
 * NULL. Free it with sqe_row_free. Returns NULL on failure. */
void *sqe_row_duplicate(sqe_memory *memory, const sqe_layout *layout, const void *row);
void sqe_row_free(sqe_memory *memory, const sqe_layout *layout, const void *row);

#endif
