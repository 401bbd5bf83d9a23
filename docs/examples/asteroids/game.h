/* Asteroids in a window. The rules are SQL, input and drawing are C systems on the same world, and
 * the terminal is a SQL console. */
#ifndef ASTEROIDS_GAME_H
#define ASTEROIDS_GAME_H

#include "canvas.h"
#include "sqecs_sqlite.h"

enum {
    TICKS_PER_SECOND = 60,
    REWIND_SECONDS = 60
};

/* These have the layout of the tables in the rules, which sqecs_component_define checks. */

typedef struct input {
    int8_t turn;
    bool thrust, fire;
} input;

typedef struct standing {
    int64_t score, lives, wave;
} standing;

typedef struct heading {
    float angle, spin;
} heading;

typedef struct game {
    sqlite3 *db;
    sqecs_world *world;
    canvas canvas;
    SDL_Renderer *renderer;

    const char *rules_path;
    char *rules_seen; /* the file when it was last read */
    char *rules_in_force;
    bool held[SDL_NUM_SCANCODES];
    input keys;      /* what the held keys meant at the last tick */
    char *statement; /* typed so far */
    long waiting;    /* frames until the console reads on */
    bool scripted;   /* frames pass only when the console waits */
    bool listening;
    bool prompting; /* the console is a terminal */
    bool stalled;   /* the last tick failed */
    bool quitting;
} game;

/* systems.c: binds the structs to the rules' tables, and adds the C systems anew. */
sqecs_status game_attach_systems(game *g);

/* draw.c */
sqecs_status draw_sky(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_sparks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_rocks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_bullets(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_ships(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_standing(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);

/* rules.c: puts rules in force, or prints their mistake and leaves the world as it was. */
bool rules_adopt(game *g, const char *text);

/* Adopts the file if it has changed. */
void rules_watch(game *g);

/* console.c */
void console_open(game *g);
void console_prompt(const game *g);

/* Carries out the lines that have been typed. */
void console_poll(game *g);

/* rewind.c: keeps a checkpoint for each of the last seconds. */
void game_remember(game *g);
void game_rewind(game *g, long seconds);
void game_restart(game *g);

#endif
