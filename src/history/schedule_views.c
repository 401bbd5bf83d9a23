/* The records of a diff that carry SQL views. */
#include "history/schedule_format.h"
#include "schedule/sql_views.h"

static void write_view_record(sqe_writer *writer, const sqe_sql_view *view)
{
    sqe_write_varint(writer, SQE_SET_VIEW);
    sqe_write_name(writer, view->name->bytes);
    sqe_write_member(writer, &sqe_sql_view_layout.fields[1], view);
}

void sqe_sql_views_write_changes(sqe_writer *writer, const sqe_version *base,
                                 const sqe_version *now)
{
    for (sqe_row_walk walk = {.version = base}; sqe_walk_next(&walk);)
        if (!sqe_named_row(now, walk.index, sqe_name_of_row(walk.row)))
            write_view_record(writer, &(sqe_sql_view){.name = sqe_name_of_row(walk.row)});
    for (sqe_row_walk walk = {.version = now}; sqe_walk_next(&walk);) {
        const sqe_sql_view *view = walk.row;
        const sqe_sql_view *old = sqe_named_row(base, walk.index, view->name);
        if (!old || !sqe_blob_equals(old->definition, view->definition))
            write_view_record(writer, view);
    }
}

sqecs_status sqe_sql_view_read(sqe_reader *reader, sqecs_world *world)
{
    sqe_sql_view view = {0};
    sqecs_status status = sqe_blob_from_text(&world->memory, sqe_read_name(reader), &view.name);
    if (status == SQECS_OK)
        status = sqe_read_member(reader, &world->memory, &sqe_sql_view_layout.fields[1], &view);
    if (status == SQECS_OK)
        status = sqe_reader_status(reader, &world->error);
    if (status == SQECS_OK)
        status = sqe_sql_view_receive(world, view.name, view.definition);
    sqe_rows_release(&sqe_sql_view_layout, &view, 1);
    return status;
}
