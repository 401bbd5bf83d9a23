/* DELETE from a component, a template, an event or ecs_entities. */
#include "native/operators/written_rows.h"

#include "world/events.h"
#include "world/rows.h"

enum {
    MAX_PENDING_ROWS = 2048
};

/* Rows are deleted in batches, since entities are faster to destroy together. */
typedef struct pending_rows {
    size_t count;
    sqecs_entity entities[MAX_PENDING_ROWS];
} pending_rows;

static bool delete_pending(sqe_execution *execution, pending_rows *pending)
{
    sqecs_world *world = execution->world;
    sqe_component *target = execution->plan->target;
    size_t count = pending->count;
    sqecs_status status = SQECS_OK;
    pending->count = 0;
    if (target && (target->kind == SQECS_KIND_EVENT || target->kind == SQECS_KIND_COMPONENT))
        for (size_t i = 0; status == SQECS_OK && i < count; i++)
            status = target->kind == SQECS_KIND_EVENT
                         ? sqe_event_remove(world, target, sqe_index_of(pending->entities[i]))
                         : sqe_row_remove(world, target, pending->entities[i]);
    else if (count)
        status = sqe_destroy_under_mark(world, pending->entities, count);
    return sqe_execution_check(execution, status) &&
           sqe_worker_count_work(execution->worker, count * SQE_OPERATIONS_PER_WRITE);
}

static bool delete_one_row(sqe_execution *execution, pending_rows *pending, sqecs_entity entity)
{
    pending->entities[pending->count++] = entity;
    return pending->count < MAX_PENDING_ROWS || delete_pending(execution, pending);
}

/* A page that loses all its rows is dropped without being copied. */
static bool drops_whole_page(const sqe_component *target, const sqe_morsel *morsel)
{
    return target && target->kind == SQECS_KIND_COMPONENT && !target->index_count &&
           morsel->count == sqe_page_count(sqe_table_page(&target->rows, morsel->page_number));
}

/* Deletes the slots that the morsels have chosen. There is no observer to spawn anything meanwhile,
 * so a slot that is alive still holds the entity that was chosen. */
bool sqe_delete_chosen(sqe_execution *execution, int64_t *rows)
{
    sqe_component *target = execution->plan->target;
    pending_rows pending;
    pending.count = 0;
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
            if (!delete_one_row(
                    execution, &pending,
                    sqe_entity_at(execution->world, sqe_index_at(morsel->page_number, slot))))
                return false;
    }
    return delete_pending(execution, &pending);
}

bool sqe_delete_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    pending_rows pending;
    pending.count = 0;
    for (size_t row = 0; row < result->count; row++)
        if (!delete_one_row(execution, &pending, sqe_written_entity(execution->plan, result, row)))
            return false;
    *rows += execution->plan->calls_destroy ? 0 : (int64_t)result->count;
    return delete_pending(execution, &pending);
}
