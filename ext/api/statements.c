/* The public calls that run a program's own SQL, with its values. */
#include "base/descriptor.h"
#include "connection/transaction.h"
#include "sqecs_sqlite.h"
#include "systems/program.h"

static sqecs_status convert_c_value(sqecs_world *world, const sqecs_value *given, sqe_value *value)
{
    bool is_text = given->type == SQECS_TEXT;
    if (!given->type)
        *value = sqe_null();
    else if (given->type == SQECS_INT64)
        *value = sqe_integer(given->integer);
    else if (given->type == SQECS_FLOAT64)
        *value = sqe_real(given->real);
    else if (!sqe_type_is_blob(given->type))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the type must be SQECS_INT64, SQECS_FLOAT64, SQECS_TEXT, SQECS_BLOB, or "
                          "0 for NULL");
    else if (given->size && !given->bytes)
        return SQE_REFUSE(world, SQECS_INVALID, "it has a size, but its bytes are NULL");
    else if (is_text && !given->size)
        *value = sqe_text(given->bytes);
    else
        *value = (sqe_value){.type = is_text ? SQE_VALUE_TEXT : SQE_VALUE_BLOB,
                             .bytes = given->size ? given->bytes : "",
                             .size = given->size};
    if (value->size > SQE_MAX_BLOB_SIZE)
        return SQE_REFUSE(world, SQECS_LIMIT, "it has more than %d bytes", SQE_MAX_BLOB_SIZE);
    return SQECS_OK;
}

/* Free `values->items` with sqe_free, even after a failure. */
static sqecs_status convert_c_values(sqecs_world *world, const sqecs_value *given, size_t count,
                                     sqe_bound_values *values)
{
    *values = (sqe_bound_values){0};
    if (!count)
        return SQECS_OK;
    if (!given)
        return SQE_REFUSE(world, SQECS_INVALID, "the pointer to the values is NULL");
    sqe_value *items = sqe_alloc_zeroed(&world->memory, count, sizeof *items);
    if (!items)
        return SQECS_NOMEM;
    *values = (sqe_bound_values){items, count};
    for (size_t i = 0; i < count; i++) {
        sqecs_status status = convert_c_value(world, &given[i], &items[i]);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "the value of ?%zu", i + 1);
    }
    return SQECS_OK;
}

typedef struct exec_request {
    const char *sql;
    sqe_bound_values values;
    int64_t rows;
} exec_request;

static sqecs_status execute_request(sqecs_world *world, void *argument)
{
    exec_request *request = argument;
    return sqe_program_execute(world->host_context, request->sql, request->values, &request->rows);
}

sqecs_status sqecs_exec_with(sqecs_world *world, const char *sql, const sqecs_value *values,
                             size_t value_count, int64_t *rows)
{
    sqe_connection *connection = NULL;
    exec_request request = {.sql = sql ? sql : ""};
    SQE_TRY(sqe_connection_of(world, "sqecs_exec", &connection));
    sqecs_status status = convert_c_values(world, values, value_count, &request.values);
    if (status == SQECS_OK)
        status = sqe_transaction_atomically(connection, execute_request, &request);
    sqe_free(&world->memory, request.values.items);
    if (status == SQECS_OK && rows)
        *rows = request.rows;
    return status;
}

sqecs_status sqecs_exec(sqecs_world *world, const char *sql, int64_t *rows)
{
    return sqecs_exec_with(world, sql, NULL, 0, rows);
}

static sqecs_status hand_over_rows(sqecs_world *world, const sqecs_select_desc *desc,
                                   const void *rows, size_t count)
{
    if (!desc->allocate && count > desc->capacity)
        return SQE_REFUSE(world, SQECS_LIMIT, "the SELECT gives %zu rows, but the capacity is %zu",
                          count, desc->capacity);
    void *array = desc->allocate ? desc->allocate(desc->context, count) : desc->rows;
    if (!array)
        return SQE_REFUSE(world, SQECS_NOMEM, "there is no memory for the %zu rows", count);
    memcpy(array, rows, count * desc->size);
    return SQECS_OK;
}

sqecs_status sqecs_select(sqecs_world *world, const sqecs_select_desc *desc, size_t *count)
{
    sqecs_select_desc given;
    SQE_READ_DESCRIPTOR(sqecs_select_desc, context, &given, desc);
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, "sqecs_select", &connection));
    if (given.capacity && !given.rows)
        return SQE_REFUSE(world, SQECS_INVALID, "there is a capacity, but the rows are NULL");
    sqecs_component_desc shape = {
        .size = given.size, .fields = given.fields, .field_count = given.field_count};
    sqe_pack_request request = {.select = given.sql ? given.sql : "", .rows = &shape};
    void *rows = NULL;
    size_t found = 0;
    size_t row_size = 0;
    sqecs_status status = convert_c_values(world, given.values, given.value_count, &request.values);
    if (status == SQECS_OK)
        status = sqe_pack(connection, &request, &rows, &found, &row_size);
    if (rows)
        status = hand_over_rows(world, &given, rows, found);
    sqe_free(&world->memory, request.values.items);
    sqlite3_free(rows);
    if (count)
        *count = found;
    return status;
}
