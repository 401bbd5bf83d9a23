/* Checkpoints and rewinding. */
#include "history_game.h"

#include <stdio.h>

TestSuite(history_rewind, .timeout = 120);

Test(history_rewind, a_rewound_world_goes_on_as_it_did_the_first_time)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        game *g = game_create(seed);
        game_play(g, 60);
        GAME_OK(g, sqecs_checkpoint(g->world, "then"));
        uint64_t dice = g->dice;
        uint64_t then[] = {game_hash(g), game_observe(g)};
        game_play(g, 80);
        uint64_t later[] = {game_hash(g), game_observe(g)};
        for (int round = 0; round < 2; round++) {
            GAME_OK(g, sqecs_rewind(g->world, "THEN"));
            GAME_OK(g, sqecs_check(g->world));
            cr_assert(game_hash(g) == then[0] && game_observe(g) == then[1]);
            g->dice = dice;
            game_play(g, 80);
            cr_assert(game_hash(g) == later[0] && game_observe(g) == later[1]);
        }
        game_destroy(g);
    }
}

Test(history_rewind, checkpoints_are_visited_in_any_order_and_forgotten_one_by_one)
{
    game *g = game_create(20);
    uint64_t observed[10];
    char name[2] = "";
    for (int i = 0; i < 10; i++) {
        game_play(g, 15);
        name[0] = (char)('a' + i);
        GAME_OK(g, sqecs_checkpoint(g->world, name));
        observed[i] = game_observe(g);
    }
    for (int i = 0; i < 10; i++) {
        name[0] = (char)('a' + i * 3 % 10);
        GAME_OK(g, sqecs_rewind(g->world, name));
        cr_assert(game_observe(g) == observed[i * 3 % 10]);
        game_play(g, 10);
        GAME_OK(g, sqecs_forget(g->world, name));
        GAME_REFUSES(g, sqecs_rewind(g->world, name), "no such checkpoint");
    }
    GAME_REFUSES(g, sqecs_checkpoint(g->world, ""), "needs a name");
    GAME_REFUSES(g, sqecs_forget(g->world, NULL), "needs a name");
    game_destroy(g);
}

Test(history_rewind, a_checkpoint_shares_pages_and_a_new_one_frees_the_old)
{
    game *g = game_create(21);
    GAME_OK(g, sqecs_spawn_many(g->world, g->rock, 200000, NULL));
    size_t bytes = sqecs_world_bytes(g->world);
    for (int i = 0; i < 100; i++) {
        GAME_OK(g, sqecs_checkpoint(g->world, "ring"));
        GAME_OK(g, sqecs_set(g->world, 1024 * (sqecs_entity)(i + 1), g->spot, &(game_spot){9, 9}));
    }
    cr_assert(sqecs_world_bytes(g->world) < bytes + bytes / 20);
    game_destroy(g);
}

Test(history_rewind, a_rewind_is_rolled_back_and_a_checkpoint_is_not)
{
    game *g = game_create(22);
    game_play(g, 40);
    GAME_OK(g, sqecs_checkpoint(g->world, "early"));
    game_play(g, 40);
    uint64_t before = game_observe(g);
    GAME_OK(g, sqecs_begin(g->world));
    GAME_OK(g, sqecs_rewind(g->world, "early"));
    game_play(g, 40);
    sqecs_component brief = game_define(g, "brief", SQECS_KIND_COMPONENT, "v", SQECS_INT64);
    GAME_OK(g, sqecs_add(g->world, game_add_unit(g, 1), brief, NULL));
    GAME_OK(g, sqecs_checkpoint(g->world, "inside"));
    uint64_t inside = game_observe(g);
    GAME_OK(g, sqecs_rollback(g->world));
    cr_assert(game_observe(g) == before);
    GAME_OK(g, sqecs_check(g->world));
    GAME_OK(g, sqecs_rewind(g->world, "inside"));
    cr_assert(game_observe(g) == inside);
    cr_assert(sqecs_component_find(g->world, "brief") == 0);
    game_destroy(g);
}

Test(history_rewind, tables_keep_todays_definitions)
{
    game *g = game_create(23);
    sqecs_world *world = g->world;
    sqecs_entity hero = game_add_unit(g, 1);
    sqecs_component gold = game_define(g, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT64);
    sqecs_component age = game_define(g, "age", SQECS_KIND_COMPONENT, "years", SQECS_INT64);
    GAME_OK(g, sqecs_add(world, hero, gold, &(int64_t){300}));
    GAME_OK(g, sqecs_add(world, hero, age, &(int64_t){40}));
    GAME_OK(g, sqecs_spawn_many(world, g->rock, 2, NULL));
    GAME_OK(g, sqecs_checkpoint(world, "then"));

    GAME_OK(g, sqecs_component_drop(world, g->rock));
    GAME_OK(g, sqecs_component_rename(world, age, "years"));
    GAME_OK(g, sqecs_remove(world, hero, age));
    sqecs_component new_age = game_define(g, "age", SQECS_KIND_COMPONENT, "years", SQECS_INT64);
    sqecs_component mode = game_define(g, "mode", SQECS_KIND_SINGLETON, "v", SQECS_INT64);
    GAME_OK(g, sqecs_add(world, hero, new_age, NULL));
    GAME_OK(g, sqecs_set(world, 0, mode, &(int64_t){2}));
    GAME_OK(g, sqecs_component_drop(world, gold));
    gold = game_define(g, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT8);
    uint64_t hash = game_hash(g);
    GAME_REFUSES(g, sqecs_rewind(world, "then"), "gold.coins of entity 1: cannot store 300");
    cr_assert(game_hash(g) == hash);

    GAME_OK(g, sqecs_component_drop(world, gold));
    gold = game_define(g, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_FLOAT64);
    GAME_OK(g, sqecs_rewind(world, "then"));
    cr_assert(*(const double *)sqecs_get(world, hero, gold) == 300);
    cr_assert(*(const int64_t *)sqecs_get(world, hero, age) == 40);
    cr_assert(*(const int64_t *)sqecs_get(world, 0, mode) == 0);
    cr_assert(sqecs_component_rows(world, new_age) == 0);
    cr_assert(sqecs_component_rows(world, g->spot) == 2);
    game_destroy(g);
}

typedef struct diary {
    char text[64];
    sqecs_status rewound;
} diary;

static void write_diary(diary *log, char what, const void *row)
{
    size_t used = strlen(log->text);
    (void)snprintf(log->text + used, sizeof log->text - used, "%c%d", what,
                   (int)((const game_unit *)row)->hp);
}

static void diary_add(sqecs_world *world, sqecs_entity entity, const void *row, void *log)
{
    (void)entity;
    ((diary *)log)->rewound = sqecs_rewind(world, "then");
    write_diary(log, '+', row);
}

static void diary_set(sqecs_world *world, sqecs_entity entity, const void *row, void *log)
{
    (void)world;
    (void)entity;
    write_diary(log, '=', row);
}

static void diary_remove(sqecs_world *world, sqecs_entity entity, const void *row, void *log)
{
    (void)world;
    (void)entity;
    write_diary(log, '-', row);
}

Test(history_rewind, observers_hear_the_differences_and_cannot_rewind)
{
    game *g = game_create(24);
    sqecs_entity changed = game_add_unit(g, 1);
    sqecs_entity destroyed = game_add_unit(g, 2);
    game_add_unit(g, 3);
    GAME_OK(g, sqecs_checkpoint(g->world, "then"));
    GAME_OK(g, sqecs_set(g->world, changed, g->unit, &(game_unit){.hp = 7}));
    GAME_OK(g, sqecs_destroy(g->world, destroyed));
    game_add_unit(g, 4);
    diary log = {0};
    GAME_OK(g, sqecs_observe(g->world, &(sqecs_observer_desc){0, g->unit, diary_add, diary_set,
                                                              diary_remove, &log}));
    GAME_OK(g, sqecs_rewind(g->world, "then"));
    cr_assert_str_eq(log.text, "-4=1+2");
    cr_assert(log.rewound == SQECS_BUSY);
    game_destroy(g);
}

Test(history_rewind, a_failed_allocation_changes_nothing)
{
    game *g = game_create(25);
    game_play(g, 60);
    for (long allowed = 0;; allowed++) {
        g->allocations_left = allowed;
        sqecs_status status = sqecs_checkpoint(g->world, "then");
        g->allocations_left = -1;
        if (status == SQECS_OK)
            break;
        cr_assert(status == SQECS_NOMEM && sqecs_rewind(g->world, "then") == SQECS_NOT_FOUND);
    }
    uint64_t then = game_observe(g);
    game_play(g, 60);
    uint64_t now = game_hash(g);
    for (long allowed = 0;; allowed++) {
        g->allocations_left = allowed;
        sqecs_status status = sqecs_rewind(g->world, "then");
        g->allocations_left = -1;
        if (status == SQECS_OK)
            break;
        cr_assert(status == SQECS_NOMEM && game_hash(g) == now);
    }
    cr_assert(game_observe(g) == then);
    game_destroy(g);
}
