/* What the public calls on relations and on grids share. */
#ifndef SQE_API_FREESTANDING_H
#define SQE_API_FREESTANDING_H

#include "base/descriptor.h"
#include "world/component.h"

/* The sqecs_component_desc for the rows of a sqecs_relation_desc or a sqecs_grid_desc. */
#define SQE_ROWS_DESC(given, of_kind)                           \
    ((sqecs_component_desc){.name = (given).name,               \
                            .size = (given).size,               \
                            .alignment = (given).alignment,     \
                            .fields = (given).fields,           \
                            .field_count = (given).field_count, \
                            .defaults = (given).defaults,       \
                            .kind = (of_kind),                  \
                            .transient = (given).transient})

/* Initialises the members of a descriptor that describe a table's rows. */
#define SQE_DESCRIBE_ROWS(table)                                                                 \
    .name = (table)->name, .size = (table)->layout.size, .alignment = (table)->layout.alignment, \
    .fields = (table)->layout.fields, .field_count = (table)->layout.field_count,                \
    .defaults = (table)->layout.defaults, .transient = (table)->transient

/* components.c: adds `made` to the catalog, or binds to a matching table of the same name. Takes
 * over the caller's reference to `made`. */
sqecs_status sqe_publish_or_bind(sqecs_world *world, sqe_component *made, sqecs_component *handle);

/* Finds a table of that kind that the caller may read. On a guest, the terms must list it. */
sqecs_status sqe_require_readable(sqecs_world *world, sqecs_component handle, sqecs_kind kind,
                                  sqe_component **table);

/* Joins the host's transaction, and finds a table of that kind. */
sqecs_status sqe_require_writable(sqecs_world *world, sqecs_component handle, sqecs_kind kind,
                                  sqe_component **table);

#endif
