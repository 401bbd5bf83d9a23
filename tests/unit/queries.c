/* What a query hands to its callback. */
#include "fixture.h"

FIXTURE_SUITE(queries);

enum {
    CROWD = 5000
};

typedef struct query_stats {
    size_t calls;
    size_t rows;
    size_t wrong;
    bool optional; /* term 3 is there */
} query_stats;

/* Each row's x is its entity's index, and y counts visits. */
static sqecs_status visit_and_verify(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *context)
{
    query_stats *seen = context;
    const sqecs_world *world = sqecs_batch_world(batch);
    const sqecs_entity *ids = sqecs_batch_entities(batch);
    vec3 *positions = columns[0];
    const vec3 *velocities = columns[1];
    const int64_t *health = columns[3];
    for (size_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)ids[i];
        positions[i].y++;
        seen->wrong += positions[i].x != (float)index || velocities[i].x != (float)index;
        seen->wrong += seen->optional && (health ? health[i] : -1) != integer_of(ids[i], fx.health);
        seen->wrong += sqecs_get(world, ids[i], fx.position) != &positions[i];
    }
    seen->wrong += count == 0 || columns[2] != NULL;
    seen->rows += count;
    seen->calls++;
    return SQECS_OK;
}

static bool should_match(sqecs_entity entity)
{
    return sqecs_get(fx.world, entity, fx.position) && sqecs_get(fx.world, entity, fx.velocity) &&
           !sqecs_get(fx.world, entity, fx.frozen) && sqecs_enabled(fx.world, entity);
}

/* Gives the component to stretches of the crowd, and takes it from others. */
static void scatter_component(const sqecs_entity *crowd, sqecs_component component,
                              uint64_t *random)
{
    static const uint32_t percents[] = {0, 2, 50, 98, 100, 100};
    uint32_t percent = percents[random_below(random, 6)];
    uint32_t longest = 1U << random_below(random, 9);
    size_t failures = 0;
    for (uint32_t i = 0; i < CROWD;) {
        bool has = random_below(random, 100) < percent;
        for (uint32_t end = i + 1 + random_below(random, longest); i < end && i < CROWD; i++) {
            vec3 row = {(float)(uint32_t)crowd[i], 0, 0};
            failures += (has ? sqecs_set(fx.world, crowd[i], component, &row)
                             : sqecs_remove(fx.world, crowd[i], component)) != SQECS_OK;
        }
    }
    cr_assert_eq(failures, 0);
}

/* As a query, and then as a system, which remembers the pages that it has seen. */
static void expect_each_match_visited(const sqecs_entity *crowd, int times)
{
    static query_stats seen;
    static float visits_before[CROWD];
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE},
                                        {fx.velocity, SQECS_READ},
                                        {fx.frozen, SQECS_EXCLUDE},
                                        {fx.health, SQECS_OPTIONAL}},
                              .callback = visit_and_verify,
                              .context = &seen};
    for (size_t i = 0; i < CROWD; i++) {
        const vec3 *position = sqecs_get(fx.world, crowd[i], fx.position);
        visits_before[i] = position ? position->y : 0;
    }
    seen.optional = false;
    sqecs_system_desc system = {.name = "visit", .callback = visit_and_verify, .context = &seen};
    memcpy(system.terms, query.terms, 3 * sizeof *query.terms);
    if (sqecs_system_enable(fx.world, "visit", true) != SQECS_OK)
        MUST(sqecs_system_define(fx.world, &system));
    MUST(sqecs_tick(fx.world, 1, times));
    seen.optional = true;
    MUST(sqecs_query(fx.world, &query));
    for (size_t i = 0; i < CROWD; i++) {
        const vec3 *position = sqecs_get(fx.world, crowd[i], fx.position);
        seen.wrong += position && position->y != visits_before[i] +
                                                     (float)((times + 1) * should_match(crowd[i]));
    }
    cr_assert_eq(seen.wrong, 0);
}

Test(queries, visit_each_match_once_however_the_rows_lie)
{
    sqecs_entity *crowd = spawn_crowd(0, CROWD);
    uint64_t random = 1;
    for (int round = 0; round < 100; round++) {
        uint32_t reborn = random_below(&random, CROWD);
        MUST(sqecs_destroy(fx.world, crowd[reborn]));
        crowd[reborn] = spawn_plain();
        MUST(sqecs_set_enabled(fx.world, crowd[random_below(&random, CROWD)], false));
        scatter_component(crowd, fx.position, &random);
        scatter_component(crowd, fx.velocity, &random);
        if (round % 3 == 2) {
            scatter_component(crowd, fx.frozen, &random);
            scatter_component(crowd, fx.health, &random);
        }
        uint64_t before = state_hash();
        MUST(sqecs_begin(fx.world));
        expect_each_match_visited(crowd, 1 + round % 3);
        MUST(sqecs_rollback(fx.world));
        cr_assert_eq(state_hash(), before);
        expect_each_match_visited(crowd, 1 + round % 4);
        sqecs_component toggled[] = {fx.position, fx.velocity, fx.frozen};
        for (size_t i = 0; i < 3; i++) {
            sqecs_entity entity = crowd[random_below(&random, CROWD)];
            MUST(sqecs_get(fx.world, entity, toggled[i])
                     ? sqecs_remove(fx.world, entity, toggled[i])
                     : sqecs_add(fx.world, entity, toggled[i],
                                 &(vec3){(float)(uint32_t)entity, 0, 0}));
        }
        MUST(sqecs_set_enabled(fx.world, crowd[random_below(&random, CROWD)], false));
        expect_each_match_visited(crowd, 3);
    }
    free(crowd);
}

static sqecs_status count_rows(sqecs_batch *batch, size_t count, void *const *columns,
                               void *context)
{
    (void)batch;
    (void)columns;
    ((query_stats *)context)->calls++;
    ((query_stats *)context)->rows += count;
    return SQECS_OK;
}

static query_stats stats_of_query(sqecs_query_desc query)
{
    query_stats seen = {0};
    query.callback = count_rows;
    query.context = &seen;
    MUST(sqecs_query(fx.world, &query));
    return seen;
}

Test(queries, a_page_with_holes_is_still_one_array)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 4096);
    for (size_t i = 0; i < 4096; i += 10)
        MUST(sqecs_destroy(fx.world, crowd[i]));
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}}};
    stats_of_query(query);
    query_stats seen = stats_of_query(query);
    cr_assert(seen.calls == 4 && seen.rows == 4096 - 410);
    free(crowd);
}

Test(queries, terms_without_arrays_filter)
{
    free(spawn_crowd(fx.mover, 3));
    MUST(sqecs_set_enabled(fx.world, spawn_placed(0), false));
    MUST(sqecs_add(fx.world, spawn_placed(0), fx.frozen, NULL));
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_REQUIRE}}};
    cr_assert_eq(stats_of_query(query).rows, 4);
    query.include_disabled = true;
    cr_assert_eq(stats_of_query(query).rows, 5);
    query.terms[1] = (sqecs_term){fx.mover, SQECS_EXCLUDE};
    cr_assert_eq(stats_of_query(query).rows, 2);
    query.terms[2] = (sqecs_term){fx.frozen, SQECS_WRITE};
    cr_assert_eq(stats_of_query(query).rows, 1);
    query_stats once = stats_of_query((sqecs_query_desc){.terms = {{fx.frozen, SQECS_EXCLUDE}}});
    cr_assert(once.calls == 1 && once.rows == 0);
}

static sqecs_status add_count_to_score(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context)
{
    (void)batch;
    (void)context;
    *(int64_t *)columns[0] += count ? (int64_t)count : 1000000;
    return SQECS_OK;
}

Test(queries, a_singleton_is_an_array_of_one)
{
    free(spawn_crowd(fx.mover, 3000));
    sqecs_query_desc query = {.terms = {{fx.score, SQECS_WRITE}}, .callback = add_count_to_score};
    MUST(sqecs_query(fx.world, &query));
    query.terms[1].component = fx.position;
    MUST(sqecs_query(fx.world, &query));
    cr_assert_eq(integer_of(0, fx.score), 1003000);
}

Test(queries, bad_terms_are_refused)
{
    static const char *const words[] = {"listed only once", "handle is 0", "unknown", "no entity"};
    sqecs_term seconds[] = {{fx.position, SQECS_READ},
                            {0, SQECS_WRITE},
                            {fx.velocity, (sqecs_access)9},
                            {fx.score, SQECS_OPTIONAL}};
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE}}};
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "callback is NULL");
    query.callback = add_vectors;
    for (size_t i = 0; i < 4; i++) {
        query.terms[1] = seconds[i];
        REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, words[i]);
    }
}

static sqecs_status verify_alignment(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *alignment)
{
    (void)count;
    bool aligned = (uintptr_t)columns[1] % *(const size_t *)alignment == 0;
    return aligned ? SQECS_OK : sqecs_fail(sqecs_batch_world(batch), "misaligned");
}

Test(queries, wide_alignment_holds_on_every_page_and_in_gathered_rows)
{
    sqecs_entity *crowd = spawn_crowd(0, CROWD);
    for (size_t i = 0; i < CROWD; i += 2)
        MUST(sqecs_add(fx.world, crowd[i], fx.position, NULL));
    for (size_t alignment = 32; alignment <= SQECS_MAX_ALIGNMENT; alignment *= 2) {
        sqecs_component wide = 0;
        sqecs_component_desc desc = {.name = "wide", .size = alignment, .alignment = alignment};
        MUST(sqecs_component_define(fx.world, &desc, &wide));
        size_t misaligned = 0;
        for (size_t i = 0; i < CROWD; i += 1 + i / 1024 * i / 64) {
            MUST(sqecs_add(fx.world, crowd[i], wide, NULL));
            misaligned += (uintptr_t)sqecs_get(fx.world, crowd[i], wide) % alignment;
        }
        cr_assert_eq(misaligned, 0);
        sqecs_query_desc query = {.terms = {{fx.position, SQECS_READ}, {wide, SQECS_READ}},
                                  .callback = verify_alignment,
                                  .context = &alignment};
        MUST(sqecs_query(fx.world, &query));
        MUST(sqecs_component_drop(fx.world, wide));
    }
    free(crowd);
}

/* position = the parent's position + velocity */
static sqecs_status place_below_parent(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context)
{
    (void)batch;
    (void)context;
    vec3 *absolute = columns[0];
    const vec3 *relative = columns[1];
    const vec3 *parents = columns[2];
    for (size_t i = 0; i < count; i++) {
        absolute[i].x = relative[i].x + (parents ? parents[i].x : 0);
        absolute[i].y++;
    }
    return SQECS_OK;
}

Test(queries, parents_come_first_so_absolute_positions_take_one_pass)
{
    static float expected[CROWD];
    sqecs_entity *crowd = spawn_crowd(fx.mover, CROWD);
    uint64_t random = 5;
    /* Parents have higher indices than their children. Every 50th entity has no position. */
    for (uint32_t i = CROWD; i-- > 0;) {
        uint32_t parent = i + 1 + random_below(&random, i % 2 ? 3 : 2000);
        bool placed = i % 50 != 0;
        expected[i] = placed ? 1 + (parent < CROWD ? expected[parent] : 0) : 0;
        MUST(sqecs_set_parent(fx.world, crowd[i], parent < CROWD ? crowd[parent] : 0));
        if (!placed)
            MUST(sqecs_remove(fx.world, crowd[i], fx.position));
    }
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE},
                                        {fx.velocity, SQECS_READ},
                                        {fx.position, SQECS_PARENT}},
                              .callback = place_below_parent};
    MUST(sqecs_query(fx.world, &query));
    size_t wrong = 0;
    for (size_t i = 0; i < CROWD; i++) {
        const vec3 *position = sqecs_get(fx.world, crowd[i], fx.position);
        wrong += position && (position->x != expected[i] || position->y != 1);
    }
    cr_assert_eq(wrong, 0);
    free(crowd);
}
