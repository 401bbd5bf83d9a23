/* A wrapper around the default VFS that injects I/O errors, a full disk and SIGKILL. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "faults/faults.h"

#include <signal.h>

/* The real VFS still opens and owns each file. Only the file's table of methods is replaced. */
typedef struct faulty_methods {
    sqlite3_io_methods base;
    const sqlite3_io_methods *real;
} faulty_methods;

static sqlite3_vfs *real_files;
static int open_files;

static const sqlite3_io_methods *real_methods(const sqlite3_file *file)
{
    return ((const faulty_methods *)file->pMethods)->real;
}

static bool change_fails(void)
{
    if (should_inject(AT_KILL))
        raise(SIGKILL);
    return should_inject(AT_FILE_ACCESS);
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    return should_inject(AT_FILE_ACCESS) ? SQLITE_IOERR_READ
                                         : real_methods(file)->xRead(file, bytes, size, offset);
}

/* On a full disk, a write that would extend the file stores only half of its bytes. */
static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    sqlite3_int64 length = 0;
    if (change_fails() || real_methods(file)->xFileSize(file, &length) != SQLITE_OK)
        return SQLITE_IOERR_WRITE;
    bool full = offset + size > length && should_inject(AT_FILE_GROWTH);
    int code = real_methods(file)->xWrite(file, bytes, full ? size / 2 : size, offset);
    return full ? SQLITE_FULL : code;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return change_fails() ? SQLITE_IOERR_TRUNCATE : real_methods(file)->xTruncate(file, size);
}

/* Skips the real sync: the operating system keeps what a killed process wrote without one. */
static int sync_file(sqlite3_file *file, int flags)
{
    (void)file;
    (void)flags;
    return change_fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int close_file(sqlite3_file *file)
{
    if (should_inject(AT_KILL))
        raise(SIGKILL);
    open_files--;
    return real_methods(file)->xClose(file);
}

static const sqlite3_io_methods *faulty_methods_for(const sqlite3_io_methods *real)
{
    static faulty_methods wrappers[16];
    faulty_methods *wrapper = wrappers;
    while (wrapper->real && wrapper->real != real)
        wrapper++;
    *wrapper = (faulty_methods){*real, real};
    wrapper->base.xRead = read_file;
    wrapper->base.xWrite = write_file;
    wrapper->base.xTruncate = truncate_file;
    wrapper->base.xSync = sync_file;
    wrapper->base.xClose = close_file;
    return &wrapper->base;
}

static int open_file(sqlite3_vfs *files, const char *path, sqlite3_file *file, int flags,
                     int *granted)
{
    (void)files;
    file->pMethods = NULL;
    if (change_fails())
        return SQLITE_CANTOPEN;
    int code = real_files->xOpen(real_files, path, file, flags, granted);
    if (file->pMethods) {
        file->pMethods = faulty_methods_for(file->pMethods);
        open_files++;
    }
    return code;
}

static int delete_file(sqlite3_vfs *files, const char *path, int sync)
{
    (void)files;
    (void)sync;
    return change_fails() ? SQLITE_IOERR_DELETE : real_files->xDelete(real_files, path, 0);
}

void faulty_files_install(void)
{
    static sqlite3_vfs faulty;
    real_files = sqlite3_vfs_find(NULL);
    faulty = *real_files;
    faulty.zName = "faulty";
    faulty.xOpen = open_file;
    faulty.xDelete = delete_file;
    sqlite3_vfs_register(&faulty, 1);
}

int faulty_files_open_count(void)
{
    return open_files;
}
