/* sqlite3_deserialize puts another database in the place of `main`, and tells nobody. The new file
 * may get the old one's address, and its data version starts again. */
#include "connection/connection.h"
#include "connection/statements.h"

/* Its size limit is the one setting of a memdb that can be read cheaply, and that a new one doesn't
 * inherit. We make the limit odd, which allows no page more, and so know the file again. */
static sqe_main_file identify_main_file(sqlite3 *db)
{
    sqe_main_file found = {.size_limit = -1};
    sqlite3_file_control(db, NULL, SQLITE_FCNTL_FILE_POINTER, (void *)&found.file);
    found.is_memdb =
        found.file && found.file->pMethods &&
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_SIZE_LIMIT, &found.size_limit) == SQLITE_OK;
    return found;
}

static void mark_main_file(sqlite3 *db, sqe_main_file *file)
{
    file->size_limit |= 1;
    if (file->is_memdb)
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_SIZE_LIMIT, &file->size_limit);
}

/* SQLite leaves every eponymous table that was in use pointing to the freed schema, and crashes
 * when it next prepares a statement on one. It makes the table anew for a module that is new. */
static int renew_eponymous_tables(sqe_connection *connection)
{
    sqlite3_create_module(connection->db, "pragma_table_list", NULL, NULL);
    sqlite3_create_module(connection->db, "pragma_function_list", NULL, NULL);
    int code = connection->sentinel_connected ? SQLITE_OK : sqe_sentinel_register(connection);
    return code == SQLITE_OK ? connection->extension->register_eponymous(connection) : code;
}

sqecs_status sqe_connection_follow_file(sqe_connection *connection)
{
    if (connection->joined)
        return SQECS_OK;
    const sqe_main_file *known = &connection->main_file;
    sqe_main_file found = identify_main_file(connection->db);
    if (found.file == known->file && found.size_limit == known->size_limit)
        return SQECS_OK;
    if (known->opening) {
        /* Two images can have one schema version, and SQLite would then prepare nothing again. */
        sqe_statements_forget(connection);
        connection->schema_epoch++;
        SQE_TRY(sqe_sql_status(connection, renew_eponymous_tables(connection)));
    }
    found.opening = known->opening + 1;
    mark_main_file(connection->db, &found);
    connection->main_file = found;
    return SQECS_OK;
}
