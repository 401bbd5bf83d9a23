/* Creating a spatial index from its descriptor, and reporting its definition and size. */
#include "base/number.h"
#include "spatial/partition.h"
#include "world/catalog.h"

const sqe_spatial_definition *sqe_spatial_definition_of(const sqe_component *index)
{
    return &((const sqe_spatial *)index->attachment)->definition;
}

static void free_spatial(sqecs_world *world, void *attachment)
{
    sqe_spatial *spatial = attachment;
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->partitions); i++)
        sqe_spatial_partition_free(&spatial->partitions[i], &world->memory);
    sqe_free(&world->memory, spatial->unsorted.items);
    sqe_free(&world->memory, spatial);
}

/* Empties each partition that has room for far more bodies than there can be. The next search
 * builds it again. */
static void tidy_spatial(sqecs_world *world, sqe_component *index)
{
    sqe_spatial *spatial = index->attachment;
    size_t most_kept = 4 * spatial->definition.position->rows.count + SQE_PAGE_SLOTS;
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->partitions); i++) {
        sqe_spatial_partition *partition = &spatial->partitions[i];
        bool disabled = partition->disabled;
        if (partition->forest.bodies.capacity <= most_kept)
            continue;
        sqe_spatial_partition_free(partition, &world->memory);
        sqe_spatial_partition_init(partition, &world->store, disabled);
        sqe_free(&world->memory, spatial->unsorted.items);
        spatial->unsorted = (sqe_overlaps){0};
    }
}

static sqecs_status add_spatial_part(sqecs_world *world, sqe_component *index,
                                     sqecs_component handle, sqe_component **used)
{
    SQE_TRY(sqe_catalog_require(world, handle, used));
    if (!sqe_component_is_keyed(*used))
        return SQE_REFUSE(
            world, SQECS_INVALID,
            "%s is of the kind %s, but a spatial index lists components and templates",
            (*used)->name, sqe_kind_name((*used)->kind));
    return sqe_component_add_part(world, index, *used) ? SQECS_OK : SQECS_NOMEM;
}

static sqecs_status find_number_field(sqecs_world *world, const sqe_component *component,
                                      const char *name, const sqecs_field **field)
{
    if (component->kind == SQECS_KIND_TEMPLATE)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is a template: name the component that has the field %s, and list "
                          "the template after it",
                          component->name, name);
    *field = sqe_layout_find(&component->layout, name);
    if (!*field)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "%s has no field %s", component->name, name);
    sqecs_type type = (*field)->type;
    if (sqe_type_is_nullable(type) || type == SQECS_BYTES)
        return SQE_REFUSE(world, SQECS_INVALID, "%s.%s is %s, where a number is needed",
                          component->name, (*field)->name, sqe_type_describe(type)->name);
    return SQECS_OK;
}

static sqecs_status define_axes(sqecs_world *world, const sqecs_spatial_desc *desc,
                                sqe_spatial_definition *definition)
{
    if (!desc->axes[0] || !desc->axes[1])
        return SQE_REFUSE(world, SQECS_INVALID, "a position has two or three axes");
    definition->dimensions = desc->axes[2] ? 3 : 2;
    for (uint32_t axis = 0; axis < definition->dimensions; axis++) {
        SQE_TRY(find_number_field(world, definition->position, desc->axes[axis],
                                  &definition->axes[axis]));
        for (uint32_t earlier = 0; earlier < axis; earlier++)
            if (definition->axes[earlier] == definition->axes[axis])
                return SQE_REFUSE(world, SQECS_INVALID, "the axis %s is given twice",
                                  desc->axes[axis]);
    }
    return SQECS_OK;
}

static sqecs_status define_periods(sqecs_world *world, const double *sizes,
                                   sqe_spatial_definition *definition)
{
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        double size = sizes && axis < definition->dimensions ? sizes[axis] : 0;
        if (!(size >= 0 && size < INFINITY))
            return SQE_REFUSE(world, SQECS_INVALID,
                              "wrap gives %s the size %s, but a size is finite and above 0, or 0 "
                              "for an axis that doesn't wrap",
                              definition->axes[axis]->name, sqe_numeral_of_double(size).text);
        definition->periods[axis] = size > 0 ? size : INFINITY;
        definition->wraps |= size > 0;
    }
    return SQECS_OK;
}

static sqecs_status define_spatial(sqecs_world *world, const sqecs_spatial_desc *desc,
                                   const double *wrap, sqe_component *index)
{
    sqe_spatial *spatial = sqe_alloc_zeroed(&world->memory, 1, sizeof *spatial);
    if (!spatial)
        return SQECS_NOMEM;
    sqe_spatial_partition_init(&spatial->partitions[0], &world->store, false);
    sqe_spatial_partition_init(&spatial->partitions[1], &world->store, true);
    index->attachment = spatial;
    index->free_attachment = free_spatial;
    index->tidy_attachment = tidy_spatial;

    sqe_spatial_definition *definition = &spatial->definition;
    SQE_TRY(add_spatial_part(world, index, desc->position, &definition->position));
    SQE_TRY(define_axes(world, desc, definition));
    SQE_TRY(define_periods(world, wrap, definition));
    if (!desc->body != !desc->radius)
        return SQE_REFUSE(world, SQECS_INVALID, "give both a body and its radius, or neither");
    if (desc->body) {
        SQE_TRY(add_spatial_part(world, index, desc->body, &definition->body));
        SQE_TRY(find_number_field(world, definition->body, desc->radius, &definition->radius));
    }
    definition->first_required = index->parts.count;
    if (desc->required_count && !desc->required)
        return SQE_REFUSE(world, SQECS_INVALID, "the list of required components is NULL");
    for (size_t i = 0; i < desc->required_count; i++) {
        sqe_component *required = NULL;
        SQE_TRY(add_spatial_part(world, index, desc->required[i], &required));
    }
    return SQECS_OK;
}

sqecs_status sqe_spatial_create(sqecs_world *world, const sqecs_spatial_desc *desc,
                                const double *wrap, sqe_component **index)
{
    sqe_component *made = NULL;
    SQE_TRY(sqe_component_create(
        world, &(sqecs_component_desc){.name = desc->name, .kind = SQECS_KIND_SPATIAL}, &made));
    sqecs_status status = define_spatial(world, desc, wrap, made);
    if (status != SQECS_OK) {
        sqe_component_release(world, made);
        return SQE_EXPLAIN(world, status, "%s", desc->name);
    }
    *index = made;
    return SQECS_OK;
}

bool sqe_spatial_same_definition(const sqe_component *index, const sqe_component *other)
{
    const sqe_spatial_definition *ours = sqe_spatial_definition_of(index);
    const sqe_spatial_definition *theirs = sqe_spatial_definition_of(other);
    bool same = ours->radius == theirs->radius && index->parts.count == other->parts.count;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        same &=
            ours->axes[axis] == theirs->axes[axis] && ours->periods[axis] == theirs->periods[axis];
    for (size_t i = 0; i < index->parts.count; i++)
        same &= sqe_component_find_part(other, index->parts.items[i].component) != NULL;
    return same;
}

sqecs_status sqe_spatial_require_same_space(sqe_error *error, const sqe_component *index,
                                            const sqe_component *other)
{
    const sqe_spatial_definition *ours = sqe_spatial_definition_of(index);
    const sqe_spatial_definition *theirs = sqe_spatial_definition_of(other);
    if (ours->dimensions != theirs->dimensions)
        return SQE_FAIL(error, SQECS_INVALID, "%s has %u axes, but %s has %u", index->name,
                        ours->dimensions, other->name, theirs->dimensions);
    for (uint32_t axis = 0; axis < ours->dimensions; axis++)
        if (ours->periods[axis] != theirs->periods[axis])
            return SQE_FAIL(error, SQECS_INVALID,
                            "%s and %s wrap differently along %s: declare both with the same wrap",
                            index->name, other->name, ours->axes[axis]->name);
    return SQECS_OK;
}

size_t sqe_spatial_count(const sqe_component *index)
{
    size_t count = 0;
    SQE_EACH_PAGE (number, &sqe_spatial_definition_of(index)->position->rows) {
        sqe_mask members;
        sqe_spatial_members(index, number, &members);
        count += sqe_mask_count(&members);
    }
    return count;
}

size_t sqe_spatial_bytes(const sqe_component *index)
{
    const sqe_spatial *spatial = index->attachment;
    size_t bytes = sqe_block_bytes(spatial->unsorted.items);
    for (size_t i = 0; i < SQE_COUNT_OF(spatial->partitions); i++)
        bytes += sqe_forest_bytes(&spatial->partitions[i].forest) +
                 sqe_hash_grid_bytes(&spatial->partitions[i].grid) +
                 sqe_table_bytes(&spatial->partitions[i].places);
    return bytes;
}
