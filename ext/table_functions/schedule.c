/* ecs_systems and ecs_phases. A rowid is the row's index + 1. */
#include "schedule/schedule.h"
#include "connection/statements.h"
#include "schedule/redefinition.h"
#include "systems/program.h"
#include "table_functions/table_functions.h"
#include "world/host.h"

/* The writable columns come first, in the same order as the first fields of sqe_system and
 * sqe_phase. SYSTEM_STATISTICS is the first read-only column. */
enum {
    SYSTEM_SQL = 1,
    SYSTEM_STATISTICS = 8,
    SYSTEM_COLUMN_COUNT = SYSTEM_STATISTICS + 4,
    PHASE_COLUMN_COUNT = 3
};

static const sqe_system default_system = {.every = 1, .enabled = true};
static const sqe_phase default_phase = {0};

static sqe_value interval_value(double interval)
{
    return interval > 0 ? sqe_real(interval) : sqe_null();
}

static sqecs_status list_systems(sqe_table_call *call)
{
    sqecs_world *world = call->world;
    SQE_TRY(sqe_connection_detect_schema_change(world->host_context));
    SQE_EACH_ROW (index, &world->schedule->systems) {
        const char *engine = NULL;
        if (sqe_redefinition_outdates(world, &world->schedule->systems, (uint32_t)index))
            continue;
        SQE_TRY(sqe_system_engine(world, (uint32_t)index, &engine));
        const sqe_system *system = sqe_system_at(world, (uint32_t)index);
        if (!system)
            continue;
        SQE_TRY(SQE_RESULT_ROW(
            call, sqe_text(sqecs_blob_data(system->name)), sqe_text(sqecs_blob_data(system->sql)),
            sqe_text(sqecs_blob_data(system->phase)), sqe_integer(system->priority),
            interval_value(system->interval), sqe_integer(system->every),
            sqe_integer(system->enabled), sqe_integer(system->include_disabled), sqe_text(engine),
            sqe_integer(system->runner->runs), sqe_integer(system->runner->rows),
            sqe_real(system->runner->seconds), sqe_integer((int64_t)index + 1)));
    }
    return SQECS_OK;
}

static sqecs_status list_phases(sqe_table_call *call)
{
    SQE_EACH_ROW (index, &call->world->schedule->phases) {
        const sqe_phase *phase = sqe_phase_at(call->world, (uint32_t)index);
        if (sqe_redefinition_outdates(call->world, &call->world->schedule->phases, (uint32_t)index))
            continue;
        SQE_TRY(SQE_RESULT_ROW(call, sqe_text(sqecs_blob_data(phase->name)),
                               sqe_integer(phase->priority), interval_value(phase->interval),
                               sqe_integer((int64_t)index + 1)));
    }
    return SQECS_OK;
}

/* Writes one column's value into `row`. NULL stands for the value in `defaults`. */
static sqecs_status write_column(sqecs_world *world, const sqecs_field *column, void *row,
                                 const void *defaults, sqlite3_value *given)
{
    sqe_value value;
    const char *text = NULL;
    if (sqlite3_value_nochange(given))
        return SQECS_OK;
    /* Accept a BLOB, as from readfile(). Treat empty text, as from a CSV file, as NULL. */
    if (column->type == SQECS_TEXT && sqlite3_value_type(given) != SQLITE_NULL) {
        SQE_TRY(sqe_text_argument(world, given, "it", &text));
        value = sqe_text(*text ? text : NULL);
    } else {
        SQE_TRY(sqe_value_for(&world->error, column->type, given, &value));
    }
    if (column->type == SQECS_FLOAT64 && sqe_value_equals(value, sqe_integer(0)))
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "it is 0: write NULL for none, and 1.0 / 60, as integers divide to 0");
    if (value.type != SQE_VALUE_NULL)
        return sqe_field_write(&world->memory, column, row, value);
    sqe_field_copy(column, row, defaults);
    return SQECS_OK;
}

/* `row` must own references to its TEXT fields. Its first field is the name, for error messages. */
static sqecs_status write_columns(const sqe_edit *edit, const char *what,
                                  const sqecs_field *columns, size_t count, void *row,
                                  const void *defaults)
{
    sqecs_world *world = edit->connection->world;
    for (size_t i = 0; i < count; i++) {
        sqecs_status status = write_column(world, &columns[i], row, defaults, edit->values[i]);
        const char *name = sqecs_blob_data(sqe_row_blob(row, columns));
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "%s %s: %s", what, name ? name : "", columns[i].name);
    }
    return SQECS_OK;
}

/* Returns the index of the row to change, or SQE_NO_INDEX for a new row. OR REPLACE reuses the
 * existing row, so that reloading a file of rules keeps each system's order and timers. So does
 * any INSERT of ecs_define, if the row is outdated. */
static uint64_t edited_index(const sqe_edit *edit, const sqe_table *table)
{
    if (edit->rowid)
        return (uint64_t)edit->rowid - 1;
    uint64_t index = sqe_schedule_find(table, (const char *)sqlite3_value_text(edit->values[0]));
    bool reuses = index != SQE_NO_INDEX &&
                  (edit->replace ||
                   sqe_redefinition_outdates(edit->connection->world, table, (uint32_t)index));
    return reuses ? index : SQE_NO_INDEX;
}

/* Returns whether we can tell which columns the statement sets. On SQLite 3.40, UPDATE ... FROM
 * marks no column as unchanged. */
static bool knows_assigned_columns(const sqe_edit *edit)
{
    for (int i = 0; i < SYSTEM_COLUMN_COUNT; i++)
        if (sqlite3_value_nochange(edit->values[i]))
            return true;
    return !edit->rowid;
}

static sqecs_status check_statistics_untouched(sqecs_world *world, const sqe_edit *edit)
{
    for (int i = SYSTEM_STATISTICS; knows_assigned_columns(edit) && i < SYSTEM_COLUMN_COUNT; i++)
        if (!sqlite3_value_nochange(edit->values[i]) &&
            (edit->rowid || sqlite3_value_type(edit->values[i]) != SQLITE_NULL))
            return SQE_REFUSE(world, SQECS_INVALID,
                              "ecs_systems: engine, runs, rows and seconds are read-only");
    return SQECS_OK;
}

static sqecs_status check_system_edit(sqecs_world *world, const sqe_system *system,
                                      const sqe_system *old)
{
    const char *name = system->name ? sqecs_blob_data(system->name) : "";
    if (!old && sqe_system_find(world, name) != SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "UNIQUE constraint failed: ecs_systems.name: there is a system %s "
                          "already: use UPDATE, or INSERT OR REPLACE",
                          name);
    if (old && !old->sql && system->sql)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "system %s is written in C: delete it before you give the name to SQL",
                          name);
    if (!system->sql && (!old || old->sql || world->schedule->redefinition))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "system %s needs its sql", name);
    if (system->every < 1)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "system %s: every must be 1 or more", name);
    return SQECS_OK;
}

static sqecs_status store_system(sqe_edit *edit, uint64_t index, sqe_system *system)
{
    sqecs_world *world = edit->connection->world;
    const sqe_system *former = sqe_redefinition_former_system(world, sqe_blob_data(system->name));
    sqe_system defaults = default_system;
    defaults.enabled = !former || former->enabled;
    SQE_TRY(check_statistics_untouched(world, edit));
    SQE_TRY(write_columns(edit, "system", sqe_system_layout.fields, SYSTEM_STATISTICS, system,
                          &defaults));
    const sqe_system *old = index < SQE_NO_INDEX ? sqe_system_at(world, (uint32_t)index) : NULL;
    SQE_TRY(check_system_edit(world, system, old));
    bool sets_sql =
        !old || !sqe_blob_equals(old->sql, system->sql) ||
        (knows_assigned_columns(edit) && !sqlite3_value_nochange(edit->values[SYSTEM_SQL]));
    system->trusted |= sets_sql;
    if (old)
        sqe_system_inherit_timers(world, system, former ? former : old);
    uint32_t stored = 0;
    SQE_TRY(sqe_system_put(world, index, system, &stored));
    edit->rowid = (int64_t)stored + 1;
    if (sets_sql)
        SQE_TRY(sqe_system_prepare(world, stored));
    return sqe_redefinition_claim(world, &world->schedule->systems, stored);
}

static sqecs_status edit_system(sqecs_world *world, void *argument)
{
    sqe_edit *edit = argument;
    uint64_t index = edited_index(edit, &world->schedule->systems);
    const sqe_system *old =
        index < SQE_NO_INDEX ? sqe_system_at(world, (uint32_t)index) : &default_system;
    if (!old || !edit->values)
        return old ? sqe_system_remove(world, (uint32_t)index) : SQECS_OK;
    sqe_system system = *old;
    sqe_rows_retain(&sqe_system_layout, &system, 1);
    sqecs_status status = store_system(edit, index, &system);
    sqe_rows_release(&sqe_system_layout, &system, 1);
    return status;
}

static sqecs_status edit_phase(sqecs_world *world, void *argument)
{
    sqe_edit *edit = argument;
    uint64_t index = edited_index(edit, &world->schedule->phases);
    const sqe_phase *old =
        index < SQE_NO_INDEX ? sqe_phase_at(world, (uint32_t)index) : &default_phase;
    if (!old || !edit->values)
        return old ? sqe_phase_remove(world, (uint32_t)index) : SQECS_OK;
    sqe_phase phase = *old;
    uint32_t stored = 0;
    sqe_blob_retain(phase.name);
    sqecs_status status = write_columns(edit, "phase", sqe_phase_layout.fields, PHASE_COLUMN_COUNT,
                                        &phase, &default_phase);
    if (phase.interval == 0)
        phase.elapsed = 0;
    if (status == SQECS_OK)
        status = sqe_phase_put(world, index, &phase, &stored);
    if (status == SQECS_OK)
        status = sqe_redefinition_claim(world, &world->schedule->phases, stored);
    sqecs_blob_release(phase.name);
    edit->rowid = (int64_t)stored + 1;
    return status;
}

const sqe_table_function sqe_schedule_table_functions[] = {
    {.name = "ecs_systems",
     .columns = "name TEXT COLLATE NOCASE, sql TEXT, phase TEXT COLLATE NOCASE, priority INTEGER, "
                "interval REAL, every INTEGER, enabled INTEGER, include_disabled INTEGER, "
                "engine TEXT, runs INTEGER, rows INTEGER, seconds REAL",
     .expected_rows = 30,
     .fill = list_systems,
     .edit = edit_system,
     .help =
         {"ecs_systems(name, sql, phase, priority, interval, every, enabled, include_disabled, "
          "engine, runs, rows, seconds)",
          "The systems that each tick runs. Their SQL may use :dt, :tick and :time.",
          "INSERT INTO ecs_systems(name, sql) VALUES ('heal', 'UPDATE health SET hp = hp + 1')"}},
    {.name = "ecs_phases",
     .columns = "name TEXT COLLATE NOCASE, priority INTEGER, interval REAL",
     .expected_rows = 4,
     .fill = list_phases,
     .edit = edit_phase,
     .help = {"ecs_phases(name, priority, interval)",
              "The groups of systems, lowest priority first. A phase with an interval runs all its "
              "systems once per fixed step.",
              "INSERT INTO ecs_phases VALUES ('physics', 250, 1.0 / 120)"}},
    {0}};
