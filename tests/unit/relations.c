/* The C calls on relations. */
#include "base/stopwatch.h"
#include "fixture.h"
#include "jobs/jobs.h"

#include <math.h>
#include <stddef.h>

FIXTURE_SUITE(relations);

typedef struct entry {
    int64_t id;
    int32_t group;
    double weight;
    sqecs_entity holder;
    const sqecs_blob *name;
} entry;

static const sqecs_field entry_fields[] = {
    SQECS_FIELD(entry, id, SQECS_INT64), SQECS_FIELD_WITH(entry, group, SQECS_INT32, SQECS_INDEXED),
    SQECS_FIELD(entry, weight, SQECS_FLOAT64), SQECS_FIELD(entry, holder, SQECS_ENTITY),
    SQECS_FIELD(entry, name, SQECS_TEXT)};

static sqecs_component entries;

static sqecs_relation_desc entries_keyed_by(const char *first, const char *second)
{
    return (sqecs_relation_desc){.name = "entries",
                                 .size = sizeof(entry),
                                 .fields = entry_fields,
                                 .field_count = 5,
                                 .key = {first, second}};
}

static void define_entries(const char *first, const char *second)
{
    sqecs_relation_desc desc = entries_keyed_by(first, second);
    MUST(sqecs_relation_define(fx.world, &desc, &entries));
}

static sqecs_status insert(entry row)
{
    return sqecs_relation_insert(fx.world, entries, &row);
}

static const entry *get(entry key)
{
    return sqecs_relation_get(fx.world, entries, &key);
}

static sqecs_status list_id(sqecs_world *world, const void *row, void *list)
{
    return list_entity(world, (sqecs_entity)((const entry *)row)->id, list);
}

/* The list is valid until the next call. */
static id_list *ids_where(const char *field, const void *value)
{
    static id_list list;
    list.count = 0;
    MUST(sqecs_relation_each(fx.world, entries, field, value, list_id, &list));
    return &list;
}

#define EXPECT_ROWS(...) EXPECT_IDS(ids_where(NULL, NULL), __VA_ARGS__)

Test(relations, rows_are_found_replaced_and_removed_by_key)
{
    define_entries("id", NULL);
    MUST(insert((entry){.id = 7, .weight = 1}));
    MUST(insert((entry){.id = 3, .weight = 2}));
    REFUSED(insert((entry){.id = 7, .weight = 3}), SQECS_CONSTRAINT, "entries.id");
    cr_assert(get((entry){.id = 7})->weight == 1 && !get((entry){.id = 4}));
    MUST(sqecs_relation_set(fx.world, entries, &(entry){.id = 7, .weight = 4}));
    MUST(sqecs_relation_set(fx.world, entries, &(entry){.id = 5}));
    cr_assert_eq(get((entry){.id = 7})->weight, 4);
    EXPECT_ROWS(3, 5, 7);
    MUST(sqecs_relation_remove(fx.world, entries, &(entry){.id = 3, .weight = 99}));
    MUST(sqecs_relation_remove(fx.world, entries, &(entry){.id = 3}));
    EXPECT_ROWS(5, 7);
    MUST(sqecs_clear(fx.world, entries));
    cr_assert(sqecs_component_rows(fx.world, entries) == 0 && !get((entry){.id = 5}));
}

Test(relations, append_takes_the_highest_key_plus_one)
{
    int64_t key = 0;
    define_entries("id", NULL);
    MUST(sqecs_relation_append(fx.world, entries, NULL, &key));
    cr_assert_eq(key, 1);
    MUST(insert((entry){.id = 10}));
    MUST(sqecs_relation_append(fx.world, entries, get((entry){.id = 10}), NULL));
    EXPECT_ROWS(1, 10, 11);
    MUST(sqecs_clear(fx.world, entries));
    MUST(insert((entry){.id = 4}));
    MUST(sqecs_relation_append(fx.world, entries, &(entry){.id = 4, .group = 2}, &key));
    cr_assert(key == 5 && get((entry){.id = 5})->group == 2);
    MUST(insert((entry){.id = INT64_MAX}));
    REFUSED(sqecs_relation_append(fx.world, entries, NULL, &key), SQECS_CONSTRAINT, "highest");
}

Test(relations, without_a_key_rows_keep_their_order_and_may_repeat)
{
    define_entries(NULL, NULL);
    for (int64_t i = 0; i < 5; i++)
        MUST(insert((entry){.id = 2 - i % 2}));
    MUST(sqecs_relation_remove(fx.world, entries, &(entry){.id = 1}));
    MUST(sqecs_relation_remove(fx.world, entries, &(entry){.id = 2, .group = 1}));
    MUST(sqecs_relation_set(fx.world, entries, &(entry){.id = 1}));
    EXPECT_ROWS(2, 2, 1, 2, 1);
    cr_assert(!get((entry){.id = 2}) && strstr(sqecs_message(fx.world), "no key"));
    REFUSED(sqecs_relation_append(fx.world, entries, NULL, NULL), SQECS_INVALID, "not one integer");
}

Test(relations, a_row_of_the_relation_itself_can_be_inserted_again)
{
    define_entries("id", NULL);
    MUST(insert((entry){.id = 1, .weight = 2}));
    for (int i = 0; i < 2100; i++)
        MUST(sqecs_relation_append(fx.world, entries, get((entry){.id = i + 1}), NULL));
    MUST(sqecs_relation_set(fx.world, entries, get((entry){.id = 9})));
    MUST(sqecs_relation_remove(fx.world, entries, get((entry){.id = 8})));
    cr_assert(get((entry){.id = 2101})->weight == 2 && get((entry){.id = 9})->weight == 2);
    cr_assert_null(get((entry){.id = 8}));
}

Test(relations, keys_are_compared_by_value_and_never_null)
{
    const sqecs_blob *names[2];
    MUST(sqecs_blob_create(fx.world, "axe", 3, &names[0]));
    MUST(sqecs_blob_create(fx.world, "axe", 3, &names[1]));
    define_entries("name", "weight");
    MUST(insert((entry){.id = 1, .name = names[0], .weight = -0.0}));
    sqecs_blob_release(names[0]);
    cr_assert_eq(get((entry){.name = names[1]})->id, 1);
    REFUSED(insert((entry){.name = names[1]}), SQECS_CONSTRAINT, "UNIQUE");
    REFUSED(insert((entry){.name = names[1], .weight = NAN}), SQECS_CONSTRAINT, "entries.weight");
    REFUSED(sqecs_relation_insert(fx.world, entries, NULL), SQECS_CONSTRAINT, "entries.name");
    cr_assert(!get((entry){.name = NULL}) && !get((entry){.name = names[1], .weight = NAN}));
    EXPECT_IDS(ids_where("NAME", &names[1]), 1);
    sqecs_blob_release(names[1]);
}

Test(relations, a_visit_by_field_goes_in_key_order)
{
    sqecs_entity holder = spawn_plain();
    define_entries("weight", "id");
    for (int32_t i = 1; i <= 6; i++)
        MUST(insert((entry){i, i % 2, -(i % 3), i > 4 ? holder : 0, NULL}));
    EXPECT_ROWS(2, 5, 1, 4, 3, 6);
    EXPECT_IDS(ids_where("group", &(int32_t){1}), 5, 1, 3);
    EXPECT_IDS(ids_where("weight", &(double){-1}), 1, 4);
    EXPECT_IDS(ids_where("holder", &holder), 5, 6);
    cr_assert_eq(ids_where("holder", &(sqecs_entity){0})->count, 0);
    cr_assert_eq(ids_where("group", &(int32_t){2})->count, 0);
}

static sqecs_status expect_next_id(sqecs_world *world, const void *row, void *last)
{
    return ((const entry *)row)->id == ++*(int64_t *)last ? SQECS_OK
                                                          : sqecs_fail(world, "out of order");
}

static void fill_one_group(int64_t count)
{
    define_entries("id", NULL);
    for (int64_t id = count; id > 0; id--)
        MUST(insert((entry){.id = id, .group = 1}));
}

Test(relations, so_does_a_visit_of_many_rows_until_its_callback_fails)
{
    int64_t last = 0;
    fill_one_group(2000);
    MUST(sqecs_relation_each(fx.world, entries, "group", &(int32_t){1}, expect_next_id, &last));
    cr_assert_eq(last, 2000);
    id_list list = {0};
    REFUSED(sqecs_relation_each(fx.world, entries, NULL, NULL, list_id, &list), SQECS_FAILED,
            "the list is full");
}

Test(relations, an_entity_of_the_key_takes_its_rows_with_it)
{
    sqecs_entity first = spawn_plain();
    sqecs_entity second = spawn_plain();
    define_entries("holder", "id");
    MUST(insert((entry){.id = 1, .holder = second}));
    MUST(insert((entry){.id = 2, .holder = first}));
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_destroy(fx.world, first));
    EXPECT_ROWS(1);
    REFUSED(insert((entry){.holder = first}), SQECS_CONSTRAINT, "entries.holder");
    MUST(sqecs_rollback(fx.world));
    EXPECT_ROWS(2, 1);
}

Test(relations, a_rollback_restores_the_rows_and_the_next_key)
{
    int64_t key = 0;
    fill_one_group(3);
    uint64_t before = state_hash();
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_clear(fx.world, entries));
    MUST(insert((entry){.id = 50}));
    MUST(sqecs_relation_append(fx.world, entries, NULL, NULL));
    EXPECT_ROWS(50, 51);
    MUST(sqecs_rollback(fx.world));
    cr_assert_eq(state_hash(), before);
    MUST(sqecs_relation_append(fx.world, entries, NULL, &key));
    cr_assert_eq(key, 4);
    EXPECT_IDS(ids_where("group", &(int32_t){1}), 1, 2, 3);
}

/* ---- Inside callbacks ---- */

/* Only the key of a row to remove is read, so its other members may hold anything. */
static sqecs_status move_up_by_ten(sqecs_world *world, const void *row, void *context)
{
    (void)context;
    entry moved = *(const entry *)row;
    entry key;
    memset(&key, 0x55, sizeof key);
    key.id = moved.id;
    moved.id += 10;
    MUST(sqecs_relation_remove(world, entries, &key));
    MUST(sqecs_relation_insert(world, entries, &moved));
    cr_assert(get(key) && !get(moved));
    return SQECS_OK;
}

Test(relations, changes_wait_for_the_end_of_a_visit)
{
    fill_one_group(3);
    MUST(sqecs_relation_each(fx.world, entries, NULL, NULL, move_up_by_ten, NULL));
    EXPECT_ROWS(11, 12, 13);
}

static sqecs_status start_afresh(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *duplicate)
{
    (void)count;
    sqecs_world *world = sqecs_batch_world(batch);
    int64_t key = -1;
    sqecs_entity newcomer = 0;
    MUST(sqecs_spawn(world, &newcomer));
    MUST(sqecs_clear(world, entries));
    MUST(sqecs_relation_set(world, entries, &(entry){.id = 7, .holder = newcomer}));
    MUST(sqecs_relation_append(world, entries, NULL, &key));
    REFUSED(insert((entry){.holder = 999}), SQECS_CONSTRAINT, "999");
    cr_assert(key == 0 && !columns[0]);
    EXPECT_ROWS(1, 2, 3);
    return duplicate ? sqecs_relation_insert(world, entries, duplicate) : SQECS_OK;
}

Test(relations, changes_in_a_query_are_made_in_order_after_it)
{
    fill_one_group(3);
    sqecs_query_desc query = {.terms = {{entries, SQECS_READ}}, .callback = start_afresh};
    MUST(sqecs_query(fx.world, &query));
    EXPECT_ROWS(7, 8);
    cr_assert(sqecs_alive(fx.world, get((entry){.id = 7})->holder));
}

Test(relations, a_deferred_duplicate_fails_the_tick)
{
    fill_one_group(3);
    entry duplicate = {.id = 8};
    MUST(sqecs_system_define(fx.world, &(sqecs_system_desc){.name = "afresh",
                                                            .terms = {{entries, SQECS_READ}},
                                                            .callback = start_afresh,
                                                            .context = &duplicate}));
    MUST(sqecs_begin(fx.world));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_CONSTRAINT, "UNIQUE");
    MUST(sqecs_rollback(fx.world));
    EXPECT_ROWS(1, 2, 3);
}

static sqecs_status read_as_guest(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *last)
{
    (void)count;
    (void)columns;
    sqecs_world *world = sqecs_batch_world(batch);
    if (!sqecs_relation_get(world, entries, &(entry){.id = 300}))
        return SQECS_NOT_FOUND;
    cr_assert_eq(sqecs_relation_insert(world, entries, NULL), SQECS_BUSY);
    cr_assert_eq(sqecs_clear(world, entries), SQECS_BUSY);
    return sqecs_relation_each(world, entries, "group", &(int32_t){1}, expect_next_id, last);
}

Test(relations, a_parallel_callback_reads_only_what_it_lists)
{
    int64_t last = 0;
    fill_one_group(300);
    spawn_placed(0);
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_READ}, {entries, SQECS_READ}},
                              .callback = read_as_guest,
                              .context = &last,
                              .parallel = true};
    MUST(sqecs_query(fx.world, &query));
    cr_assert_eq(last, 300);
    query.terms[1].access = SQECS_WRITE;
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "entries");
    query.terms[1] = (sqecs_term){0};
    REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY, "list");
}

static void run_in_turn(void *jobs, size_t count, sqecs_task_fn task, void *argument)
{
    ++*(int *)jobs;
    for (size_t i = 0; i < count; i++)
        task(argument, i);
}

/* Only systems that take long enough share a job. */
static sqecs_status count_slowly(sqecs_batch *batch, size_t count, void *const *columns, void *last)
{
    (void)count;
    (void)columns;
    for (double end = sqe_stopwatch() + 4 * SQE_BRIEF_SECONDS; sqe_stopwatch() < end;)
        continue;
    *(int64_t *)last = 0;
    return sqecs_relation_each(sqecs_batch_world(batch), entries, NULL, NULL, expect_next_id, last);
}

Test(relations, systems_that_share_a_job_see_the_latest_rows)
{
    int jobs = 0;
    int64_t last[2] = {0};
    fill_one_group(3);
    spawn_placed(0);
    MUST(sqecs_set_jobs(fx.world, &(sqecs_jobs_desc){.run = run_in_turn, .context = &jobs}));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, 2));
    for (size_t i = 0; i < 2; i++) {
        sqecs_system_desc desc = {.name = i ? "second" : "first",
                                  .terms = {{fx.position, SQECS_READ}, {entries, SQECS_READ}},
                                  .callback = count_slowly,
                                  .context = &last[i],
                                  .parallel = true};
        MUST(sqecs_system_define(fx.world, &desc));
    }
    MUST(sqecs_tick(fx.world, 1, 1));
    MUST(insert((entry){.id = 4}));
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert(jobs == 1 && last[0] == 4 && last[1] == 4);
}

/* ---- Definitions and mistakes ---- */

Test(relations, a_definition_binds_only_with_the_same_key)
{
    sqecs_component bound = 0;
    sqecs_relation_desc desc = entries_keyed_by("id", "colour");
    REFUSED(sqecs_relation_define(fx.world, &desc, &bound), SQECS_INVALID, "colour");
    desc = entries_keyed_by("id", "ID");
    REFUSED(sqecs_relation_define(fx.world, &desc, &bound), SQECS_INVALID, "twice");
    REFUSED(sqecs_relation_define(fx.world, NULL, &bound), SQECS_INVALID, "a name");
    define_entries("HOLDER", "id");
    desc = entries_keyed_by("id", "holder");
    REFUSED(sqecs_relation_define(fx.world, &desc, &bound), SQECS_INVALID, "entries");
    desc = (sqecs_relation_desc){0};
    MUST(sqecs_relation_describe(fx.world, entries, &desc));
    cr_assert(!strcmp(desc.key[0], "holder") && !strcmp(desc.key[1], "id") && !desc.key[2]);
    MUST(sqecs_relation_define(fx.world, &desc, &bound));
    cr_assert_eq(bound, entries);
    desc.name = "position";
    REFUSED(sqecs_relation_define(fx.world, &desc, &bound), SQECS_INVALID, "position");
}

Test(relations, bad_arguments_are_refused)
{
    sqecs_world *world = fx.world;
    id_list list = {0};
    fill_one_group(1);
    REFUSED(sqecs_relation_insert(world, fx.position, NULL), SQECS_INVALID, "position");
    REFUSED(sqecs_clear(world, fx.position), SQECS_INVALID, "a relation or a grid");
    REFUSED(sqecs_relation_remove(world, entries, NULL), SQECS_INVALID, "NULL");
    REFUSED(sqecs_relation_describe(world, entries, NULL), SQECS_INVALID, "NULL");
    cr_assert_null(sqecs_relation_get(world, entries, NULL));
    REFUSED(sqecs_relation_each(world, entries, NULL, NULL, NULL, NULL), SQECS_INVALID, "NULL");
    REFUSED(sqecs_relation_each(world, entries, "id", NULL, list_id, &list), SQECS_INVALID, "NULL");
    REFUSED(sqecs_relation_each(world, entries, "weight", &(double){0}, list_id, &list),
            SQECS_INVALID, "weight");
    MUST(sqecs_component_drop(world, entries));
    REFUSED(insert((entry){0}), SQECS_INVALID, "handle");
    cr_assert_null(get((entry){.id = 1}));
}

Test(relations, the_calls_on_components_refuse_a_relation)
{
    sqecs_world *world = fx.world;
    sqecs_entity entity = spawn_plain();
    id_list list = {0};
    fill_one_group(3);
    REFUSED(sqecs_add(world, entity, entries, NULL), SQECS_INVALID, "relation");
    REFUSED(sqecs_set(world, entity, entries, NULL), SQECS_INVALID, "relation");
    REFUSED(sqecs_add_many(world, 1, &entity, entries, NULL), SQECS_INVALID, "relation");
    REFUSED(sqecs_set_bytes(world, entity, entries, "name", "a", 1), SQECS_INVALID, "relation");
    REFUSED(sqecs_remove(world, entity, entries), SQECS_INVALID, "relation");
    REFUSED(sqecs_emit(world, entries, NULL), SQECS_INVALID, "relation");
    cr_assert(!sqecs_get(world, entity, entries) && !sqecs_get_mut(world, entity, entries));
    sqecs_observer_desc observer = {
        .component = entries, .on_add = list_observed, .context = &list};
    REFUSED(sqecs_observe(world, &observer), SQECS_INVALID, "relation");
    MUST(sqecs_destroy(world, entity));
    EXPECT_ROWS(1, 2, 3);
}
