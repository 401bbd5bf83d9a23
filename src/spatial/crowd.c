/* Catching up. When much has moved the bodies are gathered anew. Otherwise the stale pages are
 * compared with the forest, and only the bodies that differ are replanted. */
#include "spatial/crowd.h"

#include "world/entity.h"

enum {
    /* A search of the trees loses the time in which a grid takes in this many bodies. */
    GRID_BODIES_PER_SLOW_SEARCH = 64,
    /* Planting takes as long as this many searches that test every body, or new grids. */
    SCANS_PER_PLANTING = 12,
    GRIDS_PER_PLANTING = 2
};

static const sqe_layout body_place_layout = SQE_OPAQUE_LAYOUT(uint32_t);

void sqe_crowd_init(sqe_crowd *crowd, sqe_store *store, bool disabled)
{
    *crowd = (sqe_crowd){.disabled = disabled, .lent_pages = {SQE_PAGE_LIMIT, SQE_PAGE_LIMIT}};
    sqe_table_init(&crowd->places, store, &body_place_layout, SQE_DERIVED);
}

void sqe_crowd_free(sqe_crowd *crowd, sqe_memory *memory)
{
    sqe_forest_free(&crowd->forest, memory);
    sqe_hash_grid_free(&crowd->grid, memory);
    sqe_table_free(&crowd->places);
}

/* The page that a running callback writes with no further stamp, or SQE_PAGE_LIMIT. */
static uint32_t lent_page_of(const sqe_component *component, uint32_t last_known)
{
    if (!component || !component->rows.lent)
        return SQE_PAGE_LIMIT;
    const sqe_table *rows = &component->rows;
    if (sqe_table_page(rows, last_known) == rows->lent)
        return last_known;
    SQE_EACH_PAGE (number, rows)
        if (sqe_table_page(rows, number) == rows->lent)
            return number;
    return SQE_PAGE_LIMIT;
}

/* Appends the bodies of a page's members, and gives their slots. */
static sqecs_status append_page_bodies(sqecs_world *world, const sqe_component *index,
                                       sqe_crowd *crowd, uint32_t number, sqe_mask *slots)
{
    sqe_bodies *bodies = &crowd->forest.bodies;
    sqe_crowd_slots(world, index, crowd, number, slots);
    uint32_t count = sqe_mask_count(slots);
    if (count == 0)
        return SQECS_OK;
    if (!SQE_RESERVE(&world->memory, bodies, count))
        return SQECS_NOMEM;
    bodies->count += sqe_gather_bodies(world, sqe_spatial_definition_of(index), number, slots,
                                       bodies->items + bodies->count);
    return SQECS_OK;
}

/* Gives the page of `places` a row for just these slots. */
static sqecs_status shape_places(sqe_crowd *crowd, uint32_t number, const sqe_mask *slots)
{
    if (sqe_mask_equals(slots, sqe_table_mask(&crowd->places, number)))
        return SQECS_OK;
    SQE_TRY(sqe_table_install(&crowd->places, number, NULL));
    uint32_t unknown = 0;
    return sqe_mask_count(slots) ? sqe_table_fill(&crowd->places, number, slots, &unknown)
                                 : SQECS_OK;
}

static sqecs_status gather_whole_crowd(sqecs_world *world, const sqe_component *index,
                                       sqe_crowd *crowd)
{
    const sqe_table *smallest = crowd->disabled ? &world->entities->disabled->rows : NULL;
    for (size_t i = 0; i < index->parts.count; i++) {
        const sqe_table *rows = &index->parts.items[i].component->rows;
        smallest = smallest && smallest->count <= rows->count ? smallest : rows;
    }
    sqe_forest_clear(&crowd->forest);
    crowd->placed = 0;
    for (uint32_t number = 0;; number++) {
        uint32_t placed = sqe_table_next_page(&crowd->places, number);
        uint32_t present = sqe_table_next_page(smallest, number);
        number = SQE_MIN(placed, present);
        if (number == SQE_PAGE_LIMIT)
            return SQECS_OK;
        sqe_mask slots;
        SQE_TRY(append_page_bodies(world, index, crowd, number, &slots));
        SQE_TRY(shape_places(crowd, number, &slots));
    }
}

/* Put off until it is needed, which for a crowd that always moves is never. The table's pages are
 * not shared, so they are written in place. */
static void record_places(sqe_crowd *crowd)
{
    const sqe_body *bodies = crowd->forest.bodies.items;
    for (uint32_t place = crowd->placed; place < crowd->forest.planted; place++)
        if (bodies[place].entity)
            *(uint32_t *)sqe_table_row(&crowd->places, sqe_index_of(bodies[place].entity)) = place;
    crowd->placed = crowd->forest.planted;
}

/* Of the bodies from `first` on, drops those that the trees have as they are, and takes their
 * slots from `stale`. */
static void drop_unchanged_bodies(sqe_crowd *crowd, uint32_t number, size_t first, sqe_mask *stale)
{
    sqe_bodies *bodies = &crowd->forest.bodies;
    const sqe_page *places = sqe_table_page(&crowd->places, number);
    size_t kept = first;
    for (size_t i = first; i < bodies->count; i++) {
        const sqe_body *body = &bodies->items[i];
        uint32_t slot = sqe_slot_of(sqe_index_of(body->entity));
        const uint32_t *place = sqe_page_find(places, slot, sizeof *place);
        if (place && sqe_body_equals(body, &bodies->items[*place]))
            sqe_mask_remove(stale, slot);
        else
            bodies->items[kept++] = *body;
    }
    bodies->count = kept;
}

static sqecs_status revise_page(sqecs_world *world, const sqe_component *index, sqe_crowd *crowd,
                                uint32_t number)
{
    sqe_forest *forest = &crowd->forest;
    size_t first = forest->bodies.count;
    sqe_mask slots;
    SQE_TRY(append_page_bodies(world, index, crowd, number, &slots));
    sqe_mask stale = *sqe_table_mask(&crowd->places, number);
    record_places(crowd);
    drop_unchanged_bodies(crowd, number, first, &stale);
    SQE_EACH_SLOT (slot, &stale) {
        uint32_t row = sqe_index_at(number, slot);
        sqe_forest_remove(forest, *(const uint32_t *)sqe_table_row(&crowd->places, row));
        if (!sqe_mask_has(&slots, slot))
            SQE_TRY(sqe_table_erase(&crowd->places, row));
    }
    uint32_t unknown = 0;
    for (size_t i = first; i < forest->bodies.count; i++)
        SQE_TRY(
            sqe_table_put(&crowd->places, sqe_index_of(forest->bodies.items[i].entity), &unknown));
    return SQECS_OK;
}

static bool has_waiting_bodies(const sqe_crowd *crowd)
{
    return crowd->forest.planted < crowd->forest.bodies.count;
}

static void be_patient(sqe_crowd *crowd, size_t slow_searches)
{
    atomic_store_explicit(&crowd->slow_searches, 0, memory_order_relaxed);
    crowd->patience = slow_searches;
}

static sqecs_status plant_forest(sqecs_world *world, sqe_crowd *crowd)
{
    uint32_t unmoved = 0;
    sqecs_status status = sqe_forest_plant(&crowd->forest, &world->memory, &unmoved);
    crowd->placed = SQE_MIN(crowd->placed, unmoved);
    if (status != SQECS_OK)
        crowd->caught_up = 0;
    return status;
}

static sqecs_status plant_crowd(sqecs_world *world, sqe_crowd *crowd)
{
    if (has_waiting_bodies(crowd))
        SQE_TRY(plant_forest(world, crowd));
    if (crowd->has_grid)
        be_patient(crowd, SIZE_MAX);
    return SQECS_OK;
}

static size_t count_stale_pages(const sqecs_world *world, const sqe_component *index,
                                const sqe_crowd *crowd)
{
    size_t count = 0;
    for (uint32_t number = sqe_crowd_next_stale(world, index, crowd, 0); number < SQE_PAGE_LIMIT;
         number = sqe_crowd_next_stale(world, index, crowd, number + 1))
        count++;
    return count;
}

/* Bodies are replaced one by one only in trees, so a crowd that has none weighs planting them. */
static bool is_best_gathered_whole(const sqecs_world *world, const sqe_component *index,
                                   sqe_crowd *crowd, size_t stale_pages)
{
    if (!crowd->caught_up ||
        sqe_much_has_moved(world, sqe_spatial_definition_of(index), &crowd->forest)) {
        crowd->spared_plantings = 0;
        return true;
    }
    return has_waiting_bodies(crowd) && (stale_pages > crowd->places.page_count / 2 ||
                                         crowd->spared_plantings++ < GRIDS_PER_PLANTING);
}

/* A crowd that is gathered whole is left unplanted, and gets a grid for its first search. */
static sqecs_status gather_changes(sqecs_world *world, const sqe_component *index, sqe_crowd *crowd)
{
    size_t stale_pages = crowd->caught_up ? count_stale_pages(world, index, crowd) : SIZE_MAX;
    if (stale_pages == 0)
        return SQECS_OK;
    crowd->has_grid = false;
    be_patient(crowd, 0);
    if (is_best_gathered_whole(world, index, crowd, stale_pages))
        return gather_whole_crowd(world, index, crowd);
    SQE_TRY(plant_crowd(world, crowd));
    for (uint32_t number = sqe_crowd_next_stale(world, index, crowd, 0); number < SQE_PAGE_LIMIT;
         number = sqe_crowd_next_stale(world, index, crowd, number + 1))
        SQE_TRY(revise_page(world, index, crowd, number));
    be_patient(crowd, crowd->forest.bodies.count / GRID_BODIES_PER_SLOW_SEARCH + 1);
    return plant_forest(world, crowd);
}

static sqecs_status catch_up_crowd(sqecs_world *world, const sqe_component *index, sqe_crowd *crowd)
{
    if (crowd->caught_up && sqe_crowd_next_written(world, index, crowd, 0) == SQE_PAGE_LIMIT)
        return SQECS_OK;
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    const sqe_component *read[] = {definition->position, definition->body};
    for (size_t i = 0; i < SQE_COUNT_OF(read); i++)
        if (read[i])
            sqe_component_settle(read[i]);

    sqecs_status status = gather_changes(world, index, crowd);
    crowd->caught_up = 0;
    SQE_TRY(status);
    for (size_t i = 0; i < SQE_COUNT_OF(read); i++)
        crowd->lent_pages[i] = lent_page_of(read[i], crowd->lent_pages[i]);
    crowd->caught_up = sqe_store_now(&world->store);
    return SQECS_OK;
}

sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index, sqe_woods *woods)
{
    sqe_spatial *spatial = index->attachment;
    *woods = sqe_spatial_woods(world, index);
    for (uint32_t i = 0; i < woods->count; i++) {
        SQE_TRY(catch_up_crowd(world, index, &spatial->crowds[i]));
        SQE_TRY(plant_crowd(world, &spatial->crowds[i]));
    }
    return SQECS_OK;
}

bool sqe_spatial_is_due(const sqe_component *index)
{
    sqe_crowd *crowd = ((sqe_spatial *)index->attachment)->crowds;
    return atomic_load_explicit(&crowd->slow_searches, memory_order_relaxed) >= crowd->patience;
}

/* Only the enabled members have a grid. */
sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index)
{
    sqe_crowd *crowd = ((sqe_spatial *)index->attachment)->crowds;
    sqe_woods woods = sqe_spatial_woods(world, index);
    SQE_TRY(woods.count > 1 ? sqe_spatial_catch_up(world, index, &woods)
                            : catch_up_crowd(world, index, crowd));
    if (!sqe_spatial_is_due(index))
        return SQECS_OK;
    if (crowd->has_grid)
        return plant_crowd(world, crowd);
    SQE_TRY(sqe_hash_grid_build(&crowd->grid, &world->memory, &crowd->forest));
    crowd->has_grid = true;
    be_patient(crowd, has_waiting_bodies(crowd) ? SCANS_PER_PLANTING : SIZE_MAX);
    return SQECS_OK;
}

static bool crowd_agrees(const sqecs_world *world, const sqe_component *index, sqe_crowd *crowd)
{
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    const sqe_forest *forest = &crowd->forest;
    size_t count = 0;
    record_places(crowd);
    SQE_EACH_PAGE (number, &definition->position->rows) {
        sqe_mask slots;
        sqe_crowd_slots(world, index, crowd, number, &slots);
        SQE_EACH_SLOT (slot, &slots) {
            sqe_mask alone = {{0}};
            sqe_mask_add(&alone, slot);
            sqe_body body;
            if (!sqe_gather_bodies(world, definition, number, &alone, &body))
                continue;
            const uint32_t *place = sqe_table_row(&crowd->places, sqe_index_at(number, slot));
            if (!place || !sqe_body_equals(&body, &forest->bodies.items[*place]))
                return false;
            count++;
        }
    }
    return count == crowd->places.count && count == forest->planted - forest->removed &&
           sqe_forest_is_sound(forest);
}

sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index)
{
    sqe_spatial *spatial = index->attachment;
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->crowds); i++) {
        SQE_TRY(catch_up_crowd(world, index, &spatial->crowds[i]));
        SQE_TRY(plant_crowd(world, &spatial->crowds[i]));
        if (!crowd_agrees(world, index, &spatial->crowds[i]))
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "the spatial index %s disagrees with the rows", index->name);
    }
    return SQECS_OK;
}
