/* A first program. It defines two components from a C struct, runs a C system and a SQL system in
 * the same tick, and reads the result both from SQL and from C. */
#include <sqecs_sqlite.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct vector {
    float x, y;
} vector;

static void check(sqecs_world *world, sqecs_status status)
{
    if (status == SQECS_OK)
        return;
    fprintf(stderr, "%s\n", sqecs_message(world));
    exit(1);
}

static sqecs_component define_vector(sqecs_world *world, const char *name)
{
    static const sqecs_field fields[] = {SQECS_FIELD(vector, x, SQECS_FLOAT32),
                                         SQECS_FIELD(vector, y, SQECS_FLOAT32)};
    sqecs_component_desc desc = {
        .name = name, .size = sizeof(vector), .fields = fields, .field_count = 2};
    sqecs_component component = 0;
    check(world, sqecs_component_define(world, &desc, &component));
    return component;
}

static sqecs_status move(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    vector *position = columns[0];
    const vector *velocity = columns[1];
    float dt = (float)sqecs_batch_dt(batch);
    for (size_t i = 0; i < count; i++) {
        position[i].x += velocity[i].x * dt;
        position[i].y += velocity[i].y * dt;
    }
    return SQECS_OK;
}

static int print_row(void *unused, int count, char **values, char **names)
{
    (void)unused;
    for (int i = 0; i < count; i++)
        printf("%s = %s%s", names[i], values[i], i + 1 < count ? ", " : "\n");
    return 0;
}

int main(void)
{
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    if (sqlite3_open(":memory:", &db) != SQLITE_OK ||
        sqecs_sqlite_world(db, NULL, &world) != SQECS_OK)
        return 1;
    check(world, sqecs_config_set(world, SQECS_SYNC, 0));

    sqecs_component position = define_vector(world, "position");
    sqecs_component velocity = define_vector(world, "velocity");
    sqecs_spawn_part parts[] = {{position, .value = &(vector){0, 0}},
                                {velocity, .value = &(vector){3, 10}}};
    sqecs_entity ball = 0;
    check(world, sqecs_spawn_with(world, parts, 2, 1, &ball));

    sqecs_system_desc gravity = {.name = "gravity", .sql = "UPDATE velocity SET y = y - 8 * :dt"};
    sqecs_system_desc motion = {.name = "move",
                                .terms = {{position, SQECS_WRITE}, {velocity, SQECS_READ}},
                                .callback = move};
    check(world, sqecs_system_define(world, &gravity));
    check(world, sqecs_system_define(world, &motion));
    check(world, sqecs_tick(world, 0.25, 4));

    sqlite3_exec(db, "SELECT entity, x, y FROM position", print_row, NULL, NULL);
    const vector *place = sqecs_get(world, ball, position);
    bool arrived = place->x == 3 && place->y == 5;
    return sqlite3_close(db) == SQLITE_OK && arrived ? 0 : 1;
}
