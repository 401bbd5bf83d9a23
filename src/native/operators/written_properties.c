#include "native/operators/written_properties.h"

#include "native/operators/written_rows.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/observers.h"
#include "world/properties.h"

/* Returns the entity's properties, or the defaults for 0, with those that the plan assigns. */
static sqe_properties assigned_properties(const sqe_execution *execution, sqecs_entity entity,
                                          void *const *drafts)
{
    const sqe_plan *plan = execution->plan;
    const sqe_entities *entities = execution->world->entities;
    sqe_properties properties =
        sqe_properties_of(execution->world, plan->target, entity, entity != 0);
    for (size_t w = 0; w < plan->writes.count; w++) {
        const sqe_component *component = plan->writes.items[w].component;
        if (component == entities->names) {
            const sqecs_blob *name = sqe_row_blob(drafts[w], component->layout.fields);
            properties.name = name && name->size ? name : NULL;
        } else if (component == entities->parents) {
            properties.parent = *(const sqecs_entity *)drafts[w];
        } else if (component == entities->disabled) {
            properties.enabled = *(const uint8_t *)drafts[w];
        }
    }
    return properties;
}

bool sqe_displacing_is_observed(const sqe_execution *execution)
{
    return execution->plan->conflict == SQE_CONFLICT_REPLACE &&
           execution->world->observers->count && sqe_writes_properties(execution->plan);
}

sqecs_status sqe_written_properties_spawn(sqe_execution *execution, void *const *drafts)
{
    sqecs_world *world = execution->world;
    const sqe_plan *plan = execution->plan;
    sqe_properties properties = assigned_properties(execution, 0, drafts);
    SQE_TRY(sqe_properties_check(world, &properties, plan->conflict == SQE_CONFLICT_REPLACE));
    sqe_template_spawn spawn = {plan->target, (const void *const *)drafts, &properties};
    /* The statement has a mark, but OR IGNORE must undo just the row whose observer failed. */
    return world->observers->count ? sqe_world_attempt(world, sqe_spawn_with_properties, &spawn)
                                   : sqe_spawn_with_properties(world, &spawn);
}

sqecs_status sqe_written_properties_update(sqe_execution *execution, sqecs_entity entity,
                                           void *const *drafts)
{
    if (!sqe_entity_is_alive(execution->world, entity))
        return SQECS_OK;
    sqe_properties properties = assigned_properties(execution, entity, drafts);
    SQE_TRY(sqe_properties_check(execution->world, &properties, false));
    return sqe_properties_store(execution->world, &properties);
}

bool sqe_written_names_are_free(sqe_execution *execution, const sqe_buffer *result,
                                void *const *drafts)
{
    const sqe_plan *plan = execution->plan;
    if (!plan->names_while_reading || plan->conflict != SQE_CONFLICT_REPLACE)
        return true;
    for (size_t row = 0; row < result->count; row++) {
        sqe_written_rows_fill(plan, result, row, drafts);
        const sqecs_blob *name = assigned_properties(execution, 0, drafts).name;
        sqecs_entity owner = 0;
        sqecs_status status =
            name ? sqe_entity_named(execution->world, sqe_text(name->bytes), &owner) : SQECS_OK;
        if (!sqe_execution_check(execution, status) || owner)
            return false;
    }
    return true;
}
