#define _DEFAULT_SOURCE  /* NOLINT(bugprone-reserved-identifier) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "model/harness.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct kept_text {
    struct kept_text *next;
    char bytes[];
} kept_text;

static kept_text *kept_texts;

/* Takes ownership of a string from SQLite, and returns a copy that doesn't count as SQLite's
 * memory. free_texts_after frees the copy. */
static const char *keep_text(char *string)
{
    size_t size = strlen(string ? string : "") + 1;
    kept_text *kept = malloc(sizeof *kept + size);
    if (!kept)
        abort();
    memcpy(kept->bytes, string ? string : "", size);
    sqlite3_free(string);
    kept->next = kept_texts;
    kept_texts = kept;
    return kept->bytes;
}

#define FORMAT_ARGUMENTS(result, format)                                   \
    va_list arguments;                                                     \
    va_start(arguments, format);                                           \
    const char *(result) = keep_text(sqlite3_vmprintf(format, arguments)); \
    va_end(arguments)

const char *text(const char *format, ...)
{
    FORMAT_ARGUMENTS(string, format);
    return string;
}

void free_texts_after(const char *last_kept)
{
    for (kept_text *next; kept_texts && kept_texts->bytes != last_kept; kept_texts = next) {
        next = kept_texts->next;
        free(kept_texts);
    }
}

uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

void fail(const char *format, ...)
{
    FORMAT_ARGUMENTS(why, format);
    printf("FAILED: %s\n", why);
    fflush(stdout);
    _exit(1);
}

/* Appends the current row. Reals are formatted the same way on every version of SQLite, and -0.0 as
 * 0.0. */
static void append_result_row(sqlite3_str *rows, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        sqlite3_str_appendall(rows, i ? "|" : sqlite3_str_length(rows) ? "\n" : "");
        if (sqlite3_column_type(statement, i) == SQLITE_FLOAT)
            sqlite3_str_appendf(rows, "%!.14g", sqlite3_column_double(statement, i) + 0.0);
        else if (sqlite3_column_type(statement, i) == SQLITE_NULL)
            sqlite3_str_appendall(rows, "NULL");
        else
            sqlite3_str_appendf(rows, "%s", sqlite3_column_text(statement, i));
    }
}

outcome attempt(sqlite3 *db, const char *sql)
{
    sqlite3_str *rows = sqlite3_str_new(NULL);
    int code = SQLITE_OK;
    while (code == SQLITE_OK && *sql) {
        sqlite3_stmt *statement = NULL;
        code = sqlite3_prepare_v2(db, sql, -1, &statement, &sql);
        while (statement && sqlite3_step(statement) == SQLITE_ROW)
            append_result_row(rows, statement);
        if (statement)
            code = sqlite3_finalize(statement);
    }
    const char *found = keep_text(sqlite3_str_finish(rows));
    return (outcome){code, code == SQLITE_OK ? found : text("%s", sqlite3_errmsg(db))};
}

const char *must(sqlite3 *db, const char *format, ...)
{
    FORMAT_ARGUMENTS(sql, format);
    outcome result = attempt(db, sql);
    if (result.code != SQLITE_OK)
        fail("%.1000s\ngave the error: %s", sql, result.text);
    return result.text;
}

int64_t must_integer(sqlite3 *db, const char *format, ...)
{
    FORMAT_ARGUMENTS(sql, format);
    return strtoll(must(db, "%s", sql), NULL, 10);
}

void must_succeed(sqecs_world *world, sqecs_status status)
{
    if (status != SQECS_OK)
        fail("a C call gave status %d: %s", status, sqecs_message(world));
}

void must_equal(const char *what, const char *found, const char *expected)
{
    if (strcmp(found, expected) == 0)
        return;
    size_t line = 0;
    for (size_t i = 0; found[i] == expected[i]; i++)
        line = found[i] == '\n' ? i + 1 : line;
    fail("%s\ngave, from the first line that differs:\n%.400s\ninstead of:\n%.400s", what,
         found + line, expected + line);
}

sqlite3 *open_database(const char *path)
{
    sqlite3 *db = NULL;
    if (sqlite3_open(path, &db) != SQLITE_OK)
        fail("cannot open %s", path);
    return db;
}

sqlite3 *open_with_world(const char *path, const sqecs_world_desc *desc, sqecs_world **world)
{
    sqlite3 *db = open_database(path);
    sqecs_status status = sqecs_sqlite_world(db, desc, world);
    must_succeed(*world, status);
    return db;
}

void close_connection(sqlite3 *db)
{
    if (sqlite3_close(db) != SQLITE_OK)
        fail("cannot close a connection: %s", sqlite3_errmsg(db));
}

int run_in_child(void (*body)(const void *argument), const void *argument)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        body(argument);
        fflush(stdout);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        fail("cannot run a child process");
    return status;
}

static void empty_current_folder(void)
{
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlink(entry->d_name);
    if (folder)
        closedir(folder);
}

bool run_trial(void (*body)(const void *argument), const void *argument)
{
    char folder[] = "/tmp/sqecs-trial-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        fail("cannot make a folder in /tmp");
    int status = run_in_child(body, argument);
    empty_current_folder();
    if (chdir("/") != 0 || rmdir(folder) != 0)
        fail("cannot remove %s", folder);
    return status == 0;
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        fail("cannot map shared memory");
    return memory;
}
