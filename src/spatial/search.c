/* Running a search of any kind. */
#include "spatial/search.h"

enum {
    RESULTS_GROWTH = 8 /* a search that runs out of room starts again, so room grows fast */
};

sqecs_status sqe_search_check_coordinates(sqe_error *error, const sqe_component *index,
                                          sqe_search_kind kind, size_t count)
{
    size_t axes = sqe_spatial_definition_of(index)->dimensions;
    if (count == axes * sqe_search_point_count(kind))
        return SQECS_OK;
    if (sqe_search_point_count(kind) == 1)
        return SQE_FAIL(error, SQECS_INVALID, "%s has %zu axes, but the point has %zu coordinates",
                        index->name, axes, count);
    return SQE_FAIL(error, SQECS_INVALID,
                    "%s has %zu axes, so the two points need %zu coordinates, but have %zu",
                    index->name, axes, 2 * axes, count);
}

SQE_INLINE sqe_search_outcome try_search(const sqe_search_attempt *attempt)
{
    const sqe_search *search = attempt->search;
    attempt->found->count = 0;
    if (search->kind == SQE_SEARCH_BOX)
        return sqe_search_box(attempt);
    if (!(search->radius >= 0) || !sqe_point_is_finite(search->point))
        return SQE_SEARCH_DONE;
    if (search->kind == SQE_SEARCH_RAY)
        return sqe_point_is_finite(search->end) ? sqe_search_ray(attempt) : SQE_SEARCH_DONE;
    return search->kind == SQE_SEARCH_TOUCHING ? sqe_search_touching(attempt)
                                               : sqe_search_neighbours(attempt);
}

sqe_search_outcome sqe_search_try(const sqe_search_attempt *attempt)
{
    return try_search(attempt);
}

sqecs_status sqe_search_results_grow(sqe_memory *memory, sqe_search_results *results)
{
    sqe_neighbours larger = {0};
    if (!SQE_RESERVE(memory, &larger, RESULTS_GROWTH * results->found.capacity))
        return SQECS_NOMEM;
    sqe_search_results_free(memory, results);
    results->found = larger;
    return SQECS_OK;
}

bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_search *search, sqe_neighbours *found)
{
    sqe_search_attempt attempt = {world, index->attachment, sqe_visible_partitions(world),
                                  .search = search, .found = found};
    return try_search(&attempt) == SQE_SEARCH_DONE;
}

/* Whether preparing would do nothing, in the case that a loop of searches meets. */
SQE_INLINE bool is_prepared_for_neighbours(const sqe_search_attempt *attempt,
                                           const sqe_component *index)
{
    sqe_search_kind kind = attempt->search->kind;
    return sqe_search_uses_grid(kind) && attempt->visible == 1 &&
           !sqe_spatial_is_worth_building(attempt->spatial, kind) &&
           sqe_spatial_partition_is_current(attempt->world, index, attempt->spatial->partitions);
}

sqecs_status sqe_spatial_find(sqecs_world *world, sqe_component *index, const sqe_search *search,
                              sqe_search_results *results)
{
    sqe_search_attempt attempt = {world, index->attachment, sqe_visible_partitions(world),
                                  .search = search, .found = &results->found};
    if (!is_prepared_for_neighbours(&attempt, index))
        SQE_TRY(sqe_spatial_prepare_partitions(world, index, attempt.visible, search->kind));
    while (try_search(&attempt) != SQE_SEARCH_DONE)
        SQE_TRY(sqe_search_results_grow(&world->memory, results));
    return SQECS_OK;
}

size_t sqe_spatial_search_batch(const sqecs_world *world, const sqe_component *index,
                                const sqe_ball *balls, size_t count, sqe_ball_matches *matches)
{
    const sqe_spatial *spatial = index->attachment;
    const sqe_hash_grid *grid = sqe_visible_grid(spatial, sqe_visible_partitions(world));
    if (!grid)
        return 0;
    sqe_ball wrapped[SQE_MAX_BATCH_BALLS];
    if (spatial->definition.wraps) {
        balls = memcpy(wrapped, balls, count * sizeof *balls);
        for (size_t i = 0; i < count; i++)
            sqe_wrap_point(wrapped[i].centre, sqe_metric_of(&spatial->definition));
    }
    return sqe_hash_grid_search(grid, balls, count, matches);
}
