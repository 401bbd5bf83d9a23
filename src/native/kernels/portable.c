/* The portable kernels, with SIMD vectors of two doubles, which every 64-bit processor supports. */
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

#define PORTABLE_EACH(function, pack) ((PACK){function((pack)[0]), function((pack)[1])})

#define PACKED(name) portable_##name
#define PACKED_TARGET
#define PACK_LANES 2
#define PACK_PICK(mask, then, otherwise) \
    ((PACK)((BITS(mask) & BITS(then)) | (~BITS(mask) & BITS(otherwise))))
#define PACK_SIGN_BITS(pack) ((unsigned)((BITS(pack)[0] < 0) | (BITS(pack)[1] < 0) << 1))
#define PACK_SQRT(pack) PORTABLE_EACH(sqrt, pack)
#define PACK_FLOOR(pack) PORTABLE_EACH(floor, pack)
#define PACK_CEIL(pack) PORTABLE_EACH(ceil, pack)
#define PACK_TRUNC(pack) PORTABLE_EACH(trunc, pack)
#define PACK_WIDEN(floats) PORTABLE_EACH((double), floats)
#define PACK_DEPOSIT deposit_bits
#define PACK_EXTRACT extract_bits

#include "native/kernels/packed.inc"

const sqe_kernel *sqe_portable_kernels(void)
{
    return portable_table;
}
