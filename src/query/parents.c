/* Visiting children after their parents: level by level, and within a level page by page. */
#include "query/batch.h"
#include "query/query.h"
#include "store/row_size.h"

bool sqe_batch_next_children(sqecs_batch *batch, sqe_child_walk *walk)
{
    const sqe_child_order *order = &batch->world->queries->children;
    sqe_join join = sqe_query_join(batch->query);
    batch->children = &walk->children;
    while (walk->next_group < order->groups.count) {
        const sqe_child_group *first = &order->groups.items[walk->next_group];
        walk->page_number = sqe_page_of(first->first_index);
        walk->children = sqe_no_slots;
        batch->parents = order->parents + walk->next_child;
        for (const sqe_child_group *group = first;
             walk->next_group < order->groups.count && group->depth == first->depth &&
             sqe_page_of(group->first_index) == walk->page_number;
             group++, walk->next_group++) {
            sqe_mask_set_group(&walk->children, sqe_group_of(group->first_index), group->slots);
            walk->next_child += sqe_popcount(group->slots);
        }
        walk->slots = walk->children;
        if (sqe_join_filter(&join, walk->page_number, NULL, &walk->slots) &&
            !sqe_mask_equals(&walk->slots, &sqe_no_slots))
            return true;
    }
    return false;
}

sqecs_status sqe_batch_visit_children(sqecs_batch *batch)
{
    sqecs_status status = sqe_child_order_catch_up(batch->world, &batch->world->queries->children);
    sqe_child_walk walk = {0};
    while (status == SQECS_OK && sqe_batch_next_children(batch, &walk))
        status = sqe_batch_visit(batch, walk.page_number, &walk.slots, NULL);
    batch->children = NULL;
    return status;
}

/* Returns the scratch for the addresses of a parent column's rows, by slot. */
static const void **parent_rows_of(const sqecs_batch *batch, uint32_t c)
{
    const void **rows = (void *)(batch->scratch.items + batch->query->id_scratch);
    for (uint32_t earlier = 0; earlier < c; earlier++)
        rows += batch->query->columns[earlier].of_parent ? SQE_PAGE_SLOTS : 0;
    return rows;
}

/* Looks up the parents of one group's `children`, and returns the slots whose parent has a row. */
SQE_INLINE uint64_t find_rows_of_parents(const sqe_table *table, size_t row_size, uint64_t children,
                                         const uint32_t *parents, const void **rows)
{
    uint64_t having = children;
    uint32_t full_number = SQE_PAGE_LIMIT;
    const unsigned char *full_rows = NULL;
    for (; children; children &= children - 1) {
        uint32_t parent = *parents++;
        const void **row = &rows[sqe_lowest_bit(children)];
        if (SQE_LIKELY(sqe_page_of(parent) == full_number)) {
            *row = full_rows + sqe_slot_of(parent) * row_size;
        } else if (!(*row = sqe_table_row_sized(table, parent, row_size))) {
            having &= ~(children & -children);
        } else if ((full_rows = sqe_leaf_full_rows(sqe_table_leaf(table, sqe_page_of(parent)),
                                                   sqe_page_of(parent)))) {
            full_number = sqe_page_of(parent);
        } else {
            full_number = SQE_PAGE_LIMIT;
        }
    }
    return having;
}

void sqe_batch_find_parents(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                            sqe_mask *having)
{
    const sqe_table *table = &batch->query->columns[c].component->rows;
    const void **rows = parent_rows_of(batch, c);
    const uint32_t *parents = batch->parents;
    *having = sqe_no_slots;
    for (uint32_t g = 0; batch->children && g < SQE_PAGE_GROUPS; g++, rows += SQE_GROUP_SLOTS) {
        uint64_t children = sqe_mask_group(batch->children, g);
        if (sqe_mask_group(slots, g))
            sqe_mask_set_group(
                having, g, find_rows_of_parents(table, table->row_size, children, parents, rows));
        parents += sqe_popcount(children);
    }
}

SQE_INLINE void copy_rows_of_parents(const void *const *rows, const sqe_mask *slots,
                                     size_t row_size, unsigned char *array)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++, rows += SQE_GROUP_SLOTS)
        for (uint64_t bits = sqe_mask_group(slots, g); bits; bits &= bits - 1, array += row_size)
            memcpy(array, rows[sqe_lowest_bit(bits)], row_size);
}

void sqe_batch_gather_parents(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                              unsigned char *array)
{
    const void *const *rows = parent_rows_of(batch, c);
    SQE_WITH_ROW_SIZE(size, batch->query->columns[c].row_size,
                      copy_rows_of_parents(rows, slots, size, array))
}
