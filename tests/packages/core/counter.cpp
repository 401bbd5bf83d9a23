#include <sqecs.hpp>

#include <cstdio>

struct counter {
    int ticks;
};
SQECS_SINGLETON(counter, ticks);

int main()
{
    try {
        sqecs::world world;
        world.system("count", [](counter &total) { total.ticks++; });
        world.tick(1, 3);
        std::printf("%d\n", world.get<counter>().ticks);
    } catch (const std::exception &failure) {
        std::printf("%s\n", failure.what());
    }
}
