/* Reading a world from ecs_store. Any SQL can write that table, so everything in it is
 * validated. */
#include "connection/statements.h"
#include "history/reconcile.h"
#include "history/schedule_codec.h"
#include "host/host_store.h"
#include "world/counters.h"
#include "world/references.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct store_reading {
    sqe_connection *connection;
    sqlite3_stmt *rows;
    sqe_store_directory *directory;
    sqe_stored_tables tables;
    uint64_t row_count;
} store_reading;

static sqecs_status reader_of_column(sqe_connection *connection, sqlite3_stmt *statement,
                                     sqe_reader *reader)
{
    bool blob = sqlite3_column_type(statement, 1) == SQLITE_BLOB;
    const unsigned char *bytes = blob ? sqlite3_column_blob(statement, 1) : NULL;
    size_t size = bytes ? (size_t)sqlite3_column_bytes(statement, 1) : 0;
    *reader = (sqe_reader){.next = bytes, .left = size, .failed = !bytes};
    return blob && !bytes && sqlite3_errcode(connection->db) == SQLITE_NOMEM
               ? sqe_out_of_memory(&connection->world->error)
               : SQECS_OK;
}

static sqecs_status parse_store_header(sqe_connection *connection, sqlite3_stmt *statement,
                                       sqe_store_header *header)
{
    sqecs_world *world = connection->world;
    sqe_reader reader;
    SQE_TRY(reader_of_column(connection, statement, &reader));
    const unsigned char *magic = sqe_read_bytes(&reader, SQE_STORE_MAGIC_SIZE);
    bool ours = magic && memcmp(magic, SQE_STORE_MAGIC, SQE_STORE_MAGIC_SIZE) == 0 &&
                sqlite3_column_int64(statement, 0) == SQE_STORE_HEADER_ID;
    uint64_t version = sqe_read_varint(&reader, UINT32_MAX);
    if (ours && version > SQE_STORE_VERSION)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "it has format %" PRIu64 ", newer than this release's %d", version,
                          SQE_STORE_VERSION);
    header->token = sqe_read_fixed(&reader, sizeof header->token);
    header->rows = sqe_read_fixed(&reader, sizeof header->rows);
    if (!ours || reader.failed || reader.left || !version || !header->token)
        return SQE_REFUSE(world, SQECS_INVALID, "its first row is not a header");
    return SQECS_OK;
}

static const char store_rows_sql[] = "SELECT id, data FROM main.ecs_store ORDER BY id";

sqecs_status sqe_store_read_header(sqe_connection *connection, sqe_store_header *header)
{
    *header = (sqe_store_header){0};
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(connection, store_rows_sql, &statement));
    int code = sqlite3_step(statement);
    sqecs_status status = code == SQLITE_ROW ? parse_store_header(connection, statement, header)
                                             : sqe_sql_status(connection, code);
    sqe_statement_return(connection, statement);
    return status;
}

/* Steps to the next row, and fails unless it has this id. */
static sqecs_status step_to_id(store_reading *work, int64_t id, sqe_reader *reader)
{
    int code = sqlite3_step(work->rows);
    SQE_TRY(sqe_sql_status(work->connection, code));
    if (code != SQLITE_ROW || sqlite3_column_int64(work->rows, 0) != id)
        return SQE_REFUSE(work->connection->world, SQECS_INVALID, "row %" PRId64 " is missing", id);
    return reader_of_column(work->connection, work->rows, reader);
}

static int by_first_id(const void *a, const void *b)
{
    int64_t left = ((const sqe_stored_table_info *)a)->first_id;
    int64_t right = ((const sqe_stored_table_info *)b)->first_id;
    return (left > right) - (left < right);
}

static sqecs_status read_stored_page(store_reading *work, int64_t id)
{
    sqecs_world *world = work->connection->world;
    sqe_stored_table_info key = {.first_id = id - id % SQE_PAGE_LIMIT};
    const sqe_stored_table_info *info =
        bsearch(&key, work->tables.items, work->tables.count, sizeof key, by_first_id);
    if (!info)
        return SQE_REFUSE(world, SQECS_INVALID, "row %" PRId64 " belongs to no table", id);
    sqe_reader reader;
    SQE_TRY(reader_of_column(work->connection, work->rows, &reader));
    sqe_mask slots = sqe_read_mask(&reader);
    work->row_count += sqe_mask_count(&slots);
    sqecs_status status = sqe_read_rows(&reader, info->table, (uint32_t)(id - key.first_id), &slots,
                                        SQE_LIST_OF(info->fields));
    if (status == SQECS_OK)
        status = sqe_reader_finish(&reader, &world->error);
    return status == SQECS_OK
               ? status
               : SQE_EXPLAIN(world, status, "row %" PRId64 ", of %s", id, info->name);
}

static sqecs_status read_stored_pages(store_reading *work, uint64_t expected_rows)
{
    sqecs_world *world = work->connection->world;
    if (work->tables.count == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "its directory is empty");
    qsort(work->tables.items, work->tables.count, sizeof *work->tables.items, by_first_id);
    int code = SQLITE_ROW;
    for (int64_t previous = 0; (code = sqlite3_step(work->rows)) == SQLITE_ROW;) {
        int64_t id = sqlite3_column_int64(work->rows, 0);
        /* A corrupt b-tree can return the same rows almost without end. */
        if (id <= previous)
            return SQE_REFUSE(world, SQECS_INVALID, "row %" PRId64 " is out of order", id);
        SQE_TRY(read_stored_page(work, id));
        previous = id;
    }
    SQE_TRY(sqe_sql_status(work->connection, code));
    if (work->row_count == expected_rows)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID, "its pages hold %" PRIu64 " rows, not %" PRIu64,
                      work->row_count, expected_rows);
}

static sqecs_status read_stored_rows(store_reading *work, const sqe_store_header *header)
{
    sqecs_world *world = work->connection->world;
    sqe_reader reader;
    SQE_TRY(sqe_statement_borrow(work->connection, store_rows_sql, &work->rows));
    SQE_TRY(step_to_id(work, SQE_STORE_HEADER_ID, &reader));
    SQE_TRY(step_to_id(work, SQE_STORE_DIRECTORY_ID, &reader));
    SQE_TRY(sqe_directory_read(&reader, world, work->directory, &work->tables));
    SQE_TRY(step_to_id(work, SQE_STORE_SCHEDULE_ID, &reader));
    SQE_TRY(sqe_schedule_read_all(&reader, world));
    SQE_TRY(sqe_reader_finish(&reader, &world->error));
    return read_stored_pages(work, header->rows);
}

static sqecs_status read_new_world(sqe_connection *connection)
{
    const sqe_writer *schedule = &connection->store->default_schedule;
    sqe_reader reader = {.next = schedule->bytes.items, .left = schedule->bytes.count};
    SQE_TRY(sqe_counters_reset(connection->world));
    return sqe_schedule_read_all(&reader, connection->world);
}

static sqecs_status reset_stored_tables(sqecs_world *world)
{
    for (size_t place = 0; place < sqe_section_count(world); place++) {
        sqe_section section = sqe_section_at(world, place);
        for (sqe_role role = 0; role < SQE_ROLES; role++)
            if (sqe_stored_table(&section, role))
                SQE_TRY(sqe_section_reset(&section, role));
    }
    return SQECS_OK;
}

sqecs_status sqe_store_read(sqe_connection *connection, const sqe_store_header *header,
                            sqe_store_directory *directory)
{
    sqecs_world *world = connection->world;
    SQE_TRY(sqe_references_settle(world));
    sqe_baseline before;
    store_reading work = {.connection = connection, .directory = directory};
    sqecs_status status = sqe_baseline_capture(world, &before);
    if (status == SQECS_OK)
        status = reset_stored_tables(world);
    if (status == SQECS_OK)
        status = header->token ? read_stored_rows(&work, header) : read_new_world(connection);
    if (status == SQECS_OK)
        status = sqe_state_reconcile(world, &before);
    sqe_statement_return(connection, work.rows);
    for (size_t i = 0; i < work.tables.count; i++)
        sqe_free(&world->memory, work.tables.items[i].fields.items);
    sqe_free(&world->memory, work.tables.items);
    sqe_baseline_release(&before);
    return status;
}
