#include "api/plugin.h"

#include "sqecs_sqlite.h"

/* The initialiser is positional, so that the compiler reports a missing member. */
static const sqecs_api plugin_api = {SQECS_API_VERSION,
                                     sqecs_version,
                                     sqecs_world_create,
                                     sqecs_world_destroy,
                                     sqecs_message,
                                     sqecs_fail,
                                     sqecs_config_set,
                                     sqecs_config_get,
                                     sqecs_world_tick,
                                     sqecs_world_time,
                                     sqecs_world_entities,
                                     sqecs_world_bytes,
                                     sqecs_check,
                                     sqecs_begin,
                                     sqecs_commit,
                                     sqecs_rollback,
                                     sqecs_blob_data,
                                     sqecs_blob_size,
                                     sqecs_blob_create,
                                     sqecs_blob_release,
                                     sqecs_component_define,
                                     sqecs_component_find,
                                     sqecs_component_next,
                                     sqecs_component_describe,
                                     sqecs_component_rows,
                                     sqecs_component_bytes,
                                     sqecs_component_drop,
                                     sqecs_component_rename,
                                     sqecs_template_define,
                                     sqecs_spawn,
                                     sqecs_spawn_at,
                                     sqecs_spawn_many,
                                     sqecs_clone,
                                     sqecs_destroy,
                                     sqecs_destroy_many,
                                     sqecs_alive,
                                     sqecs_set_name,
                                     sqecs_name,
                                     sqecs_named,
                                     sqecs_set_parent,
                                     sqecs_parent,
                                     sqecs_set_enabled,
                                     sqecs_enabled,
                                     sqecs_each_in_tree,
                                     sqecs_each_equal,
                                     sqecs_add,
                                     sqecs_add_many,
                                     sqecs_set,
                                     sqecs_set_bytes,
                                     sqecs_remove,
                                     sqecs_get,
                                     sqecs_get_mut,
                                     sqecs_query,
                                     sqecs_batch_world,
                                     sqecs_batch_entities,
                                     sqecs_batch_dt,
                                     sqecs_batch_time,
                                     sqecs_emit,
                                     sqecs_each_event,
                                     sqecs_each_change,
                                     sqecs_observe,
                                     sqecs_unobserve,
                                     sqecs_system_define,
                                     sqecs_system_enable,
                                     sqecs_system_remove,
                                     sqecs_system_statistics,
                                     sqecs_phase_define,
                                     sqecs_phase_remove,
                                     sqecs_tick,
                                     sqecs_run,
                                     sqecs_random,
                                     sqecs_random2,
                                     sqecs_wrap,
                                     sqecs_set_jobs,
                                     sqecs_spatial_define,
                                     sqecs_within,
                                     sqecs_nearest,
                                     sqecs_overlaps,
                                     sqecs_hash,
                                     sqecs_checkpoint,
                                     sqecs_rewind,
                                     sqecs_forget,
                                     sqecs_diff,
                                     sqecs_apply,
                                     sqecs_copy,
                                     sqecs_view_open,
                                     sqecs_view_close,
                                     sqecs_view_tick,
                                     sqecs_view_alive,
                                     sqecs_view_get,
                                     sqecs_view_each,
                                     sqecs_exec,
                                     sqecs_save,
                                     sqecs_load,
                                     sqecs_import,
                                     sqecs_alter,
                                     sqecs_sync,
                                     sqecs_view_save,
                                     sqecs_reload,
                                     sqecs_template_part_at,
                                     sqecs_clear_events,
                                     sqecs_system_next,
                                     sqecs_phase_next,
                                     sqecs_system_describe,
                                     sqecs_phase_describe,
                                     sqecs_system_update,
                                     sqecs_enable_tree,
                                     sqecs_normal,
                                     sqecs_normal2,
                                     sqecs_relation_define,
                                     sqecs_relation_describe,
                                     sqecs_relation_insert,
                                     sqecs_relation_append,
                                     sqecs_relation_set,
                                     sqecs_relation_get,
                                     sqecs_relation_remove,
                                     sqecs_relation_each,
                                     sqecs_grid_define,
                                     sqecs_grid_describe,
                                     sqecs_grid_get,
                                     sqecs_grid_set,
                                     sqecs_grid_read,
                                     sqecs_grid_write,
                                     sqecs_clear,
                                     sqecs_view_grid_get,
                                     sqecs_define};

/* ecs_plugin(pointer) fills in a sqecs_plugin, and refreshes the world from the host database.
 * Passing any second argument skips the refresh. */
static void plugin_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    sqe_connection *connection = sqlite3_user_data(context);
    sqecs_plugin *plugin = sqlite3_value_pointer(arguments[0], "sqecs_plugin");
    if (!plugin) {
        sqlite3_result_error(context, "ecs_plugin is for C code: see sqecs_plugin.h", -1);
        return;
    }
    *plugin = (sqecs_plugin){&plugin_api, connection->world};
    sqecs_status status = count == 1 ? sqe_connection_refresh(connection) : SQECS_OK;
    if (status != SQECS_OK)
        sqe_report_to_caller(context, connection->world, status);
}

int sqe_plugin_register(sqe_connection *connection)
{
    int code = SQLITE_OK;
    for (int count = 1; !connection->sandbox_of && code == SQLITE_OK && count <= 2; count++)
        code = sqlite3_create_function_v2(
            connection->db, "ecs_plugin", count, SQLITE_UTF8 | SQLITE_DIRECTONLY,
            sqe_connection_hold(connection), plugin_function, NULL, NULL, sqe_connection_release);
    return code;
}
