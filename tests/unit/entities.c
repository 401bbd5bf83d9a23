/* Ids, names, parents, references and copies. */
#include "fixture.h"

FIXTURE_SUITE(entities);

#define ID(generation, index) ((sqecs_entity)(generation) << 32 | (index))

Test(entities, ids_count_from_one_and_a_dead_one_never_comes_back)
{
    cr_assert_eq(spawn_plain(), 1);
    cr_assert_eq(spawn_placed(5), 2);
    cr_assert_eq(spawn_plain(), 3);
    MUST(sqecs_destroy(fx.world, 2));
    MUST(sqecs_destroy(fx.world, 2));
    cr_assert_eq(spawn_placed(6), ID(1, 2));
    cr_assert_not(sqecs_alive(fx.world, 2));
    cr_assert_null(sqecs_get(fx.world, 2, fx.position));
    REFUSED(sqecs_set(fx.world, 2, fx.position, NULL), SQECS_CONSTRAINT, "entity 2 is not alive");
    MUST(sqecs_remove(fx.world, 2, fx.position));
    cr_assert_eq(x_of(ID(1, 2)), 6);
    cr_assert_eq(sqecs_world_entities(fx.world), 3);
}

Test(entities, a_chosen_id_must_be_free_and_costs_little)
{
    size_t before = sqecs_world_bytes(fx.world);
    MUST(sqecs_spawn_at(fx.world, 4000000000U));
    MUST(sqecs_add(fx.world, 4000000000U, fx.position, NULL));
    cr_assert_lt(sqecs_world_bytes(fx.world) - before, 32768);
    REFUSED(sqecs_spawn_at(fx.world, 4000000000U), SQECS_CONSTRAINT, "exists already");
    REFUSED(sqecs_spawn_at(fx.world, ID(1, 4000000000U)), SQECS_CONSTRAINT, "same index");
    REFUSED(sqecs_spawn_at(fx.world, 0), SQECS_CONSTRAINT, "no valid id");
    REFUSED(sqecs_spawn_at(fx.world, ID(1 << 21, 1)), SQECS_CONSTRAINT, "no valid id");
    MUST(sqecs_spawn_at(fx.world, 2));
    cr_assert_eq(spawn_plain(), 1);
    cr_assert_eq(spawn_plain(), 3);
    MUST(sqecs_destroy(fx.world, 2));
    REFUSED(sqecs_spawn_at(fx.world, 2), SQECS_CONSTRAINT, "never comes back");
}

Test(entities, a_slot_whose_generations_ran_out_is_retired)
{
    MUST(sqecs_spawn_at(fx.world, ID((1 << 21) - 1, 1)));
    MUST(sqecs_destroy(fx.world, ID((1 << 21) - 1, 1)));
    cr_assert_eq(spawn_plain(), 2);
    sqecs_entity *more = spawn_crowd(0, 2);
    cr_assert(more[0] == 3 && more[1] == 4);
    free(more);
}

Test(entities, a_batch_gets_the_ids_that_single_spawns_would)
{
    sqecs_entity *first = spawn_crowd(fx.mover, 3000);
    for (size_t i = 0; i < 3000; i += 7)
        MUST(sqecs_destroy(fx.world, first[i]));
    MUST(sqecs_begin(fx.world));
    sqecs_entity *batch = spawn_crowd(fx.mover, 2000);
    uint64_t hash = state_hash();
    MUST(sqecs_rollback(fx.world));
    for (size_t i = 0; i < 2000; i++) {
        sqecs_entity single = 0;
        MUST(sqecs_spawn_many(fx.world, fx.mover, 1, &single));
        cr_assert_eq(single, batch[i]);
    }
    cr_assert_eq(state_hash(), hash);
    free(first);
    free(batch);
}

Test(entities, a_template_has_pages_of_its_own_and_gives_its_values)
{
    sqecs_entity *movers = spawn_crowd(fx.mover, 2);
    cr_assert(movers[0] == 1024 && movers[1] == 1025);
    cr_assert_eq(spawn_plain(), 1);
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, 1025, fx.velocity))->z, 3);
    REFUSED(sqecs_add(fx.world, 1, fx.mover, NULL), SQECS_INVALID, "mover is a template");
    REFUSED(sqecs_spawn_many(fx.world, fx.position, 1, NULL), SQECS_INVALID, "template is needed");

    sqecs_component ship = 0;
    sqecs_template_part parts[] = {{fx.mover, NULL}, {fx.health, &(int64_t){7}}};
    sqecs_template_desc desc = {.name = "ship", .parts = parts, .part_count = 2};
    MUST(sqecs_template_define(fx.world, &desc, &ship));
    MUST(sqecs_spawn_many(fx.world, ship, 1, movers));
    cr_assert_eq(integer_of(movers[0], fx.health), 7);
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, movers[0], fx.velocity))->y, 2);
    cr_assert_eq(sqecs_component_rows(fx.world, fx.mover), 3);
    desc.part_count = 1;
    REFUSED(sqecs_template_define(fx.world, &desc, NULL), SQECS_INVALID, "other components");
    free(movers);
}

Test(entities, names_are_unique_and_go_with_their_entity)
{
    sqecs_entity first = spawn_plain();
    sqecs_entity second = spawn_plain();
    MUST(sqecs_set_name(fx.world, first, "it's \"Żółw\""));
    cr_assert_eq(sqecs_named(fx.world, "it's \"Żółw\""), first);
    REFUSED(sqecs_set_name(fx.world, second, sqecs_name(fx.world, first)), SQECS_CONSTRAINT,
            "Żółw");
    MUST(sqecs_set_name(fx.world, first, "hero"));
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_destroy(fx.world, first));
    cr_assert_eq(sqecs_named(fx.world, "hero"), 0);
    MUST(sqecs_set_name(fx.world, second, "hero"));
    MUST(sqecs_rollback(fx.world));
    cr_assert_eq(sqecs_named(fx.world, "hero"), first);
    MUST(sqecs_set_name(fx.world, first, NULL));
    cr_assert_null(sqecs_name(fx.world, first));
}

Test(entities, descendants_die_with_their_parent_unless_they_moved)
{
    free(spawn_crowd(0, 5));
    MUST(sqecs_set_parent(fx.world, 1, 3));
    MUST(sqecs_set_parent(fx.world, 2, 1));
    MUST(sqecs_set_parent(fx.world, 4, 3));
    REFUSED(sqecs_set_parent(fx.world, 3, 2), SQECS_CONSTRAINT, "cycle");
    REFUSED(sqecs_set_parent(fx.world, 5, 5), SQECS_CONSTRAINT, "cycle");
    REFUSED(sqecs_set_parent(fx.world, 5, 99), SQECS_CONSTRAINT, "99 is not alive");
    id_list list = {0};
    MUST(sqecs_each_in_tree(fx.world, 3, list_entity, &list));
    EXPECT_IDS(&list, 3, 1, 4, 2);
    MUST(sqecs_set_parent(fx.world, 4, 5));
    MUST(sqecs_destroy(fx.world, 3));
    MUST(sqecs_each_in_tree(fx.world, 0, list_entity, &list));
    EXPECT_IDS(&list, 5, 4);
    cr_assert_eq(sqecs_parent(fx.world, 4), 5);
}

Test(entities, a_deep_chain_needs_no_recursion)
{
    enum {
        DEPTH = 100000
    };
    free(spawn_crowd(0, DEPTH));
    size_t failures = 0;
    for (sqecs_entity child = 2; child <= DEPTH; child++)
        failures += sqecs_set_parent(fx.world, child, child - 1) != SQECS_OK;
    cr_assert_eq(failures, 0);
    sqecs_entity copy = 0;
    MUST(sqecs_clone(fx.world, 1, &copy));
    MUST(sqecs_destroy(fx.world, 1));
    cr_assert_eq(sqecs_world_entities(fx.world), DEPTH);
}

Test(entities, references_become_null_or_cascade)
{
    free(spawn_crowd(0, 4));
    MUST(sqecs_add(fx.world, 2, fx.owner, &(sqecs_entity){1}));
    MUST(sqecs_add(fx.world, 1, fx.owner, &(sqecs_entity){2}));
    MUST(sqecs_add(fx.world, 3, fx.target, &(sqecs_entity){2}));
    REFUSED(sqecs_add(fx.world, 4, fx.target, &(sqecs_entity){9}), SQECS_CONSTRAINT,
            "target.id of entity 4");
    MUST(sqecs_destroy(fx.world, 1));
    cr_assert_not(sqecs_alive(fx.world, 2));
    cr_assert_eq(integer_of(3, fx.target), 0);
}

Test(entities, references_written_through_a_pointer_are_followed_too)
{
    free(spawn_crowd(0, 3));
    MUST(sqecs_add(fx.world, 1, fx.target, NULL));
    *(sqecs_entity *)sqecs_get_mut(fx.world, 1, fx.target) = 2;
    id_list list = {0};
    MUST(sqecs_each_equal(fx.world, fx.target, "ID", &(sqecs_entity){2}, list_entity, &list));
    EXPECT_IDS(&list, 1);
    *(sqecs_entity *)sqecs_get_mut(fx.world, 1, fx.target) = 3;
    MUST(sqecs_destroy(fx.world, 3));
    cr_assert_eq(integer_of(1, fx.target), 0);
    *(sqecs_entity *)sqecs_get_mut(fx.world, 1, fx.target) = 3;
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert_eq(integer_of(1, fx.target), 0);
}

Test(entities, a_clone_redirects_only_the_references_inside_it)
{
    sqecs_entity tank = spawn_placed(4);
    sqecs_entity turret = spawn_plain();
    sqecs_entity enemy = spawn_plain();
    MUST(sqecs_set_name(fx.world, tank, "tank"));
    MUST(sqecs_set_parent(fx.world, turret, tank));
    MUST(sqecs_add(fx.world, tank, fx.target, &turret));
    MUST(sqecs_add(fx.world, turret, fx.target, &enemy));
    sqecs_entity copy = 0;
    MUST(sqecs_clone(fx.world, tank, &copy));
    sqecs_entity copied_turret = (sqecs_entity)integer_of(copy, fx.target);
    cr_assert_eq(copied_turret, 5);
    cr_assert_eq(sqecs_parent(fx.world, copied_turret), copy);
    cr_assert_eq(integer_of(copied_turret, fx.target), (int64_t)enemy);
    cr_assert_eq(x_of(copy), 4);
    cr_assert_null(sqecs_name(fx.world, copy));
}

Test(entities, batches_are_all_or_nothing)
{
    free(spawn_crowd(0, 3));
    vec3 values[] = {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}};
    REFUSED(sqecs_add_many(fx.world, 3, (sqecs_entity[]){1, 2, 1}, fx.position, values),
            SQECS_CONSTRAINT, "already");
    cr_assert_eq(sqecs_component_rows(fx.world, fx.position), 0);
    MUST(sqecs_add_many(fx.world, 3, (sqecs_entity[]){3, 1, 2}, fx.position, values));
    cr_assert(x_of(3) == 1 && x_of(1) == 2 && x_of(2) == 3);
    MUST(sqecs_destroy_many(fx.world, 4, (sqecs_entity[]){1, 3, 1, 77}));
    cr_assert_eq(sqecs_world_entities(fx.world), 1);
}

Test(entities, a_destroy_takes_every_one_of_many_components)
{
    sqecs_entity *pair = spawn_crowd(0, 2);
    sqecs_component tables[100];
    for (int i = 0; i < 100; i++) {
        char name[] = {(char)('a' + i / 10), (char)('a' + i % 10), 0};
        tables[i] = define_scalar((sqecs_component_desc){.name = name}, "n", SQECS_INT64, 0);
        MUST(sqecs_add_many(fx.world, 2, pair, tables[i], (int64_t[]){-i, i}));
    }
    MUST(sqecs_destroy(fx.world, pair[0]));
    for (int i = 0; i < 100; i++)
        cr_assert(sqecs_component_rows(fx.world, tables[i]) == 1 &&
                  integer_of(pair[1], tables[i]) == i);
    free(pair);
}

Test(entities, a_dead_id_that_a_rollback_brings_back_is_cleared_again)
{
    sqecs_entity holder = spawn_plain();
    MUST(sqecs_add(fx.world, holder, fx.target, NULL));
    *(sqecs_entity *)sqecs_get_mut(fx.world, holder, fx.target) = 77;
    MUST(sqecs_begin(fx.world));
    for (int round = 0; round < 2; round++) {
        MUST(sqecs_begin(fx.world));
        MUST(sqecs_tick(fx.world, 1, 1));
        cr_assert_eq(integer_of(holder, fx.target), 0);
        MUST(sqecs_rollback(fx.world));
    }
    MUST(sqecs_set(fx.world, holder, fx.target, &holder));
    MUST(sqecs_tick(fx.world, 1, 1));
    MUST(sqecs_rollback(fx.world));
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert_eq(integer_of(holder, fx.target), 0);
}
