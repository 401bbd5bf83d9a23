/* Query tables (USING query). A cursor runs the SELECT once, and keeps the rows. As the inner loop
 * of a join, it builds a hash index on one column, and looks the rows up in that. */
#include "tables/query.h"

#include "base/keymap.h"
#include "base/text.h"
#include "connection/internal_table.h"
#include "connection/statements.h"
#include "sandbox/query_guard.h"
#include "sql/token.h"
#include "sqlite/optional.h"
#include "sqlite/plain_cursor.h"
#include "sqlite/values.h"
#include "systems/program.h"

typedef struct query_table {
    sqe_internal_table internal;
    sqe_program *program;
    size_t column_count;
} query_table;

typedef struct query_cursor {
    sqlite3_vtab_cursor base;
    sqe_value_list result;
    size_t row_count;
    bool is_filled;
    size_t row; /* the current row, or `row_count` at the end */

    /* A hash index over the rows. `key_column` is its column + 1, or 0 if there is no index. */
    size_t key_column;
    sqe_keymap first_rows; /* hash -> its first row + 1 */
    size_t *next_rows;     /* by row: the next row with the same hash, or `row_count` */
    uint32_t key_types;    /* a bit for each type of value in the key column */
    bool uses_index;
} query_cursor;

static query_table *table_of_query(const sqlite3_vtab_cursor *cursor)
{
    return (query_table *)cursor->pVtab;
}

/* ---- Declaring ---- */

/* As in a view, a repeated column name gets a number: x, x:1, x:2. */
static void declare_query_column(sqlite3_str *text, sqlite3_stmt *select, int column)
{
    const char *name = sqlite3_column_name(select, column);
    const char *type = sqe_declared_type(select, column);
    int duplicates = 0;
    for (int i = 0; name && i < column; i++)
        duplicates += sqlite3_stricmp(sqlite3_column_name(select, i), name) == 0;
    static const char *const types[] = {[SQE_AFFINITY_BLOB] = "",
                                        [SQE_AFFINITY_TEXT] = "TEXT",
                                        [SQE_AFFINITY_NUMERIC] = "NUMERIC",
                                        [SQE_AFFINITY_INTEGER] = "INTEGER",
                                        [SQE_AFFINITY_REAL] = "REAL"};
    sqlite3_str_appendf(text, "%s\"%w", column ? ", " : "CREATE TABLE x(", name);
    if (duplicates)
        sqlite3_str_appendf(text, ":%d", duplicates);
    sqlite3_str_appendf(text, "\" %s", types[sqe_affinity_of_type(type ? type : "")]);
}

static sqecs_status check_query_text(sqecs_world *world, const char *sql)
{
    sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql));
    bool is_select = sqe_token_is(lexer.token, "SELECT") || sqe_token_is(lexer.token, "WITH") ||
                     sqe_token_is(lexer.token, "VALUES");
    for (; is_select && lexer.token.kind != SQE_TOKEN_END; sqe_lexer_take(&lexer)) {
        if (lexer.token.kind == SQE_TOKEN_PARAMETER)
            return SQE_REFUSE(world, SQECS_INVALID,
                              "a query takes no parameters, as a view takes none");
        is_select = !sqe_token_is(lexer.token, ";");
    }
    return is_select
               ? SQECS_OK
               : SQE_REFUSE(world, SQECS_INVALID, "write USING query(SELECT ...), with one SELECT");
}

static sqecs_status declare_query(sqe_connection *connection, const char *sql, size_t *column_count)
{
    sqecs_world *world = connection->world;
    sqlite3_stmt *select = NULL;
    SQE_TRY(check_query_text(world, sql));
    bool was_describing = connection->is_describing;
    connection->is_describing = true;
    sqecs_status prepared = sqe_statement_format(connection, &select, "%s", sql);
    connection->is_describing = was_describing;
    SQE_TRY(prepared);
    bool only_reads = sqlite3_stmt_readonly(select);
    sqlite3_str *text = sqlite3_str_new(connection->db);
    *column_count = (size_t)sqlite3_column_count(select);
    for (int i = 0; i < (int)*column_count; i++)
        declare_query_column(text, select, i);
    sqlite3_str_appendall(text, ")");
    sqlite3_finalize(select);
    char *declaration = NULL;
    SQE_TRY(sqe_text_finish(&world->error, text, &declaration));
    sqecs_status status =
        only_reads ? sqe_sql_status(connection, sqlite3_declare_vtab(connection->db, declaration))
                   : SQE_REFUSE(world, SQECS_INVALID, "a query only reads: write a SELECT");
    sqlite3_free(declaration);
    return status;
}

static int disconnect_query(sqlite3_vtab *base)
{
    sqe_program *program = ((query_table *)base)->program;
    if (program)
        program->destroy(sqe_internal_connection(base)->world, program);
    return sqe_internal_disconnect(base);
}

/* Connecting succeeds even if the query's tables are gone, as it could not be dropped otherwise.
 * The error is reported when the query is read. */
static sqecs_status make_query_table(sqe_connection *connection, const char *sql, bool is_in_file,
                                     bool is_new, sqlite3_vtab **made)
{
    query_table initial = {.internal.connection = connection};
    if (is_in_file && is_new)
        SQE_TRY(sqe_query_guard(connection, sql));
    sqecs_status status = declare_query(connection, sql, &initial.column_count);
    if (status != SQECS_OK && (is_new || sqe_status_aborts_transaction(status)))
        return status;
    if (status != SQECS_OK) {
        initial.column_count = 0;
        SQE_TRY(sqe_sql_status(connection,
                               sqlite3_declare_vtab(connection->db, "CREATE TABLE x(unknown)")));
    }
    sqlite3_vtab_config(connection->db, SQLITE_VTAB_INNOCUOUS);
    query_table *table = sqlite3_malloc(sizeof *table);
    if (!table)
        return sqe_out_of_memory(&connection->world->error);
    *table = initial;
    sqe_connection_hold(connection);
    status = sqe_program_create_query(connection, sql, is_in_file, &table->program);
    if (status == SQECS_OK)
        *made = &table->internal.base;
    else
        disconnect_query(&table->internal.base);
    return status;
}

/* A query with a gate came from a file, or was checked before it got the gate. So it is created
 * even if it doesn't compile, and is checked when it is read. */
static sqecs_status make_gated_query_table(sqe_connection *connection, const char *name,
                                           sqe_excerpt select, bool is_in_file, sqlite3_vtab **made)
{
    char *sql = sqlite3_mprintf("%.*s", (int)select.length, select.text);
    if (!sql)
        return sqe_out_of_memory(&connection->world->error);
    sqecs_status status = make_query_table(connection, sql, is_in_file, false, made);
    sqlite3_free(sql);
    SQE_TRY(status);
    status = sqe_program_set_gate(((query_table *)*made)->program, name);
    if (status != SQECS_OK)
        disconnect_query(*made);
    return status;
}

/* SQLite has split the SELECT into arguments at its commas, so join them again. The table's name is
 * copied, because a failing statement may roll back, which frees `given`. */
static int open_query_table(sqe_connection *connection, int count, const char *const *given,
                            bool is_new, sqlite3_vtab **made, char **message)
{
    sqlite3_str *builder = sqlite3_str_new(connection->db);
    char *sql = NULL;
    for (int i = 3; i < count; i++)
        sqlite3_str_appendf(builder, "%s%s", i > 3 ? ", " : "", given[i]);
    sqecs_status status = sqe_text_finish(&connection->world->error, builder, &sql);
    char *name = sqlite3_mprintf("%s", given[2]);
    if (status == SQECS_OK && !name)
        status = sqe_out_of_memory(&connection->world->error);
    if (status == SQECS_OK) {
        bool is_in_file = !sqe_name_equals(given[1], "temp");
        sqe_view_text text = {.select = sqe_excerpt_of(sql)};
        sqe_view_strip_gate(&text);
        status = text.is_gated
                     ? make_gated_query_table(connection, name, text.select, is_in_file, made)
                     : make_query_table(connection, sql, is_in_file, is_new, made);
    }
    if (status != SQECS_OK && name)
        status = SQE_EXPLAIN(connection->world, status, "%.100s", name);
    sqlite3_free(name);
    sqlite3_free(sql);
    return sqe_report(connection->world, message, status);
}

static int create_query(sqlite3 *db, void *connection, int count, const char *const *given,
                        sqlite3_vtab **made, char **message)
{
    (void)db;
    return open_query_table(connection, count, given, true, made, message);
}

static int connect_query(sqlite3 *db, void *connection, int count, const char *const *given,
                         sqlite3_vtab **made, char **message)
{
    (void)db;
    return open_query_table(connection, count, given, false, made, message);
}

static int rename_query(sqlite3_vtab *table, const char *name)
{
    (void)table, (void)name;
    return SQLITE_OK;
}

/* ---- Reading ---- */

/* idxNum is the column of an equality + 1, or 0. SQLite checks the equality again. A system that
 * reads the query compiles its SELECT inline, like a view, and may never open a cursor. So the
 * query guard runs here, while the system is being prepared. */
static int plan_query(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const query_table *table = (query_table *)base;
    sqe_connection *connection = table->internal.connection;
    if (connection->program_being_prepared) {
        connection->program_being_prepared->reads_any_event = true;
        sqecs_status status = sqe_program_guard(table->program);
        if (status != SQECS_OK)
            return sqe_report(connection->world, &base->zErrMsg, status);
    }
    info->estimatedCost = (double)(info->estimatedRows = 1000);
    for (int i = 0; i < info->nConstraint && !info->idxNum; i++) {
        if (!info->aConstraint[i].usable || info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ ||
            info->aConstraint[i].iColumn < 0 || sqlite3_vtab_in(info, i, -1) ||
            !sqe_name_equals(sqlite3_vtab_collation(info, i), "BINARY"))
            continue;
        info->idxNum = info->aConstraint[i].iColumn + 1;
        info->aConstraintUsage[i].argvIndex = 1;
        info->estimatedCost = (double)(info->estimatedRows = 10);
    }
    return SQLITE_OK;
}

static int open_query(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    (void)table;
    return sqe_plain_cursor_open(sizeof(query_cursor), opened);
}

static int close_query(sqlite3_vtab_cursor *base)
{
    query_cursor *cursor = (query_cursor *)base;
    sqe_memory *memory = &sqe_internal_connection(base->pVtab)->world->memory;
    sqe_value_list_free(memory, &cursor->result);
    sqe_keymap_free(&cursor->first_rows, memory);
    sqe_free(memory, cursor->next_rows);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static sqecs_status index_query_rows(query_cursor *cursor, sqe_memory *memory, size_t key_column)
{
    size_t column_count = table_of_query(&cursor->base)->column_count;
    cursor->next_rows = sqe_alloc_zeroed(memory, cursor->row_count, sizeof *cursor->next_rows);
    if (!cursor->next_rows)
        return SQECS_NOMEM;
    for (size_t row = cursor->row_count; row-- > 0;) {
        sqe_value key = sqe_value_list_at(&cursor->result, row * column_count + key_column - 1);
        uint64_t hash = sqe_value_hash(0, key);
        uint64_t next = sqe_keymap_get(&cursor->first_rows, hash);
        SQE_TRY(sqe_keymap_reserve(&cursor->first_rows, memory));
        sqe_keymap_set(&cursor->first_rows, hash, row + 1);
        cursor->next_rows[row] = next ? (size_t)next - 1 : cursor->row_count;
        cursor->key_types |= 1U << key.type;
    }
    cursor->key_column = key_column;
    return SQECS_OK;
}

/* Returns false if the comparison may convert between text and numbers, in which case equal values
 * can have different hashes. */
static bool compares_without_conversion(const query_cursor *cursor, sqe_value key)
{
    uint32_t numbers = 1U << SQE_VALUE_INTEGER | 1U << SQE_VALUE_REAL;
    uint32_t types = cursor->key_types | 1U << key.type;
    return !(types & 1U << SQE_VALUE_TEXT) || !(types & numbers);
}

static sqecs_status start_query_rows(query_cursor *cursor, size_t key_column, sqlite3_value *given)
{
    const query_table *table = table_of_query(&cursor->base);
    bool is_first = !cursor->is_filled;
    cursor->row = 0;
    cursor->uses_index = false;
    if (is_first) {
        SQE_TRY(sqe_program_query(table->program, table->column_count, &cursor->result));
        cursor->row_count = cursor->result.values.count / table->column_count;
        cursor->is_filled = true;
    } else if (key_column && !cursor->next_rows) {
        SQE_TRY(index_query_rows(cursor, &table->internal.connection->world->memory, key_column));
    }
    if (!key_column || key_column != cursor->key_column)
        return SQECS_OK;
    sqe_value key = sqe_value_from(given);
    bool is_numeral =
        key.type == SQE_VALUE_TEXT && key.bytes && strpbrk(key.bytes, "0123456789") != NULL;
    cursor->uses_index = compares_without_conversion(cursor, key) && !is_numeral;
    uint64_t first =
        cursor->uses_index ? sqe_keymap_get(&cursor->first_rows, sqe_value_hash(0, key)) : 1;
    cursor->row = first ? (size_t)first - 1 : cursor->row_count;
    return SQECS_OK;
}

static int start_query(sqlite3_vtab_cursor *base, int key_column, const char *unused, int count,
                       sqlite3_value **values)
{
    (void)unused;
    return sqe_report(
        sqe_internal_connection(base->pVtab)->world, &base->pVtab->zErrMsg,
        start_query_rows((query_cursor *)base, (size_t)key_column, count ? values[0] : NULL));
}

static int advance_query(sqlite3_vtab_cursor *base)
{
    query_cursor *cursor = (query_cursor *)base;
    cursor->row = cursor->uses_index ? cursor->next_rows[cursor->row] : cursor->row + 1;
    return SQLITE_OK;
}

static int query_has_ended(sqlite3_vtab_cursor *base)
{
    return ((query_cursor *)base)->row >= ((query_cursor *)base)->row_count;
}

static int read_query_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const query_cursor *cursor = (query_cursor *)base;
    sqe_value_result(context, sqe_value_list_at(&cursor->result,
                                                cursor->row * table_of_query(base)->column_count +
                                                    (size_t)column));
    return SQLITE_OK;
}

static int read_query_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((query_cursor *)base)->row + 1;
    return SQLITE_OK;
}

int sqe_query_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xCreate = create_query,
                                          .xConnect = connect_query,
                                          .xBestIndex = plan_query,
                                          .xDisconnect = disconnect_query,
                                          .xDestroy = disconnect_query,
                                          .xOpen = open_query,
                                          .xClose = close_query,
                                          .xFilter = start_query,
                                          .xNext = advance_query,
                                          .xEof = query_has_ended,
                                          .xColumn = read_query_column,
                                          .xRowid = read_query_rowid,
                                          .xRename = rename_query};
    return connection->sandbox_of ? SQLITE_OK
                                  : sqe_module_register(connection, SQE_QUERY_MODULE, &module);
}
