/* Runs one scenario with one kind of fault, at each of its injection points. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "faults/faults.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

typedef struct state {
    const char *durable;
    const char *transient; /* the state that is lost when the connection closes */
    const char *saved;
    bool in_transaction;
} state;

/* The results of a run without faults, which the trials are compared with. */
typedef struct reference {
    const sweep *sweep;
    state before, after;
    state rolled_back; /* the state `before`, after its transaction is rolled back */
    uint64_t output;
    long points;
} reference;

static void commit_elsewhere(fixture *s, const char *sql)
{
    fixture other = {0};
    must(s->db, "SELECT ecs_sync()");
    fixture_open(&other);
    must_succeed(other.world, game_observe(other.world, &other.observer_failures));
    must(other.db, "%s", sql);
    close_connection(other.db);
}

static void begin_trial(const sweep *plan, fixture *s)
{
    *s = (fixture){0};
    fixture_restore(plan->scenario->saves);
    if (plan->scenario->lacks_extension) {
        s->db = open_database("host.db");
        return;
    }
    fixture_open(s);
    if (plan->scenario->prepare) {
        plan->scenario->prepare(s);
        must(s->db, "SELECT ecs_sync()");
    }
    if (plan->wal)
        must(s->db, "PRAGMA journal_mode = WAL");
    if (plan->observed)
        must_succeed(s->world, game_observe(s->world, &s->observer_failures));
    if (plan->scenario->elsewhere)
        commit_elsewhere(s, plan->scenario->elsewhere);
    else if (plan->in_transaction)
        must(s->db, "BEGIN; INSERT INTO ledger VALUES (0); INSERT INTO glow VALUES (2, 1);"
                    "UPDATE game SET score = 5");
    must(s->db, "%s", plan->scenario->before ? plan->scenario->before : "");
}

static state state_of(const sweep *plan, fixture *s)
{
    if (plan->scenario->lacks_extension)
        must_succeed(s->world, plan->scenario->call(s));
    return (state){durable_state(s->db),
                   attempt(s->db, "SELECT length(ecs_diff('point')), count(*) FROM glow").text,
                   plan->scenario->saves ? saved_state() : "", !sqlite3_get_autocommit(s->db)};
}

static bool is_same(const state *a, const state *b)
{
    return strcmp(a->durable, b->durable) == 0 && strcmp(a->transient, b->transient) == 0 &&
           strcmp(a->saved, b->saved) == 0 && a->in_transaction == b->in_transaction;
}

static void require_state(const char *when, const state *found, const state *expected)
{
    if (found->in_transaction != expected->in_transaction)
        fail("%s, the transaction is %s", when, found->in_transaction ? "open" : "gone");
    must_equal(text("%s, the world", when), found->durable, expected->durable);
    must_equal(text("%s, the connection", when), found->transient, expected->transient);
    must_equal(text("%s, the snapshot", when), found->saved, expected->saved);
}

/* Allocates nothing, so that it works while faults are injected. */
static int digest_row(void *digest, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        for (const char *at = values[i] ? values[i] : "NULL"; *at; at++)
            *(uint64_t *)digest = *(uint64_t *)digest * 31 + (unsigned char)*at;
    return 0;
}

static bool call_succeeds(const scenario *called, fixture *s, uint64_t *output)
{
    *output = 0;
    return called->call ? called->call(s) == SQECS_OK
                        : sqlite3_exec(s->db, called->sql, digest_row, output, NULL) == SQLITE_OK;
}

static const char *message_of(const scenario *called, const fixture *s)
{
    return text("%s", called->call ? sqecs_message(s->world) : sqlite3_errmsg(s->db));
}

/* Runs the scenario without faults. For AT_KILL, the injection points in closing the database count
 * too. */
static reference take_reference(const sweep *plan)
{
    reference ref = {.sweep = plan};
    fixture s;
    begin_trial(plan, &s);
    ref.rolled_back = ref.before = state_of(plan, &s);
    if (attempt(s.db, "ROLLBACK").code == SQLITE_OK)
        ref.rolled_back = state_of(plan, &s);
    close_connection(s.db);

    begin_trial(plan, &s);
    injection_start(plan->kind, 0, s.db, s.world);
    bool succeeded = call_succeeds(plan->scenario, &s, &ref.output);
    ref.points = injection_stop();
    if (!succeeded)
        fail("without a fault: %s", message_of(plan->scenario, &s));
    ref.after = state_of(plan, &s);
    injection_start(plan->kind, 0, s.db, NULL);
    if (plan->kind->site != AT_KILL)
        injection_stop();
    close_connection(s.db);
    ref.points += injection_stop();
    return ref;
}

static size_t remove_temporary_files(void)
{
    glob_t matches = {0};
    size_t count = glob("*.tmp*", 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        remove(matches.gl_pathv[i]);
    globfree(&matches);
    return count;
}

static const char *reopened_state(void)
{
    fixture s;
    fixture_open(&s);
    must_equal("integrity_check", must(s.db, "PRAGMA integrity_check"), "ok");
    const char *durable = durable_state(s.db);
    close_connection(s.db);
    return durable;
}

/* Closes and reopens the database. The file must hold the connection's last state, and nothing may
 * leak. There is one exception: with persistent I/O errors, a commit whose sync failed can stay in
 * a WAL that cannot be removed, and SQLite then recovers the whole commit. */
static void end_trial(const reference *ref, fixture *s, const state *last)
{
    const sweep *plan = ref->sweep;
    bool files_fail = plan->kind->site == AT_FILE_ACCESS && plan->kind->persistent;
    if (last->in_transaction)
        must(s->db, "COMMIT");
    else if (plan->scenario->call || plan->scenario->elsewhere)
        must(s->db, "SELECT ecs_sync()");
    /* Closing must succeed even while a persistent fault continues. */
    if (plan->kind->persistent)
        injection_start(plan->kind, 1, s->db, NULL);
    close_connection(s->db);
    injection_stop();
    const char *reopened = reopened_state();
    if (!files_fail || !plan->wal || strcmp(reopened, ref->after.durable) != 0)
        must_equal("the reopened database", reopened, last->durable);
    require_no_leaks();
    if (remove_temporary_files() && !files_fail)
        fail("a draft of the snapshot was left behind");
}

/* Checks the state after the call has failed, and returns it. If nothing changed, a retry must
 * succeed. SQLite may also roll back the whole transaction, or report a fault that came after the
 * work was done. Reaching max_bytes must cause neither. */
static state check_after_error(const reference *ref, fixture *s, const char *message)
{
    const sweep *plan = ref->sweep;
    fault_site site = plan->kind->site;
    state found = state_of(plan, s);
    bool may_be_late = site != AT_MAX_BYTES && site != AT_WORLD_ALLOCATION;
    bool may_roll_back = site != AT_MAX_BYTES || !ref->after.in_transaction;
    const char *when = text("after the error \"%s\"", message);
    if (!is_same(&found, &ref->before)) {
        if (!may_be_late || !is_same(&found, &ref->after))
            require_state(when, &found,
                          may_roll_back && !found.in_transaction ? &ref->rolled_back
                                                                 : &ref->before);
        return found;
    }
    uint64_t output = 0;
    if (!call_succeeds(plan->scenario, s, &output))
        fail("%s, a second try gave: %s", when, message_of(plan->scenario, s));
    found = state_of(plan, s);
    require_state(text("%s and a second try", when), &found, &ref->after);
    return found;
}

static void try_fault(const reference *ref)
{
    const sweep *plan = ref->sweep;
    fixture s;
    uint64_t output = 0;
    begin_trial(plan, &s);
    injection_start(plan->kind, plan->progress->nth, s.db, s.world);
    bool succeeded = call_succeeds(plan->scenario, &s, &output);
    injection_stop();
    plan->progress->errors += !succeeded;
    state found =
        succeeded ? state_of(plan, &s) : check_after_error(ref, &s, message_of(plan->scenario, &s));
    /* If a call made by an observer failed, the observer got the error and its change is missing,
     * so the state cannot be compared with the reference. */
    if (succeeded && !s.observer_failures) {
        require_state("after a success", &found, &ref->after);
        if (output != ref->output)
            fail("it succeeded, but gave other rows");
    }
    end_trial(ref, &s, &found);
}

static void run_until_killed(const void *a_sweep)
{
    const sweep *plan = a_sweep;
    fixture s;
    begin_trial(plan, &s);
    injection_start(plan->kind, plan->progress->nth, s.db, s.world);
    call_succeeds(plan->scenario, &s, &(uint64_t){0});
    close_connection(s.db);
}

static void try_kill(const reference *ref)
{
    int status = run_in_child(run_until_killed, ref->sweep);
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (status != 0 && !killed)
        fail("the child process failed before it was killed");
    ref->sweep->progress->errors += killed;
    const char *durable = reopened_state();
    if (strcmp(durable, ref->after.durable) != 0)
        must_equal("the database of a killed process", durable, ref->rolled_back.durable);
    const char *saved = ref->sweep->scenario->saves ? saved_state() : "";
    if (strcmp(saved, ref->after.saved) != 0)
        must_equal("the snapshot of a killed process", saved, ref->before.saved);
    remove_temporary_files();
}

void run_sweep(const void *a_sweep)
{
    const sweep *plan = a_sweep;
    plan->progress->nth = 0;
    remove_temporary_files();
    reference ref = take_reference(plan);
    const char *kept = text("");
    long stride = plan->samples ? ref.points / plan->samples + 1 : 1;
    for (long nth = 1 + (long)(plan->seed % (uint64_t)stride); nth <= ref.points; nth += stride) {
        plan->progress->nth = nth;
        plan->progress->trials++;
        if (plan->kind->site == AT_KILL)
            try_kill(&ref);
        else
            try_fault(&ref);
        free_texts_after(kept);
    }
}
