/* Actions that save, restore and replicate the state: checkpoints, snapshots and diffs. */
#include "model/trial.h"

#include <stdio.h>
#include <string.h>

static sqecs_status rewind_in_c(trial *t)
{
    return sqecs_rewind(t->world, fill(t, "point $S"));
}

static sqecs_status load_in_c(trial *t)
{
    return sqecs_load(t->world, fill(t, "$S.db"), SQECS_DROP_UNKNOWN, NULL);
}

static bool import_if_small(trial *t)
{
    static const action import = {.text = "SELECT ecs_import('$S.db')",
                                  .oracle_sql = "SELECT import('$S.db')"};
    return !t->large_world && sqecs_world_entities(t->world) < 60 && take_step(t, t->db, &import);
}

/* A diff declares no tables, so after DDL the replica starts again from a snapshot. */
static bool replicate(trial *t)
{
    const char *tables = text("%s %s", must(t->oracle, "SELECT * FROM spares; SELECT * FROM shape"),
                              must(t->db, "SELECT sql FROM sqlite_schema WHERE name = 'label'"));
    if (t->replica && strcmp(tables, t->replica_tables) == 0) {
        const char *diff = run_logged(t, "SELECT quote(ecs_diff('sent')) /* for the replica */");
        must(t->replica, "SELECT ecs_apply(%s)", diff);
    } else {
        close_connection(t->replica);
        t->replica = open_world(":memory:", &(sqecs_world *){NULL});
        run_logged(t, "SELECT ecs_save('replica.db') /* for a new replica */");
        must(t->replica, "SELECT ecs_load('replica.db')");
    }
    snprintf(t->replica_tables, sizeof t->replica_tables, "%s", tables);
    run_logged(t, "SELECT ecs_checkpoint('sent')");
    compare_with_model(t, t->replica);
    return true;
}

/* Runs a tick, rewinds it, and applies it again as a diff. The hash must be the one after the
 * tick. */
static bool replay_by_diff(trial *t)
{
    static const action tick = {.text = "SELECT ecs_tick($D)", .oracle_sql = "SELECT tick($D, 1)"};
    const char *before = run_logged(t, "SELECT ecs_checkpoint('replay') < 0, ecs_hash()");
    bool ticked = take_step(t, t->db, &tick);
    const char *after = must(t->db, "SELECT ecs_hash()");
    const char *diff = run_logged(t, "SELECT quote(ecs_diff('replay'))");
    must_equal("the hash after a rewind",
               run_logged(t, "SELECT ecs_rewind('replay') < 0, ecs_hash()"), before);
    must(t->db, "SELECT ecs_apply(%s)", diff);
    log_line(t, "-- that diff is applied");
    must_equal("the hash after a diff", must(t->db, "SELECT ecs_hash()"), after);
    return ticked;
}

const action history_actions[] = {
    {6, .text = "SELECT ecs_checkpoint('point $S')", "SELECT keep('point $S')"},
    {4, .text = "SELECT ecs_rewind('point $S')", "SELECT rewind('point $S')"},
    {2, "sqecs_rewind(point $S)", "SELECT rewind('point $S')", .call = rewind_in_c},
    {1, .text = "SELECT ecs_forget('point $S')", "SELECT discard('point $S')"},
    {4, .text = "SELECT ecs_save('$S.db')", "SELECT keep('$S.db')"},
    {3, .text = "SELECT ecs_load('$S.db')", "SELECT load('$S.db', 0)"},
    {2, "sqecs_load($S.db, SQECS_DROP_UNKNOWN)", "SELECT load('$S.db', 1)", .call = load_in_c},
    {2, .text = "an import", .procedure = import_if_small},
    {5, .text = "a diff to the replica", .procedure = replicate},
    {2, .text = "a replay by a diff", .procedure = replay_by_diff},
    {0}};
