/* Catching up. When much has moved the bodies are gathered anew. Otherwise the stale pages are
 * compared with the forest, and only the bodies that differ are replanted. */
#include "spatial/partition.h"

#include "world/entity.h"

enum {
    /* A search of the trees loses the time in which a grid takes in this many bodies. */
    GRID_BODIES_PER_SLOW_SEARCH = 64,
    /* Planting takes as long as this many searches that test every body, or new grids. */
    SCANS_PER_PLANTING = 12,
    GRIDS_PER_PLANTING = 2
};

static const sqe_layout body_place_layout = SQE_OPAQUE_LAYOUT(uint32_t);

void sqe_spatial_partition_init(sqe_spatial_partition *partition, sqe_store *store, bool disabled)
{
    *partition = (sqe_spatial_partition){.disabled = disabled,
                                         .lent_pages = {SQE_PAGE_LIMIT, SQE_PAGE_LIMIT}};
    sqe_table_init(&partition->places, store, &body_place_layout, SQE_DERIVED);
}

void sqe_spatial_partition_free(sqe_spatial_partition *partition, sqe_memory *memory)
{
    sqe_forest_free(&partition->forest, memory);
    sqe_hash_grid_free(&partition->grid, memory);
    sqe_table_free(&partition->places);
}

/* The page that a running callback writes with no further stamp, or SQE_PAGE_LIMIT. */
static uint32_t lent_page_of(const sqe_component *component, uint32_t last_known)
{
    if (!component || !component->rows.pinned)
        return SQE_PAGE_LIMIT;
    const sqe_table *rows = &component->rows;
    if (sqe_table_page(rows, last_known) == rows->pinned)
        return last_known;
    SQE_EACH_PAGE (number, rows)
        if (sqe_table_page(rows, number) == rows->pinned)
            return number;
    return SQE_PAGE_LIMIT;
}

/* Appends the bodies of a page's members, and gives their slots. */
static sqecs_status append_page_bodies(sqecs_world *world, const sqe_component *index,
                                       sqe_spatial_partition *partition, uint32_t number,
                                       sqe_mask *slots)
{
    sqe_bodies *bodies = &partition->forest.bodies;
    sqe_spatial_partition_slots(world, index, partition, number, slots);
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
static sqecs_status shape_places(sqe_spatial_partition *partition, uint32_t number,
                                 const sqe_mask *slots)
{
    if (sqe_mask_equals(slots, sqe_table_mask(&partition->places, number)))
        return SQECS_OK;
    SQE_TRY(sqe_table_install(&partition->places, number, NULL));
    uint32_t unknown = 0;
    return sqe_mask_count(slots) ? sqe_table_fill(&partition->places, number, slots, &unknown)
                                 : SQECS_OK;
}

static sqecs_status gather_whole_partition(sqecs_world *world, const sqe_component *index,
                                           sqe_spatial_partition *partition)
{
    const sqe_table *smallest = partition->disabled ? &world->entities->disabled->rows : NULL;
    for (size_t i = 0; i < index->parts.count; i++) {
        const sqe_table *rows = &index->parts.items[i].component->rows;
        smallest = smallest && smallest->count <= rows->count ? smallest : rows;
    }
    sqe_forest_clear(&partition->forest);
    partition->placed = 0;
    for (uint32_t number = 0;; number++) {
        uint32_t placed = sqe_table_next_page(&partition->places, number);
        uint32_t present = sqe_table_next_page(smallest, number);
        number = SQE_MIN(placed, present);
        if (number == SQE_PAGE_LIMIT)
            return SQECS_OK;
        sqe_mask slots;
        SQE_TRY(append_page_bodies(world, index, partition, number, &slots));
        SQE_TRY(shape_places(partition, number, &slots));
    }
}

/* Put off until it is needed, which for a partition that always moves is never. The table's pages
 * are not shared, so they are written in place. */
static void record_places(sqe_spatial_partition *partition)
{
    const sqe_body *bodies = partition->forest.bodies.items;
    for (uint32_t place = partition->placed; place < partition->forest.planted; place++)
        if (bodies[place].entity)
            *(uint32_t *)sqe_table_row(&partition->places, sqe_index_of(bodies[place].entity)) =
                place;
    partition->placed = partition->forest.planted;
}

/* Of the bodies from `first` on, drops those that the trees have as they are, and takes their
 * slots from `stale`. */
static void drop_unchanged_bodies(sqe_spatial_partition *partition, uint32_t number, size_t first,
                                  sqe_mask *stale)
{
    sqe_bodies *bodies = &partition->forest.bodies;
    const sqe_page *places = sqe_table_page(&partition->places, number);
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

static sqecs_status revise_page(sqecs_world *world, const sqe_component *index,
                                sqe_spatial_partition *partition, uint32_t number)
{
    sqe_forest *forest = &partition->forest;
    size_t first = forest->bodies.count;
    sqe_mask slots;
    SQE_TRY(append_page_bodies(world, index, partition, number, &slots));
    sqe_mask stale = *sqe_table_mask(&partition->places, number);
    record_places(partition);
    drop_unchanged_bodies(partition, number, first, &stale);
    SQE_EACH_SLOT (slot, &stale) {
        uint32_t row = sqe_index_at(number, slot);
        sqe_forest_remove(forest, *(const uint32_t *)sqe_table_row(&partition->places, row));
        if (!sqe_mask_has(&slots, slot))
            SQE_TRY(sqe_table_erase(&partition->places, row));
    }
    uint32_t unknown = 0;
    for (size_t i = first; i < forest->bodies.count; i++)
        SQE_TRY(sqe_table_put(&partition->places, sqe_index_of(forest->bodies.items[i].entity),
                              &unknown));
    return SQECS_OK;
}

static bool has_waiting_bodies(const sqe_spatial_partition *partition)
{
    return partition->forest.planted < partition->forest.bodies.count;
}

static void be_patient(sqe_spatial_partition *partition, size_t slow_searches)
{
    atomic_store_explicit(&partition->slow_searches, 0, memory_order_relaxed);
    partition->patience = slow_searches;
}

static sqecs_status plant_forest(sqecs_world *world, sqe_spatial_partition *partition)
{
    uint32_t unmoved = 0;
    sqecs_status status = sqe_forest_plant(&partition->forest, &world->memory, &unmoved);
    partition->placed = SQE_MIN(partition->placed, unmoved);
    if (status != SQECS_OK)
        partition->caught_up = 0;
    return status;
}

static sqecs_status plant_partition(sqecs_world *world, sqe_spatial_partition *partition)
{
    if (has_waiting_bodies(partition))
        SQE_TRY(plant_forest(world, partition));
    if (partition->has_grid)
        be_patient(partition, SIZE_MAX);
    return SQECS_OK;
}

static size_t count_stale_pages(const sqecs_world *world, const sqe_component *index,
                                const sqe_spatial_partition *partition)
{
    size_t count = 0;
    for (uint32_t number = sqe_spatial_partition_next_stale(world, index, partition, 0);
         number < SQE_PAGE_LIMIT;
         number = sqe_spatial_partition_next_stale(world, index, partition, number + 1))
        count++;
    return count;
}

/* Bodies are replaced one by one only in trees, so a partition that has none weighs planting them.
 */
static bool is_best_gathered_whole(const sqecs_world *world, const sqe_component *index,
                                   sqe_spatial_partition *partition, size_t stale_pages)
{
    if (!partition->caught_up ||
        sqe_much_has_moved(world, sqe_spatial_definition_of(index), &partition->forest)) {
        partition->spared_plantings = 0;
        return true;
    }
    return has_waiting_bodies(partition) && (stale_pages > partition->places.page_count / 2 ||
                                             partition->spared_plantings++ < GRIDS_PER_PLANTING);
}

/* A partition that is gathered whole is left unplanted, and gets a grid for its first search. */
static sqecs_status gather_changes(sqecs_world *world, const sqe_component *index,
                                   sqe_spatial_partition *partition)
{
    size_t stale_pages =
        partition->caught_up ? count_stale_pages(world, index, partition) : SIZE_MAX;
    if (stale_pages == 0)
        return SQECS_OK;
    partition->has_grid = false;
    be_patient(partition, 0);
    if (is_best_gathered_whole(world, index, partition, stale_pages))
        return gather_whole_partition(world, index, partition);
    SQE_TRY(plant_partition(world, partition));
    for (uint32_t number = sqe_spatial_partition_next_stale(world, index, partition, 0);
         number < SQE_PAGE_LIMIT;
         number = sqe_spatial_partition_next_stale(world, index, partition, number + 1))
        SQE_TRY(revise_page(world, index, partition, number));
    be_patient(partition, partition->forest.bodies.count / GRID_BODIES_PER_SLOW_SEARCH + 1);
    return plant_forest(world, partition);
}

static sqecs_status catch_up_partition(sqecs_world *world, const sqe_component *index,
                                       sqe_spatial_partition *partition)
{
    if (partition->caught_up &&
        sqe_spatial_partition_next_written(world, index, partition, 0) == SQE_PAGE_LIMIT)
        return SQECS_OK;
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    const sqe_component *read[] = {definition->position, definition->body};
    for (size_t i = 0; i < SQE_COUNT_OF(read); i++)
        if (read[i])
            sqe_component_write_back(read[i]);

    sqecs_status status = gather_changes(world, index, partition);
    partition->caught_up = 0;
    SQE_TRY(status);
    for (size_t i = 0; i < SQE_COUNT_OF(read); i++)
        partition->lent_pages[i] = lent_page_of(read[i], partition->lent_pages[i]);
    partition->caught_up = sqe_store_now(&world->store);
    return SQECS_OK;
}

sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index, sqe_woods *woods)
{
    sqe_spatial *spatial = index->attachment;
    *woods = sqe_spatial_woods(world, index);
    for (uint32_t i = 0; i < woods->count; i++) {
        SQE_TRY(catch_up_partition(world, index, &spatial->partitions[i]));
        SQE_TRY(plant_partition(world, &spatial->partitions[i]));
    }
    return SQECS_OK;
}

bool sqe_spatial_needs_rebuild(const sqe_component *index)
{
    sqe_spatial_partition *partition = ((sqe_spatial *)index->attachment)->partitions;
    return atomic_load_explicit(&partition->slow_searches, memory_order_relaxed) >=
           partition->patience;
}

/* Only the enabled members have a grid. */
sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index)
{
    sqe_spatial_partition *partition = ((sqe_spatial *)index->attachment)->partitions;
    sqe_woods woods = sqe_spatial_woods(world, index);
    SQE_TRY(woods.count > 1 ? sqe_spatial_catch_up(world, index, &woods)
                            : catch_up_partition(world, index, partition));
    if (!sqe_spatial_needs_rebuild(index))
        return SQECS_OK;
    if (partition->has_grid)
        return plant_partition(world, partition);
    SQE_TRY(sqe_hash_grid_build(&partition->grid, &world->memory, &partition->forest));
    partition->has_grid = true;
    be_patient(partition, has_waiting_bodies(partition) ? SCANS_PER_PLANTING : SIZE_MAX);
    return SQECS_OK;
}

static bool partition_agrees(const sqecs_world *world, const sqe_component *index,
                             sqe_spatial_partition *partition)
{
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    const sqe_forest *forest = &partition->forest;
    size_t count = 0;
    record_places(partition);
    SQE_EACH_PAGE (number, &definition->position->rows) {
        sqe_mask slots;
        sqe_spatial_partition_slots(world, index, partition, number, &slots);
        SQE_EACH_SLOT (slot, &slots) {
            sqe_mask alone = {{0}};
            sqe_mask_add(&alone, slot);
            sqe_body body;
            if (!sqe_gather_bodies(world, definition, number, &alone, &body))
                continue;
            const uint32_t *place = sqe_table_row(&partition->places, sqe_index_at(number, slot));
            if (!place || !sqe_body_equals(&body, &forest->bodies.items[*place]))
                return false;
            count++;
        }
    }
    return count == partition->places.count && count == forest->planted - forest->removed &&
           sqe_forest_is_sound(forest);
}

sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index)
{
    sqe_spatial *spatial = index->attachment;
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->partitions); i++) {
        SQE_TRY(catch_up_partition(world, index, &spatial->partitions[i]));
        SQE_TRY(plant_partition(world, &spatial->partitions[i]));
        if (!partition_agrees(world, index, &spatial->partitions[i]))
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "the spatial index %s disagrees with the rows", index->name);
    }
    return SQECS_OK;
}
