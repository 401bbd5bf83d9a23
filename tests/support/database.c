#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "support/database.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch_folder[] = "/tmp/sqecs-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_folder(void)
{
    cr_assert(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
    atexit(remove_scratch_folder);
}

const char *project_path(const char *relative)
{
    static char path[4096];
    const char *root = getenv("SQECS_ROOT");
    snprintf(path, sizeof path, "%s/%s", root ? root : ".", relative);
    return path;
}

char *read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    size_t size = (size_t)ftell(file);
    char *text = calloc(size + 1, 1);
    rewind(file);
    cr_assert(fread(text, 1, size, file) == size);
    fclose(file);
    return text;
}

sqlite3 *open_without_extension(const char *path)
{
    sqlite3 *db = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
    cr_assert_eq(sqlite3_open_v2(path, &db, flags, NULL), SQLITE_OK, "cannot open %s", path);
    run_sql(db, "CREATE TEMP TABLE numbers(value INTEGER PRIMARY KEY);"
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000) "
                "INSERT INTO numbers SELECT i FROM n");
    return db;
}

sqlite3 *open_with_extension(const char *path)
{
    sqlite3 *db = open_without_extension(path);
    cr_assert_eq(sqlite3_ecs_init(db, NULL, NULL), SQLITE_OK);
    return db;
}

void close_database(sqlite3 *db)
{
    cr_assert_eq(sqlite3_close(db), SQLITE_OK);
}

sqecs_world *world_of(sqlite3 *db)
{
    sqecs_world *world = NULL;
    cr_assert_eq(sqecs_sqlite_world(db, NULL, &world), SQECS_OK, "%s",
                 world ? sqecs_message(world) : "no world");
    return world;
}

bool sqlite_can_sandbox(void)
{
    return !sqlite3_compileoption_used("OMIT_PROGRESS_CALLBACK") &&
           !sqlite3_compileoption_used("OMIT_AUTHORIZATION");
}

/* Versions of SQLite format reals differently, so this appends the shortest text that parses back
 * to the same value. */
static void append_real(sqlite3_str *text, double real)
{
    char digits[40];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        if (strtod(digits, NULL) == real)
            break;
    }
    sqlite3_str_appendf(text, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

void append_row(sqlite3_str *text, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        int type = sqlite3_column_type(statement, i);
        sqlite3_str_appendall(text, i ? "|" : "");
        if (type == SQLITE_FLOAT)
            append_real(text, sqlite3_column_double(statement, i));
        else
            sqlite3_str_appendf(
                text, "%s",
                type == SQLITE_NULL ? "NULL" : (const char *)sqlite3_column_text(statement, i));
    }
}

static char *last_sql;
static char *last_rows;

/* Runs the statements until one fails, and leaves their rows in `last_rows`. */
static int run_formatted(sqlite3 *db, const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    sqlite3_str *rows = sqlite3_str_new(NULL);
    bool first = true;
    int code = SQLITE_OK;
    for (const char *rest = sql; code == SQLITE_OK && *rest;) {
        sqlite3_stmt *statement = NULL;
        code = sqlite3_prepare_v2(db, rest, -1, &statement, &rest);
        for (; statement && sqlite3_step(statement) == SQLITE_ROW; first = false) {
            sqlite3_str_appendall(rows, first ? "" : "\n");
            append_row(rows, statement);
        }
        if (statement)
            code = sqlite3_finalize(statement);
    }
    /* These outlive the call, and must not count as SQLite's memory. */
    char *text = sqlite3_str_finish(rows);
    free(last_sql);
    free(last_rows);
    last_sql = strdup(sql);
    last_rows = strdup(text ? text : "");
    sqlite3_free(text);
    sqlite3_free(sql);
    return code;
}

#define RUN_FORMATTED(db, format, code)               \
    va_list arguments;                                \
    va_start(arguments, format);                      \
    int(code) = run_formatted(db, format, arguments); \
    va_end(arguments)

#define RUN_SUCCESSFULLY(db, format) \
    RUN_FORMATTED(db, format, code); \
    cr_assert_eq(code, SQLITE_OK, "%.2000s\nfailed: %s", last_sql, sqlite3_errmsg(db))

void run_sql(sqlite3 *db, const char *format, ...)
{
    RUN_SUCCESSFULLY(db, format);
}

const char *query_text(sqlite3 *db, const char *format, ...)
{
    RUN_SUCCESSFULLY(db, format);
    return last_rows;
}

int64_t query_integer(sqlite3 *db, const char *format, ...)
{
    RUN_SUCCESSFULLY(db, format);
    char *end = NULL;
    int64_t integer = strtoll(last_rows, &end, 10);
    cr_assert(*last_rows && !*end, "%s\ngave \"%s\", not one integer", last_sql, last_rows);
    return integer;
}

double query_real(sqlite3 *db, const char *format, ...)
{
    RUN_SUCCESSFULLY(db, format);
    char *end = NULL;
    double real = strtod(last_rows, &end);
    cr_assert(*last_rows && !*end, "%s\ngave \"%s\", not one number", last_sql, last_rows);
    return real;
}

bool message_has_words(const char *message, const char *words)
{
    while (*(words += strspn(words, ", "))) {
        size_t length = strcspn(words, ",");
        const char *at = message;
        while (*at && sqlite3_strnicmp(at, words, (int)length) != 0)
            at++;
        if (!*at)
            return false;
        words += length;
    }
    return true;
}

void expect_failure(sqlite3 *db, const char *words, const char *format, ...)
{
    RUN_FORMATTED(db, format, code);
    cr_expect(code != SQLITE_OK && message_has_words(sqlite3_errmsg(db), words),
              "%.2000s\nmust fail with \"%s\", but gave: %s", last_sql, words, sqlite3_errmsg(db));
}

sqecs_status count_run(sqecs_batch *batch, size_t count, void *const *columns, void *runs)
{
    (void)batch;
    (void)count;
    (void)columns;
    ++*(int *)runs;
    return SQECS_OK;
}
