#include "schedule/sql_views.h"

#include "base/hash.h"
#include "schedule/schedule.h"
#include "world/host.h"

static const sqecs_field sql_view_fields[] = {
    SQECS_FIELD(sqe_sql_view, name, SQECS_TEXT),
    SQECS_FIELD(sqe_sql_view, definition, SQECS_TEXT),
};

const sqe_layout sqe_sql_view_layout = SQE_LAYOUT(sqe_sql_view, sql_view_fields, 2);

const sqe_sql_view *sqe_sql_view_find(const sqecs_world *world, const char *name)
{
    uint64_t index = sqe_schedule_find(&world->schedule->sql_views, name);
    return index == SQE_NO_INDEX ? NULL : sqe_sql_view_at(world, (uint32_t)index);
}

sqecs_status sqe_sql_view_put(sqecs_world *world, const sqe_sql_view *view, uint32_t *stored)
{
    sqe_table *views = &world->schedule->sql_views;
    uint64_t index = sqe_schedule_find(views, sqe_blob_data(view->name));
    SQE_TRY(sqe_schedule_check_name(world, views, index, view->name, "view"));
    sqe_sql_view row = *view;
    row.confined = sqe_sql_is_confined(world);
    if (index == SQE_NO_INDEX)
        return sqe_table_append(views, &row, stored);
    if (stored)
        *stored = (uint32_t)index;
    return sqe_table_put(views, (uint32_t)index, &row);
}

sqecs_status sqe_sql_view_receive(sqecs_world *world, const sqecs_blob *name,
                                  const sqecs_blob *definition)
{
    sqe_table *views = &world->schedule->sql_views;
    const sqe_sql_view *ours = sqe_sql_view_find(world, sqe_blob_data(name));
    if (sqe_blob_equals(ours ? ours->definition : NULL, definition))
        return SQECS_OK;
    if (definition && strlen(definition->bytes) != definition->size)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the definition of a view has a NUL in it");
    if (ours)
        SQE_TRY(sqe_table_erase(views, (uint32_t)sqe_schedule_find(views, name->bytes)));
    if (!definition && !world->host)
        return SQECS_OK;
    return sqe_sql_view_put(world, &(sqe_sql_view){name, definition, .pending = true}, NULL);
}

sqecs_status sqe_sql_views_declare(sqecs_world *world)
{
    SQE_EACH_ROW (index, &world->schedule->sql_views)
        if (world->host && sqe_sql_view_at(world, (uint32_t)index)->pending)
            return sqe_world_atomically(world, world->host->declare_views, NULL);
    return SQECS_OK;
}

uint64_t sqe_sql_views_hash(const sqecs_world *world)
{
    uint64_t hash = 0;
    SQE_EACH_ROW (index, &world->schedule->sql_views) {
        const sqe_sql_view *view = sqe_sql_view_at(world, (uint32_t)index);
        hash = sqe_hash_name(hash, view->name->bytes);
        if (view->definition)
            hash = sqe_hash_bytes(hash, view->definition->bytes, view->definition->size);
    }
    return hash;
}
