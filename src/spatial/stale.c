/* Finding what has changed since a partition caught up. */
#include "spatial/partition.h"
#include "world/entity.h"

/* Replacing one body costs about ten times its share of a full build, so a full build pays once
 * MOVED_SAMPLES_FOR_BUILD of PARTITION_SAMPLES sampled bodies have moved. */
enum {
    PARTITION_SAMPLES = 32,
    MOVED_SAMPLES_FOR_BUILD = 3
};

uint32_t sqe_spatial_partition_next_written(const sqecs_world *world, const sqe_component *index,
                                            const sqe_spatial_partition *partition, uint32_t from)
{
    uint64_t since = partition->caught_up;
    uint32_t next = sqe_table_next_changed(&world->entities->disabled->rows, from, since);
    uint32_t changed = sqe_table_next_changed(&world->entities->generations, from, since);
    next = SQE_MIN(next, changed);
    for (size_t i = 0; i < index->parts.count; i++) {
        changed = sqe_table_next_changed(&index->parts.items[i].component->rows, from, since);
        next = SQE_MIN(next, changed);
    }
    for (size_t i = 0; i < SQE_COUNT_OF(partition->pinned_pages); i++)
        if (partition->pinned_pages[i] >= from)
            next = SQE_MIN(next, partition->pinned_pages[i]);
    return next;
}

static bool was_written(const sqe_table *table, uint32_t number, uint64_t since)
{
    const sqe_entry *entry = sqe_table_entry(table, number);
    return entry && entry->stamp >= since;
}

/* Whether the page's members have changed, or may have moved, since the partition caught up. */
static bool is_stale(const sqecs_world *world, const sqe_component *index,
                     const sqe_spatial_partition *partition, uint32_t number)
{
    const sqe_spatial_definition *definition = sqe_spatial_definition_of(index);
    uint64_t since = partition->caught_up;
    sqe_mask slots;
    sqe_spatial_partition_slots(world, index, partition, number, &slots);
    if (!sqe_mask_equals(&slots, sqe_table_mask(&partition->places, number)))
        return true;
    return sqe_mask_count(&slots) > 0 &&
           (number == partition->pinned_pages[0] || number == partition->pinned_pages[1] ||
            was_written(&world->entities->generations, number, since) ||
            was_written(&definition->position->rows, number, since) ||
            (definition->body && was_written(&definition->body->rows, number, since)));
}

uint32_t sqe_spatial_partition_next_stale(const sqecs_world *world, const sqe_component *index,
                                          const sqe_spatial_partition *partition, uint32_t from)
{
    uint32_t number = sqe_spatial_partition_next_written(world, index, partition, from);
    while (number < SQE_PAGE_LIMIT && !is_stale(world, index, partition, number))
        number = sqe_spatial_partition_next_written(world, index, partition, number + 1);
    return number;
}

bool sqe_much_has_moved(const sqecs_world *world, const sqe_spatial_definition *definition,
                        const sqe_forest *forest)
{
    size_t count = forest->bodies.count;
    if (count <= PARTITION_SAMPLES)
        return true;
    uint32_t moved = 0;
    for (size_t i = 0; i < PARTITION_SAMPLES; i++) {
        const sqe_body *body = &forest->bodies.items[i * count / PARTITION_SAMPLES];
        moved += body->entity && !sqe_body_is_current(world, definition, body);
    }
    return moved >= MOVED_SAMPLES_FOR_BUILD;
}
