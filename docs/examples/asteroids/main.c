/* asteroids [--script] RULES.sql
 *
 * The main loop. With --script, which is for tests, frames pass only during the console's .wait
 * command, and as fast as they can. */
#include "game.h"

#include <stdio.h>

enum {
    FRAMES_PER_RELOAD_CHECK = 15,
    /* After a pause, the game runs at most this many ticks to catch up. */
    MAX_TICKS_BEHIND = 4
};

static void press_key(game *g, const SDL_KeyboardEvent *key)
{
    if (key->keysym.scancode == SDL_SCANCODE_ESCAPE)
        g->quitting = true;
    if (key->keysym.scancode == SDL_SCANCODE_R)
        game_rewind(g, 1);
    const scoreboard *now = sqecs_get(g->world, 0, sqecs_component_find(g->world, "game"));
    if (key->keysym.scancode == SDL_SCANCODE_RETURN && now && now->lives <= 0)
        game_restart(g);
}

static void handle_events(game *g)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT)
            g->quitting = true;
        if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP)
            g->held[event.key.keysym.scancode] = event.type == SDL_KEYDOWN;
        if (event.type == SDL_KEYDOWN)
            press_key(g, &event.key);
    }
}

/* A tick that fails changes nothing, so the game stands still until the error is fixed. */
static void run_tick(game *g)
{
    bool failed = sqecs_tick(g->world, 1.0 / TICKS_PER_SECOND, 1) != SQECS_OK;
    if (failed && !g->stalled) {
        printf("The game waits: %s\n", sqecs_message(g->world));
        console_prompt(g);
    }
    if (!failed)
        game_checkpoint(g);
    g->stalled = failed;
}

static Uint64 ticks_due(void)
{
    return SDL_GetTicks64() * TICKS_PER_SECOND / 1000;
}

static void play(game *g)
{
    Uint64 ticks = ticks_due();
    bool has_run = false;
    for (Uint64 frame = 0; console_poll(g), !g->quitting; frame++) {
        handle_events(g);
        if (frame % FRAMES_PER_RELOAD_CHECK == 0)
            rules_reload_if_changed(g);
        bool runs = inspector_lets_game_run(g);
        if (g->scripted) {
            if (runs)
                run_tick(g);
            continue;
        }
        while (ticks_due() == ticks)
            SDL_Delay(1);
        Uint64 due = ticks_due();
        /* A step from the inspector is one tick, so a game that was paused doesn't catch up. */
        Uint64 most = !runs ? 0 : has_run ? MAX_TICKS_BEHIND : 1;
        for (Uint64 behind = SDL_min(due - ticks, most); behind > 0; behind--)
            run_tick(g);
        has_run = runs;
        ticks = due;
        canvas_render(&g->canvas, g->renderer);
        SDL_RenderPresent(g->renderer);
    }
}

static bool open_world(game *g)
{
    g->last_read_rules = SDL_LoadFile(g->rules_path, NULL);
    if (!g->last_read_rules) {
        printf("%s: the rules cannot be read\n", g->rules_path);
        return false;
    }
    if (sqlite3_open(":memory:", &g->db) != SQLITE_OK ||
        sqecs_sqlite_world(g->db, NULL, &g->world) != SQECS_OK) {
        puts(sqlite3_errmsg(g->db));
        return false;
    }
    /* The host database is only memory, so ticks need not be written to it. */
    sqecs_config_set(g->world, SQECS_SYNC, 0);
    if (!rules_apply(g, g->last_read_rules))
        return false;
    game_checkpoint(g);
    return true;
}

static bool open_window(game *g, SDL_Window **window)
{
    if (SDL_Init(SDL_INIT_VIDEO) == 0)
        *window = SDL_CreateWindow("Asteroids in SQL", SDL_WINDOWPOS_CENTERED,
                                   SDL_WINDOWPOS_CENTERED, CANVAS_WIDTH, CANVAS_HEIGHT,
                                   SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (*window)
        g->renderer = SDL_CreateRenderer(*window, -1, SDL_RENDERER_PRESENTVSYNC);
    if (g->renderer && SDL_RenderSetLogicalSize(g->renderer, CANVAS_WIDTH, CANVAS_HEIGHT) == 0)
        return true;
    printf("No window: %s\n", SDL_GetError());
    return false;
}

int main(int argc, char **argv)
{
    game g = {.scripted = argc > 1 && SDL_strcmp(argv[1], "--script") == 0};
    if (argc != 2 + g.scripted) {
        puts("usage: asteroids [--script] RULES.sql");
        return 2;
    }
    g.rules_path = argv[argc - 1];
    SDL_Window *window = NULL;
    bool opened = open_world(&g) && open_window(&g, &window);
    if (opened) {
        inspector_open(&g);
        console_open(&g);
        play(&g);
        inspector_close(&g);
    }
    if (g.renderer)
        SDL_DestroyRenderer(g.renderer);
    if (window)
        SDL_DestroyWindow(window);
    SDL_free(g.canvas.vertices);
    SDL_free(g.last_read_rules);
    sqlite3_free(g.active_rules);
    sqlite3_free(g.statement);
    SDL_Quit();
    return sqlite3_close(g.db) == SQLITE_OK && opened ? 0 : 1;
}
