/* Hot reloading of the rules. sqecs_define gives the live world the file's tables and systems, and
 * the world keeps its entities and timers. */
#include "game.h"

#include <stdio.h>

/* Runs a tick and rolls it back, to catch rules that fail only when they run. */
static sqecs_status dry_run_tick(game *g)
{
    sqecs_status status = sqecs_begin(g->world);
    if (status != SQECS_OK)
        return status;
    input keys = g->keys;
    status = sqecs_tick(g->world, 1.0 / TICKS_PER_SECOND, 1);
    g->keys = keys;
    sqecs_rollback(g->world);
    return status;
}

static sqecs_status define_and_try(game *g, const char *text)
{
    sqecs_status status = sqecs_define(g->world, text, 0, NULL);
    if (status == SQECS_OK)
        status = game_attach_systems(g);
    return status == SQECS_OK ? dry_run_tick(g) : status;
}

/* The transaction also takes back rules that the C code cannot work with. */
bool rules_apply(game *g, const char *text)
{
    bool begun = sqecs_begin(g->world) == SQECS_OK;
    if (!begun || define_and_try(g, text) != SQECS_OK) {
        printf("%s: %s\n", g->rules_path, sqecs_message(g->world));
        if (begun)
            sqecs_rollback(g->world);
        return false;
    }
    char *copy = sqlite3_mprintf("%s", text);
    sqlite3_free(g->active_rules);
    g->active_rules = copy;
    return sqecs_commit(g->world) == SQECS_OK;
}

void rules_reload_if_changed(game *g)
{
    /* While an editor saves, the file may be missing or empty for a moment. */
    char *text = SDL_LoadFile(g->rules_path, NULL);
    if (!text || !*text || SDL_strcmp(text, g->last_read_rules) == 0) {
        SDL_free(text);
        return;
    }
    SDL_free(g->last_read_rules);
    g->last_read_rules = text;
    puts(rules_apply(g, text) ? "The rules are reloaded." : "The old rules stay in force.");
    console_prompt(g);
}
