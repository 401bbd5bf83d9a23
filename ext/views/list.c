/* Bringing the world's list of views and SQLite's schema into agreement, in either direction. */
#include "views/views.h"

#include "base/keymap.h"
#include "base/text.h"
#include "connection/statements.h"
#include "schedule/schedule.h"
#include "schedule/sql_views.h"

/* ---- From the schema to the list ---- */

typedef struct view_listing {
    sqecs_world *world;
    uint64_t end;      /* one past the index of the view that was listed last */
    sqe_keymap listed; /* the set of indices of the views listed so far */
} view_listing;

static sqecs_status put_listed_view(sqecs_world *world, const char *name, const char *definition,
                                    uint32_t *index)
{
    sqe_sql_view view = {0};
    sqecs_status status = sqe_blob_from_text(&world->memory, name, &view.name);
    if (status == SQECS_OK)
        status = sqe_blob_from_text(&world->memory, definition, &view.definition);
    if (status == SQECS_OK)
        status = sqe_sql_view_put(world, &view, index);
    sqe_rows_release(&sqe_sql_view_layout, &view, 1);
    return status;
}

static sqecs_status list_view(view_listing *listing, const char *name, const char *definition)
{
    sqecs_world *world = listing->world;
    sqe_table *views = &world->schedule->sql_views;
    const sqe_sql_view *known = sqe_sql_view_find(world, name);
    uint32_t index = (uint32_t)sqe_schedule_find(views, name);
    if (known && known->pending)
        return SQECS_OK;
    if (!known || strcmp(known->name->bytes, name) != 0 ||
        strcmp(known->definition->bytes, definition) != 0)
        SQE_TRY(put_listed_view(world, name, definition, &index));
    if (index < listing->end)
        SQE_TRY(sqe_schedule_move_to_end(world, views, index, &index));
    listing->end = (uint64_t)index + 1;
    SQE_TRY(sqe_keymap_reserve(&listing->listed, &world->memory));
    sqe_keymap_set(&listing->listed, index, 1);
    return SQECS_OK;
}

static sqecs_status list_schema_row(view_listing *listing, sqlite3_stmt *row)
{
    const char *name = (const char *)sqlite3_column_text(row, 0);
    const char *sql = (const char *)sqlite3_column_text(row, 1);
    sqe_view_text view;
    if (!name || !sql)
        return sqe_out_of_memory(&listing->world->error);
    if (!sqe_view_read_statement(sql, &view) || !view.is_marked)
        return SQECS_OK;
    char *definition = sqe_view_write_definition(&view, NULL);
    sqecs_status status = definition ? list_view(listing, name, definition)
                                     : sqe_out_of_memory(&listing->world->error);
    sqlite3_free(definition);
    return status;
}

static sqecs_status list_schema_views(sqe_connection *connection, sqlite3_stmt *rows,
                                      view_listing *listing)
{
    sqecs_world *world = connection->world;
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(rows)) == SQLITE_ROW)
        SQE_TRY(list_schema_row(listing, rows));
    SQE_TRY(sqe_sql_status(connection, code));
    SQE_EACH_ROW (index, &world->schedule->sql_views)
        if (!sqe_keymap_get(&listing->listed, index) &&
            !sqe_sql_view_at(world, (uint32_t)index)->pending)
            SQE_TRY(sqe_table_erase(&world->schedule->sql_views, (uint32_t)index));
    return SQECS_OK;
}

sqecs_status sqe_views_refresh(sqe_connection *connection)
{
    sqlite3_stmt *rows = NULL;
    view_listing listing = {.world = connection->world};
    SQE_TRY(sqe_statement_borrow(connection,
                                 "SELECT name, sql FROM main.sqlite_schema "
                                 "WHERE name NOT NULL AND instr(sql, '" SQE_VIEW_MARK "')",
                                 &rows));
    sqecs_status status = list_schema_views(connection, rows, &listing);
    sqe_statement_return(connection, rows);
    sqe_keymap_free(&listing.listed, &connection->world->memory);
    return status;
}

/* ---- From the list to the schema ---- */

/* A view would hide the table-valued function of the same name, from trusted SQL too. */
sqecs_status sqe_view_check_name(sqecs_world *world, const char *name)
{
    static const char *const functions[] = {"generate_series", "json_each", "json_tree",
                                            "jsonb_each", "jsonb_tree"};
    if (sqe_name_starts_with(name, "pragma_") ||
        sqe_name_is_among(name, functions, SQE_COUNT_OF(functions)))
        return SQE_REFUSE(world, SQECS_INVALID, "%s: the name is reserved for SQLite", name);
    return sqe_component_check_name(world, name);
}

static sqecs_status declare_received_view(sqe_connection *connection, const sqe_sql_view *received)
{
    const char *name = received->name->bytes;
    sqe_schema_entry present;
    sqe_view_text view;
    SQE_TRY(sqe_view_check_name(connection->world, name));
    SQE_TRY(sqe_view_drop_if_worlds(connection, "temp", name));
    if (!received->definition)
        return sqe_view_drop_if_worlds(connection, "main", name);
    if (!sqe_view_read_definition(sqe_excerpt_of(received->definition->bytes), &view))
        return SQE_REFUSE(connection->world, SQECS_INVALID,
                          "its definition is neither AS SELECT ... nor USING query(SELECT ...)");
    SQE_TRY(sqe_schema_entry_read(connection, "main", name, &present));
    bool is_the_hosts = present.sql && !sqe_schema_entry_is_worlds(&present);
    sqlite3_free(present.sql);
    return is_the_hosts ? SQECS_OK : sqe_view_replace_gated(connection, name, &view);
}

/* A query table's columns are fixed when it is created, so the views that it may read come
 * first. */
static sqecs_status declare_pending_kind(sqecs_world *world, bool queries)
{
    sqe_table *views = &world->schedule->sql_views;
    SQE_EACH_ROW (index, views) {
        sqe_sql_view view = *sqe_sql_view_at(world, (uint32_t)index);
        sqe_view_text text = {0};
        if (view.pending && view.definition)
            sqe_view_read_definition(sqe_excerpt_of(view.definition->bytes), &text);
        if (!view.pending || text.is_query != queries)
            continue;
        sqe_rows_retain(&sqe_sql_view_layout, &view, 1);
        sqecs_status status = sqe_table_erase(views, (uint32_t)index);
        if (status == SQECS_OK)
            status = declare_received_view(world->host_context, &view);
        if (status != SQECS_OK)
            status = SQE_EXPLAIN(world, status, "view %s", view.name->bytes);
        sqe_rows_release(&sqe_sql_view_layout, &view, 1);
        SQE_TRY(status);
    }
    return SQECS_OK;
}

sqecs_status sqe_views_declare_pending(sqecs_world *world, void *unused)
{
    (void)unused;
    SQE_TRY(declare_pending_kind(world, false));
    SQE_TRY(declare_pending_kind(world, true));
    return sqe_views_refresh(world->host_context);
}
