/* Binds C structs to the tables that the rules declare, and defines the C systems that read the
 * keyboard and draw. */
#include "game.h"

static const sqecs_field input_fields[] = {SQECS_FIELD(input, turn, SQECS_INT8),
                                           SQECS_FIELD(input, thrust, SQECS_BOOL),
                                           SQECS_FIELD(input, fire, SQECS_BOOL)};
static const sqecs_field scoreboard_fields[] = {SQECS_FIELD(scoreboard, score, SQECS_INT64),
                                                SQECS_FIELD(scoreboard, lives, SQECS_INT64),
                                                SQECS_FIELD(scoreboard, wave, SQECS_INT64)};
static const sqecs_field position_fields[] = {SQECS_FIELD(point, x, SQECS_FLOAT32),
                                              SQECS_FIELD(point, y, SQECS_FLOAT32)};
static const sqecs_field velocity_fields[] = {
    {.name = "dx", .type = SQECS_FLOAT32, .offset = offsetof(point, x)},
    {.name = "dy", .type = SQECS_FLOAT32, .offset = offsetof(point, y)}};
static const sqecs_field heading_fields[] = {SQECS_FIELD(heading, angle, SQECS_FLOAT32),
                                             SQECS_FIELD(heading, spin, SQECS_FLOAT32)};
static const sqecs_field body_fields[] = {{.name = "radius", .type = SQECS_FLOAT32}};
static const sqecs_field timer_fields[] = {{.name = "remaining", .type = SQECS_FLOAT32}};

#define ROWS_OF(type, list) \
    .size = sizeof(type), .fields = (list), .field_count = SDL_arraysize(list)

static const sqecs_component_desc bound_tables[] = {
    {.name = "input", ROWS_OF(input, input_fields), .kind = SQECS_KIND_SINGLETON},
    {.name = "game", ROWS_OF(scoreboard, scoreboard_fields), .kind = SQECS_KIND_SINGLETON},
    {.name = "position", ROWS_OF(point, position_fields)},
    {.name = "velocity", ROWS_OF(point, velocity_fields)},
    {.name = "heading", ROWS_OF(heading, heading_fields)},
    {.name = "body", ROWS_OF(float, body_fields)},
    {.name = "life", ROWS_OF(float, timer_fields)},
    {.name = "shield", ROWS_OF(float, timer_fields)}};

/* Writes only the fields whose keys have changed, so that SQL from the console can steer too. */
static sqecs_status read_keys(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)count;
    game *g = context;
    input *controls = columns[0];
    input keys = {(int8_t)(g->held[SDL_SCANCODE_RIGHT] - g->held[SDL_SCANCODE_LEFT]),
                  g->held[SDL_SCANCODE_UP], g->held[SDL_SCANCODE_SPACE]};
    if (keys.turn != g->keys.turn)
        controls->turn = keys.turn;
    if (keys.thrust != g->keys.thrust)
        controls->thrust = keys.thrust;
    if (keys.fire != g->keys.fire)
        controls->fire = keys.fire;
    g->keys = keys;
    return SQECS_OK;
}

typedef struct c_system {
    const char *name;
    sqecs_batch_fn callback;
    struct {
        const char *table;
        sqecs_access access;
    } terms[6];
} c_system;

static const c_system key_system = {"read keys", read_keys, {{"input", SQECS_WRITE}}};

static const c_system drawing_systems[] = {
    {"draw sky", draw_sky, {{NULL, SQECS_READ}}},
    {"draw rocks",
     draw_rocks,
     {{"position", SQECS_READ},
      {"heading", SQECS_READ},
      {"body", SQECS_READ},
      {"rock", SQECS_REQUIRE}}},
    {"draw sparks",
     draw_sparks,
     {{"position", SQECS_READ},
      {"velocity", SQECS_READ},
      {"life", SQECS_READ},
      {"spark", SQECS_REQUIRE}}},
    {"draw bullets",
     draw_bullets,
     {{"position", SQECS_READ}, {"velocity", SQECS_READ}, {"bullet", SQECS_REQUIRE}}},
    {"draw ships",
     draw_ships,
     {{"position", SQECS_READ},
      {"heading", SQECS_READ},
      {"shield", SQECS_OPTIONAL},
      {"input", SQECS_READ},
      {"ship", SQECS_REQUIRE}}},
    {"draw standing", draw_scoreboard, {{"game", SQECS_READ}}}};

static sqecs_status attach_system(sqecs_world *world, const c_system *system, const char *phase,
                                  void *context)
{
    sqecs_system_desc desc = {
        .name = system->name, .callback = system->callback, .context = context, .phase = phase};
    for (size_t i = 0; system->terms[i].table; i++) {
        const char *table = system->terms[i].table;
        desc.terms[i] = (sqecs_term){sqecs_component_find(world, table), system->terms[i].access};
        if (!desc.terms[i].component) {
            char message[80];
            SDL_snprintf(message, sizeof message, "%s needs the table %s", system->name, table);
            return sqecs_fail(world, message);
        }
    }
    sqecs_status status = sqecs_system_remove(world, system->name);
    return status == SQECS_OK || status == SQECS_NOT_FOUND ? sqecs_system_define(world, &desc)
                                                           : status;
}

sqecs_status game_attach_systems(game *g)
{
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < SDL_arraysize(bound_tables); i++) {
        sqecs_component bound = 0;
        status = sqecs_component_define(g->world, &bound_tables[i], &bound);
    }
    if (status == SQECS_OK)
        status = attach_system(g->world, &key_system, "input", g);
    for (size_t i = 0; status == SQECS_OK && i < SDL_arraysize(drawing_systems); i++)
        status = attach_system(g->world, &drawing_systems[i], "render", &g->canvas);
    return status;
}
