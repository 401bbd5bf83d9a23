/* Downloading and uploading a snapshot. It passes through a temporary file, whose name the page
 * neither chooses nor learns. The size of the world or of the file bounds the work, so no time
 * limit applies. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "console/console.h"

#include "snapshot/files.h"
#include "snapshot/snapshot.h"
#include "sqecs_sqlite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Two bytes of a database's header, which are 2 if it needs a write-ahead log beside it. */
    JOURNAL_FORMAT_OFFSET = 18,
    MAX_TEMPORARY_PATH = 500
};

typedef struct temporary_file {
    char path[MAX_TEMPORARY_PATH];
} temporary_file;

static sqecs_status write_temporary_snapshot(sqecs_world *world, temporary_file *file,
                                             const unsigned char *bytes, size_t size)
{
    const char *folder = getenv("TMPDIR");
    sqlite3_snprintf(sizeof file->path, file->path, "%s/sqecs-XXXXXX",
                     folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(file->path);
    if (descriptor < 0) {
        file->path[0] = '\0';
        return SQE_REFUSE(world, SQECS_IO, "no temporary file can be created");
    }
    for (ssize_t written = 0; size && (written = write(descriptor, bytes, size)) > 0;) {
        bytes += written;
        size -= (size_t)written;
    }
    if (close(descriptor) != 0 || size)
        return SQE_REFUSE(world, SQECS_IO, "the temporary file cannot be written");
    return SQECS_OK;
}

/* The messages of a save and a load start with the quoted path and a colon. */
static sqe_reply finish_with_file(sqe_console *console, const temporary_file *file,
                                  sqecs_status status, sqe_reply reply)
{
    sqe_error *error = &console->host->world->error;
    const char *named = *file->path ? strstr(error->message, file->path) : NULL;
    const char *reason = named ? strstr(named, "': ") : NULL;
    if (*file->path)
        (void)unlink(file->path);
    if (status == SQECS_OK)
        return reply;
    sqlite3_free(reply.bytes);
    if (reason)
        sqe_error_set(error, "%s", reason + strlen("': "));
    return sqe_reply_of_failure(console->host, 0);
}

static sqecs_status read_saved_snapshot(sqecs_world *world, const char *path, sqe_reply *reply)
{
    uint64_t size = sqe_file_stat(path).size;
    *reply = (sqe_reply){sqlite3_malloc64(size), (size_t)size, false};
    if (!reply->bytes)
        return sqe_out_of_memory(&world->error);
    FILE *stream = fopen(path, "rb");
    bool is_whole = stream && fread(reply->bytes, 1, reply->size, stream) == reply->size;
    if (stream)
        (void)fclose(stream);
    return is_whole ? SQECS_OK : SQE_REFUSE(world, SQECS_IO, "the temporary file cannot be read");
}

sqe_reply sqe_console_save(sqe_console *console)
{
    sqecs_world *world = console->host->world;
    temporary_file file;
    sqe_reply reply = {0};
    sqecs_status status = write_temporary_snapshot(world, &file, NULL, 0);
    if (status == SQECS_OK)
        status = sqecs_save(world, file.path, NULL);
    if (status == SQECS_OK)
        status = read_saved_snapshot(world, file.path, &reply);
    return finish_with_file(console, &file, status, reply);
}

static sqecs_status load_without_deadline(sqecs_world *world, void *load_request)
{
    sqe_console_serving(world)->deadline = INFINITY;
    return sqe_snapshot_load(world, load_request);
}

sqe_reply sqe_console_load(sqe_console *console, unsigned char *bytes, size_t size)
{
    temporary_file file;
    for (size_t i = JOURNAL_FORMAT_OFFSET; i < JOURNAL_FORMAT_OFFSET + 2 && i < size; i++)
        bytes[i] = bytes[i] == 2 ? 1 : bytes[i];
    sqecs_status status = write_temporary_snapshot(console->host->world, &file, bytes, size);
    if (status == SQECS_OK)
        status = sqe_console_serve(console, load_without_deadline,
                                   &(sqe_load_request){.path = file.path});
    if (status == SQECS_OK)
        sqe_playback_forget(&console->playback);
    return finish_with_file(console, &file, status, (sqe_reply){0});
}
