/* Reading bodies from the components' rows. */
#include "spatial/partition.h"
#include "world/entity.h"
#include "world/rows.h"

void sqe_spatial_members(const sqe_component *index, uint32_t page_number, sqe_mask *members)
{
    *members = *sqe_table_mask(&index->parts.items[0].component->rows, page_number);
    for (size_t i = 1; i < index->parts.count; i++)
        sqe_mask_intersect(members,
                           sqe_table_mask(&index->parts.items[i].component->rows, page_number));
}

void sqe_spatial_partition_slots(const sqecs_world *world, const sqe_component *index,
                                 const sqe_spatial_partition *partition, uint32_t page_number,
                                 sqe_mask *slots)
{
    const sqe_mask *disabled = sqe_table_mask(&world->entities->disabled->rows, page_number);
    sqe_spatial_members(index, page_number, slots);
    if (partition->disabled)
        sqe_mask_intersect(slots, disabled);
    else
        sqe_mask_subtract(slots, disabled);
}

/* A field's type and offset, copied so that loops keep them in registers. */
typedef struct number_reader {
    const sqecs_field *field;
    sqecs_type type; /* 0 where there is no field */
    size_t offset;
} number_reader;

typedef struct body_reader {
    number_reader axes[SQE_MAX_AXES];
    number_reader radius;
} body_reader;

SQE_INLINE number_reader reader_of_field(const sqecs_field *field)
{
    return field ? (number_reader){field, field->type, field->offset} : (number_reader){0};
}

SQE_INLINE body_reader reader_of_bodies(const sqe_spatial_definition *definition)
{
    const sqecs_field *const *axes = definition->axes;
    return (body_reader){
        {reader_of_field(axes[0]), reader_of_field(axes[1]), reader_of_field(axes[2])},
        reader_of_field(definition->radius)};
}

SQE_INLINE double read_as_double(number_reader reader, const unsigned char *row)
{
    if (reader.type == SQECS_FLOAT32) {
        float number;
        memcpy(&number, row + reader.offset, sizeof number);
        return number;
    }
    if (reader.type == SQECS_FLOAT64) {
        double number;
        memcpy(&number, row + reader.offset, sizeof number);
        return number;
    }
    return reader.type ? (double)sqe_field_read(reader.field, row).integer : 0;
}

/* Returns false if a coordinate is not finite. A radius that is negative or NaN counts as 0. */
SQE_INLINE bool read_body(const body_reader *reader, const void *position, const void *radius_row,
                          sqecs_entity entity, sqe_body *body)
{
    double x = read_as_double(reader->axes[0], position);
    double y = read_as_double(reader->axes[1], position);
    double z = read_as_double(reader->axes[2], position);
    double radius = read_as_double(reader->radius, radius_row);
    *body = (sqe_body){{x, y, z}, radius > 0 ? radius : 0, entity};
    return sqe_point_is_finite((const double[]){x, y, z});
}

static const sqe_table *table_of_radii(const sqe_spatial_definition *definition)
{
    return &(definition->body ? definition->body : definition->position)->rows;
}

uint32_t sqe_gather_bodies(const sqecs_world *world, const sqe_spatial_definition *definition,
                           uint32_t page_number, sqe_mask *slots, sqe_body *bodies)
{
    sqecs_entity entities[SQE_PAGE_SLOTS];
    sqe_entities_of(world, page_number, slots, entities);
    uint32_t count = sqe_mask_count(slots);

    const body_reader reader = reader_of_bodies(definition);
    const sqe_page *positions = sqe_table_page(&definition->position->rows, page_number);
    const sqe_page *radii = sqe_table_page(table_of_radii(definition), page_number);
    size_t position_size = definition->position->rows.row_size;
    size_t radius_row_size = table_of_radii(definition)->row_size;
    sqe_body *next = bodies;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = sqe_slot_of(sqe_index_of(entities[i]));
        if (SQE_LIKELY(read_body(&reader, sqe_page_row(positions, slot, position_size),
                                 sqe_page_row(radii, slot, radius_row_size), entities[i], next)))
            next++;
        else
            sqe_mask_remove(slots, slot);
    }
    for (sqe_body *body = bodies; definition->wraps && body < next; body++)
        sqe_wrap_point(body->at, sqe_metric_of(definition));
    return (uint32_t)(next - bodies);
}

bool sqe_body_is_current(const sqecs_world *world, const sqe_spatial_definition *definition,
                         const sqe_body *body)
{
    const void *position = sqe_row_get(world, definition->position, body->entity);
    const void *radius_row = sqe_table_row(table_of_radii(definition), sqe_index_of(body->entity));
    const body_reader reader = reader_of_bodies(definition);
    sqe_body current;
    if (!position || !radius_row ||
        !read_body(&reader, position, radius_row, body->entity, &current))
        return false;
    sqe_wrap_point(current.at, sqe_metric_of(definition));
    return sqe_body_equals(body, &current);
}
