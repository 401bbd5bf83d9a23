#include "model/game.h"

#include <string.h>

const game_table game_tables[] = {
    {"position", "component", "x FLOAT32, y FLOAT32"},
    {"velocity", "component", "dx REAL DEFAULT 1"},
    {"health", "component", "hp INT16 DEFAULT 60, team UINT8 INDEXED, tracked=true"},
    {"link", "component", "target ENTITY, owner ENTITY ON DELETE CASCADE"},
    {"label", "component", "words TEXT INDEXED, data BLOB"},
    {"frozen", "component", ""},
    {"glow", "component", "level INT, transient=true"},
    {"shadow", "component", "dx REAL"},
    {"game", "singleton", "score INT, contacts INT DEFAULT 3"},
    {"hit", "event", "target ENTITY, amount INT32"},
    {"dust", "template", "position(y = 1), velocity"},
    {"ship", "template", "position, velocity(dx = 2), health(team = 1)"},
    {"boss", "template", "ship, label(words = 'boss'), link"},
    {"space", "spatial", "position(x, y), health(team)"},
    {"stock", "relation", STOCK_FIELDS ", PRIMARY KEY (owner, item)"},
    {"quest", "relation", "id INTEGER PRIMARY KEY, giver ENTITY ON DELETE CASCADE, reward INT"},
    {"diary", "relation", "day INT, about ENTITY ON DELETE CASCADE, note TEXT INDEXED"},
    /* The second page starts at the cell (16, 28), and the third at (32, 56). */
    {"tile", "grid", "x(36), y(58), height INT16 DEFAULT 3, " TILE_FIELDS}};

/* In the model's SQL, the view `shown` lists the entities that the running system may see. */
const game_system game_systems[] = {
    {"move",
     "UPDATE position SET x = x + v.dx * :dt FROM velocity v WHERE v.entity = position.entity",
     "UPDATE position SET x = x + v.dx * dt FROM velocity v, running "
     "WHERE v.entity = position.entity AND v.entity IN shown"},
    {"hurt",
     "UPDATE health SET hp = hp - h.total FROM (SELECT target, sum(amount) AS total FROM hit "
     "GROUP BY target) h WHERE h.target = health.entity",
     "UPDATE health SET hp = hp - (SELECT ifnull(sum(amount), 0) FROM new_hits "
     "WHERE target = entity) WHERE entity IN shown"},
    {"reap", "DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM health WHERE hp <= 0)",
     "DELETE FROM ecs_entities WHERE entity IN "
     "(SELECT entity FROM health WHERE hp <= 0 AND entity IN shown)"},
    {"strike", "INSERT INTO hit SELECT target, 7 FROM link WHERE target IS NOT NULL",
     "INSERT INTO hit(target, amount) SELECT target, 7 FROM link "
     "WHERE target IS NOT NULL AND entity IN shown ORDER BY entity & 0xffffffff"},
    {"score",
     "UPDATE game SET score = score + (SELECT count(*) FROM hit);"
     "UPDATE game SET score = score + 100 * (SELECT count(*) FROM ecs_changed('health')) + 10000 * "
     "(SELECT count(*) FROM ecs_added('health')) + 1000000 * (SELECT count(*) FROM "
     "ecs_removed('health'))",
     "UPDATE game SET score = score + (SELECT count(*) FROM new_hits) + "
     "(SELECT total(100 * (changed >= since) + 10000 * (added >= since)) FROM stamps, running "
     "WHERE entity IN shown) + 1000000 * (SELECT count(*) FROM removals, running WHERE removed >= "
     "since AND added < since AND (entity IN shown OR NOT alive(entity)))"},
    {"launch", "INSERT INTO ship(position_x) SELECT x + 1 FROM position WHERE y = 3",
     "SELECT spawn('ship', (SELECT count(*) FROM position WHERE y = 3 AND entity IN shown));"
     "UPDATE position SET x = p.x + 1 FROM born JOIN (SELECT x, row_number() OVER (ORDER BY entity "
     "& 0xffffffff) AS n FROM position WHERE y = 3 AND entity IN shown) p USING (n) "
     "WHERE born.entity = position.entity"},
    {"freeze",
     "INSERT OR IGNORE INTO frozen SELECT entity FROM health WHERE hp < 50;"
     "DELETE FROM velocity WHERE entity IN (SELECT entity FROM frozen)",
     "INSERT OR IGNORE INTO frozen SELECT entity FROM health WHERE hp < 50 AND entity IN shown;"
     "DELETE FROM velocity WHERE entity IN frozen AND entity IN shown"},
    {"touch", "UPDATE game SET contacts = (SELECT count(*) FROM ecs_overlaps('space'))",
     "UPDATE game SET contacts = (SELECT count(*) FROM overlaps WHERE a IN shown AND b IN shown)"},
    {"divide", "UPDATE velocity SET dx = 4 / (:tick % 5) WHERE dx < 2",
     "UPDATE velocity SET dx = 4 / (tick % 5) FROM ecs_world WHERE dx < 2 AND entity IN shown"},
    {"trade",
     "INSERT OR IGNORE INTO stock(owner, item) SELECT entity, 'pay' FROM health WHERE team = 1;"
     "UPDATE stock SET amount = amount + 1 WHERE shelf = 0;"
     "INSERT INTO diary SELECT :tick, giver, 'due' FROM quest WHERE reward % 2;"
     "DELETE FROM diary WHERE day < :tick - 1 AND note = 'due'",
     "INSERT OR IGNORE INTO stock(owner, item) SELECT entity, 'pay' FROM health "
     "WHERE team = 1 AND entity IN shown;"
     "UPDATE stock SET amount = amount + 1 WHERE shelf = 0;"
     "INSERT INTO diary SELECT tick, giver, 'due' FROM quest, ecs_world WHERE reward % 2 "
     "ORDER BY id;"
     "DELETE FROM diary WHERE day < (SELECT tick FROM ecs_world) - 1 AND note = 'due'"},
    {"erode",
     "UPDATE tile SET height = west.height - 1 FROM tile west WHERE west.x = tile.x - 1 "
     "AND west.y = tile.y AND west.height > 10 AND tile.y = 28",
     "INSERT INTO cells(x, y, height) SELECT x + 1, y, height - 1 FROM cells WHERE height > 10 "
     "AND y = 28 AND inside(x + 1, y) ON CONFLICT DO UPDATE SET height = excluded.height"},
    {"heal", NULL,
     "UPDATE health SET hp = hp + 1 WHERE hp < 55 AND entity NOT IN frozen AND entity IN shown"},
    {"thaw", NULL,
     "DELETE FROM born; INSERT INTO born(entity) SELECT entity FROM frozen JOIN health "
     "USING (entity) WHERE entity IN shown;"
     "DELETE FROM frozen WHERE entity IN (SELECT entity FROM born JOIN health USING (entity) "
     "WHERE hp >= 50);"
     "DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM born JOIN health USING (entity) "
     "WHERE team = 3)"}};

const char *game_schema(void)
{
    const char *sql = "";
    for (const game_table *table = game_tables; table < game_tables + GAME_TABLES; table++)
        sql = text("%sCREATE VIRTUAL TABLE %s USING %s(%s);\n", sql, table->name, table->kind,
                   table->fields);
    return text("%sINSERT INTO ecs_phases(name, priority) VALUES ('physics', 250)", sql);
}

static sqecs_status heal(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)context;
    health *rows = columns[0];
    for (size_t i = 0; i < count; i++)
        if (rows[i].hp < 55)
            rows[i].hp++;
    return SQECS_OK;
}

static sqecs_status thaw(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    sqecs_world *world = sqecs_batch_world(batch);
    const sqecs_entity *entities = sqecs_batch_entities(batch);
    const health *rows = columns[0];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        if (rows[i].team == 3)
            status = sqecs_destroy(world, entities[i]);
        if (rows[i].hp >= 50 && status == SQECS_OK)
            status = sqecs_remove(world, entities[i], sqecs_component_find(world, "frozen"));
    }
    return status;
}

sqecs_status game_define_in_c(sqecs_world *world, sqecs_system_desc desc)
{
    bool heals = strcmp(desc.name, "heal") == 0;
    desc.callback = heals ? heal : thaw;
    desc.parallel = heals;
    desc.terms[0] =
        (sqecs_term){sqecs_component_find(world, "health"), heals ? SQECS_WRITE : SQECS_READ};
    desc.terms[1] =
        (sqecs_term){sqecs_component_find(world, "frozen"), heals ? SQECS_EXCLUDE : SQECS_REQUIRE};
    return sqecs_system_define(world, &desc);
}

static void set_shadow(sqecs_world *world, sqecs_entity entity, const void *row, void *failures)
{
    *(int *)failures +=
        sqecs_set(world, entity, sqecs_component_find(world, "shadow"), row) != SQECS_OK;
}

static void remove_shadow(sqecs_world *world, sqecs_entity entity, const void *row, void *failures)
{
    (void)row;
    *(int *)failures +=
        sqecs_remove(world, entity, sqecs_component_find(world, "shadow")) != SQECS_OK;
}

sqecs_status game_observe(sqecs_world *world, int *failures)
{
    return sqecs_observe(
        world, &(sqecs_observer_desc){.component = sqecs_component_find(world, "velocity"),
                                      .on_add = set_shadow,
                                      .on_set = set_shadow,
                                      .on_remove = remove_shadow,
                                      .context = failures});
}
