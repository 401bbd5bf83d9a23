/* Adding a file's entities to the world. */
#include "snapshot/loading.h"
#include "world/catalog.h"
#include "world/component_sets.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/spawn.h"
#include "world/spawn_with.h"

static sqecs_status note_page_owner(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqe_loading *loading = context;
    uint32_t number = 0;
    sqe_component *owner = NULL;
    SQE_TRY(sqe_loading_page(loading, leading, &number, &owner));
    SQE_TRY(sqe_keymap_reserve(&loading->page_owners, &loading->world->memory));
    sqe_keymap_set(&loading->page_owners, number, owner ? owner->handle : 0);
    return SQECS_OK;
}

static sqecs_status note_page_set(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    uint32_t number = 0;
    SQE_TRY(sqe_loading_page_number(loading, leading[0], &number));
    SQE_TRY(sqe_keymap_reserve(&loading->page_sets, &loading->world->memory));
    sqe_keymap_set(&loading->page_sets, number, *(const uint64_t *)row);
    return SQECS_OK;
}

/* Spawns an entity for a row of the file, in the pages of the template or set that owned its old
 * id. */
static sqecs_status spawn_imported(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    int64_t id = 0;
    SQE_TRY(sqe_loading_number(loading, leading[0], "entity", INT64_MAX, &id));
    sqecs_entity saved = (sqecs_entity)id;
    if (sqe_keymap_get(&loading->new_ids, saved))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "entity %" PRId64 " is there twice", id);
    uint32_t page_number = sqe_page_of(sqe_index_of(saved));
    sqecs_component owner = sqe_keymap_get(&loading->page_owners, page_number);
    uint64_t set = sqe_keymap_get(&loading->page_sets, page_number);
    sqecs_entity entity = 0;
    SQE_TRY(sqe_keymap_reserve(&loading->new_ids, &world->memory));
    SQE_TRY(set ? sqe_spawn_bare_in_set(world, set, &entity)
                : sqe_spawn_bare(world, sqe_catalog_resolve(world, owner), &entity));
    sqe_keymap_set(&loading->new_ids, saved, entity);
    return SQECS_OK;
}

static sqecs_status add_entities(sqe_loading *loading)
{
    sqecs_world *world = loading->world;
    uint64_t since = sqe_store_now(&world->store);
    SQE_TRY(sqe_loading_read(
        loading,
        (sqe_table_query){"ecs_saved_pages", {"page", "template"}, .take = note_page_owner}));
    SQE_TRY(sqe_loading_read(loading, (sqe_table_query){"ecs_saved_page_sets",
                                                        {"page"},
                                                        .layout = world->sets->keys.layout,
                                                        .take = note_page_set}));
    SQE_TRY(sqe_loading_read(
        loading, (sqe_table_query){"ecs_saved_entities", {"entity"}, .take = spawn_imported}));
    SQE_TRY(sqe_loading_entities(loading));
    SQE_TRY(sqe_loading_components(loading));
    return sqe_hierarchy_check(world, since);
}

sqecs_status sqe_snapshot_import(sqecs_world *world, void *load_request)
{
    return sqe_loading_run(&(sqe_loading){world, load_request, add_entities, .importing = true,
                                          .unknown_advice = "add it with ecs_alter"});
}
