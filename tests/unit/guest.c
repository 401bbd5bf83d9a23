/* The guest world of a parallel callback lacks most parts of a real one. So every public call is
 * made on it here: each must give the real world's answer, or be refused before it needs a part. */
#include "fixture.h"

FIXTURE_SUITE(guest);

static sqecs_entity parent, child;
static sqecs_component places, prices, heights;

typedef struct price {
    int32_t item, gold;
} price;

static void expect_reads(sqecs_world *guest)
{
    cr_assert_eq(sqecs_config_get(guest, SQECS_SEED), 7);
    cr_assert_eq(sqecs_config_get(guest, SQECS_THREADS), 1);
    cr_assert_eq(sqecs_config_get(guest, SQECS_MAX_BYTES), 1 << 30);
    cr_assert_eq(sqecs_world_tick(guest), 1);
    cr_assert_eq(sqecs_world_time(guest), sqecs_world_time(fx.world));
    cr_assert_eq(sqecs_world_entities(guest), 2);
    cr_assert_eq(sqecs_world_bytes(guest), sqecs_world_bytes(fx.world));
    cr_assert_eq(sqecs_random(guest, 1), sqecs_random(fx.world, 1));
    cr_assert_eq(sqecs_random2(guest, 1, 2), sqecs_random2(fx.world, 1, 2));
    cr_assert_eq(sqecs_normal(guest, 1), sqecs_normal(fx.world, 1));
    cr_assert_eq(sqecs_normal2(guest, 1, 2), sqecs_normal2(fx.world, 1, 2));
    cr_assert_eq(sqecs_component_find(guest, "Health"), fx.health);
    cr_assert(sqecs_alive(guest, child) && sqecs_enabled(guest, child));
    cr_assert_str_eq(sqecs_name(guest, child), "child");
    cr_assert_eq(sqecs_parent(guest, child), parent);
    cr_assert_eq(((const vec3 *)sqecs_get(guest, child, fx.position))->x, 5);
    cr_assert_str_eq(sqecs_system_next(guest, NULL), "visitor");
    cr_assert_str_eq(sqecs_phase_next(guest, NULL), "input");
}

/* These have no status to fail with. */
static void expect_no_answers(sqecs_world *guest)
{
    cr_assert_eq(sqecs_component_next(guest, 0), 0);
    cr_assert_eq(sqecs_component_rows(guest, fx.position), 0);
    cr_assert_eq(sqecs_component_bytes(guest, fx.position), 0);
    cr_assert_eq(sqecs_named(guest, "child"), 0);
    cr_assert_null(sqecs_get_mut(guest, child, fx.position));
    sqecs_world_destroy(guest);
}

static void expect_all_busy(const sqecs_status *statuses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(statuses[i], SQECS_BUSY, "call number %zu gave %d", i, (int)statuses[i]);
}

#define ALL_BUSY(...)                                    \
    expect_all_busy((const sqecs_status[]){__VA_ARGS__}, \
                    sizeof((const sqecs_status[]){__VA_ARGS__}) / sizeof(sqecs_status))

static void expect_definitions_refused(sqecs_world *guest)
{
    sqecs_component_desc component = {.name = "new"};
    sqecs_system_desc system = {.name = "visitor", .callback = add_vectors};
    sqecs_phase_desc phase = {.name = "input"};
    sqecs_observer_desc observer = {.component = fx.health, .on_add = list_observed};
    ALL_BUSY(sqecs_config_set(guest, SQECS_SEED, 1), sqecs_set_jobs(guest, NULL),
             sqecs_component_define(guest, &component, NULL),
             sqecs_component_describe(guest, fx.health, &component),
             sqecs_component_drop(guest, fx.health), sqecs_component_rename(guest, fx.health, "hp"),
             sqecs_template_define(guest, &(sqecs_template_desc){.name = "new"}, NULL),
             sqecs_template_part_at(guest, fx.mover, 0, &(sqecs_template_part){0}),
             sqecs_spatial_define(guest, &(sqecs_spatial_desc){.name = "new"}, NULL),
             sqecs_spatial_define_wrapped(guest, &(sqecs_spatial_desc){.name = "new"}, NULL, NULL),
             sqecs_relation_define(guest, &(sqecs_relation_desc){.name = "new"}, NULL),
             sqecs_grid_define(guest, &(sqecs_grid_desc){.name = "new"}, NULL),
             sqecs_observe(guest, &observer), sqecs_unobserve(guest, &observer),
             sqecs_system_define(guest, &system), sqecs_system_update(guest, &system),
             sqecs_system_describe(guest, "visitor", &system),
             sqecs_system_enable(guest, "visitor", false), sqecs_system_remove(guest, "visitor"),
             sqecs_system_statistics(guest, "visitor", &(sqecs_system_stats){0}),
             sqecs_phase_define(guest, &phase), sqecs_phase_describe(guest, "input", &phase),
             sqecs_phase_remove(guest, "input"));
}

static void expect_changes_refused(sqecs_world *guest)
{
    sqecs_entity made = 0;
    const sqecs_blob *blob = NULL;
    vec3 value = {0};
    ALL_BUSY(sqecs_blob_create(guest, "a", 1, &blob), sqecs_spawn(guest, &made),
             sqecs_spawn_at(guest, 99), sqecs_spawn_many(guest, fx.mover, 1, &made),
             sqecs_clone(guest, child, &made), sqecs_destroy(guest, child),
             sqecs_destroy_many(guest, 1, &child), sqecs_set_name(guest, child, "other"),
             sqecs_set_parent(guest, child, 0), sqecs_set_enabled(guest, child, false),
             sqecs_enable_tree(guest, child, false, NULL),
             sqecs_add(guest, child, fx.velocity, &value),
             sqecs_add_many(guest, 1, &child, fx.velocity, &value),
             sqecs_set(guest, child, fx.position, &value),
             sqecs_set_bytes(guest, child, fx.label, "text", "a", 1),
             sqecs_remove(guest, child, fx.position), sqecs_emit(guest, fx.hit, NULL),
             sqecs_clear_events(guest, fx.hit), sqecs_begin(guest), sqecs_commit(guest),
             sqecs_rollback(guest), sqecs_tick(guest, 1, 1), sqecs_run(guest, "visitor", 1, NULL));
}

static void expect_visits_and_history_refused(sqecs_world *guest)
{
    id_list list = {0};
    uint64_t hash = 0;
    const sqecs_blob *diff = NULL;
    sqecs_view *view = NULL;
    ALL_BUSY(sqecs_query(guest, &(sqecs_query_desc){.callback = add_vectors}),
             sqecs_each_in_tree(guest, parent, list_entity, &list),
             sqecs_each_equal(guest, fx.target, "id", &parent, list_entity, &list),
             sqecs_each_event(guest, fx.hit, NULL, NULL),
             sqecs_each_change(guest, fx.health, SQECS_ADDED, list_entity, &list),
             sqecs_check(guest), sqecs_hash(guest, &hash), sqecs_checkpoint(guest, "c"),
             sqecs_rewind(guest, "c"), sqecs_forget(guest, "c"), sqecs_diff(guest, "c", &diff),
             sqecs_apply(guest, "", 0), sqecs_copy(guest, fx.world, child, NULL),
             sqecs_copy(fx.world, guest, child, NULL), sqecs_view_open(guest, NULL, &view));
}

static sqecs_status count_found(sqecs_world *guest, size_t count, const sqecs_neighbour *found,
                                void *total)
{
    cr_assert(guest != fx.world && found->entity == child);
    *(size_t *)total += count;
    return SQECS_OK;
}

static sqecs_status refuse_pairs(sqecs_world *guest, size_t count, const sqecs_overlap *found,
                                 void *context)
{
    (void)guest, (void)count, (void)found, (void)context;
    return SQECS_FAILED;
}

static void expect_searches(sqecs_world *guest)
{
    const double near[] = {4, 0}, far[] = {6, 0};
    size_t total = 0;
    MUST(sqecs_within(guest, places, 1, near, count_found, &total));
    MUST(sqecs_nearest(guest, places, 1, near, count_found, &total));
    MUST(sqecs_touching(guest, places, 1, near, count_found, &total));
    MUST(sqecs_in_box(guest, places, near, far, count_found, &total));
    MUST(sqecs_raycast(guest, places, 0, near, far, count_found, &total));
    MUST(sqecs_overlaps(guest, places, 0, refuse_pairs, NULL));
    cr_assert_eq(total, 5);
}

static sqecs_status add_up_gold(sqecs_world *guest, const void *row, void *total)
{
    cr_assert_neq(guest, fx.world);
    *(int32_t *)total += ((const price *)row)->gold;
    return SQECS_OK;
}

static void expect_lookups(sqecs_world *guest)
{
    int32_t total = 0;
    price cells[2];
    sqecs_relation_desc relation = {0};
    sqecs_grid_desc grid = {0};
    cr_assert_eq(((const price *)sqecs_relation_get(guest, prices, &(price){.item = 3}))->gold, 30);
    MUST(sqecs_relation_each(guest, prices, NULL, NULL, add_up_gold, &total));
    cr_assert_eq(total, 30);
    cr_assert_eq(((const price *)sqecs_grid_get(guest, heights, 1, 0, 0))->gold, 9);
    MUST(sqecs_grid_read(guest, heights, NULL, cells));
    cr_assert(cells[0].gold == 0 && cells[1].gold == 9);
    MUST(sqecs_relation_describe(guest, prices, &relation));
    MUST(sqecs_grid_describe(guest, heights, &grid));
    cr_assert(strcmp(relation.key[0], "item") == 0 && grid.axes[0].size == 2);
    ALL_BUSY(sqecs_relation_insert(guest, prices, cells),
             sqecs_relation_append(guest, prices, cells, NULL),
             sqecs_relation_set(guest, prices, cells), sqecs_relation_remove(guest, prices, cells),
             sqecs_grid_set(guest, heights, 0, 0, 0, NULL),
             sqecs_grid_write(guest, heights, NULL, cells), sqecs_clear(guest, prices));
}

static void define_prices_and_heights(void)
{
    static const sqecs_field fields[] = {SQECS_FIELD(price, item, SQECS_INT32),
                                         SQECS_FIELD(price, gold, SQECS_INT32)};
    sqecs_relation_desc relation = {.name = "prices",
                                    .size = sizeof(price),
                                    .fields = fields,
                                    .field_count = 2,
                                    .key = {"item"}};
    sqecs_grid_desc grid = {.name = "heights",
                            .size = sizeof(price),
                            .fields = fields,
                            .field_count = 2,
                            .axes = {{"x", 2}}};
    MUST(sqecs_relation_define(fx.world, &relation, &prices));
    MUST(sqecs_grid_define(fx.world, &grid, &heights));
    MUST(sqecs_relation_insert(fx.world, prices, &(price){3, 30}));
    MUST(sqecs_grid_set(fx.world, heights, 1, 0, 0, &(price){0, 9}));
}

static sqecs_status make_every_call(sqecs_batch *batch, size_t count, void *const *columns,
                                    void *context)
{
    (void)count;
    (void)columns;
    (void)context;
    sqecs_world *guest = sqecs_batch_world(batch);
    cr_assert_neq(guest, fx.world);
    expect_reads(guest);
    expect_searches(guest);
    expect_lookups(guest);
    expect_no_answers(guest);
    expect_definitions_refused(guest);
    expect_changes_refused(guest);
    expect_visits_and_history_refused(guest);
    return sqecs_fail(guest, "every call was made");
}

Test(guest, every_call_reads_the_shared_parts_or_is_refused)
{
    parent = spawn_plain();
    child = spawn_placed(5);
    MUST(sqecs_set_parent(fx.world, child, parent));
    MUST(sqecs_set_name(fx.world, child, "child"));
    sqecs_spatial_desc index = {.name = "places", .position = fx.position, .axes = {"x", "y"}};
    MUST(sqecs_spatial_define(fx.world, &index, &places));
    define_prices_and_heights();
    MUST(sqecs_config_set(fx.world, SQECS_SEED, 7));
    MUST(sqecs_config_set(fx.world, SQECS_MAX_BYTES, 1 << 30));
    sqecs_system_desc visitor = {
        .name = "visitor",
        .terms = {{fx.position, SQECS_READ}, {prices, SQECS_READ}, {heights, SQECS_READ}},
        .callback = make_every_call,
        .parallel = true};
    MUST(sqecs_system_define(fx.world, &visitor));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_FAILED, "system visitor: every call was made");
    cr_assert(x_of(child) == 5 && sqecs_world_entities(fx.world) == 2);
}

static sqecs_status read_a_height(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *cell)
{
    (void)count;
    cr_assert_null(columns[1]);
    *(const void **)cell = sqecs_grid_get(sqecs_batch_world(batch), heights, 1, 0, 0);
    return SQECS_OK;
}

Test(guest, relations_and_grids_must_be_listed_and_only_read)
{
    spawn_placed(5);
    define_prices_and_heights();
    const void *cell = &cell;
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_READ}, {prices, SQECS_READ}},
                              .callback = read_a_height,
                              .context = (void *)&cell,
                              .parallel = true};
    REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY, "only the tables that the terms list");
    cr_assert_null(cell);
    query.terms[1] = (sqecs_term){heights, SQECS_WRITE};
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID,
            "heights is a grid, which a term can only read");
    query.terms[1].access = SQECS_READ;
    MUST(sqecs_query(fx.world, &query));
    cr_assert(cell && ((const price *)cell)->gold == 9);
}
