/* Several connections on one host database. */
#include "support/database.h"

static sqlite3 *game_db, *shell_db;

static void open_pair(void)
{
    enter_scratch_folder();
    game_db = open_with_extension("shared.db");
    shell_db = open_with_extension("shared.db");
    run_sql(game_db, "PRAGMA journal_mode = WAL;"
                     "CREATE VIRTUAL TABLE tally USING component(n INT);"
                     "INSERT INTO tally VALUES (ecs_spawn(), 1)");
}

static void close_pair(void)
{
    close_database(game_db);
    close_database(shell_db);
}

TestSuite(host_connections, .init = open_pair, .fini = close_pair, .timeout = 60);

Test(host_connections, each_sees_and_builds_on_the_others_commits)
{
    for (int turn = 0; turn < 6; turn++)
        run_sql(turn % 2 ? game_db : shell_db, "UPDATE tally SET n = n * 2; SELECT ecs_spawn()");
    expect_rows(shell_db, "1", "SELECT ecs_alive(7)");
    expect_rows(shell_db, "64", "SELECT n FROM tally");
    expect_rows(game_db, "64|7", "SELECT n, entities FROM tally, ecs_world");
}

Test(host_connections, a_transaction_keeps_its_state_and_cannot_write_over_a_newer)
{
    run_sql(game_db, "BEGIN; UPDATE tally SET n = 2");
    expect_rows(shell_db, "1", "BEGIN; SELECT n FROM tally");
    expect_failure(shell_db, "locked", "SELECT ecs_spawn()");
    run_sql(game_db, "COMMIT");
    expect_rows(shell_db, "1", "SELECT n FROM tally");
    expect_failure(shell_db, "locked", "UPDATE tally SET n = 9");
    expect_rows(shell_db, "2", "COMMIT; SELECT n FROM tally");
}

Test(host_connections, a_rollback_leaves_nothing_to_conflict)
{
    run_sql(shell_db, "BEGIN; UPDATE tally SET n = 5; ROLLBACK");
    expect_failure(shell_db, "tally", "UPDATE tally SET n = 'five'");
    run_sql(game_db, "UPDATE tally SET n = 2");
    expect_rows(shell_db, "3", "UPDATE tally SET n = n + 1; SELECT n FROM tally");
}

Test(host_connections, unwritten_changes_are_neither_lost_nor_written_over_a_newer_state)
{
    run_sql(game_db, "SELECT ecs_config('sync', 'manual'); UPDATE tally SET n = 10");
    run_sql(shell_db, "UPDATE tally SET n = n + 1");
    expect_failure(game_db, "newer, ecs_reload", "SELECT ecs_sync()");
    expect_rows(game_db, "10", "SELECT n FROM tally");
    expect_rows(shell_db, "2", "SELECT n FROM tally");
    run_sql(game_db, "SELECT ecs_checkpoint('mine'); SELECT ecs_reload()");
    expect_rows(game_db, "2", "SELECT n FROM tally");
    run_sql(game_db, "SELECT ecs_rewind('mine'); SELECT ecs_sync()");
    expect_rows(shell_db, "10", "SELECT n FROM tally");
}

Test(host_connections, commits_to_ordinary_tables_are_no_conflict)
{
    run_sql(game_db, "SELECT ecs_config('sync', 'manual'); UPDATE tally SET n = 10");
    run_sql(shell_db, "CREATE TABLE notes(t); INSERT INTO notes SELECT n FROM tally");
    run_sql(game_db, "SELECT ecs_sync()");
    expect_rows(shell_db, "10|1", "SELECT n, t FROM tally, notes");
}

Test(host_connections, definitions_follow_and_unchanged_ones_keep_their_handles)
{
    sqecs_component tally = sqecs_component_find(world_of(shell_db), "tally");
    run_sql(game_db, "CREATE VIRTUAL TABLE hue USING component(h INT DEFAULT 3);"
                     "CREATE VIRTUAL TABLE tile USING template(hue); SELECT ecs_spawn('tile')");
    expect_rows(shell_db, "1024|3", "SELECT * FROM tile");
    run_sql(game_db, "DROP TABLE tile; SELECT ecs_alter('hue', 'h REAL, s INT DEFAULT 4')");
    expect_rows(shell_db, "1024|3.0|4", "SELECT * FROM hue");
    expect_failure(shell_db, "tile", "SELECT * FROM tile");
    run_sql(game_db, "ALTER TABLE hue RENAME TO colour");
    run_sql(shell_db, "CREATE VIRTUAL TABLE hue USING component(name TEXT)");
    expect_rows(game_db, "1|0", "SELECT count(*), (SELECT count(*) FROM hue) FROM colour");
    run_sql(game_db, "CREATE TABLE notes(t)");
    run_sql(shell_db, "UPDATE tally SET n = 2");
    run_sql(game_db, "DROP TABLE colour");
    expect_rows(shell_db, "hue\ntally", "SELECT name FROM ecs_components ORDER BY 1");
    cr_assert_eq(sqecs_component_find(world_of(shell_db), "tally"), tally);
}

Test(host_connections, a_first_use_under_an_old_schema_succeeds)
{
    expect_rows(shell_db, "2", "SELECT count(*) FROM sqlite_schema");
    run_sql(game_db, "CREATE TABLE notes(t)");
    expect_rows(shell_db, "1", "SELECT n FROM tally");
}

Test(host_connections, only_text_that_this_connection_stored_is_trusted)
{
    run_sql(game_db,
            "CREATE TABLE log(t);"
            "INSERT INTO ecs_systems(name, sql) VALUES ('log', 'INSERT INTO log VALUES (1)')");
    expect_failure(shell_db, "log, trust", "SELECT ecs_tick(1)");
    run_sql(shell_db, "UPDATE ecs_systems SET priority = 4");
    expect_rows(game_db, "4|1", "SELECT priority, ecs_tick(1) FROM ecs_systems");
    run_sql(shell_db, "UPDATE ecs_systems SET sql = 'DELETE FROM log'");
    expect_failure(game_db, "log, trust", "SELECT ecs_tick(1)");
    expect_rows(game_db, "1", "SELECT count(*) FROM log");
}

Test(host_connections, systems_keep_their_order_of_creation)
{
    run_sql(game_db,
            "INSERT INTO ecs_systems(name, sql) VALUES "
            "('double', 'UPDATE tally SET n = n * 2'), ('add', 'UPDATE tally SET n = n + 1')");
    expect_rows(shell_db, "2", "SELECT count(*) FROM ecs_systems");
    run_sql(game_db,
            "DELETE FROM ecs_systems WHERE name = 'double';"
            "INSERT INTO ecs_systems(name, sql) VALUES ('double', 'UPDATE tally SET n = n * 2')");
    run_sql(shell_db, "SELECT ecs_tick(1)");
    expect_rows(game_db, "4", "SELECT n FROM tally");
}

static void mark_sprite(sqecs_world *world, sqecs_entity entity, const void *row, void *sprite)
{
    assert_ok(world, sqecs_set(world, entity, *(sqecs_component *)sprite, row));
}

Test(host_connections, observers_hear_of_others_commits_and_may_write)
{
    run_sql(game_db, "CREATE VIRTUAL TABLE sprite USING component(n INT, transient=true)");
    sqecs_world *world = world_of(game_db);
    sqecs_component sprite = sqecs_component_find(world, "sprite");
    sqecs_observer_desc observer = {.component = sqecs_component_find(world, "tally"),
                                    .on_add = mark_sprite,
                                    .context = &sprite};
    assert_ok(world, sqecs_observe(world, &observer));
    run_sql(shell_db, "INSERT INTO tally VALUES (ecs_spawn(), 20), (ecs_spawn(), 30)");
    run_sql(game_db, "BEGIN; SELECT ecs_spawn(); COMMIT");
    run_sql(shell_db, "SELECT ecs_destroy(2)");
    expect_rows(game_db, "3|30", "SELECT * FROM sprite");
}

Test(host_connections, a_commit_that_was_busy_is_written_again)
{
    close_database(shell_db);
    run_sql(game_db, "PRAGMA journal_mode = DELETE");
    shell_db = open_with_extension("shared.db");
    run_sql(shell_db, "BEGIN; SELECT * FROM tally");
    run_sql(game_db,
            "BEGIN; UPDATE tally SET n = 2; SAVEPOINT s;"
            "CREATE VIRTUAL TABLE brief USING component(v INT); INSERT INTO brief VALUES (1, 1)");
    expect_failure(game_db, "locked", "COMMIT");
    run_sql(game_db, "DROP TABLE brief");
    expect_failure(game_db, "locked", "COMMIT");
    run_sql(game_db, "ROLLBACK TO s");
    run_sql(shell_db, "COMMIT");
    run_sql(game_db, "COMMIT");
    expect_rows(shell_db, "2|ok", "SELECT n, ecs_check() FROM tally");
}

Test(host_connections, a_change_that_was_undone_before_the_commit_leaves_nothing_to_conflict)
{
    run_sql(game_db, "SELECT ecs_config('sync', 'manual');"
                     "BEGIN; SAVEPOINT a; UPDATE tally SET n = 8; ROLLBACK TO a; COMMIT");
    run_sql(shell_db, "UPDATE tally SET n = 5");
    expect_rows(game_db, "5", "SELECT n FROM tally");
}

Test(host_connections, unwritten_rows_outlive_the_others_alter)
{
    run_sql(game_db, "SELECT ecs_config('sync', 'manual'); UPDATE tally SET n = 2");
    run_sql(shell_db, "SELECT ecs_alter('tally', 'n INT, m INT DEFAULT 7')");
    expect_failure(game_db, "another connection, tally, ecs_save", "SELECT * FROM tally");
    expect_failure(game_db, "another connection", "SELECT ecs_sync()");
    run_sql(game_db, "SELECT ecs_save('mine.db'); SELECT ecs_checkpoint('mine')");
    assert_ok(world_of(shell_db), sqecs_reload(world_of(shell_db)));
    expect_rows(game_db, "1|1|7",
                "CREATE TEMP TABLE t AS SELECT ecs_reload(); SELECT * FROM tally");
    run_sql(game_db, "SELECT ecs_rewind('mine'); SELECT ecs_sync()");
    expect_rows(shell_db, "1|2|7", "SELECT * FROM tally");
    expect_rows(shell_db, "1|2", "ATTACH 'mine.db' AS mine; SELECT * FROM mine.tally");
}

Test(host_connections, so_do_the_ids_of_an_empty_template)
{
    run_sql(game_db,
            "CREATE VIRTUAL TABLE kind USING template(tally); SELECT ecs_config('sync', 'manual');"
            "SELECT ecs_destroy(ecs_spawn('kind'))");
    run_sql(shell_db, "SELECT ecs_alter('kind', 'tally(n = 2)')");
    expect_failure(game_db, "another connection, kind", "SELECT ecs_hash()");
}

Test(host_connections, a_stored_system_needs_a_stored_phase_even_where_the_reader_has_it)
{
    run_sql(game_db,
            "INSERT INTO ecs_phases(name) VALUES ('physics');"
            "INSERT INTO ecs_systems(name, phase, sql) VALUES ('s', 'physics', 'SELECT 1')");
    run_sql(
        shell_db,
        "SELECT ecs_spawn();"
        "UPDATE ecs_store SET data = CAST(substr(data, 1, instr(data, CAST('physics' AS BLOB)) - 1)"
        "  || 'x' || substr(data, instr(data, CAST('physics' AS BLOB)) + 1) AS BLOB) WHERE id = 2");
    expect_failure(game_db, "no such phase: physics", "SELECT * FROM tally");
}
