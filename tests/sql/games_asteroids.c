#include "games.h"

#include <stdlib.h>

static sqlite3 *db;

static void play_ticks(int count)
{
    run_sql(db, "SELECT ecs_tick(1.0 / 60, %d)", count);
}

static void open_asteroids(void)
{
    db = open_with_extension(":memory:");
    run_project_file(db, "sql/asteroids.sql");
    play_ticks(1);
}

static void close_asteroids(void)
{
    close_checked_game(db);
}

TestSuite(asteroids, .init = open_asteroids, .fini = close_asteroids, .timeout = 120);

/* The ship starts at (480, 300) and points up. */
static void leave_one_rock(double x, double y, double radius)
{
    run_sql(db,
            "DELETE FROM rock;"
            "INSERT INTO rock(position_x, position_y, body_radius) VALUES (%f, %f, %f)",
            x, y, radius);
}

Test(asteroids, starts_with_a_shielded_ship_and_four_rocks)
{
    expect_rows(db, "0|3|1", "SELECT * FROM game");
    expect_rows(db, "480.0|300.0",
                "SELECT position_x, position_y FROM ship JOIN shield USING (entity)");
    expect_rows(db, "4|4|48.0",
                "SELECT count(*), count(DISTINCT position_y), min(body_radius) FROM rock");
}

Test(asteroids, the_ship_turns_speeds_up_and_wraps_around)
{
    leave_one_rock(100, 100, 12);
    run_sql(db, "UPDATE input SET thrust = 1");
    play_ticks(60);
    expect_rows(db, "480.0|1|1",
                "SELECT round(position_x), position_y BETWEEN 160 AND 180,"
                "  velocity_dy BETWEEN -240 AND -230 FROM ship");
    play_ticks(45);
    expect_rows(db, "1", "SELECT position_y BETWEEN 500 AND 600 FROM ship");
    run_sql(db, "UPDATE input SET thrust = 0, turn = 1");
    play_ticks(30);
    expect_rows(db, "0.43", "SELECT round(heading_angle, 2) FROM ship");
}

Test(asteroids, the_gun_cools_down_and_bullets_expire)
{
    leave_one_rock(100, 100, 12);
    run_sql(db, "UPDATE input SET fire = 1");
    play_ticks(11);
    expect_rows(db, "1", "SELECT count(*) FROM bullet");
    play_ticks(1);
    expect_rows(db, "2", "SELECT count(*) FROM bullet");
    run_sql(db, "UPDATE input SET fire = 0");
    play_ticks(55);
    expect_rows(db, "1", "SELECT count(*) FROM bullet");
    play_ticks(10);
    expect_rows(db, "0|2", "SELECT count(*), (SELECT count(*) FROM ecs_entities) FROM bullet");
}

Test(asteroids, a_shot_splits_a_rock_and_scores)
{
    leave_one_rock(480, 100, 48);
    run_sql(db, "UPDATE input SET fire = 1; SELECT ecs_tick(1.0 / 60); UPDATE input SET fire = 0");
    play_ticks(20);
    expect_rows(db, "24.0|-70.0\n24.0|70.0",
                "SELECT body_radius, velocity_dx FROM rock ORDER BY 2");
    expect_rows(
        db, "25|0|14",
        "SELECT score, (SELECT count(*) FROM bullet), (SELECT count(*) FROM spark) FROM game");
    play_ticks(60);
    expect_rows(db, "0", "SELECT count(*) FROM spark");
}

Test(asteroids, two_bullets_at_once_split_a_rock_once)
{
    leave_one_rock(100, 100, 24);
    run_sql(db, "INSERT INTO bullet(position_x, position_y) VALUES (90, 100), (110, 100)");
    play_ticks(1);
    expect_rows(
        db, "50|2|0",
        "SELECT score, (SELECT count(*) FROM rock), (SELECT count(*) FROM bullet) FROM game");
}

Test(asteroids, the_last_small_rock_brings_a_larger_wave)
{
    leave_one_rock(100, 100, 12);
    run_sql(db, "INSERT INTO bullet(position_x, position_y) VALUES (100, 100)");
    play_ticks(1);
    expect_rows(db, "100|1|0", "SELECT score, wave, (SELECT count(*) FROM rock) FROM game");
    play_ticks(1);
    expect_rows(db, "2|5", "SELECT wave, (SELECT count(*) FROM rock) FROM game");
}

Test(asteroids, the_shield_lasts_two_seconds_and_three_crashes_end_the_game)
{
    for (int lives = 3; lives > 0; lives--) {
        leave_one_rock(480, 300, 48);
        play_ticks(115);
        cr_assert_eq(query_integer(db, "SELECT lives FROM game"), lives);
        play_ticks(8);
        cr_assert_eq(query_integer(db, "SELECT lives FROM game"), lives - 1);
        cr_assert_eq(query_integer(db, "SELECT count(*) FROM ship"), lives > 1);
    }
    play_ticks(300);
    expect_rows(db, "0|0", "SELECT lives, (SELECT count(*) FROM ship) FROM game");
}

Test(asteroids, both_executors_play_the_same_game)
{
    run_sql(db, "UPDATE input SET turn = 1, fire = 1; SELECT ecs_checkpoint('start')");
    play_ticks(900);
    expect_rows(db, "1", "SELECT score > 300 FROM game");
    run_sql(db, "CREATE TEMP TABLE native AS SELECT ecs_hash() AS hash;"
                "SELECT ecs_rewind('start'), ecs_config('native', 0)");
    play_ticks(900);
    expect_rows(db, "1", "SELECT hash = ecs_hash() FROM native");
}

static size_t define_rules(sqlite3 *target)
{
    char *rules = read_whole_file(project_path("sql/asteroids.sql"));
    size_t changes = 0;
    sqecs_status status = sqecs_define(world_of(target), rules, 0, &changes);
    free(rules);
    assert_ok(world_of(target), status);
    return changes;
}

Test(asteroids, plays_the_same_however_often_its_rules_are_defined)
{
    sqlite3 *reloaded = open_with_extension(":memory:");
    cr_expect_eq(define_rules(db), 0);
    cr_expect_eq(define_rules(reloaded), 29);
    run_sql(reloaded, "SELECT ecs_tick(1.0 / 60)");
    for (int round = 0; round < 10; round++) {
        static const char play[] =
            "UPDATE input SET turn = 1, fire = 1; SELECT ecs_tick(1.0 / 60, 30)";
        run_sql(db, play);
        run_sql(reloaded, play);
        cr_expect_eq(define_rules(reloaded), 0);
    }
    cr_expect_gt(query_integer(db, "SELECT score FROM game"), 0);
    uint64_t hashes[2] = {0};
    assert_ok(world_of(db), sqecs_hash(world_of(db), &hashes[0]));
    assert_ok(world_of(reloaded), sqecs_hash(world_of(reloaded), &hashes[1]));
    cr_expect_eq(hashes[0], hashes[1]);
    close_database(reloaded);
}
