#include "world/convert.h"

#include "world/rows.h"

static sqecs_status convert_strictly(const sqe_conversion *conversion, const sqecs_field *field,
                                     const sqecs_field *from, const void *source)
{
    sqe_value value = sqe_field_read(from, source);
    if (from->type == field->type && sqe_type_is_real(field->type))
        /* As a value, NaN would be NULL and -0.0 would be 0.0. */
        memcpy((char *)conversion->row + field->offset, (const char *)source + from->offset,
               field->size);
    else if (value.type == SQE_VALUE_NULL && sqe_field_refuses_null(field))
        sqe_field_copy(field, conversion->row, conversion->component->layout.defaults);
    else
        return sqe_field_write(&conversion->world->memory, field, conversion->row, value);
    return SQECS_OK;
}

sqecs_status sqe_conversion_begin(sqe_conversion *conversion)
{
    sqe_memory *memory = &conversion->world->memory;
    const sqe_layout *layout = &conversion->component->layout;
    if (!conversion->convert_field)
        conversion->convert_field = convert_strictly;
    conversion->sources =
        sqe_alloc_zeroed(memory, layout->field_count, sizeof *conversion->sources);
    conversion->row = sqe_row_duplicate(memory, layout, layout->defaults);
    if (!conversion->sources || !conversion->row)
        return SQECS_NOMEM;
    for (uint32_t i = 0; i < layout->field_count; i++)
        conversion->sources[i] = sqe_layout_find(conversion->source_layout, layout->fields[i].name);
    return SQECS_OK;
}

void sqe_conversion_end(sqe_conversion *conversion)
{
    sqe_memory *memory = &conversion->world->memory;
    sqe_row_free(memory, &conversion->component->layout, conversion->row);
    sqe_free(memory, conversion->sources);
}

sqecs_status sqe_row_convert(const sqe_conversion *conversion, const void *source,
                             sqecs_entity entity)
{
    const sqe_component *component = conversion->component;
    for (uint32_t i = 0; i < component->layout.field_count; i++) {
        const sqecs_field *field = &component->layout.fields[i];
        const sqecs_field *from = conversion->sources[i];
        sqecs_status status =
            from ? conversion->convert_field(conversion, field, from, source) : SQECS_OK;
        if (status != SQECS_OK)
            return sqe_row_explain(conversion->world, status, component, field, entity);
    }
    return SQECS_OK;
}
