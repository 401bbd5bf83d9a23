/* The UPDATEs that go row by row: of entities' properties, of events, and of tables that have an
 * observer. */
#include "native/operators/written_properties.h"
#include "native/operators/written_rows.h"

#include "world/defer.h"
#include "world/entity.h"
#include "world/rows.h"

/* An observer may have removed the row since it was chosen. */
static const void *row_to_update(const sqecs_world *world, const sqe_component *component,
                                 sqecs_entity entity)
{
    return sqe_component_is_keyed(component)
               ? sqe_row_get(world, component, entity)
               : sqe_table_row(&component->rows, sqe_index_of(entity));
}

static sqecs_status store_updated_row(sqecs_world *world, sqe_component *component,
                                      sqecs_entity entity, const void *draft)
{
    if (component->builtin)
        return SQECS_OK;
    const void *old = row_to_update(world, component, entity);
    if (component->kind == SQECS_KIND_EVENT)
        return sqe_row_store(world, component, sqe_index_of(entity), draft);
    return !old || sqe_row_equals(&component->layout, old, draft)
               ? SQECS_OK
               : sqe_row_set(world, component, entity, draft);
}

/* Observers' changes are deferred until all of a template's parts are stored. Otherwise a draft,
 * which was copied from the row earlier, would overwrite them. */
static sqecs_status update_one_row(sqe_execution *execution, const sqe_buffer *result, size_t row,
                                   void *const *drafts)
{
    const sqe_plan *plan = execution->plan;
    sqecs_world *world = execution->world;
    sqecs_entity entity = sqe_written_entity(plan, result, row);
    for (size_t w = 0; w < plan->writes.count; w++) {
        const sqe_component *component = plan->writes.items[w].component;
        const void *old = row_to_update(world, component, entity);
        if (old)
            sqe_copy_small(drafts[w], old, component->layout.size);
    }
    sqe_written_rows_fill(plan, result, row, drafts);
    if (sqe_writes_properties(plan))
        SQE_TRY(sqe_written_properties_update(execution, entity, drafts));
    sqecs_status status = SQECS_OK;
    sqe_defer_begin(world);
    for (size_t w = 0; status == SQECS_OK && w < plan->writes.count; w++)
        status = store_updated_row(world, plan->writes.items[w].component, entity, drafts[w]);
    return sqe_defer_end(world, status);
}

bool sqe_update_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    bool is_observed = sqe_writes_are_observed(execution->plan);
    void **drafts = sqe_written_rows_alloc(execution);
    for (size_t row = 0; drafts && row < result->count; row++)
        if (!sqe_written_row_end(execution, update_one_row(execution, result, row, drafts),
                                 is_observed, rows))
            return false;
    return drafts != NULL;
}
