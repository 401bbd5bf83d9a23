/* Visiting a relation's rows. A guest cannot allocate, and shares the pages with other threads. */
#include "api/freestanding.h"
#include "world/defer.h"
#include "world/index.h"
#include "world/primary_key.h"
#include "world/relation.h"

enum {
    ROWS_LISTED_ON_STACK = 256
};

typedef struct relation_visit {
    sqecs_world *world;
    sqe_component *relation;
    const sqecs_field *field; /* NULL to visit every row */
    sqe_value value;
    sqecs_row_fn visit;
    void *context;
} relation_visit;

/* The page is held, since the callback may roll the host's transaction back. */
static sqecs_status visit_if_equal(const relation_visit *work, uint32_t index)
{
    sqecs_world *world = work->world;
    sqe_table *rows = &work->relation->rows;
    sqe_page *page = sqe_table_page(rows, sqe_page_of(index));
    const void *row = sqe_page_find(page, sqe_slot_of(index), rows->row_size);
    if (!row || (work->field && !sqe_value_equals(sqe_field_read(work->field, row), work->value)))
        return SQECS_OK;
    uint32_t serial = world->error.serial;
    if (!world->is_guest)
        sqe_page_hold(page);
    sqecs_status status = work->visit(world, row, work->context);
    if (!world->is_guest)
        sqe_page_release(&rows->pool, page);
    return sqe_error_of_callback(&world->error, status, serial);
}

static sqecs_status visit_listed(const relation_visit *work, const uint32_t *indices, size_t first,
                                 size_t end)
{
    for (size_t i = first; i < end; i++)
        SQE_TRY(visit_if_equal(work, indices[i]));
    return SQECS_OK;
}

static sqecs_status visit_by_scan(const relation_visit *work)
{
    sqecs_world *world = work->world;
    sqe_component *relation = work->relation;
    if (!relation->key) {
        SQE_EACH_ROW (index, &relation->rows)
            SQE_TRY(visit_if_equal(work, (uint32_t)index));
        return SQECS_OK;
    }
    SQE_TRY(sqe_key_order_catch_up(world, relation));
    sqe_key_order *order = relation->key->order;
    bool seeks = work->field == relation->key->fields[0];
    size_t first = seeks ? sqe_key_order_seek(relation, work->value, false) : 0;
    size_t end = seeks ? sqe_key_order_seek(relation, work->value, true) : order->count;
    if (world->is_guest)
        return visit_listed(work, order->indices, first, end);
    order->holders++;
    sqecs_status status = visit_listed(work, order->indices, first, end);
    sqe_key_order_release(&world->memory, order);
    return status;
}

static sqecs_status visit_many_by_index(const relation_visit *work, sqe_index *index)
{
    sqe_indices found = {0};
    sqecs_status status =
        sqe_index_collect(work->world, work->relation, index, work->value, &found);
    if (status == SQECS_OK)
        status = sqe_relation_sort(work->world, work->relation, &found);
    if (status == SQECS_OK)
        status = visit_listed(work, found.items, 0, found.count);
    sqe_free(&work->world->memory, found.items);
    return status;
}

static sqecs_status visit_by_index(const relation_visit *work, sqe_index *index)
{
    uint32_t found[ROWS_LISTED_ON_STACK];
    SQE_TRY(sqe_index_catch_up(work->world, work->relation, index));
    size_t count = sqe_index_list(work->relation, index, work->value, found, ROWS_LISTED_ON_STACK);
    if (count > ROWS_LISTED_ON_STACK)
        return work->world->is_guest ? visit_by_scan(work) : visit_many_by_index(work, index);
    sqe_sort_indices(found, count);
    if (work->relation->key) {
        sqe_sorted_row scratch[ROWS_LISTED_ON_STACK];
        sqe_indices_sort_by_key(work->relation, found, count, scratch);
    }
    return visit_listed(work, found, 0, count);
}

static sqecs_status read_wanted_value(relation_visit *work, const char *field, const void *value)
{
    const sqe_component *relation = work->relation;
    work->field = sqe_layout_find(&relation->layout, field);
    if (!work->field || (!sqe_index_of_field(relation, work->field) &&
                         sqe_primary_key_position(relation->key, work->field) != 0))
        return SQE_REFUSE(work->world, SQECS_INVALID,
                          "%s has no field %s that is INDEXED, an ENTITY or the first of the key",
                          relation->name, field);
    if (!value)
        return SQE_REFUSE(work->world, SQECS_INVALID, "the pointer to the value is NULL");
    work->value = sqe_member_read(work->field, value);
    return SQECS_OK;
}

static sqecs_status visit_relation(const relation_visit *work)
{
    sqe_index *index = sqe_index_of_field(work->relation, work->field);
    if (work->field && work->value.type == SQE_VALUE_NULL)
        return SQECS_OK;
    return index ? visit_by_index(work, index) : visit_by_scan(work);
}

sqecs_status sqecs_relation_each(sqecs_world *world, sqecs_component relation, const char *field,
                                 const void *value, sqecs_row_fn visit, void *context)
{
    relation_visit work = {.world = world, .visit = visit, .context = context};
    SQE_TRY(sqe_require_readable(world, relation, SQECS_KIND_RELATION, &work.relation));
    if (!visit)
        return SQE_REFUSE(world, SQECS_INVALID, "the function to call is NULL");
    if (field)
        SQE_TRY(read_wanted_value(&work, field, value));
    if (world->is_guest)
        return visit_relation(&work);
    sqe_component_hold(work.relation);
    sqe_defer_begin(world);
    world->borrowed++;
    sqecs_status status = visit_relation(&work);
    world->borrowed--;
    sqe_component_release(world, work.relation);
    return sqe_defer_end(world, status);
}
