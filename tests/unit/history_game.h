/* A small world that uses every kind of state, for the tests of src/history. */
#ifndef HISTORY_GAME_H
#define HISTORY_GAME_H

#include "sqecs.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct game_unit {
    int64_t hp;
    float speed;
    bool awake;
    int8_t mood;
    uint16_t level;
    sqecs_entity rival;
    const sqecs_blob *note;
    unsigned char key[3];
} game_unit;

typedef struct game_spot {
    float x, y;
} game_spot;

typedef struct game_sprite {
    int64_t handle;
    sqecs_entity follows;
} game_sprite;

typedef struct game {
    sqecs_world *world;
    sqecs_component unit;   /* tracked */
    sqecs_component spot;   /* moved by a system with an interval */
    sqecs_component sprite; /* transient */
    sqecs_component flag, score, hit, rock;
    uint64_t dice;
    long allocations_left; /* before each one fails; negative for no limit */
} game;

#define GAME_OK(g, call) cr_assert((call) == SQECS_OK, "%s", sqecs_message((g)->world))

#define GAME_REFUSES(g, call, words)                                                          \
    do {                                                                                      \
        cr_assert((call) != SQECS_OK, "expected: %s", words);                                 \
        cr_assert(strstr(sqecs_message((g)->world), words), "%s", sqecs_message((g)->world)); \
    } while (0)

game *game_create(uint64_t seed);

/* Checks the world first. */
void game_destroy(game *g);

/* Makes random changes of every kind, ticks among them. */
void game_play(game *g, int moves);

sqecs_entity game_add_unit(game *g, int64_t hp);
const game_unit *game_unit_of(const game *g, sqecs_entity entity);

/* Defines a table with one field. */
sqecs_component game_define(game *g, const char *name, sqecs_kind kind, const char *field,
                            sqecs_type type);

uint64_t game_hash(game *g);

/* A digest of all that the public calls show, which owes nothing to the state's hash. */
uint64_t game_observe(game *g);

/* Applies to `client` what changed in `server` since the checkpoint. */
sqecs_status game_send(game *server, const char *checkpoint, game *client);

#endif
