/* Catching a partition up with the rows.
 *
 * If a system moves most bodies, the next search gathers them all again and builds only a grid. The
 * trees are built later if something needs them: a search for overlaps, or many searches that the
 * grid gives up on. If only a few bodies move, the stale pages are compared with the forest, and
 * just the bodies that differ are removed and built into a new small tree. Searches then use the
 * trees, until there have been enough of them to pay for a new grid. */
#include "spatial/partition.h"

#include "world/entity.h"

enum {
    /* Searching the trees instead of a grid loses the time of adding this many bodies to a grid. */
    GRID_BODIES_PER_SLOW_SEARCH = 64,
    /* Building the trees takes as long as this many full scans, or this many grid builds. */
    SCANS_PER_TREE_BUILD = 12,
    GRIDS_PER_TREE_BUILD = 2
};

static const sqe_layout body_place_layout = SQE_OPAQUE_LAYOUT(uint32_t);

void sqe_spatial_partition_init(sqe_spatial_partition *partition, sqe_store *store, bool disabled)
{
    *partition = (sqe_spatial_partition){.disabled = disabled,
                                         .pinned_pages = {SQE_PAGE_LIMIT, SQE_PAGE_LIMIT}};
    sqe_table_init(&partition->places, store, &body_place_layout, SQE_DERIVED);
}

void sqe_spatial_partition_free(sqe_spatial_partition *partition, sqe_memory *memory)
{
    sqe_forest_free(&partition->forest, memory);
    sqe_hash_grid_free(&partition->grid, memory);
    sqe_table_free(&partition->places);
}

/* Returns the number of the component's pinned page, which a running callback writes without
 * stamping it again, or SQE_PAGE_LIMIT. `last_known` is tried first. */
static uint32_t pinned_page_of(const sqe_component *component, uint32_t last_known)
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

/* Appends the bodies of a page's members to the forest, and sets `slots` to their slots. */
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

/* Makes a page of `places` have rows for exactly these slots. record_places fills them in. */
static sqecs_status set_slots_of_places(sqe_spatial_partition *partition, uint32_t number,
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
        SQE_TRY(set_slots_of_places(partition, number, &slots));
    }
}

/* Brings `places` up to date. This is put off until it is needed, which is never if most bodies
 * always move. The table's pages are not shared, so they are written in place. */
static void record_places(sqe_spatial_partition *partition)
{
    const sqe_body *bodies = partition->forest.bodies.items;
    for (uint32_t place = partition->placed; place < partition->forest.bodies_in_trees; place++)
        if (bodies[place].entity)
            *(uint32_t *)sqe_table_row(&partition->places, sqe_index_of(bodies[place].entity)) =
                place;
    partition->placed = partition->forest.bodies_in_trees;
}

/* Drops each body from `first` on that is already in a tree unchanged, and removes its slot from
 * `stale`. */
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

static sqecs_status update_page_bodies(sqecs_world *world, const sqe_component *index,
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

static bool has_pending_bodies(const sqe_spatial_partition *partition)
{
    return partition->forest.bodies_in_trees < partition->forest.bodies.count;
}

static void reset_rebuild_threshold(sqe_spatial_partition *partition, size_t slow_searches)
{
    atomic_store_explicit(&partition->slow_searches, 0, memory_order_relaxed);
    partition->rebuild_threshold = slow_searches;
}

static sqecs_status build_pending_tree(sqecs_world *world, sqe_spatial_partition *partition)
{
    uint32_t first_moved = 0;
    sqecs_status status =
        sqe_forest_build_pending(&partition->forest, &world->memory, &first_moved);
    partition->placed = SQE_MIN(partition->placed, first_moved);
    if (status != SQECS_OK)
        partition->caught_up = 0;
    partition->has_trees = status == SQECS_OK;
    return status;
}

sqecs_status sqe_spatial_partition_build_trees(sqecs_world *world, sqe_spatial_partition *partition)
{
    if (has_pending_bodies(partition))
        SQE_TRY(build_pending_tree(world, partition));
    partition->has_trees = true;
    if (partition->has_grid)
        reset_rebuild_threshold(partition, SIZE_MAX);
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

/* Whether to gather all bodies again, rather than replace those that changed. Only trees allow
 * replacing, so a partition that has none also weighs the cost of building them. */
static bool should_gather_all(const sqecs_world *world, const sqe_component *index,
                              sqe_spatial_partition *partition, size_t stale_pages)
{
    if (!partition->caught_up ||
        sqe_much_has_moved(world, sqe_spatial_definition_of(index), &partition->forest)) {
        partition->tree_builds_skipped = 0;
        return true;
    }
    return has_pending_bodies(partition) &&
           (stale_pages > partition->places.page_count / 2 ||
            partition->tree_builds_skipped++ < GRIDS_PER_TREE_BUILD);
}

/* Reads what has changed in the rows. If it gathers all bodies again it builds no trees, and the
 * next sqe_spatial_prepare builds a grid. */
static sqecs_status gather_changes(sqecs_world *world, const sqe_component *index,
                                   sqe_spatial_partition *partition)
{
    size_t stale_pages =
        partition->caught_up ? count_stale_pages(world, index, partition) : SIZE_MAX;
    if (stale_pages == 0)
        return SQECS_OK;
    partition->has_grid = false;
    partition->has_trees = false;
    reset_rebuild_threshold(partition, 0);
    if (should_gather_all(world, index, partition, stale_pages))
        return gather_whole_partition(world, index, partition);
    SQE_TRY(sqe_spatial_partition_build_trees(world, partition));
    for (uint32_t number = sqe_spatial_partition_next_stale(world, index, partition, 0);
         number < SQE_PAGE_LIMIT;
         number = sqe_spatial_partition_next_stale(world, index, partition, number + 1))
        SQE_TRY(update_page_bodies(world, index, partition, number));
    reset_rebuild_threshold(partition,
                            partition->forest.bodies.count / GRID_BODIES_PER_SLOW_SEARCH + 1);
    return build_pending_tree(world, partition);
}

sqecs_status sqe_spatial_partition_catch_up(sqecs_world *world, const sqe_component *index,
                                            sqe_spatial_partition *partition)
{
    if (partition->freezes)
        return partition->caught_up
                   ? SQECS_OK
                   : SQE_REFUSE(world, SQECS_NOMEM, "out of memory while building %s", index->name);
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
        partition->pinned_pages[i] = pinned_page_of(read[i], partition->pinned_pages[i]);
    partition->caught_up = sqe_store_now(&world->store);
    return SQECS_OK;
}

sqecs_status sqe_spatial_partition_build_missing(sqecs_world *world, const sqe_component *index,
                                                 sqe_spatial_partition *partition)
{
    if (partition->has_grid)
        return sqe_spatial_partition_build_trees(world, partition);
    SQE_TRY(sqe_hash_grid_build(&partition->grid, &world->memory, &partition->forest,
                                sqe_spatial_definition_of(index)));
    partition->has_grid = true;
    reset_rebuild_threshold(partition,
                            has_pending_bodies(partition) ? SCANS_PER_TREE_BUILD : SIZE_MAX);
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
    return count == partition->places.count && count == forest->bodies_in_trees - forest->removed &&
           sqe_forest_is_valid(forest);
}

sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index)
{
    sqe_spatial *spatial = index->attachment;
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->partitions); i++) {
        if (spatial->partitions[i].freezes)
            continue;
        SQE_TRY(sqe_spatial_partition_catch_up(world, index, &spatial->partitions[i]));
        SQE_TRY(sqe_spatial_partition_build_trees(world, &spatial->partitions[i]));
        if (!partition_agrees(world, index, &spatial->partitions[i]))
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "the spatial index %s disagrees with the rows", index->name);
    }
    return SQECS_OK;
}
