/* A world gives back the memory of a peak, without any change to its state. */
#include "fixture.h"

#include "store/store.h"

FIXTURE_SUITE(tidy);

enum {
    PEAK = 60000,
    SURVIVOR_ONE_IN = 200
};

static sqecs_status count_neighbours(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                                     void *total)
{
    (void)world;
    (void)found;
    *(size_t *)total += count;
    return SQECS_OK;
}

static size_t count_near(sqecs_component space, double x, double radius)
{
    size_t total = 0;
    MUST(sqecs_within(fx.world, space, radius, (double[]){x, 0}, count_neighbours, &total));
    return total;
}

static sqecs_status thin_out(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)columns;
    (void)context;
    const sqecs_entity *entities = sqecs_batch_entities(batch);
    for (size_t i = 0; i < count; i++)
        if (entities[i] % SURVIVOR_ONE_IN)
            MUST(sqecs_destroy(sqecs_batch_world(batch), entities[i]));
    return SQECS_OK;
}

static void destroy_all_but_a_few(void)
{
    MUST(sqecs_query(
        fx.world, &(sqecs_query_desc){.terms = {{fx.position, SQECS_READ}}, .callback = thin_out}));
}

Test(tidy, pages_indexes_and_queues_shrink_after_a_peak)
{
    sqecs_component space = 0;
    sqecs_spatial_desc desc = {.name = "space", .position = fx.position, .axes = {"x", "y"}};
    MUST(sqecs_spatial_define(fx.world, &desc, &space));
    for (int i = 1; i <= PEAK; i++) {
        sqecs_entity entity = spawn_placed((float)i);
        MUST(sqecs_add(fx.world, entity, fx.target, &entity));
        MUST(sqecs_add(fx.world, entity, fx.health, NULL));
    }
    MUST(sqecs_set(fx.world, 400, fx.label, NULL));
    MUST(sqecs_set_bytes(fx.world, 400, fx.label, "text", "kept", 4));
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert_eq(count_near(space, 400, 250), 501);
    size_t peak = fx.heap.bytes;
    destroy_all_but_a_few();
    MUST(sqecs_tick(fx.world, 1, 3 * SQE_TIDY_PERIOD));
    cr_assert_lt(fx.heap.bytes, peak / 12, "%zu bytes of %zu", fx.heap.bytes, peak);
    cr_assert_eq(count_near(space, 400, 250), 3);
    for (sqecs_entity entity = SURVIVOR_ONE_IN; entity <= PEAK; entity += SURVIVOR_ONE_IN)
        cr_assert(x_of(entity) == (float)entity &&
                  integer_of(entity, fx.target) == (int64_t)entity);
}

Test(tidy, shrinking_is_no_change_and_survives_rollbacks_and_failures)
{
    MUST(sqecs_spawn_many(fx.world, fx.mover, 5000, NULL));
    destroy_all_but_a_few();
    MUST(sqecs_checkpoint(fx.world, "sparse"));
    size_t large = sqecs_component_bytes(fx.world, fx.position);
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_tick(fx.world, 1, 2 * SQE_TIDY_PERIOD));
    cr_assert_lt(sqecs_component_bytes(fx.world, fx.position), large / 5);
    uint64_t hash = state_hash();
    MUST(sqecs_rollback(fx.world));
    for (int tick = 0; tick < 2 * SQE_TIDY_PERIOD; tick++) {
        MUST(sqecs_tick(fx.world, 1, 1));
        fx.heap.fail_at = fx.heap.allocations + 1;
    }
    fx.heap.fail_at = 0;
    cr_assert_eq(state_hash(), hash);
    MUST(sqecs_rewind(fx.world, "sparse"));
    MUST(sqecs_tick(fx.world, 1, 2 * SQE_TIDY_PERIOD));
    cr_assert_eq(state_hash(), hash);
    cr_assert_lt(sqecs_component_bytes(fx.world, fx.position), large / 5);
}
