/* The descriptors of tables mean what they meant. Most leave struct_size at 0. */
#include "program.h"

#include <string.h>

typedef struct every_type {
    int64_t a;
    int32_t b;
    int16_t c;
    int8_t d;
    uint32_t e;
    uint16_t f;
    uint8_t g;
    bool h;
    double i;
    float j;
    const sqecs_blob *k, *l;
    unsigned char m[5];
    sqecs_entity n;
} every_type;

static const sqecs_field every_field[] = {
    SQECS_FIELD_WITH(every_type, a, SQECS_INT64, SQECS_INDEXED),
    SQECS_FIELD(every_type, b, SQECS_INT32),
    SQECS_FIELD(every_type, c, SQECS_INT16),
    SQECS_FIELD(every_type, d, SQECS_INT8),
    SQECS_FIELD(every_type, e, SQECS_UINT32),
    SQECS_FIELD(every_type, f, SQECS_UINT16),
    SQECS_FIELD(every_type, g, SQECS_UINT8),
    SQECS_FIELD(every_type, h, SQECS_BOOL),
    SQECS_FIELD(every_type, i, SQECS_FLOAT64),
    SQECS_FIELD(every_type, j, SQECS_FLOAT32),
    SQECS_FIELD_WITH(every_type, k, SQECS_TEXT, SQECS_NOT_NULL),
    SQECS_FIELD(every_type, l, SQECS_BLOB),
    SQECS_FIELD(every_type, m, SQECS_BYTES),
    SQECS_FIELD_WITH(every_type, n, SQECS_ENTITY, SQECS_CASCADE)};

static void check_fields(sqlite3 *db, sqecs_world *world)
{
    sqecs_component every = 0;
    every_type defaults = {.b = -2, .i = 0.5};
    OK(sqecs_blob_create(world, "text", 4, &defaults.k));
    sqecs_component_desc desc = {.name = "every",
                                 .size = sizeof(every_type),
                                 .alignment = 8,
                                 .fields = every_field,
                                 .field_count = 14,
                                 .defaults = &defaults,
                                 .tracked = true};
    OK(sqecs_component_define(world, &desc, &every));
    sqecs_blob_release(defaults.k);
    EXPECT(sql_gives(db, "SELECT group_concat(type, ' ') FROM ecs_fields",
                     "INT64 INT32 INT16 INT8 UINT32 UINT16 UINT8 BOOL FLOAT64 FLOAT32 TEXT BLOB "
                     "BYTES(5) ENTITY"));
    OK(sqecs_exec(world,
                  "SELECT ecs_spawn(), ecs_spawn(); INSERT INTO every(entity, n) VALUES (1, 2)",
                  NULL));
    EXPECT(sql_gives(db, "SELECT b || k || i FROM every, ecs_added('every')", "-2text0.5"));
    EXPECT(sql_gives(db,
                     "SELECT sql LIKE '%\"a\" INT64 INDEXED%NOT NULL%CASCADE%' FROM sqlite_schema "
                     "WHERE name = 'every'",
                     "1"));

    sqecs_component_desc told = {0};
    OK(sqecs_component_describe(world, every, &told));
    EXPECT(!strcmp(told.name, "every") && told.size == sizeof(every_type) && told.alignment == 8);
    EXPECT(told.field_count == 14 && told.fields[13].offset == offsetof(every_type, n));
    EXPECT(told.kind == SQECS_KIND_COMPONENT && told.tracked && !told.transient);
    EXPECT(sqecs_alter(world, "every", "b INT", 0) != SQECS_OK);
    OK(sqecs_alter(world, "every", "b INT", SQECS_DROP_UNKNOWN));
}

typedef struct ball {
    float x, y, z, radius;
} ball;

static sqecs_component define_balls(sqecs_world *world, const char *name, sqecs_kind kind)
{
    static const sqecs_field fields[] = {
        SQECS_FIELD(ball, x, SQECS_FLOAT32), SQECS_FIELD(ball, y, SQECS_FLOAT32),
        SQECS_FIELD(ball, z, SQECS_FLOAT32), SQECS_FIELD(ball, radius, SQECS_FLOAT32)};
    sqecs_component table = 0;
    sqecs_component_desc desc = {sizeof desc, name, sizeof(ball), 0, fields, 4, .kind = kind};
    OK(sqecs_component_define(world, &desc, &table));
    return table;
}

static sqecs_status keep_second_neighbour(sqecs_world *world, size_t count,
                                          const sqecs_neighbour *found, void *kept)
{
    *(sqecs_neighbour *)kept = found[count - 1];
    return count == 2 ? SQECS_OK : sqecs_fail(world, "not two");
}

static sqecs_status keep_only_overlap(sqecs_world *world, size_t count, const sqecs_overlap *found,
                                      void *kept)
{
    *(sqecs_overlap *)kept = *found;
    return count == 1 ? SQECS_OK : sqecs_fail(world, "not one");
}

static void check_kinds(sqlite3 *db, sqecs_world *world)
{
    sqecs_component body = define_balls(world, "body", SQECS_KIND_COMPONENT);
    sqecs_component solid = 0, rock = 0, index = 0;
    define_balls(world, "sun", SQECS_KIND_SINGLETON);
    define_balls(world, "flash", SQECS_KIND_EVENT);
    OK(sqecs_component_define(world, &(sqecs_component_desc){.name = "solid", .transient = true},
                              &solid));
    sqecs_template_part parts[] = {{solid, NULL}, {body, &(ball){1, 2, 3, 4}}};
    OK(sqecs_template_define(world, &(sqecs_template_desc){0, "rock", parts, 2}, &rock));
    OK(sqecs_spatial_define(
        world, &(sqecs_spatial_desc){0, "near", body, {"x", "y", "z"}, body, "radius", &solid, 1},
        &index));
    EXPECT(sql_gives(db,
                     "SELECT group_concat(kind, ' ') FROM (SELECT kind FROM ecs_components "
                     "WHERE kind <> 'component' ORDER BY name)",
                     "event spatial template singleton"));
    EXPECT(sql_gives(db, "SELECT sql LIKE '%transient%' FROM sqlite_schema WHERE name = 'solid'",
                     "1"));
    sqecs_component_desc told = {sizeof told, .name = NULL};
    OK(sqecs_component_describe(world, rock, &told));
    EXPECT(told.kind == SQECS_KIND_TEMPLATE);
    OK(sqecs_component_describe(world, index, &told));
    EXPECT(told.kind == SQECS_KIND_SPATIAL);

    sqecs_entity rocks[2] = {0};
    sqecs_neighbour second = {0};
    sqecs_overlap pair = {0};
    OK(sqecs_spawn_many(world, rock, 2, rocks));
    OK(sqecs_set(world, rocks[1], body, &(ball){1, 2, 8, 1}));
    OK(sqecs_add(world, 1, body, NULL));
    OK(sqecs_nearest(world, index, 9, (double[]){1, 2, 1}, keep_second_neighbour, &second));
    EXPECT(second.entity == rocks[1] && second.distance == 7);
    OK(sqecs_overlaps(world, index, 0, keep_only_overlap, &pair));
    EXPECT(pair.a == rocks[0] && pair.b == rocks[1] && pair.distance == 5);
}

void check_tables(sqlite3 *db, sqecs_world *world)
{
    check_fields(db, world);
    check_kinds(db, world);
}
