/* Hints to the compiler, and the few macros that every file uses. */
#ifndef SQE_COMPILER_H
#define SQE_COMPILER_H

#if defined(__GNUC__)
#define SQE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SQE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SQE_NOINLINE __attribute__((noinline))
#define SQE_PREFETCH(address) __builtin_prefetch(address)
#define SQE_PRAGMA(text) _Pragma(#text)
#define SQE_UNROLL(times) SQE_PRAGMA(GCC unroll times)
#else
#define SQE_LIKELY(condition) (condition)
#define SQE_UNLIKELY(condition) (condition)
#define SQE_NOINLINE
#define SQE_PREFETCH(address) ((void)(address))
#define SQE_UNROLL(times)
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define SQE_INLINE static inline __attribute__((always_inline))
#else
#define SQE_INLINE static inline
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define SQE_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define SQE_PRINTF(text, first)
#endif

#define SQE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SQE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SQE_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
