/* The interface for a plugin: a SQLite extension that is loaded after ecs.so, and doesn't link the
 * library. A plugin makes every call through a table of functions:
 *
 *     sqecs_plugin ecs;
 *     if (sqecs_plugin_attach(db, &ecs) == SQLITE_OK)
 *         ecs.api->spawn(ecs.world, &entity);
 *
 * Include this header, or sqecs_sqlite.h, after sqlite3ext.h and SQLITE_EXTENSION_INIT1. */
#ifndef SQECS_PLUGIN_H
#define SQECS_PLUGIN_H

#include "sqecs.h"

#include <sqlite3.h>

/* Increases whenever functions are added to the end of sqecs_api. */
#define SQECS_API_VERSION 2

/* Each member points to the function sqecs_<member>, which sqecs.h or sqecs_sqlite.h documents. */
typedef struct sqecs_api {
    int api_version;
    const char *(*version)(void);
    sqecs_status (*world_create)(const sqecs_world_desc *desc, sqecs_world **world);
    void (*world_destroy)(sqecs_world *world);
    const char *(*message)(const sqecs_world *world);
    sqecs_status (*fail)(sqecs_world *world, const char *message);
    sqecs_status (*config_set)(sqecs_world *world, sqecs_setting setting, int64_t value);
    int64_t (*config_get)(const sqecs_world *world, sqecs_setting setting);
    int64_t (*world_tick)(const sqecs_world *world);
    double (*world_time)(const sqecs_world *world);
    size_t (*world_entities)(const sqecs_world *world);
    size_t (*world_bytes)(const sqecs_world *world);
    sqecs_status (*check)(sqecs_world *world);
    sqecs_status (*begin)(sqecs_world *world);
    sqecs_status (*commit)(sqecs_world *world);
    sqecs_status (*rollback)(sqecs_world *world);
    const char *(*blob_data)(const sqecs_blob *blob);
    size_t (*blob_size)(const sqecs_blob *blob);
    sqecs_status (*blob_create)(sqecs_world *world, const void *bytes, size_t size,
                                const sqecs_blob **blob);
    void (*blob_release)(const sqecs_blob *blob);
    sqecs_status (*component_define)(sqecs_world *world, const sqecs_component_desc *desc,
                                     sqecs_component *component);
    sqecs_component (*component_find)(const sqecs_world *world, const char *name);
    sqecs_component (*component_next)(const sqecs_world *world, sqecs_component previous);
    sqecs_status (*component_describe)(sqecs_world *world, sqecs_component component,
                                       sqecs_component_desc *desc);
    size_t (*component_rows)(const sqecs_world *world, sqecs_component component);
    size_t (*component_bytes)(const sqecs_world *world, sqecs_component component);
    sqecs_status (*component_drop)(sqecs_world *world, sqecs_component component);
    sqecs_status (*component_rename)(sqecs_world *world, sqecs_component component,
                                     const char *name);
    sqecs_status (*template_define)(sqecs_world *world, const sqecs_template_desc *desc,
                                    sqecs_component *kind);
    sqecs_status (*spawn)(sqecs_world *world, sqecs_entity *entity);
    sqecs_status (*spawn_at)(sqecs_world *world, sqecs_entity entity);
    sqecs_status (*spawn_many)(sqecs_world *world, sqecs_component kind, size_t count,
                               sqecs_entity *entities);
    sqecs_status (*clone)(sqecs_world *world, sqecs_entity entity, sqecs_entity *copy);
    sqecs_status (*destroy)(sqecs_world *world, sqecs_entity entity);
    sqecs_status (*destroy_many)(sqecs_world *world, size_t count, const sqecs_entity *entities);
    bool (*alive)(const sqecs_world *world, sqecs_entity entity);
    sqecs_status (*set_name)(sqecs_world *world, sqecs_entity entity, const char *name);
    const char *(*name)(const sqecs_world *world, sqecs_entity entity);
    sqecs_entity (*named)(sqecs_world *world, const char *name);
    sqecs_status (*set_parent)(sqecs_world *world, sqecs_entity entity, sqecs_entity parent);
    sqecs_entity (*parent)(const sqecs_world *world, sqecs_entity entity);
    sqecs_status (*set_enabled)(sqecs_world *world, sqecs_entity entity, bool enabled);
    bool (*enabled)(const sqecs_world *world, sqecs_entity entity);
    sqecs_status (*each_in_tree)(sqecs_world *world, sqecs_entity root, sqecs_entity_fn visit,
                                 void *context);
    sqecs_status (*each_equal)(sqecs_world *world, sqecs_component component, const char *field,
                               const void *value, sqecs_entity_fn visit, void *context);
    sqecs_status (*add)(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                        const void *value);
    sqecs_status (*add_many)(sqecs_world *world, size_t count, const sqecs_entity *entities,
                             sqecs_component component, const void *values);
    sqecs_status (*set)(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                        const void *value);
    sqecs_status (*set_bytes)(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                              const char *field, const void *bytes, size_t size);
    sqecs_status (*remove)(sqecs_world *world, sqecs_entity entity, sqecs_component component);
    const void *(*get)(const sqecs_world *world, sqecs_entity entity, sqecs_component component);
    void *(*get_mut)(sqecs_world *world, sqecs_entity entity, sqecs_component component);
    sqecs_status (*query)(sqecs_world *world, const sqecs_query_desc *desc);
    sqecs_world *(*batch_world)(const sqecs_batch *batch);
    const sqecs_entity *(*batch_entities)(sqecs_batch *batch);
    double (*batch_dt)(const sqecs_batch *batch);
    double (*batch_time)(const sqecs_batch *batch);
    sqecs_status (*emit)(sqecs_world *world, sqecs_component event, const void *value);
    sqecs_status (*each_event)(sqecs_world *world, sqecs_component event, sqecs_events_fn visit,
                               void *context);
    sqecs_status (*each_change)(sqecs_world *world, sqecs_component component, sqecs_change change,
                                sqecs_entity_fn visit, void *context);
    sqecs_status (*observe)(sqecs_world *world, const sqecs_observer_desc *desc);
    sqecs_status (*unobserve)(sqecs_world *world, const sqecs_observer_desc *desc);
    sqecs_status (*system_define)(sqecs_world *world, const sqecs_system_desc *desc);
    sqecs_status (*system_enable)(sqecs_world *world, const char *name, bool enabled);
    sqecs_status (*system_remove)(sqecs_world *world, const char *name);
    sqecs_status (*system_statistics)(sqecs_world *world, const char *name,
                                      sqecs_system_stats *stats);
    sqecs_status (*phase_define)(sqecs_world *world, const sqecs_phase_desc *desc);
    sqecs_status (*phase_remove)(sqecs_world *world, const char *name);
    sqecs_status (*tick)(sqecs_world *world, double dt, int64_t count);
    sqecs_status (*run)(sqecs_world *world, const char *name, double dt, int64_t *rows);
    double (*random)(const sqecs_world *world, int64_t a);
    double (*random2)(const sqecs_world *world, int64_t a, int64_t b);
    double (*wrap)(double x, double low, double high);
    sqecs_status (*set_jobs)(sqecs_world *world, const sqecs_jobs_desc *desc);
    sqecs_status (*spatial_define)(sqecs_world *world, const sqecs_spatial_desc *desc,
                                   sqecs_component *index);
    sqecs_status (*within)(sqecs_world *world, sqecs_component index, double radius,
                           const double *point, sqecs_neighbours_fn visit, void *context);
    sqecs_status (*nearest)(sqecs_world *world, sqecs_component index, size_t k,
                            const double *point, sqecs_neighbours_fn visit, void *context);
    sqecs_status (*overlaps)(sqecs_world *world, sqecs_component index, sqecs_component other,
                             sqecs_overlaps_fn visit, void *context);
    sqecs_status (*hash)(sqecs_world *world, uint64_t *hash);
    sqecs_status (*checkpoint)(sqecs_world *world, const char *name);
    sqecs_status (*rewind)(sqecs_world *world, const char *name);
    sqecs_status (*forget)(sqecs_world *world, const char *name);
    sqecs_status (*diff)(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff);
    sqecs_status (*apply)(sqecs_world *world, const void *diff, size_t size);
    sqecs_status (*copy)(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                         sqecs_entity *copy);
    sqecs_status (*view_open)(sqecs_world *world, const char *checkpoint, sqecs_view **view);
    void (*view_close)(sqecs_view *view);
    int64_t (*view_tick)(const sqecs_view *view);
    bool (*view_alive)(const sqecs_view *view, sqecs_entity entity);
    const void *(*view_get)(const sqecs_view *view, sqecs_entity entity, sqecs_component component);
    sqecs_status (*view_each)(const sqecs_view *view, sqecs_component component,
                              sqecs_rows_fn visit, void *context);
    sqecs_status (*exec)(sqecs_world *world, const char *sql, int64_t *rows);
    sqecs_status (*save)(sqecs_world *world, const char *path, size_t *entities);
    sqecs_status (*load)(sqecs_world *world, const char *path, unsigned flags, size_t *entities);
    sqecs_status (*import)(sqecs_world *world, const char *path, size_t *entities);
    sqecs_status (*alter)(sqecs_world *world, const char *name, const char *fields, unsigned flags);
    sqecs_status (*sync)(sqecs_world *world);
    sqecs_status (*view_save)(const sqecs_view *view, const char *path, char *message,
                              size_t message_size);
    sqecs_status (*reload)(sqecs_world *world);
    sqecs_status (*template_part_at)(sqecs_world *world, sqecs_component kind, size_t index,
                                     sqecs_template_part *part);
    sqecs_status (*clear_events)(sqecs_world *world, sqecs_component event);
    const char *(*system_next)(const sqecs_world *world, const char *previous);
    const char *(*phase_next)(const sqecs_world *world, const char *previous);
    sqecs_status (*system_describe)(sqecs_world *world, const char *name, sqecs_system_desc *desc);
    sqecs_status (*phase_describe)(sqecs_world *world, const char *name, sqecs_phase_desc *desc);
    sqecs_status (*system_update)(sqecs_world *world, const sqecs_system_desc *desc);
    sqecs_status (*enable_tree)(sqecs_world *world, sqecs_entity root, bool enabled, size_t *count);
    double (*normal)(const sqecs_world *world, int64_t a);
    double (*normal2)(const sqecs_world *world, int64_t a, int64_t b);
    sqecs_status (*relation_define)(sqecs_world *world, const sqecs_relation_desc *desc,
                                    sqecs_component *relation);
    sqecs_status (*relation_describe)(sqecs_world *world, sqecs_component relation,
                                      sqecs_relation_desc *desc);
    sqecs_status (*relation_insert)(sqecs_world *world, sqecs_component relation, const void *row);
    sqecs_status (*relation_append)(sqecs_world *world, sqecs_component relation, const void *row,
                                    int64_t *key);
    sqecs_status (*relation_set)(sqecs_world *world, sqecs_component relation, const void *row);
    const void *(*relation_get)(sqecs_world *world, sqecs_component relation, const void *key);
    sqecs_status (*relation_remove)(sqecs_world *world, sqecs_component relation, const void *key);
    sqecs_status (*relation_each)(sqecs_world *world, sqecs_component relation, const char *field,
                                  const void *value, sqecs_row_fn visit, void *context);
    sqecs_status (*grid_define)(sqecs_world *world, const sqecs_grid_desc *desc,
                                sqecs_component *grid);
    sqecs_status (*grid_describe)(sqecs_world *world, sqecs_component grid, sqecs_grid_desc *desc);
    const void *(*grid_get)(const sqecs_world *world, sqecs_component grid, int64_t x, int64_t y,
                            int64_t z);
    sqecs_status (*grid_set)(sqecs_world *world, sqecs_component grid, int64_t x, int64_t y,
                             int64_t z, const void *cell);
    sqecs_status (*grid_read)(sqecs_world *world, sqecs_component grid, const sqecs_cell_box *box,
                              void *cells);
    sqecs_status (*grid_write)(sqecs_world *world, sqecs_component grid, const sqecs_cell_box *box,
                               const void *cells);
    sqecs_status (*clear)(sqecs_world *world, sqecs_component table);
    const void *(*view_grid_get)(const sqecs_view *view, sqecs_component grid, int64_t x, int64_t y,
                                 int64_t z);
    sqecs_status (*define)(sqecs_world *world, const char *sql, unsigned flags, size_t *changes);
    sqecs_status (*touching)(sqecs_world *world, sqecs_component index, double radius,
                             const double *point, sqecs_neighbours_fn visit, void *context);
    sqecs_status (*in_box)(sqecs_world *world, sqecs_component index, const double *low,
                           const double *high, sqecs_neighbours_fn visit, void *context);
    sqecs_status (*raycast)(sqecs_world *world, sqecs_component index, double radius,
                            const double *from, const double *to, sqecs_neighbours_fn visit,
                            void *context);
    sqecs_status (*spatial_define_wrapped)(sqecs_world *world, const sqecs_spatial_desc *desc,
                                           const double *wrap, sqecs_component *index);
    sqecs_status (*spawn_with)(sqecs_world *world, const sqecs_spawn_part *parts, size_t part_count,
                               size_t count, sqecs_entity *entities);
    sqecs_status (*exec_with)(sqecs_world *world, const char *sql, const sqecs_value *values,
                              size_t value_count, int64_t *rows);
    sqecs_status (*select)(sqecs_world *world, const sqecs_select_desc *desc, size_t *count);
    sqecs_status (*iterator_open)(sqecs_world *world, const sqecs_query_desc *desc,
                                  sqecs_iterator **iterator);
    bool (*iterator_next)(sqecs_iterator *iterator, size_t *count);
    void *(*iterator_column)(const sqecs_iterator *iterator, size_t term);
    const sqecs_entity *(*iterator_entities)(sqecs_iterator *iterator);
    sqecs_status (*iterator_close)(sqecs_iterator *iterator);
    sqecs_status (*each_checkpoint)(sqecs_world *world, sqecs_checkpoint_fn visit, void *context);
    sqecs_status (*each_difference)(sqecs_world *world, const char *from, const char *to,
                                    sqecs_difference_fn visit, void *context);
    sqecs_status (*watch)(sqecs_world *world, sqecs_entity entity, bool watches, size_t *count);
    sqecs_status (*each_trace)(sqecs_world *world, sqecs_difference_fn visit, void *context);
    sqecs_status (*clear_trace)(sqecs_world *world);
} sqecs_api;

typedef struct sqecs_plugin {
    const sqecs_api *api;
    sqecs_world *world;
} sqecs_plugin;

/* Fills `plugin` with the connection's world and the table of functions. Returns a SQLite result
 * code: SQLITE_ERROR if the extension is not loaded on the connection, and SQLITE_MISMATCH if the
 * extension is older than this header. */
static inline int sqecs_plugin_attach(sqlite3 *db, sqecs_plugin *plugin)
{
    sqlite3_stmt *statement = NULL;
    plugin->api = NULL;
    plugin->world = NULL;
    int code = sqlite3_prepare_v2(db, "SELECT ecs_plugin(?1)", -1, &statement, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_bind_pointer(statement, 1, plugin, "sqecs_plugin", NULL);
    sqlite3_step(statement);
    code = sqlite3_finalize(statement);
    if (code == SQLITE_OK && (!plugin->api || plugin->api->api_version < SQECS_API_VERSION))
        return SQLITE_MISMATCH;
    return code;
}

#endif
