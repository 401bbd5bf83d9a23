/* The kernels built for AVX2, with SIMD vectors of four doubles. */
#include "base/processor.h"
#include "native/kernels/fields.h"
#include "native/kernels/row_map.h"
#include "world/entity.h"
#include "world/random.h"

#if SQE_HAS_AVX2_BUILD

#include <immintrin.h>

#define PACKED(name) avx2_##name
#define PACKED_TARGET SQE_AVX2_TARGET
#define PACK_LANES 4
#define PACK_PICK(mask, then, otherwise) _mm256_blendv_pd(otherwise, then, mask)
#define PACK_SIGN_BITS(pack) ((unsigned)_mm256_movemask_pd(pack))
#define PACK_SQRT(pack) _mm256_sqrt_pd(pack)
#define PACK_FLOOR(pack) _mm256_round_pd(pack, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define PACK_CEIL(pack) _mm256_round_pd(pack, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)
#define PACK_TRUNC(pack) _mm256_round_pd(pack, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)
#define PACK_WIDEN(floats) _mm256_cvtps_pd(_mm_loadu_ps(floats))
#define PACK_DEPOSIT _pdep_u64
#define PACK_EXTRACT _pext_u64

#include "native/kernels/packed.inc"

const sqe_kernel *sqe_avx2_kernels(void)
{
    return sqe_processor_has_avx2() ? avx2_table : NULL;
}

#else

const sqe_kernel *sqe_avx2_kernels(void)
{
    return NULL;
}

#endif
