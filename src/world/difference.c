#include "world/difference.h"

static const sqecs_field entity_row_fields[] = {SQECS_FIELD(sqe_entity_row, name, SQECS_TEXT),
                                                SQECS_FIELD(sqe_entity_row, parent, SQECS_ENTITY),
                                                SQECS_FIELD(sqe_entity_row, enabled, SQECS_BOOL)};

const sqe_layout sqe_entity_row_layout = SQE_LAYOUT(sqe_entity_row, entity_row_fields, 1);

sqe_entity_row sqe_entity_row_of(const void *name, const void *parent, const void *disabled)
{
    return (sqe_entity_row){name ? *(const sqecs_blob *const *)name : NULL,
                            parent ? *(const sqecs_entity *)parent : 0, !disabled};
}
