/* sqecs-inspect FILE [DT]: shows a snapshot or a host database in the inspector. It loads the world
 * into memory, so the file never changes. The world starts paused, and ticks by DT seconds. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "sqecs_inspector.h"
#include "sqecs_sqlite.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FRAMES_PER_SECOND = 60,
    NANOSECONDS_PER_SECOND = 1000000000
};

static volatile sig_atomic_t is_quitting;

static void quit(int signal_number)
{
    (void)signal_number;
    is_quitting = 1;
}

static void play(sqecs_world *world, sqecs_inspector *inspector, double dt)
{
    while (!is_quitting) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        bool ticks = sqecs_inspector_poll(inspector);
        if (ticks && sqecs_tick(world, dt, 1) != SQECS_OK)
            sqecs_inspector_pause(inspector, sqecs_message(world));
        clock_gettime(CLOCK_MONOTONIC, &end);
        long spent = (long)(end.tv_sec - start.tv_sec) * NANOSECONDS_PER_SECOND + end.tv_nsec -
                     start.tv_nsec;
        /* A paused world answers sooner. */
        long left = NANOSECONDS_PER_SECOND / FRAMES_PER_SECOND / (ticks ? 1 : 4) - spent;
        if (left > 0)
            nanosleep(&(struct timespec){.tv_nsec = left}, NULL);
    }
}

static sqecs_status inspect(sqecs_world *world, const char *path, double dt)
{
    sqecs_inspector *inspector = NULL;
    sqecs_status status = sqecs_config_set(world, SQECS_SYNC, 0);
    if (status == SQECS_OK)
        status = sqecs_load(world, path, 0, NULL);
    if (status == SQECS_OK)
        status =
            sqecs_inspector_start(world, &(sqecs_inspector_desc){.max_seconds = 10}, &inspector);
    if (status != SQECS_OK)
        return status;
    printf("The inspector is at %s\n%s will not change: download a snapshot to keep your edits. "
           "Press Ctrl+C to quit.\n",
           sqecs_inspector_address(inspector), path);
    (void)fflush(stdout);
    (void)signal(SIGINT, quit);
    (void)signal(SIGTERM, quit);
    sqecs_inspector_pause(inspector, NULL);
    play(world, inspector, dt);
    sqecs_inspector_stop(inspector);
    return SQECS_OK;
}

int main(int argc, char **argv)
{
    char *end = "";
    double dt = argc == 3 ? strtod(argv[2], &end) : 1.0 / FRAMES_PER_SECOND;
    if (argc < 2 || argc > 3 || !*argv[1] || *end || !(dt >= 0)) {
        (void)fputs("Name a snapshot or a host database, and perhaps the seconds in a tick:\n"
                    "  make inspect DB=world.db [DT=0.1]\n  sqecs-inspect world.db [0.1]\n",
                    stderr);
        return 2;
    }
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    bool succeeded = sqlite3_open(":memory:", &db) == SQLITE_OK &&
                     sqecs_sqlite_world(db, NULL, &world) == SQECS_OK &&
                     inspect(world, argv[1], dt) == SQECS_OK;
    if (!succeeded)
        (void)fprintf(stderr, "%s\n", world ? sqecs_message(world) : sqlite3_errmsg(db));
    sqlite3_close(db);
    return succeeded ? 0 : 1;
}
