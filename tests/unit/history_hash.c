/* What the state's hash covers, and what it leaves out. */
#include "history_game.h"

TestSuite(history_hash, .timeout = 60);

Test(history_hash, every_kind_of_state_counts)
{
    game *g = game_create(1);
    sqecs_world *world = g->world;
    uint64_t hashes[16] = {game_hash(g)};
    size_t count = 1;
#define THEN(call)                      \
    do {                                \
        GAME_OK(g, call);               \
        hashes[count++] = game_hash(g); \
    } while (0)
    THEN(sqecs_spawn_many(world, 0, 3, NULL));
    THEN(sqecs_add(world, 1, g->unit, NULL));
    THEN(sqecs_set_bytes(world, 1, g->unit, "note", "", 0));
    THEN(sqecs_add(world, 1, g->flag, NULL));
    THEN(sqecs_set_name(world, 1, "a"));
    THEN(sqecs_set_parent(world, 2, 1));
    THEN(sqecs_set_enabled(world, 2, false));
    THEN(sqecs_set(world, 0, g->score, &(int64_t){4}));
    THEN(sqecs_emit(world, g->hit, NULL));
    THEN(sqecs_config_set(world, SQECS_SEED, 9));
    THEN(sqecs_system_enable(world, "drift", false));
    THEN(sqecs_tick(world, 0, 1));
    GAME_OK(g, sqecs_spawn_at(world, 4));
    THEN(sqecs_destroy(world, 4));
    ((game_unit *)sqecs_get_mut(world, 1, g->unit))->hp = 8;
    hashes[count++] = game_hash(g);
#undef THEN
    for (size_t i = 0; i < count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            cr_assert(hashes[i] != hashes[earlier], "steps %zu and %zu", earlier, i);
    game_destroy(g);
}

Test(history_hash, definitions_settings_and_transient_rows_do_not)
{
    game *g = game_create(2);
    game_play(g, 50);
    sqecs_entity entity = game_add_unit(g, 1);
    uint64_t hash = game_hash(g);
    game_define(g, "unused", SQECS_KIND_COMPONENT, "v", SQECS_INT8);
    game_define(g, "options", SQECS_KIND_SINGLETON, "v", SQECS_INT8);
    GAME_OK(g, sqecs_phase_define(g->world, &(sqecs_phase_desc){.name = "late", .priority = 999}));
    GAME_OK(g, sqecs_config_set(g->world, SQECS_NATIVE, 0));
    GAME_OK(g, sqecs_add(g->world, entity, g->sprite, NULL));
    GAME_OK(g, sqecs_add(g->world, entity, g->flag, NULL));
    GAME_OK(g, sqecs_remove(g->world, entity, g->flag));
    cr_assert(game_hash(g) == hash);
    game_destroy(g);
}

static uint64_t hash_of_pair(const sqecs_field fields[2], const double row[2])
{
    game *g = game_create(3);
    sqecs_component pair = 0;
    sqecs_component_desc desc = {.name = "pair", .size = 16, .fields = fields, .field_count = 2};
    GAME_OK(g, sqecs_component_define(g->world, &desc, &pair));
    GAME_OK(g, sqecs_spawn_at(g->world, 1));
    GAME_OK(g, sqecs_add(g->world, 1, pair, row));
    uint64_t hash = game_hash(g);
    game_destroy(g);
    return hash;
}

Test(history_hash, fields_count_by_name_and_value)
{
    const sqecs_field ab[] = {{"a", SQECS_FLOAT64, 0, 0, 0}, {"b", SQECS_FLOAT64, 8, 0, 0}};
    const sqecs_field ba[] = {{"B", SQECS_FLOAT64, 0, 0, 0}, {"A", SQECS_FLOAT64, 8, 0, 0}};
    uint64_t hash = hash_of_pair(ab, (double[]){0.0, 2.5});
    cr_assert(hash_of_pair(ba, (double[]){2.5, -0.0}) == hash);
    cr_assert(hash_of_pair(ab, (double[]){2.5, 0.0}) != hash);
}

Test(history_hash, it_is_the_same_however_often_it_was_taken)
{
    game *watched = game_create(4);
    game *unwatched = game_create(4);
    for (int i = 0; i < 200; i++) {
        game_play(watched, 1);
        game_hash(watched);
    }
    game_play(unwatched, 200);
    cr_assert(game_hash(watched) == game_hash(unwatched));
    game_destroy(watched);
    game_destroy(unwatched);
}

/* Stored diffs hold hashes, so this figure must never change. */
Test(history_hash, it_is_the_same_on_every_machine)
{
    game *g = game_create(5);
    GAME_OK(g, sqecs_spawn_many(g->world, g->rock, 3, NULL));
    GAME_OK(g, sqecs_set_name(g->world, game_add_unit(g, -7), "hero"));
    GAME_OK(g, sqecs_tick(g->world, 0.3, 2));
    cr_assert(game_hash(g) == 0xf059d1982670d588U, "%016llx", (unsigned long long)game_hash(g));
    game_destroy(g);
}
