/* Detecting that sqlite3_deserialize has replaced the main database. SQLite sends no notification,
 * the new file object may get the old one's address, and its data version starts again.
 *
 * The new file is a memdb, whose size limit is the one setting that is cheap to read and is not
 * inherited. So we set the limit's lowest bit, which is too little to allow another page. If the
 * address or the limit differs at the next check, the file was replaced. */
#include "connection/connection.h"
#include "connection/statements.h"

/* Reads the main file's address and, if it is a memdb, its size limit. */
static sqe_main_file identify_main_file(sqlite3 *db)
{
    sqe_main_file found = {.size_limit = -1};
    sqlite3_file_control(db, NULL, SQLITE_FCNTL_FILE_POINTER, (void *)&found.file);
    found.is_memdb =
        found.file && found.file->pMethods &&
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_SIZE_LIMIT, &found.size_limit) == SQLITE_OK;
    return found;
}

static void label_main_file(sqlite3 *db, sqe_main_file *file)
{
    file->size_limit |= 1;
    if (file->is_memdb)
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_SIZE_LIMIT, &file->size_limit);
}

/* After sqlite3_deserialize, every eponymous table that was in use points to the freed schema, and
 * SQLite crashes when it next prepares a statement on one. Registering the module again makes
 * SQLite create a new table. */
static int reregister_eponymous_tables(sqe_connection *connection)
{
    sqlite3_create_module(connection->db, "pragma_table_list", NULL, NULL);
    sqlite3_create_module(connection->db, "pragma_function_list", NULL, NULL);
    int code = connection->sentinel_connected ? SQLITE_OK : sqe_sentinel_register(connection);
    return code == SQLITE_OK ? connection->extension->register_eponymous(connection) : code;
}

sqecs_status sqe_connection_detect_reopen(sqe_connection *connection)
{
    if (connection->joined)
        return SQECS_OK;
    const sqe_main_file *known = &connection->main_file;
    sqe_main_file found = identify_main_file(connection->db);
    if (found.file == known->file && found.size_limit == known->size_limit)
        return SQECS_OK;
    if (known->open_count) {
        /* The old and new databases may have the same schema version, in which case SQLite would
         * not prepare the cached statements again. */
        sqe_statement_cache_clear(connection);
        connection->schema_epoch++;
        SQE_TRY(sqe_sql_status(connection, reregister_eponymous_tables(connection)));
    }
    found.open_count = known->open_count + 1;
    label_main_file(connection->db, &found);
    connection->main_file = found;
    return SQECS_OK;
}
