/* The parameters of a system's or a call's SQL: :dt, :tick, :time, and the numbered values. */
#include "executor/executor.h"

#include "connection/statements.h"
#include "sqlite/values.h"
#include "world/counters.h"
#include "world/running.h"

/* Returns false if the parameter is none of ours. */
static bool find_parameter_value(const sqe_executor *executor, const char *name, sqe_value *value)
{
    const sqecs_world *world = executor->connection->world;
    const sqe_value *bound = name ? sqe_bound_value_named(executor->values, name) : NULL;
    sqe_parameter parameter = name ? sqe_parameter_named(name + 1) : SQE_PARAMETER_UNKNOWN;
    *value = bound                             ? *bound
             : parameter == SQE_PARAMETER_TICK ? sqe_integer(sqe_counters_of(world)->tick)
             : parameter == SQE_PARAMETER_DT   ? sqe_real(world->running->dt)
                                               : sqe_real(world->running->time);
    return bound || parameter != SQE_PARAMETER_UNKNOWN;
}

/* The values outlive the statement, so an array is not copied. */
sqecs_status sqe_parameters_bind(const sqe_executor *executor, sqlite3_stmt *statement)
{
    int code = SQLITE_OK;
    for (int n = sqlite3_bind_parameter_count(statement); code == SQLITE_OK && n > 0; n--) {
        sqe_value value;
        if (find_parameter_value(executor, sqlite3_bind_parameter_name(statement, n), &value))
            code = value.type == SQE_VALUE_BLOB
                       ? sqlite3_bind_blob64(statement, n, value.bytes, value.size, SQLITE_STATIC)
                       : sqe_value_bind(statement, n, value);
    }
    return sqe_sql_status(executor->connection, code);
}

sqecs_status sqe_parameters_check(const sqe_executor *executor, sqlite3_stmt *statement)
{
    for (int number = 1; number <= sqlite3_bind_parameter_count(statement); number++) {
        const char *name = sqlite3_bind_parameter_name(statement, number);
        sqe_value value;
        if (!find_parameter_value(executor, name, &value))
            return SQE_REFUSE(
                executor->connection->world, SQECS_INVALID,
                "no such parameter: %s; there are :dt, :tick and :time%s", name ? name : "?",
                executor->values.count ? ", and ?1, ?2 and so on for the values" : "");
    }
    return SQECS_OK;
}

/* A bare ? takes the number after the `highest` so far in its statement, as in SQLite. Any number
 * above `count` may be returned as another such number. */
static size_t number_of_parameter(sqe_token parameter, size_t highest, size_t count)
{
    size_t number = parameter.length == 1 ? highest + 1 : 0;
    for (size_t i = 1; i < parameter.length && number <= count; i++)
        number = number * 10 + (size_t)(parameter.text[i] - '0');
    return number;
}

static sqecs_status append_renamed(sqecs_world *world, sqlite3_str *text, const char *sql,
                                   size_t count)
{
    size_t highest = 0;
    for (sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql)); lexer.token.kind != SQE_TOKEN_END;) {
        sqe_token token = sqe_lexer_take(&lexer);
        if (sqe_token_is(token, ";"))
            highest = 0;
        if (token.kind != SQE_TOKEN_PARAMETER || token.text[0] != '?')
            continue;
        size_t number = number_of_parameter(token, highest, count);
        if (number == 0 || number > count)
            return SQE_REFUSE(world, SQECS_INVALID,
                              "the parameter %.*s has no value: the call gives %zu",
                              (int)SQE_MIN(token.length, 20), token.text, count);
        highest = SQE_MAX(highest, number);
        sqlite3_str_append(text, sql, (int)(token.text - sql));
        sqlite3_str_appendf(text, SQE_BOUND_PREFIX "%lld ", (long long)number);
        sql = token.text + token.length;
    }
    sqlite3_str_appendall(text, sql);
    return SQECS_OK;
}

sqecs_status sqe_parameters_rename(sqe_connection *connection, const char *sql, size_t count,
                                   char **renamed)
{
    sqlite3_str *text = sqlite3_str_new(connection->db);
    sqecs_status status = append_renamed(connection->world, text, sql, count);
    if (status == SQECS_OK)
        return sqe_text_finish(&connection->world->error, text, renamed);
    sqlite3_free(sqlite3_str_finish(text));
    return status;
}
