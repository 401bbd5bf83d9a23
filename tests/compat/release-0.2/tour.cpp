// The rest of sqecs.hpp: kinds of struct and of parameter, events, transactions, and SQL.
#include <sqecs.hpp>

#include <cstdio>

struct vec2 {
    float x, y;
};

struct unit {
    vec2 at;
    int hp = 100;
    sqecs::entity target;
};
SQECS_COMPONENT(unit, at.x, at.y, hp, target);

struct armour {
    int strength;
};
SQECS_COMPONENT(armour, strength);

struct asleep {
};
SQECS_COMPONENT(asleep);

struct score {
    int hits;
};
SQECS_SINGLETON(score, hits);

struct hit {
    sqecs::entity victim;
    int damage;
};
SQECS_EVENT(hit, victim, damage);

struct wound {
    sqecs::entity victim;
    int lost;
};
SQECS_STRUCT(wound, victim, lost);

static void define_fight(sqecs::world &world)
{
    world.component<unit>(sqecs::options().tracked().indexed("hp"));
    world.components<armour, asleep, score, hit>();

    world.system("attack", [](const unit &self, sqecs::without<asleep>, sqecs::world_ref w) {
        if (self.target)
            w.emit(hit{self.target, 30});
    });
    world.system("damage", [](const hit &blow, score &total, sqecs::world_ref w) {
        const armour *worn = w.get<armour>(blow.victim);
        w.get_mut<unit>(blow.victim).hp -= blow.damage - (worn ? worn->strength : 0);
        total.hits++;
    });
}

static bool fight()
{
    sqecs::world world;
    define_fight(world);
    sqecs::entity knight = world.spawn(unit{}, armour{10}, asleep{});
    world.spawn(unit{{5, 0}, 100, knight});
    world.tick(1);

    {
        sqecs::transaction what_if(world);
        world.tick(1, 10);
        if (world.get<unit>(knight)->hp > 0)
            what_if.commit();
    }

    world.exec("UPDATE unit SET hp = hp + ?1 WHERE entity = ?2", 5, knight);
    auto wounds = world.select<wound>("SELECT entity, 100 - hp FROM unit WHERE hp < ?1", 100);
    return wounds.size() == 1 && wounds[0].lost == 15 && world.get<score>().hits == 1;
}

int main()
{
    try {
        return fight() ? 0 : 1;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
