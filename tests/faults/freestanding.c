/* The scenarios for relations and grids. The fixture has these tables, so those of scenarios.c also
 * tick, save, load, apply a diff to and destroy their rows. */
#include "faults/faults.h"

#define KEPT "SELECT ecs_checkpoint('point');" FREESTANDING_CHANGES
#define REKEY "SELECT ecs_alter('stock', '" STOCK_FIELDS ", PRIMARY KEY (item, owner)')"
#define RESIZE                                                                   \
    "SELECT ecs_alter('tile', 'x(20), y(99), height INT DEFAULT 1, " TILE_FIELDS \
    "', 'drop_unknown')"

static sqecs_status append_quest(fixture *s)
{
    return sqecs_relation_append(s->world, sqecs_component_find(s->world, "quest"),
                                 &(quest){0, 1, 8}, NULL);
}

static sqecs_status note_in_diary(sqecs_world *world, const void *row, void *context)
{
    (void)context;
    const stock_row *stock = row;
    return sqecs_relation_insert(world, sqecs_component_find(world, "diary"),
                                 &(diary_row){5, stock->owner, stock->item});
}

/* A visit is not atomic by itself, so this one finds a single row. */
static sqecs_status visit_stock(fixture *s)
{
    return sqecs_relation_each(s->world, sqecs_component_find(s->world, "stock"), "owner",
                               &(sqecs_entity){2}, note_in_diary, NULL);
}

/* The box lies in two pages. */
static sqecs_status write_box(fixture *s)
{
    static const tile cells[] = {
        {3, 0, 0, NULL}, {4, 1, 0, NULL}, {5, 0, 2, NULL}, {6, 0, 0, NULL}};
    return sqecs_grid_write(s->world, sqecs_component_find(s->world, "tile"),
                            &(sqecs_cell_box){{15, 28}, {2, 2}}, cells);
}

static sqecs_status clear_grid(fixture *s)
{
    return sqecs_clear(s->world, sqecs_component_find(s->world, "tile"));
}

static sqecs_status define_relation(fixture *s)
{
    static const sqecs_field fields[] = {SQECS_FIELD(link_row, target, SQECS_ENTITY),
                                         SQECS_FIELD(link_row, owner, SQECS_ENTITY)};
    sqecs_relation_desc desc = {.name = "likes",
                                .size = sizeof(link_row),
                                .fields = fields,
                                .field_count = COUNT_OF(fields),
                                .key = {"owner", "target"}};
    return sqecs_relation_define(s->world, &desc, &(sqecs_component){0});
}

const scenario freestanding_scenarios[] = {
    {"relation-insert", "DELETE FROM quest WHERE id = 7",
     .sql = "INSERT INTO quest(giver) SELECT n FROM numbers WHERE n < 4"},
    {"relation-replace", .sql = "UPDATE OR REPLACE stock SET item = 'axe', maker = 1"},
    {"relation-exec",
     .sql = "SELECT ecs_exec('REPLACE INTO stock(owner, item) SELECT entity, words FROM label;"
            "UPDATE quest SET reward = s.amount FROM stock s WHERE s.owner = giver AND s.item = "
            "''axe''; INSERT INTO diary SELECT shelf, maker, item FROM stock;"
            "DELETE FROM diary WHERE note = ''met''')"},
    {"relation-alter", .sql = REKEY},
    {"grid-create", .sql = "CREATE VIRTUAL TABLE fog USING grid(x(9), y(9), why TEXT DEFAULT 'x')"},
    {"grid-update",
     .sql = "UPDATE tile SET mark = 'm' || x, claim = 1 WHERE x IN (15, 16) AND y = 28"},
    {"grid-exec",
     .sql = "SELECT ecs_exec('UPDATE tile SET height = (SELECT sum(n.height) FROM tile n WHERE n.x "
            "BETWEEN tile.x - 1 AND tile.x + 1 AND n.y = tile.y) - 6;"
            "INSERT INTO tile(x, y, mark) SELECT amount, 40, item FROM stock;"
            "DELETE FROM tile WHERE guard = 2')"},
    {"grid-resize", .sql = RESIZE},
    {"freestanding-cascade", .sql = "DELETE FROM ecs_entities WHERE entity IN (2, 4)"},
    {"freestanding-diff", KEPT, .sql = "SELECT hex(ecs_diff('point'))"},
    {"freestanding-rewind", KEPT REKEY ";" RESIZE, .sql = "SELECT ecs_rewind('point')"},
    {"freestanding-commit", "SAVEPOINT work;" FREESTANDING_CHANGES RESIZE, .sql = "COMMIT"},
    {"freestanding-follow", .sql = "SELECT * FROM stock", .elsewhere = FREESTANDING_CHANGES REKEY},
    {"c-relation-append", .call = append_quest},
    {"c-relation-each", .call = visit_stock},
    {"c-relation-define", .call = define_relation},
    {"c-grid-write", .call = write_box},
    {"c-grid-clear", .call = clear_grid},
    {0}};
