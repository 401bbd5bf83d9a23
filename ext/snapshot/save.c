/* Saving a snapshot atomically. It is written to a temporary file that is then renamed, so that
 * whatever happens, the path holds either the old file or the complete new one. */
#include "base/process.h"
#include "base/text.h"
#include "history/view.h"
#include "snapshot/files.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"
#include "views/views.h"

/* The suffixes of a database's files: first the database itself, then SQLite's auxiliary files. */
static const char *const database_suffixes[] = {"", "-journal", "-wal", "-shm"};

enum {
    DATABASE_FILES = SQE_COUNT_OF(database_suffixes),
    /* How much of the file's name the temporary file keeps, so that with its suffix it still fits
     * the file system's limit. */
    TEMPORARY_PREFIX_BYTES = 100
};

typedef struct database_files {
    char *paths[DATABASE_FILES];
    sqe_file_metadata metadata[DATABASE_FILES];
} database_files;

/* Finds the paths and metadata of a database's files. Call free_database_files even on failure. */
static sqecs_status list_database_files(sqe_error *error, const char *path, database_files *files)
{
    for (size_t i = 0; i < DATABASE_FILES; i++) {
        files->paths[i] = sqlite3_mprintf("%s%s", path, database_suffixes[i]);
        if (!files->paths[i])
            return sqe_out_of_memory(error);
        files->metadata[i] = sqe_file_stat(files->paths[i]);
    }
    return SQECS_OK;
}

static void free_database_files(database_files *files)
{
    for (size_t i = 0; i < DATABASE_FILES; i++)
        sqlite3_free(files->paths[i]);
}

static bool share_a_file(const database_files *a, const database_files *b)
{
    for (size_t i = 0; i < DATABASE_FILES; i++)
        for (size_t j = 0; j < DATABASE_FILES; j++)
            if (strcmp(a->paths[i], b->paths[j]) == 0 ||
                (a->metadata[i].inode && a->metadata[i].inode == b->metadata[j].inode &&
                 a->metadata[i].device == b->metadata[j].device))
                return true;
    return false;
}

static sqecs_status require_not_open(sqe_error *error, sqlite3 *db, const database_files *target)
{
    const char *schema = NULL;
    for (int i = 0; (schema = sqlite3_db_name(db, i)); i++) {
        const char *path = sqlite3_db_filename(db, schema);
        if (!path || !*path)
            continue;
        database_files open_files = {0};
        sqecs_status status = list_database_files(error, path, &open_files);
        bool shared = status == SQECS_OK && share_a_file(target, &open_files);
        free_database_files(&open_files);
        SQE_TRY(status);
        if (shared)
            return SQE_FAIL(error, SQECS_BUSY, "it is open on this connection as %s: %s", schema,
                            i == 0 ? "choose another file, or call ecs_sync to write this one"
                                   : "DETACH it first");
    }
    return SQECS_OK;
}

/* Whether a failure to read the old file says only that it is damaged, or no database at all. */
static bool is_corrupt_or_not_database(const sqe_private *file)
{
    int code = sqlite3_errcode(file->db);
    return code == SQLITE_NOTADB || code == SQLITE_CORRUPT;
}

/* Refuses to replace a database that is not a snapshot. A save on another thread cannot ask the
 * connection which files it has open, and this check still protects the host database. */
static sqecs_status require_no_other_database(sqe_error *error, const database_files *target)
{
    if (!target->metadata[0].exists)
        return SQECS_OK;
    int64_t application = 0;
    int64_t pages = 0;
    sqe_private old = {.error = error, .steps_left = UINT64_MAX};
    sqecs_status status = sqe_private_open(&old, target->paths[0], SQLITE_OPEN_READONLY);
    if (status == SQECS_OK)
        status = sqe_private_integer(&old, &application, "PRAGMA application_id");
    if (status == SQECS_OK && application != SQE_SNAPSHOT_APPLICATION_ID)
        status = sqe_private_integer(&old, &pages, "PRAGMA page_count");
    if (status != SQECS_OK && is_corrupt_or_not_database(&old))
        status = SQECS_OK;
    sqe_private_close(&old);
    if (status != SQECS_OK || pages == 0)
        return status;
    return SQE_FAIL(error, SQECS_BUSY,
                    "it is a database that is no snapshot, and may be open on the connection");
}

/* Has SQLite apply the old file's rollback journal or write-ahead log to it. Fails with SQECS_BUSY
 * while another connection is using them. */
static sqecs_status recover_old_file(sqe_error *error, const char *path)
{
    sqe_private old = {.error = error, .steps_left = UINT64_MAX};
    sqecs_status status = sqe_private_open(&old, path, SQLITE_OPEN_READWRITE);
    if (status == SQECS_OK)
        status = sqe_private_execute(&old, "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; COMMIT");
    if (status != SQECS_OK && is_corrupt_or_not_database(&old))
        status = SQECS_OK;
    sqe_private_close(&old);
    return status == SQECS_BUSY ? SQE_FAIL(error, status, "another connection is using it")
                                : status;
}

static int delete_file(const char *path)
{
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    int code = files->xDelete(files, path, 1);
    return code == SQLITE_IOERR_DELETE_NOENT ? SQLITE_OK : code;
}

/* Removes the old file's rollback journal and write-ahead log, which SQLite would otherwise apply
 * to the new file. */
static sqecs_status remove_auxiliary_files(sqe_error *error, const database_files *target)
{
    bool any = false;
    for (size_t i = 1; i < DATABASE_FILES; i++)
        any |= sqe_file_stat(target->paths[i]).exists;
    if (any && target->metadata[0].exists)
        SQE_TRY(recover_old_file(error, target->paths[0]));
    for (size_t i = 1; any && i < DATABASE_FILES; i++)
        if (sqe_file_stat(target->paths[i]).exists && delete_file(target->paths[i]) != SQLITE_OK)
            return SQE_FAIL(error, SQECS_IO, "its old %s file cannot be removed",
                            database_suffixes[i]);
    return SQECS_OK;
}

static sqecs_status write_temporary_file(sqe_error *error, sqe_connection *host,
                                         const sqecs_view *view, const char *temporary,
                                         const char *target)
{
    sqe_private file = {.error = error, .host = host, .steps_left = UINT64_MAX};
    sqecs_status status =
        sqe_private_open(&file, temporary, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (status == SQECS_IO)
        status = SQE_FAIL(error, status, "its folder does not exist, or cannot be written");
    if (status == SQECS_OK) {
        sqe_file_copy_permissions(temporary, target);
        status = sqe_snapshot_write(&file, view);
    }
    sqe_private_close(&file);
    return status;
}

/* Returns a unique temporary path in the same folder as `path`. Forked processes draw the same
 * random number, so the process id is mixed in. */
static char *temporary_path_for(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    size_t kept =
        (size_t)(name - path) + sqe_utf8_prefix(name, strlen(name), TEMPORARY_PREFIX_BYTES);
    sqlite3_uint64 unique = 0;
    sqlite3_randomness(sizeof unique, &unique);
    return sqlite3_mprintf("%.*s.%016llx.tmp", (int)kept, path, unique ^ sqe_process_id());
}

static sqecs_status replace_by_snapshot(sqe_error *error, sqe_connection *host,
                                        const sqecs_view *view, const database_files *target)
{
    const char *path = target->paths[0];
    if (target->metadata[0].exists && !target->metadata[0].regular)
        return SQE_FAIL(error, SQECS_IO, "it is a folder or a device, where a file is needed");
    SQE_TRY(host ? require_not_open(error, host->db, target)
                 : require_no_other_database(error, target));

    char *temporary = temporary_path_for(path);
    if (!temporary)
        return sqe_out_of_memory(error);
    sqecs_status status = write_temporary_file(error, host, view, temporary, path);
    if (status == SQECS_OK)
        status = remove_auxiliary_files(error, target);
    if (status == SQECS_OK)
        status = sqe_file_replace(error, path, temporary);
    if (status != SQECS_OK)
        (void)delete_file(temporary);
    sqlite3_free(temporary);
    return status;
}

sqecs_status sqe_snapshot_save(sqe_error *error, sqe_connection *host, const sqecs_view *view,
                               const char *path)
{
    char *full = NULL;
    database_files target = {0};
    sqecs_status status = sqe_path_resolve(error, path, &full);
    if (status == SQECS_OK)
        status = list_database_files(error, full, &target);
    if (status == SQECS_OK)
        status = replace_by_snapshot(error, host, view, &target);
    free_database_files(&target);
    sqlite3_free(full);
    if (status == SQECS_OK)
        return status;
    return SQE_FAIL(error, status, "cannot save to '%.600s': %s", path ? path : "", error->message);
}

/* Requires an idle world, because a state saved halfway through a tick could not be resumed. */
sqecs_status sqe_snapshot_save_world(sqe_connection *connection, const char *path, size_t *entities)
{
    sqecs_world *world = connection->world;
    sqecs_view *view = NULL;
    SQE_TRY(sqe_world_require_idle(world, "a save"));
    SQE_TRY(sqe_views_refresh(connection));
    SQE_TRY(sqe_view_capture(world, &view));
    sqecs_status status = sqe_snapshot_save(&world->error, connection, view, path);
    if (status == SQECS_OK && entities)
        *entities = sqe_version_count(sqe_view_entities(view));
    sqe_view_release(view);
    return status;
}
