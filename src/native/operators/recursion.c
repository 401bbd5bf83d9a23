/* WITH RECURSIVE. The buffer of its nested collector is also its queue. QUEUE outputs the position
 * of each row of the buffer a in order, while its body appends more rows. It ends early once the
 * buffer has b rows. */
#include "native/operators/buffer.h"
#include "native/operators/expansion.h"

enum {
    /* If `detail` is set, the recursion may be endless, and SQLite might stop reading it early. The
     * statement is then handed back to SQLite once the queue has more rows than this. */
    MAX_SPECULATIVE_ROWS = 1 << 17
};

bool sqe_kernel_queue(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_buffer *queue = sqe_input_of(step, batch, 0);
    double wanted = sqe_input_lane(step, batch, 1, 0);
    sqe_expansion taken = sqe_expansion_of(step, batch);
    for (size_t next = 0; next < queue->count && (double)queue->count < wanted;) {
        if (step->operation.detail && queue->count > MAX_SPECULATIVE_ROWS)
            return false;
        for (; next < queue->count && taken.batch.count < SQE_MAX_BATCH_ROWS; next++) {
            sqe_expansion_set(&taken, 1, (double)next);
            taken.parents[taken.batch.count++] = queue->columns[0][next];
        }
        if (!sqe_expansion_flush(&taken))
            return false;
    }
    return true;
}
