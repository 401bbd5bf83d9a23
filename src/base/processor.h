/* Support for code that is compiled a second time for processors with AVX2. Define
 * SQE_PORTABLE_KERNELS to leave that build out. Windows never has it, as GCC there doesn't align
 * the stack for AVX2's registers. */
#ifndef SQE_PROCESSOR_H
#define SQE_PROCESSOR_H

#include <stdbool.h>

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32) && !defined(SQE_PORTABLE_KERNELS)

#define SQE_HAS_AVX2_BUILD 1
#define SQE_AVX2_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

static inline bool sqe_processor_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

#else
#define SQE_HAS_AVX2_BUILD 0
#endif

#endif
