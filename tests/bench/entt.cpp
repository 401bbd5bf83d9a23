/* The workloads on EnTT: one registry, and views made where they are used and walked with each().
 */
#include <entt/config/version.h>
#include <entt/entity/registry.hpp>

#include <cmath>
#include <utility>
#include <vector>

#include "sqecs.h"

extern "C" {
#include "entt.h"
#include "game_rules.h"
}

namespace
{

struct peer {
    entt::registry registry;
    std::vector<entt::entity> entities; /* in the scene's order, until they are shuffled */
};

peer &peer_of(bench_arena *arena)
{
    return *static_cast<peer *>(arena->own);
}

void open_empty(bench_arena *arena)
{
    bench_arena_clear(arena);
    arena->own = new peer{{}, std::vector<entt::entity>(arena->count)};
    arena->free_own = [](void *own) { delete static_cast<peer *>(own); };
}

/* Calls `visit` with each part, and a value of its type. */
template <typename Visit> void each_part(Visit visit)
{
    visit(POSITION, position{});
    visit(VELOCITY, velocity{});
    visit(HEALTH, health{});
    visit(POISON, poison{});
    visit(TIMER, timer{});
    visit(SPRITE, sprite{});
}

void open_scene(bench_arena *arena)
{
    open_empty(arena);
    peer &own = peer_of(arena);
    for (size_t i = 0; i < arena->count; i++) {
        const bench_actor actor = bench_actor_at(arena->scene, i, arena->count);
        own.entities[i] = own.registry.create();
        each_part([&](bench_part part, auto sample) {
            using type = decltype(sample);
            if (arena->scene->kinds[actor.kind] & PART(part))
                own.registry.emplace<type>(
                    own.entities[i], *static_cast<const type *>(bench_actor_part(&actor, part)));
        });
    }
    for (size_t i = 0; arena->scene->doomed_percent && i < arena->count; i++)
        if (bench_actor_at(arena->scene, i, arena->count).doomed)
            own.registry.destroy(own.entities[i]);
}

void shuffle(bench_arena *arena)
{
    std::vector<entt::entity> &entities = peer_of(arena).entities;
    for (size_t i = 0; i < arena->count; i++)
        std::swap(entities[i], entities[bench_draw(arena, i + 1)]);
}

void open_shuffled(bench_arena *arena)
{
    open_scene(arena);
    shuffle(arena);
}

uint64_t digest(bench_arena *arena)
{
    uint64_t sum = arena->output;
    each_part([&](bench_part part, auto sample) {
        for (const auto &row : peer_of(arena).registry.storage<decltype(sample)>())
            sum += bench_row_digest(part, &row);
    });
    return sum;
}

void move(bench_arena *arena)
{
    peer_of(arena).registry.view<position, const velocity>().each(
        [dt = bench_dt](position &p, const velocity &v) { rule_move(&p, &v, dt); });
}

void move_group(bench_arena *arena)
{
    peer_of(arena).registry.group<position, velocity>().each(
        [dt = bench_dt](position &p, const velocity &v) { rule_move(&p, &v, dt); });
}

void game(bench_arena *arena)
{
    entt::registry &registry = peer_of(arena).registry;
    const float dt = bench_dt;
    registry.view<velocity, const timer>().each(
        [dt](velocity &v, const timer &) { rule_fall(&v, dt); });
    move(arena);
    registry.view<velocity, const position>().each(
        [](velocity &v, const position &p) { rule_bounce(&v, &p); });
    registry.view<health, const poison>().each(
        [](health &h, const poison &p) { rule_hurt(&h, &p); });
    registry.view<health>().each([](health &h) { rule_heal(&h); });
    registry.view<timer>().each([dt](timer &t) { rule_count_down(&t, dt); });
    registry.view<sprite, const health>().each(
        [](sprite &s, const health &h) { rule_show(&s, &h); });
}

void create(bench_arena *arena)
{
    entt::registry &registry = peer_of(arena).registry;
    for (size_t i = 0; i < arena->count; i++) {
        const entt::entity entity = registry.create();
        registry.emplace<position>(entity, static_cast<float>(i), 2.0F, 3.0F);
        registry.emplace<velocity>(entity, 4.0F, 5.0F, static_cast<float>(i));
    }
}

void spawn(bench_arena *arena)
{
    auto &[registry, entities] = peer_of(arena);
    for (entt::entity &entity : entities) {
        entity = registry.create();
        registry.emplace<position>(entity, 1.0F, 2.0F, 3.0F);
        registry.emplace<velocity>(entity, 4.0F, 5.0F, 6.0F);
    }
}

void spawn_range(bench_arena *arena)
{
    auto &[registry, entities] = peer_of(arena);
    registry.create(entities.begin(), entities.end());
    registry.insert(entities.begin(), entities.end(), position{1, 2, 3});
    registry.insert(entities.begin(), entities.end(), velocity{4, 5, 6});
}

template <typename Source> void get_from(bench_arena *arena, const Source &source)
{
    const entt::entity *entities = peer_of(arena).entities.data();
    uint64_t sum = 0;
    for (size_t i = 0; i < arena->count; i++)
        sum += i * static_cast<uint32_t>(source.template get<position>(entities[i]).x);
    arena->output += sum;
}

void get(bench_arena *arena)
{
    get_from(arena, peer_of(arena).registry);
}

void get_view(bench_arena *arena)
{
    get_from(arena, peer_of(arena).registry.view<position>());
}

void remove_add(bench_arena *arena)
{
    auto &[registry, entities] = peer_of(arena);
    for (size_t i = 0; i < arena->count; i++)
        registry.remove<velocity>(entities[i]);
    for (size_t i = 0; i < arena->count; i++)
        registry.emplace<velocity>(entities[i], static_cast<float>(i), 5.0F, 6.0F);
}

void destroy(bench_arena *arena)
{
    auto &[registry, entities] = peer_of(arena);
    for (size_t i = SURVIVORS; i < arena->count; i++)
        registry.destroy(entities[i]);
}

using action = void (*)(bench_arena *);

#define NAME_OF(identifier, name) constexpr const char *identifier##_name = name;
BENCH_ENTT_CONTESTANTS(NAME_OF)

constexpr bench_contestant contestant(const char *name, action open, action prepare, action step)
{
    return {name, nullptr, open, prepare, step, digest, nullptr, nullptr};
}

} // namespace

#define CONTESTANT(step, open, prepare) \
    const bench_contestant bench_entt_##step = contestant(step##_name, open, prepare, step)

CONTESTANT(move, open_scene, nullptr);
CONTESTANT(move_group, open_scene, nullptr);
CONTESTANT(game, open_scene, nullptr);
CONTESTANT(create, nullptr, open_empty);
CONTESTANT(spawn, nullptr, open_empty);
CONTESTANT(spawn_range, nullptr, open_empty);
CONTESTANT(get, open_shuffled, nullptr);
CONTESTANT(get_view, open_shuffled, nullptr);
CONTESTANT(remove_add, open_scene, shuffle);
CONTESTANT(destroy, nullptr, open_shuffled);

const char *const bench_entt_version = ENTT_VERSION;
