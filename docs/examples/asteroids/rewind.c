/* Checkpoints share their pages with the world, so keeping a minute of them costs little. */
#include "game.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct moment {
    char name[32];
} moment;

static moment moment_at(int64_t second)
{
    moment m;
    SDL_snprintf(m.name, sizeof m.name, "second %" PRId64, second);
    return m;
}

void game_remember(game *g)
{
    int64_t tick = sqecs_world_tick(g->world);
    int64_t second = tick / TICKS_PER_SECOND;
    if (tick % TICKS_PER_SECOND != 0)
        return;
    if (sqecs_checkpoint(g->world, moment_at(second).name) != SQECS_OK)
        puts(sqecs_message(g->world));
    /* The start stays, for a new game. After a jump in time, the old one may not exist. */
    if (second > REWIND_SECONDS + 1)
        sqecs_forget(g->world, moment_at(second - REWIND_SECONDS - 1).name);
}

/* Systems are part of the state, so the rules in force are put back, and so are the keys. */
static void return_to(game *g, int64_t second)
{
    /* The console may have jumped over some seconds, which then have no checkpoint. */
    int64_t oldest = SDL_max(second - REWIND_SECONDS, 0);
    sqecs_status status = SQECS_NOT_FOUND;
    for (; status == SQECS_NOT_FOUND && second >= oldest; second--)
        status = sqecs_rewind(g->world, moment_at(second).name);
    if (status != SQECS_OK) {
        printf("Error: %s\n", sqecs_message(g->world));
        return;
    }
    input *controls = sqecs_get_mut(g->world, 0, sqecs_component_find(g->world, "input"));
    if (controls)
        *controls = g->keys;
    if (g->rules_in_force)
        rules_adopt(g, g->rules_in_force);
}

void game_rewind(game *g, long seconds)
{
    int64_t now = sqecs_world_tick(g->world) / TICKS_PER_SECOND;
    return_to(g, SDL_max(now - SDL_clamp(seconds, 0, REWIND_SECONDS), 0));
}

void game_restart(game *g)
{
    return_to(g, 0);
}
