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

Test(rpg, every_system_is_native)
{
    run_project_file(db, "sql/levels/cave.sql");
    run_sql(db, "UPDATE map SET wall = 1 WHERE x = 18 AND y < 3;"
                "INSERT INTO inventory(owner, item) SELECT entity, name FROM creature, item");
    play_tenths(300);
    expect_rows(db, "native|0", "SELECT engine, sum(fallbacks) FROM ecs_profile GROUP BY engine");
}

/* Whether a hero at `from` and a goblin at `to` see each other. Both are "x, y". */
static void expect_sight(const char *expected, const char *from, const char *to)
{
    run_sql(db,
            "DELETE FROM creature; INSERT INTO hero(position_x, position_y) VALUES (%s);"
            "INSERT INTO goblin(position_x, position_y) VALUES (%s)",
            from, to);
    play_tenths(1);
    expect_rows(db, expected, "SELECT DISTINCT mind_target NOT NULL FROM creature");
}

Test(rpg, a_wall_hides_only_what_is_behind_it)
{
    run_sql(db, "INSERT INTO map VALUES (5, 5, 1)");
    expect_sight("0", "2.5, 5.5", "8.5, 5.5");
    expect_sight("0", "5.1, 9", "5.1, -1");
    expect_sight("0", "3, 7.1", "7.1, 3");
    expect_sight("1", "3, 6.9", "6.9, 3");
    expect_sight("1", "2.5, 4.9", "8.5, 4.9");
    expect_sight("1", "1.5, 5.5", "4.9, 5.5");
    expect_sight("1", "6, 5.5", "9, 5.5");
    run_sql(db, "INSERT INTO map VALUES (6, 6, 1)");
    expect_sight("0", "5.5, 6.5", "6.5, 5.5");
}

Test(rpg, a_hero_passes_over_a_hidden_enemy_for_one_in_sight)
{
    run_sql(db, "INSERT INTO map VALUES (1, 0, 1);"
                "INSERT INTO hero(position_x, position_y) VALUES (0.5, 0.5);"
                "INSERT INTO troll(position_x, position_y) VALUES (2.5, 0.5), (0.5, 7.5)");
    play_tenths(1);
    expect_rows(db, "7.0", "SELECT mind_distance FROM hero");
}

Test(rpg, walls_stop_a_creature_which_slides_along_them)
{
    run_sql(db, "UPDATE map SET wall = 1 WHERE x = 6 OR y = 9;"
                "INSERT INTO hero(position_x, position_y, mind_speed) VALUES (2, 2, 0);"
                "INSERT INTO goblin(position_x, position_y, health_hp) VALUES (5, 4, 1)");
    play_tenths(100);
    expect_rows(db, "3|5.0|8.0",
                "SELECT mind_state, floor(position_x), floor(position_y) FROM goblin");
    run_sql(db, "UPDATE goblin SET position_x = 5, position_y = 6; SELECT ecs_tick(5)");
    expect_rows(db, "5.0|6.0", "SELECT position_x, position_y FROM goblin");
}

Test(rpg, the_best_weapon_in_the_inventory_adds_its_damage)
{
    run_sql(db, "INSERT INTO hero DEFAULT VALUES; INSERT INTO troll(position_x) VALUES (1);"
                "INSERT INTO inventory(owner, item) SELECT entity, name FROM hero, item");
    play_tenths(5);
    expect_rows(db, "9\n20", "SELECT amount FROM wound ORDER BY 1");
}

Test(rpg, remedies_are_used_up_strongest_first_below_half_health)
{
    run_sql(db,
            "INSERT INTO hero(health_hp) VALUES (5);"
            "INSERT INTO inventory SELECT entity, name, iif(name = 'herb', 3, 1) FROM hero, item");
    play_tenths(1);
    expect_rows(db, "45", "SELECT health_hp FROM hero");
    play_tenths(4);
    expect_rows(db, "55", "SELECT health_hp FROM hero");
    expect_rows(db, "dagger|1\nherb|2\nsword|1", "SELECT item, quantity FROM inventory");
}

Test(rpg, the_items_of_the_dead_join_the_inventory_of_the_finder)
{
    run_sql(db, "INSERT INTO hero(position_x) VALUES (50);"
                "INSERT INTO troll(health_hp) VALUES (0), (0);"
                "INSERT INTO inventory SELECT entity, 'potion', 2 FROM creature;"
                "INSERT INTO inventory SELECT min(entity), 'sword', 1 FROM troll");
    play_tenths(1);
    expect_rows(db, "5", "SELECT sum(quantity) FROM inventory JOIN loot ON entity = owner");
    run_sql(db, "UPDATE hero SET position_x = 1");
    play_tenths(1);
    expect_rows(db, "1|potion|6\n1|sword|1",
                "SELECT owner IN (SELECT entity FROM hero), item, quantity FROM inventory");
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
