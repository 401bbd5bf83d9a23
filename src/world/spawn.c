#include "world/spawn.h"

#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/component_sets.h"
#include "world/entity.h"
#include "world/observers.h"
#include "world/rows.h"
#include "world/spawn_order.h"
#include "world/template.h"

static const sqe_layout owner_layout = SQE_OPAQUE_LAYOUT(uint16_t);

void sqe_spawners_init(sqecs_world *world)
{
    sqe_spawner_init(&world->spawners->plain, &world->store);
    sqe_table_init(&world->spawners->owners, &world->store, &owner_layout, SQE_JOURNALLED);
}

void sqe_spawners_free(sqecs_world *world)
{
    sqe_spawner_free(&world->spawners->plain);
    sqe_table_free(&world->spawners->owners);
}

void sqe_spawner_init(sqe_spawner *spawner, sqe_store *store)
{
    *spawner = (sqe_spawner){0};
    sqe_table_init(&spawner->pages, store, &sqe_tag_layout, SQE_JOURNALLED);
    sqe_table_init(&spawner->open, store, &sqe_tag_layout, SQE_JOURNALLED);
}

void sqe_spawner_free(sqe_spawner *spawner)
{
    sqe_table_free(&spawner->pages);
    sqe_table_free(&spawner->open);
}

sqe_component *sqe_page_owner(const sqecs_world *world, uint32_t page_number)
{
    const uint16_t *owner = sqe_table_row(&world->spawners->owners, page_number);
    return owner && *owner && *owner != SQE_OWNED_BY_SET ? world->catalog->components[*owner]
                                                         : NULL;
}

sqecs_status sqe_page_claim(sqecs_world *world, uint16_t owner, uint32_t page_number)
{
    if (page_number >= SQE_PAGE_LIMIT)
        return SQE_REFUSE(world, SQECS_LIMIT, "the world has no more entity ids");
    if (sqe_table_has(&world->spawners->owners, page_number))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "page %u of the ids has two owners",
                          page_number);
    return sqe_table_put(&world->spawners->owners, page_number, &owner);
}

sqecs_status sqe_spawner_claim(sqecs_world *world, sqe_component *kind, uint32_t page_number)
{
    SQE_TRY(sqe_page_claim(world, (uint16_t)(kind ? kind->id : 0), page_number));
    sqe_spawner *spawner = sqe_spawner_of(world, kind);
    spawner->hint = 0;
    SQE_TRY(sqe_table_put(&spawner->pages, page_number, NULL));
    return sqe_table_put(&spawner->open, page_number, NULL);
}

sqecs_status sqe_spawner_disown(sqecs_world *world, const sqe_spawner *spawner)
{
    SQE_EACH_ROW (number, &spawner->pages)
        SQE_TRY(sqe_table_erase(&world->spawners->owners, (uint32_t)number));
    return SQECS_OK;
}

static sqecs_status claim_lowest_page(sqecs_world *world, sqe_component *kind)
{
    return sqe_spawner_claim(world, kind, sqe_lowest_unowned_page(world, kind != NULL));
}

sqecs_status sqe_spawner_reopen(sqecs_world *world, uint32_t index)
{
    const uint16_t *owner = sqe_table_row(&world->spawners->owners, sqe_page_of(index));
    if (!owner)
        return SQECS_OK;
    if (*owner == SQE_OWNED_BY_SET)
        return sqe_set_reopen(world, sqe_page_of(index));
    sqe_spawner *spawner =
        *owner ? world->catalog->components[*owner]->spawner : &world->spawners->plain;
    spawner->hint = SQE_MIN(spawner->hint, index);
    if (sqe_table_has(&spawner->open, sqe_page_of(index)))
        return SQECS_OK;
    return sqe_table_put(&spawner->open, sqe_page_of(index), NULL);
}

/* Returns the id for the page's lowest free slot at or after `slot`, or 0 if there is none. */
SQE_INLINE sqecs_entity free_id_in_page(const sqecs_world *world, uint32_t page_number,
                                        uint32_t slot)
{
    const sqe_mask *alive = sqe_table_mask(&world->entities->alive, page_number);
    for (; (slot = sqe_mask_next_gap(alive, slot)) < SQE_PAGE_SLOTS; slot++) {
        sqecs_entity entity = sqe_entity_at(world, sqe_index_at(page_number, slot));
        if (sqe_index_of(entity) && entity >> 32 < SQE_RETIRED_GENERATION)
            return entity;
    }
    return 0;
}

sqecs_entity sqe_lowest_free_id(const sqecs_world *world, uint32_t page_number)
{
    return free_id_in_page(world, page_number, 0);
}

/* Sets `*entity` to the lowest free id in the spawner's pages, or to 0 if all are full. */
static SQE_NOINLINE sqecs_status search_free_id(sqecs_world *world, sqe_spawner *spawner,
                                                sqecs_entity *entity)
{
    *entity = 0;
    SQE_EACH_ROW (number, &spawner->open) {
        if ((*entity = sqe_lowest_free_id(world, (uint32_t)number)))
            break;
        SQE_TRY(sqe_table_erase(&spawner->open, (uint32_t)number));
    }
    spawner->hint = sqe_index_of(*entity);
    spawner->hint_stamp = world->entities->alive.bulk_stamp < world->store.clock
                              ? world->store.clock
                              : sqe_store_now(&world->store);
    return SQECS_OK;
}

SQE_INLINE sqecs_status find_free_id(sqecs_world *world, sqe_spawner *spawner, sqecs_entity *entity)
{
    if (SQE_LIKELY(spawner->hint && world->entities->alive.bulk_stamp < spawner->hint_stamp)) {
        *entity = free_id_in_page(world, sqe_page_of(spawner->hint), sqe_slot_of(spawner->hint));
        spawner->hint = sqe_index_of(*entity);
        if (SQE_LIKELY(*entity))
            return SQECS_OK;
    }
    return search_free_id(world, spawner, entity);
}

/* Makes the free slot at `index` live. */
SQE_INLINE sqecs_status occupy(sqecs_world *world, uint32_t index)
{
    sqe_page *page = sqe_table_reserve(&world->entities->alive, index);
    if (!page)
        return SQECS_NOMEM;
    if (SQE_UNLIKELY(!sqe_mask_group(sqe_page_slots(page), sqe_group_of(index))))
        SQE_TRY(sqe_component_filter_reserve(world, index));
    SQE_TRY(sqe_spawn_order_record(world, index));
    sqe_table_insert_tag(&world->entities->alive, page, sqe_group_of(index), index);
    if (sqe_generation_at(world, index))
        sqe_note_reused_slot(world, sqe_page_of(index));
    return SQECS_OK;
}

sqecs_status sqe_slot_occupy(sqecs_world *world, uint32_t index)
{
    return occupy(world, index);
}

static void undo_occupy(sqecs_world *world, uint32_t index)
{
    sqe_table *alive = &world->entities->alive;
    sqe_table_erase_open(alive, sqe_table_entry(alive, sqe_page_of(index)), index);
}

typedef struct spawn_request {
    sqe_component *kind;
    const void *const *rows;
    bool bare;
    size_t count;
    sqecs_entity *entities;
} spawn_request;

SQE_INLINE sqecs_status occupy_and_instantiate(sqecs_world *world, const spawn_request *request,
                                               sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    SQE_TRY(occupy(world, index));
    if (!request->bare) {
        sqecs_status status = sqe_template_instantiate(world, request->kind, entity, request->rows);
        if (status != SQECS_OK) {
            undo_occupy(world, index);
            return status;
        }
    }
    *request->entities = entity;
    return SQECS_OK;
}

static sqecs_status spawn_under_mark(sqecs_world *world, void *argument)
{
    const spawn_request *request = argument;
    sqe_spawner *spawner = sqe_spawner_of(world, request->kind);
    sqecs_entity entity = 0;
    SQE_TRY(find_free_id(world, spawner, &entity));
    while (!entity) {
        SQE_TRY(claim_lowest_page(world, request->kind));
        SQE_TRY(find_free_id(world, spawner, &entity));
    }
    SQE_TRY(occupy_and_instantiate(world, request, entity));
    return request->bare ? SQECS_OK
                         : sqe_template_notify_observers(world, request->kind, &entity, 1);
}

/* Opens a mark only to claim a page or to notify observers, since a mark costs a copy of each page
 * that is written. */
SQE_INLINE sqecs_status spawn_one(sqecs_world *world, spawn_request request)
{
    sqecs_entity entity = 0;
    SQE_TRY(find_free_id(world, sqe_spawner_of(world, request.kind), &entity));
    if (SQE_LIKELY(entity && (request.bare || !world->observers->count)))
        return occupy_and_instantiate(world, &request, entity);
    spawn_request copy = request;
    return sqe_world_attempt(world, spawn_under_mark, &copy);
}

static SQE_NOINLINE sqecs_status spawn_bare_anywhere(sqecs_world *world, sqe_component *kind,
                                                     sqecs_entity *entity)
{
    return spawn_one(world, (spawn_request){kind, NULL, true, 1, entity});
}

/* The fast path for spawning, when the next id is in the same group as the last one. `page` is the
 * open page of `alive` for that group, or NULL. `may_reuse_slot` is false if no entity has been
 * destroyed yet. */
SQE_INLINE sqecs_status spawn_in_hinted_group(sqecs_world *world, sqe_component *kind,
                                              sqe_page *page, bool may_reuse_slot,
                                              sqecs_entity *entity)
{
    sqe_spawner *spawner = sqe_spawner_of(world, kind);
    sqe_table *alive = &world->entities->alive;
    uint32_t hint = spawner->hint;
    if (SQE_UNLIKELY(!page || !hint || alive->bulk_stamp >= spawner->hint_stamp ||
                     world->spawn_order->open_scans))
        return spawn_bare_anywhere(world, kind, entity);
    uint64_t taken = sqe_mask_group(sqe_page_slots(page), sqe_group_of(hint));
    uint64_t free_bits = ~taken & ~sqe_bits_below(hint);
    if (SQE_UNLIKELY(!free_bits || !taken))
        return spawn_bare_anywhere(world, kind, entity);
    uint32_t index = hint / SQE_GROUP_SLOTS * SQE_GROUP_SLOTS + sqe_lowest_bit(free_bits);
    sqecs_entity id = may_reuse_slot ? sqe_entity_at(world, index) : index;
    if (SQE_UNLIKELY(id >> 32 >= SQE_RETIRED_GENERATION))
        return spawn_bare_anywhere(world, kind, entity);
    sqe_table_insert_tag(alive, page, sqe_group_of(hint), index);
    if (id >> 32)
        sqe_note_reused_slot(world, sqe_page_of(index));
    spawner->hint = index;
    *entity = world->newest = id;
    world->newest_stamp = world->store.clock;
    return SQECS_OK;
}

static SQE_NOINLINE sqecs_status spawn_in_any_open_page(sqecs_world *world, sqe_component *kind,
                                                        sqecs_entity *entity)
{
    uint32_t page_number = sqe_page_of(sqe_spawner_of(world, kind)->hint);
    return spawn_in_hinted_group(
        world, kind, sqe_table_page_if_open(&world->entities->alive, page_number), true, entity);
}

/* Filling a new world, the commonest case, is inlined here. The other cases are separate functions,
 * so that this one need save no registers. */
sqecs_status sqe_spawn_bare(sqecs_world *world, sqe_component *kind, sqecs_entity *entity)
{
    uint32_t page_number = sqe_page_of(sqe_spawner_of(world, kind)->hint);
    sqe_page *page = sqe_table_page_if_latest(&world->entities->alive, page_number);
    if (!page || world->entities->generations.count)
        return spawn_in_any_open_page(world, kind, entity);
    return spawn_in_hinted_group(world, kind, page, false, entity);
}

sqecs_status sqe_spawn(sqecs_world *world, sqe_component *kind, const void *const *rows,
                       sqecs_entity *entity)
{
    if (!kind)
        return sqe_spawn_bare(world, NULL, entity);
    SQE_TRY(sqe_template_check(world, kind, rows));
    return spawn_one(world, (spawn_request){kind, rows, false, 1, entity});
}

sqe_mask sqe_free_slots(const sqecs_world *world, uint32_t page_number, size_t wanted)
{
    sqe_mask taken = *sqe_table_mask(&world->entities->alive, page_number);
    if (page_number == 0)
        sqe_mask_add(&taken, 0);
    SQE_EACH_SLOT (slot, sqe_table_mask(&world->entities->generations, page_number))
        if (sqe_generation_at(world, sqe_index_at(page_number, slot)) >= SQE_RETIRED_GENERATION)
            sqe_mask_add(&taken, slot);
    return sqe_mask_lowest_gaps(&taken, wanted);
}

sqecs_status sqe_slots_occupy(sqecs_world *world, uint32_t page_number, const sqe_mask *slots)
{
    SQE_EACH_USED_GROUP (slot, slots)
        SQE_TRY(sqe_component_filter_reserve(world, sqe_index_at(page_number, slot)));
    if (world->spawn_order->open_scans)
        SQE_EACH_SLOT (slot, slots)
            SQE_TRY(sqe_spawn_order_record(world, sqe_index_at(page_number, slot)));
    SQE_TRY(sqe_table_fill(&world->entities->alive, page_number, slots, NULL));
    sqe_note_reused_slots(world, page_number);
    return SQECS_OK;
}

static sqecs_status spawn_slots(sqecs_world *world, sqe_component *kind, uint32_t page_number,
                                const sqe_mask *slots)
{
    SQE_TRY(sqe_slots_occupy(world, page_number, slots));
    if (!kind)
        return SQECS_OK;
    SQE_TRY(sqe_rows_fill(world, kind, page_number, slots, NULL));
    for (size_t i = 0; i < kind->parts.count; i++) {
        const sqe_part *part = &kind->parts.items[i];
        SQE_TRY(sqe_rows_fill(world, part->component, page_number, slots, part->values));
    }
    return SQECS_OK;
}

static sqecs_status spawn_by_pages(sqecs_world *world, void *argument)
{
    const spawn_request *request = argument;
    sqe_spawner *spawner = sqe_spawner_of(world, request->kind);
    for (size_t done = 0; done < request->count;) {
        if (spawner->open.count == 0)
            SQE_TRY(claim_lowest_page(world, request->kind));
        uint32_t number = (uint32_t)sqe_table_next(&spawner->open, 0);
        sqe_mask slots = sqe_free_slots(world, number, request->count - done);
        uint32_t count = sqe_mask_count(&slots);
        if (count)
            SQE_TRY(spawn_slots(world, request->kind, number, &slots));
        if (request->entities)
            sqe_entities_of(world, number, &slots, request->entities + done);
        done += count;
        if (done < request->count)
            SQE_TRY(sqe_table_erase(&spawner->open, number));
    }
    if (!request->kind || !world->observers->count)
        return SQECS_OK;
    return sqe_template_notify_observers(world, request->kind, request->entities, request->count);
}

sqecs_status sqe_require_room_for_entities(sqecs_world *world, size_t count)
{
    if (count <= UINT32_MAX - world->entities->alive.count)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_LIMIT, "a world has at most %u entities", UINT32_MAX);
}

sqecs_status sqe_spawn_many(sqecs_world *world, sqe_component *kind, size_t count,
                            sqecs_entity *entities)
{
    sqecs_entity only = 0;
    if (count <= 1)
        return count ? sqe_spawn(world, kind, NULL, entities ? entities : &only) : SQECS_OK;
    SQE_TRY(sqe_require_room_for_entities(world, count));
    if (kind)
        SQE_TRY(sqe_template_check(world, kind, NULL));
    sqecs_entity *for_observers = NULL;
    if (!entities && world->observers->count &&
        !(entities = for_observers = sqe_alloc_zeroed(&world->memory, count, sizeof *entities)))
        return SQECS_NOMEM;
    spawn_request request = {kind, NULL, false, count, entities};
    sqecs_status status = sqe_world_attempt(world, spawn_by_pages, &request);
    sqe_free(&world->memory, for_observers);
    return status;
}

sqecs_status sqe_spawn_at(sqecs_world *world, sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    uint32_t generation = (uint32_t)(entity >> 32);
    const char *fault = NULL;
    if (index == 0 || generation >= SQE_RETIRED_GENERATION)
        fault = "is no valid id: an id is from 1 to 2^53 - 1, and not a multiple of 2^32";
    else if (sqe_entity_is_alive(world, entity))
        fault = "exists already";
    else if (generation < sqe_generation_at(world, index))
        fault = "is dead, and a dead id never comes back";
    else if (sqe_table_has(&world->entities->alive, index))
        fault = "has the same index as a live entity";
    if (fault)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "entity %" PRId64 " %s", (int64_t)entity, fault);

    SQE_TRY(occupy(world, index));
    if (!generation)
        return SQECS_OK;
    sqe_note_reused_slot(world, sqe_page_of(index));
    sqecs_status status = sqe_generation_set(world, index, generation);
    if (status != SQECS_OK)
        undo_occupy(world, index);
    return status;
}
