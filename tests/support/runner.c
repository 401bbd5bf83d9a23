/* Criterion 2.4 leaks in its runner when tests with different timeouts overlap. Leaks are therefore
 * looked for only in the processes that run the tests, which it marks with this variable. */
#include <stdlib.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return getenv("BXFI_MAP") == NULL;
}
