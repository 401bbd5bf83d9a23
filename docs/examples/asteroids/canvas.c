#include "canvas.h"

enum {
    GLOW_SIDES = 12,
    MAX_VERTICES = 1 << 22
};

void canvas_triangle(canvas *c, SDL_Vertex first, SDL_Vertex second, SDL_Vertex third)
{
    if (c->count + 3 > c->capacity) {
        int capacity = SDL_min(c->capacity * 2 + 1024, MAX_VERTICES);
        SDL_Vertex *grown = c->count + 3 <= capacity
                                ? SDL_realloc(c->vertices, (size_t)capacity * sizeof *grown)
                                : NULL;
        if (!grown)
            return;
        c->vertices = grown;
        c->capacity = capacity;
    }
    c->vertices[c->count++] = first;
    c->vertices[c->count++] = second;
    c->vertices[c->count++] = third;
}

static SDL_Vertex vertex(point at, SDL_Color colour)
{
    return (SDL_Vertex){.position = at, .color = colour};
}

void canvas_glow(canvas *c, point centre, float radius, SDL_Color colour)
{
    const float step = 2 * HALF_TURN / GLOW_SIDES;
    SDL_Color rim = faded(colour, 0);
    for (int side = 0; side < GLOW_SIDES; side++)
        canvas_triangle(c, vertex(centre, colour),
                        vertex(point_towards(centre, step * (float)side, radius), rim),
                        vertex(point_towards(centre, step * (float)(side + 1), radius), rim));
}

/* Draws a band along the line that fades out to both sides and past both ends. */
static void soft_band(canvas *c, point from, point to, float reach, SDL_Color colour)
{
    float length = SDL_sqrtf((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
    if (!(length > 0))
        return;
    point along = {(to.x - from.x) * reach / length, (to.y - from.y) * reach / length};
    SDL_Vertex start = vertex(from, colour);
    SDL_Vertex end = vertex(to, colour);
    SDL_Color edge = faded(colour, 0);
    SDL_Vertex before = vertex((point){from.x - along.x / 2, from.y - along.y / 2}, edge);
    SDL_Vertex after = vertex((point){to.x + along.x / 2, to.y + along.y / 2}, edge);
    for (int side = 0; side < 2; side++) {
        point across = side ? (point){along.y, -along.x} : (point){-along.y, along.x};
        SDL_Vertex by_start = vertex((point){from.x + across.x, from.y + across.y}, edge);
        SDL_Vertex by_end = vertex((point){to.x + across.x, to.y + across.y}, edge);
        canvas_triangle(c, start, by_start, before);
        canvas_triangle(c, start, end, by_start);
        canvas_triangle(c, end, by_end, by_start);
        canvas_triangle(c, end, after, by_end);
    }
}

void canvas_line(canvas *c, point from, point to, SDL_Color colour)
{
    soft_band(c, from, to, 7, faded(colour, 0.2F));
    soft_band(c, from, to, 1.8F, colour);
}

void canvas_outline(canvas *c, const point *corners, int count, SDL_Color colour)
{
    for (int i = 0; i < count; i++)
        canvas_line(c, corners[i], corners[(i + 1) % count], colour);
}

/* A glyph is one stroke through a 3 by 3 grid, whose points are numbered like a telephone keypad: 1
 * is top left, and 9 bottom right. */
static const char *const glyphs[128] = {
    ['0'] = "13971",   ['1'] = "28",      ['2'] = "136479", ['3'] = "1364697", ['4'] = "14639",
    ['5'] = "314697",  ['6'] = "317964",  ['7'] = "139",    ['8'] = "4139746", ['9'] = "641397",
    ['A'] = "7426964", ['E'] = "3145479", ['G'] = "317965", ['M'] = "71539",   ['N'] = "7193",
    ['O'] = "13971",   ['P'] = "71364",   ['R'] = "713649", ['S'] = "314697",  ['T'] = "1328",
    ['V'] = "183",     ['W'] = "17593"};

static point on_keypad(point top_left, float height, char key)
{
    int column = (key - '1') % 3;
    int row = (key - '1') / 3;
    return (point){top_left.x + (float)column * height * 0.3F,
                   top_left.y + (float)row * height / 2};
}

void canvas_text(canvas *c, point top_left, float height, const char *text, SDL_Color colour)
{
    for (; *text; text++, top_left.x += height)
        for (const char *key = glyphs[*text & 127]; key && key[1]; key++)
            canvas_line(c, on_keypad(top_left, height, key[0]), on_keypad(top_left, height, key[1]),
                        colour);
}

void canvas_render(const canvas *c, SDL_Renderer *renderer)
{
    SDL_SetRenderDrawColor(renderer, 6, 8, 20, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    SDL_RenderGeometry(renderer, NULL, c->vertices, c->count, NULL, 0);
}
