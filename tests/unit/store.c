/* Paged tables and their journal, against a plain array. */
#include "base/keymap.h"
#include "fixture.h"
#include "store/version.h"
#include "world/world.h"

FIXTURE_SUITE(store);

enum {
    SLOTS = 3 * SQE_PAGE_SLOTS
};

/* 0 stands for no row. */
typedef struct model {
    uint32_t values[SLOTS];
} model;

static const sqe_layout word_layout = SQE_OPAQUE_LAYOUT(uint32_t);

static void expect_model(const sqe_table *table, const model *expected)
{
    size_t count = 0;
    size_t wrong = 0;
    uint64_t end = 0;
    for (uint32_t index = 0; index < SLOTS; index++) {
        const uint32_t *row = sqe_table_row(table, index);
        wrong += (row ? *row : 0) != expected->values[index];
        wrong += row && sqe_table_next(table, end) != index;
        count += row != NULL;
        end = row ? index + 1 : end;
    }
    cr_assert_eq(wrong, 0);
    cr_assert_eq(table->count, count);
    cr_assert_eq(sqe_table_end(table), end);
}

static void change_at_random(sqe_table *table, model *expected, uint64_t *random)
{
    uint32_t filling = random_below(random, 101);
    uint32_t span = 1 + random_below(random, SLOTS);
    uint32_t first = random_below(random, SLOTS - span + 1);
    for (uint32_t i = random_below(random, 2000); i > 0; i--) {
        uint32_t index = first + random_below(random, span);
        uint32_t value = random_below(random, 100) < filling ? 1 + random_below(random, 9999) : 0;
        expected->values[index] = value;
        if ((value ? sqe_table_put(table, index, &value) : sqe_table_erase(table, index)) !=
            SQECS_OK)
            cr_assert_fail("%s", sqecs_message(fx.world));
    }
    for (uint32_t i = random_below(random, 3); i > 0; i--)
        SQE_EACH_PAGE (number, table)
            sqe_page_compact(sqe_table_page(table, number), table->row_size);
}

Test(store, follows_a_model_through_nested_marks)
{
    static model now;
    static model saved[4];
    sqe_store *store = &fx.world->store;
    sqe_mark marks[4];
    size_t depth = 0;
    uint64_t random = 1;
    sqe_table table;
    sqe_table_init(&table, store, &word_layout, SQE_JOURNALLED);
    for (int round = 0; round < 600; round++) {
        uint32_t choice = random_below(&random, 4);
        if (choice == 0 && depth < SQE_COUNT_OF(marks)) {
            saved[depth] = now;
            MUST(sqe_journal_mark(store, &marks[depth++]));
        } else if (choice == 1 && depth) {
            depth = random_below(&random, (uint32_t)depth);
            sqe_journal_release(store, marks[depth]);
        } else if (choice == 2 && depth) {
            depth = 1 + random_below(&random, (uint32_t)depth);
            sqe_journal_rollback(store, marks[depth - 1]);
            now = saved[depth - 1];
        }
        change_at_random(&table, &now, &random);
        expect_model(&table, &now);
    }
    if (depth)
        sqe_journal_release(store, marks[0]);
    sqe_table_free(&table);
}

Test(store, a_version_stays_as_it_was_and_can_be_restored)
{
    static model now;
    static model then;
    uint64_t random = 2;
    sqe_table table;
    sqe_table_init(&table, &fx.world->store, &word_layout, SQE_JOURNALLED);
    for (int round = 0; round < 50; round++) {
        change_at_random(&table, &now, &random);
        sqe_version version;
        MUST(sqe_version_capture(&version, &table));
        then = now;
        change_at_random(&table, &now, &random);
        expect_model(&table, &now);
        MUST(sqe_version_restore(&version));
        now = then;
        expect_model(&table, &now);
        sqe_version_release(&version);
    }
    sqe_table_free(&table);
}

Test(store, a_long_transaction_keeps_one_old_copy_of_a_page)
{
    sqecs_entity entity = spawn_placed(0);
    MUST(sqecs_begin(fx.world));
    for (int i = 1; i <= 1000; i++) {
        MUST(sqecs_begin(fx.world));
        MUST(sqecs_set(fx.world, entity, fx.position, &(vec3){(float)i, 0, 0}));
        MUST(sqecs_commit(fx.world));
    }
    cr_assert_eq(fx.world->store.records.count, 1);
    MUST(sqecs_rollback(fx.world));
    cr_assert_eq(x_of(entity), 0);
}

Test(store, a_row_can_be_added_from_a_pointer_into_its_own_page)
{
    sqecs_entity *entities = spawn_crowd(0, 200);
    MUST(sqecs_add(fx.world, entities[199], fx.position, &(vec3){7, 0, 0}));
    for (size_t i = 199; i-- > 0;)
        MUST(sqecs_add(fx.world, entities[i], fx.position,
                       sqecs_get(fx.world, entities[i + 1], fx.position)));
    cr_assert_eq(x_of(entities[0]), 7);
    free(entities);
}

Test(store, the_keymap_follows_a_model)
{
    uint64_t expected[500] = {0};
    uint64_t random = 3;
    size_t wrong = 0;
    sqe_keymap map = {0};
    for (int round = 0; round < 20000; round++) {
        uint32_t key = random_below(&random, 500);
        wrong += sqe_keymap_get(&map, key) != expected[key];
        expected[key] = random_below(&random, 3);
        wrong += sqe_keymap_reserve(&map, &fx.world->memory) != SQECS_OK;
        sqe_keymap_set(&map, key, expected[key]);
    }
    cr_assert_eq(wrong, 0);
    sqe_keymap_free(&map, &fx.world->memory);
}
