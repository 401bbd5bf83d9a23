/* DELETE from a component, a template, an event or ecs_entities. */
#include "native/operators/written_rows.h"

#include "world/events.h"
#include "world/rows.h"

static bool delete_one_row(sqe_execution *execution, sqecs_entity entity)
{
    sqecs_world *world = execution->world;
    sqe_component *target = execution->plan->target;
    sqecs_kind kind = target ? target->kind : SQECS_KIND_TEMPLATE;
    sqecs_status status = kind == SQECS_KIND_EVENT
                              ? sqe_event_remove(world, target, sqe_index_of(entity))
                          : kind == SQECS_KIND_COMPONENT ? sqe_row_remove(world, target, entity)
                                                         : sqe_destroy_under_mark(world, entity);
    return sqe_execution_check(execution, status) &&
           sqe_worker_spend(execution->worker, SQE_OPERATIONS_PER_WRITE);
}

/* A page that loses all its rows is dropped without being copied. */
static bool drops_whole_page(const sqe_component *target, const sqe_morsel *morsel)
{
    return target && target->kind == SQECS_KIND_COMPONENT && !target->index_count &&
           morsel->count == sqe_table_page(&target->rows, morsel->page_number)->count;
}

/* With no observer nothing is spawned meanwhile, so a slot that is alive still holds the entity
 * that was chosen. */
bool sqe_delete_chosen(sqe_execution *execution, int64_t *rows)
{
    sqe_component *target = execution->plan->target;
    for (size_t i = 0; i < execution->morsel_count; i++) {
        const sqe_morsel *morsel = &execution->workspace->morsels.items[i];
        *rows += morsel->count;
        if (drops_whole_page(target, morsel)) {
            if (!sqe_execution_check(execution,
                                     sqe_table_install(&target->rows, morsel->page_number, NULL)))
                return false;
            continue;
        }
        SQE_EACH_SLOT (slot, &morsel->slots)
            if (!delete_one_row(execution, sqe_entity_at(execution->world,
                                                         sqe_index_at(morsel->page_number, slot))))
                return false;
    }
    return true;
}

bool sqe_delete_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    for (size_t row = 0; row < result->count; row++)
        if (!delete_one_row(execution, sqe_written_entity(execution->plan, result, row)))
            return false;
    *rows += execution->plan->calls_destroy ? 0 : (int64_t)result->count;
    return true;
}
