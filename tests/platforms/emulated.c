/* Criterion runs each test by executing the program again. Under qemu-user, the kernel would be
 * asked to run that foreign program, so this execve has the emulator in EMULATOR run it. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int execve(const char *path, char *const arguments[],
                                                  char *const environment[])
{
    const char *emulated[] = {getenv("EMULATOR"), "-0", arguments[0], path, NULL};
    return (int)syscall(SYS_execve, emulated[0], emulated, environment);
}
