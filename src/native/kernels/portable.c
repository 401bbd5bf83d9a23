/* The kernels that every processor of the target can run: with NEON on 64-bit ARM, with SIMD in
 * WebAssembly, else with the vectors of two doubles that GCC and Clang have everywhere, else in
 * plain C. */
#include "native/kernels/fields.h"
#include "native/kernels/row_map.h"
#include "world/entity.h"
#include "world/random.h"

/* Like x86's PDEP: moves the nth bit of `bits` to the position of the nth set bit of `slots`. */
static inline uint64_t deposit_bits(uint64_t bits, uint64_t slots)
{
    if (slots == UINT64_MAX)
        return bits;
    uint64_t result = 0;
    for (; slots && bits; slots &= slots - 1, bits >>= 1)
        result |= slots & -slots & -(bits & 1);
    return result;
}

/* Like x86's PEXT: packs the bits of `bits` that `slots` selects into the low bits of the
 * result. */
static inline uint64_t extract_bits(uint64_t bits, uint64_t slots)
{
    if (slots == UINT64_MAX)
        return bits;
    uint64_t result = 0;
    for (bits &= slots; bits; bits &= bits - 1)
        result |= sqe_bit(sqe_popcount(slots & ~bits & (bits - 1)));
    return result;
}

#if defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON)
#include <arm_neon.h>

#define PORTABLE_KERNELS_NAME "NEON"
#define PACK_LANES 2
#define PACK_PICK(mask, then, otherwise) vbslq_f64(vreinterpretq_u64_f64(mask), then, otherwise)
#define PACK_SIGN_BITS(pack) \
    ((unsigned)vaddvq_u64(   \
        vshlq_u64(vshrq_n_u64(vreinterpretq_u64_f64(pack), 63), (int64x2_t){0, 1})))
#define PACK_SQRT(pack) vsqrtq_f64(pack)
#define PACK_FLOOR(pack) vrndmq_f64(pack)
#define PACK_CEIL(pack) vrndpq_f64(pack)
#define PACK_TRUNC(pack) vrndq_f64(pack)
#define PACK_WIDEN(floats) vcvt_f64_f32(vld1_f32(floats))
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>

#define PORTABLE_KERNELS_NAME "WebAssembly SIMD"
#define PACK_LANES 2
#define PACK_PICK(mask, then, otherwise) \
    ((PACK)wasm_v128_bitselect((v128_t)(then), (v128_t)(otherwise), (v128_t)(mask)))
#define PACK_SIGN_BITS(pack) ((unsigned)wasm_i64x2_bitmask((v128_t)(pack)))
#define PACK_SQRT(pack) ((PACK)wasm_f64x2_sqrt((v128_t)(pack)))
#define PACK_FLOOR(pack) ((PACK)wasm_f64x2_floor((v128_t)(pack)))
#define PACK_CEIL(pack) ((PACK)wasm_f64x2_ceil((v128_t)(pack)))
#define PACK_TRUNC(pack) ((PACK)wasm_f64x2_trunc((v128_t)(pack)))
#define PACK_WIDEN(floats) ((PACK)wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(floats)))
#define STORE_FLOATS(address, pack) store_wasm_floats(address, (v128_t)(pack))

/* Clang would convert each lane by itself, if it saw that only two of the four floats are used. */
static inline void store_wasm_floats(float *address, v128_t doubles)
{
    v128_t floats = wasm_f32x4_demote_f64x2_zero(doubles);
    __asm__("" : "+r"(floats));
    wasm_v128_store64_lane(address, wasm_f32x4_add(floats, wasm_f32x4_splat(0)), 0);
}
#else

#if defined(__GNUC__)
#define PORTABLE_KERNELS_NAME "portable"
#define PACK_LANES 2
#define PORTABLE_EACH(function, pack) ((PACK){function((pack)[0]), function((pack)[1])})
#define PACK_SIGN_BITS(pack) ((unsigned)((BITS(pack)[0] < 0) | (BITS(pack)[1] < 0) << 1))
#define PACK_WIDEN(floats) PORTABLE_EACH((double), floats)
#else
#define PORTABLE_KERNELS_NAME "plain"
#define PACK_LANES 1
#define PORTABLE_EACH(function, pack) function(pack)
#define PACK_SIGN_BITS(pack) ((unsigned)(BITS(pack) < 0))
#define PACK_WIDEN(floats) ((double)*(floats))
#endif

#define PACK_PICK(mask, then, otherwise) \
    REALS((BITS(mask) & BITS(then)) | (~BITS(mask) & BITS(otherwise)))
#define PACK_SQRT(pack) PORTABLE_EACH(sqrt, pack)
#define PACK_FLOOR(pack) PORTABLE_EACH(floor, pack)
#define PACK_CEIL(pack) PORTABLE_EACH(ceil, pack)
#define PACK_TRUNC(pack) PORTABLE_EACH(trunc, pack)
#endif

#define PACKED(name) portable_##name
#define PACKED_TARGET
#define PACK_DEPOSIT deposit_bits
#define PACK_EXTRACT extract_bits

#include "native/kernels/packed.inc"

const sqe_kernel *sqe_portable_kernels(void)
{
    return portable_table;
}

const char *sqe_kernels_name(void)
{
    return sqe_avx2_kernels() ? "AVX2" : PORTABLE_KERNELS_NAME;
}
