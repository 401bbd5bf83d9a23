/* Each member that the release added to the plugin's table is still where it was. */
#include "program.h"

#define IN_PLACE(member) EXPECT(plugin.api->member == sqecs_##member)

void check_plugin_table(sqlite3 *db, sqecs_world *world)
{
    sqecs_plugin plugin;
    bool attached = sqecs_plugin_attach(db, &plugin) == SQLITE_OK;
    EXPECT(attached && plugin.world == world);
    if (!attached)
        return;
    IN_PLACE(enable_tree);
    IN_PLACE(normal);
    IN_PLACE(normal2);
    IN_PLACE(relation_define);
    IN_PLACE(relation_describe);
    IN_PLACE(relation_insert);
    IN_PLACE(relation_append);
    IN_PLACE(relation_set);
    IN_PLACE(relation_get);
    IN_PLACE(relation_remove);
    IN_PLACE(relation_each);
    IN_PLACE(grid_define);
    IN_PLACE(grid_describe);
    IN_PLACE(grid_get);
    IN_PLACE(grid_set);
    IN_PLACE(grid_read);
    IN_PLACE(grid_write);
    IN_PLACE(clear);
    IN_PLACE(view_grid_get);
    IN_PLACE(define);
    IN_PLACE(touching);
    IN_PLACE(in_box);
    IN_PLACE(raycast);
    IN_PLACE(spatial_define_wrapped);
    IN_PLACE(spawn_with);
    IN_PLACE(exec_with);
    IN_PLACE(select);
    IN_PLACE(iterator_open);
    IN_PLACE(iterator_next);
    IN_PLACE(iterator_column);
    IN_PLACE(iterator_entities);
    IN_PLACE(iterator_close);
    IN_PLACE(each_checkpoint);
    IN_PLACE(each_difference);
    IN_PLACE(watch);
    IN_PLACE(each_trace);
    IN_PLACE(clear_trace);
}
