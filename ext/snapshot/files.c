#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "snapshot/files.h"

#include "sqlite/errors.h"

#ifdef _WIN32

#include <windows.h>

/* Converts a path to UTF-16, or returns NULL on failure. Free the result with sqlite3_free. */
static WCHAR *wide_path(const char *path)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, path, -1, NULL, 0);
    WCHAR *wide = sqlite3_malloc64((sqlite3_uint64)length * sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    return wide;
}

sqe_file_metadata sqe_file_stat(const char *path)
{
    WCHAR *wide = wide_path(path);
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file =
        wide ? CreateFileW(wide, 0, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL)
             : INVALID_HANDLE_VALUE;
    sqlite3_free(wide);
    if (file == INVALID_HANDLE_VALUE)
        return (sqe_file_metadata){0};
    sqe_file_metadata metadata = {.exists = true};
    BY_HANDLE_FILE_INFORMATION info;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info)) {
        metadata.regular = !(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
        metadata.size = (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
        metadata.device = info.dwVolumeSerialNumber;
        metadata.inode = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    }
    CloseHandle(file);
    return metadata;
}

/* On Windows there is nothing to copy: a new file inherits its folder's permissions. */
void sqe_file_copy_permissions(const char *path, const char *model)
{
    (void)path;
    (void)model;
}

sqecs_status sqe_file_replace(sqe_error *error, const char *target, const char *replacement)
{
    WCHAR *from = wide_path(replacement);
    WCHAR *to = wide_path(target);
    sqecs_status status = from && to ? SQECS_OK : sqe_out_of_memory(error);
    if (status == SQECS_OK &&
        !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        status = SQE_FAIL(error, SQECS_IO,
                          "the file cannot be replaced (Windows error %lu): is it open elsewhere?",
                          (unsigned long)GetLastError());
    sqlite3_free(from);
    sqlite3_free(to);
    return status;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Uses stat and never opens the file, since closing it would drop SQLite's POSIX locks on it. */
sqe_file_metadata sqe_file_stat(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return (sqe_file_metadata){0};
    return (sqe_file_metadata){true, S_ISREG(info.st_mode), (uint64_t)info.st_size,
                               (uint64_t)info.st_dev, (uint64_t)info.st_ino};
}

void sqe_file_copy_permissions(const char *path, const char *model)
{
    struct stat info;
    if (stat(model, &info) != 0)
        return;
    mode_t mode = info.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    /* Only root may change a file's owner. If the group cannot be copied either, the file's group
     * gets no more access than other users. */
    if (chown(path, info.st_uid, info.st_gid) != 0 && chown(path, (uid_t)-1, info.st_gid) != 0)
        mode &= (mode_t)~S_IRWXG | (mode & S_IRWXO) << 3;
    (void)chmod(path, mode);
}

/* Ignores errors: some folders cannot be opened or synced, and the file is already in place. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)fsync(descriptor);
    (void)close(descriptor);
}

sqecs_status sqe_file_replace(sqe_error *error, const char *target, const char *replacement)
{
    const char *slash = strrchr(target, '/');
    char *folder = sqlite3_mprintf("%.*s.", slash ? (int)(slash + 1 - target) : 0, target);
    if (!folder)
        return sqe_out_of_memory(error);
    sqecs_status status = SQECS_OK;
    if (rename(replacement, target) == 0)
        sync_folder(folder);
    else
        status = SQE_FAIL(error, SQECS_IO, "the file cannot be replaced: %s", strerror(errno));
    sqlite3_free(folder);
    return status;
}

#endif
