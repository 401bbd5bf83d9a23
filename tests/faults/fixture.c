/* The world that each trial starts from, and how its state is read. */
#include "faults/faults.h"

#include <stdio.h>

static const char population[] =
    "CREATE TABLE ledger(entry);"
    "CREATE TABLE numbers(n INTEGER PRIMARY KEY);"
    "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1100) "
    "  INSERT INTO numbers SELECT i FROM n;"
    "INSERT INTO ecs_entities(name) VALUES ('root'), ('branch'), ('leaf'), ('loner');"
    "INSERT INTO ecs_entities(entity, enabled) VALUES (70000, 0);"
    "UPDATE ecs_entities SET parent = entity - 1 WHERE entity IN (2, 3);"
    "INSERT INTO label VALUES (1, 'first', x'01'), (3, 'third', NULL);"
    "INSERT INTO velocity VALUES (2, 4), (70000, 5);"
    "INSERT INTO health VALUES (2, 5, 2), (3, 40, 3);"
    "INSERT INTO dust(position_x) SELECT n FROM numbers WHERE n <= 4;"
    "INSERT INTO ship(position_x, position_y) SELECT n, n FROM numbers WHERE n <= 4;"
    "INSERT INTO boss(link_target, link_owner) VALUES (2, NULL), (3, 2), (4, 4);"
    "INSERT INTO hit VALUES (2, 9), (3, 1);"
    "INSERT INTO stock VALUES (4, 'rope', 2, 1, 2), (2, 'lamp', 1, 0, 4), (4, 'axe', 5, 1, NULL);"
    "INSERT INTO quest VALUES (7, 3, 1), (2, 4, 20), (5, NULL, 3);"
    "INSERT INTO diary VALUES (0, 3, 'met'), (0, NULL, 'rain'), (1, 4, 'met');"
    "INSERT INTO tile VALUES (0, 0, 1, 2, NULL, 'gate'), (15, 28, 30, NULL, 4, 'hill'),"
    "  (35, 57, 3, NULL, 3, NULL);"
    "CREATE VIRTUAL TABLE spare USING component(a INT, b TEXT);"
    "INSERT INTO spare VALUES (1, 1, '10'), (4, 2, '20');"
    "UPDATE ecs_phases SET interval = 0.5 WHERE name = 'physics'";

static void define_systems_in_c(sqecs_world *world)
{
    for (int i = GAME_SQL_SYSTEMS; i < GAME_SYSTEMS; i++)
        must_succeed(world,
                     game_define_in_c(
                         world, (sqecs_system_desc){.name = game_systems[i].name, .priority = i}));
}

void fixture_open(fixture *s)
{
    s->db = open_with_world("host.db", &faulty_world, &s->world);
    define_systems_in_c(s->world);
}

/* Besides the starting state, this writes later.db, a snapshot of a later state with more tables
 * and one more system. The first row of `ledger` is a diff that a scenario can apply. */
void fixture_build(void)
{
    sqecs_world *world = NULL;
    sqlite3 *db = open_with_world("first-host.db", &faulty_world, &world);
    int observer_failures = 0;
    must(db, "BEGIN; %s", game_schema());
    must_succeed(world, game_observe(world, &observer_failures));
    must(db, "%s", population);
    for (int i = 0; i < GAME_SQL_SYSTEMS; i++)
        must(db, "INSERT INTO ecs_systems(name, sql, priority, phase) VALUES (%Q, %Q, %d, %Q)",
             game_systems[i].name, game_systems[i].sql, i, i ? "update" : "physics");
    define_systems_in_c(world);
    must(db, "COMMIT; SELECT ecs_save('first-out.db'), ecs_checkpoint('start');"
             "BEGIN; SELECT ecs_tick(0.5, 2), ecs_clone(1);" FREESTANDING_CHANGES
             "INSERT INTO ecs_systems(name, sql) VALUES ('extra', 'UPDATE game SET score = 0')");
    const char *diff = must(db, "SELECT quote(ecs_diff('start'))");
    must(db,
         "CREATE VIRTUAL TABLE extra USING component(note TEXT INDEXED, tracked=true);"
         "CREATE VIRTUAL TABLE rumour USING relation(words TEXT PRIMARY KEY);"
         "CREATE VIRTUAL TABLE fog USING grid(x(9), density REAL);"
         "INSERT INTO rumour VALUES ('gold'); INSERT INTO fog VALUES (4, 0.5);"
         "INSERT INTO extra VALUES (1, 'new'); SELECT ecs_save('later.db'); ROLLBACK;"
         "INSERT INTO ledger VALUES (%s); SELECT ecs_sync()",
         diff);
    close_connection(db);
}

static void copy_file(const char *from, const char *to)
{
    static char bytes[1 << 16];
    FILE *source = fopen(from, "rb");
    FILE *target = fopen(to, "wb");
    if (!source || !target)
        fail("cannot copy %s", from);
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, source));)
        fwrite(bytes, 1, size, target);
    fclose(source);
    fclose(target);
}

void fixture_restore(bool saves)
{
    if (saves)
        copy_file("first-out.db", "out.db");
    remove("host.db-journal");
    remove("host.db-wal");
    remove("host.db-shm");
    copy_file("first-host.db", "host.db");
}

static const char *world_state(sqlite3 *db)
{
    must_equal("ecs_check()", must(db, "SELECT ecs_check()"), "ok");
    return must(db, "SELECT ecs_hash();"
                    "SELECT name, kind, size FROM ecs_components ORDER BY name;"
                    "SELECT name, sql FROM sqlite_schema WHERE rootpage = 0 ORDER BY name;"
                    "SELECT name, length(sql), phase, priority, every FROM ecs_systems;"
                    "SELECT name, priority, interval FROM ecs_phases");
}

/* The queries after the first read through the world's derived data, such as its indexes. */
const char *durable_state(sqlite3 *db)
{
    return text("%s\n%s", world_state(db),
                must(db, "SELECT count(*) FROM ledger;"
                         "SELECT count(*), ecs_entity('leaf') FROM health WHERE team = 1;"
                         "SELECT count(*) FROM link WHERE target = 3; SELECT count(*) FROM label;"
                         "SELECT item FROM stock WHERE shelf = 1; SELECT max(id) FROM quest;"
                         "SELECT count(*) FROM diary WHERE note = 'met';"
                         "SELECT x, y FROM tile WHERE claim = 4;"
                         "SELECT total(entity) FROM ecs_within('space', 3, 2, 2)"));
}

const char *saved_state(void)
{
    sqecs_world *world = NULL;
    sqlite3 *db = open_with_world(":memory:", &faulty_world, &world);
    must(db, "SELECT ecs_load('out.db')");
    const char *state = world_state(db);
    close_connection(db);
    return state;
}
