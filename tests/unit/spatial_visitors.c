/* What a search passes to its callback, and how the callback's failures are reported. */
#include "fixture.h"

FIXTURE_SUITE(spatial_visitors);

static sqecs_component index_two_touching_points(void)
{
    sqecs_component index = 0;
    sqecs_spatial_desc desc = {.name = "places", .position = fx.position, .axes = {"x", "y"}};
    MUST(sqecs_spatial_define(fx.world, &desc, &index));
    spawn_placed(0);
    spawn_placed(0);
    return index;
}

static sqecs_status refuse_neighbours(sqecs_world *world, size_t count,
                                      const sqecs_neighbour *found, void *message)
{
    (void)count;
    (void)found;
    return message ? sqecs_fail(world, message) : SQECS_IO;
}

static sqecs_status list_pairs(sqecs_world *world, size_t count, const sqecs_overlap *found,
                               void *list)
{
    for (size_t i = 0; list && i < count; i++)
        list_entity(world, found[i].a * 10 + found[i].b, list);
    return list ? SQECS_OK : SQECS_LIMIT;
}

Test(spatial_visitors, a_failure_has_a_message_of_its_own)
{
    sqecs_component index = index_two_touching_points();
    const double origin[] = {0, 0};
    REFUSED(sqecs_within(fx.world, index, 1, origin, refuse_neighbours, "too close"), SQECS_FAILED,
            "too close");
    REFUSED(sqecs_nearest(fx.world, index, 1, origin, refuse_neighbours, NULL), SQECS_IO,
            "returned status 7");
    REFUSED(sqecs_overlaps(fx.world, index, 0, list_pairs, NULL), SQECS_LIMIT, "returned status 6");
    REFUSED(sqecs_within(fx.world, index, 1, origin, refuse_neighbours, NULL), SQECS_IO,
            "returned status 7");
}

Test(spatial_visitors, an_index_paired_with_itself_gives_both_ways)
{
    sqecs_component index = index_two_touching_points();
    id_list pairs = {0};
    MUST(sqecs_overlaps(fx.world, index, 0, list_pairs, &pairs));
    EXPECT_IDS(&pairs, 12);
    MUST(sqecs_overlaps(fx.world, index, index, list_pairs, &pairs));
    EXPECT_IDS(&pairs, 12, 21);
}
