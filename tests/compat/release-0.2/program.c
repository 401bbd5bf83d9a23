#include "program.h"

#include <stdio.h>
#include <string.h>

typedef struct point {
    float x, y;
} point;

typedef struct item {
    int64_t id;
    double weight;
} item;

static const sqecs_field point_fields[] = {SQECS_MEMBER(point, x), SQECS_MEMBER(point, y)};
static const sqecs_field item_fields[] = {SQECS_MEMBER(item, id), SQECS_MEMBER(item, weight)};

static int passed, failed;

void expect(bool condition, const char *text, int line)
{
    ++*(condition ? &passed : &failed);
    if (!condition)
        printf("line %d: %s\n", line, text);
}

static bool sql_gives(sqlite3 *db, const char *sql, const char *expected)
{
    char **table = NULL;
    int rows = 0;
    int columns = 0;
    bool same = sqlite3_get_table(db, sql, &table, &rows, &columns, NULL) == SQLITE_OK &&
                rows == 1 && table[1] && strcmp(table[1], expected) == 0;
    if (!same)
        printf("%s\ngave %s\n", sql, rows == 1 && table[1] ? table[1] : sqlite3_errmsg(db));
    sqlite3_free_table(table);
    return same;
}

/* Spawns entities at (1, 0), (5, 0) and (9, 0). */
static sqecs_component spawn_points(sqecs_world *world, sqecs_entity ids[3])
{
    static const point points[] = {{1, 0}, {5, 0}, {9, 0}};
    sqecs_component position = 0;
    OK(sqecs_component_define(
        world,
        &(sqecs_component_desc){
            .name = "position", .size = sizeof(point), .fields = point_fields, .field_count = 2},
        &position));
    OK(sqecs_spawn_with(world, &(sqecs_spawn_part){position, NULL, points}, 1, 3, ids));
    return position;
}

static void check_relations_and_grids(sqlite3 *db, sqecs_world *world)
{
    sqecs_component items = 0;
    sqecs_component map = 0;
    int64_t key = 0;
    sqecs_relation_desc relation = {sizeof relation, "item", sizeof(item), 0, item_fields, 2, NULL,
                                    {"id"},          true};
    OK(sqecs_relation_define(world, &relation, &items));
    OK(sqecs_relation_insert(world, items, &(item){4, 0.5}));
    OK(sqecs_relation_append(world, items, &(item){0, 2}, &key));
    const item *found = sqecs_relation_get(world, items, &(item){5, 0});
    EXPECT(key == 5 && found && found->weight == 2);
    relation = (sqecs_relation_desc){0};
    OK(sqecs_relation_describe(world, items, &relation));
    EXPECT(relation.transient && relation.field_count == 2 && strcmp(relation.key[0], "id") == 0);

    sqecs_grid_desc grid = {0, "map",          sizeof(point),        0,    point_fields,
                            2, &(point){7, 8}, {{"i", 4}, {"j", 3}}, false};
    point cells[2];
    OK(sqecs_grid_define(world, &grid, &map));
    OK(sqecs_grid_set(world, map, 3, 2, 0, &(point){1, 2}));
    OK(sqecs_grid_read(world, map, &(sqecs_cell_box){{2, 2, 0}, {2, 1, 1}}, cells));
    EXPECT(cells[0].x == 7 && cells[1].y == 2);
    EXPECT(sql_gives(db, "SELECT group_concat(name || size) FROM ecs_keys WHERE size", "i4,j3"));
    EXPECT(sql_gives(db, "SELECT group_concat(kind) FROM ecs_components", "relation,grid"));
}

static sqecs_status keep_nearest(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                                 void *nearest)
{
    (void)world, (void)count;
    *(sqecs_neighbour *)nearest = found[0];
    return SQECS_OK;
}

static void check_space_and_iterators(sqlite3 *db, sqecs_world *world)
{
    sqecs_entity ids[3] = {0};
    sqecs_component position = spawn_points(world, ids);
    sqecs_component torus = 0;
    sqecs_neighbour nearest = {0};
    OK(sqecs_spatial_define_wrapped(
        world, &(sqecs_spatial_desc){.name = "torus", .position = position, .axes = {"x", "y"}},
        (const double[]){10, 0}, &torus));
    OK(sqecs_raycast(world, torus, 0.5, (const double[]){0, 0}, (const double[]){-3, 0},
                     keep_nearest, &nearest));
    EXPECT(nearest.entity == ids[2] && nearest.distance == 0.5);
    EXPECT(sql_gives(db, "SELECT count(*) FROM ecs_in_box('torus', 4, 0, 9, 0)", "2"));
    EXPECT(sql_gives(db, "SELECT distance FROM ecs_touching('torus', 1, 5.5, 0)", "0.5"));

    sqecs_iterator *each = NULL;
    size_t count = 0;
    OK(sqecs_iterator_open(world, &(sqecs_query_desc){.terms = {{position, SQECS_READ}}}, &each));
    EXPECT(sqecs_iterator_next(each, &count) && count == 3 &&
           ((const point *)sqecs_iterator_column(each, 0))[1].x == 5);
    OK(sqecs_iterator_close(each));
    OK(sqecs_enable_tree(world, ids[0], false, &count));
    EXPECT(count == 1 && sql_gives(db, "SELECT sum(enabled) FROM ecs_entities", "2"));
}

static void check_sql_calls(sqlite3 *db, sqecs_world *world)
{
    sqecs_entity ids[3] = {0};
    size_t count = 0;
    point rows[3] = {{0}};
    const sqecs_value values[] = {{SQECS_FLOAT64, 0, 0.5, NULL, 0}, {SQECS_INT64, 4, 0, NULL, 0}};
    spawn_points(world, ids);
    OK(sqecs_define(
        world,
        "CREATE VIRTUAL TABLE far USING query(SELECT max(x) FROM position);"
        "INSERT INTO ecs_systems(name, sql) VALUES ('lift', 'UPDATE position SET y = y + 1')",
        0, &count));
    EXPECT(count == 2 && sql_gives(db, "SELECT * FROM far", "9.0"));
    OK(sqecs_exec_with(world, "UPDATE position SET y = ?1 WHERE x > ?2", values, 2, NULL));
    OK(sqecs_select(world,
                    &(sqecs_select_desc){0, "SELECT x, y FROM position WHERE x > ?2", values, 2,
                                         sizeof(point), point_fields, 2, rows, 3, NULL, NULL},
                    &count));
    EXPECT(count == 2 && rows[1].x == 9 && rows[1].y == 0.5);
    EXPECT(sql_gives(db,
                     "SELECT sum(column1 * ordinal) FROM ecs_unpack(ecs_pack('SELECT x FROM "
                     "position', 'INT8'), 'INT8')",
                     "23"));
    EXPECT(sql_gives(db, "SELECT system || engine || runs || fallbacks FROM ecs_profile",
                     "liftnative00"));
    OK(sqecs_config_set(world, SQECS_CHECKING, 1));
    EXPECT(sql_gives(db, "SELECT ecs_config('checking')", "1"));
}

static sqecs_status check_difference(const sqecs_difference *difference, void *expected_system)
{
    EXPECT(difference->tick == 1 && difference->change == SQECS_CHANGED && difference->entity != 0);
    EXPECT(strcmp(difference->system ? difference->system : "", expected_system) == 0);
    EXPECT(strcmp(difference->component, "position") == 0 && strcmp(difference->field, "y") == 0);
    EXPECT(difference->before.type == SQECS_FLOAT64 && difference->after.real == 3 &&
           difference->key_count == 0);
    return SQECS_LIMIT;
}

static sqecs_status check_checkpoint(const char *name, int64_t tick, void *context)
{
    EXPECT(strcmp(name, "start") == 0 && tick == 0 && !context);
    return SQECS_LIMIT;
}

/* Each callback fails, which shows that it was called. */
static void check_tracing(sqlite3 *db, sqecs_world *world)
{
    sqecs_entity ids[3] = {0};
    spawn_points(world, ids);
    OK(sqecs_system_define(
        world, &(sqecs_system_desc){.name = "lift", .sql = "UPDATE position SET y = 3"}));
    OK(sqecs_checkpoint(world, "start"));
    OK(sqecs_watch(world, ids[1], true, NULL));
    OK(sqecs_tick(world, 1, 1));
    EXPECT(sqecs_each_checkpoint(world, check_checkpoint, NULL) == SQECS_LIMIT);
    EXPECT(sqecs_each_difference(world, "start", NULL, check_difference, "") == SQECS_LIMIT);
    EXPECT(sqecs_each_trace(world, check_difference, "lift") == SQECS_LIMIT);
    EXPECT(sql_gives(
        db, "SELECT tick || system || component || change || field || old || new FROM ecs_trace",
        "1liftpositionchangedy0.03.0"));
    EXPECT(sql_gives(
        db, "SELECT count(*) FROM ecs_checkpoints c, ecs_differences(c.name) WHERE ecs_key IS NULL",
        "3"));
    OK(sqecs_clear_trace(world));
    OK(sqecs_each_trace(world, check_difference, "none"));
}

int main(void)
{
    void (*const checks[])(sqlite3 *, sqecs_world *) = {
        check_plugin_table, check_relations_and_grids, check_space_and_iterators, check_sql_calls,
        check_tracing};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        sqlite3 *db = NULL;
        sqecs_world *world = NULL;
        sqlite3_open(":memory:", &db);
        OK(sqecs_sqlite_world(db, NULL, &world));
        checks[i](db, world);
        EXPECT(sqlite3_close(db) == SQLITE_OK);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
