#include "support/script.h"

#include "support/database.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARAMETERS = 64
};

typedef struct script {
    const char *name;
    const char *at; /* the start of the next line */
    int line;       /* the number of the last line read */
    sqlite3 *db;
    struct {
        char name[64];
        sqlite3_value *value;
    } parameters[MAX_PARAMETERS];
    size_t parameter_count;
    size_t statements;
} script;

typedef struct outcome {
    int line;
    char *rows;
    char *error; /* NULL if it succeeded */
    sqlite3_value *first;
} outcome;

/* Consumes the next line, and returns it without its newline. Free it with sqlite3_free. */
static char *take_line(script *run)
{
    size_t length = strcspn(run->at, "\n");
    char *line = sqlite3_mprintf("%.*s", (int)length, run->at);
    run->at += length + (run->at[length] == '\n');
    run->line++;
    return line;
}

/* If the next line starts with `prefix`, consumes it and returns the rest, to be freed with
 * sqlite3_free. Otherwise returns NULL. */
static char *take_directive(script *run, const char *prefix)
{
    if (strncmp(run->at, prefix, 3) != 0)
        return NULL;
    run->at += 3 + strspn(run->at + 3, " ");
    return take_line(run);
}

static void bind_parameters(const script *run, sqlite3_stmt *statement)
{
    for (size_t i = 0; i < run->parameter_count; i++) {
        int number = sqlite3_bind_parameter_index(statement, run->parameters[i].name);
        if (number)
            sqlite3_bind_value(statement, number, run->parameters[i].value);
    }
}

static outcome execute(const script *run, const char *sql)
{
    outcome result = {.line = run->line};
    sqlite3_str *rows = sqlite3_str_new(NULL);
    int code = SQLITE_OK;
    while (code == SQLITE_OK && *sql) {
        sqlite3_stmt *statement = NULL;
        code = sqlite3_prepare_v2(run->db, sql, -1, &statement, &sql);
        if (!statement)
            continue;
        bind_parameters(run, statement);
        while (sqlite3_step(statement) == SQLITE_ROW) {
            if (!result.first)
                result.first = sqlite3_value_dup(sqlite3_column_value(statement, 0));
            append_row(rows, statement);
            sqlite3_str_appendall(rows, "\n");
        }
        code = sqlite3_finalize(statement);
    }
    if (code != SQLITE_OK)
        result.error = sqlite3_mprintf("%s", sqlite3_errmsg(run->db));
    result.rows =
        result.first ? sqlite3_mprintf("%s", sqlite3_str_value(rows)) : sqlite3_mprintf("(none)\n");
    sqlite3_free(sqlite3_str_finish(rows));
    return result;
}

static void check_outcome(script *run, outcome *result)
{
    char *words = take_directive(run, "--!");
    if (words)
        cr_expect(result->error && message_has_words(result->error, words),
                  "%s:%d: must fail with \"%s\", but gave: %s", run->name, result->line, words,
                  result->error ? result->error : "no error");
    else
        cr_expect_null(result->error, "%s:%d: %s", run->name, result->line, result->error);
    sqlite3_free(words);

    char *expected = NULL;
    for (char *row; (row = take_directive(run, "-->"));)
        expected = sqlite3_mprintf("%z%z\n", expected, row);
    if (expected && !result->error)
        cr_expect_str_eq(result->rows, expected, "%s:%d: gave\n%.2000sand not\n%s", run->name,
                         result->line, result->rows, expected);
    sqlite3_free(expected);

    char *name = take_directive(run, "--=");
    if (name) {
        cr_assert(run->parameter_count < MAX_PARAMETERS && result->first, "%s:%d: cannot keep :%s",
                  run->name, result->line, name);
        snprintf(run->parameters[run->parameter_count].name, sizeof run->parameters->name, ":%s",
                 name);
        run->parameters[run->parameter_count++].value = sqlite3_value_dup(result->first);
    }
    sqlite3_free(name);
}

static void run_statement(script *run)
{
    char *sql = sqlite3_mprintf("%z\n", take_line(run));
    while (!sqlite3_complete(sql)) {
        cr_assert(*run->at, "%s: the last statement is unfinished", run->name);
        sql = sqlite3_mprintf("%z%z\n", sql, take_line(run));
    }
    outcome result = execute(run, sql);
    check_outcome(run, &result);
    run->statements++;
    sqlite3_value_free(result.first);
    sqlite3_free(result.rows);
    sqlite3_free(result.error);
    sqlite3_free(sql);
}

static void read_project_file(const script *run, const char *path)
{
    char *sql = read_whole_file(project_path(path));
    run_sql(run->db, "%s", sql);
    free(sql);
}

static void run_command(script *run, const char *command)
{
    if (strncmp(command, "read ", 5) == 0) {
        read_project_file(run, command + 5);
        return;
    }
    if (strcmp(command, "sandboxed") == 0) {
        run->at += sqlite_can_sandbox() ? 0 : strlen(run->at);
        return;
    }
    const char *path = strchr(command, ' ');
    bool plain = strncmp(command, "plain ", 6) == 0;
    cr_assert(plain || strncmp(command, "open ", 5) == 0, "%s:%d: unknown mark", run->name,
              run->line);
    close_database(run->db);
    run->db = plain ? open_without_extension(path + 1) : open_with_extension(path + 1);
}

void run_script(const char *name, const char *text)
{
    script run = {.name = name, .at = text, .db = open_with_extension(":memory:")};
    while (*run.at) {
        char *command = take_directive(&run, "--@");
        bool is_comment = strncmp(run.at, "--", 2) == 0;
        if (command) {
            run_command(&run, command);
        } else if (is_comment || *run.at == '\n') {
            cr_assert(!is_comment || !run.at[2] || !strchr(">!=", run.at[2]),
                      "%s:%d: a mark that follows no statement", name, run.line + 1);
            sqlite3_free(take_line(&run));
        } else {
            run_statement(&run);
        }
        sqlite3_free(command);
    }
    cr_expect_gt(run.statements, 0, "%s has no statement", name);
    close_database(run.db);
    for (size_t i = 0; i < run.parameter_count; i++)
        sqlite3_value_free(run.parameters[i].value);
}
