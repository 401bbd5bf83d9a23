#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "base/process.h"

#ifdef _WIN32
#include <windows.h>

uint64_t sqe_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t sqe_process_resident_bytes(void)
{
    return 0;
}
#else
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t sqe_process_id(void)
{
    return (uint64_t)getpid();
}

/* The second number in /proc/self/statm is the count of resident pages. */
uint64_t sqe_process_resident_bytes(void)
{
    char numbers[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *second = read(file, numbers, sizeof numbers - 1) > 0 ? strchr(numbers, ' ') : NULL;
    (void)close(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
#endif
