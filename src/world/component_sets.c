#include "world/component_sets.h"

#include "world/entity.h"
#include "world/spawn.h"

static const sqecs_field set_key_fields[] = {{"components", SQECS_INT64, 0, sizeof(uint64_t), 0}};
static const sqe_layout set_key_layout = SQE_LAYOUT(uint64_t, set_key_fields, 0);

void sqe_component_sets_init(sqecs_world *world)
{
    sqe_table_init(&world->sets->keys, &world->store, &set_key_layout, SQE_JOURNALLED);
}

static void unlist_sets(sqecs_world *world)
{
    sqe_component_sets *all = world->sets;
    while (all->sets.count)
        sqe_free(&world->memory, all->sets.items[--all->sets.count].open.items);
    sqe_keymap_free(&all->places, &world->memory);
    all->listed = false;
}

void sqe_component_sets_free(sqecs_world *world)
{
    unlist_sets(world);
    sqe_free(&world->memory, world->sets->sets.items);
    sqe_table_free(&world->sets->keys);
}

uint64_t sqe_set_of_page(const sqecs_world *world, uint32_t page_number)
{
    const uint64_t *key = sqe_table_row(&world->sets->keys, page_number);
    return key ? *key : 0;
}

static bool sets_are_listed(const sqecs_world *world)
{
    return world->sets->listed && world->sets->rollbacks == world->store.rollbacks;
}

static sqe_component_set *listed_set(const sqecs_world *world, uint64_t key)
{
    uint64_t place = sqe_keymap_get(&world->sets->places, key);
    return place ? &world->sets->sets.items[place - 1] : NULL;
}

/* Returns the set, first listing it if it is new. Returns NULL on failure. */
static sqe_component_set *list_set(sqecs_world *world, uint64_t key)
{
    sqe_component_sets *all = world->sets;
    sqe_component_set *set = listed_set(world, key);
    if (set)
        return set;
    if (sqe_keymap_reserve(&all->places, &world->memory) != SQECS_OK ||
        !SQE_PUSH(&world->memory, &all->sets, (sqe_component_set){0}))
        return NULL;
    sqe_keymap_set(&all->places, key, all->sets.count);
    return &all->sets.items[all->sets.count - 1];
}

static sqecs_status list_sets(sqecs_world *world)
{
    sqe_component_sets *all = world->sets;
    unlist_sets(world);
    SQE_EACH_ROW (number, &all->keys) {
        sqe_component_set *set = list_set(world, sqe_set_of_page(world, (uint32_t)number));
        if (!set || !SQE_PUSH(&world->memory, &set->open, (uint32_t)number))
            return SQECS_NOMEM;
    }
    for (size_t i = 0; i < all->sets.count; i++) {
        uint32_t *low = all->sets.items[i].open.items;
        for (uint32_t *high = low + all->sets.items[i].open.count - 1; low < high; low++, high--) {
            uint32_t swapped = *low;
            *low = *high;
            *high = swapped;
        }
    }
    all->listed = true;
    all->rollbacks = world->store.rollbacks;
    return SQECS_OK;
}

/* Returns the position that the page has, or would get, in a list of open pages. */
static size_t place_among_open(const sqe_indices *open, uint32_t page_number)
{
    size_t low = 0;
    for (size_t high = open->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (open->items[middle] > page_number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sqecs_status sqe_set_reopen(sqecs_world *world, uint32_t page_number)
{
    if (!sets_are_listed(world))
        return SQECS_OK;
    sqe_component_set *set = list_set(world, sqe_set_of_page(world, page_number));
    if (!set)
        return SQECS_NOMEM;
    sqe_indices *open = &set->open;
    size_t place = place_among_open(open, page_number);
    if (place < open->count && open->items[place] == page_number)
        return SQECS_OK;
    if (!SQE_RESERVE(&world->memory, open, 1))
        return SQECS_NOMEM;
    memmove(open->items + place + 1, open->items + place,
            (open->count++ - place) * sizeof *open->items);
    open->items[place] = page_number;
    return SQECS_OK;
}

static sqecs_status assign_page_to_set(sqecs_world *world, uint64_t key, uint32_t page_number)
{
    SQE_TRY(sqe_table_put(&world->sets->keys, page_number, &key));
    return sqe_set_reopen(world, page_number);
}

sqecs_status sqe_set_claim(sqecs_world *world, uint64_t key, uint32_t page_number)
{
    SQE_TRY(sqe_page_claim(world, SQE_OWNED_BY_SET, page_number));
    return assign_page_to_set(world, key, page_number);
}

/* Returns the lowest page of any set that has no entity and a free id, or SQE_PAGE_LIMIT. */
static uint32_t lowest_abandoned_page(const sqecs_world *world)
{
    uint32_t lowest = SQE_PAGE_LIMIT;
    for (size_t i = 0; i < world->sets->sets.count; i++) {
        const sqe_indices *open = &world->sets->sets.items[i].open;
        for (size_t place = open->count; place-- > 0 && open->items[place] < lowest;) {
            const sqe_page *alive = sqe_table_page(&world->entities->alive, open->items[place]);
            if ((!alive || !sqe_page_count(alive)) && sqe_lowest_free_id(world, open->items[place]))
                lowest = open->items[place];
        }
    }
    return lowest;
}

sqecs_status sqe_set_grow(sqecs_world *world, uint64_t key)
{
    if (!sets_are_listed(world))
        SQE_TRY(list_sets(world));
    uint32_t number = lowest_abandoned_page(world);
    if (number == SQE_PAGE_LIMIT)
        return sqe_set_claim(world, key, sqe_lowest_unowned_page(world, 1));
    uint64_t former_key = sqe_set_of_page(world, number);
    SQE_TRY(assign_page_to_set(world, key, number));
    sqe_indices *former = &listed_set(world, former_key)->open;
    size_t place = place_among_open(former, number);
    memmove(former->items + place, former->items + place + 1,
            (--former->count - place) * sizeof *former->items);
    return SQECS_OK;
}

sqecs_status sqe_set_find_free_id(sqecs_world *world, uint64_t key, sqecs_entity *entity)
{
    if (!sets_are_listed(world))
        SQE_TRY(list_sets(world));
    *entity = 0;
    sqe_component_set *set = listed_set(world, key);
    while (set && set->open.count &&
           !(*entity = sqe_lowest_free_id(world, set->open.items[set->open.count - 1])))
        set->open.count--;
    return SQECS_OK;
}

sqecs_status sqe_component_sets_rebuild(sqecs_world *world)
{
    world->sets->listed = false;
    SQE_EACH_ROW (number, &world->sets->keys)
        SQE_TRY(sqe_page_claim(world, SQE_OWNED_BY_SET,
                               (uint32_t)SQE_MIN(number, (uint64_t)SQE_PAGE_LIMIT)));
    return SQECS_OK;
}
