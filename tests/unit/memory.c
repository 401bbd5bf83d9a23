/* What a world costs, and what happens when memory runs out. */
#include "fixture.h"

FIXTURE_SUITE(memory);

enum {
    MANY = 100000
};

Test(memory, a_row_costs_its_struct_and_two_bytes_and_an_entity_eight)
{
    size_t empty = fx.heap.bytes;
    size_t failures = 0;
    sqecs_entity entity = 0;
    for (size_t i = 0; i < MANY; i++) {
        failures += sqecs_spawn(fx.world, &entity) != SQECS_OK;
        failures += sqecs_destroy(fx.world, entity) != SQECS_OK;
        failures += sqecs_spawn(fx.world, &entity) != SQECS_OK;
    }
    size_t bare = fx.heap.bytes;
    cr_assert_leq(bare - empty, 8 * MANY);
    for (size_t i = 0; i < MANY; i++)
        failures += sqecs_add(fx.world, entity - i, fx.position, NULL) != SQECS_OK;
    cr_assert_eq(failures, 0);
    cr_assert_leq(fx.heap.bytes - bare, (sizeof(vec3) + 2) * MANY);
    cr_assert_geq(sqecs_component_bytes(fx.world, fx.position), sizeof(vec3) * MANY);
    cr_assert_eq(sqecs_world_bytes(fx.world), fx.heap.bytes);
}

Test(memory, a_batch_spawn_costs_no_more)
{
    size_t empty = fx.heap.bytes;
    MUST(sqecs_spawn_many(fx.world, fx.mover, MANY, NULL));
    cr_assert_leq(fx.heap.bytes - empty, 2 * (sizeof(vec3) + 2) * MANY);
}

Test(memory, spawning_and_destroying_stays_flat)
{
    size_t settled = 0;
    for (int round = 0; round < 200; round++) {
        sqecs_entity *crowd = spawn_crowd(fx.mover, 2000);
        MUST(sqecs_destroy_many(fx.world, 2000, crowd));
        free(crowd);
        settled = round == 10 ? fx.heap.bytes : settled;
    }
    cr_assert_leq(fx.heap.bytes, settled);
}

Test(memory, a_steady_tick_allocates_nothing)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 5000);
    for (size_t i = 0; i < 5000; i += 2)
        MUST(sqecs_remove(fx.world, crowd[i], fx.velocity));
    sqecs_system_desc move = {.name = "move",
                              .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                              .callback = add_vectors};
    MUST(sqecs_system_define(fx.world, &move));
    MUST(sqecs_tick(fx.world, 1, 3));
    size_t allocations = fx.heap.allocations;
    MUST(sqecs_tick(fx.world, 1, 10));
    cr_assert_eq(fx.heap.allocations, allocations);
    free(crowd);
}

Test(memory, max_bytes_refuses_and_changes_nothing)
{
    MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, 1 << 20));
    REFUSED(sqecs_spawn_many(fx.world, fx.mover, 1000000000, NULL), SQECS_NOMEM, "max_bytes");
    cr_assert_eq(sqecs_world_entities(fx.world), 0);
    MUST(sqecs_spawn_many(fx.world, fx.mover, 10000, NULL));
}

Test(memory, creating_a_world_survives_each_failed_allocation)
{
    test_heap heap = {0};
    sqecs_world_desc desc = {.allocator = test_allocator(&heap)};
    sqecs_world *world = NULL;
    for (heap.fail_at = 1; sqecs_world_create(&desc, &world) != SQECS_OK; heap.fail_at++) {
        cr_assert(!world && heap.bytes == 0);
        heap.allocations = 0;
    }
    cr_assert_gt(heap.fail_at, heap.allocations);
    sqecs_world_destroy(world);
    desc.allocator.release = NULL;
    cr_assert_eq(sqecs_world_create(&desc, &world), SQECS_INVALID);
}

/* An observer cannot fail, so the test notes when what it asks for was refused. */
static bool observer_was_refused;

static void count_in_score(sqecs_world *world, sqecs_entity entity, const void *row, void *context)
{
    (void)row;
    (void)context;
    observer_was_refused |= sqecs_set(world, 0, fx.score, &entity) != SQECS_OK;
}

static sqecs_status breed(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    sqecs_entity young[2];
    sqecs_status status = sqecs_spawn_many(fx.world, fx.mover, 2, young);
    for (size_t i = 0; i < count; i++)
        ((int64_t *)columns[0])[i]--;
    if (status == SQECS_OK)
        status = sqecs_set_parent(fx.world, young[0], sqecs_batch_entities(batch)[0]);
    if (status == SQECS_OK)
        status = sqecs_emit(fx.world, fx.hit, NULL);
    return status == SQECS_OK ? sqecs_destroy(fx.world, young[1]) : status;
}

static sqecs_status tick_with_undo(void)
{
    sqecs_status status = sqecs_begin(fx.world);
    if (status != SQECS_OK)
        return status;
    status = sqecs_tick(fx.world, 1, 3);
    MUST(sqecs_commit(fx.world));
    return status;
}

/* One call of a script that uses every part of the core. SQECS_NOT_FOUND after the last. */
static sqecs_status scripted_call(int step)
{
    sqecs_world *world = fx.world;
    sqecs_entity entity = 0;
    sqecs_template_part parts[] = {{fx.mover, NULL}, {fx.health, NULL}, {fx.label, NULL}};
    sqecs_spawn_part set[] = {{.component = fx.label}, {.component = fx.health}};
    sqecs_observer_desc observer = {.component = fx.health,
                                    .on_add = count_in_score,
                                    .on_set = count_in_score,
                                    .on_remove = count_in_score};
    sqecs_system_desc system = {
        .name = "breed",
        .terms = {{fx.health, SQECS_WRITE}, {fx.health, SQECS_PARENT}, {fx.hit, SQECS_READ}},
        .callback = breed};
    /* clang-format off */
    switch (step) {
    case 0: return sqecs_spawn(world, &entity);
    case 1: return sqecs_spawn_many(world, 0, 1500, NULL);
    case 2: return sqecs_spawn_at(world, (sqecs_entity)3 << 32 | 900000);
    case 3: return sqecs_template_define(world, &(sqecs_template_desc){0, "ship", parts, 3}, NULL);
    case 4: return sqecs_spawn_many(world, sqecs_component_find(world, "ship"), 1, NULL);
    case 5: return sqecs_observe(world, &observer);
    case 6: return sqecs_spawn_many(world, sqecs_component_find(world, "ship"), 5, NULL);
    case 7: return sqecs_add_many(world, 3, (sqecs_entity[]){1, 2, 1400}, fx.health, NULL);
    case 8: return sqecs_set_name(world, 1, "root");
    case 9: return sqecs_set_parent(world, 2, 1);
    case 10: return sqecs_add(world, 3, fx.owner, &(sqecs_entity){2});
    case 11: return sqecs_add(world, 4, fx.target, &(sqecs_entity){3});
    case 12: return sqecs_set_bytes(world, 2048, fx.label, "text", "flagship", 8);
    case 13: return sqecs_emit(world, fx.hit, NULL);
    case 14: return sqecs_system_define(world, &system);
    case 15: return sqecs_phase_define(world, &(sqecs_phase_desc){0, "update", 5, 0.5});
    case 16: return tick_with_undo();
    case 17: return sqecs_clone(world, 1, &entity);
    case 18: return sqecs_destroy(world, 1);
    case 19: return sqecs_destroy_many(world, 2, (sqecs_entity[]){2048, 7});
    case 20: return sqecs_remove(world, 1400, fx.health);
    case 21: return sqecs_component_rename(world, fx.target, "aim");
    case 22: return sqecs_component_drop(world, sqecs_component_find(world, "ship"));
    case 23: return sqecs_system_remove(world, "breed");
    case 24: return sqecs_spawn_with(world, set, 1, 1, &entity);
    case 25: return sqecs_spawn_with(world, set, 1, 2, NULL);
    case 26: return sqecs_spawn_with(world, set, 1, 1, NULL);
    case 27: return sqecs_spawn_with(world, set, 2, 3, NULL);
    default: return SQECS_NOT_FOUND;
    }
    /* clang-format on */
}

/* Runs the script with the nth allocation of its calls refused. A call that fails must change
 * nothing, and succeed when made again. False if the script makes fewer allocations. */
static bool run_script_failing_at(size_t n, uint64_t *hash)
{
    size_t made = 0;
    for (int step = 0;; step++) {
        uint64_t before = state_hash();
        size_t start = fx.heap.allocations;
        fx.heap.fail_at = n > made ? start + n - made : 0;
        sqecs_status status = scripted_call(step);
        fx.heap.fail_at = 0;
        made += fx.heap.allocations - start;
        if (status == SQECS_NOT_FOUND)
            break;
        if (status == SQECS_OK)
            continue;
        REFUSED(status, SQECS_NOMEM, "out of memory");
        cr_assert_eq(state_hash(), before, "step %d, allocation %zu", step, n);
        MUST(sqecs_check(fx.world));
        MUST(scripted_call(step));
    }
    *hash = state_hash();
    return made >= n;
}

Test(memory, each_failed_allocation_leaves_the_world_as_it_was)
{
    uint64_t expected = 0;
    run_script_failing_at(0, &expected);
    size_t n = 1;
    for (bool reached = true; reached; n++) {
        uint64_t hash = 0;
        fixture_close();
        fixture_open();
        observer_was_refused = false;
        reached = run_script_failing_at(n, &hash);
        cr_assert(hash == expected || observer_was_refused, "allocation %zu", n);
    }
    cr_assert_gt(n, 100);
}
