/* Destroying entities while the index of a reference lags behind its rows. */
#include "fixture.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/index.h"

FIXTURE_SUITE(sweep);

enum {
    CROWD = 5000,
    VICTIMS = 40
};

static sqe_component *targets(void)
{
    return sqe_catalog_resolve(fx.world, fx.target);
}

static bool index_lags(void)
{
    return sqe_index_lags(targets(), targets()->indexes);
}

static sqecs_entity someone_alive(const sqecs_entity *crowd, uint64_t *random)
{
    sqecs_entity entity = 0;
    while (!sqecs_alive(fx.world, entity))
        entity = crowd[random_below(random, CROWD)];
    return entity;
}

/* Each has a target, and some an owner or a parent. The caller frees the ids. */
static sqecs_entity *spawn_hunters(uint64_t *random)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, CROWD);
    for (size_t i = 0; i < CROWD; i++) {
        sqecs_entity target = someone_alive(crowd, random);
        MUST(sqecs_add(fx.world, crowd[i], fx.target, &target));
        if (i % 7 == 6)
            MUST(sqecs_add(fx.world, crowd[i], fx.owner, &crowd[i / 2]));
        if (i % 11 == 10)
            MUST(sqecs_set_parent(fx.world, crowd[i], crowd[i / 3]));
    }
    MUST(sqecs_check(fx.world));
    return crowd;
}

/* Writes the first `count` as an UPDATE of whole pages does. */
static void retarget(const sqecs_entity *crowd, size_t count, uint64_t *random)
{
    sqe_table *rows = &targets()->rows;
    for (size_t i = 0; i < count; i++) {
        if (!sqecs_alive(fx.world, crowd[i]))
            continue;
        uint32_t index = sqe_index_of(crowd[i]);
        *(sqecs_entity *)sqe_table_edit(rows, index) = someone_alive(crowd, random);
        sqe_table_note_bulk(rows, sqe_table_entry(rows, sqe_page_of(index)));
    }
}

/* Gives the hash after some rounds of new targets and deaths, and takes them back. */
static uint64_t play_rounds(const sqecs_entity *crowd, bool together)
{
    uint64_t random = 5;
    MUST(sqecs_begin(fx.world));
    for (int round = 0; round < 12; round++) {
        sqecs_entity victims[VICTIMS];
        retarget(crowd, round % 3 ? CROWD : CROWD / 2, &random);
        for (size_t i = 0; i < VICTIMS; i++)
            victims[i] = crowd[random_below(&random, CROWD)];
        if (together)
            MUST(sqe_destroy_under_mark(fx.world, victims, VICTIMS));
        for (size_t i = 0; !together && i < VICTIMS; i++)
            MUST(sqecs_destroy(fx.world, victims[i]));
        cr_assert_eq(index_lags(), together);
        if (round % 3 == 2)
            MUST(sqecs_check(fx.world));
    }
    cr_assert_lt(sqecs_world_entities(fx.world), CROWD - 12 * VICTIMS);
    uint64_t hash = state_hash();
    MUST(sqecs_rollback(fx.world));
    MUST(sqecs_check(fx.world));
    return hash;
}

Test(sweep, leaves_the_world_that_destroying_one_by_one_does)
{
    uint64_t random = 1;
    sqecs_entity *crowd = spawn_hunters(&random);
    cr_assert_eq(play_rounds(crowd, true), play_rounds(crowd, false));
    free(crowd);
}

Test(sweep, an_index_whose_field_rests_catches_up_after_a_few)
{
    uint64_t random = 2;
    sqecs_entity *crowd = spawn_hunters(&random);
    retarget(crowd, CROWD, &random);
    int calls = 0;
    for (; index_lags(); calls++) {
        sqecs_entity victim = someone_alive(crowd, &random);
        MUST(sqe_destroy_under_mark(fx.world, &victim, 1));
    }
    cr_assert_eq(calls, 7);
    free(crowd);
}
