/* The entities that have a parent, in the order in which a query visits them: by depth, and then by
 * index. It is derived data, made again when next needed after a parent has changed. */
#ifndef SQE_CHILD_ORDER_H
#define SQE_CHILD_ORDER_H

#include "world/world.h"

/* The children of one depth in one group of 64 slots. */
typedef struct sqe_child_group {
    uint64_t slots;
    uint32_t first_index; /* that of the group's first slot */
    uint32_t depth;
} sqe_child_group;

typedef struct sqe_child_order {
    SQE_ARRAY(sqe_child_group) groups;
    uint32_t *parents; /* the index of each child's parent, in the same order */
    uint64_t stamp;    /* the store's clock when the order was made, or 0 */
} sqe_child_order;

sqecs_status sqe_child_order_catch_up(sqecs_world *world, sqe_child_order *order);
void sqe_child_order_free(sqecs_world *world, sqe_child_order *order);

#endif
