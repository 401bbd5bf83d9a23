/* Parallel C systems that read a relation and a grid, which another system changes in each tick. */
#include "sqecs.h"
#include "threads.h"

enum {
    TRADERS = 6000,
    TRADING_TICKS = 5,
    KINDS_OF_GOODS = 7,
    SIDE = 50
};

typedef struct holding {
    sqecs_entity owner;
    int32_t goods, amount;
} holding;

typedef struct market {
    sqecs_world *world;
    sqecs_component wealth[2], holdings, rents; /* a wealth and a rent are one int64_t */
} market;

/* The result depends on the order of the rows. */
static sqecs_status mix_holding(sqecs_world *world, const void *row, void *wealth)
{
    (void)world;
    *(int64_t *)wealth = (*(int64_t *)wealth * 31 + ((const holding *)row)->amount) % 1000003;
    return SQECS_OK;
}

static sqecs_status appraise(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    const market *game = context;
    sqecs_world *world = sqecs_batch_world(batch);
    int64_t *wealth = columns[0];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        sqecs_entity id = sqecs_batch_entities(batch)[i];
        int32_t goods = (int32_t)(id % KINDS_OF_GOODS);
        const holding *held = sqecs_relation_get(world, game->holdings, &(holding){id, goods, 0});
        const int64_t *rent = sqecs_grid_get(world, game->rents, goods, (int64_t)(id % SIDE), 0);
        wealth[i] += *rent + (held ? held->amount : 0);
        status = id % 1000 ? sqecs_relation_each(world, game->holdings, "owner", &id, mix_holding,
                                                 &wealth[i])
                           : sqecs_relation_each(world, game->holdings, "goods", &goods,
                                                 mix_holding, &wealth[i]);
    }
    return status;
}

/* Leaves the relation's indexes and key order behind its rows. */
static sqecs_status trade(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    const market *game = context;
    const int64_t *wealth = columns[0];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        holding deal = {sqecs_batch_entities(batch)[i],
                        (int32_t)((wealth[i] + (int64_t)i) % KINDS_OF_GOODS), (int32_t)i};
        status = wealth[i] % 3 == 1 ? sqecs_relation_remove(game->world, game->holdings, &deal)
                                    : sqecs_relation_set(game->world, game->holdings, &deal);
        if (status == SQECS_OK)
            status = sqecs_grid_set(game->world, game->rents, deal.goods, wealth[i] % SIDE, 0,
                                    &wealth[i]);
    }
    return status;
}

static bool define_market(market *game)
{
    static const sqecs_field value = {
        .name = "value", .type = SQECS_INT64, .size = sizeof(int64_t)};
    static const sqecs_field fields[] = {
        SQECS_FIELD(holding, owner, SQECS_ENTITY),
        SQECS_FIELD_WITH(holding, goods, SQECS_INT32, SQECS_INDEXED),
        SQECS_FIELD(holding, amount, SQECS_INT32)};
    sqecs_relation_desc holdings = {.name = "holdings",
                                    .size = sizeof(holding),
                                    .fields = fields,
                                    .field_count = 3,
                                    .key = {"owner", "goods"}};
    sqecs_grid_desc rents = {.name = "rents",
                             .size = sizeof(int64_t),
                             .fields = &value,
                             .field_count = 1,
                             .axes = {{"x", SIDE}, {"y", SIDE}}};
    DEMAND(sqecs_relation_define(game->world, &holdings, &game->holdings) == SQECS_OK);
    DEMAND(sqecs_grid_define(game->world, &rents, &game->rents) == SQECS_OK);
    DEMAND(sqecs_spawn_many(game->world, 0, TRADERS, NULL) == SQECS_OK);
    for (int i = 0; i < 2; i++) {
        sqecs_component_desc wealth = {.name = i ? "declared" : "wealth",
                                       .size = sizeof(int64_t),
                                       .fields = &value,
                                       .field_count = 1};
        DEMAND(sqecs_component_define(game->world, &wealth, &game->wealth[i]) == SQECS_OK);
        for (sqecs_entity id = 1; id <= TRADERS; id++)
            DEMAND(sqecs_add(game->world, id, game->wealth[i], NULL) == SQECS_OK);
    }
    return true;
}

/* The first two can run at once. */
static bool define_market_systems(market *game, bool parallel)
{
    for (int i = 0; i < 2; i++) {
        sqecs_system_desc appraisal = {.name = i ? "declare" : "appraise",
                                       .terms = {{game->wealth[i], SQECS_WRITE},
                                                 {game->holdings, SQECS_READ},
                                                 {game->rents, SQECS_READ}},
                                       .callback = appraise,
                                       .context = game,
                                       .parallel = parallel};
        DEMAND(sqecs_system_define(game->world, &appraisal) == SQECS_OK);
    }
    sqecs_system_desc trading = {.name = "trade",
                                 .terms = {{game->wealth[0], SQECS_READ}},
                                 .callback = trade,
                                 .context = game};
    DEMAND(sqecs_system_define(game->world, &trading) == SQECS_OK);
    return true;
}

/* Returns the final hash, or 0 on failure. With 0 threads, the systems are not parallel. */
static uint64_t play_market(int64_t threads)
{
    market game = {0};
    uint64_t hash = 0;
    bool played = sqecs_world_create(NULL, &game.world) == SQECS_OK &&
                  sqecs_config_set(game.world, SQECS_THREADS, threads ? threads : 1) == SQECS_OK &&
                  define_market(&game) && define_market_systems(&game, threads > 0) &&
                  sqecs_tick(game.world, 1, TRADING_TICKS) == SQECS_OK &&
                  sqecs_check(game.world) == SQECS_OK && sqecs_hash(game.world, &hash) == SQECS_OK;
    sqecs_world_destroy(game.world);
    return played ? hash : 0;
}

bool parallel_lookups_reach_one_hash_on_any_threads(void)
{
    uint64_t serial = play_market(0);
    DEMAND(serial != 0);
    DEMAND(play_market(1) == serial);
    DEMAND(play_market(2) == serial);
    DEMAND(play_market(7) == serial);
    return true;
}
