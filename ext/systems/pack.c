/* Running a SELECT into an array, for ecs_pack and sqecs_select. */
#include "connection/statements.h"
#include "sqlite/values.h"
#include "systems/program.h"

enum {
    MAX_NESTED_PACKS = 16
};

/* The rows are in SQLite's memory, so that a function can return them without a copy. */
typedef struct requested_packing {
    sqe_packing packing;
    sqe_connection *connection;
    const sqe_pack_request *request;
} requested_packing;

static sqecs_status grow_packing(sqe_packing *packing, size_t needed, size_t expected)
{
    sqe_connection *connection = ((requested_packing *)packing)->connection;
    int most_bytes = sqlite3_limit(connection->db, SQLITE_LIMIT_LENGTH, -1);
    size_t most = (size_t)most_bytes / packing->layout.size;
    if (needed > most)
        return SQE_REFUSE(connection->world, SQECS_LIMIT,
                          "the rows take more than %d bytes, which is SQLite's limit for a BLOB",
                          most_bytes);
    size_t capacity = expected >= needed ? expected : SQE_MAX(needed, 2 * packing->capacity);
    capacity = SQE_MIN(capacity, most);
    void *rows = sqlite3_realloc64(packing->rows, capacity * packing->layout.size);
    if (!rows)
        return sqe_out_of_memory(&connection->world->error);
    packing->rows = rows;
    packing->capacity = capacity;
    return SQECS_OK;
}

sqecs_status sqe_packing_lay_out(sqe_sql_program *program, sqlite3_stmt *select)
{
    sqecs_world *world = program->connection->world;
    sqe_array_layout *layout = &program->executor.packing->layout;
    const sqe_pack_request *request = ((requested_packing *)program->executor.packing)->request;
    size_t columns = (size_t)sqlite3_column_count(select);
    if (program->statements.count > 1 || !sqlite3_stmt_readonly(select) || !columns)
        return SQE_REFUSE(world, SQECS_INVALID, "the SQL must be one SELECT");
    SQE_TRY(request->types ? sqe_array_layout_parse(&world->memory, sqe_excerpt_of(request->types),
                                                    columns, layout)
                           : sqe_array_layout_of_struct(&world->memory, request->rows, layout));
    if (layout->fields.count == columns)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID, "the number of %s is %zu, but that of columns is %zu",
                      request->types ? "types" : "fields", layout->fields.count, columns);
}

static sqecs_status pack_current_row(sqecs_world *world, sqe_packing *packing, sqlite3_stmt *select)
{
    if (packing->count == packing->capacity)
        SQE_TRY(grow_packing(packing, packing->count + 1, 0));
    void *row =
        memset(packing->rows + packing->count++ * packing->layout.size, 0, packing->layout.size);
    for (int i = 0; i < (int)packing->layout.fields.count; i++) {
        const sqecs_field *field = &packing->layout.fields.items[i];
        sqe_value value;
        SQE_TRY(sqe_value_for(&world->error, field->type, sqlite3_column_value(select, i), &value));
        sqecs_status status = sqe_array_field_write(&world->memory, field, row, value);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "row %zu, column %d", packing->count, i + 1);
    }
    return SQECS_OK;
}

sqecs_status sqe_packing_collect(sqe_sql_program *program, sqlite3_stmt *select, int *code)
{
    sqe_connection *connection = program->runs_on;
    program->executor.packing->count = 0;
    while ((*code = sqlite3_step(select)) == SQLITE_ROW)
        SQE_TRY(pack_current_row(connection->world, program->executor.packing, select));
    return sqe_sql_status(connection, *code);
}

static sqecs_status run_packing(requested_packing *packed)
{
    sqe_connection *connection = packed->connection;
    sqe_program *program = NULL;
    int64_t changed = 0;
    if (connection->packs_running == MAX_NESTED_PACKS)
        return SQE_REFUSE(connection->world, SQECS_LIMIT, "calls are nested more than %d deep",
                          MAX_NESTED_PACKS);
    SQE_TRY(sqe_connection_refresh(connection));
    SQE_TRY(sqe_program_create_for_call(connection, packed->request->select,
                                        packed->request->values, &program));
    ((sqe_sql_program *)program)->is_query = true;
    ((sqe_sql_program *)program)->executor.packing = &packed->packing;
    connection->packs_running++;
    sqecs_status status = sqe_program_run_once(connection->world, program, &changed);
    connection->packs_running--;
    program->destroy(connection->world, program);
    return status;
}

sqecs_status sqe_pack(sqe_connection *connection, const sqe_pack_request *request, void **rows,
                      size_t *count, size_t *row_size)
{
    requested_packing packed = {{.grow = grow_packing}, connection, request};
    sqecs_status status = run_packing(&packed);
    bool has_rows = status == SQECS_OK && packed.packing.count > 0;
    sqe_free(&connection->world->memory, packed.packing.layout.fields.items);
    if (!has_rows)
        sqlite3_free(packed.packing.rows);
    *rows = has_rows ? packed.packing.rows : NULL;
    *count = has_rows ? packed.packing.count : 0;
    *row_size = packed.packing.layout.size;
    return status;
}
