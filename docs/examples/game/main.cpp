// Balls that fall by a C++ system and bounce by a SQL one. The world is saved at the end.
#include <sqecs.hpp>

#include <cstdio>

struct position {
    float x, y;
};
SQECS_COMPONENT(position, x, y);

struct velocity {
    float dx, dy;
};
SQECS_COMPONENT(velocity, dx, dy);

int main()
{
    try {
        sqecs::world world;
        for (float height : {5.0F, 20.0F, 80.0F})
            world.spawn(position{0, height}, velocity{1, 0});

        world.system("fall", [](position &at, velocity &speed, sqecs::step step) {
            auto dt = static_cast<float>(step.dt);
            speed.dy -= 10 * dt;
            at.x += speed.dx * dt;
            at.y += speed.dy * dt;
        });
        world.system("bounce", "UPDATE velocity SET dy = abs(dy) FROM position p "
                               "WHERE p.entity = velocity.entity AND p.y < 0");
        world.tick(1.0 / 64, 160);

        world.each([](const position &at, const velocity &speed) {
            std::printf("at %.1f, %.0f and %s\n", at.x, at.y, speed.dy > 0 ? "rising" : "falling");
        });
        world.save("balls.db");
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
