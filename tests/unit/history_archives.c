/* Many checkpoints, of which the older ones are archived. */
#include "history_game.h"

#include <stdio.h>

TestSuite(history_archives, .timeout = 120);

enum {
    CHECKPOINTS = 48,
    ROCKS = 20000
};

static const char *name_of(int number)
{
    static char name[16];
    snprintf(name, sizeof name, "%d", number);
    return name;
}

Test(history_archives, each_is_rewound_to_viewed_and_diffed_whatever_was_forgotten)
{
    game *g = game_create(40);
    game *client = game_create(40);
    uint64_t observed[CHECKPOINTS], hashes[CHECKPOINTS];
    GAME_OK(g, sqecs_checkpoint(g->world, "empty"));
    for (int i = 0; i < CHECKPOINTS; i++) {
        game_play(g, 6);
        if (i == CHECKPOINTS / 2)
            game_define(g, "later", SQECS_KIND_COMPONENT, "v", SQECS_INT64);
        observed[i] = game_observe(g);
        GAME_OK(g, sqecs_checkpoint(g->world, name_of(i)));
        hashes[i] = i % 2 ? game_hash(g) : 0;
    }
    GAME_OK(client, game_send(g, "empty", client));
    GAME_OK(g, sqecs_checkpoint(g->world, "sent"));
    for (int step = 0; step < CHECKPOINTS; step++) {
        int i = step * 11 % CHECKPOINTS;
        GAME_OK(g, sqecs_rewind(g->world, name_of(i)));
        cr_assert(game_observe(g) == observed[i] && (!hashes[i] || game_hash(g) == hashes[i]));
        GAME_OK(client, game_send(g, "sent", client));
        game_play(g, 4);
        GAME_OK(client, game_send(g, name_of(i), client));
        cr_assert_eq(game_observe(client), game_observe(g));
        GAME_OK(g, sqecs_checkpoint(g->world, "sent"));
        if (step % 3)
            GAME_OK(g, sqecs_forget(g->world, name_of(i)));
    }
    game_destroy(client);
    game_destroy(g);
}

static game *game_of_rocks(void)
{
    game *g = game_create(41);
    GAME_OK(g, sqecs_spawn_many(g->world, g->rock, ROCKS, NULL));
    return g;
}

/* Moves one rock in a hundred, and others in each frame. */
static void move_some_rocks(game *g, int frame)
{
    for (int i = frame * 37 % 100; i < ROCKS; i += 100)
        GAME_OK(
            g, sqecs_set(g->world, 1024 + (sqecs_entity)i, g->spot, &(game_spot){(float)frame, 0}));
}

Test(history_archives, memory_follows_the_rows_that_changed_and_is_given_back)
{
    game *g = game_of_rocks();
    size_t alone = sqecs_world_bytes(g->world);
    for (int frame = 0; frame < 400; frame++) {
        move_some_rocks(g, frame);
        GAME_OK(g, sqecs_checkpoint(g->world, name_of(frame)));
    }
    cr_assert_lt(sqecs_world_bytes(g->world), 20 * alone);
    sqecs_view *view = NULL;
    GAME_OK(g, sqecs_view_open(g->world, "150", &view));
    for (int frame = 0; frame < 400; frame++)
        GAME_OK(g, sqecs_forget(g->world, name_of(frame)));
    for (int frame = 51; frame <= 150; frame++) {
        const game_spot *spot =
            sqecs_view_get(view, 5024 + (sqecs_entity)(frame * 37 % 100), g->spot);
        cr_assert_eq(spot->x, (float)frame);
    }
    sqecs_view_close(view);
    cr_assert_lt(sqecs_world_bytes(g->world), 3 * alone);
    game_destroy(g);
}

Test(history_archives, an_old_checkpoint_beside_a_ring_keeps_nothing_of_the_ring)
{
    game *g = game_of_rocks();
    uint64_t hash = game_hash(g);
    GAME_OK(g, sqecs_checkpoint(g->world, "start"));
    size_t most_early = 0;
    for (int frame = 0; frame < 1000; frame++) {
        move_some_rocks(g, frame);
        GAME_OK(g, sqecs_checkpoint(g->world, name_of(frame % 30)));
        size_t bytes = sqecs_world_bytes(g->world);
        if (frame < 300)
            most_early = bytes > most_early ? bytes : most_early;
        cr_assert_leq(bytes, most_early + most_early / 10);
    }
    GAME_OK(g, sqecs_rewind(g->world, "start"));
    cr_assert_eq(game_hash(g), hash);
    game_destroy(g);
}

Test(history_archives, a_failed_allocation_loses_no_checkpoint)
{
    game *g = game_create(42);
    uint64_t hashes[CHECKPOINTS];
    for (int i = 0; i < CHECKPOINTS; i++) {
        game_play(g, 5);
        hashes[i] = game_hash(g);
        /* Once there is enough for the checkpoint itself, archiving an older one fails. */
        for (long allowed = i; (g->allocations_left = allowed, true); allowed++)
            if (sqecs_checkpoint(g->world, name_of(i)) == SQECS_OK)
                break;
        g->allocations_left = -1;
    }
    for (int i = 0; i < CHECKPOINTS; i += 5) {
        for (long allowed = 0; (g->allocations_left = allowed, true); allowed++)
            if (sqecs_rewind(g->world, name_of(i)) == SQECS_OK)
                break;
        g->allocations_left = -1;
        cr_assert_eq(game_hash(g), hashes[i]);
    }
    game_destroy(g);
}
