/* Actions on the host database, and on a second connection to it. */
#include "model/trial.h"

#include <stdio.h>

/* Writes the world to the host database if that may lack changes. Returns false, and does nothing,
 * inside a transaction. */
static bool ensure_synced(trial *t)
{
    if (!sqlite3_get_autocommit(t->db))
        return false;
    if (t->unsynced)
        run_logged(t, "SELECT ecs_sync()");
    t->unsynced = false;
    return true;
}

/* Closing rolls back a transaction that is open. */
static bool reopen(trial *t)
{
    if (!t->other || (t->unsynced && !ensure_synced(t)))
        return false;
    log_line(t, text(".open %s", t->path));
    close_connection(t->db);
    close_connection(t->replica);
    t->replica = NULL;
    attempt(t->oracle, "ROLLBACK");
    attempt(t->oracle, "DELETE FROM glow; SELECT discard('point *')");
    connect_host(t);
    return true;
}

/* The file must hold a world that passes ecs_check, whether or not it is up to date. */
static bool check_from_other(trial *t)
{
    if (!sqlite3_get_autocommit(t->db) || !t->other)
        return false;
    log_line(t, "-- second connection: SELECT ecs_check();");
    must_equal("ecs_check()", must(t->other, "SELECT ecs_check()"), "ok");
    return true;
}

/* Without WAL, a reader makes COMMIT fail with SQLITE_BUSY after the world has been written to the
 * host database. The transaction must then stay open. */
static bool commit_under_reader(trial *t)
{
    if (!t->other || sqlite3_get_autocommit(t->db))
        return false;
    attempt(t->other, "BEGIN; SELECT count(*) FROM sqlite_schema");
    log_line(t, "COMMIT; -- while a second connection reads");
    outcome commit = attempt(t->db, "COMMIT");
    attempt(t->other, "COMMIT");
    if (commit.code != SQLITE_OK && commit.code != SQLITE_BUSY)
        fail("the commit gave: %s", commit.text);
    if (commit.code == SQLITE_OK)
        must(t->oracle, "COMMIT");
    return commit.code == SQLITE_BUSY;
}

static bool compare_from_other(trial *t)
{
    if (!t->other || !ensure_synced(t))
        return false;
    log_line(t, "-- a second connection reads the world");
    compare_with_model(t, t->other);
    return true;
}

static bool write_from_other(trial *t)
{
    static const action writes[] = {
        {.text = "UPDATE position SET x = $F WHERE entity IN ($A, $B)"},
        {.text = "DELETE FROM ecs_entities WHERE entity = $A"},
        {.text = "REPLACE INTO link VALUES ($A, $B, $C)"},
        {.text = "REPLACE INTO health VALUES ($A, $V, $M)"},
        {.text = "REPLACE INTO stock VALUES ($A, $T, $V, $N, $B)"},
        {.text = "INSERT INTO quest(giver) VALUES ($A)"},
        {.text = "DELETE FROM diary WHERE about = $A OR day = $N"},
        {.text = "UPDATE tile SET height = $V, claim = $A WHERE x = $x AND y = $y"},
        {.text = "UPDATE ecs_systems SET enabled = $L WHERE name = '$Y'"},
        {.text = "CREATE VIRTUAL TABLE $P USING component(a INT)",
         .oracle_sql = "INSERT INTO spares VALUES ($I, '$P', 0)"}};
    if (!t->other || !ensure_synced(t))
        return false;
    bool accepted =
        take_step(t, t->other, &writes[(uint64_t)integer_in(t, "$I") % COUNT_OF(writes)]);
    /* C calls don't look for other connections' commits. */
    must_succeed(t->world, sqecs_sqlite_world(t->db, NULL, &t->world));
    return accepted;
}

static bool vacuum(trial *t)
{
    if (!sqlite3_get_autocommit(t->db))
        return false;
    run_logged(t, "VACUUM");
    return true;
}

/* Copies the host database with VACUUM INTO. A later ecs_load must read the copy like a
 * snapshot. */
static bool copy_host(trial *t)
{
    if (!ensure_synced(t))
        return false;
    log_line(t, fill(t, ".shell rm -f $S.db"));
    remove(fill(t, "$S.db"));
    return take_step(t, t->db, &(action){.text = "VACUUM INTO '$S.db'", "SELECT keep('$S.db')"});
}

static bool reload(trial *t)
{
    if (!ensure_synced(t))
        return false;
    log_line(t, fill(t, "-- C: sqecs_remove($A, position)"));
    must_succeed(t->world, sqecs_remove(t->world, (sqecs_entity)integer_in(t, "$A"),
                                        sqecs_component_find(t->world, "position")));
    run_logged(t, "SELECT ecs_reload()");
    return true;
}

const action host_actions[] = {
    {2, .text = "SELECT ecs_config('sync', iif($N > 1, 'commit', 'manual'))", "SELECT 1"},
    {2, .text = "SELECT ecs_sync()", "SELECT 1"},
    {3, .text = "a reopening", .procedure = reopen},
    {4, .text = "a second connection that reads", .procedure = compare_from_other},
    {3, .text = "a second connection that writes", .procedure = write_from_other},
    {4, .text = "a second connection that checks", .procedure = check_from_other},
    {8, .text = "a commit that is busy", .procedure = commit_under_reader},
    {1, .text = "a VACUUM", .procedure = vacuum},
    {1, .text = "a VACUUM INTO", .procedure = copy_host},
    {1, .text = "a reload", .procedure = reload},
    {0}};
