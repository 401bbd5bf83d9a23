/* Writing the world's changes to ecs_store. Each write covers everything since the last committed
 * state, so it can be repeated within one transaction. */
#include "connection/statements.h"
#include "history/schedule_codec.h"
#include "host/host_store.h"
#include "schedule/schedule.h"
#include "sqlite/optional.h"
#include "world/catalog.h"
#include "world/index.h"
#include "world/references.h"

#include <limits.h>

enum {
    /* Until a write reaches this size, only the chunks of a row that differ are overwritten, so
     * that SQLite need not write its unchanged pages. */
    LARGE_WRITE_BYTES = 1 << 17,
    COMPARED_BYTES = 2048,
    HEAP_ANCHOR_BYTES = 2048 /* more than a chunk of SQLite's journal */
};

typedef struct store_writing {
    sqe_connection *connection;
    sqe_writer *bytes; /* the encoding of the row being written */
    sqe_optional_calls sqlite;
    sqlite3_blob *blob;
    uint64_t bytes_written;
} store_writing;

static bool schedule_changed(const sqecs_world *world, uint64_t since)
{
    return world->schedule->systems.stamp >= since || world->schedule->phases.stamp >= since;
}

bool sqe_store_is_behind(sqe_connection *connection)
{
    sqecs_world *world = connection->world;
    uint64_t since = connection->store->committed.stamp;
    for (size_t place = 0; place < sqe_section_count(world); place++) {
        sqe_section section = sqe_section_at(world, place);
        for (sqe_role role = 0; role < SQE_ROLES; role++)
            if (section.tables[role] && section.tables[role]->stamp >= since &&
                sqe_stored_table(&section, role))
                return true;
    }
    return schedule_changed(world, since);
}

static sqecs_status step_and_return(sqe_connection *connection, sqlite3_stmt *statement, int code)
{
    sqecs_status status =
        sqe_sql_status(connection, code == SQLITE_OK ? sqe_statement_finish(statement) : code);
    sqe_statement_return(connection, statement);
    return status;
}

static sqecs_status delete_ids(sqe_connection *connection, int64_t first, int64_t last)
{
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(
        connection, "DELETE FROM main.ecs_store WHERE id BETWEEN ?1 AND ?2", &statement));
    sqlite3_bind_int64(statement, 1, first);
    return step_and_return(connection, statement, sqlite3_bind_int64(statement, 2, last));
}

/* Points `work->blob` at the row with this id, or sets it to NULL if there is no such row. */
static sqecs_status open_stored_blob(store_writing *work, int64_t id)
{
    sqlite3 *db = work->connection->db;
    int code = work->blob
                   ? work->sqlite.blob_reopen(work->blob, id)
                   : work->sqlite.blob_open(db, "main", "ecs_store", "data", id, 1, &work->blob);
    sqecs_status status = code == SQLITE_ERROR || code == SQLITE_ABORT
                              ? SQECS_OK
                              : sqe_sql_status(work->connection, code);
    if (code != SQLITE_OK) {
        work->sqlite.blob_close(work->blob);
        work->blob = NULL;
    }
    return status;
}

static int overwrite_blob(const store_writing *work, const unsigned char *bytes, int size)
{
    if (work->bytes_written >= LARGE_WRITE_BYTES)
        return work->sqlite.blob_write(work->blob, bytes, size, 0);
    int code = SQLITE_OK;
    for (int offset = 0; code == SQLITE_OK && offset < size; offset += COMPARED_BYTES) {
        unsigned char stored[COMPARED_BYTES];
        int length = SQE_MIN(size - offset, COMPARED_BYTES);
        code = work->sqlite.blob_read(work->blob, stored, length, offset);
        if (code == SQLITE_OK && memcmp(stored, bytes + offset, (size_t)length) != 0)
            code = work->sqlite.blob_write(work->blob, bytes + offset, length, offset);
    }
    return code;
}

/* Stores `work->bytes` as the row with this id. A row that keeps its size is overwritten through a
 * blob handle, which, unlike a statement, does not disturb the application's changes() and
 * total_changes(). */
static sqecs_status put_stored_row(store_writing *work, int64_t id)
{
    sqe_connection *connection = work->connection;
    const unsigned char *bytes = work->bytes->bytes.items;
    size_t size = work->bytes->bytes.count;
    work->bytes->bytes.count = 0;
    if (work->bytes->failed)
        return SQECS_NOMEM;
    work->bytes_written += size;
    if (work->sqlite.blob_open && size <= INT_MAX) {
        SQE_TRY(open_stored_blob(work, id));
        if (work->blob && work->sqlite.blob_bytes(work->blob) == (int)size)
            return sqe_sql_status(connection, overwrite_blob(work, bytes, (int)size));
    }
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(connection,
                                 "INSERT INTO main.ecs_store(id, data) VALUES (?1, ?2) "
                                 "ON CONFLICT (id) DO UPDATE SET data = ?2",
                                 &statement));
    sqlite3_bind_int64(statement, 1, id);
    return step_and_return(connection, statement,
                           sqlite3_bind_blob64(statement, 2, bytes, size, SQLITE_STATIC));
}

static sqecs_status delete_missing_pages(sqe_connection *connection, const sqe_table *table,
                                         int64_t first_id)
{
    for (uint32_t gap = 0, page = 0; gap < SQE_PAGE_LIMIT; gap = page + 1) {
        page = sqe_table_next_page(table, gap);
        if (page > gap)
            SQE_TRY(delete_ids(connection, first_id + gap, first_id + page - 1));
    }
    return SQECS_OK;
}

static sqecs_status write_changed_pages(store_writing *work, const sqe_table *table,
                                        int64_t first_id, uint64_t since)
{
    if (table->pruned_stamp >= since)
        SQE_TRY(delete_missing_pages(work->connection, table, first_id));
    SQE_EACH_CHANGED_PAGE (number, table, since) {
        const sqe_page *page = sqe_table_page(table, number);
        if (!page || sqe_page_count(page) == 0) {
            SQE_TRY(delete_ids(work->connection, first_id + number, first_id + number));
            continue;
        }
        sqe_write_mask(work->bytes, sqe_page_slots(page));
        sqe_write_rows(work->bytes, page, table->row_size, sqe_page_slots(page),
                       sqe_fields_of(table->layout));
        SQE_TRY(put_stored_row(work, first_id + number));
    }
    return SQECS_OK;
}

static sqecs_status write_sections(store_writing *work, const sqe_store_directory *directory,
                                   uint64_t *rows)
{
    sqecs_world *world = work->connection->world;
    const sqe_store_state *old = &work->connection->store->committed;
    for (size_t place = 0; place < directory->count; place++) {
        sqe_section section = sqe_section_at(world, place);
        uint64_t since = sqe_directory_entry(&old->directory, &section).number ? old->stamp : 1;
        for (sqe_role role = 0; role < SQE_ROLES; role++) {
            const sqe_table *table = sqe_stored_table(&section, role);
            if (!table)
                continue;
            *rows += table->count;
            SQE_TRY(write_changed_pages(
                work, table, sqe_store_page_id(directory->items[place].number, role, 0), since));
        }
    }
    return SQECS_OK;
}

/* Deletes all stored pages except those of the sections that are in the committed directory and
 * still exist. */
static sqecs_status delete_orphaned_pages(sqe_connection *connection)
{
    const sqe_store_directory *old = &connection->store->committed.directory;
    bool kept[SQE_STORE_NUMBERS] = {0};
    for (size_t place = 0; place < old->count; place++) {
        sqe_section section = sqe_section_at(connection->world, place);
        kept[sqe_directory_entry(old, &section).number] = true;
    }
    int64_t first = SQE_STORE_SCHEDULE_ID + 1;
    for (uint32_t number = 1; number < SQE_STORE_NUMBERS; number++) {
        if (!kept[number])
            continue;
        if (first < sqe_store_page_id(number, 0, 0))
            SQE_TRY(delete_ids(connection, first, sqe_store_page_id(number, 0, 0) - 1));
        first = sqe_store_page_id(number + 1, 0, 0);
    }
    return delete_ids(connection, first, INT64_MAX);
}

static sqecs_status write_directory(store_writing *work)
{
    sqe_connection *connection = work->connection;
    sqe_host_store *store = connection->store;
    store->wrote_directory = true;
    SQE_TRY(sqe_directory_make(connection->world, &store->committed.directory,
                               &store->written.directory));
    SQE_TRY(delete_orphaned_pages(connection));
    sqe_directory_write(work->bytes, connection->world, &store->written.directory);
    return put_stored_row(work, SQE_STORE_DIRECTORY_ID);
}

static sqecs_status write_header(store_writing *work, uint64_t rows)
{
    sqe_store_state *written = &work->connection->store->written;
    /* Every write in a transaction uses the same token, since ROLLBACK TO may restore any of
     * them. */
    while (!written->token)
        sqlite3_randomness(sizeof written->token, &written->token);
    sqe_write_bytes(work->bytes, SQE_STORE_MAGIC, SQE_STORE_MAGIC_SIZE);
    sqe_write_varint(work->bytes, SQE_STORE_VERSION);
    sqe_write_fixed(work->bytes, written->token, sizeof written->token);
    sqe_write_fixed(work->bytes, rows, sizeof rows);
    return put_stored_row(work, SQE_STORE_HEADER_ID);
}

static sqecs_status write_changes(store_writing *work)
{
    sqecs_world *world = work->connection->world;
    sqe_host_store *store = work->connection->store;
    const sqe_store_state *old = &store->committed;
    if (!old->token || store->wrote_directory || old->catalog_version != world->catalog->version)
        SQE_TRY(write_directory(work));
    if (!old->token || schedule_changed(world, old->stamp)) {
        sqe_schedule_write_all(work->bytes, world);
        SQE_TRY(put_stored_row(work, SQE_STORE_SCHEDULE_ID));
    }
    uint64_t rows = 0;
    SQE_TRY(write_sections(
        work, store->wrote_directory ? &store->written.directory : &old->directory, &rows));
    return write_header(work, rows);
}

static sqecs_status require_no_write_conflict(sqe_connection *connection)
{
    sqe_host_store *store = connection->store;
    if (!store->committed.token) {
        SQE_TRY(sqe_execute(&connection->world->error, connection->db,
                            "CREATE TABLE IF NOT EXISTS main." SQE_STORE_TABLE));
    }
    sqe_store_header header;
    SQE_TRY(sqe_store_read_header(connection, &header));
    if (header.token == store->committed.token ||
        (header.token && header.token == store->written.token))
        return SQECS_OK;
    return SQE_REFUSE(connection->world, SQECS_FAILED,
                      "the database holds a newer world than this connection's changes started "
                      "from: keep them with ecs_save, or give them up with ecs_reload");
}

/* An in-memory database keeps its rollback journal in small chunks, which the commit frees. They
 * lie at the end of the heap, so malloc would return them to the system and fault them in again at
 * each commit, which costs more than the write itself. A block allocated after them prevents
 * that. */
static void anchor_heap(sqe_host_store *store)
{
    void *anchor = sqlite3_malloc(HEAP_ANCHOR_BYTES);
    sqlite3_free(store->heap_anchor);
    store->heap_anchor = anchor;
}

sqecs_status sqe_store_write(sqe_connection *connection)
{
    sqecs_world *world = connection->world;
    sqe_host_store *store = connection->store;
    SQE_TRY(require_no_write_conflict(connection));
    SQE_TRY(sqe_references_repair(world));
    store->scratch.bytes.count = 0;
    store->scratch.failed = false;
    store_writing work = {connection, &store->scratch, sqe_sqlite_optional(), NULL, 0};
    sqecs_status status = write_changes(&work);
    int code = work.blob ? work.sqlite.blob_close(work.blob) : SQLITE_OK;
    if (work.bytes_written >= LARGE_WRITE_BYTES)
        anchor_heap(store);
    store->written.stamp = sqe_store_now(&world->store);
    store->written.catalog_version = world->catalog->version;
    return status == SQECS_OK ? sqe_sql_status(connection, code) : status;
}
