#include "sqecs.hpp"

extern "C" {
#include "cpp.h"
#include "game_rules.h"
}

SQECS_COMPONENT(position, x, y, z);
SQECS_COMPONENT(velocity, dx, dy, dz);

namespace
{

sqecs::world &world_of(const bench_context *bench)
{
    return *static_cast<sqecs::world *>(bench->private_data);
}

void open_movers(bench_context *bench)
{
    bench->private_data = new sqecs::world;
    bench->free_private_data = [](void *world) { delete static_cast<sqecs::world *>(world); };
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        world_of(bench).spawn(actor.place, actor.speed);
    }
}

template <bool never_throws> void open_system(bench_context *bench)
{
    open_movers(bench);
    world_of(bench).system("move", [](position &place, const velocity &speed,
                                      sqecs::step step) noexcept(never_throws) {
        rule_move(&place, &speed, static_cast<float>(step.dt));
    });
}

void move_each(bench_context *bench)
{
    world_of(bench).each(
        [dt = static_cast<float>(bench_dt)](position &place, const velocity &speed) {
            rule_move(&place, &speed, dt);
        });
}

void tick(bench_context *bench)
{
    world_of(bench).tick(bench_dt);
}

uint64_t digest(bench_context *bench)
{
    uint64_t sum = 0;
    world_of(bench).each([&](const position &place, const velocity &speed) {
        sum += bench_row_digest(POSITION, &place) + bench_row_digest(VELOCITY, &speed);
    });
    return sum;
}

using action = void (*)(bench_context *);

constexpr bench_contestant contestant(const char *name, action open, action step)
{
    return {name, nullptr, open, nullptr, step, digest, nullptr, nullptr};
}

} // namespace

const bench_contestant bench_cpp_each = contestant("each", open_movers, move_each);
const bench_contestant bench_cpp_noexcept_system = contestant("noexcept", open_system<true>, tick);
const bench_contestant bench_cpp_system = contestant("undoable", open_system<false>, tick);
