#include "world/entity.h"

sqecs_status sqe_entity_require(sqecs_world *world, sqecs_entity entity)
{
    if (sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT, "entity %" PRId64 " is not alive", (int64_t)entity);
}

void sqe_entities_of(const sqecs_world *world, uint32_t page_number, const sqe_mask *slots,
                     sqecs_entity *entities)
{
    const sqe_page *generations = sqe_table_page(&world->generations, page_number);
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint32_t first = g * SQE_GROUP_SLOTS;
        uint64_t aged = sqe_mask_group(sqe_page_slots(generations), g);
        if (sqe_mask_group(slots, g) == UINT64_MAX && !aged) {
            for (uint32_t i = 0; i < SQE_GROUP_SLOTS; i++)
                entities[i] = (sqecs_entity)sqe_index_at(page_number, first) + i;
            entities += SQE_GROUP_SLOTS;
            continue;
        }
        for (uint64_t bits = sqe_mask_group(slots, g); bits; bits &= bits - 1) {
            uint32_t slot = first + sqe_lowest_bit(bits);
            uint32_t generation = 0;
            if (aged & sqe_bit(slot))
                memcpy(&generation, sqe_page_row(generations, slot, sizeof generation),
                       sizeof generation);
            *entities++ = (uint64_t)generation << 32 | sqe_index_at(page_number, slot);
        }
    }
}
