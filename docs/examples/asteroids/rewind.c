/* Rewinding and restarting the game. Checkpoints share unchanged pages with the world, so keeping a
 * minute of them costs little. */
#include "game.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct checkpoint_name {
    char name[32];
} checkpoint_name;

static checkpoint_name checkpoint_at(int64_t second)
{
    checkpoint_name m;
    SDL_snprintf(m.name, sizeof m.name, "second %" PRId64, second);
    return m;
}

void game_checkpoint(game *g)
{
    int64_t tick = sqecs_world_tick(g->world);
    int64_t second = tick / TICKS_PER_SECOND;
    if (tick % TICKS_PER_SECOND != 0)
        return;
    if (sqecs_checkpoint(g->world, checkpoint_at(second).name) != SQECS_OK)
        puts(sqecs_message(g->world));
    /* The checkpoint of second 0 is kept for restarts. If the console has skipped some seconds, the
     * one to forget may not exist, so errors are ignored. */
    if (second > REWIND_SECONDS + 1)
        sqecs_forget(g->world, checkpoint_at(second - REWIND_SECONDS - 1).name);
}

/* A rewind also restores the input of that time, and which systems were enabled. So this applies
 * the current keys and rules again afterwards. */
static void rewind_to(game *g, int64_t second)
{
    /* The console may have jumped over some seconds, which then have no checkpoint. */
    int64_t oldest = SDL_max(second - REWIND_SECONDS, 0);
    sqecs_status status = SQECS_NOT_FOUND;
    for (; status == SQECS_NOT_FOUND && second >= oldest; second--)
        status = sqecs_rewind(g->world, checkpoint_at(second).name);
    if (status != SQECS_OK) {
        printf("Error: %s\n", sqecs_message(g->world));
        return;
    }
    input *controls = sqecs_get_mut(g->world, 0, sqecs_component_find(g->world, "input"));
    if (controls)
        *controls = g->keys;
    if (g->active_rules)
        rules_apply(g, g->active_rules);
}

void game_rewind(game *g, long seconds)
{
    int64_t now = sqecs_world_tick(g->world) / TICKS_PER_SECOND;
    rewind_to(g, SDL_max(now - SDL_clamp(seconds, 0, REWIND_SECONDS), 0));
}

void game_restart(game *g)
{
    rewind_to(g, 0);
}
