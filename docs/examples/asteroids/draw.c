/* The systems of the render phase. Each gets its columns in the order of its terms in systems.c. */
#include "game.h"

#include <inttypes.h>

enum {
    STARS = 170,
    ROCK_CORNERS = 11
};

static const SDL_Color starlight = {200, 215, 255, 255};
static const SDL_Color ship_colour = {110, 255, 220, 255};
static const SDL_Color fire_colour = {255, 170, 60, 255};
static const SDL_Color bullet_colour = {255, 240, 170, 255};

/* Hashes two numbers to a value in [0, 1). Seeded with a rock's id, it gives the rock the same
 * shape in every frame. */
static float noise(uint64_t a, int b)
{
    uint64_t mixed = (a * 977 + (uint64_t)b + 1) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9U;
    return (float)(mixed >> 40) * 0x1p-24F;
}

/* Clears the canvas and draws the stars, so it must be the first drawing system. */
sqecs_status draw_sky(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    (void)count;
    (void)columns;
    ((struct canvas *)canvas)->count = 0;
    float time = (float)sqecs_batch_time(batch);
    for (uint64_t star = 0; star < STARS; star++) {
        point at = {noise(star, 0) * CANVAS_WIDTH, noise(star, 1) * CANVAS_HEIGHT};
        float size = noise(star, 2) * noise(star, 3);
        float twinkle = 0.15F * SDL_sinf(time * 2 + (float)star);
        canvas_glow(canvas, at, 1.4F + 1.8F * size, faded(starlight, 0.4F + size + twinkle));
    }
    return SQECS_OK;
}

static point trail_of(point at, point velocity, float seconds)
{
    return (point){at.x - velocity.x * seconds, at.y - velocity.y * seconds};
}

sqecs_status draw_sparks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    (void)batch;
    const point *position = columns[0];
    const point *velocity = columns[1];
    const float *remaining = columns[2];
    for (size_t i = 0; i < count; i++)
        canvas_line(canvas, position[i], trail_of(position[i], velocity[i], 0.06F),
                    faded(fire_colour, remaining[i] * 2.5F));
    return SQECS_OK;
}

sqecs_status draw_bullets(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    (void)batch;
    const point *position = columns[0];
    const point *velocity = columns[1];
    for (size_t i = 0; i < count; i++) {
        canvas_glow(canvas, position[i], 10, faded(bullet_colour, 0.45F));
        canvas_line(canvas, position[i], trail_of(position[i], velocity[i], 0.025F), bullet_colour);
    }
    return SQECS_OK;
}

/* Draws a rock as facets around a peak, lit from the top left. Smaller rocks have warmer
 * colours. */
static void draw_rock(canvas *c, sqecs_entity rock, point centre, float angle, float radius)
{
    float small = SDL_clamp((48 - radius) / 36, 0.0F, 1.0F);
    SDL_Color edge = {(Uint8)(125 + 125 * small), (Uint8)(170 - 30 * small),
                      (Uint8)(255 - 40 * small), 255};
    const float step = 2 * HALF_TURN / ROCK_CORNERS;
    point corners[ROCK_CORNERS];
    for (int i = 0; i < ROCK_CORNERS; i++)
        corners[i] = point_towards(centre, angle + step * ((float)i + noise(rock, -i - 1) / 2),
                                   radius * (0.78F + 0.36F * noise(rock, i)));
    point peak = point_towards(centre, angle, radius / 4);
    for (int i = 0; i < ROCK_CORNERS; i++) {
        float light =
            0.17F + 0.11F * SDL_cosf(angle + step * (float)i + 2.7F) + 0.05F * noise(rock, 50 + i);
        SDL_Color facet = {(Uint8)((float)edge.r * light), (Uint8)((float)edge.g * light),
                           (Uint8)((float)edge.b * light), 255};
        canvas_triangle(c, (SDL_Vertex){.position = peak, .color = facet},
                        (SDL_Vertex){.position = corners[i], .color = facet},
                        (SDL_Vertex){.position = corners[(i + 1) % ROCK_CORNERS], .color = facet});
    }
    canvas_outline(c, corners, ROCK_CORNERS, edge);
}

/* A rock that crosses an edge shows at the opposite one too. */
sqecs_status draw_rocks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    const sqecs_entity *rock = sqecs_batch_entities(batch);
    const point *position = columns[0];
    const heading *turned = columns[1];
    const float *radius = columns[2];
    for (size_t i = 0; i < count; i++) {
        float reach = radius[i] * 1.2F;
        for (int copy = 0; copy < 9; copy++) {
            int column = copy % 3 - 1;
            int row = copy / 3 - 1;
            point at = {position[i].x + (float)(column * CANVAS_WIDTH),
                        position[i].y + (float)(row * CANVAS_HEIGHT)};
            if (at.x > -reach && at.x < CANVAS_WIDTH + reach && at.y > -reach &&
                at.y < CANVAS_HEIGHT + reach)
                draw_rock(canvas, rock[i], at, turned[i].angle, radius[i]);
        }
    }
    return SQECS_OK;
}

static void draw_hull(canvas *c, point centre, float angle, float size)
{
    const point hull[] = {point_towards(centre, angle, size),
                          point_towards(centre, angle + 2.45F, size * 0.9F),
                          point_towards(centre, angle, size * -0.35F),
                          point_towards(centre, angle - 2.45F, size * 0.9F)};
    canvas_outline(c, hull, (int)SDL_arraysize(hull), ship_colour);
}

static void draw_flame(canvas *c, point ship, float angle, float flicker)
{
    point tip = point_towards(ship, angle, -24 - 10 * flicker);
    canvas_glow(c, point_towards(ship, angle, -17), 18, faded(fire_colour, 0.5F));
    canvas_line(c, point_towards(ship, angle + 2.75F, 11), tip, fire_colour);
    canvas_line(c, point_towards(ship, angle - 2.75F, 11), tip, fire_colour);
}

static void draw_shield(canvas *c, point ship, float remaining)
{
    point ring[24];
    for (size_t i = 0; i < SDL_arraysize(ring); i++)
        ring[i] = point_towards(ship, (float)i * HALF_TURN / 12, 26);
    canvas_outline(c, ring, (int)SDL_arraysize(ring), faded(ship_colour, remaining / 3));
}

sqecs_status draw_ships(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    const point *position = columns[0];
    const heading *turned = columns[1];
    const float *shield = columns[2];
    const input *controls = columns[3];
    float flicker = noise((uint64_t)sqecs_world_tick(sqecs_batch_world(batch)), 0);
    for (size_t i = 0; i < count; i++) {
        if (controls->thrust)
            draw_flame(canvas, position[i], turned[i].angle, flicker);
        if (shield)
            draw_shield(canvas, position[i], shield[i]);
        draw_hull(canvas, position[i], turned[i].angle, 17);
    }
    return SQECS_OK;
}

static void draw_centred(canvas *c, float top, float height, const char *text)
{
    float width = ((float)SDL_strlen(text) - 0.4F) * height;
    canvas_text(c, (point){(CANVAS_WIDTH - width) / 2, top}, height, text, starlight);
}

sqecs_status draw_scoreboard(sqecs_batch *batch, size_t count, void *const *columns, void *canvas)
{
    (void)batch;
    (void)count;
    const scoreboard *now = columns[0];
    char text[32];
    SDL_snprintf(text, sizeof text, "%05" PRId64, now->score);
    canvas_text(canvas, (point){28, 26}, 24, text, starlight);
    SDL_snprintf(text, sizeof text, "WAVE %" PRId64, now->wave);
    canvas_text(canvas, (point){CANVAS_WIDTH - 22 - 16 * (float)SDL_strlen(text), 26}, 16, text,
                faded(starlight, 0.7F));
    for (int life = 0; life < now->lives && life < 20; life++)
        draw_hull(canvas, (point){35 + 24 * (float)life, 76}, -HALF_TURN / 2, 11);
    if (now->lives <= 0) {
        draw_centred(canvas, 240, 48, "GAME OVER");
        draw_centred(canvas, 324, 16, "PRESS ENTER");
    }
    return SQECS_OK;
}
