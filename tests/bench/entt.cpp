/* The workloads on EnTT. Each uses one registry, creates views where it needs them, and iterates
 * with each(). */
#include <entt/config/version.h>
#include <entt/entity/registry.hpp>

#include <cmath>
#include <utility>
#include <vector>

#include "sqecs.h"

extern "C" {
#include "entt.h"
#include "game_rules.h"
#include "releases.h"
}

namespace
{

struct entt_world {
    entt::registry registry;
    std::vector<entt::entity> entities; /* in the scene's order, until they are shuffled */
};

entt_world &entt_world_of(bench_context *bench)
{
    return *static_cast<entt_world *>(bench->private_data);
}

void open_empty(bench_context *bench)
{
    bench_context_clear(bench);
    bench->private_data = new entt_world{{}, std::vector<entt::entity>(bench->count)};
    bench->free_private_data = [](void *private_data) {
        delete static_cast<entt_world *>(private_data);
    };
}

/* Calls `visit` with each component's bench_part, and a value of the component's type. */
template <typename Visit> void each_part(Visit visit)
{
    visit(POSITION, position{});
    visit(VELOCITY, velocity{});
    visit(HEALTH, health{});
    visit(POISON, poison{});
    visit(TIMER, timer{});
    visit(SPRITE, sprite{});
    visit(BODY, body{});
    visit(MASS, mass{});
}

void open_scene(bench_context *bench)
{
    open_empty(bench);
    entt_world &private_data = entt_world_of(bench);
    for (size_t i = 0; i < bench->count; i++) {
        const bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        private_data.entities[i] = private_data.registry.create();
        each_part([&](bench_part part, auto sample) {
            using type = decltype(sample);
            if (actor.parts & PART(part))
                private_data.registry.emplace<type>(
                    private_data.entities[i],
                    *static_cast<const type *>(bench_actor_part(&actor, part)));
        });
    }
    for (size_t i = 0; bench->scene->destroyed_percent && i < bench->count; i++)
        if (bench_actor_at(bench->scene, i, bench->count).destroyed)
            private_data.registry.destroy(private_data.entities[i]);
}

void shuffle(bench_context *bench)
{
    std::vector<entt::entity> &entities = entt_world_of(bench).entities;
    for (size_t i = 0; i < bench->count; i++)
        std::swap(entities[i], entities[bench_random_below(bench, i + 1)]);
}

void open_shuffled(bench_context *bench)
{
    open_scene(bench);
    shuffle(bench);
}

uint64_t digest(bench_context *bench)
{
    uint64_t sum = bench->output;
    each_part([&](bench_part part, auto sample) {
        for (const auto &row : entt_world_of(bench).registry.storage<decltype(sample)>())
            sum += bench_row_digest(part, &row);
    });
    return sum;
}

void move(bench_context *bench)
{
    entt_world_of(bench).registry.view<position, const velocity>().each(
        [dt = bench_dt](position &p, const velocity &v) { rule_move(&p, &v, dt); });
}

void move_group(bench_context *bench)
{
    entt_world_of(bench).registry.group<position, velocity>().each(
        [dt = bench_dt](position &p, const velocity &v) { rule_move(&p, &v, dt); });
}

struct burning {
};

void open_tags(bench_context *bench)
{
    open_shuffled(bench);
    auto &[registry, entities] = entt_world_of(bench);
    for (size_t i = 0; i < bench->count / TAGGED_ONE_IN; i++)
        registry.emplace<burning>(entities[i]);
}

void tagging(bench_context *bench)
{
    auto &[registry, entities] = entt_world_of(bench);
    for (size_t done = 0; done < bench->count / RETAGGED_ONE_IN; done += 2) {
        const tag_change change = next_tag_change(bench);
        registry.remove<burning>(entities[change.loser]);
        registry.emplace<burning>(entities[change.gainer]);
    }
    move(bench);
    bench->output += registry.storage<burning>().size();
}

void open_few(bench_context *bench)
{
    open_scene(bench);
    auto &[registry, entities] = entt_world_of(bench);
    for (size_t i = 0; i < FEW_ENTITIES; i++)
        registry.emplace<velocity>(entities[i * bench->count / FEW_ENTITIES], 1.0F, 2.0F, 3.0F);
}

void few(bench_context *bench)
{
    move(bench);
}

void game(bench_context *bench)
{
    entt::registry &registry = entt_world_of(bench).registry;
    const float dt = bench_dt;
    registry.view<velocity, const timer>().each(
        [dt](velocity &v, const timer &) { rule_fall(&v, dt); });
    move(bench);
    registry.view<velocity, const position>().each(
        [](velocity &v, const position &p) { rule_bounce(&v, &p); });
    registry.view<health, const poison>().each(
        [](health &h, const poison &p) { rule_hurt(&h, &p); });
    registry.view<health>().each([](health &h) { rule_heal(&h); });
    registry.view<timer>().each([dt](timer &t) { rule_count_down(&t, dt); });
    registry.view<sprite, const health>().each(
        [](sprite &s, const health &h) { rule_show(&s, &h); });
}

void create(bench_context *bench)
{
    entt::registry &registry = entt_world_of(bench).registry;
    for (size_t i = 0; i < bench->count; i++) {
        const entt::entity entity = registry.create();
        registry.emplace<position>(entity, static_cast<float>(i), 2.0F, 3.0F);
        registry.emplace<velocity>(entity, 4.0F, 5.0F, static_cast<float>(i));
    }
}

void spawn(bench_context *bench)
{
    auto &[registry, entities] = entt_world_of(bench);
    for (entt::entity &entity : entities) {
        entity = registry.create();
        registry.emplace<position>(entity, 1.0F, 2.0F, 3.0F);
        registry.emplace<velocity>(entity, 4.0F, 5.0F, 6.0F);
    }
}

void spawn_range(bench_context *bench)
{
    auto &[registry, entities] = entt_world_of(bench);
    registry.create(entities.begin(), entities.end());
    registry.insert(entities.begin(), entities.end(), position{1, 2, 3});
    registry.insert(entities.begin(), entities.end(), velocity{4, 5, 6});
}

template <typename Source> void get_from(bench_context *bench, const Source &source)
{
    const entt::entity *entities = entt_world_of(bench).entities.data();
    uint64_t sum = 0;
    for (size_t i = 0; i < bench->count; i++)
        sum += i * static_cast<uint32_t>(source.template get<position>(entities[i]).x);
    bench->output += sum;
}

void get(bench_context *bench)
{
    get_from(bench, entt_world_of(bench).registry);
}

void get_view(bench_context *bench)
{
    get_from(bench, entt_world_of(bench).registry.view<position>());
}

void remove_add(bench_context *bench)
{
    auto &[registry, entities] = entt_world_of(bench);
    for (size_t i = 0; i < bench->count; i++)
        registry.remove<velocity>(entities[i]);
    for (size_t i = 0; i < bench->count; i++)
        registry.emplace<velocity>(entities[i], static_cast<float>(i), 5.0F, 6.0F);
}

void destroy(bench_context *bench)
{
    auto &[registry, entities] = entt_world_of(bench);
    for (size_t i = SURVIVORS; i < bench->count; i++)
        registry.destroy(entities[i]);
}

using action = void (*)(bench_context *);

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
CONTESTANT(tagging, open_tags, nullptr);
CONTESTANT(few, open_few, nullptr);
CONTESTANT(game, open_scene, nullptr);
CONTESTANT(create, nullptr, open_empty);
CONTESTANT(spawn, nullptr, open_empty);
CONTESTANT(spawn_range, nullptr, open_empty);
CONTESTANT(get, open_shuffled, nullptr);
CONTESTANT(get_view, open_shuffled, nullptr);
CONTESTANT(remove_add, open_scene, shuffle);
CONTESTANT(destroy, nullptr, open_shuffled);

const char *const bench_entt_version = ENTT_VERSION;
