/* Converting rows from one layout to another, with fields matched by name: for a table that is
 * altered, a rewind across such a change, and a copy from another world. */
#ifndef SQE_CONVERT_H
#define SQE_CONVERT_H

#include "world/component.h"

typedef struct sqe_conversion sqe_conversion;

/* Sets `field` of the conversion's row from the field `from` of `source`. */
typedef sqecs_status (*sqe_field_converter)(const sqe_conversion *conversion,
                                            const sqecs_field *field, const sqecs_field *from,
                                            const void *source);

/* Fill in the first members, up to `context`, and call sqe_conversion_begin. */
struct sqe_conversion {
    sqecs_world *world;
    sqe_component *component;        /* the component whose layout rows are converted to */
    const sqe_layout *source_layout; /* the layout to convert from, which may be another world's */
    /* NULL for the strict rule: text and numbers never become each other, and a NULL that the field
     * cannot hold becomes its default. */
    sqe_field_converter convert_field;
    void *context;

    const sqecs_field **sources; /* for each field, the source field of that name, or NULL */
    void *row;                   /* the result; fields without a source keep their defaults */
};

/* Call sqe_conversion_end afterwards, even on failure. */
sqecs_status sqe_conversion_begin(sqe_conversion *conversion);
void sqe_conversion_end(sqe_conversion *conversion);

/* Converts `source` into the conversion's row. A failure's message names the table, the field and
 * `entity`. */
sqecs_status sqe_row_convert(const sqe_conversion *conversion, const void *source,
                             sqecs_entity entity);

#endif
