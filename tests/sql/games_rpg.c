#include "games.h"

static sqlite3 *db;

static void open_rpg(void)
{
    db = open_with_extension(":memory:");
    run_project_file(db, "sql/rpg.sql");
}

static void close_rpg(void)
{
    close_checked_game(db);
}

TestSuite(rpg, .init = open_rpg, .fini = close_rpg, .timeout = 120);

static void play_tenths(int count)
{
    run_sql(db, "SELECT ecs_tick(0.1, %d)", count);
}

Test(rpg, a_goblin_idles_then_chases_the_nearest_hero_and_attacks)
{
    run_sql(
        db,
        "INSERT INTO hero(position_x, mind_speed, weapon_damage) VALUES (-30, 0, 0), (20, 0, 0);"
        "INSERT INTO goblin(position_x) VALUES (0)");
    play_tenths(5);
    expect_rows(db, "0|0.0", "SELECT mind_state, position_x FROM goblin");
    run_sql(db, "UPDATE hero SET position_x = -10 WHERE position_x < 0");
    play_tenths(10);
    expect_rows(db, "1|-2.0|-10.0",
                "SELECT mind_state, round(position_x, 6), x FROM goblin JOIN position p ON "
                "p.entity = mind_target");
    play_tenths(40);
    expect_rows(db, "2|-8.6", "SELECT mind_state, round(position_x, 6) FROM goblin");
    expect_rows(db, "1\n0", "SELECT health_hp < 100 FROM hero ORDER BY position_x");
}

Test(rpg, a_wounded_goblin_flees_and_forgets_a_dead_hero)
{
    run_sql(db, "INSERT INTO hero(mind_speed) VALUES (0);"
                "INSERT INTO goblin(position_x, health_hp) VALUES (5, 9)");
    play_tenths(10);
    expect_rows(db, "3|7.0", "SELECT mind_state, round(position_x, 6) FROM goblin");
    run_sql(db, "DELETE FROM hero");
    play_tenths(1);
    expect_rows(db, "0|NULL", "SELECT mind_state, mind_target FROM goblin");
}

Test(rpg, blows_in_one_tick_add_up)
{
    run_sql(db, "INSERT INTO hero DEFAULT VALUES;"
                "INSERT INTO goblin(position_x, weapon_damage) VALUES (1, 5), (-1, 7), (0.5, 11)");
    play_tenths(4);
    expect_rows(db, "100", "SELECT health_hp FROM hero");
    play_tenths(1);
    expect_rows(db, "3|1|1",
                "SELECT count(*), sum(amount) >= 23, health_hp = 100 - sum(amount) FROM hero JOIN "
                "wound ON victim = entity");
}

Test(rpg, poison_works_each_second_and_holds_off_regeneration)
{
    run_sql(db, "INSERT INTO hero(weapon_damage) VALUES (50);"
                "INSERT INTO spider(position_x, weapon_damage) VALUES (1, 0)");
    play_tenths(5);
    expect_rows(db, "5|0", "SELECT doses, (SELECT count(*) FROM spider) FROM poisoned");
    play_tenths(35);
    expect_rows(db, "92|1", "SELECT health_hp, doses FROM hero JOIN poisoned USING (entity)");
    play_tenths(40);
    expect_rows(db, "94|0", "SELECT health_hp, (SELECT count(*) FROM poisoned) FROM hero");
    play_tenths(200);
    expect_rows(db, "100", "SELECT health_hp FROM hero");
}

Test(rpg, regeneration_does_not_depend_on_the_length_of_a_tick)
{
    run_sql(db, "INSERT INTO troll(health_hp) VALUES (1); SELECT ecs_tick(1.0 / 60, 600)");
    expect_rows(db, "31", "SELECT health_hp FROM troll");
    run_sql(db, "SELECT ecs_tick(2.5, 4)");
    expect_rows(db, "61", "SELECT health_hp FROM troll");
}

Test(rpg, the_dead_drop_loot_which_the_nearest_hero_takes)
{
    run_sql(db, "INSERT INTO hero(position_x) VALUES (50), (60);"
                "INSERT INTO troll(health_hp) VALUES (0), (0)");
    play_tenths(1);
    expect_rows(db, "2|1|1|0",
                "SELECT count(*), min(purse_gold) >= 40, max(purse_gold) < 80,"
                "  (SELECT count(*) FROM monster) FROM loot");
    int64_t gold = query_integer(db, "SELECT sum(purse_gold) FROM loot");
    run_sql(db, "UPDATE hero SET position_x = iif(position_x < 55, 1.5, 1)");
    play_tenths(2);
    expect_rows(db, "1.0|1\n1.5|0", "SELECT position_x, purse_gold / %lld FROM hero ORDER BY 1",
                (long long)gold);
    expect_rows(db, "0", "SELECT count(*) FROM loot");
}

Test(rpg, the_heroes_clear_the_cave_with_either_executor)
{
    run_project_file(db, "sql/levels/cave.sql");
    run_sql(db, "SELECT ecs_checkpoint('start')");
    play_tenths(600);
    expect_rows(
        db, "2|1|0",
        "SELECT count(*), sum(purse_gold) BETWEEN 59 AND 118, (SELECT count(*) FROM monster) "
        "FROM hero");
    run_sql(db, "CREATE TEMP TABLE native AS SELECT ecs_hash() AS hash;"
                "SELECT ecs_rewind('start'), ecs_config('native', 0)");
    play_tenths(600);
    expect_rows(db, "1", "SELECT hash = ecs_hash() FROM native");
}
