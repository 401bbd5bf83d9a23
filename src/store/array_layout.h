/* The layout of the rows of an array, as ecs_pack writes them and ecs_unpack reads them. */
#ifndef SQE_ARRAY_LAYOUT_H
#define SQE_ARRAY_LAYOUT_H

#include "sql/token.h"
#include "store/value.h"

enum {
    SQE_MAX_UNPACKED_COLUMNS = 16
};

/* The fields have fixed sizes, and no names or flags. Free `fields.items` with sqe_free. */
typedef struct sqe_array_layout {
    SQE_ARRAY(sqecs_field) fields;
    size_t size;
} sqe_array_layout;

/* Returns the type that a word of a declaration names, or 0. */
sqecs_type sqe_type_named(sqe_token word);

/* Reads a list of types, such as "ENTITY, FLOAT32", and lays them out as a C struct. A single type
 * is repeated for `columns` columns, unless a comma follows it. */
sqecs_status sqe_array_layout_parse(sqe_memory *memory, sqe_excerpt types, size_t columns,
                                    sqe_array_layout *layout);

/* Copies the layout of a program's own struct, after checking its fields. */
sqecs_status sqe_array_layout_of_struct(sqe_memory *memory, const sqecs_component_desc *desc,
                                        sqe_array_layout *layout);

/* Checks the arguments of ecs_unpack, and replaces `*layout` with the one that they give. */
sqecs_status sqe_array_layout_for_unpacking(sqe_memory *memory, sqe_value blob, sqe_value types,
                                            sqe_array_layout *layout);

/* Like sqe_field_write, but NULL becomes NaN in a float. */
sqecs_status sqe_array_field_write(sqe_memory *memory, const sqecs_field *field, void *row,
                                   sqe_value value);

#endif
