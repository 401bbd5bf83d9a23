#include "world/entity.h"

#include "world/catalog.h"

static const sqecs_field generation_fields[] = {{"generation", SQECS_UINT32, 0, 4, 0}};
static const sqecs_field name_field = {"name", SQECS_TEXT, 0, 0, SQECS_INDEXED | SQECS_NOT_NULL};
static const sqecs_field parent_field = {"parent", SQECS_ENTITY, 0, 0,
                                         SQECS_CASCADE | SQECS_NOT_NULL};

static const sqe_layout generation_layout = SQE_LAYOUT(uint32_t, generation_fields, 0);

static sqecs_status define_builtin(sqecs_world *world, const char *name, const sqecs_field *field,
                                   sqe_component **component)
{
    sqecs_component_desc desc = {.name = name,
                                 .size = field ? sqe_type_describe(field->type)->size : 0,
                                 .fields = field,
                                 .field_count = field != NULL};
    SQE_TRY(sqe_component_create_builtin(world, &desc, component));
    return sqe_catalog_register(world, *component);
}

sqecs_status sqe_entities_init(sqecs_world *world)
{
    sqe_entities *entities = world->entities;
    sqe_table_init(&entities->alive, &world->store, &sqe_tag_layout, SQE_JOURNALLED);
    sqe_table_init(&entities->generations, &world->store, &generation_layout, SQE_JOURNALLED);
    SQE_TRY(define_builtin(world, "ecs_names", &name_field, &entities->names));
    SQE_TRY(define_builtin(world, "ecs_parents", &parent_field, &entities->parents));
    return define_builtin(world, "ecs_disabled", NULL, &entities->disabled);
}

void sqe_entities_free(sqecs_world *world)
{
    sqe_table_free(&world->entities->alive);
    sqe_table_free(&world->entities->generations);
}

void sqe_note_reused_slots(sqecs_world *world, uint32_t page_number)
{
    sqe_mask reused = *sqe_table_mask(&world->entities->generations, page_number);
    sqe_mask_intersect(&reused, sqe_table_mask(&world->entities->alive, page_number));
    if (!sqe_mask_equals(&reused, &sqe_no_slots))
        sqe_note_reused_slot(world, page_number);
}

sqecs_status sqe_generation_set(sqecs_world *world, uint32_t index, uint32_t generation)
{
    SQE_TRY(sqe_table_put(&world->entities->generations, index, &generation));
    sqe_table_make_direct(&world->entities->generations, sqe_page_of(index));
    return SQECS_OK;
}

sqecs_status sqe_entity_require(sqecs_world *world, sqecs_entity entity)
{
    if (sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT, "entity %" PRId64 " is not alive", (int64_t)entity);
}

uint32_t sqe_next_page_of_changed_ids(const sqecs_world *world, uint32_t page_number,
                                      uint64_t since)
{
    uint32_t in_alive = sqe_table_next_changed(&world->entities->alive, page_number, since);
    uint32_t in_generations =
        sqe_table_next_changed(&world->entities->generations, page_number, since);
    return SQE_MIN(in_alive, in_generations);
}

void sqe_entities_of(const sqecs_world *world, uint32_t page_number, const sqe_mask *slots,
                     sqecs_entity *entities)
{
    const sqe_page *generations = sqe_table_page(&world->entities->generations, page_number);
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint32_t first = g * SQE_GROUP_SLOTS;
        uint64_t has_generation = sqe_mask_group(sqe_page_slots(generations), g);
        if (sqe_mask_group(slots, g) == UINT64_MAX && !has_generation) {
            for (uint32_t i = 0; i < SQE_GROUP_SLOTS; i++)
                entities[i] = (sqecs_entity)sqe_index_at(page_number, first) + i;
            entities += SQE_GROUP_SLOTS;
            continue;
        }
        for (uint64_t bits = sqe_mask_group(slots, g); bits; bits &= bits - 1) {
            uint32_t slot = first + sqe_lowest_bit(bits);
            uint32_t generation = 0;
            if (has_generation & sqe_bit(slot))
                memcpy(&generation, sqe_page_row(generations, slot, sizeof generation),
                       sizeof generation);
            *entities++ = (uint64_t)generation << 32 | sqe_index_at(page_number, slot);
        }
    }
}
