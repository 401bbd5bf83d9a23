/* Drawing primitives: glowing lines, spots and text. They add triangles to a canvas, which
 * canvas_render then draws as one frame. */
#ifndef ASTEROIDS_CANVAS_H
#define ASTEROIDS_CANVAS_H

#include <SDL.h>

enum {
    CANVAS_WIDTH = 960,
    CANVAS_HEIGHT = 600
};

#define HALF_TURN 3.14159265F

typedef SDL_FPoint point;

typedef struct canvas {
    SDL_Vertex *vertices;
    int count, capacity;
} canvas;

/* Adds a triangle, or drops it if memory runs out. */
void canvas_triangle(canvas *c, SDL_Vertex first, SDL_Vertex second, SDL_Vertex third);

/* Draws a round spot that fades to nothing at its rim. */
void canvas_glow(canvas *c, point centre, float radius, SDL_Color colour);

void canvas_line(canvas *c, point from, point to, SDL_Color colour);
void canvas_outline(canvas *c, const point *corners, int count, SDL_Color colour);

/* Draws text made of digits and the few capitals that the game needs. Each character, with its gap,
 * is as wide as it is high. */
void canvas_text(canvas *c, point top_left, float height, const char *text, SDL_Color colour);

void canvas_render(const canvas *c, SDL_Renderer *renderer);

static inline SDL_Color faded(SDL_Color colour, float opacity)
{
    colour.a = (Uint8)((float)colour.a * SDL_clamp(opacity, 0.0F, 1.0F));
    return colour;
}

static inline point point_towards(point from, float angle, float distance)
{
    return (point){from.x + SDL_cosf(angle) * distance, from.y + SDL_sinf(angle) * distance};
}

#endif
