#include "query/written_ids.h"

#include "query/batch.h"
#include "store/row_size.h"
#include "world/entity.h"
#include "world/index.h"

static size_t count_id_fields(const sqe_component *component)
{
    size_t count = 0;
    for (uint32_t i = 0; i < component->index_count; i++)
        count += sqe_index_is_reference(component, &component->indexes[i]);
    return count;
}

size_t sqe_id_scratch_for(const sqe_component *component)
{
    return count_id_fields(component) * SQE_PAGE_SLOTS * sizeof(sqecs_entity);
}

bool sqe_indexes_only_ids(const sqe_component *component)
{
    return count_id_fields(component) == component->index_count;
}

/* One ENTITY field in the rows of a batch. Start with all but `columns` and `saved` zeroed. */
typedef struct id_field_walk {
    sqe_column_set columns; /* the current column is the lowest */
    uint32_t next_index;
    sqecs_entity *saved;
    const unsigned char *members;
    size_t count, row_size;
} id_field_walk;

SQE_INLINE bool next_id_field(const sqecs_batch *batch, uint32_t count, id_field_walk *walk)
{
    walk->saved += walk->count;
    for (; walk->columns; walk->columns &= walk->columns - 1, walk->next_index = 0) {
        const sqe_column *column = &batch->query->columns[sqe_lowest_bit(walk->columns)];
        const unsigned char *rows = batch->arrays[column->term];
        while (rows && walk->next_index < column->component->index_count) {
            const sqe_index *index = &column->component->indexes[walk->next_index++];
            if (!sqe_index_is_reference(column->component, index))
                continue;
            walk->members = rows + index->field->offset;
            walk->count = column->singleton ? 1 : count;
            walk->row_size = column->row_size;
            return true;
        }
    }
    return false;
}

static id_field_walk id_fields_of(const sqecs_batch *batch)
{
    return (id_field_walk){.columns = batch->query->referring,
                           .saved = (void *)batch->scratch.items};
}

SQE_INLINE sqecs_entity id_in_row(const unsigned char *members, size_t row, size_t row_size)
{
    return *(const sqecs_entity *)(const void *)(members + row * row_size);
}

SQE_INLINE void copy_ids(sqecs_entity *restrict saved, const unsigned char *restrict members,
                         size_t count, size_t row_size)
{
    for (size_t i = 0; i < count; i++)
        saved[i] = id_in_row(members, i, row_size);
}

SQE_INLINE uint64_t differing_id_bits(const id_field_walk *walk, size_t row_size)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < walk->count; i++)
        differing |= walk->saved[i] ^ id_in_row(walk->members, i, row_size);
    return differing;
}

void sqe_batch_save_ids(const sqecs_batch *batch, uint32_t count)
{
    for (id_field_walk walk = id_fields_of(batch); next_id_field(batch, count, &walk);)
        SQE_WITH_ROW_SIZE(size, walk.row_size, copy_ids(walk.saved, walk.members, walk.count, size))
}

static bool has_new_dead_id(const sqecs_world *world, const id_field_walk *walk)
{
    sqecs_entity last_alive = 0;
    for (size_t i = 0; i < walk->count; i++) {
        sqecs_entity id = id_in_row(walk->members, i, walk->row_size);
        if (id == walk->saved[i] || id == last_alive || !id)
            continue;
        if (!sqe_entity_is_alive(world, id))
            return true;
        last_alive = id;
    }
    return false;
}

void sqe_batch_compare_ids(sqecs_batch *batch, uint32_t count)
{
    for (id_field_walk walk = id_fields_of(batch); next_id_field(batch, count, &walk);) {
        uint64_t differing = 0;
        SQE_WITH_ROW_SIZE(size, walk.row_size, differing = differing_id_bits(&walk, size))
        if (!differing)
            continue;
        batch->changed_ids |= walk.columns & -walk.columns;
        batch->wrote_dead_id = batch->wrote_dead_id || has_new_dead_id(batch->world, &walk);
    }
}
