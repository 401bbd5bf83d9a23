/* Spawning with a set of components. */
#include "fixture.h"

#include "base/compiler.h"

FIXTURE_SUITE(spawn_with);

enum {
    PAGE = 1024
};

#define PARTS(...) \
    (sqecs_spawn_part[]){__VA_ARGS__}, SQE_COUNT_OF(((sqecs_spawn_part[]){__VA_ARGS__}))

static sqecs_entity spawn_one(const sqecs_spawn_part *parts, size_t part_count)
{
    sqecs_entity entity = 0;
    MUST(sqecs_spawn_with(fx.world, parts, part_count, 1, &entity));
    return entity;
}

static sqecs_entity spawn_mover(void)
{
    return spawn_one(PARTS({.component = fx.position}, {.component = fx.velocity}));
}

static sqecs_entity spawn_statue(void)
{
    return spawn_one(PARTS({.component = fx.position}, {.component = fx.frozen}));
}

Test(spawn_with, gives_one_value_a_value_each_or_the_defaults)
{
    enum {
        COUNT = 2500
    };
    static vec3 places[COUNT];
    static sqecs_entity ids[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        places[i].x = (float)i;
    sqecs_entity first =
        spawn_one(PARTS({fx.position, .value = &(vec3){-5, 0, 0}}, {.component = fx.velocity},
                        {.component = fx.health}, {.component = fx.frozen}));
    MUST(sqecs_spawn_with(fx.world,
                          PARTS({fx.position, .values = places},
                                {fx.velocity, .value = &(vec3){1, 2, 3}}, {.component = fx.health},
                                {.component = fx.frozen}),
                          COUNT, ids));
    cr_assert(first == PAGE && x_of(first) == -5);
    for (size_t i = 0; i < COUNT; i++) {
        cr_assert(ids[i] == first + 1 + i && x_of(ids[i]) == (float)i);
        cr_assert_eq(((const vec3 *)sqecs_get(fx.world, ids[i], fx.velocity))->z, 3);
        cr_assert(integer_of(ids[i], fx.health) == 100 && sqecs_get(fx.world, ids[i], fx.frozen));
    }
    cr_assert_eq(sqecs_component_rows(fx.world, fx.mover), 0);
}

Test(spawn_with, each_set_has_pages_of_its_own_whatever_the_order_of_its_parts)
{
    cr_assert_eq(spawn_mover(), PAGE);
    cr_assert_eq(spawn_statue(), 2 * PAGE);
    cr_assert_eq(spawn_one(PARTS({.component = fx.velocity}, {.component = fx.position})),
                 PAGE + 1);
    cr_assert_eq(spawn_one(NULL, 0), 1);
    cr_assert_eq(spawn_plain(), 2);
    sqecs_entity other = 0;
    MUST(sqecs_spawn_many(fx.world, fx.mover, 1, &other));
    cr_assert_eq(other, 3 * PAGE);
    MUST(sqecs_clone(fx.world, 2 * PAGE, &other));
    cr_assert_eq(other, 2 * PAGE + 1);
}

Test(spawn_with, reuses_the_lowest_slot_and_then_a_page_that_another_set_has_left)
{
    static sqecs_entity ids[3 * PAGE];
    MUST(sqecs_spawn_with(fx.world, PARTS({.component = fx.position}, {.component = fx.velocity}),
                          SQE_COUNT_OF(ids), ids));
    MUST(sqecs_destroy_many(fx.world, 2, (sqecs_entity[]){ids[3000], ids[7]}));
    cr_assert_eq(spawn_mover(), (sqecs_entity)1 << 32 | ids[7]);
    cr_assert_eq(spawn_mover(), (sqecs_entity)1 << 32 | ids[3000]);
    MUST(sqecs_destroy_many(fx.world, PAGE, ids + PAGE));
    cr_assert_eq(spawn_statue(), (sqecs_entity)1 << 32 | ids[PAGE]);
    cr_assert_eq(spawn_mover(), 4 * PAGE);
}

Test(spawn_with, a_rollback_and_a_rewind_bring_back_the_same_ids)
{
    spawn_mover();
    uint64_t before = state_hash();
    MUST(sqecs_checkpoint(fx.world, "before"));
    for (int round = 0; round < 4; round++) {
        MUST(sqecs_begin(fx.world));
        MUST(sqecs_spawn_with(
            fx.world, PARTS({.component = fx.position}, {.component = fx.velocity}), PAGE, NULL));
        cr_assert_eq(spawn_statue(), 3 * PAGE);
        cr_assert_eq(spawn_mover(), 2 * PAGE + 1);
        MUST(round % 2 ? sqecs_commit(fx.world) || sqecs_rewind(fx.world, "before")
                       : sqecs_rollback(fx.world));
        cr_assert_eq(state_hash(), before);
    }
    cr_assert_eq(spawn_mover(), PAGE + 1);
}

Test(spawn_with, a_bad_part_is_named_and_spawns_nothing)
{
    uint64_t before = state_hash();
    vec3 row = {0};
    REFUSED(sqecs_spawn_with(fx.world, NULL, 1, 1, NULL), SQECS_INVALID, "parts is NULL");
    REFUSED(sqecs_spawn_with(fx.world, PARTS({.component = fx.position}, {0}), 1, NULL),
            SQECS_INVALID, "part 1: the component handle is 0");
    REFUSED(sqecs_spawn_with(
                fx.world, PARTS({.component = fx.position}, {.component = fx.position}), 1, NULL),
            SQECS_INVALID, "position is listed twice");
    REFUSED(sqecs_spawn_with(fx.world, PARTS({fx.position, &row, &row}), 1, NULL), SQECS_INVALID,
            "both `value` and `values`");
    REFUSED(sqecs_spawn_with(fx.world, PARTS({.component = fx.mover}), 1, NULL), SQECS_INVALID,
            "template");
    REFUSED(sqecs_spawn_with(fx.world, PARTS({.component = fx.score}), 1, NULL), SQECS_INVALID,
            "singleton");
    REFUSED(
        sqecs_spawn_with(fx.world, PARTS({fx.target, .values = (sqecs_entity[]){0, 77}}), 2, NULL),
        SQECS_CONSTRAINT, "entity 77 is not alive");
    REFUSED(sqecs_spawn_with(fx.world, PARTS({.component = fx.position}), SIZE_MAX, NULL),
            SQECS_LIMIT, "at most");
    MUST(sqecs_spawn_with(fx.world, PARTS({.component = fx.position}), 0, NULL));
    cr_assert_eq(state_hash(), before);
}

Test(spawn_with, text_and_references_are_shared_and_indexed)
{
    sqecs_entity named = spawn_one(PARTS({.component = fx.label}));
    MUST(sqecs_set_bytes(fx.world, named, fx.label, "text", "oak", 3));
    label_row rows[] = {{NULL}, *(const label_row *)sqecs_get(fx.world, named, fx.label), {NULL}};
    sqecs_entity ids[3];
    MUST(sqecs_spawn_with(fx.world, PARTS({fx.label, .values = rows}, {fx.target, .value = &named}),
                          3, ids));
    id_list found = {0};
    MUST(sqecs_each_equal(fx.world, fx.label, "text", &rows[1].text, list_entity, &found));
    EXPECT_IDS(&found, named, ids[1]);
    MUST(sqecs_destroy(fx.world, named));
    cr_assert_eq(integer_of(ids[2], fx.target), 0);
    const label_row *kept = sqecs_get(fx.world, ids[1], fx.label);
    cr_assert_str_eq(sqecs_blob_data(kept->text), "oak");
}

Test(spawn_with, a_value_may_be_a_row_of_the_page_that_grows)
{
    sqecs_entity last = spawn_one(
        PARTS({fx.position, .value = &(vec3){7, 0, 0}}, {fx.velocity, .value = &(vec3){9, 0, 0}}));
    for (int i = 0; i < 40; i++)
        last = spawn_one(PARTS({fx.position, .value = sqecs_get(fx.world, last, fx.velocity)},
                               {fx.velocity, .value = sqecs_get(fx.world, last, fx.position)}));
    cr_assert_eq(x_of(last), 7);
    cr_assert_eq(x_of(last - 1), 9);
}

static void list_if_complete(sqecs_world *world, sqecs_entity entity, const void *row, void *list)
{
    cr_assert_eq(integer_of(entity, fx.health), 5);
    list_observed(world, entity, row, list);
}

static sqecs_status spawn_in_callback(sqecs_batch *batch, size_t count, void *const *columns,
                                      void *ids)
{
    (void)count;
    (void)columns;
    sqecs_world *world = sqecs_batch_world(batch);
    vec3 places[] = {{1, 0, 0}, {2, 0, 0}};
    sqecs_status status = sqecs_spawn_with(
        world, PARTS({fx.position, .values = places}, {fx.health, .value = &(int64_t){5}}), 2, ids);
    sqecs_entity first = *(sqecs_entity *)ids;
    cr_assert(status != SQECS_OK || (sqecs_alive(world, first) && x_of(first) == -1));
    return status;
}

Test(spawn_with, observers_see_whole_entities_and_a_callback_gets_its_rows_later)
{
    id_list added = {0};
    sqecs_observer_desc observer = {
        .component = fx.position, .on_add = list_if_complete, .context = &added};
    MUST(sqecs_observe(fx.world, &observer));
    MUST(sqecs_spawn_with(
        fx.world, PARTS({.component = fx.position}, {fx.health, .value = &(int64_t){5}}), 2, NULL));
    EXPECT_IDS(&added, PAGE, PAGE + 1);
    sqecs_entity ids[2] = {0};
    sqecs_query_desc query = {
        .terms = {{fx.position, SQECS_READ}}, .callback = spawn_in_callback, .context = ids};
    MUST(sqecs_query(fx.world, &query));
    EXPECT_IDS(&added, PAGE + 2, PAGE + 3);
    cr_assert(ids[1] == PAGE + 3 && x_of(ids[1]) == 2);
    query.parallel = true;
    REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY, "parallel");
}
