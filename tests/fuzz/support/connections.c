#include "fuzz/support/harness.h"

#include <stdarg.h>
#include <time.h>

enum {
    STEPS_BETWEEN_DEADLINE_CHECKS = 50,
    LONGEST_FUZZED_VALUE = 1000000,
    LONGEST_ATTEMPT = CLOCKS_PER_SEC / 4
};

#define FORMAT_INTO(sql, format)                 \
    va_list arguments;                           \
    va_start(arguments, format);                 \
    (sql) = sqlite3_vmprintf(format, arguments); \
    va_end(arguments)

image image_of(sqlite3 *db)
{
    image contents = {0};
    contents.bytes = sqlite3_serialize(db, "main", &contents.size, 0);
    REQUIRE(contents.bytes, "cannot serialize: %s", sqlite3_errmsg(db));
    return contents;
}

sqlite3 *open_plain(const image *contents)
{
    sqlite3 *db = NULL;
    REQUIRE(sqlite3_open(":memory:", &db) == SQLITE_OK, "cannot open a database");
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, LONGEST_FUZZED_VALUE);
    if (!contents) {
        must(db, "PRAGMA page_size = 1024");
        return db;
    }
    unsigned char *copy = (unsigned char *)text_of(contents->bytes, (size_t)contents->size);
    int code = sqlite3_deserialize(db, "main", copy, contents->size, contents->size,
                                   SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    REQUIRE(code == SQLITE_OK, "cannot deserialize: %s", sqlite3_errmsg(db));
    return db;
}

sqlite3 *open_world(const image *contents)
{
    sqlite3 *db = open_plain(contents);
    REQUIRE(sqlite3_ecs_init(db, NULL, NULL) == SQLITE_OK, "cannot load: %s", sqlite3_errmsg(db));
    return db;
}

void close_world(sqlite3 *db)
{
    REQUIRE(sqlite3_close(db) == SQLITE_OK, "cannot close: %s", sqlite3_errmsg(db));
}

sqecs_world *world_in(sqlite3 *db)
{
    sqecs_world *world = NULL;
    REQUIRE(sqecs_sqlite_world(db, NULL, &world) == SQECS_OK, "no world: %s",
            world ? sqecs_message(world) : "");
    return world;
}

void must(sqlite3 *db, const char *format, ...)
{
    char *sql = NULL;
    FORMAT_INTO(sql, format);
    REQUIRE(sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK, "%s\nin: %s", sqlite3_errmsg(db),
            sql);
    sqlite3_free(sql);
}

static int is_overdue(void *deadline)
{
    return clock() > *(const clock_t *)deadline;
}

int attempt(sqlite3 *db, const char *format, ...)
{
    char *sql = NULL;
    FORMAT_INTO(sql, format);
    clock_t deadline = clock() + LONGEST_ATTEMPT;
    sqlite3_progress_handler(db, STEPS_BETWEEN_DEADLINE_CHECKS, is_overdue, &deadline);
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        continue;
    if (statement)
        code = sqlite3_finalize(statement);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    REQUIRE(code != SQLITE_MISUSE && code != SQLITE_INTERNAL, "%s\nin: %s", sqlite3_errmsg(db),
            sql);
    sqlite3_free(sql);
    return code != SQLITE_OK && is_overdue(&deadline) ? SQLITE_INTERRUPT : code;
}

char *query_text(sqlite3 *db, const char *format, ...)
{
    char *sql = NULL;
    FORMAT_INTO(sql, format);
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_step(statement);
    REQUIRE(code == SQLITE_ROW || code == SQLITE_DONE, "%s\nin: %s", sqlite3_errmsg(db), sql);
    char *text = sqlite3_mprintf("%s", sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return text;
}

void roll_back(sqlite3 *db)
{
    if (!sqlite3_get_autocommit(db))
        must(db, "ROLLBACK");
}
