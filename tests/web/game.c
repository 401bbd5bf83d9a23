/* inspected-game RULES.sql TICKS [PORT]: a game that runs as fast as it can, for bench.ts to time.
 * It obeys these lines of its input:
 *
 *     start     starts the inspector, and prints its address
 *     measure   plays the same TICKS frames twice, and prints the seconds that they took: first
 *               with no call of the inspector, so that any page waits, and then with one a frame */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "base/stopwatch.h"
#include "sqecs_inspector.h"
#include "sqecs_sqlite.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DT (1.0 / 60)

typedef struct timed_game {
    sqecs_world *world;
    sqecs_inspector *inspector;
    long ticks;
    uint16_t port;
} timed_game;

static sqecs_status time_frames(const timed_game *game, sqecs_inspector *inspector, char after)
{
    sqecs_status status = sqecs_rewind(game->world, "start");
    double start = sqe_stopwatch();
    for (long done = 0; status == SQECS_OK && done < game->ticks; done++)
        if (!inspector || sqecs_inspector_poll(inspector))
            status = sqecs_tick(game->world, DT, 1);
    printf("%.6f%c", sqe_stopwatch() - start, after);
    return status;
}

static sqecs_status obey(timed_game *game, const char *line)
{
    if (strcmp(line, "measure\n") == 0) {
        sqecs_status status = time_frames(game, NULL, ' ');
        return status == SQECS_OK ? time_frames(game, game->inspector, '\n') : status;
    }
    sqecs_inspector_stop(game->inspector);
    sqecs_status status = sqecs_inspector_start(
        game->world, &(sqecs_inspector_desc){.port = game->port}, &game->inspector);
    puts(sqecs_inspector_address(game->inspector));
    return status;
}

static void obey_input(timed_game *game)
{
    char line[40];
    setvbuf(stdin, NULL, _IONBF, 0);
    for (;; fflush(stdout)) {
        while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 1) == 0)
            sqecs_inspector_poll(game->inspector);
        if (!fgets(line, sizeof line, stdin))
            return;
        if (obey(game, line) != SQECS_OK)
            puts(sqecs_message(game->world));
    }
}

static bool read_rules(sqlite3 *db, const char *path)
{
    static char rules[100000];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    rules[fread(rules, 1, sizeof rules - 1, file)] = '\0';
    fclose(file);
    return sqlite3_exec(db, rules, NULL, NULL, NULL) == SQLITE_OK &&
           sqlite3_exec(db, "SELECT ecs_tick(1.0 / 60, 20), ecs_checkpoint('start')", NULL, NULL,
                        NULL) == SQLITE_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    timed_game game = {.ticks = strtol(argv[2], NULL, 10),
                       .port = argc > 3 ? (uint16_t)strtol(argv[3], NULL, 10) : 0};
    sqlite3 *db = NULL;
    bool is_ready = sqlite3_open(":memory:", &db) == SQLITE_OK &&
                    sqecs_sqlite_world(db, NULL, &game.world) == SQECS_OK &&
                    sqecs_config_set(game.world, SQECS_SYNC, 0) == SQECS_OK &&
                    read_rules(db, argv[1]);
    if (is_ready)
        obey_input(&game);
    else
        fprintf(stderr, "%s: %s\n", argv[1], sqlite3_errmsg(db));
    sqecs_inspector_stop(game.inspector);
    sqlite3_close(db);
    return is_ready ? 0 : 1;
}
