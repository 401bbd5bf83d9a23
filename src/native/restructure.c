/* INSERT and DELETE, once their rows are known. They go through the same calls as the virtual
 * tables, so ids, indexes and cascades come out the same. */
#include "native/run.h"

#include "world/events.h"
#include "world/rows.h"

#include <stdlib.h>

enum {
    ROWS_BETWEEN_POLLS = 1 << 16
};

static sqecs_status poll_now_and_then(sqecs_world *world, size_t rows_done)
{
    return rows_done % ROWS_BETWEEN_POLLS == ROWS_BETWEEN_POLLS - 1 ? sqe_world_poll(world)
                                                                    : SQECS_OK;
}

/* Nothing is spawned meanwhile, so a slot that is alive still holds the entity that was chosen. */
static sqecs_status delete_row(sqecs_world *world, sqe_component *target, uint32_t index)
{
    if (target && target->kind == SQECS_KIND_EVENT)
        return sqe_event_remove(world, target, index);
    if (target && target->kind == SQECS_KIND_COMPONENT)
        return sqe_row_remove(world, target, sqe_entity_at(world, index));
    return sqe_destroy(world, sqe_entity_at(world, index));
}

/* A page that loses all its rows is dropped without being copied. */
static bool drops_whole_page(const sqe_component *target, const sqe_piece *piece)
{
    return target && target->kind == SQECS_KIND_COMPONENT && !target->index_count &&
           piece->count == sqe_table_page(&target->rows, piece->page_number)->count;
}

sqecs_status sqe_delete_chosen(sqe_plan *plan, int64_t *rows)
{
    size_t done = 0;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const sqe_piece *piece = &plan->pieces.items[i];
        *rows += piece->count;
        if (drops_whole_page(plan->target, piece)) {
            SQE_TRY(sqe_table_install(&plan->target->rows, piece->page_number, NULL));
            continue;
        }
        SQE_EACH_SLOT (slot, &piece->slots) {
            SQE_TRY(delete_row(plan->world, plan->target, sqe_index_at(piece->page_number, slot)));
            SQE_TRY(poll_now_and_then(plan->world, done++));
        }
    }
    return SQECS_OK;
}

/* Notes where the records of the pass that just ran came from. */
static sqecs_status note_turns(sqe_plan *plan)
{
    plan->odd |= plan->record_count > UINT32_MAX;
    if (!SQE_RESERVE(&plan->world->memory, &plan->turns, plan->record_count - plan->turns.count))
        return SQECS_NOMEM;
    for (const sqe_piece *piece = plan->pieces.items; plan->turns.count < plan->record_count;
         piece++) {
        SQE_EACH_SLOT (slot, &piece->slots) {
            uint64_t position = plan->turns.count++;
            plan->turns.items[position] =
                (uint64_t)sqe_index_at(piece->page_number, slot) << 32 | position;
        }
    }
    return SQECS_OK;
}

static int compare_turns_of_records(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

sqecs_status sqe_insert_collect(sqe_plan *plan)
{
    plan->turns.count = 0;
    for (size_t i = 0; i < plan->pass_count; i++) {
        SQE_TRY(sqe_scan_collect(plan, &plan->passes[i]));
        if (plan->interleaves && !plan->odd)
            SQE_TRY(note_turns(plan));
    }
    if (plan->turns.count)
        qsort(plan->turns.items, plan->turns.count, sizeof(uint64_t), compare_turns_of_records);
    return SQECS_OK;
}

static sqecs_status add_component_row(sqe_plan *plan, const unsigned char *record, int64_t *rows)
{
    sqecs_entity entity = 0;
    memcpy(&entity, record, sizeof entity);
    bool alive = sqe_entity_is_alive(plan->world, entity);
    bool duplicate = sqe_table_has(&plan->target->rows, sqe_index_of(entity));
    if (!alive || (duplicate && plan->conflict != SQE_CONFLICT_REPLACE)) {
        plan->odd = plan->conflict != SQE_CONFLICT_IGNORE;
        return SQECS_OK;
    }
    ++*rows;
    return sqe_row_set(plan->world, plan->target, entity, record + plan->writes[0].offset);
}

static sqecs_status insert_record(sqe_plan *plan, const unsigned char *record, int64_t *rows)
{
    if (plan->target->kind == SQECS_KIND_COMPONENT)
        return add_component_row(plan, record, rows);
    ++*rows;
    if (plan->target->kind == SQECS_KIND_EVENT)
        return sqe_event_emit(plan->world, plan->target, record + plan->writes[0].offset, NULL);
    for (size_t i = 0; i < plan->write_count; i++)
        plan->part_rows[i] = record + plan->writes[i].offset;
    sqecs_entity entity = 0;
    return sqe_spawn(plan->world, plan->target, plan->part_rows, &entity);
}

/* A replaced row may hold the last reference to text in a later record, but the journal keeps its
 * page until the mark ends. */
sqecs_status sqe_insert_records(sqe_plan *plan, int64_t *rows)
{
    for (size_t i = 0; !plan->odd && i < plan->record_count; i++) {
        size_t position = plan->interleaves ? (uint32_t)plan->turns.items[i] : i;
        sqecs_status status = insert_record(plan, sqe_record_at(plan, position), rows);
        if (status == SQECS_CONSTRAINT)
            plan->odd = true;
        else
            SQE_TRY(status);
        SQE_TRY(poll_now_and_then(plan->world, i));
    }
    return SQECS_OK;
}
