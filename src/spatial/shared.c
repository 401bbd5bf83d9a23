#include "spatial/shared.h"

#include "jobs/jobs.h"
#include "spatial/search.h"

/* Catches up and freezes the visible partitions that no callback has searched yet. */
static sqecs_status share_partitions(sqe_parallel_searcher searcher, sqe_component *index,
                                     uint32_t visible)
{
    sqe_spatial *spatial = index->attachment;
    for (uint32_t i = spatial->shared_partitions; i < visible; i++) {
        SQE_TRY(sqe_spatial_partition_catch_up(searcher.world, index, &spatial->partitions[i]));
        spatial->partitions[i].freezes++;
        if (i == 0) {
            spatial->next_shared = searcher.shared->first;
            searcher.shared->first = spatial;
        }
        spatial->shared_partitions = i + 1;
    }
    return SQECS_OK;
}

void sqe_shared_indexes_release(sqe_shared_indexes *shared)
{
    for (sqe_spatial *spatial = shared->first; spatial; spatial = spatial->next_shared) {
        for (uint32_t i = 0; i < spatial->shared_partitions; i++)
            spatial->partitions[i].freezes--;
        spatial->shared_partitions = 0;
    }
    shared->first = NULL;
}

/* Passes the message of a failure to the guest, and releases the job's lock. */
static sqecs_status unlock_with_status(sqe_parallel_searcher searcher, sqecs_status status)
{
    if (status != SQECS_OK)
        sqe_error_set(&searcher.guest->error, "%s", searcher.world->error.message);
    sqe_jobs_unlock(searcher.world);
    return status;
}

static sqecs_status prepare_under_lock(sqe_parallel_searcher searcher, sqe_component *index,
                                       uint32_t visible, sqe_search_kind kind)
{
    sqe_jobs_lock(searcher.world);
    sqecs_status status = share_partitions(searcher, index, visible);
    if (status == SQECS_OK)
        status = sqe_spatial_prepare_partitions(searcher.world, index, visible, kind);
    return unlock_with_status(searcher, status);
}

sqecs_status sqe_spatial_find_in_parallel(sqe_parallel_searcher searcher, sqe_component *index,
                                          const sqe_search *search, sqe_search_results *results)
{
    sqecs_world *world = searcher.world;
    sqe_spatial *spatial = index->attachment;
    uint32_t visible = sqe_visible_partitions(searcher.guest);
    if (spatial->shared_partitions < visible ||
        sqe_spatial_is_worth_building(spatial, search->kind))
        SQE_TRY(prepare_under_lock(searcher, index, visible, search->kind));
    sqe_search_attempt attempt = {world, spatial, visible, true, search, &results->found};
    for (sqe_search_outcome outcome; (outcome = sqe_search_try(&attempt)) != SQE_SEARCH_DONE;) {
        sqe_jobs_lock(world);
        SQE_TRY(
            unlock_with_status(searcher, outcome == SQE_SEARCH_NEEDS_TREES
                                             ? sqe_spatial_prepare_trees(world, index, visible)
                                             : sqe_search_results_grow(&world->memory, results)));
    }
    return SQECS_OK;
}

sqecs_status sqe_spatial_overlaps_in_parallel(sqe_parallel_searcher searcher, sqe_component *index,
                                              sqe_component *other, sqe_overlaps *found)
{
    uint32_t visible = sqe_visible_partitions(searcher.guest);
    sqe_jobs_lock(searcher.world);
    sqecs_status status = share_partitions(searcher, index, visible);
    if (status == SQECS_OK && other)
        status = share_partitions(searcher, other, visible);
    if (status == SQECS_OK)
        status = sqe_spatial_overlaps_in(searcher.world, index, other, visible, found);
    return unlock_with_status(searcher, status);
}
