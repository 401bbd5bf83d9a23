/* INSERT into a component, a template or an event. */
#include "native/operators/written_properties.h"
#include "native/operators/written_rows.h"

#include "world/events.h"
#include "world/rows.h"
#include "world/spawn.h"
#include "world/template.h"

static bool insert_would_fail(const sqe_execution *execution, sqecs_entity entity)
{
    const sqe_plan *plan = execution->plan;
    return !sqe_entity_is_alive(execution->world, entity) ||
           (plan->conflict != SQE_CONFLICT_REPLACE &&
            sqe_table_has(&plan->target->rows, sqe_index_of(entity)));
}

static sqecs_status insert_one_row(sqe_execution *execution, sqecs_entity entity, void *const *rows)
{
    sqe_component *target = execution->plan->target;
    if (target->kind == SQECS_KIND_EVENT)
        return sqe_event_emit(execution->world, target, rows[0], NULL);
    if (target->kind == SQECS_KIND_TEMPLATE)
        return execution->plan->writes.count > target->parts.count
                   ? sqe_written_properties_spawn(execution, rows)
                   : sqe_spawn(execution->world, target, (const void *const *)rows, &entity);
    return execution->plan->conflict == SQE_CONFLICT_REPLACE
               ? sqe_row_set(execution->world, target, entity, rows[0])
               : sqe_row_add(execution->world, target, entity, rows[0]);
}

/* Whether every entity is alive and, unless rows are replaced, has no row yet and occurs only
 * once. */
static bool can_insert_all_rows(sqe_execution *execution, const sqe_buffer *result)
{
    const sqe_plan *plan = execution->plan;
    uint32_t *indices = sqe_worker_scratch(execution->worker, result->count, sizeof *indices);
    if (!indices)
        return false;
    for (size_t row = 0; row < result->count; row++) {
        sqecs_entity entity = sqe_written_entity(plan, result, row);
        if (insert_would_fail(execution, entity))
            return false;
        indices[row] = sqe_index_of(entity);
    }
    sqe_sort_indices(indices, result->count);
    for (size_t i = 1; plan->conflict != SQE_CONFLICT_REPLACE && i < result->count; i++)
        if (indices[i] == indices[i - 1])
            return false;
    return true;
}

bool sqe_insert_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    const sqe_plan *plan = execution->plan;
    const sqe_component *target = plan->target;
    bool is_keyed = target->kind == SQECS_KIND_COMPONENT;
    bool ignores = plan->conflict == SQE_CONFLICT_IGNORE;
    bool is_observed = sqe_writes_are_observed(plan) || sqe_displacing_is_observed(execution);
    void **drafts = sqe_written_rows_alloc(execution);
    if (!drafts || (is_observed && is_keyed && !ignores && !can_insert_all_rows(execution, result)))
        return false;
    if (!sqe_written_names_are_free(execution, result, drafts))
        return false;
    for (size_t w = 0; w < plan->writes.count; w++) {
        const sqe_layout *layout = &plan->writes.items[w].component->layout;
        sqe_copy_small(drafts[w],
                       w < target->parts.count ? sqe_template_row(target, NULL, w)
                                               : layout->defaults,
                       layout->size);
    }
    for (size_t row = 0; row < result->count; row++) {
        sqecs_entity entity = sqe_written_entity(plan, result, row);
        if (is_keyed && ignores && insert_would_fail(execution, entity))
            continue;
        sqe_written_rows_fill(plan, result, row, drafts);
        if (!sqe_written_row_end(execution, insert_one_row(execution, entity, drafts), is_observed,
                                 rows))
            return false;
    }
    return true;
}
