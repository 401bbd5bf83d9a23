/* C and SQL on the same relations and grids. */
#include "support/database.h"

#include <stddef.h>

typedef struct offer {
    int32_t shop;
    int16_t ware;
    double price;
} offer;

typedef struct tile {
    uint8_t cost;
    float height;
} tile;

static const sqecs_field offer_fields[] = {SQECS_FIELD(offer, shop, SQECS_INT32),
                                           SQECS_FIELD(offer, ware, SQECS_INT16),
                                           SQECS_FIELD(offer, price, SQECS_FLOAT64)};
static const sqecs_field tile_fields[] = {SQECS_FIELD(tile, cost, SQECS_UINT8),
                                          SQECS_FIELD(tile, height, SQECS_FLOAT32)};
static const tile grass = {.cost = 1};
static const sqecs_relation_desc offer_desc = {.name = "offer",
                                               .size = sizeof(offer),
                                               .fields = offer_fields,
                                               .field_count = 3,
                                               .key = {"shop", "ware"}};
static const sqecs_grid_desc tile_desc = {.name = "tile",
                                          .size = sizeof(tile),
                                          .fields = tile_fields,
                                          .field_count = 2,
                                          .defaults = &grass,
                                          .axes = {{"x", 4}, {"y", 3}}};

static sqlite3 *db;
static sqecs_world *world;
static sqecs_component offers, tiles;

static void open_and_define(void)
{
    db = open_with_extension("game.db");
    world = world_of(db);
    assert_ok(world, sqecs_relation_define(world, &offer_desc, &offers));
    assert_ok(world, sqecs_grid_define(world, &tile_desc, &tiles));
}

static void open_market(void)
{
    enter_scratch_folder();
    open_and_define();
}

static void close_market(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(relations_from_c, .init = open_market, .fini = close_market, .timeout = 120);

static double price_of(int32_t shop, int16_t ware)
{
    const offer *found = sqecs_relation_get(world, offers, &(offer){shop, ware, 0});
    return found ? found->price : -1;
}

static int cost_at(int64_t x, int64_t y)
{
    return ((const tile *)sqecs_grid_get(world, tiles, x, y, 0))->cost;
}

Test(relations_from_c, each_sees_what_the_other_wrote)
{
    assert_ok(world, sqecs_relation_insert(world, offers, &(offer){2, 1, 0.5}));
    assert_ok(world, sqecs_grid_set(world, tiles, 3, 1, 0, &(tile){9, 2.5F}));
    run_sql(db, "INSERT INTO offer VALUES (1, 7, 3); UPDATE tile SET cost = cost + 1 WHERE y = 1");
    expect_rows(db, "1|7|3.0\n2|1|0.5", "SELECT * FROM offer");
    expect_rows(db, "3|1|10|2.5", "SELECT * FROM tile WHERE height > 0");
    cr_expect(price_of(1, 7) == 3 && cost_at(0, 1) == 2 && cost_at(0, 0) == 1);

    expect_failure(db, "UNIQUE", "INSERT INTO offer VALUES (2, 1, 0)");
    expect_failure(db, "NOT NULL, offer.ware", "INSERT INTO offer(shop) VALUES (3)");
    run_sql(db, "SELECT ecs_exec('UPDATE offer SET ware = ware + 1; DELETE FROM tile')");
    cr_expect(price_of(1, 7) == -1 && price_of(1, 8) == 3 && cost_at(3, 1) == 1);
}

Test(relations_from_c, a_transaction_of_sql_covers_the_calls)
{
    run_sql(db, "INSERT INTO offer VALUES (1, 1, 4); BEGIN");
    assert_ok(world, sqecs_clear(world, offers));
    assert_ok(world, sqecs_relation_set(world, offers, &(offer){5, 5, 5}));
    assert_ok(world, sqecs_grid_set(world, tiles, 0, 0, 0, &(tile){7, 0}));
    run_sql(db, "ROLLBACK");
    cr_expect(price_of(1, 1) == 4 && price_of(5, 5) == -1 && cost_at(0, 0) == 1);
}

Test(relations_from_c, the_same_descriptors_find_the_rows_in_the_file)
{
    assert_ok(world, sqecs_relation_insert(world, offers, &(offer){2, 1, 0.5}));
    assert_ok(world, sqecs_grid_set(world, tiles, 3, 2, 0, &(tile){9, 0}));
    run_sql(db, "SELECT ecs_sync()");
    close_database(db);
    open_and_define();
    cr_expect(price_of(2, 1) == 0.5 && cost_at(3, 2) == 9 && cost_at(2, 2) == 1);
}

Test(relations_from_c, c_binds_to_what_sql_declared_only_with_its_key_and_axes)
{
    run_sql(db, "CREATE VIRTUAL TABLE bid USING relation(shop INT32, ware INT16, price REAL,"
                " PRIMARY KEY (ware, shop));"
                "CREATE VIRTUAL TABLE roof USING grid(X(4), Y(5), cost UINT8 DEFAULT 6,"
                " height FLOAT32)");
    sqecs_relation_desc bid = offer_desc;
    sqecs_grid_desc roof = tile_desc;
    bid.name = "bid";
    roof.name = "roof";
    cr_expect_eq(sqecs_relation_define(world, &bid, &offers), SQECS_INVALID);
    cr_expect_eq(sqecs_grid_define(world, &roof, &tiles), SQECS_INVALID);
    bid.key[0] = "WARE";
    bid.key[1] = "shop";
    roof.axes[1].size = 5;
    assert_ok(world, sqecs_relation_define(world, &bid, &offers));
    assert_ok(world, sqecs_grid_define(world, &roof, &tiles));
    run_sql(db, "INSERT INTO bid VALUES (1, 2, 3)");
    cr_expect(price_of(1, 2) == 3 && cost_at(3, 4) == 6);
}

static sqecs_status write_with_sql(sqecs_world *visited, const void *row, void *code)
{
    (void)visited;
    (void)row;
    expect_rows(db, "1", "SELECT count(*) FROM offer");
    *(int *)code = sqlite3_exec(db, "DELETE FROM offer", NULL, NULL, NULL);
    return SQECS_OK;
}

Test(relations_from_c, sql_can_read_but_not_write_during_a_visit)
{
    int code = SQLITE_OK;
    run_sql(db, "INSERT INTO offer VALUES (1, 1, 4)");
    assert_ok(world, sqecs_relation_each(world, offers, NULL, NULL, write_with_sql, &code));
    cr_expect(code != SQLITE_OK && price_of(1, 1) == 4);
}
