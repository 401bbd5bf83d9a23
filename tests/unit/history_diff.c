/* Diffs between worlds. */
#include "history/diff_format.h"
#include "history_game.h"

#include <stdlib.h>

TestSuite(history_diff, .timeout = 120);

Test(history_diff, a_client_follows_a_server_and_can_go_on_alone)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        game *server = game_create(seed);
        game *client = game_create(0);
        GAME_OK(server, sqecs_checkpoint(server->world, "start"));
        for (int round = 0; round < 25; round++) {
            GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
            if (round == 12)
                GAME_OK(server, sqecs_rewind(server->world, "start"));
            game_play(server, round % 5 * 4);
            GAME_OK(client, game_send(server, "sent", client));
            cr_assert(game_observe(client) == game_observe(server));
        }
        client->dice = server->dice;
        game_play(server, 60);
        game_play(client, 60);
        cr_assert(game_observe(client) == game_observe(server));
        cr_assert(game_hash(client) == game_hash(server));
        game_destroy(server);
        game_destroy(client);
    }
}

static size_t diff_size(game *g)
{
    const sqecs_blob *diff = NULL;
    GAME_OK(g, sqecs_diff(g->world, "sent", &diff));
    size_t size = sqecs_blob_size(diff);
    sqecs_blob_release(diff);
    return size;
}

Test(history_diff, it_holds_only_the_rows_and_fields_that_differ)
{
    game *g = game_create(7);
    GAME_OK(g, sqecs_spawn_many(g->world, g->rock, 10000, NULL));
    GAME_OK(g, sqecs_tick(g->world, 1, 1));
    GAME_OK(g, sqecs_checkpoint(g->world, "sent"));
    GAME_OK(g, sqecs_set(g->world, 2000, g->spot, sqecs_get(g->world, 2001, g->spot)));
    cr_assert(diff_size(g) == 31);
    GAME_OK(g, sqecs_set(g->world, 2000, g->spot, &(game_spot){0, 2}));
    cr_assert(diff_size(g) < 64);
    GAME_OK(g, sqecs_tick(g->world, 1, 1));
    cr_assert(diff_size(g) < 10000 * sizeof(float) + 300);
    game_destroy(g);
}

Test(history_diff, a_world_in_another_state_or_with_other_tables_refuses_it)
{
    game *server = game_create(8);
    game *client = game_create(8);
    GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
    sqecs_component gold = game_define(server, "gold", SQECS_KIND_COMPONENT, "coins", SQECS_INT64);
    GAME_OK(server, sqecs_add(server->world, game_add_unit(server, 1), gold, &(int64_t){5}));
    uint64_t hash = game_hash(client);
    GAME_REFUSES(client, game_send(server, "sent", client), "no such table: gold");
    const struct {
        const char *field;
        sqecs_type type;
        const char *words;
    } misfits[] = {{"purse", SQECS_INT64, "gold: the table has no field coins"},
                   {"coins", SQECS_INT8, "gold: field coins is INT8 in the table, not INT64"}};
    for (size_t i = 0; i < 2; i++) {
        sqecs_component wrong =
            game_define(client, "gold", SQECS_KIND_COMPONENT, misfits[i].field, misfits[i].type);
        GAME_REFUSES(client, game_send(server, "sent", client), misfits[i].words);
        GAME_OK(client, sqecs_component_drop(client->world, wrong));
    }
    cr_assert(game_hash(client) == hash);
    sqecs_component theirs =
        game_define(client, "GOLD", SQECS_KIND_COMPONENT, "Coins", SQECS_INT64);
    GAME_OK(client, game_send(server, "sent", client));
    cr_assert(*(const int64_t *)sqecs_get(client->world, 1, theirs) == 5);
    GAME_REFUSES(client, game_send(server, "sent", client), "the diff starts from the state");

    GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
    GAME_OK(server, sqecs_component_drop(server->world, gold));
    GAME_OK(client, game_send(server, "sent", client));
    cr_assert(sqecs_component_rows(client->world, theirs) == 0);
    game_destroy(server);
    game_destroy(client);
}

Test(history_diff, transient_rows_stay_with_the_entities_that_live_on)
{
    game *server = game_create(9);
    game *client = game_create(9);
    for (int i = 0; i < 3; i++)
        cr_assert(game_add_unit(server, i) == game_add_unit(client, i));
    for (sqecs_entity entity = 1; entity <= 3; entity++)
        GAME_OK(client, sqecs_add(client->world, entity, client->sprite, &(game_sprite){77, 2}));
    GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
    GAME_OK(server, sqecs_destroy_many(server->world, 2, (sqecs_entity[]){2, 3}));
    GAME_OK(server, sqecs_add(server->world, game_add_unit(server, 9), server->sprite, NULL));
    GAME_OK(client, game_send(server, "sent", client));
    const game_sprite *kept = sqecs_get(client->world, 1, client->sprite);
    cr_assert(kept->handle == 77 && kept->follows == 0);
    cr_assert(sqecs_component_rows(client->world, client->sprite) == 1);
    game_destroy(server);
    game_destroy(client);
}

/* A diff with every kind of record, for a world that game_create has just made. */
static unsigned char *make_sample(size_t *size)
{
    game *server = game_create(10);
    GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
    game_play(server, 30);
    const sqecs_blob *diff = NULL;
    GAME_OK(server, sqecs_diff(server->world, "sent", &diff));
    *size = sqecs_blob_size(diff);
    unsigned char *bytes = malloc(*size);
    cr_assert(bytes);
    memcpy(bytes, sqecs_blob_data(diff), *size);
    sqecs_blob_release(diff);
    game_destroy(server);
    return bytes;
}

static void seal_diff(unsigned char *bytes, size_t size)
{
    uint64_t checksum = sqe_diff_checksum(bytes, size - 8);
    for (size_t i = 0; i < 8; i++)
        bytes[size - 8 + i] = (unsigned char)(checksum >> 8 * i);
}

Test(history_diff, a_damaged_or_newer_diff_is_refused)
{
    size_t size = 0;
    unsigned char *bytes = make_sample(&size);
    game *g = game_create(0);
    uint64_t hash = game_hash(g);
    GAME_REFUSES(g, sqecs_apply(g->world, NULL, 9), "no diff");
    for (size_t i = 0; i < size; i++) {
        cr_assert(sqecs_apply(g->world, bytes, i) == SQECS_INVALID);
        bytes[i] ^= 0x10;
        cr_assert(sqecs_apply(g->world, bytes, size) == SQECS_INVALID);
        bytes[i] ^= 0x10;
    }
    bytes[4] = 3;
    GAME_REFUSES(g, sqecs_apply(g->world, bytes, size), "format 3");
    cr_assert(game_hash(g) == hash);
    free(bytes);
    game_destroy(g);
}

Test(history_diff, a_wrong_diff_with_a_right_checksum_leaves_a_sound_world)
{
    size_t size = 0;
    unsigned char *bytes = make_sample(&size);
    game *g = game_create(0);
    uint64_t hash = game_hash(g);
    GAME_OK(g, sqecs_config_set(g->world, SQECS_MAX_BYTES, 1 << 24));
    static const unsigned char flips[] = {0x01, 0x04, 0x7f, 0x80};
    size_t refused = 0;
    for (size_t i = 0; i < (size - 8) * sizeof flips; i++) {
        bytes[i / sizeof flips] ^= flips[i % sizeof flips];
        seal_diff(bytes, size);
        GAME_OK(g, sqecs_begin(g->world));
        sqecs_status status = sqecs_apply(g->world, bytes, size);
        cr_assert(status != SQECS_NOMEM && (status == SQECS_OK || game_hash(g) == hash));
        refused += status != SQECS_OK;
        GAME_OK(g, sqecs_check(g->world));
        GAME_OK(g, sqecs_rollback(g->world));
        bytes[i / sizeof flips] ^= flips[i % sizeof flips];
    }
    cr_assert(refused > size * 3);
    free(bytes);
    game_destroy(g);
}

Test(history_diff, a_failed_allocation_changes_nothing)
{
    game *server = game_create(11);
    game *client = game_create(0);
    GAME_OK(server, sqecs_checkpoint(server->world, "sent"));
    game_play(server, 40);
    const sqecs_blob *diff = NULL;
    for (long allowed = 0; !diff; allowed++) {
        server->allocations_left = allowed;
        sqecs_status status = sqecs_diff(server->world, "sent", &diff);
        cr_assert(status == (diff ? SQECS_OK : SQECS_NOMEM));
    }
    server->allocations_left = -1;
    uint64_t hash = game_hash(client);
    for (long allowed = 0;; allowed++) {
        client->allocations_left = allowed;
        sqecs_status status =
            sqecs_apply(client->world, sqecs_blob_data(diff), sqecs_blob_size(diff));
        client->allocations_left = -1;
        if (status == SQECS_OK)
            break;
        cr_assert(status == SQECS_NOMEM && game_hash(client) == hash);
        GAME_OK(client, sqecs_check(client->world));
    }
    cr_assert(game_observe(client) == game_observe(server));
    sqecs_blob_release(diff);
    game_destroy(server);
    game_destroy(client);
}

Test(history_diff, numbers_and_masks_have_the_documented_bytes)
{
    game *g = game_create(0);
    sqe_writer writer = {.memory = &g->world->memory};
    sqe_mask runs = {
        {0xfU << 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, UINT64_MAX << 63, UINT64_MAX}};
    sqe_mask speckled;
    memset(&speckled, 0x55, sizeof speckled);
    sqe_write_varint(&writer, 300);
    sqe_write_fixed(&writer, 0x0102, 2);
    sqe_write_mask(&writer, &runs);
    sqe_write_mask(&writer, &speckled);
    const unsigned char start[] = {0xac, 2, 2, 1, 3, 1, 4, 0xba, 7, 65, 0, 0x55};
    cr_assert(writer.bytes.count == 11 + 128 && !memcmp(writer.bytes.items, start, sizeof start));

    sqe_reader reader = {.next = writer.bytes.items + 4, .left = writer.bytes.count - 4};
    sqe_mask first = sqe_read_mask(&reader);
    sqe_mask second = sqe_read_mask(&reader);
    cr_assert(sqe_mask_equals(&first, &runs) && sqe_mask_equals(&second, &speckled));
    cr_assert(!reader.failed && sqe_read_varint(&reader, 9) == 0 && reader.failed);
    sqe_free(writer.memory, writer.bytes.items);
    game_destroy(g);
}
