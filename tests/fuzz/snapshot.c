/* Fuzzes sqecs_load and sqecs_import. An input is a list of edits to a valid snapshot or host
 * database. Most edits are SQL, so the file usually stays a valid SQLite database. The first byte
 * chooses the file, the world that reads it, and the call. */
#include "fuzz/support/harness.h"

#include <stdio.h>

enum {
    FROM_HOST_DATABASE = 7, /* chosen if all of these bits are set */
    INTO_NEW_WORLD = 8,
    IMPORTING = 48, /* chosen if both of these bits are set */
    DROPPING_UNKNOWN = 64,
    MAX_EDITS = 12
};

/* {t} is a table, {c} and {d} are two of its columns, {r} picks a row, and {v} is a value. */
static const char *const edits[] = {
    "UPDATE {t} SET {c} = {v} WHERE {r}",
    "UPDATE {t} SET {c} = {v}",
    "UPDATE {t} SET {c} = {c} + {v} WHERE {r}",
    "UPDATE {t} SET {c} = {d} WHERE {r}",
    "UPDATE {t} SET {c} = {c} || {v} WHERE {r}",
    ("UPDATE {t} SET {c} = substr({c}, 1, length({v})) || {v} || substr({c}, 2 * length({v})) "
     "WHERE {r}"),
    "DELETE FROM {t} WHERE {r}",
    "DELETE FROM {t}",
    "INSERT INTO {t}({c}) VALUES ({v})",
    "INSERT INTO {t} SELECT * FROM {t} WHERE {r}",
    "CREATE TABLE loose AS SELECT * FROM {t}; DROP TABLE {t}; ALTER TABLE loose RENAME TO {t}",
    ("CREATE TABLE loose AS SELECT * FROM {t} ORDER BY {c} DESC; DROP TABLE {t};"
     "ALTER TABLE loose RENAME TO {t}; INSERT INTO {t} SELECT * FROM {t} WHERE {r}"),
    ("CREATE TABLE loose AS SELECT * FROM {t}; DROP TABLE {t}; ALTER TABLE loose RENAME TO {t};"
     "UPDATE {t} SET {c} = {v} WHERE {r}"),
    "UPDATE ecs_saved_components SET declaration = replace(declaration, '(33)', '(' || {v} || ')')",
    "UPDATE ecs_saved_components SET declaration = replace(declaration, 'KEY (', 'KEY (amount, ')",
    "DROP TABLE {t}",
    "ALTER TABLE {t} DROP COLUMN {c}",
    "ALTER TABLE {t} RENAME COLUMN {c} TO {v}",
    "ALTER TABLE {t} ADD COLUMN extra DEFAULT {v}",
    "ALTER TABLE {t} RENAME COLUMN {c} TO old; ALTER TABLE {t} ADD COLUMN {c} AS (old)",
    "ALTER TABLE {t} RENAME TO hidden; CREATE VIEW {t} AS SELECT * FROM hidden",
    ("ALTER TABLE {t} RENAME TO old; CREATE TABLE {t}({c} PRIMARY KEY) WITHOUT ROWID;"
     "INSERT OR IGNORE INTO {t} SELECT {c} FROM old"),
    "PRAGMA user_version = {v}",
    "PRAGMA application_id = {v}",
    NULL /* overwrites one byte of the file */
};

static const char *const values[] = {"NULL",
                                     "0",
                                     "1",
                                     "2",
                                     "-1",
                                     "5",
                                     "1024",
                                     "2097151",
                                     "2097152",
                                     "4194303",
                                     "4294967295",
                                     "4294967303",
                                     "0.5",
                                     "-0.0",
                                     "1e999",
                                     "1e-9",
                                     "'NaN'",
                                     "''",
                                     "x''",
                                     "x'00ff00'",
                                     "'7'",
                                     "'hero'",
                                     "'health'",
                                     "'hit'",
                                     "'spark'",
                                     "'near'",
                                     "'update'",
                                     "'template'",
                                     "'event'",
                                     "'singleton'",
                                     "'spatial'",
                                     "'relation'",
                                     "'grid'",
                                     "'stock'",
                                     "'tile'",
                                     "32",
                                     "33",
                                     "134217727",
                                     "'ecs_names'",
                                     "'ecs_store'",
                                     "'sqlite_x'",
                                     "'rowid'",
                                     "', a INT'",
                                     "char(97, 0)",
                                     "9007199254740992",
                                     "4611686018427387903",
                                     "9223372036854775807",
                                     "-9223372036854775808"};

static sqlite3 *game;
static uint64_t initial_fingerprint;
static image files[2]; /* a snapshot and a host database */

sqlite3 *start_target(void)
{
    sqlite3 *saved = open_game();
    play_game(saved);
    must(saved, "SELECT ecs_save(%Q)", input_path());
    files[1] = image_of(saved);
    close_world(saved);
    sqlite3_open(input_path(), &saved);
    must(saved, "PRAGMA page_size = 1024; VACUUM");
    files[0] = image_of(saved);
    close_world(saved);

    game = open_game();
    initial_fingerprint = fingerprint_of(game);
    for (uint8_t i = 0; i < 64; i++)
        add_seed((uint8_t[]){(uint8_t)(i * 37), i % 3 ? i : 0, i, i, i, i, i}, 7);
    return game;
}

/* Free it with sqlite3_free. */
static char *take_value(input *from)
{
    size_t choice = take_number(from, 1);
    if (choice < 192)
        return sqlite3_mprintf("%s", values[choice % SQE_COUNT_OF(values)]);
    if (choice < 208)
        return sqlite3_mprintf("%lld", (sqlite3_int64)take_number(from, 1 + choice % 8));
    input bytes = take_bytes(from, choice - 208);
    char *text = text_of(bytes.next, bytes.left);
    char *literal = sqlite3_mprintf("%Q", text);
    sqlite3_free(text);
    return literal;
}

/* Returns the quoted name from one row of `source`, or "nothing" if earlier edits have made
 * `source` unreadable. */
static char *take_name(sqlite3 *file, input *from, const char *source)
{
    if (attempt(file, "SELECT name FROM %s", source) != SQLITE_OK)
        return sqlite3_mprintf("nothing");
    return query_text(
        file,
        "WITH names AS (SELECT name FROM %s) SELECT printf('\"%%w\"', name) FROM names "
        "LIMIT 1 OFFSET %d %% max(1, (SELECT count(*) FROM names))",
        source, (int)take_number(from, 1));
}

static void make_edit(sqlite3 *file, input *from, const char *edit, bool host)
{
    static const char places[] = "tcdrv";
    char *table = take_name(file, from,
                            host ? "(SELECT 'ecs_store' AS name UNION SELECT 'sqlite_schema')"
                                 : "sqlite_schema WHERE type = 'table'");
    char *columns = sqlite3_mprintf("pragma_table_info(trim(%Q, '\"'))", table);
    char *parts[] = {table, NULL, NULL, NULL, NULL};
    parts[1] = take_name(file, from, columns);
    parts[2] = take_name(file, from, columns);
    parts[3] = sqlite3_mprintf("rowid = (SELECT rowid FROM %s LIMIT 1 OFFSET %d %% "
                               "max(1, (SELECT count(*) FROM %s)))",
                               table, (int)take_number(from, 1), table);
    parts[4] = take_value(from);
    sqlite3_str *builder = sqlite3_str_new(NULL);
    for (; *edit; edit += *edit == '{' ? 3 : 1)
        if (*edit == '{')
            sqlite3_str_appendall(builder, parts[strchr(places, edit[1]) - places]);
        else
            sqlite3_str_appendchar(builder, 1, *edit);
    char *sql = sqlite3_str_finish(builder);
    if (getenv("FUZZ_SHOW"))
        fprintf(stderr, "%s;\n", sql);
    sqlite3_exec(file, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    sqlite3_free(columns);
    for (size_t i = 0; i < SQE_COUNT_OF(parts); i++)
        sqlite3_free(parts[i]);
}

static void write_edited(input from, bool host)
{
    sqlite3 *file = open_plain(&files[host]);
    uint64_t patches[MAX_EDITS];
    size_t patch_count = 0;
    must(file, "PRAGMA writable_schema = ON");
    for (int i = 0; i < MAX_EDITS && from.left; i++) {
        size_t choice = take_number(&from, 1);
        const char *edit = edits[choice % (choice < 128 ? SQE_COUNT_OF(edits) : 5)];
        if (edit)
            make_edit(file, &from, edit, host);
        else
            patches[patch_count++] = take_number(&from, 3);
    }
    image edited = image_of(file);
    close_world(file);
    for (size_t i = 0; i < patch_count; i++)
        edited.bytes[(patches[i] >> 8) % (uint64_t)edited.size] = (unsigned char)patches[i];
    FILE *out = fopen(input_path(), "wb");
    REQUIRE(out && fwrite(edited.bytes, (size_t)edited.size, 1, out) == 1 && fclose(out) == 0,
            "cannot write %s", input_path());
    sqlite3_free(edited.bytes);
}

static void read_edited(sqlite3 *db, uint64_t before, uint64_t choices, bool thorough)
{
    sqecs_world *world = world_in(db);
    must(db, "BEGIN");
    sqecs_status status =
        (choices & IMPORTING) == IMPORTING
            ? sqecs_import(world, input_path(), NULL)
            : sqecs_load(world, input_path(), choices & DROPPING_UNKNOWN ? SQECS_DROP_UNKNOWN : 0,
                         NULL);
    if (status == SQECS_OK) {
        if (thorough)
            require_saveable(db);
        require_usable(db);
    } else {
        REQUIRE(strstr(sqecs_message(world), input_path()), "the refusal doesn't name the file: %s",
                sqecs_message(world));
    }
    require_unchanged(db, before, "after a file was refused, or its load rolled back");
    roll_back(db);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input from = {data, size};
    uint64_t choices = take_number(&from, 1);
    bool thorough = is_sampled(data, size, 8);
    write_edited(from, (choices & FROM_HOST_DATABASE) == FROM_HOST_DATABASE);
    if (choices & INTO_NEW_WORLD) {
        sqlite3 *db = open_world(NULL);
        read_edited(db, fingerprint_of(db), choices, thorough);
        close_world(db);
    } else {
        read_edited(game, initial_fingerprint, choices, thorough);
    }
    return 0;
}
