#include "sqlite/saved_values.h"

#include "sqlite/values.h"

#include <math.h>

sqe_value sqe_saved_read(const sqecs_field *field, const void *row)
{
    sqe_value value = sqe_field_read(field, row);
    bool is_nan = value.type == SQE_VALUE_NULL && sqe_type_is_real(field->type);
    return is_nan ? sqe_text(SQE_NAN_TEXT) : value;
}

sqecs_status sqe_saved_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             const void *defaults, sqe_value value)
{
    void *member = (char *)row + field->offset;
    if (sqe_type_is_real(field->type) && value.type == SQE_VALUE_REAL && value.real == 0)
        return sqe_field_write_exactly(field, row, value.real);
    if (sqe_type_is_real(field->type) && sqe_value_spells_nan(value))
        return sqe_field_write_exactly(field, row, NAN);
    if (field->type == SQECS_ENTITY && value.type == SQE_VALUE_INTEGER) {
        *(int64_t *)member = value.integer;
        return SQECS_OK;
    }
    if (value.type == SQE_VALUE_NULL && sqe_field_refuses_null(field)) {
        sqe_field_copy(field, row, defaults);
        return SQECS_OK;
    }
    return sqe_field_write(memory, field, row, value);
}
