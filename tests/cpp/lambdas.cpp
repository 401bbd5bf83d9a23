/* `each` and systems: the terms that parameters give, and exceptions. This file needs no SQLite. */
#include "fixture.hpp"

#include <map>
#include <unordered_set>

TestSuite(lambdas, .timeout = 60);

static void halt(velocity &speed)
{
    speed = {0, 0};
}

Test(lambdas, parameters_choose_the_entities_and_their_rows)
{
    sqecs::world world;
    sqecs::entity still = world.spawn(position{1, 0});
    sqecs::entity moving = world.spawn(position{2, 0}, velocity{});
    sqecs::entity icy = world.spawn(velocity{5, 0}, position{3, 0}, frozen{});
    world.set(score{10});
    world.each(
        [](position &at, const velocity &speed, sqecs::without<frozen>) { at.x += speed.dx; });
    world.each([](position &at, sqecs::with<frozen>, const score &total) {
        at.y = static_cast<float>(total.points);
    });
    world.each([](position at, velocity *speed, score &total) {
        if (speed)
            speed->dy = at.x;
        total.points++;
    });
    cr_expect(world.get<position>(still)->x == 1 && world.get<position>(moving)->x == 3);
    cr_expect(world.get<position>(icy)->x == 3 && world.get<position>(icy)->y == 10);
    cr_expect(world.get<velocity>(moving)->dy == 3 && world.get<score>().points == 13);

    std::map<sqecs::entity, int> seen;
    world.each([&](const sqecs::entity &e, const position &, const velocity *speed,
                   const frozen *ice) { seen[e] = (speed != nullptr) + 2 * (ice != nullptr); });
    cr_expect((seen == std::map<sqecs::entity, int>{{still, 0}, {moving, 1}, {icy, 3}}));
    std::unordered_set<sqecs::entity> tagged;
    world.each([&](frozen, sqecs::entity e) { tagged.insert(e); });
    cr_expect(tagged == std::unordered_set<sqecs::entity>{icy});
    world.each(halt);
    cr_expect_eq(world.get<velocity>(icy)->dx, 0);
}

Test(lambdas, const_reads_and_a_reference_writes)
{
    sqecs::world world;
    sqecs::entity e = world.spawn(health{});
    world.each([&](const health &) { world.each([](health) {}); });
    expect_error(SQECS_BUSY, "health",
                 [&] { world.each([&](const health &) { world.get_mut<health>(e); }); });
    expect_error(SQECS_BUSY, "in use",
                 [&] { world.each([&](const health &) { world.each([](health &) {}); }); });
    world.configure(SQECS_CHECKING, 1);
    expect_error(SQECS_INVALID, "health.hp was written", [&] {
        world.each([](const health &life) { const_cast<health &>(life).hp = 1; });
    });
}

Test(lambdas, parents_come_before_their_children)
{
    sqecs::world world;
    std::vector<sqecs::entity> chain = world.spawn_many(3, position{1, 0});
    world.set_parent(chain[0], chain[1]);
    world.set_parent(chain[1], chain[2]);
    world.each(
        [](position &at, sqecs::parent<position> above) { at.y = at.x + (above ? above->y : 0); });
    cr_expect(world.get<position>(chain[0])->y == 3 && world.parent_of(chain[0]) == chain[1]);
}

Test(lambdas, systems_keep_their_state_and_their_schedule_and_see_each_event_once)
{
    sqecs::world world;
    sqecs::entity target = world.spawn(health{});
    double seconds = 0;
    world.components<hit, frozen>();
    world.system(
        "damage",
        [](const hit &blow, sqecs::world_ref w, score &total) {
            w.get_mut<health>(blow.target).hp -= blow.amount;
            total.points++;
        },
        sqecs::schedule().priority(1));
    world.system("strike",
                 [force = 0](sqecs::entity e, const health &, sqecs::world_ref w) mutable {
                     w.emit(hit{e, ++force});
                     w.emit(hit{e, 10});
                 });
    world.system(
        "clock", [&](sqecs::step now) { seconds += now.dt + now.time; },
        sqecs::schedule().phase("render").every(2));
    sqecs::world moved = std::move(world);
    moved.tick(0.5, 3);
    cr_expect(moved.get<health>(target)->hp == 64 && moved.get<score>().points == 6);
    cr_expect(seconds == 2 && moved.tick_count() == 3 && moved.time() == 1.5, "%g", seconds);
    moved.set_system_enabled("strike", false);
    moved.tick(1);
    moved.run("strike");
    moved.remove_system("strike");
    moved.tick(1);
    cr_expect_eq(moved.get<health>(target)->hp, 50);
}

struct out_of_fuel {
    int litres;
};

Test(lambdas, an_exception_rolls_the_ticks_back_and_reaches_the_caller)
{
    for (int threads = 1; threads <= 2; threads++) {
        sqecs::world world;
        world.configure(SQECS_THREADS, threads);
        world.spawn_many(5000, position{}, velocity{});
        world.system("spawn", [](sqecs::world_ref w) { w.spawn(position{}); });
        world.system(
            "move",
            [](position &at, const velocity &speed, sqecs::entity e) {
                if ((at.x += speed.dx) == 3 && e.id > 4000)
                    throw out_of_fuel{7};
            },
            sqecs::schedule().parallel());
        world.tick(1);
        std::uint64_t before = world.hash();
        try {
            world.tick(1, 5);
            cr_assert_fail("nothing was thrown");
        } catch (const out_of_fuel &thrown) {
            cr_expect_eq(thrown.litres, 7);
        }
        cr_expect(world.hash() == before && world.tick_count() == 1);
        expect_error(SQECS_INVALID, "dt", [&] { world.tick(-1); });
        world.tick(1);
        cr_expect_eq(world.entity_count(), 5002);
        world.check(sqecs_check(world.c_world()));
    }
}

Test(lambdas, an_exception_leaves_nested_queries_and_their_transaction)
{
    sqecs::world world;
    sqecs::entity e = world.spawn(position{}, health{});
    try {
        sqecs::transaction change(world);
        world.each([&](position &at) {
            at.x = 1;
            world.each([](health &life) { throw std::out_of_range(std::to_string(life.hp)); });
        });
        cr_assert_fail("nothing was thrown");
    } catch (const std::out_of_range &thrown) {
        cr_expect_str_eq(thrown.what(), "100");
    }
    cr_expect_eq(world.get<position>(e)->x, 0);
    expect_error(SQECS_BUSY, "call component<frozen>()",
                 [&] { world.each([&](const health &) { world.add<frozen>(e); }); });
}

Test(lambdas, noexcept_systems_need_no_undo_data)
{
    std::size_t growth[2] = {};
    for (bool may_throw : {false, true}) {
        sqecs::world world;
        world.spawn_many(50000, position{});
        std::size_t before = sqecs_world_bytes(world.c_world());
        std::size_t during = 0;
        auto move = [&](position &at) noexcept {
            at.x++;
            during = sqecs_world_bytes(world.c_world());
        };
        if (may_throw)
            world.system("move", [&](position &at) { move(at); });
        else
            world.system("move", move);
        world.tick(1);
        growth[may_throw] = during - before;
    }
    cr_expect(growth[0] < 50000 && growth[1] > 300000, "%zu, %zu", growth[0], growth[1]);
}
