/* Opening a file to load: identifying its format, and limiting the time and memory that reading it
 * may take. */
#include "history/view.h"
#include "snapshot/files.h"
#include "snapshot/format.h"
#include "snapshot/reader.h"
#include "snapshot/snapshot.h"
#include "world/host.h"

#include <inttypes.h>

enum {
    LOAD_STEPS_FOR_ANY_FILE = 10000000,
    LOAD_STEPS_PER_FILE_BYTE = 64
};

/* Limits memory and steps in proportion to the file's size. If max_bytes is set, it is the memory
 * limit instead. */
static void set_limits_for_file_size(sqe_snapshot *snapshot, uint64_t size)
{
    const sqe_memory *memory = &snapshot->world->memory;
    uint64_t ceiling = memory->bytes + sqe_memory_for_file(size);
    snapshot->byte_ceiling =
        memory->max_bytes ? memory->max_bytes : (size_t)SQE_MIN(ceiling, SIZE_MAX);
    snapshot->file.steps_left = LOAD_STEPS_FOR_ANY_FILE + size * LOAD_STEPS_PER_FILE_BYTE;
}

static sqecs_status open_read_only(sqe_snapshot *snapshot, const char *path)
{
    sqe_file_metadata metadata = sqe_file_stat(path);
    if (!metadata.exists)
        return SQE_REFUSE(snapshot->world, SQECS_NOT_FOUND, "there is no such file");
    if (!metadata.regular)
        return SQE_REFUSE(snapshot->world, SQECS_IO,
                          "it is a folder or a device, where a file is needed");
    char *log = sqlite3_mprintf("%s-wal", path);
    if (!log)
        return sqe_out_of_memory(&snapshot->world->error);
    set_limits_for_file_size(snapshot, metadata.size + sqe_file_stat(log).size);
    sqlite3_free(log);
    SQE_TRY(sqe_private_open(&snapshot->file, path, SQLITE_OPEN_READONLY));
    return sqe_private_execute(&snapshot->file, "PRAGMA cell_size_check = ON; BEGIN");
}

static sqecs_status save_in_memory(sqe_snapshot *snapshot, sqecs_world *stored)
{
    sqecs_view *view = NULL;
    sqecs_status status = sqe_connection_refresh(stored->host_context);
    if (status == SQECS_OK)
        status = sqe_view_capture(stored, &view);
    if (status != SQECS_OK)
        return SQE_REFUSE(snapshot->world, status, "%s", stored->error.message);
    snapshot->file.steps_left = UINT64_MAX;
    status = sqe_private_open(&snapshot->file, ":memory:", SQLITE_OPEN_READWRITE);
    if (status == SQECS_OK)
        status = sqe_snapshot_write(&snapshot->file, view);
    sqe_view_release(view);
    return status;
}

/* Converts a host database to a snapshot: opens it with a temporary world, as any connection would,
 * and saves that world to a database in memory. */
static sqecs_status convert_host_database(sqe_snapshot *snapshot)
{
    sqecs_world *world = snapshot->world;
    const sqe_connection *host = world->host_context;
    sqecs_world *stored = NULL;
    sqe_connection *connection = NULL;
    sqlite3 *db = snapshot->file.db;
    if (sqecs_world_create(&(sqecs_world_desc){.allocator = world->memory.allocator}, &stored) !=
        SQECS_OK)
        return sqe_out_of_memory(&world->error);
    stored->memory.max_bytes = world->memory.max_bytes;
    SQE_TRY(sqe_private_status(
        &snapshot->file, sqe_connection_create(host->extension, db, stored, NULL, &connection)));
    snapshot->file.db = NULL;
    sqecs_status status = save_in_memory(snapshot, stored);
    sqlite3_close(db);
    sqe_connection_release(connection);
    return status;
}

static sqecs_status require_known_format(sqe_snapshot *snapshot)
{
    int64_t format = 0;
    SQE_TRY(sqe_private_integer(&snapshot->file, &format, "PRAGMA user_version"));
    if (format > SQE_SNAPSHOT_FORMAT)
        return SQE_REFUSE(snapshot->world, SQECS_INVALID,
                          "it has format %" PRId64 ", which is newer than this release's %d: "
                          "load it with a newer sqlite-ecs",
                          format, SQE_SNAPSHOT_FORMAT);
    if (format < 1)
        return SQE_REFUSE(snapshot->world, SQECS_INVALID,
                          "its user_version %" PRId64 " is not a snapshot format", format);
    return SQECS_OK;
}

static sqecs_status accept_other_database(sqe_snapshot *snapshot)
{
    bool found = false;
    SQE_TRY(sqe_snapshot_has(snapshot, "ecs_store", &found));
    if (found)
        return convert_host_database(snapshot);
    SQE_TRY(sqe_snapshot_has(snapshot, "ecs_saved_world", &found));
    if (!found)
        return SQE_REFUSE(snapshot->world, SQECS_INVALID,
                          "it is not a snapshot, nor a database that holds a world");
    return SQE_REFUSE(snapshot->world, SQECS_INVALID,
                      "its application_id is not a snapshot's; if it was restored from a dump, run "
                      "PRAGMA application_id = %d; PRAGMA user_version = %d; on it",
                      SQE_SNAPSHOT_APPLICATION_ID, SQE_SNAPSHOT_FORMAT);
}

static sqecs_status require_own_tables(sqe_snapshot *snapshot)
{
    static const char *const tables[] = {"ecs_saved_world", "ecs_saved_components",
                                         "ecs_saved_entities"};
    for (size_t i = 0; i < SQE_COUNT_OF(tables); i++) {
        bool found = false;
        SQE_TRY(sqe_snapshot_has(snapshot, tables[i], &found));
        if (!found)
            return SQE_REFUSE(snapshot->world, SQECS_INVALID, "it has no table %s", tables[i]);
    }
    return SQECS_OK;
}

sqecs_status sqe_snapshot_open(sqe_snapshot *snapshot, sqe_connection *connection, const char *path)
{
    sqecs_world *world = connection->world;
    *snapshot = (sqe_snapshot){.world = world, .file = {&world->error, .host = connection}};
    char *full = NULL;
    sqecs_status status = sqe_path_resolve(&world->error, path, &full);
    if (status == SQECS_OK)
        status = open_read_only(snapshot, full);
    sqlite3_free(full);
    SQE_TRY(status);

    int64_t application = 0;
    SQE_TRY(sqe_private_integer(&snapshot->file, &application, "PRAGMA application_id"));
    SQE_TRY(sqe_private_execute(&snapshot->file, "SELECT 1 FROM sqlite_schema WHERE 0"));
    SQE_TRY(application == SQE_SNAPSHOT_APPLICATION_ID ? require_known_format(snapshot)
                                                       : accept_other_database(snapshot));
    SQE_TRY(require_own_tables(snapshot));
    return sqe_snapshot_attach_reader(snapshot);
}

void sqe_snapshot_close(sqe_snapshot *snapshot)
{
    sqe_private_close(&snapshot->file);
}
