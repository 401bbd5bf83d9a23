/* Change tracking compares a page with a copy of it, and must miss no change that way. */
#include "fixture.h"

static id_list added, changed, removed;
static bool is_listing;

static sqecs_status list_changes(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *context)
{
    (void)count;
    (void)columns;
    (void)context;
    sqecs_world *world = sqecs_batch_world(batch);
    added.count = changed.count = removed.count = 0;
    if (!is_listing)
        return SQECS_OK;
    MUST(sqecs_each_change(world, fx.health, SQECS_ADDED, list_entity, &added));
    MUST(sqecs_each_change(world, fx.health, SQECS_CHANGED, list_entity, &changed));
    return sqecs_each_change(world, fx.health, SQECS_REMOVED, list_entity, &removed);
}

static void tick(void)
{
    MUST(sqecs_tick(fx.world, 1, 1));
}

/* The first run of a system sees every row as added, which is more than a list holds. */
static void add_lister(const char *name, int64_t every)
{
    sqecs_system_desc lister = {
        .name = name, .terms = {{fx.score, SQECS_READ}}, .callback = list_changes, .every = every};
    is_listing = false;
    MUST(sqecs_system_define(fx.world, &lister));
    MUST(sqecs_tick(fx.world, 1, every));
    is_listing = true;
}

static void open_tracked_crowd(void)
{
    fixture_open();
    sqecs_entity *crowd = spawn_crowd(0, 3000);
    MUST(sqecs_add_many(fx.world, 3000, crowd, fx.health, NULL));
    free(crowd);
    add_lister("list", 1);
    tick();
}

TestSuite(tracking, .init = open_tracked_crowd, .fini = fixture_close, .timeout = 120);

static void set_hp(sqecs_entity entity, int64_t hp)
{
    *(int64_t *)sqecs_get_mut(fx.world, entity, fx.health) = hp;
}

Test(tracking, sees_single_rows_of_a_page_and_no_row_that_is_as_it_was)
{
    set_hp(63, 1);
    set_hp(1024, 2);
    set_hp(1030, 100);
    set_hp(3000, 3);
    MUST(sqecs_remove(fx.world, 5, fx.health));
    tick();
    EXPECT_IDS(&changed, 63, 1024, 3000);
    EXPECT_IDS(&removed, 5);
    tick();
    cr_assert_eq(changed.count + removed.count, 0);
}

Test(tracking, tells_a_new_entity_from_an_equal_row_in_the_same_slot)
{
    MUST(sqecs_destroy(fx.world, 70));
    sqecs_entity heir = spawn_plain();
    MUST(sqecs_add(fx.world, heir, fx.health, NULL));
    id_list outside = {0};
    MUST(sqecs_each_change(fx.world, fx.health, SQECS_ADDED, list_entity, &outside));
    EXPECT_IDS(&outside, heir);
    tick();
    cr_assert_eq((uint32_t)heir, 70);
    EXPECT_IDS(&added, heir);
    EXPECT_IDS(&removed, 70);
}

Test(tracking, sees_a_change_again_after_its_detection_was_undone)
{
    set_hp(8, 1);
    MUST(sqecs_checkpoint(fx.world, "undetected"));
    MUST(sqecs_begin(fx.world));
    tick();
    MUST(sqecs_rollback(fx.world));
    tick();
    EXPECT_IDS(&changed, 8);
    MUST(sqecs_rewind(fx.world, "undetected"));
    tick();
    EXPECT_IDS(&changed, 8);
}

Test(tracking, a_rare_system_keeps_its_removals_while_others_see_only_theirs)
{
    add_lister("rare", 5);
    for (sqecs_entity entity = 1; entity <= 4; entity++) {
        MUST(sqecs_destroy(fx.world, entity));
        tick();
        EXPECT_IDS(&removed, entity);
    }
    tick();
    EXPECT_IDS(&removed, 1, 2, 3, 4);
}
