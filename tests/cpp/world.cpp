/* Structs as tables, transactions, and SQL. */
#include "fixture.hpp"

#include <cmath>
#include <cstdio>
#include <fstream>

extern "C" {
#include "support/database.h"
}

TestSuite(cpp_world, .init = enter_scratch_folder, .timeout = 60);

namespace library
{
struct vec2 {
    double x, y;
};
} // namespace library
SQECS_COMPONENT(library::vec2, x, y);

namespace game
{
enum class side : std::uint8_t {
    red,
    blue
};

struct alignas(32) unit {
    library::vec2 at;
    float weights[2];
    side team = side::blue;
    bool awake;
    sqecs::entity leader;
    sqecs::text title;
    std::array<unsigned char, 3> colour;
    void *unlisted;
};
SQECS_COMPONENT(unit, at.x, at.y, weights[1], team, awake, leader, title, colour);
} // namespace game

struct sighting {
    sqecs::entity seen;
    float range;
};
SQECS_STRUCT(sighting, seen, range);

Test(cpp_world, a_struct_is_a_table_that_sql_sees)
{
    sqecs::world world;
    world.component<game::unit>(sqecs::options().tracked().indexed("team").cascade("leader"));
    world.component<library::vec2>(sqecs::options().named("place").transient());
    sqecs::entity chief = world.spawn(library::vec2{1, 2});
    game::unit scout{};
    scout.at.y = 4;
    scout.weights[1] = 0.5F;
    scout.leader = chief;
    scout.colour = {1, 2, 255};
    sqecs::entity e = world.spawn(scout);
    world.set_text(e, &game::unit::title, "O'Hara");
    expect_rows(world.connection(), "4.0|0.5|1|0|2.0|O'Hara|0102FF",
                "SELECT at_y, weights_1, team, awake, y, title, hex(colour) FROM unit, "
                "place WHERE place.entity = leader");
    cr_expect(world.get<game::unit>(e)->title.view() == "O'Hara" && scout.title.is_null());
    world.exec("INSERT INTO unit(entity) VALUES (?1)", chief);
    cr_expect(world.get<game::unit>(chief)->team == game::side::blue);
    world.destroy(chief);
    cr_expect(!world.alive(e) && !world.has<game::unit>(e));
    expect_error(SQECS_NOT_FOUND, "health has no field mana",
                 [&] { world.component<health>(sqecs::options().indexed("mana")); });
    world.script("CREATE VIRTUAL TABLE position USING component(x REAL, y REAL)");
    expect_error(SQECS_INVALID, "position", [&] { world.spawn(position{}); });
}

Test(cpp_world, rows_and_entities)
{
    sqecs::world world;
    sqecs::entity e = world.spawn();
    world.add<health>(e);
    world.add<frozen>(e);
    world.get_mut<health>(e).hp--;
    world.get_mut<score>().points = 4;
    world.set_name(e, "hero");
    sqecs::entity twin = world.clone(e);
    world.remove<frozen>(e);
    world.set_enabled(twin, false);
    cr_expect(world.get<health>(twin)->hp == 99 && world.has<frozen>(twin) &&
              !world.has<frozen>(e));
    cr_expect(world.named("hero") == e && world.name(twin).empty() && !world.enabled(twin));
    cr_expect(!world.named("nobody") && world.get<score>().points == 4 &&
              world.count<health>() == 2);
    expect_error(SQECS_CONSTRAINT, "already", [&] { world.add(e, health{1}); });
    expect_error(SQECS_NOT_FOUND, "position", [&] { world.get_mut<position>(e); });
    std::vector<health> lives{{1}, {2}, {3}};
    cr_expect_eq(world.get<health>(world.spawn_many(3, lives, frozen{})[2])->hp, 3);
    expect_error(SQECS_INVALID, "3 rows for 2 entities", [&] { world.spawn_many(2, lives); });
}

Test(cpp_world, a_transaction_is_a_scope)
{
    sqecs::world world;
    sqecs::entity e = world.spawn(health{1});
    {
        sqecs::transaction outer(world);
        world.set(e, health{2});
        {
            sqecs::transaction inner(world);
            world.set(e, health{3});
            world.add<position>(e);
        }
        outer.commit();
        expect_error(SQECS_INVALID, "already ended", [&] { outer.rollback(); });
    }
    cr_expect(world.get<health>(e)->hp == 2 && sqlite3_get_autocommit(world.connection()));
    /* The rollback undid the table too, so its next use defines it again. */
    cr_expect_null(world.get<position>(e));
    world.set(e, position{1, 1});
    world.checkpoint("placed");
    world.script("DELETE FROM position");
    world.rewind("placed");
    world.forget("placed");
    cr_expect_eq(world.get<position>(e)->x, 1);
}

Test(cpp_world, sql_takes_values_and_gives_structs)
{
    sqecs::world world;
    sqecs::entity near = world.spawn(position{3, 4});
    sqecs::entity far = world.spawn(position{30, 40});
    auto found = world.select<sighting>(
        "SELECT entity, sqrt(x * x + y * y) FROM position WHERE x > ?1 ORDER BY x DESC", 0.5);
    cr_assert(found.size() == 2 && found[0].seen == far && found[1].range == 5);
    cr_expect_eq(
        world.exec("UPDATE position SET y = column2 FROM ecs_unpack(?1, ?2) WHERE column1 = entity",
                   found, "ENTITY, FLOAT32"),
        2);
    cr_expect(world.select<double>("SELECT y FROM position") == (std::vector<double>{5, 50}));
    cr_expect(world.select_one<sqecs::entity>("SELECT entity FROM position WHERE entity <> ?",
                                              far) == near);
    cr_expect(world.select_one<bool>(
        "SELECT ?1 IS NULL AND ?2 IS NULL AND ?3 = '' AND ?4 = 'a' AND ?5 = 1", nullptr,
        sqecs::entity{}, std::string_view(), std::string_view("ab", 1), game::side::blue));
    cr_expect(std::isnan(world.select_one<float>("SELECT NULL")));
    expect_error(SQECS_LIMIT, "2 rows", [&] { world.select_one<float>("SELECT x FROM position"); });
    expect_error(SQECS_CONSTRAINT, "0.5", [&] { world.select<int>("SELECT 0.5"); });
    expect_error(SQECS_FAILED, "no such column: z",
                 [&] { world.exec("UPDATE position SET z = 1"); });
}

Test(cpp_world, an_exception_undoes_sql_systems_and_the_hosts_tables)
{
    sqecs::world world;
    sqecs::entity e = world.spawn(health{});
    world.script("CREATE TABLE log(tick)");
    world.system("drain", "UPDATE health SET hp = hp - 60; INSERT INTO log VALUES (:tick)");
    world.system("check", [](const health &life) {
        if (life.hp < 0)
            throw std::domain_error("overdrawn");
    });
    cr_expect_throw(world.tick(1, 2), std::domain_error);
    cr_expect_throw(world.script("SELECT ecs_tick(1, 2)"), std::domain_error);
    expect_failure(world.connection(), "check: overdrawn", "SELECT ecs_tick(1, 2)");
    expect_error(SQECS_FAILED, "syntax", [&] { world.script("SELEC 1"); });
    cr_expect(world.get<health>(e)->hp == 100 &&
              world.select_one<int>("SELECT count(*) FROM log") == 0);
}

Test(cpp_world, worlds_come_back_from_files)
{
    const char *rules =
        "CREATE VIRTUAL TABLE ship USING template(position, velocity);"
        "INSERT INTO ecs_systems(name, sql) VALUES ('fall', 'UPDATE position SET y = y - 1')";
    std::uint64_t hash = 0;
    {
        sqecs::world world("host.db");
        world.components<position, velocity>();
        world.define(rules);
        world.exec("INSERT INTO ship DEFAULT VALUES");
        world.tick(1, 3);
        world.spawn(health{7});
        world.sync();
        world.save("save.db");
        hash = world.hash();
    }
    sqecs::world reopened("host.db");
    sqecs::world loaded;
    loaded.components<position, health>();
    loaded.load("save.db");
    for (const sqecs::world *world : {&reopened, &loaded}) {
        float sum = 0;
        world->each([&](const position &at, const velocity &speed) { sum += at.y * speed.dy; });
        cr_expect(sum == -6 && world->hash() == hash);
    }
    std::ofstream("notes.txt") << "This is a text file, and so it is no database.\n";
    expect_error(SQECS_IO, "no/such.db", [] { sqecs::world missing("no/such.db"); });
    expect_error(SQECS_FAILED, "notes.txt: ", [] { sqecs::world wrong("notes.txt"); });
}
