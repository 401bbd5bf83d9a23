/* Detecting that the host database has changed, and updating the world from it.
 *
 * Suppose another connection commits. The next refresh finds that the pager's data version differs
 * from the one that it last saw. If the schema version differs too, it updates the catalog from
 * sqlite_schema. If the header of ecs_store has a new token, it reads the stored state, unless the
 * world has unwritten changes. */
#include "connection/statements.h"
#include "history/schedule_codec.h"
#include "host/host_store.h"
#include "snapshot/format.h"
#include "world/catalog.h"
#include "world/host.h"
#include "world/observers.h"
#include "world/running.h"

static const char schema_version_sql[] = "PRAGMA main.schema_version";

sqecs_status sqe_host_open(sqe_connection *connection)
{
    if (connection->store)
        return SQECS_OK;
    sqecs_world *world = connection->world;
    sqe_host_store *store = sqe_alloc_zeroed(&world->memory, 1, sizeof *store);
    if (!store)
        return SQECS_NOMEM;
    connection->store = store;
    store->scratch.memory = store->default_schedule.memory = &world->memory;
    store->committed.stamp = sqe_store_now(&world->store);
    store->committed.catalog_version = world->catalog->version;
    sqe_schedule_write_all(&store->default_schedule, world);
    if (!store->default_schedule.failed)
        return SQECS_OK;
    sqe_host_close(connection);
    return SQECS_NOMEM;
}

void sqe_host_read_pager(sqlite3 *db, sqe_store_versions *versions)
{
    sqlite3_file_control(db, NULL, SQLITE_FCNTL_DATA_VERSION, &versions->pager_version);
}

/* Reads a pragma's value and leaves the statement running, which keeps a read transaction open
 * until the caller returns the statement to the cache. */
static sqecs_status begin_pragma(sqe_connection *connection, const char *sql,
                                 sqlite3_stmt **statement, int64_t *value)
{
    SQE_TRY(sqe_statement_borrow(connection, sql, statement));
    int code = sqlite3_step(*statement);
    *value = sqlite3_column_int64(*statement, 0);
    return sqe_sql_status(connection, code);
}

static sqecs_status read_pragma(sqe_connection *connection, const char *sql, int64_t *value)
{
    sqlite3_stmt *statement = NULL;
    sqecs_status status = begin_pragma(connection, sql, &statement, value);
    sqe_statement_return(connection, statement);
    return status;
}

sqecs_status sqe_host_read_schema_version(sqe_connection *connection, int64_t *version)
{
    return read_pragma(connection, schema_version_sql, version);
}

bool sqe_host_pager_is_unchanged(const sqe_connection *connection, sqe_store_versions *versions)
{
    const sqe_host_store *store = connection->store;
    sqe_host_read_pager(connection->db, versions);
    return store->checked && store->open_count == connection->main_file.open_count &&
           versions->pager_version == store->seen.pager_version;
}

/* Finds out whether the database is a snapshot and whether it has ecs_store. That table must be
 * exactly as the extension creates it, since a SQL view, generated column or trigger would run SQL
 * from the file. */
static sqecs_status inspect_host_schema(sqe_connection *connection)
{
    static const char sql[] = "SELECT 1 FROM main.sqlite_schema WHERE type IN ('table', 'view') "
                              "AND name = 'ecs_store' COLLATE NOCASE AND sql IS NOT ?1";
    sqe_host_store *store = connection->store;
    int64_t application = 0;
    bool name_is_taken = false;
    bool triggered = false;
    SQE_TRY(read_pragma(connection, "PRAGMA main.application_id", &application));
    store->is_snapshot = application == SQE_SNAPSHOT_APPLICATION_ID;
    SQE_TRY(
        sqe_statement_has_row(connection, sql, "CREATE TABLE " SQE_STORE_TABLE, &name_is_taken));
    if (name_is_taken)
        return SQE_REFUSE(connection->world, SQECS_INVALID,
                          "the name is reserved, and something else has it");
    SQE_TRY(sqe_statement_has_row(
        connection,
        "SELECT 1 FROM main.sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE",
        "ecs_store", &triggered));
    if (triggered)
        return SQE_REFUSE(connection->world, SQECS_INVALID, "it has a trigger: drop that");
    return sqe_statement_has_row(connection, sql, "", &store->has_table);
}

typedef struct refresh_work {
    sqe_connection *connection;
    sqe_store_header header;
    bool catalog, state; /* whether to read the catalog, and whether to read the state */
    sqe_catalog_refresh catalog_refresh;
    sqe_store_directory directory;
    uint64_t stamp; /* the stamp after reading, before observers changed anything */
} refresh_work;

static sqecs_status read_catalog_and_state(sqecs_world *world, refresh_work *work)
{
    if (work->catalog)
        SQE_TRY(sqe_host_refresh_catalog(work->connection, &work->catalog_refresh));
    work->state |= work->catalog_refresh.must_read_state;
    if (work->state)
        SQE_TRY(sqe_store_read(work->connection, &work->header, &work->directory));
    work->stamp = sqe_store_now(&world->store);
    return SQECS_OK;
}

static sqecs_status read_with_memory_limit(sqecs_world *world, void *argument)
{
    refresh_work *work = argument;
    int64_t pages = 0;
    int64_t page_size = 0;
    SQE_TRY(read_pragma(work->connection, "PRAGMA main.page_count", &pages));
    SQE_TRY(read_pragma(work->connection, "PRAGMA main.page_size", &page_size));
    sqe_memory *memory = &world->memory;
    sqe_memory_set_ceiling(memory,
                           memory->bytes + sqe_memory_for_file((uint64_t)(pages * page_size)));
    return sqe_memory_lift_ceiling(memory, read_catalog_and_state(world, work));
}

/* Whether the directory has every section that is saved, so that it need not be written again. */
static bool lists_every_section(sqecs_world *world, const sqe_store_directory *directory)
{
    for (size_t place = 0; place < sqe_section_count(world); place++) {
        sqe_section section = sqe_section_at(world, place);
        if ((sqe_stored_table(&section, SQE_ROLE_ROWS) ||
             sqe_stored_table(&section, SQE_ROLE_PAGES)) &&
            !sqe_directory_entry(directory, &section).number)
            return false;
    }
    return true;
}

/* Reads the catalog or the state, and notifies the observers. Changes that they make must not join
 * a transaction, because this may be running inside the coordinator's xBegin. */
static sqecs_status apply_refresh(refresh_work *work, bool was_behind)
{
    sqecs_world *world = work->connection->world;
    sqe_store_state *committed = &work->connection->store->committed;
    sqe_world_set_must_join(world, false);
    sqecs_status status = sqe_run_then_notify(world, read_with_memory_limit, work);
    sqe_world_set_must_join(world, true);
    if (status == SQECS_OK && work->state) {
        sqe_store_directory old = committed->directory;
        committed->directory = work->directory;
        committed->token = work->header.token;
        committed->catalog_version =
            lists_every_section(world, &committed->directory) ? world->catalog->version : 0;
        work->directory = old;
    }
    if (status == SQECS_OK && (work->state || !was_behind))
        committed->stamp = work->stamp;
    else if (!was_behind) /* the rollback stamped pages, but left their contents unchanged */
        committed->stamp = sqe_store_now(&world->store);
    sqe_free(&world->memory, work->directory.items);
    return status;
}

/* Decides what must be read, and reads it. Unwritten changes are discarded only for something that
 * this connection did, such as restoring a backup. After another connection's commit they are kept,
 * but can no longer be written. */
static sqecs_status refresh_from_database(sqe_connection *connection, sqe_store_versions *versions,
                                          bool reload)
{
    sqe_host_store *store = connection->store;
    bool same_file = store->open_count == connection->main_file.open_count;
    bool new_schema =
        !store->checked || !same_file || versions->schema_version != store->seen.schema_version;
    refresh_work work = {.connection = connection};
    SQE_TRY(read_pragma(connection, "PRAGMA main.data_version", &versions->foreign_version));
    if (new_schema)
        SQE_TRY(inspect_host_schema(connection));
    if (store->has_table)
        SQE_TRY(sqe_store_read_header(connection, &work.header));

    bool behind = sqe_store_is_behind(connection);
    bool foreign = same_file && versions->foreign_version != store->seen.foreign_version;
    bool unread = work.header.token != store->committed.token &&
                  (!same_file || work.header.token != store->seen.token);
    versions->token = work.header.token;
    work.state = reload || (unread && !(behind && foreign));
    work.catalog_refresh.rows = reload || (!same_file && store->open_count) ? SQE_ROWS_DISCARDED
                                : work.state || !behind                     ? SQE_ROWS_STORED
                                : foreign                                   ? SQE_ROWS_IN_CONFLICT
                                                                            : SQE_ROWS_UNWRITTEN;
    work.catalog = new_schema && (!store->in_ddl || store->created);
    if (new_schema && !work.catalog)
        versions->schema_version = -1;
    return work.catalog || work.state ? apply_refresh(&work, behind) : SQECS_OK;
}

static sqecs_status check_host_database(sqe_connection *connection, bool reload)
{
    sqe_host_store *store = connection->store;
    sqe_store_versions versions = {0};
    sqlite3_stmt *reading = NULL;
    store->refreshing = true;
    sqecs_status status =
        begin_pragma(connection, schema_version_sql, &reading, &versions.schema_version);
    if (status == SQECS_OK && (!sqe_host_pager_is_unchanged(connection, &versions) || reload)) {
        status = refresh_from_database(connection, &versions, reload);
        if (status == SQECS_OK) {
            store->seen = versions;
            store->open_count = connection->main_file.open_count;
        } else {
            status = SQE_EXPLAIN(connection->world, status, "%s",
                                 "cannot read the world that the database holds in ecs_store");
        }
        store->checked = status == SQECS_OK;
        store->seen_uncommitted = sqlite3_txn_state(connection->db, "main") == SQLITE_TXN_WRITE;
    }
    sqe_statement_return(connection, reading);
    store->refreshing = false;
    return status;
}

static bool world_is_in_use(const sqe_connection *connection)
{
    const sqecs_world *world = connection->world;
    return connection->joined || sqe_journal_is_open(&world->store) || world->deferring ||
           world->running->name || (connection->store && connection->store->refreshing);
}

/* Whether the pager's data version is up to date. The pager learns of another connection's commit
 * only when a transaction starts, so outside one this holds only for a database that nobody can
 * share: one that has no file name and is not a memdb. */
static bool pager_is_current(const sqe_connection *connection, int transaction)
{
    if (transaction != SQLITE_TXN_NONE)
        return true;
    const char *path = sqlite3_db_filename(connection->db, "main");
    return (!path || !*path) && !connection->main_file.is_memdb;
}

sqecs_status sqe_host_refresh_same_file(sqe_connection *connection)
{
    if (world_is_in_use(connection))
        return SQECS_OK;
    SQE_TRY(sqe_host_open(connection));
    sqe_host_store *store = connection->store;
    store->diverged = false;
    int transaction = sqlite3_txn_state(connection->db, "main");
    if (store->seen_uncommitted && transaction != SQLITE_TXN_WRITE)
        store->checked = false;
    sqe_store_versions versions = {0};
    if (pager_is_current(connection, transaction) &&
        sqe_host_pager_is_unchanged(connection, &versions))
        return SQECS_OK;
    return check_host_database(connection, false);
}

sqecs_status sqe_host_refresh(sqe_connection *connection)
{
    if (world_is_in_use(connection))
        return SQECS_OK;
    SQE_TRY(sqe_connection_detect_reopen(connection));
    return sqe_host_refresh_same_file(connection);
}

sqecs_status sqe_host_refresh_unless_diverged(sqe_connection *connection)
{
    sqecs_status status = sqe_host_refresh(connection);
    return connection->store && connection->store->diverged ? SQECS_OK : status;
}

int sqe_host_report(sqe_connection *connection, char **message, sqecs_status status)
{
    int code = sqe_report(connection->world, message, status);
    bool outdated = (connection->world->error.host_code & 0xff) == SQLITE_SCHEMA;
    return code != SQLITE_OK && outdated ? SQLITE_SCHEMA : code;
}

sqecs_status sqe_host_reload(sqe_connection *connection)
{
    if (world_is_in_use(connection))
        return SQE_REFUSE(connection->world, SQECS_BUSY,
                          "not possible in a transaction that has changed the world");
    SQE_TRY(sqe_connection_detect_reopen(connection));
    SQE_TRY(sqe_host_open(connection));
    return check_host_database(connection, true);
}
