/* The C calls on grids. */
#include "fixture.h"

#include <stddef.h>

typedef struct cell {
    int32_t height;
    sqecs_entity owner;
    const sqecs_blob *sign;
} cell;

enum {
    WIDTH = 50,
    DEPTH = 30,
    FLOORS = 2,
    CELLS = WIDTH * DEPTH * FLOORS
};

static const sqecs_field cell_fields[] = {SQECS_FIELD(cell, height, SQECS_INT32),
                                          SQECS_FIELD(cell, owner, SQECS_ENTITY),
                                          SQECS_FIELD(cell, sign, SQECS_TEXT)};
static const cell level_ground = {.height = 1};
static const sqecs_grid_desc land_desc = {.name = "land",
                                          .size = sizeof(cell),
                                          .fields = cell_fields,
                                          .field_count = 3,
                                          .defaults = &level_ground,
                                          .axes = {{"x", WIDTH}, {"y", DEPTH}, {"z", FLOORS}}};

static sqecs_component land;

static void open_land(void)
{
    fixture_open();
    MUST(sqecs_grid_define(fx.world, &land_desc, &land));
}

TestSuite(grids, .init = open_land, .fini = fixture_close, .timeout = 120);

static int32_t height_of(const cell *found)
{
    return found ? found->height : -1;
}

static int32_t height_at(int64_t x, int64_t y, int64_t z)
{
    return height_of(sqecs_grid_get(fx.world, land, x, y, z));
}

static sqecs_status set_height(int64_t x, int64_t y, int64_t z, int32_t height)
{
    return sqecs_grid_set(fx.world, land, x, y, z, &(cell){.height = height});
}

Test(grids, every_cell_inside_exists_and_none_outside)
{
    MUST(set_height(WIDTH - 1, DEPTH - 1, FLOORS - 1, 9));
    cr_assert(height_at(0, 0, 0) == 1 && height_at(WIDTH - 1, DEPTH - 1, FLOORS - 1) == 9);
    cr_assert(height_at(WIDTH, 0, 0) == -1 && height_at(0, -1, 1) == -1);
    cr_assert(height_at(0, 0, INT64_C(1) << 32) == -1 && height_at(INT64_MIN, 0, 0) == -1);
    REFUSED(set_height(WIDTH, 0, 0, 2), SQECS_CONSTRAINT, "land.x");
    REFUSED(set_height(0, 0, -1, 2), SQECS_CONSTRAINT, "land.z");
    cr_assert_eq(sqecs_component_rows(fx.world, land), CELLS);
}

Test(grids, a_cell_with_its_defaults_is_unwritten_whatever_its_padding)
{
    uint64_t untouched = state_hash();
    cell padded;
    memset(&padded, 0x55, sizeof padded);
    padded.height = 1;
    padded.owner = 0;
    padded.sign = NULL;
    MUST(set_height(1, 0, 0, 5));
    MUST(set_height(2, 0, 0, 5));
    MUST(sqecs_grid_set(fx.world, land, 1, 0, 0, &padded));
    MUST(sqecs_grid_set(fx.world, land, 2, 0, 0, NULL));
    cr_assert_eq(state_hash(), untouched);
}

Test(grids, a_cell_can_be_copied_to_others)
{
    const sqecs_blob *sign = NULL;
    MUST(sqecs_blob_create(fx.world, "well", 4, &sign));
    MUST(sqecs_grid_set(fx.world, land, WIDTH - 1, 9, 0, &(cell){.height = 4, .sign = sign}));
    sqecs_blob_release(sign);
    for (int64_t i = 0; i < (int64_t)WIDTH * DEPTH; i++)
        MUST(sqecs_grid_set(fx.world, land, i % WIDTH, i / WIDTH, 0,
                            sqecs_grid_get(fx.world, land, WIDTH - 1, 9, 0)));
    const cell *first = sqecs_grid_get(fx.world, land, 0, 0, 0);
    cr_assert(first->height == 4 && !strcmp(sqecs_blob_data(first->sign), "well"));
}

Test(grids, boxes_go_with_the_first_axis_fastest)
{
    static cell all[CELLS];
    cell block[12] = {{0}};
    sqecs_cell_box box = {.first = {WIDTH - 3, 20, 0}, .count = {3, 2, 2}};
    for (int32_t i = 0; i < 12; i++)
        block[i].height = 10 + i;
    MUST(sqecs_grid_write(fx.world, land, &box, block));
    cr_assert(height_at(WIDTH - 2, 20, 0) == 11 && height_at(WIDTH - 3, 21, 1) == 19);

    MUST(sqecs_grid_read(fx.world, land, NULL, all));
    for (int64_t i = 0; i < CELLS; i++)
        cr_assert_eq(all[i].height, height_at(i % WIDTH, i / WIDTH % DEPTH, i / WIDTH / DEPTH));
    uint64_t written = state_hash();
    MUST(sqecs_clear(fx.world, land));
    MUST(sqecs_grid_write(fx.world, land, NULL, all));
    cr_assert_eq(state_hash(), written);

    box = (sqecs_cell_box){.first = {WIDTH - 4, 21, 1}, .count = {2, 1, 1}};
    MUST(sqecs_grid_read(fx.world, land, &box, block));
    cr_assert(block[0].height == 1 && block[1].height == 19 && block[2].height == 12);
}

Test(grids, a_bad_box_changes_nothing)
{
    cell pair[2] = {{.height = 5}, {.height = 5, .owner = 999}};
    sqecs_cell_box box = {.count = {2, 1, 1}};
    REFUSED(sqecs_grid_write(fx.world, land, &box, pair), SQECS_CONSTRAINT, "999");
    REFUSED(sqecs_grid_write(fx.world, land, &box, NULL), SQECS_INVALID, "NULL");
    box.first[0] = UINT32_MAX;
    REFUSED(sqecs_grid_write(fx.world, land, &box, pair), SQECS_CONSTRAINT, "land.x");
    REFUSED(sqecs_grid_read(fx.world, land, &box, pair), SQECS_CONSTRAINT, "land.x");
    box = (sqecs_cell_box){.first = {WIDTH, 0, 0}, .count = {0, 1, 1}};
    MUST(sqecs_grid_write(fx.world, land, &box, NULL));
    cr_assert_eq(height_at(0, 0, 0), 1);
}

Test(grids, axes_that_a_grid_lacks_are_zero)
{
    sqecs_grid_desc desc = land_desc;
    cell pair[2] = {{.height = 5}, {.height = 6}};
    desc.name = "road";
    desc.axes[0].size = UINT32_MAX;
    desc.axes[1] = desc.axes[2] = (sqecs_axis){0};
    MUST(sqecs_grid_define(fx.world, &desc, &land));
    sqecs_cell_box end = {.first = {UINT32_MAX - 2, 7}, .count = {2}};
    MUST(sqecs_grid_write(fx.world, land, &end, pair));
    cr_assert(height_at(UINT32_MAX - 1, 0, 0) == 6 && height_at(0, 1, 0) == -1);
    REFUSED(set_height(0, 0, 1, 2), SQECS_CONSTRAINT, "pass 0");
    cr_assert_lt(sqecs_component_bytes(fx.world, land), 100000);
}

Test(grids, a_rollback_restores_cells)
{
    MUST(set_height(1, 1, 1, 5));
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_clear(fx.world, land));
    MUST(set_height(2, 2, 0, 6));
    MUST(sqecs_rollback(fx.world));
    cr_assert(height_at(1, 1, 1) == 5 && height_at(2, 2, 0) == 1);
}

static sqecs_status accept_rows(size_t count, const sqecs_entity *entities, const void *rows,
                                void *context)
{
    (void)count;
    (void)entities;
    (void)rows;
    (void)context;
    return SQECS_OK;
}

Test(grids, a_view_keeps_the_cells_of_its_time)
{
    sqecs_view *view = NULL;
    sqecs_entity entity = spawn_placed(0);
    MUST(set_height(1, 0, 0, 5));
    MUST(sqecs_view_open(fx.world, NULL, &view));
    MUST(set_height(1, 0, 0, 6));
    MUST(set_height(2, 0, 1, 6));
    MUST(sqecs_component_drop(fx.world, land));
    cr_expect_eq(height_of(sqecs_view_grid_get(view, land, 1, 0, 0)), 5);
    cr_expect_eq(height_of(sqecs_view_grid_get(view, land, 2, 0, 1)), 1);
    cr_expect_null(sqecs_view_grid_get(view, land, WIDTH, 0, 0));
    cr_expect_null(sqecs_view_grid_get(view, fx.position, 1, 0, 0));
    cr_expect_null(sqecs_view_get(view, entity, land));
    cr_expect_eq(sqecs_view_each(view, land, accept_rows, NULL), SQECS_INVALID);
    sqecs_view_close(view);
    cr_assert_eq(height_at(1, 0, 0), -1);
}

static sqecs_status shift_east(sqecs_batch *batch, size_t count, void *const *columns,
                               void *context)
{
    (void)count;
    (void)columns;
    (void)context;
    sqecs_world *world = sqecs_batch_world(batch);
    cell pair[2] = {{.height = 8}, {.owner = 999}};
    sqecs_cell_box box = {.first = {0, 1, 0}, .count = {2, 1, 1}};
    MUST(sqecs_clear(world, land));
    for (int64_t x = 1; x < WIDTH; x++)
        MUST(sqecs_grid_set(world, land, x, 0, 0, sqecs_grid_get(world, land, x - 1, 0, 0)));
    MUST(sqecs_grid_set(world, land, 3, 0, 0, NULL));
    REFUSED(sqecs_grid_write(world, land, &box, pair), SQECS_CONSTRAINT, "999");
    REFUSED(sqecs_grid_set(world, land, 0, 1, 0, &pair[1]), SQECS_CONSTRAINT, "999");
    box = (sqecs_cell_box){.first = {0, 2, 0}, .count = {1, 1, 1}};
    return sqecs_grid_write(world, land, &box, pair);
}

Test(grids, a_query_reads_the_old_cells_while_it_writes_new_ones)
{
    for (int32_t x = 0; x < 3; x++)
        MUST(set_height(x, 0, 0, 5 + x));
    MUST(sqecs_query(fx.world,
                     &(sqecs_query_desc){.terms = {{land, SQECS_READ}}, .callback = shift_east}));
    cr_assert(height_at(0, 0, 0) == 1 && height_at(1, 0, 0) == 5 && height_at(2, 0, 0) == 6);
    cr_assert(height_at(3, 0, 0) == 1 && height_at(0, 1, 0) == 1 && height_at(0, 2, 0) == 8);
}

static sqecs_status stand_on_land(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *lists_land)
{
    sqecs_world *world = sqecs_batch_world(batch);
    vec3 *positions = columns[0];
    cr_assert(!*(const bool *)lists_land || !columns[1]);
    for (size_t i = 0; i < count; i++)
        positions[i].x =
            (float)height_of(sqecs_grid_get(world, land, (int64_t)positions[i].x, 0, 0));
    cr_assert_eq(sqecs_grid_set(world, land, 0, 0, 0, NULL), SQECS_BUSY);
    return SQECS_OK;
}

Test(grids, a_parallel_callback_reads_only_what_it_lists)
{
    bool lists_land = true;
    sqecs_entity walker = spawn_placed(4);
    MUST(set_height((int64_t)walker, 0, 0, 3));
    MUST(set_height(4, 0, 0, 7));
    sqecs_query_desc query = {.terms = {{fx.position, SQECS_WRITE}, {land, SQECS_READ}},
                              .callback = stand_on_land,
                              .context = &lists_land,
                              .parallel = true};
    MUST(sqecs_query(fx.world, &query));
    cr_assert_eq(x_of(walker), 7);
    query.terms[1].access = SQECS_WRITE;
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "SQECS_READ");
    query.terms[1] = (sqecs_term){0};
    lists_land = false;
    REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY, "list");
}

static sqecs_status define_with_axes(const char *name, sqecs_axis x, sqecs_axis y, sqecs_axis z)
{
    sqecs_grid_desc desc = land_desc;
    desc.name = name;
    desc.axes[0] = x;
    desc.axes[1] = y;
    desc.axes[2] = z;
    return sqecs_grid_define(fx.world, &desc, &(sqecs_component){0});
}

Test(grids, a_definition_needs_good_axes_and_binds_only_with_the_same)
{
    sqecs_axis none = {0};
    sqecs_axis x = {"x", 65536};
    REFUSED(define_with_axes("bad", none, none, none), SQECS_INVALID, "one to three axes");
    REFUSED(define_with_axes("bad", x, none, (sqecs_axis){"z", 2}), SQECS_INVALID, "a name");
    REFUSED(define_with_axes("bad", x, (sqecs_axis){"", 2}, none), SQECS_INVALID, "a name");
    REFUSED(define_with_axes("bad", x, (sqecs_axis){"y", 0}, none), SQECS_INVALID, "at least 1");
    REFUSED(define_with_axes("bad", x, (sqecs_axis){"Height", 2}, none), SQECS_INVALID, "Height");
    REFUSED(define_with_axes("bad", x, (sqecs_axis){"y", 65536}, none), SQECS_LIMIT, "2^32");
    REFUSED(define_with_axes("land", x, none, none), SQECS_INVALID, "land");

    sqecs_grid_desc desc = {0};
    sqecs_component bound = 0;
    MUST(sqecs_grid_describe(fx.world, land, &desc));
    cr_assert(desc.axes[1].size == DEPTH && !strcmp(desc.axes[2].name, "z"));
    MUST(sqecs_grid_define(fx.world, &desc, &bound));
    cr_assert_eq(bound, land);
}

Test(grids, tables_of_other_kinds_are_refused)
{
    sqecs_entity entity = spawn_placed(0);
    MUST(set_height(1, 0, 0, 5));
    cr_assert(!sqecs_grid_get(fx.world, fx.position, 1, 0, 0) &&
              !sqecs_get(fx.world, entity, land));
    REFUSED(sqecs_grid_set(fx.world, fx.position, 0, 0, 0, NULL), SQECS_INVALID, "position");
    REFUSED(sqecs_grid_read(fx.world, fx.score, NULL, &(cell){0}), SQECS_INVALID, "score");
    REFUSED(sqecs_relation_insert(fx.world, land, NULL), SQECS_INVALID, "grid");
    REFUSED(sqecs_add(fx.world, entity, land, NULL), SQECS_INVALID, "grid");
    REFUSED(sqecs_observe(fx.world, &(sqecs_observer_desc){.component = land}), SQECS_INVALID,
            "grid");
}
