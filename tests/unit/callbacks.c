/* Calling back into the world from a query. */
#include "fixture.h"

FIXTURE_SUITE(callbacks);

typedef void (*row_action)(sqecs_entity entity, vec3 *position);

static sqecs_status act_on_rows(sqecs_batch *batch, size_t count, void *const *columns,
                                void *action)
{
    for (size_t i = 0; i < count; i++)
        (*(row_action *)action)(sqecs_batch_entities(batch)[i], (vec3 *)columns[0] + i);
    return SQECS_OK;
}

/* Calls `action` for each entity with a position that is not frozen. */
static sqecs_status for_each_position(sqecs_access access, row_action action)
{
    sqecs_query_desc query = {.terms = {{fx.position, access}, {fx.frozen, SQECS_EXCLUDE}},
                              .callback = act_on_rows,
                              .context = &action};
    return sqecs_query(fx.world, &query);
}

static void reshape_around(sqecs_entity entity, vec3 *position)
{
    position->y++;
    if (entity % 3 == 0)
        MUST(sqecs_destroy(fx.world, entity + 1));
    if (entity % 3 == 1)
        MUST(sqecs_remove(fx.world, entity + 1, fx.position));
    sqecs_entity fresh = 0;
    MUST(sqecs_spawn_many(fx.world, fx.mover, 1, &fresh));
    cr_assert(sqecs_alive(fx.world, fresh) && !sqecs_get(fx.world, fresh, fx.position));
    MUST(sqecs_set(fx.world, fresh, fx.position, &(vec3){9, 0, 0}));
}

Test(callbacks, structural_changes_wait_so_each_row_is_visited_once)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 3000);
    MUST(for_each_position(SQECS_WRITE, reshape_around));
    for (size_t i = 1; i < 3000; i++) {
        const vec3 *position = sqecs_get(fx.world, crowd[i], fx.position);
        cr_assert_eq(sqecs_alive(fx.world, crowd[i]), crowd[i] % 3 != 1);
        cr_assert(crowd[i] % 3 == 0 ? position && position->y == 1 : !position);
    }
    cr_assert_eq(x_of(crowd[2999] + 3000), 9);
    free(crowd);
}

static void change_everything(sqecs_entity entity, vec3 *position)
{
    (void)position;
    sqecs_entity pair[2];
    MUST(sqecs_spawn_many(fx.world, fx.mover, 2, pair));
    MUST(sqecs_add_many(fx.world, 2, pair, fx.health, (int64_t[]){5, 6}));
    MUST(sqecs_add(fx.world, pair[0], fx.health, &(int64_t){7}));
    MUST(sqecs_add(fx.world, entity, fx.label, NULL));
    MUST(sqecs_set_bytes(fx.world, entity, fx.label, "text", "late", 4));
    MUST(sqecs_set_name(fx.world, entity, "first"));
    MUST(sqecs_set_parent(fx.world, pair[0], entity));
    MUST(sqecs_set_enabled(fx.world, entity, false));
    MUST(sqecs_destroy_many(fx.world, 1, &pair[1]));
    MUST(sqecs_add(fx.world, entity, fx.target, &pair[1]));
    MUST(sqecs_clone(fx.world, entity, &pair[0]));
    MUST(sqecs_set(fx.world, 0, fx.score, &(int64_t){3}));
    REFUSED(sqecs_add(fx.world, 999, fx.health, NULL), SQECS_CONSTRAINT, "999 is not alive");
    REFUSED(sqecs_set_parent(fx.world, entity, entity), SQECS_CONSTRAINT, "cycle");
    cr_assert(sqecs_enabled(fx.world, entity) && !sqecs_name(fx.world, entity));
}

Test(callbacks, every_kind_of_change_is_made_in_order_with_destroys_last)
{
    sqecs_entity entity = spawn_placed(8);
    MUST(for_each_position(SQECS_READ, change_everything));
    const label_row *copied = sqecs_get(fx.world, 2, fx.label);
    cr_assert_str_eq(sqecs_blob_data(copied->text), "late");
    cr_assert_eq(sqecs_named(fx.world, "first"), entity);
    cr_assert_not(sqecs_enabled(fx.world, entity));
    cr_assert_eq(sqecs_parent(fx.world, 1024), entity);
    cr_assert_eq(integer_of(1024, fx.health), 5);
    cr_assert_not(sqecs_alive(fx.world, 1025));
    cr_assert(integer_of(entity, fx.target) == 0 && integer_of(2, fx.target) == 0);
    cr_assert_eq(integer_of(0, fx.score), 3);
    cr_assert_eq(sqecs_world_entities(fx.world), 4);
}

static void destroy_the_first(sqecs_entity entity, vec3 *position)
{
    (void)entity;
    (void)position;
    MUST(sqecs_destroy(fx.world, 1));
}

Test(callbacks, an_entity_destroyed_twice_goes_once)
{
    id_list removed = {0};
    sqecs_observer_desc observer = {
        .component = fx.position, .on_remove = list_observed, .context = &removed};
    MUST(sqecs_observe(fx.world, &observer));
    spawn_placed(0);
    spawn_placed(0);
    MUST(for_each_position(SQECS_READ, destroy_the_first));
    EXPECT_IDS(&removed, 1);
    cr_assert_eq(spawn_plain(), (sqecs_entity)1 << 32 | 1);
    cr_assert_eq(spawn_plain(), 3);
}

static void push_next_neighbour(sqecs_entity entity, vec3 *position)
{
    position->y++;
    vec3 *next = sqecs_get_mut(fx.world, entity + 1, fx.position);
    if (next)
        next->x++;
}

Test(callbacks, a_pointer_to_another_row_reaches_the_gathered_copy)
{
    for (sqecs_entity entity = 1; entity <= 2000; entity++) {
        spawn_placed(0);
        if (entity % 3 == 0)
            MUST(sqecs_add(fx.world, entity, fx.frozen, NULL));
    }
    MUST(for_each_position(SQECS_WRITE, push_next_neighbour));
    for (sqecs_entity entity = 2; entity <= 2000; entity++)
        cr_assert_eq(x_of(entity), entity % 3 == 1 ? 0 : 1);
}

static void try_what_is_not_possible(sqecs_entity entity, vec3 *position)
{
    (void)position;
    cr_assert_null(sqecs_get_mut(fx.world, entity, fx.position));
    cr_assert_not_null(strstr(sqecs_message(fx.world), "only reads position"));
    REFUSED(for_each_position(SQECS_WRITE, push_next_neighbour), SQECS_BUSY, "position is in use");
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_BUSY, "inside a system, query or observer");
    REFUSED(sqecs_component_drop(fx.world, fx.frozen), SQECS_BUSY, "dropping");
    REFUSED(sqecs_rollback(fx.world), SQECS_BUSY, "transaction");
    REFUSED(sqecs_component_define(fx.world, &(sqecs_component_desc){.name = "late"}, NULL),
            SQECS_BUSY, "query");
    sqecs_world_destroy(fx.world);
}

Test(callbacks, what_would_pull_the_rows_away_is_refused)
{
    sqecs_entity entity = spawn_placed(4);
    MUST(sqecs_begin(fx.world));
    MUST(for_each_position(SQECS_READ, try_what_is_not_possible));
    MUST(sqecs_commit(fx.world));
    cr_assert_eq(x_of(entity), 4);
}

static float inner_sum;

static void add_to_inner_sum(sqecs_entity entity, vec3 *position)
{
    (void)entity;
    inner_sum += position->x;
}

static void write_then_sum(sqecs_entity entity, vec3 *position)
{
    (void)entity;
    position->x = 1;
    inner_sum = 0;
    MUST(for_each_position(SQECS_READ, add_to_inner_sum));
    position->y = inner_sum;
}

Test(callbacks, an_inner_query_sees_what_the_outer_wrote)
{
    for (int i = 0; i < 5; i++)
        spawn_placed(0);
    MUST(sqecs_add(fx.world, 2, fx.frozen, NULL));
    MUST(for_each_position(SQECS_WRITE, write_then_sum));
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, 5, fx.position))->y, 4);
}

static sqecs_status query_again(sqecs_batch *batch, size_t count, void *const *columns, void *query)
{
    (void)count;
    (void)columns;
    return sqecs_query(sqecs_batch_world(batch), query);
}

Test(callbacks, endless_nesting_is_stopped)
{
    sqecs_query_desc query = {.callback = query_again, .context = &query};
    REFUSED(sqecs_query(fx.world, &query), SQECS_LIMIT, "nest");
}

static sqecs_status stop_silently(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *calls)
{
    (void)count;
    (void)columns;
    ++*(int *)calls;
    MUST(sqecs_set(sqecs_batch_world(batch), 0, fx.score, &(int64_t){1}));
    return SQECS_IO;
}

Test(callbacks, a_failure_stops_the_query_and_keeps_what_was_done)
{
    int calls = 0;
    free(spawn_crowd(fx.mover, 3000));
    sqecs_query_desc query = {
        .terms = {{fx.position, SQECS_READ}}, .callback = stop_silently, .context = &calls};
    REFUSED(sqecs_query(fx.world, &query), SQECS_IO, "returned status 7");
    cr_assert(calls == 1 && integer_of(0, fx.score) == 1);
}

static sqecs_status look_up_then_write(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context)
{
    id_list ignored = {0};
    sqecs_entity *targets = columns[0];
    MUST(sqecs_each_equal(sqecs_batch_world(batch), fx.target, "id", context, list_entity,
                          &ignored));
    for (size_t i = 0; i < count; i++)
        targets[i] = *(const sqecs_entity *)context + i;
    return SQECS_OK;
}

Test(callbacks, an_index_read_midway_still_learns_of_later_writes)
{
    sqecs_entity *crowd = spawn_crowd(0, 3);
    MUST(sqecs_add_many(fx.world, 2, crowd, fx.target, NULL));
    sqecs_query_desc query = {
        .terms = {{fx.target, SQECS_WRITE}}, .callback = look_up_then_write, .context = &crowd[2]};
    MUST(sqecs_query(fx.world, &query));
    cr_assert(integer_of(1, fx.target) == 3 && integer_of(2, fx.target) == 0);
    MUST(sqecs_destroy(fx.world, 3));
    cr_assert_eq(integer_of(1, fx.target), 0);
    free(crowd);
}

static sqecs_status clash_and_go_on(sqecs_batch *batch, size_t count, void *const *columns,
                                    void *ids)
{
    (void)count;
    (void)columns;
    sqecs_world *world = sqecs_batch_world(batch);
    sqecs_entity *entities = ids;
    cr_assert_neq(sqecs_system_define(world, &(sqecs_system_desc){.name = "s", .sql = "SELECT 1"}),
                  SQECS_OK);
    MUST(sqecs_set_name(world, entities[0], "boss"));
    MUST(sqecs_set_name(world, entities[1], "boss"));
    MUST(sqecs_spawn_many(world, fx.mover, 1, &entities[2]));
    return sqecs_destroy(world, entities[0]);
}

Test(callbacks, a_refused_change_stops_neither_the_query_nor_the_other_changes)
{
    sqecs_entity entities[] = {spawn_placed(0), spawn_plain(), 0};
    sqecs_query_desc query = {
        .terms = {{fx.position, SQECS_WRITE}}, .callback = clash_and_go_on, .context = entities};
    REFUSED(sqecs_query(fx.world, &query), SQECS_CONSTRAINT, "boss");
    cr_assert_not(sqecs_alive(fx.world, entities[0]));
    cr_assert_not_null(sqecs_get(fx.world, entities[2], fx.velocity));
}
