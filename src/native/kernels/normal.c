/* The kernel of ecs_normal. */
#include "native/kernels/fields.h"
#include "world/random.h"

/* NORMAL: outputs the normal deviate for a, the hash of the function's arguments. */
bool sqe_kernel_normal(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, uint64_t, double, sqe_random_normal(a));
    return true;
}
