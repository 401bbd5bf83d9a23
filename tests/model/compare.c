/* Compares everything that SQL can read from a world with the model. */
#include "model/trial.h"

#include <string.h>

#define IN_INDEX_ORDER " ORDER BY entity & 0xffffffff"

/* Pairs of queries that must return the same rows. If `model` is NULL, both run the same query.
 * Scans of the world have no ORDER BY, so their natural order is checked too. */
static const struct {
    const char *world, *model;
} comparisons[] = {
    {"SELECT * FROM ecs_entities", "SELECT * FROM ecs_entities" IN_INDEX_ORDER},
    {"SELECT * FROM position", "SELECT * FROM position" IN_INDEX_ORDER},
    {"SELECT * FROM velocity", "SELECT * FROM velocity" IN_INDEX_ORDER},
    {"SELECT * FROM health", "SELECT * FROM health" IN_INDEX_ORDER},
    {"SELECT * FROM link", "SELECT * FROM link" IN_INDEX_ORDER},
    {"SELECT entity, words, quote(data) FROM label",
     "SELECT entity, words, quote(data) FROM label" IN_INDEX_ORDER},
    {"SELECT * FROM frozen", "SELECT * FROM frozen" IN_INDEX_ORDER},
    {"SELECT entity FROM dust", "SELECT entity FROM kinds WHERE kind = 'dust'" IN_INDEX_ORDER},
    {"SELECT entity FROM ship", "SELECT entity FROM kinds WHERE kind = 'ship'" IN_INDEX_ORDER},
    {"SELECT entity, position_x, health_hp, label_words, link_owner FROM boss",
     "SELECT entity, x, hp, words, owner FROM kinds LEFT JOIN position USING (entity) LEFT JOIN "
     "health USING (entity) LEFT JOIN label USING (entity) LEFT JOIN link USING (entity) "
     "WHERE kind = 'boss'" IN_INDEX_ORDER},
    {"SELECT * FROM stock", "SELECT stock.* FROM stock, shape" IN_STOCK_ORDER},
    {"SELECT * FROM quest", NULL},
    {"SELECT * FROM diary", NULL},
    {"SELECT * FROM game", NULL},
    {"SELECT target, amount, tick FROM hit", NULL},
    {"SELECT tick, time, entities, ecs_config('seed') FROM ecs_world",
     "SELECT tick, time, (SELECT count(*) FROM ecs_entities), seed FROM ecs_world"},
    {"SELECT name, priority, interval FROM ecs_phases ORDER BY name", NULL},
    {"SELECT name, sql, phase, priority, interval, every, enabled, include_disabled "
     "FROM ecs_systems ORDER BY name",
     NULL},
    {"SELECT name FROM ecs_components WHERE name GLOB 'spare*' ORDER BY name",
     "SELECT name FROM spares ORDER BY name"},
    {"SELECT name FROM sqlite_schema WHERE name GLOB 'spare*' ORDER BY name",
     "SELECT name FROM spares ORDER BY name"},
    {"SELECT ecs_check()", "SELECT 'ok'"}};

static void compare_query(trial *t, sqlite3 *db, const char *world, const char *model)
{
    must_equal(text("%s%s", world, db == t->db ? "" : ", on the second connection"),
               must(db, "%s", world), must(t->oracle, "%s", model ? model : world));
}

static void compare_spare_tables(trial *t, sqlite3 *db)
{
    for (int letter = 'a'; letter <= 'c'; letter++) {
        const char *name = text("spare_%c", letter);
        const char *wide = must(t->oracle, "SELECT wide FROM spares WHERE name = %Q", name);
        if (*wide)
            compare_query(t, db, text("SELECT * FROM %s", name),
                          text("SELECT entity, a%s FROM spare_rows JOIN spares USING (spare) "
                               "WHERE name = %Q" IN_INDEX_ORDER,
                               strcmp(wide, "1") == 0 ? ", b" : "", name));
    }
}

/* Reads every cell in one C call, which costs far less than a scan in SQL. The cells that differ
 * from the defaults must be those that the model stores. */
static void compare_grid(trial *t, sqlite3 *db)
{
    static tile cells[40 * 58];
    sqecs_world *world = NULL;
    sqecs_grid_desc desc = {0};
    must_succeed(t->world, sqecs_sqlite_world(db, NULL, &world));
    sqecs_component grid = sqecs_component_find(world, "tile");
    must_succeed(world, sqecs_grid_describe(world, grid, &desc));
    uint32_t columns = desc.axes[0].size;
    int ground = ((const tile *)desc.defaults)->height;
    const char *found = text("%u|%u|%d", columns, desc.axes[1].size, ground);
    must_equal("the grid's shape", found,
               must(t->oracle, "SELECT columns, lines, ground FROM shape"));
    must_succeed(world, sqecs_grid_read(world, grid, NULL, cells));
    found = "cells";
    for (uint32_t i = 0; i < columns * desc.axes[1].size; i++)
        if (cells[i].height != ground || cells[i].guard || cells[i].claim || cells[i].mark)
            found = text("%s\n%u|%u|%d|%lld|%lld|%Q", found, i % columns, i / columns,
                         cells[i].height, (long long)cells[i].guard, (long long)cells[i].claim,
                         sqecs_blob_data(cells[i].mark));
    must_equal("the grid", found,
               must(t->oracle, "SELECT 'cells'; SELECT x, y, height, ifnull(guard, 0), "
                               "ifnull(claim, 0), quote(mark) FROM cells ORDER BY y, x"));
}

void compare_with_model(trial *t, sqlite3 *db)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        compare_query(t, db, comparisons[i].world, comparisons[i].model);
    compare_spare_tables(t, db);
    compare_grid(t, db);
    compare_query(t, db, "SELECT * FROM shadow",
                  text("SELECT * FROM velocity WHERE %d" IN_INDEX_ORDER, t->observed));
    compare_query(t, db, "SELECT * FROM glow",
                  text("SELECT * FROM glow WHERE %d" IN_INDEX_ORDER, db == t->db));
    if (db != t->db)
        must_equal("ecs_hash() on the second connection", must(db, "SELECT ecs_hash()"),
                   must(t->db, "SELECT ecs_hash()"));
    if (t->observer_failures)
        fail("an observer's change was refused");
}
