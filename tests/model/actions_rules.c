/* Actions that run systems, and that change the schedule, the settings, the schema or the
 * transaction. */
#include "model/trial.h"

#include <string.h>

#define NOTHING "SELECT 1"

static sqecs_status tick(trial *t)
{
    return sqecs_tick(t->world, real_in(t, "$D"), integer_in(t, "$M"));
}

static sqecs_status enable(trial *t)
{
    return sqecs_system_enable(t->world, fill(t, "$Y"), integer_in(t, "$L") != 0);
}

const action schedule_actions[] = {
    {14, .text = "SELECT ecs_tick($D)", "SELECT tick($D, 1)"},
    {3, .text = "SELECT ecs_tick($D, $M)", "SELECT tick($D, $M)"},
    {3, "sqecs_tick($D, $M)", "SELECT tick($D, $M)", .call = tick},
    {5, .text = "SELECT ecs_run('$Y', $D)", "SELECT run('$Y', $D)"},
    {16, .text = "INSERT $K INTO ecs_systems(name, sql, phase, priority, interval, every) "
                 "VALUES ('$Y', $Z, '$H', $R, $W)"},
    {3, .text = "UPDATE ecs_systems SET (interval, every) = ($W) WHERE name = '$Y'"},
    {2, .text = "UPDATE ecs_systems SET phase = '$H', priority = $R WHERE name = '$Y'"},
    {2, .text = "UPDATE ecs_systems SET include_disabled = $L, enabled = 1 WHERE name = '$Y'"},
    {2, "sqecs_system_enable($Y, $L)",
     "SELECT refuse('$Y' NOT IN (SELECT name FROM ecs_systems));"
     "UPDATE ecs_systems SET enabled = $L WHERE name = '$Y'",
     .call = enable},
    {2, .text = "DELETE FROM ecs_systems WHERE name IN ('$Y', 'divide') AND sql NOT NULL"},
    {2, .text = "UPDATE ecs_phases SET interval = $J WHERE name = 'physics'"},
    {1, .text = "SELECT ecs_config('seed', $N)", "UPDATE ecs_world SET seed = $N"},
    {2, .text = "SELECT ecs_config('native', $N > 1)", NOTHING},
    {1, .text = "SELECT ecs_config('threads', 1 + $L)", NOTHING},
    {1, .text = "SELECT ecs_config('trust', $L)", NOTHING},
    {0}};

#define NEEDS_SPARE "SELECT refuse('$P' NOT IN (SELECT name FROM spares));"
#define ROWS_OF_SPARE "spare = (SELECT spare FROM spares WHERE name = '$P')"
#define DROP_SPARE                                            \
    NEEDS_SPARE "DELETE FROM spare_rows WHERE " ROWS_OF_SPARE \
                "; DELETE FROM spares WHERE name = '$P'"
#define RENAME_SPARE \
    NEEDS_SPARE "SELECT refuse('$P' = '$Q'); UPDATE spares SET name = '$Q' WHERE name = '$P'"
#define ALTER_SPARE(wide)                                                                        \
    NEEDS_SPARE "UPDATE spare_rows SET spare = $I, b = iif(" wide ", b, 7) WHERE " ROWS_OF_SPARE \
                "; UPDATE spares SET spare = $I, wide = " wide " WHERE name = '$P'"

static sqecs_status define_spare(trial *t)
{
    static const sqecs_field field = {"a", SQECS_INT64, 0, 0, 0};
    sqecs_component_desc desc = {
        .name = fill(t, "$P"), .size = sizeof(int64_t), .fields = &field, .field_count = 1};
    sqecs_component defined = 0;
    return sqecs_component_define(t->world, &desc, &defined);
}

static sqecs_status drop_spare(trial *t)
{
    return sqecs_component_drop(t->world, sqecs_component_find(t->world, fill(t, "$P")));
}

static sqecs_status rename_spare(trial *t)
{
    return sqecs_component_rename(t->world, sqecs_component_find(t->world, fill(t, "$P")),
                                  fill(t, "$Q"));
}

/* An ecs_alter to a table's current declaration must change nothing. */
static bool alter_to_the_same(trial *t)
{
    static const action alter = {.text = "SELECT ecs_alter($U)", .oracle_sql = NOTHING};
    const char *arguments = fill(t, "$U");
    bool may_have_another = strstr(arguments, STOCK_FIELDS) || strstr(arguments, TILE_FIELDS);
    return !may_have_another && take_step(t, t->db, &alter);
}

const action schema_actions[] = {
    {3, .text = "CREATE VIRTUAL TABLE $P USING component(a INT, b INT DEFAULT 7)",
     "INSERT INTO spares VALUES ($I, '$P', 1)"},
    {2, "sqecs_component_define($P, a INT)",
     "SELECT refuse('$P' IN (SELECT name FROM spares WHERE wide));"
     "INSERT OR IGNORE INTO spares VALUES ($I, '$P', 0)",
     .call = define_spare},
    {6, .text = "REPLACE INTO $P(entity, a) VALUES ($A, $N), ($B, $M)",
     NEEDS_SPARE "REPLACE INTO spare_rows(entity, spare, a) SELECT column1, spare, column2 FROM "
                 "(VALUES ($A, $N), ($B, $M)), spares WHERE name = '$P'"},
    {2, .text = "UPDATE $P SET b = b + a",
     "SELECT refuse('$P' NOT IN (SELECT name FROM spares WHERE wide));"
     "UPDATE spare_rows SET b = b + a WHERE " ROWS_OF_SPARE},
    {1, .text = "DROP TABLE $P", DROP_SPARE},
    {1, "sqecs_component_drop($P)", DROP_SPARE, .call = drop_spare},
    {2, .text = "ALTER TABLE $P RENAME TO $Q", RENAME_SPARE},
    {1, "sqecs_component_rename($P, $Q)", RENAME_SPARE, .call = rename_spare},
    {2, .text = "SELECT ecs_alter('$P', 'a INT, b INT DEFAULT 7')", ALTER_SPARE("1")},
    {2, .text = "SELECT ecs_alter('$P', 'a INT', 'drop_unknown')", ALTER_SPARE("0")},
    {2,
     .text = "SELECT ecs_alter('label', 'words TEXT, data BLOB' || iif($L, ', tracked=true', ''))",
     NOTHING},
    {4, .text = "an alter to the same", .procedure = alter_to_the_same},
    {1, .text = "ALTER TABLE hit RENAME TO blow; ALTER TABLE blow RENAME TO hit", NOTHING},
    {1,
     .text = "DROP TABLE glow; CREATE VIRTUAL TABLE glow USING component(level INT, "
             "transient=true)",
     "DELETE FROM glow"},
    {1, .text = "DROP TABLE position", "SELECT refuse(1)", .is_refused = true},
    {1, .text = "CREATE TABLE notes(x); ALTER TABLE notes ADD y; DROP TABLE notes", NOTHING},
    {0}};

/* Calls sqecs_begin, sqecs_commit or sqecs_rollback. On a connection these use a savepoint named
 * sqecs_begin, so the model runs the equivalent `sql`. */
static bool step_in_c(trial *t, sqecs_status (*call)(sqecs_world *), const char *sql)
{
    log_line(t, text("-- C, as with: %s", sql));
    bool accepted = call(t->world) == SQECS_OK;
    if (accepted != (attempt(t->oracle, sql).code == SQLITE_OK))
        fail("the world and the model differ on the last step: %s", sqecs_message(t->world));
    return accepted;
}

static bool begin_in_c(trial *t)
{
    return step_in_c(t, sqecs_begin, "SAVEPOINT sqecs_begin");
}

static bool commit_in_c(trial *t)
{
    return step_in_c(t, sqecs_commit, "RELEASE sqecs_begin");
}

static bool roll_back_in_c(trial *t)
{
    return step_in_c(t, sqecs_rollback, "ROLLBACK TO sqecs_begin; RELEASE sqecs_begin");
}

const action transaction_actions[] = {{3, .text = "BEGIN"},
                                      {4, .text = "COMMIT"},
                                      {3, .text = "ROLLBACK"},
                                      {12, .text = "SAVEPOINT s$L"},
                                      {7, .text = "RELEASE s$L"},
                                      {16, .text = "ROLLBACK TO s$L"},
                                      {5, .text = "sqecs_begin", .procedure = begin_in_c},
                                      {4, .text = "sqecs_commit", .procedure = commit_in_c},
                                      {6, .text = "sqecs_rollback", .procedure = roll_back_in_c},
                                      {0}};
