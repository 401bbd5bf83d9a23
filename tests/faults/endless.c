#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "faults/faults.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    SECONDS_TO_GIVE_UP = 120
};

#define ONLY(names) "DELETE FROM ecs_systems WHERE name NOT IN (" names ");"

/* Each script leaves only systems that run on `engine`. The last opens a transaction, because
 * sqecs_tick undoes a tick of C systems only inside one. */
static const struct {
    const char *sql, *engine;
} schedules[] = {
    {ONLY("'move'"), "native"},
    {ONLY("'move'") "SELECT ecs_config('trust', 1), ecs_config('threads', 2)", "native"},
    {ONLY("'move'") "SELECT ecs_config('native', 0)", "sqlite"},
    {ONLY("'heal'") "BEGIN", "c"}};

static atomic_bool returned;

/* An interrupt that arrives before the call has begun is lost, so this repeats it until the call
 * returns. */
static void *keep_interrupting(void *db)
{
    while (nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL), !returned)
        sqlite3_interrupt(db);
    return NULL;
}

static void interrupt_endless_tick(fixture *s, bool from_c)
{
    const char *before = durable_state(s->db);
    pthread_t thread;
    returned = false;
    if (pthread_create(&thread, NULL, keep_interrupting, s->db) != 0)
        fail("cannot start a thread");
    bool interrupted =
        from_c ? sqecs_tick(s->world, 0.5, 4000000000) == SQECS_INTERRUPTED
               : attempt(s->db, "SELECT ecs_tick(0.5, 4000000000)").code == SQLITE_INTERRUPT;
    returned = true;
    pthread_join(thread, NULL);
    if (!interrupted)
        fail("an endless tick was not reported as interrupted: %s", sqecs_message(s->world));
    must_equal("the world after an interrupt", durable_state(s->db), before);
}

void interrupt_endless_ticks(const void *unused)
{
    (void)unused;
    alarm(SECONDS_TO_GIVE_UP);
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        fixture s;
        fixture_restore(false);
        fixture_open(&s);
        for (int from_c = 0; from_c <= 1; from_c++) {
            attempt(s.db, "ROLLBACK");
            must(s.db, "%s", schedules[i].sql);
            must_equal("the engine", must(s.db, "SELECT engine FROM ecs_systems"),
                       schedules[i].engine);
            interrupt_endless_tick(&s, from_c);
        }
        close_connection(s.db);
        require_no_leaks();
    }
}
/* Checks that sqlite3_interrupt stops a practically endless tick, and that the tick is undone. */
