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

/* These structs match the layout of tables that the rules declare. sqecs_component_define checks
 * that they do. */

typedef struct input {
    int8_t turn;
    bool thrust, fire;
} input;

typedef struct scoreboard {
    int64_t score, lives, wave;
} scoreboard;

typedef struct heading {
    float angle, spin;
} heading;

typedef struct game {
    sqlite3 *db;
    sqecs_world *world;
    canvas canvas;
    SDL_Renderer *renderer;
    struct sqecs_inspector *inspector;

    const char *rules_path;
    char *last_read_rules; /* the text of the rules file when it was last read */
    /* The text of the last rules that were applied without error. */
    char *active_rules;
    bool held[SDL_NUM_SCANCODES];
    input keys;          /* what the held keys meant at the last tick */
    char *statement;     /* the unfinished SQL statement typed so far, or NULL */
    long frames_to_wait; /* frames until the console reads its next line, after .wait */
    bool scripted;       /* --script: frames pass only during a .wait */
    /* Standard input has not reached its end. */
    bool listening;
    bool interactive; /* standard input is a terminal */
    bool stalled;     /* the last tick failed */
    bool quitting;
} game;

/* systems.c: binds the C structs to the rules' tables, and defines or redefines the C systems. */
sqecs_status game_attach_systems(game *g);

/* draw.c */
sqecs_status draw_sky(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_sparks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_rocks(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_bullets(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_ships(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);
sqecs_status draw_scoreboard(sqecs_batch *batch, size_t count, void *const *columns, void *canvas);

/* rules.c: applies the rules in `text` to the live world. On an error, prints it, leaves the world
 * unchanged and returns false. */
bool rules_apply(game *g, const char *text);

/* Applies the rules file if it has changed since it was last read. */
void rules_reload_if_changed(game *g);

/* console.c */
void console_open(game *g);
void console_prompt(const game *g);

/* Runs the lines that have been typed since the last call. */
void console_poll(game *g);

/* inspector.c */
void inspector_open(game *g);
void inspector_close(game *g);

/* Answers the page. Returns false while that has paused the game. */
bool inspector_lets_game_run(game *g);

/* rewind.c: call this after each tick. It takes a checkpoint once a second, and keeps those of the
 * last REWIND_SECONDS. */
void game_checkpoint(game *g);
void game_rewind(game *g, long seconds);
void game_restart(game *g);

#endif
