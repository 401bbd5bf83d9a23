#include "history_game.h"

#include "base/hash.h"
#include "store/layout.h"

#include <stdlib.h>

static void *allocate_or_fail(void *context, size_t size)
{
    game *g = context;
    if (g->allocations_left == 0)
        return NULL;
    g->allocations_left -= g->allocations_left > 0;
    return malloc(size);
}

static void release_block(void *context, void *block, size_t size)
{
    (void)context;
    (void)size;
    free(block);
}

sqecs_component game_define(game *g, const char *name, sqecs_kind kind, const char *field,
                            sqecs_type type)
{
    sqecs_component made = 0;
    sqecs_component_desc desc = {.name = name,
                                 .size = sqe_type_describe(type)->size,
                                 .fields = &(sqecs_field){.name = field, .type = type},
                                 .field_count = 1,
                                 .kind = kind};
    GAME_OK(g, sqecs_component_define(g->world, &desc, &made));
    return made;
}

static void define_tables(game *g)
{
    const sqecs_field unit[] = {SQECS_FIELD_WITH(game_unit, hp, SQECS_INT64, SQECS_INDEXED),
                                SQECS_FIELD(game_unit, speed, SQECS_FLOAT32),
                                SQECS_FIELD(game_unit, awake, SQECS_BOOL),
                                SQECS_FIELD(game_unit, mood, SQECS_INT8),
                                SQECS_FIELD(game_unit, level, SQECS_UINT16),
                                SQECS_FIELD(game_unit, rival, SQECS_ENTITY),
                                SQECS_FIELD(game_unit, note, SQECS_TEXT),
                                SQECS_FIELD(game_unit, key, SQECS_BYTES)};
    const sqecs_field spot[] = {SQECS_FIELD(game_spot, x, SQECS_FLOAT32),
                                SQECS_FIELD(game_spot, y, SQECS_FLOAT32)};
    const sqecs_field sprite[] = {SQECS_FIELD(game_sprite, handle, SQECS_INT64),
                                  SQECS_FIELD(game_sprite, follows, SQECS_ENTITY)};
    const sqecs_component_desc tables[] = {
        {.name = "unit",
         .size = sizeof(game_unit),
         .fields = unit,
         .field_count = 8,
         .tracked = true},
        {.name = "spot", .size = sizeof(game_spot), .fields = spot, .field_count = 2},
        {.name = "sprite",
         .size = sizeof(game_sprite),
         .fields = sprite,
         .field_count = 2,
         .transient = true},
        {.name = "flag"}};
    sqecs_component *handles[] = {&g->unit, &g->spot, &g->sprite, &g->flag};
    for (size_t i = 0; i < 4; i++)
        GAME_OK(g, sqecs_component_define(g->world, &tables[i], handles[i]));
    g->score = game_define(g, "score", SQECS_KIND_SINGLETON, "points", SQECS_INT64);
    g->hit = game_define(g, "hit", SQECS_KIND_EVENT, "damage", SQECS_INT64);
    sqecs_template_desc rock = {.name = "rock",
                                .parts = &(sqecs_template_part){g->spot, &(game_spot){1, 2}},
                                .part_count = 1};
    GAME_OK(g, sqecs_template_define(g->world, &rock, &g->rock));
}

static sqecs_status drift(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    game_spot *spots = columns[0];
    for (size_t i = 0; i < count; i++)
        spots[i].x += (float)sqecs_batch_dt(batch);
    return SQECS_OK;
}

static sqecs_status add_damage(sqecs_world *world, size_t count, const void *events, void *total)
{
    (void)world;
    for (size_t i = 0; i < count; i++)
        *(int64_t *)total += ((const int64_t *)events)[i];
    return SQECS_OK;
}

static sqecs_status count_entity(sqecs_world *world, sqecs_entity entity, void *total)
{
    (void)world;
    *(int64_t *)total += (int64_t)(entity % 1000);
    return SQECS_OK;
}

/* Makes the score depend on the event cursor and on the record of changes. */
static sqecs_status update_score(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *context)
{
    (void)count;
    const game *g = context;
    sqecs_world *world = sqecs_batch_world(batch);
    sqecs_status status = sqecs_each_event(world, g->hit, add_damage, columns[0]);
    for (sqecs_change change = SQECS_ADDED; status == SQECS_OK && change <= SQECS_REMOVED; change++)
        status = sqecs_each_change(world, g->unit, change, count_entity, columns[0]);
    return status;
}

game *game_create(uint64_t seed)
{
    game *g = calloc(1, sizeof *g);
    cr_assert(g);
    *g = (game){.dice = seed, .allocations_left = -1};
    sqecs_world_desc desc = {.allocator = {allocate_or_fail, release_block, g}};
    cr_assert(sqecs_world_create(&desc, &g->world) == SQECS_OK);
    define_tables(g);
    sqecs_system_desc systems[] = {
        {.name = "drift", .terms = {{g->spot, SQECS_WRITE}}, .callback = drift, .interval = 0.25},
        {.name = "tally",
         .terms = {{g->score, SQECS_WRITE}, {g->hit, SQECS_READ}},
         .callback = update_score,
         .context = g,
         .phase = "render",
         .every = 3}};
    GAME_OK(
        g, sqecs_phase_define(
               g->world, &(sqecs_phase_desc){.name = "render", .priority = 300, .interval = 0.15}));
    GAME_OK(g, sqecs_system_define(g->world, &systems[0]));
    GAME_OK(g, sqecs_system_define(g->world, &systems[1]));
    return g;
}

void game_destroy(game *g)
{
    GAME_OK(g, sqecs_check(g->world));
    sqecs_world_destroy(g->world);
    free(g);
}

sqecs_entity game_add_unit(game *g, int64_t hp)
{
    sqecs_entity entity = 0;
    GAME_OK(g, sqecs_spawn(g->world, &entity));
    GAME_OK(g, sqecs_add(g->world, entity, g->unit, &(game_unit){.hp = hp}));
    return entity;
}

const game_unit *game_unit_of(const game *g, sqecs_entity entity)
{
    return sqecs_get(g->world, entity, g->unit);
}

static uint64_t roll(game *g, uint64_t sides)
{
    g->dice = sqe_hash_word(g->dice, 1);
    return g->dice % sides;
}

typedef struct lottery {
    uint64_t left;
    sqecs_entity drawn;
} lottery;

static sqecs_status draw(sqecs_world *world, sqecs_entity entity, void *context)
{
    (void)world;
    lottery *state = context;
    state->drawn = state->left-- == 0 ? entity : state->drawn;
    return SQECS_OK;
}

static sqecs_entity any_entity(game *g)
{
    if (sqecs_world_entities(g->world) == 0)
        return game_add_unit(g, 1);
    lottery state = {roll(g, sqecs_world_entities(g->world)), 0};
    GAME_OK(g, sqecs_each_in_tree(g->world, 0, draw, &state));
    return state.drawn;
}

static sqecs_status set_random_unit(game *g, sqecs_entity entity)
{
    game_unit unit = {.hp = (int64_t)(roll(g, UINT64_MAX) >> roll(g, 64)), .awake = roll(g, 2)};
    unit.speed = (float)roll(g, 100) / 8;
    unit.mood = (int8_t)((int)roll(g, 256) - 128);
    unit.level = (uint16_t)roll(g, 65536);
    unit.rival = roll(g, 2) ? any_entity(g) : 0;
    unit.key[2] = (unsigned char)roll(g, 256);
    GAME_OK(g, sqecs_set(g->world, entity, g->unit, &unit));
    size_t length = roll(g, 7);
    return sqecs_set_bytes(g->world, entity, g->unit, "note", length < 6 ? "hello" : NULL,
                           length % 6);
}

static sqecs_status make_move(game *g, sqecs_entity entity)
{
    sqecs_world *world = g->world;
    char name[] = {'n', (char)('a' + roll(g, 26)), '\0'};
    switch (roll(g, 14)) {
    case 0:
        return sqecs_spawn_many(world, g->rock, roll(g, 8) ? 3 : 700, NULL);
    case 1:
        return sqecs_spawn_with(
            world, (sqecs_spawn_part[]){{.component = g->spot}, {.component = g->unit}}, roll(g, 3),
            1 + roll(g, 2), NULL);
    case 2:
    case 3:
        return sqecs_destroy(world, entity);
    case 4:
        return sqecs_remove(world, entity, roll(g, 2) ? g->unit : g->spot);
    case 5:
        return sqecs_set(world, entity, g->flag, NULL);
    case 6:
        return sqecs_emit(world, g->hit, &(int64_t){(int64_t)roll(g, 50)});
    case 7:
        return sqecs_set_name(world, entity, sqecs_named(world, name) ? NULL : name);
    case 8:
        return sqecs_set_parent(world, game_add_unit(g, 5), entity);
    case 9:
        return sqecs_set_enabled(world, entity, roll(g, 2));
    case 10:
        return sqecs_system_enable(world, "drift", roll(g, 4));
    case 11:
        return set_random_unit(g, entity);
    default:
        return sqecs_tick(world, 0.1, 1);
    }
}

void game_play(game *g, int moves)
{
    for (int i = 0; i < moves; i++)
        GAME_OK(g, make_move(g, any_entity(g)));
}

uint64_t game_hash(game *g)
{
    uint64_t hash = 0;
    GAME_OK(g, sqecs_hash(g->world, &hash));
    return hash;
}

typedef struct observation {
    game *g;
    uint64_t digest;
} observation;

static void note_bytes(observation *seen, const void *bytes, size_t size)
{
    seen->digest = sqe_hash_bytes(seen->digest, bytes, bytes ? size : 0) + !bytes;
}

static sqecs_status note_entity(sqecs_world *world, sqecs_entity entity, void *context)
{
    observation *seen = context;
    const char *name = sqecs_name(world, entity);
    const game_unit *unit = game_unit_of(seen->g, entity);
    uint64_t facts[] = {entity, sqecs_parent(world, entity), sqecs_enabled(world, entity),
                        sqecs_get(world, entity, seen->g->flag) != NULL,
                        sqecs_get(world, entity, seen->g->rock) != NULL};
    note_bytes(seen, facts, sizeof facts);
    note_bytes(seen, name, name ? strlen(name) : 0);
    note_bytes(seen, sqecs_get(world, entity, seen->g->spot), sizeof(game_spot));
    note_bytes(seen, unit, offsetof(game_unit, note));
    if (unit) {
        note_bytes(seen, sqecs_blob_data(unit->note), sqecs_blob_size(unit->note));
        note_bytes(seen, unit->key, sizeof unit->key);
    }
    return SQECS_OK;
}

uint64_t game_observe(game *g)
{
    observation seen = {g, 0};
    int64_t facts[] = {sqecs_world_tick(g->world), 0, 0};
    GAME_OK(g, sqecs_each_in_tree(g->world, 0, note_entity, &seen));
    GAME_OK(g, sqecs_each_event(g->world, g->hit, add_damage, &facts[1]));
    GAME_OK(g, sqecs_each_change(g->world, g->unit, SQECS_CHANGED, count_entity, &facts[2]));
    note_bytes(&seen, facts, sizeof facts);
    note_bytes(&seen, sqecs_get(g->world, 0, g->score), sizeof(int64_t));
    return seen.digest;
}

sqecs_status game_send(game *server, const char *checkpoint, game *client)
{
    const sqecs_blob *diff = NULL;
    GAME_OK(server, sqecs_diff(server->world, checkpoint, &diff));
    sqecs_status status = sqecs_apply(client->world, sqecs_blob_data(diff), sqecs_blob_size(diff));
    sqecs_blob_release(diff);
    return status;
}
