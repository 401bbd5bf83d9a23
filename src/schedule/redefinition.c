#include "schedule/redefinition.h"

#include "base/text.h"
#include "schedule/schedule.h"

sqecs_status sqe_redefinition_open(sqecs_world *world, sqe_redefinition *redefinition)
{
    SQE_TRY(sqe_version_capture(&redefinition->systems.before, &world->schedule->systems));
    SQE_TRY(sqe_version_capture(&redefinition->phases.before, &world->schedule->phases));
    world->schedule->redefinition = redefinition;
    return SQECS_OK;
}

static void release_redefined(sqecs_world *world, sqe_redefined *redefined)
{
    sqe_version_release(&redefined->before);
    for (size_t i = 0; i < redefined->claimed.count; i++)
        sqe_blob_release(redefined->claimed.items[i]);
    sqe_free(&world->memory, (const void *)redefined->claimed.items);
}

void sqe_redefinition_close(sqecs_world *world, sqe_redefinition *redefinition)
{
    world->schedule->redefinition = NULL;
    release_redefined(world, &redefinition->systems);
    release_redefined(world, &redefinition->phases);
}

/* Returns NULL if no redefinition is open. */
static sqe_redefined *redefined_of(const sqecs_world *world, const sqe_table *table)
{
    sqe_redefinition *open = world->schedule->redefinition;
    return !open ? NULL : table == &world->schedule->systems ? &open->systems : &open->phases;
}

static bool is_claimed(const sqe_redefined *redefined, const sqecs_blob *name)
{
    for (size_t i = 0; i < redefined->claimed.count; i++)
        if (sqe_name_equals(redefined->claimed.items[i]->bytes, name->bytes))
            return true;
    return false;
}

static bool is_in_a_new_world(const sqecs_world *world, const sqe_table *table,
                              const sqecs_blob *name)
{
    return table == &world->schedule->phases && sqe_phase_name_is_predefined(name->bytes);
}

bool sqe_redefinition_outdates(const sqecs_world *world, const sqe_table *table, uint32_t index)
{
    const sqe_redefined *redefined = redefined_of(world, table);
    if (!redefined)
        return false;
    const sqecs_blob *name = sqe_name_of_row(sqe_table_row(table, index));
    return !is_claimed(redefined, name) && !is_in_a_new_world(world, table, name);
}

sqecs_status sqe_redefinition_claim(sqecs_world *world, const sqe_table *table, uint32_t index)
{
    sqe_redefined *redefined = redefined_of(world, table);
    const sqecs_blob *name = redefined ? sqe_name_of_row(sqe_table_row(table, index)) : NULL;
    if (!redefined || is_claimed(redefined, name))
        return SQECS_OK;
    if (!SQE_PUSH(&world->memory, &redefined->claimed, name))
        return SQECS_NOMEM;
    sqe_blob_retain(name);
    return SQECS_OK;
}

/* A row keeps its index until the redefinition finishes. */
const sqe_system *sqe_redefinition_former_system(const sqecs_world *world, const char *name)
{
    const sqe_redefinition *open = world->schedule->redefinition;
    uint64_t index = open ? sqe_system_find(world, name) : SQE_NO_INDEX;
    return index == SQE_NO_INDEX ? NULL : sqe_version_row(&open->systems.before, (uint32_t)index);
}

/* ---- Finishing ---- */

/* A file that was saved with other line endings defines the same systems. */
static bool equal_but_for_line_ends(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += a[0] == '\r' && a[1] == '\n';
        b += b[0] == '\r' && b[1] == '\n';
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool same_system(const void *old_row, const void *row)
{
    const sqe_system *old = old_row;
    const sqe_system *now = row;
    return old->sql && now->sql && equal_but_for_line_ends(old->sql->bytes, now->sql->bytes) &&
           sqe_name_equals(old->phase->bytes, now->phase->bytes) &&
           old->priority == now->priority && old->interval == now->interval &&
           old->every == now->every && old->enabled == now->enabled &&
           old->include_disabled == now->include_disabled;
}

static bool same_phase(const void *old_row, const void *row)
{
    const sqe_phase *old = old_row;
    const sqe_phase *now = row;
    return old->priority == now->priority && old->interval == now->interval;
}

/* The state of finishing the systems or the phases. */
typedef struct rearrangement {
    sqecs_world *world;
    sqe_table *table;
    bool (*is_same)(const void *old_row, const void *row);
    const sqe_redefined *redefined;
    sqe_indices wanted; /* the claimed rows that may move, in the order of their INSERTs */
    size_t placed;      /* how many of `wanted` are in `order` */
    sqe_indices order;  /* the rows in their new order */
    size_t changes;
} rearrangement;

static bool row_has_changed(const rearrangement *work, uint32_t index)
{
    const void *old = sqe_version_row(&work->redefined->before, index);
    return !old || !work->is_same(old, sqe_table_row(work->table, index));
}

static sqecs_status list_wanted(rearrangement *work)
{
    const sqe_redefined *redefined = work->redefined;
    sqe_memory *memory = &work->world->memory;
    if (!SQE_RESERVE(memory, &work->wanted, redefined->claimed.count) ||
        !SQE_RESERVE(memory, &work->order, work->table->count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < redefined->claimed.count; i++) {
        const sqecs_blob *name = redefined->claimed.items[i];
        uint64_t index = sqe_schedule_find(work->table, name->bytes);
        if (index == SQE_NO_INDEX)
            continue;
        if (is_in_a_new_world(work->world, work->table, name))
            work->changes += row_has_changed(work, (uint32_t)index);
        else
            work->wanted.items[work->wanted.count++] = (uint32_t)index;
    }
    return SQECS_OK;
}

static bool next_wanted_is_new(const rearrangement *work)
{
    return work->placed < work->wanted.count &&
           !sqe_version_row(&work->redefined->before, work->wanted.items[work->placed]);
}

/* Gives the next wanted row the place of the row at `index`. */
static void place_next_wanted(rearrangement *work, uint64_t index)
{
    uint32_t wanted = work->wanted.items[work->placed++];
    work->changes += wanted != index || row_has_changed(work, wanted);
    work->order.items[work->order.count++] = wanted;
}

/* Fills the place of one row. The claimed rows share out their own places, so the others, such as C
 * systems, keep theirs. A new row takes the place of one that is removed, as when a system is
 * renamed, and otherwise comes just before the next row that stays. */
static sqecs_status fill_place(rearrangement *work, uint32_t index)
{
    sqecs_world *world = work->world;
    const sqecs_blob *name = sqe_name_of_row(sqe_table_row(work->table, index));
    bool claimed = is_claimed(work->redefined, name);
    if (claimed && !is_in_a_new_world(world, work->table, name)) {
        if (!sqe_version_row(&work->redefined->before, index))
            return SQECS_OK;
        while (next_wanted_is_new(work))
            place_next_wanted(work, index);
        place_next_wanted(work, index);
        return SQECS_OK;
    }
    if (work->table == &world->schedule->phases || !sqe_system_at(world, index)->sql) {
        work->order.items[work->order.count++] = index;
        return SQECS_OK;
    }
    if (next_wanted_is_new(work))
        place_next_wanted(work, index);
    work->changes++;
    return sqe_system_remove(world, index);
}

static sqecs_status rearrange(rearrangement *work)
{
    if (work->table->count == 0)
        return SQECS_OK;
    SQE_TRY(list_wanted(work));
    SQE_EACH_ROW (index, work->table)
        SQE_TRY(fill_place(work, (uint32_t)index));
    while (work->placed < work->wanted.count)
        place_next_wanted(work, SQE_NO_INDEX);
    bool moving = false;
    for (size_t i = 1; i < work->order.count; i++) {
        moving |= work->order.items[i] < work->order.items[i - 1];
        if (moving)
            SQE_TRY(sqe_schedule_move_to_end(work->world, work->table, work->order.items[i], NULL));
    }
    return SQECS_OK;
}

static sqecs_status finish_redefined(rearrangement work, size_t *changes)
{
    work.redefined = redefined_of(work.world, work.table);
    sqecs_status status = rearrange(&work);
    *changes += work.changes;
    sqe_free(&work.world->memory, work.wanted.items);
    sqe_free(&work.world->memory, work.order.items);
    return status;
}

sqecs_status sqe_redefinition_finish(sqecs_world *world, size_t *changes)
{
    sqe_schedule *schedule = world->schedule;
    SQE_TRY(finish_redefined((rearrangement){world, &schedule->phases, .is_same = same_phase},
                             changes));
    return finish_redefined((rearrangement){world, &schedule->systems, .is_same = same_system},
                            changes);
}
