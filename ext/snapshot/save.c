/* Putting a snapshot in a file's place: whatever happens, the file is the old one or the new. */
#include "base/process.h"
#include "base/text.h"
#include "history/view.h"
#include "snapshot/files.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"

/* A database is the first of these files, and SQLite keeps the others beside it. */
static const char *const database_suffixes[] = {"", "-journal", "-wal", "-shm"};

enum {
    DATABASE_FILES = SQE_COUNT_OF(database_suffixes),
    /* Of a file's name, which with the draft's ending must still fit the file system's limit. */
    DRAFT_PREFIX_BYTES = 100
};

typedef struct database_files {
    char *paths[DATABASE_FILES];
    sqe_file_facts facts[DATABASE_FILES];
} database_files;

/* Free them also on failure. */
static sqecs_status list_database_files(sqe_error *error, const char *path, database_files *files)
{
    for (size_t i = 0; i < DATABASE_FILES; i++) {
        files->paths[i] = sqlite3_mprintf("%s%s", path, database_suffixes[i]);
        if (!files->paths[i])
            return sqe_out_of_memory(error);
        files->facts[i] = sqe_file_examine(files->paths[i]);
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
                (a->facts[i].number && a->facts[i].number == b->facts[j].number &&
                 a->facts[i].device == b->facts[j].device))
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
static bool is_damage(const sqe_private *file)
{
    int code = sqlite3_errcode(file->db);
    return code == SQLITE_NOTADB || code == SQLITE_CORRUPT;
}

/* Another thread may not ask the connection what it has open, but that is never a snapshot that
 * holds its world. */
static sqecs_status require_no_other_database(sqe_error *error, const database_files *target)
{
    if (!target->facts[0].exists)
        return SQECS_OK;
    int64_t application = 0;
    int64_t pages = 0;
    sqe_private old = {.error = error, .steps_left = UINT64_MAX};
    sqecs_status status = sqe_private_open(&old, target->paths[0], SQLITE_OPEN_READONLY);
    if (status == SQECS_OK)
        status = sqe_private_integer(&old, &application, "PRAGMA application_id");
    if (status == SQECS_OK && application != SQE_SNAPSHOT_APPLICATION_ID)
        status = sqe_private_integer(&old, &pages, "PRAGMA page_count");
    if (status != SQECS_OK && is_damage(&old))
        status = SQECS_OK;
    sqe_private_close(&old);
    if (status != SQECS_OK || pages == 0)
        return status;
    return SQE_FAIL(error, SQECS_BUSY,
                    "it is a database that is no snapshot, and may be open on the connection");
}

/* Has SQLite bring the old file's journal or log into it, which fails while another connection
 * depends on them. */
static sqecs_status settle_old_file(sqe_error *error, const char *path)
{
    sqe_private old = {.error = error, .steps_left = UINT64_MAX};
    sqecs_status status = sqe_private_open(&old, path, SQLITE_OPEN_READWRITE);
    if (status == SQECS_OK)
        status = sqe_private_execute(&old, "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; COMMIT");
    if (status != SQECS_OK && is_damage(&old))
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

/* SQLite would play a journal or log that it found beside the new file into that. */
static sqecs_status remove_companions(sqe_error *error, const database_files *target)
{
    bool any = false;
    for (size_t i = 1; i < DATABASE_FILES; i++)
        any |= sqe_file_examine(target->paths[i]).exists;
    if (any && target->facts[0].exists)
        SQE_TRY(settle_old_file(error, target->paths[0]));
    for (size_t i = 1; any && i < DATABASE_FILES; i++)
        if (sqe_file_examine(target->paths[i]).exists && delete_file(target->paths[i]) != SQLITE_OK)
            return SQE_FAIL(error, SQECS_IO, "its old %s file cannot be removed",
                            database_suffixes[i]);
    return SQECS_OK;
}

static sqecs_status write_draft(sqe_error *error, sqe_connection *host, const sqecs_view *view,
                                const char *draft, const char *target)
{
    sqe_private file = {.error = error, .host = host, .steps_left = UINT64_MAX};
    sqecs_status status =
        sqe_private_open(&file, draft, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (status == SQECS_IO)
        status = SQE_FAIL(error, status, "its folder does not exist, or cannot be written");
    if (status == SQECS_OK) {
        sqe_file_copy_permissions(draft, target);
        status = sqe_snapshot_write(&file, view);
    }
    sqe_private_close(&file);
    return status;
}

/* Beside the file. A fork's children draw the same random number, so the process counts too. */
static char *name_draft(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    size_t kept = (size_t)(name - path) + sqe_utf8_prefix(name, strlen(name), DRAFT_PREFIX_BYTES);
    sqlite3_uint64 unique = 0;
    sqlite3_randomness(sizeof unique, &unique);
    return sqlite3_mprintf("%.*s.%016llx.tmp", (int)kept, path, unique ^ sqe_process_id());
}

static sqecs_status replace_by_snapshot(sqe_error *error, sqe_connection *host,
                                        const sqecs_view *view, const database_files *target)
{
    const char *path = target->paths[0];
    if (target->facts[0].exists && !target->facts[0].regular)
        return SQE_FAIL(error, SQECS_IO, "it is a folder or a device, where a file is needed");
    SQE_TRY(host ? require_not_open(error, host->db, target)
                 : require_no_other_database(error, target));

    char *draft = name_draft(path);
    if (!draft)
        return sqe_out_of_memory(error);
    sqecs_status status = write_draft(error, host, view, draft, path);
    if (status == SQECS_OK)
        status = remove_companions(error, target);
    if (status == SQECS_OK)
        status = sqe_file_replace(error, path, draft);
    if (status != SQECS_OK)
        (void)delete_file(draft);
    sqlite3_free(draft);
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

/* Halfway through a tick, the state is not one that a world can go on from. */
sqecs_status sqe_snapshot_save_world(sqe_connection *connection, const char *path, size_t *entities)
{
    sqecs_world *world = connection->world;
    sqecs_view *view = NULL;
    SQE_TRY(sqe_world_require_idle(world, "a save"));
    SQE_TRY(sqe_view_capture(world, &view));
    sqecs_status status = sqe_snapshot_save(&world->error, connection, view, path);
    if (status == SQECS_OK && entities)
        *entities = sqe_version_count(sqe_view_entities(view));
    sqe_view_release(view);
    return status;
}
