/* The columns that SQL sees in a component's table, or in ecs_entities. The virtual tables and the
 * native executor both take them from here, so they cannot disagree. */
#ifndef SQE_COLUMNS_H
#define SQE_COLUMNS_H

#include "world/component.h"

typedef enum sqe_column_role {
    SQE_COLUMN_FIELD,
    SQE_COLUMN_KEY,
    SQE_COLUMN_AXIS,   /* a grid's axes are its first columns */
    SQE_COLUMN_TICK,   /* an event's hidden `tick` */
    SQE_COLUMN_ENABLED /* ecs_entities.enabled */
} sqe_column_role;

typedef struct sqe_sql_column {
    sqe_column_role role;
    sqe_component *component; /* the component that has `field`, for SQE_COLUMN_FIELD */
    const sqecs_field *field;
    const char *prefix; /* if not NULL, the column is called <prefix>_<name> */
    const char *name;
    const char *type; /* the column's declared SQL type */
    bool hidden;      /* left out of `SELECT *` */
} sqe_sql_column;

typedef SQE_ARRAY(sqe_sql_column) sqe_sql_columns;

/* Returns the `number`th component, from 0, whose fields are columns of the table, or NULL after
 * the last. These are a template's parts, the names and parents for ecs_entities (`component` is
 * NULL), and otherwise the component itself. */
sqe_component *sqe_column_source_at(const sqecs_world *world, sqe_component *component,
                                    size_t number);

/* Appends the table's columns, in order. `component` is NULL for ecs_entities. The caller frees the
 * list, even on failure. */
sqecs_status sqe_columns_list(sqecs_world *world, sqe_component *component,
                              sqe_sql_columns *columns);

/* The type with which a field's column is declared, which gives it the right affinity. */
const char *sqe_column_type(const sqecs_field *field);

#endif
