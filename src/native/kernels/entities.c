/* The kernels that find entities by slot or by name, the indices of rows, and a singleton's row. */
#include "native/kernels/fields.h"
#include "world/entity.h"
#include "world/index.h"

const uint64_t sqe_missing_row[SQECS_MAX_ROW_SIZE / sizeof(uint64_t)] = {0};

/* Writes the entity index of each slot, four slots at a time and without branching. It may write up
 * to four lanes past the last. */
static double *list_indices(uint64_t slots, double first, double *lanes)
{
    for (; slots; slots >>= 4, first += 4) {
        const uint32_t *positions = sqe_nibble_positions(slots & 15);
        SQE_UNROLL(1)
        for (size_t i = 0; i < 4; i++)
            lanes[i] = first + (int32_t)positions[i];
        lanes += sqe_popcount(slots & 15);
    }
    return lanes;
}

/* Outputs the index of each of the batch's slots, with its generation unless `generations` is NULL.
 */
SQE_INLINE bool output_ids(const sqe_instruction *step, const sqe_batch *batch,
                           const sqe_page *generations)
{
    double *out = sqe_output_of(step, batch);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t slots = sqe_mask_group(batch->slots, g);
        double first = sqe_index_at(batch->page_number, g * SQE_GROUP_SLOTS);
        double *lane = out;
        if (slots == UINT64_MAX)
            for (int i = 0; i < SQE_GROUP_SLOTS; i++)
                *lane++ = first + i;
        else if (sqe_popcount(slots) < SQE_GROUP_SLOTS / 4)
            for (uint64_t bits = slots; bits; bits &= bits - 1)
                *lane++ = first + sqe_lowest_bit(bits);
        else
            lane = list_indices(slots, first, lane);
        for (uint64_t reused = generations ? sqe_mask_group(sqe_page_slots(generations), g) & slots
                                           : 0;
             reused; reused &= reused - 1) {
            uint32_t slot = g * SQE_GROUP_SLOTS + sqe_lowest_bit(reused);
            const uint32_t *generation =
                (const void *)sqe_page_row(generations, slot, sizeof *generation);
            out[sqe_popcount(slots & sqe_bits_below(slot))] += *generation * 0x1p32;
        }
        out = lane;
    }
    return sqe_pad_lanes(sqe_output_of(step, batch), batch->count);
}

bool sqe_kernel_entity(const sqe_instruction *step, const sqe_batch *batch)
{
    return output_ids(step, batch,
                      sqe_table_page(&batch->world->entities->generations, batch->page_number));
}

bool sqe_kernel_index(const sqe_instruction *step, const sqe_batch *batch)
{
    return output_ids(step, batch, NULL);
}

bool sqe_kernel_single_row(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_rows *rows = sqe_output_of(step, batch);
    const sqe_table *table = step->operation.subject;
    const void *row = step->operation.detail ? table->layout->defaults : sqe_table_row(table, 0);
    *rows = (sqe_rows){.first = (unsigned char *)row};
    return rows->first != NULL;
}

/* NAMED: outputs the entity that has the name a, or NULL. The index of names must have caught
 * up. */
bool sqe_kernel_named(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_component *names = batch->world->entities->names;
    const uint64_t *texts = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    for (size_t i = 0; i < batch->count; i++) {
        sqe_value name = sqe_value_of_text_lane(texts[i]);
        uint32_t index = 0;
        bool found = texts[i] && sqe_index_find_any(names, names->indexes, name, &index);
        out[i] = found ? (double)sqe_entity_at(batch->world, index) : NAN;
    }
    return sqe_pad_lanes(out, batch->count);
}
