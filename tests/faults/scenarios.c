/* The calls that faults are injected into. Each must be atomic. */
#include "faults/faults.h"

#define TRUSTED "SELECT ecs_config('trust', 1);"
#define CHANGED "SELECT ecs_tick(0.5), ecs_clone(1);"
#define BOOKKEEPING                                                                            \
    "INSERT INTO ecs_systems(name, sql, priority) VALUES ('book', 'INSERT INTO ledger VALUES " \
    "(:tick)', 4);"

#define VIEWS                                                                        \
    "CREATE VIEW total AS SELECT sum(a) AS a FROM spare;"                            \
    "CREATE VIRTUAL TABLE price USING relation(item TEXT PRIMARY KEY, gold INT);"    \
    "INSERT INTO price VALUES (''rope'', 2);"                                        \
    "CREATE VIEW entries AS SELECT count(*) FROM ledger;"                            \
    "CREATE VIRTUAL TABLE temp.twice USING query(SELECT 2 * a AS a FROM total);"     \
    "INSERT INTO ecs_systems(name, sql) VALUES (''sum'', ''UPDATE game SET score = " \
    "(SELECT a FROM twice)'');"
#define DEFINED "SELECT ecs_define('" VIEWS "');"
#define SAVED_VIEWS "SAVEPOINT a;" DEFINED "SELECT ecs_save('views.db'); ROLLBACK TO a; RELEASE a;"

static sqecs_component table(const fixture *s, const char *name)
{
    return sqecs_component_find(s->world, name);
}

static sqecs_status add_extension(fixture *s)
{
    return sqecs_sqlite_world(s->db, &faulty_world, &s->world);
}

static sqecs_status spawn_many(fixture *s)
{
    return sqecs_spawn_many(s->world, table(s, "boss"), 1100, NULL);
}

static sqecs_status spawn_with(fixture *s)
{
    sqecs_spawn_part parts[] = {{.component = table(s, "health")},
                                {table(s, "link"), .value = &(link_row){2, 0}}};
    return sqecs_spawn_with(s->world, parts, 2, 1100, NULL);
}

static sqecs_status add_many(fixture *s)
{
    return sqecs_add_many(s->world, 3, (sqecs_entity[]){1, 4, 70000}, table(s, "link"),
                          (link_row[]){{2, 0}, {0, 3}, {1, 1}});
}

static sqecs_status destroy_many(fixture *s)
{
    return sqecs_destroy_many(s->world, 2, (sqecs_entity[]){2, 70000});
}

static sqecs_status set_velocity(fixture *s)
{
    return sqecs_set(s->world, 4, table(s, "velocity"), &(velocity){8});
}

static sqecs_status set_name(fixture *s)
{
    return sqecs_set_name(s->world, 70000, "far");
}

static sqecs_status define_component(fixture *s)
{
    static const sqecs_field fields[] = {SQECS_FIELD(link_row, target, SQECS_ENTITY)};
    sqecs_component_desc desc = {
        .name = "aim", .size = sizeof(link_row), .fields = fields, .field_count = 1};
    return sqecs_component_define(s->world, &desc, &(sqecs_component){0});
}

static sqecs_status drop_component(fixture *s)
{
    return sqecs_component_drop(s->world, table(s, "spare"));
}

static sqecs_status define_system(fixture *s)
{
    return sqecs_system_define(
        s->world, &(sqecs_system_desc){.name = "slow", .sql = "UPDATE velocity SET dx = dx / 2"});
}

static sqecs_status tick(fixture *s)
{
    return sqecs_tick(s->world, 0.5, 2);
}

/* A C system that ignores the result of its own SQL. A fault there can make SQLite roll back the
 * transaction while the callback goes on writing rows. */
static sqecs_status ignore_sql_error(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *db)
{
    (void)batch;
    sqlite3_exec(db, "SELECT count(*) FROM numbers", NULL, NULL, NULL);
    position *rows = columns[0];
    for (size_t i = 0; i < count; i++)
        rows[i].y++;
    return SQECS_OK;
}

static void define_careless_system(fixture *s)
{
    sqecs_system_desc desc = {.name = "careless",
                              .terms = {{table(s, "position"), SQECS_WRITE}},
                              .callback = ignore_sql_error,
                              .context = s->db};
    must_succeed(s->world, sqecs_system_define(s->world, &desc));
}

static sqecs_status load(fixture *s)
{
    return sqecs_load(s->world, "later.db", 0, NULL);
}

static sqecs_status copy_tree(fixture *s)
{
    return sqecs_copy(s->world, s->world, 1, &(sqecs_entity){0});
}

static sqecs_status save_view(fixture *s)
{
    sqecs_view *view = NULL;
    sqecs_status status = sqecs_view_open(s->world, NULL, &view);
    if (status != SQECS_OK)
        return status;
    status = sqecs_view_save(view, "out.db", NULL, 0);
    sqecs_view_close(view);
    return status;
}

const scenario scenarios[] = {
    {"open", .call = add_extension, .lacks_extension = true},
    {"spawn", .sql = "SELECT ecs_spawn('boss', '{\"label\": {\"words\": \"new\"}}')"},
    {"insert-entity", .sql = "INSERT INTO ecs_entities(name, parent, enabled) VALUES ('x', 1, 0)"},
    {"update-entity", .sql = "UPDATE ecs_entities SET name = 'x', parent = 1, enabled = 0 "
                             "WHERE entity = 70000"},
    {"replace-entity",
     .sql = "UPDATE OR REPLACE ecs_entities SET name = 'branch' WHERE entity = 4"},
    {"insert-template", .sql = "INSERT INTO boss(label_words) SELECT n FROM numbers WHERE n < 4"},
    {"insert-at-id", .sql = "INSERT INTO boss(entity, link_target) VALUES (9000, 1)"},
    {"update-template", .sql = "UPDATE boss SET position_x = 7, velocity_dx = 7, label_words = 'z' "
                               "WHERE entity = (SELECT min(entity) FROM boss)"},
    {"insert-template-properties",
     .sql =
         "REPLACE INTO boss(ecs_name, ecs_parent, ecs_enabled) VALUES ('x', 1, 0), ('leaf', 1, 1)"},
    {"native-template-properties",
     .sql = "SELECT ecs_exec('INSERT INTO boss(ecs_name, ecs_parent) VALUES (''x'', 1);"
            "UPDATE boss SET ecs_parent = 2, ecs_enabled = 0')"},
    {"spawn-properties",
     .sql = "SELECT ecs_spawn('boss', '{\"ecs_name\": \"x\", \"ecs_parent\": 1}')"},
    {"enable-tree", .sql = "SELECT ecs_enable_tree(1, 0)"},
    {"insert-rows", .sql = "REPLACE INTO label SELECT entity, name, x'00' FROM ecs_entities"},
    {"move-row", .sql = "UPDATE label SET entity = 70000 WHERE entity = 1"},
    {"update-rows", .sql = "UPDATE health SET hp = '1' || team, team = team + 1"},
    {"delete-rows", .sql = "DELETE FROM velocity WHERE dx > 1"},
    {"emit", .sql = "INSERT INTO hit SELECT entity, 1 FROM health"},
    {"destroy", .sql = "SELECT ecs_destroy(1)"},
    {"clone", .sql = "SELECT ecs_clone(1)"},
    {"exec", .sql =
                 "SELECT ecs_exec('UPDATE velocity SET dx = dx + 1; INSERT INTO ship(position_x) "
                 "SELECT x FROM position; DELETE FROM health WHERE hp < 50')"},
    {"exec-operators",
     .sql = "SELECT ecs_exec('UPDATE velocity SET dx = coalesce(r.place, 0) + (SELECT "
            "count(DISTINCT words) "
            "FROM position p, ecs_within(''space'', 3, p.x, p.y) LEFT JOIN label ON words > ''b'' "
            "WHERE p.entity = velocity.entity) FROM (SELECT entity, rank() OVER (PARTITION BY team "
            "ORDER BY hp) "
            "AS place FROM health UNION SELECT target, sum(amount) FROM hit GROUP BY 1) r WHERE "
            "r.entity = velocity.entity;"
            "WITH RECURSIVE down(e) AS (SELECT 1 UNION SELECT entity FROM down, ecs_entities WHERE "
            "parent = e) "
            "UPDATE ecs_entities SET enabled = 0 WHERE entity IN (SELECT e FROM down ORDER BY e "
            "DESC LIMIT 2);"
            "SELECT ecs_destroy(target) FROM hit')"},
    {"exec-mixed", .sql = "SELECT ecs_exec('UPDATE label SET words = upper(words) || n FROM "
                          "numbers WHERE n = entity;"
                          "INSERT INTO ledger SELECT max(words) FROM label JOIN numbers ON n % 7 = "
                          "entity GROUP BY entity')"},
    {"exec-arrays",
     .sql = "SELECT ecs_exec('UPDATE velocity SET dx = column2 + ?2 FROM ecs_unpack(?1, ''ENTITY, "
            "REAL'') WHERE column1 = entity', ecs_pack('SELECT entity, hp FROM health ORDER BY "
            "entity % 3', 'ENTITY, REAL'), 1)"},
    {"read-arrays", .sql = "SELECT * FROM ecs_unpack(ecs_pack('SELECT n, length(?1) FROM numbers "
                           "LIMIT 70', 'INT16', 'text'), 'INT16, INT16')"},
    {"read-query",
     "CREATE VIRTUAL TABLE temp.teams USING query(SELECT team, avg(hp), max(words) FROM health "
     "LEFT JOIN label USING (entity) GROUP BY team)",
     .sql = "SELECT *, (SELECT detail FROM ecs_explain('teams')) FROM health CROSS JOIN teams "
            "USING (team)"},
    {"create-query", .sql = "CREATE VIRTUAL TABLE mean USING query(SELECT avg(x) FROM position)"},
    {"read-tables", .sql = "SELECT ecs_json(entity), * FROM ecs_tree() JOIN label USING (entity) "
                           "LEFT JOIN link USING (entity) WHERE words IN ('boss', 'third')"},
    {"read-space", .sql = "SELECT * FROM ecs_overlaps('space') JOIN ecs_nearest('space', 3, 0, 0) "
                          "ON entity = a"},
    {"read-catalog", CHANGED,
     .sql = "SELECT name, engine, (SELECT count(*) FROM ecs_explain(name)), (SELECT count(*) FROM "
            "ecs_fields), (SELECT count(*) FROM ecs_changed('health')), "
            "(SELECT count(*) FROM ecs_profile) FROM ecs_systems"},
    {"check", .sql = "SELECT ecs_check(), ecs_hash()"},
    {"create", .sql = "CREATE VIRTUAL TABLE aim USING component(at ENTITY, why TEXT DEFAULT 'x')"},
    {"create-template", .sql = "CREATE VIRTUAL TABLE elite USING template(boss, spare(b = 'x'))"},
    {"create-spatial", .sql = "CREATE VIRTUAL TABLE near USING spatial(position(x, y), frozen)"},
    {"drop", .sql = "DROP TABLE spare"},
    {"rename", .sql = "ALTER TABLE spare RENAME TO other"},
    {"alter", .sql = "SELECT ecs_alter('label', 'words TEXT, data BLOB, size INT DEFAULT 2')"},
    {"alter-listed-template",
     "CREATE VIRTUAL TABLE elite USING template(boss, spare(a = NULL, b = 'x'))",
     .sql = "SELECT ecs_alter('boss', 'position(x = 2), label')"},
    {"alter-types", .sql = "SELECT ecs_alter('spare', 'a TEXT, b INT')"},
    {"define", .sql = "SELECT ecs_define('CREATE VIRTUAL TABLE label USING component(words TEXT, "
                      "data BLOB, size INT); CREATE VIRTUAL TABLE elite USING template(boss);"
                      "INSERT INTO ecs_phases VALUES (''physics'', 7, NULL);" VIEWS "')"},
    {"define-again", DEFINED,
     .sql = "SELECT ecs_define('CREATE VIRTUAL TABLE spare USING component(a REAL, b TEXT);"
            "INSERT INTO ecs_systems(name, sql) VALUES (''first'', ''SELECT 1'');" VIEWS "')"},
    {"load-views", SAVED_VIEWS, .sql = "SELECT ecs_load('views.db')"},
    {"read-loaded-view", SAVED_VIEWS "SELECT ecs_load('views.db')",
     .sql = "SELECT ecs_exec('UPDATE game SET score = a FROM twice')"},
    {"add-system", .sql = "INSERT INTO ecs_systems(name, sql) VALUES ('s', 'DELETE FROM hit')"},
    {"edit-system", .sql = "UPDATE ecs_systems SET every = 2, phase = 'render' WHERE sql NOT NULL"},
    {"rename-phase", .sql = "UPDATE ecs_phases SET name = 'motion' WHERE name = 'physics'"},
    {"tick-sandboxed", .sql = "SELECT ecs_tick(0.5, 2)"},
    {"tick-native", TRUSTED BOOKKEEPING, .sql = "SELECT ecs_tick(0.5, 2)"},
    {"tick-again", TRUSTED BOOKKEEPING CHANGED, .sql = "SELECT ecs_tick(0.5, 2)"},
    {"tick-threads", TRUSTED "SELECT ecs_config('threads', 2)", .sql = "SELECT ecs_tick(0.5, 2)"},
    {"tick-sqlite", TRUSTED "SELECT ecs_config('native', 0)", .sql = "SELECT ecs_tick(0.5, 2)"},
    {"tick-careless", .sql = "SELECT ecs_run('careless')", .prepare = define_careless_system},
    {"checkpoint", .sql = "SELECT ecs_checkpoint('point')"},
    {"rewind",
     "SELECT ecs_checkpoint('point');" CHANGED "SELECT ecs_alter('spare', 'a REAL, b TEXT')",
     .sql = "SELECT ecs_rewind('point')"},
    {"diff", "SELECT ecs_checkpoint('point');" CHANGED, .sql = "SELECT hex(ecs_diff('point'))"},
    {"differences", "SELECT ecs_checkpoint('point');" CHANGED,
     .sql = "SELECT *, ecs_key FROM ecs_differences('point'), ecs_checkpoints"},
    {"watch", .sql = "SELECT ecs_watch(min(entity)) FROM velocity"},
    {"tick-traced", TRUSTED "SELECT ecs_watch(min(entity)) FROM velocity",
     .sql = "SELECT ecs_tick(0.5, 2)"},
    {"apply", "UPDATE game SET score = 0", .sql = "SELECT ecs_apply(entry) FROM ledger LIMIT 1"},
    {"save", CHANGED, .sql = "SELECT ecs_save('out.db')", .saves = true},
    {"load", .sql = "SELECT ecs_load('later.db')"},
    {"load-host", CHANGED, .sql = "SELECT ecs_load('first-host.db')"},
    {"import", .sql = "SELECT ecs_import('later.db')"},
    {"commit", "SAVEPOINT work; DROP TABLE spare; INSERT INTO ledger VALUES (1);" CHANGED,
     .sql = "COMMIT"},
    {"follow", .sql = "SELECT * FROM velocity", .elsewhere = "SELECT ecs_load('later.db')"},
    {"follow-write", .sql = "UPDATE game SET score = 9", .elsewhere = "DROP TABLE spare;" CHANGED},
    {"savepoint", "SAVEPOINT work;" CHANGED, .sql = "SAVEPOINT more"},
    {"roll-back", "SAVEPOINT work; DROP TABLE spare;" CHANGED, .sql = "ROLLBACK TO work"},
    {"c-spawn-many", .call = spawn_many},
    {"c-spawn-with", .call = spawn_with},
    {"c-add-many", .call = add_many},
    {"c-destroy-many", .call = destroy_many},
    {"c-set", .call = set_velocity},
    {"c-set-name", .call = set_name},
    {"c-define", .call = define_component},
    {"c-drop", .call = drop_component},
    {"c-system", .call = define_system},
    {"c-tick", TRUSTED BOOKKEEPING, .call = tick},
    {"c-load", .call = load},
    {"c-copy", .call = copy_tree},
    {"c-save-view", CHANGED, .call = save_view, .saves = true},
    {0}};
