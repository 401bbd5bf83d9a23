#include "fuzz/support/harness.h"

static const char tables[] =
    "CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);"
    "CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy REAL DEFAULT 1.5);"
    "CREATE VIRTUAL TABLE health USING component(hp INT32 DEFAULT 50, team UINT8 INDEXED,"
    "  tracked=true);"
    "CREATE VIRTUAL TABLE aim USING component(target ENTITY, owner ENTITY ON DELETE CASCADE);"
    "CREATE VIRTUAL TABLE item USING component(label TEXT NOT NULL DEFAULT '?' INDEXED, data BLOB,"
    "  raw BYTES(3), big INT, i16 INT16, i8 INT8, u32 UINT32, u16 UINT16, flag BOOL);"
    "CREATE VIRTUAL TABLE frozen USING component;"
    "CREATE VIRTUAL TABLE sprite USING component(source ENTITY, transient=true);"
    "CREATE VIRTUAL TABLE game USING singleton(score INT, hero ENTITY, title TEXT);"
    "CREATE VIRTUAL TABLE hit USING event(target ENTITY, amount INT);"
    "CREATE VIRTUAL TABLE spark USING template(position, velocity(dy = -5));"
    "CREATE VIRTUAL TABLE ember USING template(spark, health(hp = 3));"
    "CREATE VIRTUAL TABLE near USING spatial(position(x, y), health(team));"
    "CREATE VIRTUAL TABLE stock USING relation(owner ENTITY, label TEXT, amount INT16 DEFAULT 1"
    "  INDEXED, target ENTITY, PRIMARY KEY (owner, label));"
    "CREATE VIRTUAL TABLE quest USING relation(id INT8 PRIMARY KEY, amount REAL);"
    "CREATE VIRTUAL TABLE diary USING relation(label TEXT, owner ENTITY ON DELETE CASCADE);"
    "CREATE VIRTUAL TABLE tile USING grid(x(33), y(32), amount INT8 DEFAULT 3, label TEXT,"
    "  target ENTITY, owner ENTITY ON DELETE CASCADE);";

static const char rows[] =
    "INSERT INTO ecs_entities(entity, name, parent, enabled) VALUES (1, 'hero', NULL, 1),"
    "  (2, 'sword', 1, 1), (3, NULL, 2, 0), (4, NULL, NULL, 1), (5, NULL, NULL, 1), (6, NULL, 5, "
    "1),"
    "  (7, NULL, NULL, 1), (8, NULL, NULL, 1), (70, NULL, NULL, 1), (4000000000, 'far', NULL, 1);"
    "INSERT INTO position SELECT entity, entity % 5, entity % 3 * 0.5 FROM ecs_entities;"
    "INSERT INTO velocity SELECT entity, entity % 3 - 1, 0.1 FROM position WHERE entity % 4;"
    "INSERT INTO health SELECT entity, entity % 50 * 7, entity % 3 FROM position WHERE entity <> 2;"
    "INSERT INTO aim VALUES (1, 4, NULL), (4, 1, 5), (5, NULL, NULL), (70, 3, 1);"
    "INSERT INTO item VALUES (2, 'blade', x'00ff', x'010203', 9223372036854775807, -32768, 127,"
    "  4294967295, 65535, 1), (5, '', NULL, NULL, -3, 1, 2, 3, 4, 0);"
    "INSERT INTO frozen VALUES (4), (70);"
    "INSERT INTO sprite VALUES (1, 4);"
    "INSERT INTO stock VALUES (4, 'rope', 2, 5), (1, 'rope', 1, NULL), (1, 'axe', 2, 7),"
    "  (5, '', 0, 1), (8, 'lost', 1, 1);"
    "INSERT INTO quest VALUES (3, 0.5), (-2, 1), (125, 2), (1, 2);"
    "INSERT INTO diary VALUES ('lost', 7), ('met', 5), (NULL, NULL), ('met', 1), ('met', 1);"
    "INSERT INTO tile VALUES (0, 0, 1, 'gate', NULL, 5), (1, 0, 9, NULL, 4, NULL),"
    "  (2, 1, 3, NULL, 5, NULL), (32, 31, 127, '', NULL, NULL);"
    "UPDATE game SET hero = 1, title = 'fuzz';"
    "INSERT INTO spark(position_x) VALUES (1), (2);"
    "INSERT INTO ember(position_y) VALUES (3);"
    "INSERT INTO ecs_phases VALUES ('physics', 150, 0.02);"
    "INSERT INTO ecs_systems(name, sql, phase, every) VALUES"
    "  ('move', 'UPDATE position SET x = x + dx * :dt FROM velocity v"
    "    WHERE v.entity = position.entity', 'physics', NULL),"
    "  ('count', 'UPDATE game SET score = (SELECT count(*) FROM hit) +"
    "    (SELECT count(*) FROM ecs_removed(''health''))', 'update', 3);"
    "SELECT ecs_tick(0.03), ecs_destroy(7), ecs_destroy(8), ecs_spawn();"
    "INSERT INTO hit VALUES (1, 5), (8, 6), (1, 7);"
    "SELECT ecs_tick(0.03)";

sqlite3 *open_game(void)
{
    sqlite3 *db = open_world(NULL);
    must(db, "%s%s", tables, rows);
    return db;
}

void play_game(sqlite3 *db)
{
    must(db, "UPDATE health SET hp = hp - 1 WHERE team = 1;"
             "UPDATE item SET label = 'axe', data = x'01', flag = 0, i8 = -1 WHERE entity = 2;"
             "UPDATE ecs_entities SET name = 'foe', parent = 1, enabled = 0 WHERE entity = 4;"
             "INSERT INTO aim VALUES (2, 70, 70);"
             "INSERT INTO item(entity) VALUES (1);"
             "DELETE FROM frozen;"
             "UPDATE stock SET label = 'cord' WHERE owner = 4; UPDATE quest SET amount = id;"
             "INSERT INTO quest(amount) VALUES (7); INSERT INTO diary VALUES ('left', 2);"
             "UPDATE tile SET amount = amount - 1 WHERE x < 2 AND y IN (0, 31);"
             "SELECT ecs_destroy(5), ecs_spawn('ember'), ecs_spawn(), ecs_config('seed', 7);"
             "INSERT INTO ecs_phases VALUES ('late', 400, NULL);"
             "INSERT INTO ecs_systems(name, sql, phase, interval)"
             "  VALUES ('heal', 'UPDATE health SET hp = hp + 1', 'late', 0.01);"
             "DELETE FROM ecs_systems WHERE name = 'move';"
             "DELETE FROM ecs_phases WHERE name = 'physics';"
             "SELECT ecs_tick(0.03);"
             "INSERT INTO hit VALUES (2, 1)");
}

/* Text is stored as its length plus one and then its bytes, and NULL as a zero. */
void add_seeds_with_bad_keys(const void *bytes, size_t size)
{
    static const char twig[] = "\5twig";
    size_t length = strlen(twig);
    char *copy = text_of(bytes, size);
    size_t at = 0;
    while (at + length <= size && memcmp(copy + at, twig, length) != 0)
        at++;
    REQUIRE(at + length <= size, "the seed lacks the twin key");
    copy[at + length - 1] = 'n';
    add_seed(copy, size);
    copy[at] = 0;
    memmove(copy + at + 1, copy + at + length, size - at - length);
    add_seed(copy, size - length + 1);
    sqlite3_free(copy);
}
