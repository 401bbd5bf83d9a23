/* Views, and copies between worlds. */
#include "history_game.h"

#include <pthread.h>

TestSuite(history_view, .timeout = 60);

typedef struct census {
    const sqecs_view *view;
    sqecs_component spot;
    double x;
    uint64_t ids;
} census;

static sqecs_status add_spots(size_t count, const sqecs_entity *entities, const void *rows,
                              void *context)
{
    census *total = context;
    for (size_t i = 0; i < count; i++) {
        total->x += ((const game_spot *)rows)[i].x;
        total->ids += entities[i];
    }
    return SQECS_OK;
}

static void *count_often(void *context)
{
    census *total = context;
    for (int i = 0; i < 200; i++)
        sqecs_view_each(total->view, total->spot, add_spots, total);
    return NULL;
}

Test(history_view, another_thread_reads_one_state_while_the_world_goes_on)
{
    game *g = game_create(1);
    GAME_OK(g, sqecs_spawn_many(g->world, g->rock, 3000, NULL));
    sqecs_view *view = NULL;
    GAME_OK(g, sqecs_view_open(g->world, NULL, &view));
    census total = {view, g->spot, 0, 0};
    pthread_t reader;
    cr_assert(pthread_create(&reader, NULL, count_often, &total) == 0);
    game_play(g, 100);
    cr_assert(pthread_join(reader, NULL) == 0);
    cr_assert(total.x == 200 * 3000 && total.ids == 200ULL * 3000 * (1024 + 4023) / 2);
    cr_assert(sqecs_view_tick(view) == 0 && sqecs_world_tick(g->world) > 0);
    sqecs_view_close(view);
    game_destroy(g);
}

Test(history_view, it_outlives_its_checkpoint_its_entities_and_its_tables)
{
    game *g = game_create(2);
    game *other = game_create(2);
    sqecs_entity hero = game_add_unit(g, 12);
    GAME_OK(g, sqecs_set_bytes(g->world, hero, g->unit, "note", "brave", 5));
    GAME_OK(g, sqecs_checkpoint(g->world, "then"));
    sqecs_view *view = NULL;
    GAME_REFUSES(g, sqecs_view_open(g->world, "never", &view), "no such checkpoint: never");
    GAME_OK(g, sqecs_view_open(g->world, "then", &view));
    GAME_OK(g, sqecs_forget(g->world, "then"));
    GAME_OK(g, sqecs_destroy(g->world, hero));
    sqecs_entity heir = game_add_unit(g, 1);
    GAME_OK(g, sqecs_component_drop(g->world, g->unit));

    const game_unit *unit = sqecs_view_get(view, hero, g->unit);
    cr_assert(unit->hp == 12 && strcmp(sqecs_blob_data(unit->note), "brave") == 0);
    cr_assert(sqecs_view_alive(view, hero) && !sqecs_view_alive(view, heir));
    cr_assert(sqecs_view_get(view, 0, g->score));
    cr_assert(!sqecs_view_get(view, heir, g->unit) && !sqecs_view_get(view, hero, other->unit));
    cr_assert(sqecs_view_each(view, other->spot, add_spots, NULL) == SQECS_INVALID);
    sqecs_view_close(view);
    game_destroy(g);
    game_destroy(other);
}

static sqecs_status keep_last(sqecs_world *world, sqecs_entity entity, void *last)
{
    (void)world;
    *(sqecs_entity *)last = entity;
    return SQECS_OK;
}

Test(history_view, a_copy_brings_descendants_and_redirects_references)
{
    game *from = game_create(3);
    game *to = game_create(3);
    sqecs_world *source = from->world;
    sqecs_entity outsider = game_add_unit(from, 1);
    sqecs_entity tank = game_add_unit(from, 2);
    sqecs_entity turret = 0;
    GAME_OK(from, sqecs_spawn_many(source, from->rock, 1, &turret));
    GAME_OK(from, sqecs_set_parent(source, tank, outsider));
    GAME_OK(from, sqecs_set_parent(source, turret, tank));
    GAME_OK(from, sqecs_set(source, tank, from->unit, &(game_unit){.hp = 2, .rival = outsider}));
    GAME_OK(from, sqecs_set(source, turret, from->unit, &(game_unit){.hp = 3, .rival = tank}));
    GAME_OK(from, sqecs_set_bytes(source, turret, from->unit, "note", "gun", 3));
    GAME_OK(from, sqecs_set_name(source, tank, "tank"));
    GAME_OK(from, sqecs_add(source, tank, from->sprite, NULL));
    GAME_OK(to, sqecs_spawn_many(to->world, 0, 5, NULL));

    sqecs_entity copy = 0;
    sqecs_entity child = 0;
    GAME_OK(to, sqecs_copy(to->world, source, tank, &copy));
    game_destroy(from);
    GAME_OK(to, sqecs_each_in_tree(to->world, copy, keep_last, &child));
    cr_assert(copy == 6 && child == 1024 && sqecs_parent(to->world, copy) == 0);
    cr_assert(game_unit_of(to, copy)->hp == 2 && game_unit_of(to, copy)->rival == 0);
    cr_assert(game_unit_of(to, child)->rival == copy && sqecs_get(to->world, child, to->rock));
    cr_assert_str_eq(sqecs_blob_data(game_unit_of(to, child)->note), "gun");
    cr_assert(!sqecs_name(to->world, copy) && !sqecs_get(to->world, copy, to->sprite));
    game_destroy(to);
}

Test(history_view, a_copy_that_would_lose_a_value_is_refused_whole)
{
    game *from = game_create(4);
    game *to = game_create(4);
    sqecs_entity hero = game_add_unit(from, 1);
    sqecs_component gold = game_define(from, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT64);
    GAME_OK(from, sqecs_add(from->world, hero, gold, &(int64_t){300}));
    uint64_t hash = game_hash(to);
    GAME_REFUSES(to, sqecs_copy(to->world, from->world, 99, NULL), "99");
    GAME_REFUSES(to, sqecs_copy(to->world, from->world, hero, NULL), "no such table: gold");
    gold = game_define(to, "gold", SQECS_KIND_COMPONENT, "purse", SQECS_INT64);
    GAME_REFUSES(to, sqecs_copy(to->world, from->world, hero, NULL), "gold has no field coins");
    GAME_OK(to, sqecs_component_drop(to->world, gold));
    gold = game_define(to, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT8);
    GAME_REFUSES(to, sqecs_copy(to->world, from->world, hero, NULL), "cannot store 300");
    cr_assert(game_hash(to) == hash);
    GAME_OK(to, sqecs_component_drop(to->world, gold));
    gold = game_define(to, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT16);
    GAME_OK(to, sqecs_copy(to->world, from->world, hero, NULL));
    cr_assert(*(const int16_t *)sqecs_get(to->world, 1, gold) == 300);
    game_destroy(from);
    game_destroy(to);
}
