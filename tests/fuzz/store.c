/* Fuzzes reading a world from the host database. An input is the rows of ecs_store, without the
 * header row. Each row is a five-byte id, its data, and then ROW_END. The header is added here,
 * with the right count. */
#include "fuzz/support/harness.h"
#include "host/host_store.h"

#define ROW_END "\xfe\xedRow"

enum {
    ROW_END_SIZE = sizeof ROW_END - 1,
    ID_SIZE = 5
};

static sqlite3 *db;
static uint64_t initial_fingerprint;
static uint64_t token;

static void put_row(int64_t id, const void *data, size_t size)
{
    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(db, "REPLACE INTO ecs_store VALUES (?, ?)", -1, &insert, NULL);
    sqlite3_bind_int64(insert, 1, id);
    sqlite3_bind_blob(insert, 2, data, (int)size, SQLITE_STATIC);
    sqlite3_step(insert);
    REQUIRE(sqlite3_finalize(insert) == SQLITE_OK, "cannot write a row: %s", sqlite3_errmsg(db));
}

/* Writes the header row with a new token, which makes the connection read the world again. */
static void put_header(uint64_t rows)
{
    uint8_t header[21] = SQE_STORE_MAGIC;
    header[4] = SQE_STORE_VERSION;
    token++;
    for (size_t i = 0; i < 8; i++) {
        header[5 + i] = (uint8_t)(token >> 8 * i);
        header[13 + i] = (uint8_t)(rows >> 8 * i);
    }
    put_row(SQE_STORE_HEADER_ID, header, sizeof header);
}

static input take_row(input *rows)
{
    size_t size = 0;
    while (size + ROW_END_SIZE <= rows->left &&
           (rows->next[size] != (uint8_t)ROW_END[0] ||
            memcmp(rows->next + size, ROW_END, ROW_END_SIZE) != 0))
        size++;
    input row = take_bytes(rows, size);
    take_bytes(rows, ROW_END_SIZE);
    return row;
}

/* Replaces the contents of ecs_store. If the input has a row with id 0, that is used as the
 * header. */
static void put_rows(input rows)
{
    uint64_t count = 0;
    input header = {0};
    must(db, "BEGIN; DELETE FROM ecs_store");
    while (rows.left) {
        input row = take_row(&rows);
        int64_t id = (int64_t)take_number(&row, ID_SIZE);
        sqe_mask slots = sqe_read_mask(&(sqe_reader){.next = row.next, .left = row.left});
        count += id > SQE_STORE_SCHEDULE_ID ? sqe_mask_count(&slots) : 0;
        header = id == SQE_STORE_HEADER_ID ? row : header;
        put_row(id, row.next, row.left);
    }
    if (!header.next)
        put_header(count);
    must(db, "COMMIT");
}

static input stored_rows(void)
{
    sqlite3_str *bytes = sqlite3_str_new(NULL);
    sqlite3_stmt *rows = NULL;
    sqlite3_prepare_v2(db, "SELECT id, data FROM ecs_store WHERE id > 0", -1, &rows, NULL);
    while (sqlite3_step(rows) == SQLITE_ROW) {
        for (int i = 0; i < ID_SIZE; i++)
            sqlite3_str_appendchar(bytes, 1, (char)(sqlite3_column_int64(rows, 0) >> 8 * i));
        const char *data = sqlite3_column_blob(rows, 1);
        sqlite3_str_append(bytes, data, sqlite3_column_bytes(rows, 1));
        sqlite3_str_appendall(bytes, ROW_END);
    }
    sqlite3_finalize(rows);
    size_t size = (size_t)sqlite3_str_length(bytes);
    return (input){(const uint8_t *)sqlite3_str_finish(bytes), size};
}

static input valid_rows;

static void seed_from_store(void (*add)(const void *bytes, size_t size))
{
    input rows = stored_rows();
    add(rows.next, rows.left);
    sqlite3_free((void *)rows.next);
}

sqlite3 *start_target(void)
{
    db = open_game();
    must(db, TWIN_KEY);
    seed_from_store(add_seeds_with_bad_keys);
    must(db, FAR_CELLS);
    seed_from_store(add_seed);
    close_world(db);
    db = open_game();
    must(db, "DELETE FROM sprite");
    valid_rows = stored_rows();
    initial_fingerprint = fingerprint_of(db);
    add_seed(valid_rows.next, valid_rows.left);
    play_game(db);
    seed_from_store(add_seed);
    put_rows(valid_rows);
    require_unchanged(db, initial_fingerprint, "with the first rows put back");
    return db;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sqecs_world *world = world_in(db);
    uint64_t before = hash_of(db);
    put_rows((input){data, size});
    bool accepted = sqecs_sqlite_world(db, NULL, &world) == SQECS_OK;
    if (accepted) {
        require_usable(db);
        if (is_sampled(data, size, 8)) {
            attempt(db, "SELECT ecs_spawn(), ecs_tick(0.03)");
            require_storable(db);
            require_saveable(db);
        }
    } else {
        uint64_t after = 0;
        REQUIRE(strstr(sqecs_message(world), "ecs_store"), "the refusal doesn't name ecs_store");
        REQUIRE(sqecs_check(world) == SQECS_OK && sqecs_hash(world, &after) == SQECS_OK &&
                    after == before,
                "rows that were refused changed the world");
        REQUIRE(attempt(db, "SELECT ecs_spawn()") != SQLITE_OK, "a damaged world is overwritten");
    }
    put_rows(valid_rows);
    if (accepted)
        require_unchanged(db, initial_fingerprint, "with the first rows put back");
    return 0;
}
