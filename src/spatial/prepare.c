/* Getting the partitions that a system may see ready for its searches. */
#include "spatial/partition.h"
#include "world/running.h"

sqecs_status sqe_spatial_prepare_trees(sqecs_world *world, sqe_component *index, uint32_t visible)
{
    sqe_spatial_partition *partitions = ((sqe_spatial *)index->attachment)->partitions;
    for (sqe_spatial_partition *partition = partitions; partition < partitions + visible;
         partition++) {
        if (partition->has_trees && sqe_spatial_partition_is_current(world, index, partition))
            continue;
        SQE_TRY(sqe_spatial_partition_catch_up(world, index, partition));
        SQE_TRY(sqe_spatial_partition_build_trees(world, partition));
    }
    return SQECS_OK;
}

/* Only the enabled members have a grid. */
sqecs_status sqe_spatial_prepare_partitions(sqecs_world *world, sqe_component *index,
                                            uint32_t visible, sqe_search_kind kind)
{
    sqe_spatial *spatial = index->attachment;
    SQE_TRY(visible > 1 || !sqe_search_uses_grid(kind)
                ? sqe_spatial_prepare_trees(world, index, visible)
                : sqe_spatial_partition_catch_up(world, index, spatial->partitions));
    return sqe_spatial_is_worth_building(spatial, kind)
               ? sqe_spatial_partition_build_missing(world, index, spatial->partitions)
               : SQECS_OK;
}

sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index, sqe_search_kind kind)
{
    return sqe_spatial_prepare_partitions(world, index, sqe_visible_partitions(world), kind);
}

bool sqe_spatial_needs_rebuild(const sqe_component *index, sqe_search_kind kind)
{
    return sqe_spatial_is_worth_building(index->attachment, kind);
}

/* Unlike sqe_visible_partitions, this stays the same while a system runs. */
static uint32_t count_partitions_to_freeze(const sqecs_world *world)
{
    return world->running->hides_disabled ? 1 : 2;
}

sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index)
{
    sqe_spatial *spatial = index->attachment;
    for (uint32_t i = 0; i < count_partitions_to_freeze(world); i++)
        SQE_TRY(sqe_spatial_partition_catch_up(world, index, &spatial->partitions[i]));
    return SQECS_OK;
}

void sqe_spatial_freeze(const sqecs_world *world, sqe_component *index)
{
    for (uint32_t i = 0; i < count_partitions_to_freeze(world); i++)
        ((sqe_spatial *)index->attachment)->partitions[i].freezes++;
}

void sqe_spatial_thaw(const sqecs_world *world, sqe_component *index)
{
    for (uint32_t i = 0; i < count_partitions_to_freeze(world); i++)
        ((sqe_spatial *)index->attachment)->partitions[i].freezes--;
}
