/* A SQL console on the terminal. Input is polled between ticks, so the game runs on while you
 * type. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "game.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

static const char console_help[] =
    "Arrows steer, space fires, R rewinds and Enter starts anew after the game is over.\n"
    "This terminal is a SQL console on the live world. Try:\n"
    "  SELECT * FROM ship;\n"
    "  SELECT name, engine, seconds FROM ecs_systems;\n"
    "  UPDATE ecs_systems SET sql = replace(sql, '0.18', '0.02') WHERE name = 'shoot';\n"
    "  WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 100)\n"
    "  INSERT INTO rock(position_x, velocity_dy, body_radius) SELECT i * 9.6, 90 * ecs_random(i), "
    "12 FROM n;\n"
    "  SELECT ecs_save('asteroids.db');\n"
    "  .rewind SECONDS    .press KEY    .release KEY    .wait FRAMES    .shot FILE.bmp    .quit\n";

void console_prompt(const game *g)
{
    if (g->interactive && g->listening)
        fputs(g->statement ? " ...> " : "ecs> ", stdout);
    fflush(stdout);
}

void console_open(game *g)
{
    /* Read unbuffered, because poll() cannot see input that stdio has buffered. */
    setvbuf(stdin, NULL, _IONBF, 0);
    g->listening = true;
    g->interactive = isatty(STDIN_FILENO);
    if (g->interactive)
        printf("%sSave %s to change the rules.\n", console_help, g->rules_path);
    console_prompt(g);
}

static void print_values(int count, char **cells)
{
    for (int i = 0; i < count; i++)
        printf("%s%c", cells[i] ? cells[i] : "NULL", i + 1 < count ? '|' : '\n');
}

static int print_row(void *wants_header, int count, char **values, char **names)
{
    if (*(bool *)wants_header)
        print_values(count, names);
    *(bool *)wants_header = false;
    print_values(count, values);
    return 0;
}

static void handle_sql(game *g, const char *line)
{
    g->statement = sqlite3_mprintf("%z%s", g->statement, line);
    if (!g->statement || !sqlite3_complete(g->statement))
        return;
    bool wants_header = g->interactive;
    if (sqlite3_exec(g->db, g->statement, print_row, &wants_header, NULL) != SQLITE_OK)
        printf("Error: %s\n", sqlite3_errmsg(g->db));
    sqlite3_free(g->statement);
    g->statement = NULL;
}

static void send_key(const char *name, Uint32 type)
{
    SDL_Event event = {.key = {.type = type, .keysym.scancode = SDL_GetScancodeFromName(name)}};
    if (event.key.keysym.scancode == SDL_SCANCODE_UNKNOWN)
        printf("Error: no key is called \"%s\"; try Left, Right, Up or Space\n", name);
    else
        SDL_PushEvent(&event);
}

static void save_frame(game *g, const char *path)
{
    int width = 0;
    int height = 0;
    SDL_GetRendererOutputSize(g->renderer, &width, &height);
    SDL_Surface *frame =
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24);
    canvas_render(&g->canvas, g->renderer);
    if (!frame ||
        SDL_RenderReadPixels(g->renderer, NULL, frame->format->format, frame->pixels,
                             frame->pitch) ||
        SDL_SaveBMP(frame, path))
        printf("Error: %s\n", SDL_GetError());
    SDL_FreeSurface(frame);
}

static void handle_command(game *g, const char *line)
{
    char command[16] = "";
    char argument[256] = "";
    sscanf(line, " .%15s %255[^\r\n]", command, argument);
    long number = SDL_strtol(argument, NULL, 10);
    if (SDL_strcasecmp(command, "rewind") == 0)
        game_rewind(g, *argument ? number : 1);
    else if (SDL_strcasecmp(command, "press") == 0)
        send_key(argument, SDL_KEYDOWN);
    else if (SDL_strcasecmp(command, "release") == 0)
        send_key(argument, SDL_KEYUP);
    else if (SDL_strcasecmp(command, "wait") == 0)
        g->frames_to_wait = number;
    else if (SDL_strcasecmp(command, "shot") == 0)
        save_frame(g, argument);
    else if (SDL_strcasecmp(command, "quit") == 0)
        g->quitting = true;
    else
        fputs(console_help, stdout);
}

static void handle_line(game *g, const char *line)
{
    const char *start = line + strspn(line, " \t\r\n");
    if (!g->statement && *start == '.')
        handle_command(g, start);
    else if (g->statement || (*start && SDL_strncmp(start, "--", 2) != 0))
        handle_sql(g, line);
}

static bool line_is_ready(void)
{
    struct pollfd terminal = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&terminal, 1, 0) > 0;
}

void console_poll(game *g)
{
    if (g->frames_to_wait > 0)
        g->frames_to_wait--;
    while (g->listening && !g->quitting && g->frames_to_wait <= 0 &&
           (g->scripted || line_is_ready())) {
        char line[4096];
        g->listening = fgets(line, sizeof line, stdin) != NULL;
        if (g->listening)
            handle_line(g, line);
        else
            g->quitting = g->scripted || g->interactive;
        console_prompt(g);
    }
}
