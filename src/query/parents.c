/* Visiting children after their parents: level by level, and within a level page by page. */
#include "query/batch.h"
#include "world/entity.h"
#include "world/hierarchy.h"

static const sqe_layout depth_layout = SQE_OPAQUE_LAYOUT(uint32_t);

typedef struct child_order {
    sqe_table depths; /* each child's depth, by entity index; 0 until known */
    uint32_t deepest;
    uint32_t *ends;     /* for each depth, where its entities end in `children` */
    uint32_t *children; /* entity indices, sorted by depth and then by index */
} child_order;

/* Returns NULL for a root. The table's pages are not shared, so they are written in place. */
static uint32_t *depth_at(const child_order *order, uint32_t index)
{
    return (uint32_t *)sqe_table_row(&order->depths, index);
}

/* Records the depths of an entity and its ancestors, so that a long chain is walked only once. */
static void find_depth(const sqecs_world *world, child_order *order, uint32_t index)
{
    uint32_t depth = 0;
    const uint32_t *known = NULL;
    for (uint32_t top = index; (known = depth_at(order, top)) && !*known; depth++)
        top = sqe_index_of(sqe_parent_at(world, top));
    uint32_t base = known ? *known : 0;
    order->deepest = SQE_MAX(order->deepest, base + depth);
    for (; depth > 0; depth--, index = sqe_index_of(sqe_parent_at(world, index)))
        *depth_at(order, index) = base + depth;
}

/* Appends the matching entities that have a parent, and finds their depths. */
static sqecs_status list_children(const sqecs_batch *batch, child_order *order, sqe_indices *found)
{
    sqecs_world *world = batch->world;
    const sqe_table *parents = &world->entities->parents->rows;
    SQE_EACH_PAGE (number, parents)
        SQE_TRY(sqe_table_fill(&order->depths, number, sqe_table_mask(parents, number),
                               &(uint32_t){0}));
    SQE_EACH_PAGE (number, parents) {
        sqe_mask slots;
        if (!sqe_query_select(batch->query, number, &slots))
            continue;
        sqe_mask_intersect(&slots, sqe_table_mask(parents, number));
        SQE_EACH_SLOT (slot, &slots) {
            find_depth(world, order, sqe_index_at(number, slot));
            if (!SQE_PUSH(&world->memory, found, sqe_index_at(number, slot)))
                return SQECS_NOMEM;
        }
    }
    return SQECS_OK;
}

static sqecs_status sort_by_depth(sqecs_world *world, child_order *order, const sqe_indices *found)
{
    order->ends = sqe_alloc_zeroed(&world->memory, (size_t)order->deepest + 2, sizeof(uint32_t));
    order->children = sqe_alloc_zeroed(&world->memory, found->count, sizeof(uint32_t));
    if (!order->ends || !order->children)
        return SQECS_NOMEM;
    for (size_t i = 0; i < found->count; i++)
        order->ends[*depth_at(order, found->items[i]) + 1]++;
    for (uint32_t depth = 1; depth <= order->deepest; depth++)
        order->ends[depth] += order->ends[depth - 1];
    for (size_t i = 0; i < found->count; i++)
        order->children[order->ends[*depth_at(order, found->items[i])]++] = found->items[i];
    return SQECS_OK;
}

static sqecs_status visit_levels(sqecs_batch *batch, const child_order *order)
{
    for (uint32_t depth = 1, next = 0; depth <= order->deepest; depth++) {
        for (uint32_t end = order->ends[depth]; next < end;) {
            uint32_t number = sqe_page_of(order->children[next]);
            sqe_mask slots = {0};
            next += (uint32_t)sqe_mask_add_leading(&slots, order->children + next, end - next);
            SQE_TRY(sqe_batch_visit(batch, number, &slots));
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_batch_visit_children(sqecs_batch *batch)
{
    sqecs_world *world = batch->world;
    child_order order = {0};
    sqe_indices found = {0};
    sqe_table_init(&order.depths, &world->store, &depth_layout, SQE_DERIVED);
    sqecs_status status = list_children(batch, &order, &found);
    if (status == SQECS_OK)
        status = sort_by_depth(world, &order, &found);
    sqe_table_free(&order.depths);
    sqe_free(&world->memory, found.items);
    if (status == SQECS_OK)
        status = visit_levels(batch, &order);
    sqe_free(&world->memory, order.ends);
    sqe_free(&world->memory, order.children);
    return status;
}
