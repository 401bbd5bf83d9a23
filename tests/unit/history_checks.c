/* A diff is checked only where it changes the world. Here a sender's tables are written behind its
 * back, so that its diff has the right hashes, and yet leads to an inconsistent world. */
#include "history_game.h"

#include "world/catalog.h"
#include "world/entity.h"

enum {
    NEAR = 5,
    FAR = 3000 /* in another page */
};

typedef struct price {
    int64_t item, gold;
} price;

static game *sender, *receiver;
static sqecs_component prices;

static game *open_peer(void)
{
    game *g = game_create(50);
    static const sqecs_field fields[] = {SQECS_FIELD(price, item, SQECS_INT64),
                                         SQECS_FIELD(price, gold, SQECS_INT64)};
    sqecs_relation_desc desc = {.name = "price",
                                .size = sizeof(price),
                                .fields = fields,
                                .field_count = 2,
                                .key = {"item"}};
    GAME_OK(g, sqecs_relation_define(g->world, &desc, &prices));
    for (int64_t item = 0; item < 2000; item++)
        GAME_OK(g, sqecs_relation_insert(g->world, prices, &(price){item, 1}));
    GAME_OK(g, sqecs_spawn_many(g->world, 0, 4000, NULL));
    GAME_OK(g, sqecs_set_name(g->world, NEAR, "near"));
    GAME_OK(g, sqecs_set_parent(g->world, NEAR, FAR));
    GAME_OK(g, sqecs_set(g->world, NEAR, g->unit, &(game_unit){.rival = FAR + 1}));
    GAME_OK(g, sqecs_set(g->world, FAR + 2, g->spot, NULL));
    GAME_OK(g, sqecs_checkpoint(g->world, "sound"));
    return g;
}

static void open_peers(void)
{
    receiver = open_peer();
    sender = open_peer();
}

TestSuite(history_checks, .init = open_peers, .timeout = 120);

static void expect_refused(sqecs_status damage, const char *words)
{
    GAME_OK(sender, damage);
    uint64_t hash = game_hash(receiver);
    GAME_REFUSES(receiver, game_send(sender, "sound", receiver), words);
    cr_assert_eq(game_hash(receiver), hash);
    GAME_OK(sender, sqecs_rewind(sender->world, "sound"));
    game_destroy(sender);
    game_destroy(receiver);
}

Test(history_checks, a_name_that_an_unchanged_page_has)
{
    sqe_table *names = &sender->world->entities->names->rows;
    expect_refused(sqe_table_put(names, FAR, sqe_table_row(names, NEAR)),
                   "is named 'near' already");
}

Test(history_checks, a_cycle_through_an_unchanged_page)
{
    expect_refused(
        sqe_table_put(&sender->world->entities->parents->rows, FAR, &(sqecs_entity){NEAR}),
        "cycle");
}

Test(history_checks, a_death_that_leaves_a_reference_in_an_unchanged_page)
{
    expect_refused(sqe_table_erase(&sender->world->entities->alive, FAR + 1),
                   "unit.rival of entity 5: entity 3001 is not alive");
}

Test(history_checks, a_new_generation_that_leaves_a_child_behind)
{
    expect_refused(sqe_generation_set(sender->world, FAR, 1), "entity 3000 is not alive");
}

Test(history_checks, a_death_that_leaves_a_row_in_an_unchanged_table)
{
    expect_refused(sqe_table_erase(&sender->world->entities->alive, FAR + 2),
                   "spot: entity 3002 has a row, but is not alive");
}

Test(history_checks, a_key_that_an_unchanged_page_has)
{
    sqe_table *rows = &sqe_catalog_resolve(sender->world, prices)->rows;
    expect_refused(sqe_table_append(rows, &(price){3, 9}, NULL),
                   "UNIQUE constraint failed: price.item");
}
