/* Each way in which a query reaches its rows gives the same result as looking at every entity. */
#include "fixture.h"

#include "world/world.h"

FIXTURE_SUITE(query_paths);

enum {
    ENTITIES = 5000
};

/* Adds the velocity and the score to the position, and checks the batch's ids and sqecs_get. */
static sqecs_status advance(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    vec3 *places = columns[0];
    const vec3 *speeds = columns[1];
    const sqecs_entity *entities = sqecs_batch_entities(batch);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(speeds[i].y, (float)entities[i]);
        places[i].x += speeds[i].x + (float)*(const int64_t *)columns[2];
    }
    cr_assert_eq(x_of(entities[count - 1]), places[count - 1].x);
    return SQECS_OK;
}

static void toggle(sqecs_entity entity, sqecs_component component)
{
    MUST(sqecs_get(fx.world, entity, component)
             ? sqecs_remove(fx.world, entity, component)
             : sqecs_add(fx.world, entity, component, &(vec3){1, (float)entity, 0}));
}

static bool matches(sqecs_entity entity)
{
    return sqecs_get(fx.world, entity, fx.position) && sqecs_get(fx.world, entity, fx.velocity) &&
           !sqecs_get(fx.world, entity, fx.frozen);
}

/* Runs the system, or else the query, and checks that each match and nothing else moved by 3. */
static void expect_one_step(const sqecs_query_desc *query)
{
    static float before[ENTITIES + 1];
    for (sqecs_entity entity = 1; entity <= ENTITIES; entity++)
        before[entity] = x_of(entity);
    MUST(query ? sqecs_query(fx.world, query) : sqecs_tick(fx.world, 1, 1));
    for (sqecs_entity entity = 1; entity <= ENTITIES; entity++)
        if (x_of(entity) != before[entity] + (matches(entity) ? 3.0F : 0.0F))
            cr_assert_fail("entity %u has moved wrongly", (unsigned)entity);
}

Test(query_paths, pages_of_any_density_as_they_settle_change_and_are_shared)
{
    /* By page, how many in 1,000 have a velocity. */
    static const uint32_t shares[] = {1000, 950, 500, 30, 0};
    uint64_t state = 0;
    for (sqecs_entity entity = 1; entity <= ENTITIES; entity++) {
        spawn_placed(0);
        if (random_below(&state, 1000) < shares[entity / 1024] || entity == ENTITIES - 100)
            toggle(entity, fx.velocity);
    }
    MUST(sqecs_set(fx.world, 0, fx.score, &(int64_t){2}));
    sqecs_system_desc system = {.name = "advance",
                                .terms = {{fx.position, SQECS_WRITE},
                                          {fx.velocity, SQECS_READ},
                                          {fx.score, SQECS_READ},
                                          {fx.frozen, SQECS_EXCLUDE}},
                                .callback = advance};
    sqecs_query_desc query = {.callback = advance};
    memcpy(query.terms, system.terms, sizeof query.terms);
    MUST(sqecs_system_define(fx.world, &system));
    const sqecs_component toggled[] = {fx.frozen, fx.velocity, fx.position};
    for (int round = 0; round < 150; round++) {
        if (round % 7 == 6)
            toggle(1 + random_below(&state, ENTITIES), toggled[round % 3]);
        if (round % 25 == 24)
            toggle(ENTITIES - 100, fx.frozen);
        if (round % 4 == 3)
            MUST(sqecs_checkpoint(fx.world, "shared"));
        expect_one_step(round % 5 == 4 ? &query : NULL);
    }
}

static sqecs_status roll_back_and_write(sqecs_batch *batch, size_t count, void *const *columns,
                                        void *mark)
{
    if (((sqe_mark *)mark)->serial)
        sqe_journal_rollback(&fx.world->store, *(sqe_mark *)mark);
    sqe_store_trim(&fx.world->store);
    return add_vectors(batch, count, columns, NULL);
}

Test(query_paths, a_rollback_under_a_callback_frees_none_of_its_rows)
{
    sqe_mark mark = {0};
    sqecs_system_desc system = {.name = "careless",
                                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                                .callback = roll_back_and_write,
                                .context = &mark};
    sqecs_query_desc query = {.callback = roll_back_and_write, .context = &mark};
    memcpy(query.terms, system.terms, sizeof query.terms);
    MUST(sqecs_system_define(fx.world, &system));
    MUST(sqecs_spawn_many(fx.world, 0, 100, NULL));
    for (sqecs_entity entity = 1; entity <= 100; entity++)
        toggle(entity, fx.position);
    /* One row alone, then rows to gather, then all in one array. */
    for (sqecs_entity step = 100; step >= 1; step /= 10) {
        for (sqecs_entity entity = step; entity <= 100; entity += step)
            MUST(sqecs_set(fx.world, entity, fx.velocity, NULL));
        MUST(sqecs_tick(fx.world, 1, 20));
        uint64_t hash = state_hash();
        MUST(sqe_journal_mark(&fx.world->store, &mark));
        MUST(sqecs_set(fx.world, 100, fx.velocity, &(vec3){5, 5, 5}));
        REFUSED(step == 100 ? sqecs_query(fx.world, &query) : sqecs_tick(fx.world, 1, 1),
                SQECS_FAILED, "rolled back");
        sqe_journal_release(&fx.world->store, mark);
        mark.serial = 0;
        cr_assert_eq(state_hash(), hash);
    }
}

static sqecs_status follow_parent(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *context)
{
    (void)batch;
    (void)context;
    const vec3 *parents = columns[1];
    for (size_t i = 0; i < count; i++)
        ((vec3 *)columns[0])[i].x = parents ? parents[i].x + 1 : 0;
    return SQECS_OK;
}

static void expect_depths(void)
{
    MUST(sqecs_tick(fx.world, 1, 1));
    for (sqecs_entity entity = 1; entity <= ENTITIES; entity++) {
        /* x_of gives -1 for no parent, and for one without a position. */
        if (x_of(entity) != -1 && x_of(entity) != x_of(sqecs_parent(fx.world, entity)) + 1)
            cr_assert_fail("entity %u came before its parent", (unsigned)entity);
    }
}

Test(query_paths, children_follow_their_parents_as_the_tree_changes)
{
    uint64_t state = 0;
    for (int i = 0; i < ENTITIES; i++)
        spawn_placed(77);
    sqecs_system_desc system = {.name = "follow",
                                .terms = {{fx.position, SQECS_WRITE}, {fx.position, SQECS_PARENT}},
                                .callback = follow_parent};
    MUST(sqecs_system_define(fx.world, &system));
    for (int round = 0; round < 6; round++) {
        MUST(sqecs_begin(fx.world));
        for (int i = 0; i < 1500; i++) /* a parent that would make a cycle is refused */
            (void)sqecs_set_parent(fx.world, 1 + random_below(&state, ENTITIES),
                                   random_below(&state, ENTITIES));
        for (int i = 0; i < 40 * round; i++)
            MUST(sqecs_remove(fx.world, 1 + random_below(&state, ENTITIES), fx.position));
        expect_depths();
        MUST(round % 2 ? sqecs_rollback(fx.world) : sqecs_commit(fx.world));
        expect_depths();
    }
}

Test(query_paths, a_lookup_finds_the_row_of_the_live_id_alone)
{
    static sqecs_entity ids[ENTITIES], dead[ENTITIES];
    uint64_t state = 0;
    MUST(sqecs_spawn_many(fx.world, fx.mover, ENTITIES, ids));
    MUST(sqecs_checkpoint(fx.world, "fresh"));
    /* The first pages get most deaths, and so each page has another share of reused slots. */
    for (size_t i = 0; i < ENTITIES; i++) {
        sqecs_entity *id = &ids[random_below(
            &state, 1 + random_below(&state, 1 + random_below(&state, ENTITIES)))];
        MUST(sqecs_destroy(fx.world, dead[i] = *id));
        cr_assert_null(sqecs_get(fx.world, *id, fx.position));
        MUST(sqecs_spawn_many(fx.world, fx.mover, 1, id));
    }
    for (size_t i = 0; i < ENTITIES; i++) {
        const void *row = sqecs_get(fx.world, ids[i], fx.position);
        cr_assert(row && sqecs_get_mut(fx.world, ids[i], fx.position));
        cr_assert_eq(sqecs_get_mut(fx.world, ids[i], fx.position),
                     sqecs_get(fx.world, ids[i], fx.position));
        cr_assert(!sqecs_get(fx.world, dead[i], fx.position) &&
                  !sqecs_get_mut(fx.world, dead[i], fx.position));
        cr_assert_null(sqecs_get(fx.world, ids[i] + ((sqecs_entity)1 << 32), fx.position));
    }
    MUST(sqecs_rewind(fx.world, "fresh"));
    for (size_t i = 0; i < ENTITIES; i++)
        cr_assert_eq(sqecs_get(fx.world, ids[i], fx.position) != NULL, ids[i] >> 32 == 0);
}
