/* Deciding when the world is written to its host database. */
#include "connection/transaction.h"
#include "host/host_store.h"
#include "world/catalog.h"
#include "world/counters.h"
#include "world/settings.h"

sqecs_status sqe_host_transaction_begins(sqe_connection *connection)
{
    SQE_TRY(sqe_host_open(connection));
    SQE_TRY(sqe_host_refresh_same_file(connection));
    sqe_host_store *store = connection->store;
    if (store->is_snapshot)
        return SQE_REFUSE(connection->world, SQECS_INVALID,
                          "this database is a snapshot, which holds no live world: open another "
                          "database, and read this one with ecs_load");
    store->began_up_to_date = sqe_host_pager_is_unchanged(connection, &(sqe_store_versions){0});
    store->began_clean = !sqe_store_is_behind(connection);
    store->catalog_at_begin = connection->world->catalog->version;
    return SQECS_OK;
}

sqecs_status sqe_host_join_for_ddl(sqe_connection *connection, const char *created)
{
    if (connection->sandbox_of)
        return SQECS_OK;
    SQE_TRY(sqe_host_open(connection));
    connection->store->in_ddl = true;
    connection->store->created = created;
    sqecs_status status = sqe_transaction_join(connection);
    connection->store->in_ddl = false;
    connection->store->created = NULL;
    return status;
}

/* Whether the commit must write even if `sync` is off: either this transaction has written already,
 * or it dropped, renamed or altered a stored table, whose rows must not outlive their
 * declaration. */
static bool must_write(sqe_connection *connection)
{
    const sqe_host_store *store = connection->store;
    sqecs_world *world = connection->world;
    return store->written.token || (store->catalog_at_begin != world->catalog->version &&
                                    sqe_directory_is_outdated(world, &store->committed.directory));
}

sqecs_status sqe_host_write_back(sqe_connection *connection)
{
    sqe_host_store *store = connection->store;
    sqecs_world *world = connection->world;
    if (store->began_clean && sqe_journal_is_clean(&world->store, connection->transaction))
        store->committed.stamp = sqe_store_now(&world->store);
    bool redefined = store->catalog_at_begin != world->catalog->version;
    /* While a C callback is running, the world's state is incomplete, so `sync` does not apply. */
    bool wanted = store->sync_requested || (world->settings->sync && !world->deferring);
    if (must_write(connection) || (wanted && (redefined || sqe_store_is_behind(connection)))) {
        SQE_TRY(sqe_world_require_idle(world, "writing to the database"));
        sqecs_status status = sqe_store_write(connection);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "%s", "cannot write the world to ecs_store");
    }
    store->written_schema = store->seen.schema_version;
    if (store->checked && store->written_schema >= 0 && (redefined || store->wrote_directory))
        return sqe_host_read_schema_version(connection, &store->written_schema);
    return SQECS_OK;
}

static void adopt_written(sqe_host_store *store)
{
    sqe_store_state old = store->committed;
    store->committed = store->written;
    store->committed.directory = store->wrote_directory ? store->written.directory : old.directory;
    store->written.directory = store->wrote_directory ? old.directory : store->written.directory;
    store->seen.token = store->committed.token;
    store->has_table = true;
}

void sqe_host_transaction_ended(sqe_connection *connection, bool committed)
{
    sqe_host_store *store = connection->store;
    if (committed && store->written.token)
        adopt_written(store);
    /* Records the new version, so that this connection's own commit does not cause a refresh. */
    if (committed && store->began_up_to_date)
        sqe_host_read_pager(connection->db, &store->seen);
    if (committed)
        store->seen.schema_version = store->written_schema;
    else if (store->began_clean)
        store->committed.stamp = sqe_store_now(&connection->world->store);
    if (!committed && store->seen_uncommitted)
        store->checked = false;
    store->written.token = 0;
    store->seen_uncommitted = store->wrote_directory = store->sync_requested = false;
}

void sqe_host_close(sqe_connection *connection)
{
    sqe_host_store *store = connection->store;
    sqe_memory *memory = &connection->world->memory;
    if (!store)
        return;
    sqe_free(memory, store->committed.directory.items);
    sqe_free(memory, store->written.directory.items);
    sqlite3_free(store->heap_anchor);
    sqe_free(memory, store->scratch.bytes.items);
    sqe_free(memory, store->default_schedule.bytes.items);
    sqe_free(memory, store);
    connection->store = NULL;
}

sqecs_status sqe_host_request_sync(sqecs_world *world, void *connection)
{
    SQE_TRY(sqe_world_require_idle(world, "a sync"));
    ((sqe_connection *)connection)->store->sync_requested = true;
    return SQECS_OK;
}
