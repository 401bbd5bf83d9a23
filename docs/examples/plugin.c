/* A plugin that adds a component and a C system to the sqlite3 shell. plugin.sql loads it. */
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT1

#include <sqecs_plugin.h>

typedef struct spring {
    double stretch, speed, stiffness;
} spring;

/* A plugin calls sqlite-ecs through a table of function pointers. The table is the same for every
 * connection, and is passed here as the system's context. */
static sqecs_status swing(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    const sqecs_api *api = context;
    double dt = api->batch_dt(batch);
    spring *springs = columns[0];
    for (size_t i = 0; i < count; i++) {
        springs[i].speed -= springs[i].stiffness * springs[i].stretch * dt;
        springs[i].stretch += springs[i].speed * dt;
    }
    return SQECS_OK;
}

static sqecs_status add_springs(const sqecs_api *api, sqecs_world *world)
{
    static const sqecs_field fields[] = {SQECS_FIELD(spring, stretch, SQECS_FLOAT64),
                                         SQECS_FIELD(spring, speed, SQECS_FLOAT64),
                                         SQECS_FIELD(spring, stiffness, SQECS_FLOAT64)};
    sqecs_component_desc desc = {.name = "spring",
                                 .size = sizeof(spring),
                                 .fields = fields,
                                 .field_count = 3,
                                 .defaults = &(spring){.stiffness = 1}};
    sqecs_component springs = 0;
    sqecs_status status = api->component_define(world, &desc, &springs);
    if (status != SQECS_OK)
        return status;
    return api->system_define(world, &(sqecs_system_desc){.name = "swing",
                                                          .terms = {{springs, SQECS_WRITE}},
                                                          .callback = swing,
                                                          .context = (void *)api});
}

int sqlite3_plugin_init(sqlite3 *db, char **message, const sqlite3_api_routines *routines)
{
    SQLITE_EXTENSION_INIT2(routines)
    sqecs_plugin ecs;
    if (sqecs_plugin_attach(db, &ecs) != SQLITE_OK)
        *message = sqlite3_mprintf("load a current sqlite-ecs first");
    else if (add_springs(ecs.api, ecs.world) != SQECS_OK)
        *message = sqlite3_mprintf("%s", ecs.api->message(ecs.world));
    else
        return SQLITE_OK;
    return SQLITE_ERROR;
}
