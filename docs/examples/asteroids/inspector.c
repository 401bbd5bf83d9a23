/* The inspector, which shows the live world in a browser. The game also builds without it. */
#include "game.h"

#include <stdio.h>

#ifdef ASTEROIDS_INSPECTOR
#include "sqecs_inspector.h"

void inspector_open(game *g)
{
    if (sqecs_inspector_start(g->world, NULL, &g->inspector) == SQECS_OK)
        printf("The inspector is at %s\n", sqecs_inspector_address(g->inspector));
    else
        printf("No inspector: %s\n", sqecs_message(g->world));
}

bool inspector_lets_game_run(game *g)
{
    return sqecs_inspector_poll(g->inspector);
}

void inspector_close(game *g)
{
    sqecs_inspector_stop(g->inspector);
}
#else
void inspector_open(game *g)
{
    if (!g->scripted)
        puts("No inspector: it needs libmicrohttpd and npm, which `make deps play` installs.");
}

bool inspector_lets_game_run(game *g)
{
    (void)g;
    return true;
}

void inspector_close(game *g)
{
    (void)g;
}
#endif
