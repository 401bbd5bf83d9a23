#include "store/array_layout.h"

#include "base/text.h"

#include <math.h>

static const struct {
    const char *name;
    sqecs_type type;
} type_aliases[] = {
    {"INT", SQECS_INT64},     {"INTEGER", SQECS_INT64}, {"BIGINT", SQECS_INT64},
    {"BOOLEAN", SQECS_BOOL},  {"REAL", SQECS_FLOAT64},  {"DOUBLE", SQECS_FLOAT64},
    {"FLOAT", SQECS_FLOAT64}, {"VARCHAR", SQECS_TEXT},
};

sqecs_type sqe_type_named(sqe_token word)
{
    for (size_t i = 0; i < SQE_COUNT_OF(type_aliases); i++)
        if (sqe_token_is(word, type_aliases[i].name))
            return type_aliases[i].type;
    for (sqecs_type type = SQECS_INT64; type <= SQECS_ENTITY; type++)
        if (sqe_token_is(word, sqe_type_describe(type)->name))
            return type;
    return 0;
}

static sqecs_status refuse_among_types(sqe_error *error, sqe_token found, const char *wanted)
{
    if (found.kind == SQE_TOKEN_END)
        return SQE_FAIL(error, SQECS_INVALID, "the types end where %s is expected", wanted);
    return SQE_FAIL(error, SQECS_INVALID, "in the types, expected %s, but found %.*s", wanted,
                    (int)sqe_utf8_prefix(found.text, found.length, 40), found.text);
}

/* Returns the n of BYTES(n), or 0 unless it is from 1 to the size of the largest row. */
static size_t take_size_of_bytes(sqe_lexer *lexer)
{
    if (!sqe_lexer_accept(lexer, "("))
        return 0;
    sqe_token digits = sqe_lexer_take(lexer);
    size_t size = 0;
    for (size_t i = 0; i < digits.length && size <= SQECS_MAX_ROW_SIZE; i++) {
        if (digits.text[i] < '0' || digits.text[i] > '9')
            return 0;
        size = size * 10 + (size_t)(digits.text[i] - '0');
    }
    return size <= SQECS_MAX_ROW_SIZE && sqe_lexer_accept(lexer, ")") ? size : 0;
}

static sqecs_status take_fixed_type(sqe_error *error, sqe_lexer *lexer, sqecs_field *field)
{
    sqe_token word = sqe_lexer_take(lexer);
    *field = (sqecs_field){.type = sqe_type_named(word)};
    if (!field->type || sqe_type_is_blob(field->type))
        return refuse_among_types(error, word,
                                  "a type of fixed size (INT, INT32, INT16, INT8, UINT32, UINT16, "
                                  "UINT8, BOOL, REAL, FLOAT32, BYTES(n) or ENTITY)");
    if (sqe_token_is(word, "DOUBLE"))
        sqe_lexer_accept(lexer, "PRECISION");
    if (field->type == SQECS_BYTES && !(field->size = take_size_of_bytes(lexer)))
        return SQE_FAIL(error, SQECS_INVALID, "write BYTES(n), with n from 1 to %d",
                        SQECS_MAX_ROW_SIZE);
    return SQECS_OK;
}

sqecs_status sqe_array_layout_parse(sqe_memory *memory, sqe_excerpt types, size_t columns,
                                    sqe_array_layout *layout)
{
    sqe_lexer lexer = sqe_lexer_over(types.text, types.length);
    sqecs_field field;
    bool has_comma = false;
    layout->fields.count = 0;
    do {
        if (layout->fields.count == SQECS_MAX_FIELDS)
            return SQE_FAIL(memory->error, SQECS_LIMIT, "there are more than %d types",
                            SQECS_MAX_FIELDS);
        SQE_TRY(take_fixed_type(memory->error, &lexer, &field));
        if (!SQE_PUSH(memory, &layout->fields, field))
            return SQECS_NOMEM;
        if (sqe_lexer_accept(&lexer, ","))
            has_comma = true;
        else if (lexer.token.kind != SQE_TOKEN_END)
            return refuse_among_types(memory->error, lexer.token, "a comma");
    } while (lexer.token.kind != SQE_TOKEN_END);
    while (!has_comma && layout->fields.count < columns)
        if (!SQE_PUSH(memory, &layout->fields, field))
            return SQECS_NOMEM;
    size_t alignment = 0;
    sqe_fields_arrange(layout->fields.items, layout->fields.count, &layout->size, &alignment);
    return SQECS_OK;
}

sqecs_status sqe_array_layout_of_struct(sqe_memory *memory, const sqecs_component_desc *desc,
                                        sqe_array_layout *layout)
{
    sqe_layout checked;
    SQE_TRY(sqe_layout_create(memory, desc, &checked));
    sqecs_status status = SQECS_OK;
    for (uint32_t i = 0; status == SQECS_OK && i < checked.field_count; i++) {
        sqecs_field field = checked.fields[i];
        if (sqe_type_is_blob(field.type))
            status = SQE_FAIL(memory->error, SQECS_INVALID,
                              "%s is %s, but an array holds only types of fixed size", field.name,
                              sqe_type_describe(field.type)->name);
        else if (!SQE_PUSH(memory, &layout->fields,
                           ((sqecs_field){NULL, field.type, field.offset, field.size, 0})))
            status = SQECS_NOMEM;
    }
    layout->size = checked.size;
    sqe_layout_free(memory, &checked);
    return status;
}

sqecs_status sqe_array_layout_for_unpacking(sqe_memory *memory, sqe_value blob, sqe_value types,
                                            sqe_array_layout *layout)
{
    sqe_error *error = memory->error;
    if (types.type != SQE_VALUE_TEXT)
        return SQE_FAIL(error, SQECS_INVALID,
                        "the types must be text, such as 'ENTITY, FLOAT32', not %s",
                        sqe_value_show(types).text);
    SQE_TRY(sqe_array_layout_parse(memory, (sqe_excerpt){types.bytes, types.size}, 1, layout));
    if (layout->fields.count > SQE_MAX_UNPACKED_COLUMNS)
        return SQE_FAIL(error, SQECS_LIMIT, "there are %zu types, but at most %d columns",
                        layout->fields.count, SQE_MAX_UNPACKED_COLUMNS);
    if (blob.type != SQE_VALUE_BLOB)
        return SQE_FAIL(error, SQECS_INVALID, "the array must be a BLOB, not %s",
                        sqe_value_show(blob).text);
    if (blob.size % layout->size)
        return SQE_FAIL(error, SQECS_INVALID,
                        "the BLOB has %zu bytes, which is not a whole number of rows of %zu bytes",
                        blob.size, layout->size);
    return SQECS_OK;
}

sqecs_status sqe_array_field_write(sqe_memory *memory, const sqecs_field *field, void *row,
                                   sqe_value value)
{
    return value.type == SQE_VALUE_NULL && sqe_type_is_real(field->type)
               ? sqe_field_write_exactly(field, row, NAN)
               : sqe_field_write(memory, field, row, value);
}
