/* Spawning, destroying, finding and enabling entities. */
#include "functions/functions.h"
#include "world/catalog.h"
#include "world/copy.h"
#include "world/hierarchy.h"
#include "world/spawn.h"

static sqecs_status set_entity_result(const sqe_call *call, sqecs_status status,
                                      const sqecs_entity *entity)
{
    if (status == SQECS_OK && *entity)
        sqlite3_result_int64(call->context, (sqlite3_int64)*entity);
    return status;
}

static bool has_argument(const sqe_call *call, int number)
{
    return number < call->count && sqlite3_value_type(call->arguments[number]) != SQLITE_NULL;
}

static sqecs_status find_template(const sqe_call *call, sqe_component **kind)
{
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the template", &name));
    *kind = sqe_catalog_find(call->world, name);
    if (*kind && (*kind)->kind == SQECS_KIND_TEMPLATE)
        return SQECS_OK;
    if (*kind)
        return SQE_REFUSE(call->world, SQECS_INVALID,
                          "%s is not a template: declare one, as in CREATE VIRTUAL TABLE ship "
                          "USING template(position, velocity)",
                          name);
    return SQE_REFUSE(call->world, SQECS_NOT_FOUND,
                      "no such template: %s; to spawn an entity with a name, INSERT INTO "
                      "ecs_entities(name), or put ecs_name in the JSON",
                      name);
}

static sqecs_status spawn_function(sqe_call *call)
{
    sqe_component *kind = NULL;
    sqecs_entity entity = 0;
    if (has_argument(call, 0))
        SQE_TRY(find_template(call, &kind));
    return set_entity_result(
        call,
        has_argument(call, 1) ? sqe_json_spawn(call->connection, kind, call->arguments[1], &entity)
                              : sqe_spawn(call->world, kind, NULL, &entity),
        &entity);
}

static sqecs_status destroy_function(sqe_call *call)
{
    sqecs_entity entity = 0;
    SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &entity));
    sqlite3_result_int(call->context, sqe_entity_is_alive(call->world, entity));
    return sqe_destroy(call->world, entity);
}

static sqecs_status alive_function(sqe_call *call)
{
    sqlite3_result_int(call->context,
                       sqe_entity_is_alive(call->world, sqe_entity_from(call->arguments[0])));
    return SQECS_OK;
}

static sqecs_status entity_function(sqe_call *call)
{
    sqecs_entity entity = 0;
    sqe_value name;
    SQE_TRY(sqe_value_for(&call->world->error, SQECS_TEXT, call->arguments[0], &name));
    if (name.type != SQE_VALUE_TEXT)
        return SQECS_OK;
    return set_entity_result(call, sqe_entity_named(call->world, name, &entity), &entity);
}

static sqecs_status clone_function(sqe_call *call)
{
    sqecs_entity source = 0;
    sqecs_entity copy = 0;
    SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &source));
    if (sqlite3_value_type(call->arguments[0]) == SQLITE_NULL)
        return SQE_REFUSE(call->world, SQECS_CONSTRAINT,
                          "the entity is NULL, as ecs_entity() returns for an unknown name");
    SQE_TRY(sqe_entity_require(call->world, source));
    return set_entity_result(call, sqe_clone(call->world, source, &copy), &copy);
}

static sqecs_status enable_tree_function(sqe_call *call)
{
    sqecs_entity root = 0;
    int64_t flag = 0;
    size_t count = 0;
    SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &root));
    SQE_TRY(sqe_integer_argument(call->world, call->arguments[1], "the flag", &flag));
    if (flag != 0 && flag != 1)
        return SQE_REFUSE(call->world, SQECS_INVALID, "the flag must be 1 or 0, not %" PRId64,
                          flag);
    SQE_TRY(sqe_tree_set_enabled(call->world, root, flag == 1, &count));
    sqlite3_result_int64(call->context, (sqlite3_int64)count);
    return SQECS_OK;
}

const sqe_function sqe_entity_functions[] = {
    {.name = "ecs_spawn",
     .min_arguments = 0,
     .max_arguments = 2,
     .effect = SQE_CHANGES,
     .scope = SQE_ANYWHERE,
     .run = spawn_function,
     .help = {"ecs_spawn([template [, json]])",
              "Spawns an entity and returns its id. The JSON overrides the template's values, and "
              "may add components and set ecs_name, ecs_parent and ecs_enabled.",
              "SELECT ecs_spawn('rock', '{\"position\": {\"x\": 3}}')"}},
    {.name = "ecs_destroy",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_CHANGES,
     .scope = SQE_ANYWHERE,
     .run = destroy_function,
     .help = {"ecs_destroy(e)",
              "Destroys an entity and its descendants. Returns 1, or 0 if it was already dead.",
              "SELECT ecs_destroy(3)"}},
    {.name = "ecs_alive",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = alive_function,
     .help = {"ecs_alive(e)", "1 if the entity is alive, else 0.", "SELECT ecs_alive(1)"}},
    {.name = "ecs_entity",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = entity_function,
     .help = {"ecs_entity(name)", "The id of the entity with that name, or NULL.",
              "SELECT ecs_entity('player')"}},
    {.name = "ecs_clone",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_CHANGES,
     .scope = SQE_ANYWHERE,
     .run = clone_function,
     .help = {"ecs_clone(e)",
              "Copies an entity and its descendants without their names, and returns the new id. "
              "References within the tree point to the copies.",
              "SELECT ecs_clone(1)"}},
    {.name = "ecs_enable_tree",
     .min_arguments = 2,
     .max_arguments = 2,
     .effect = SQE_CHANGES,
     .scope = SQE_ANYWHERE,
     .run = enable_tree_function,
     .help = {"ecs_enable_tree(e, flag)",
              "Enables an entity and its descendants, or with 0 disables them. Returns their "
              "number.",
              "SELECT ecs_enable_tree(1, 1)"}},
    {0}};
