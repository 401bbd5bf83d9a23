/* Fuzzes sqecs_apply. An input is the records of a diff. The header and the checksum are added
 * here, with correct values, so that the input gets past them. */
#include "fuzz/support/harness.h"
#include "history/diff_format.h"

enum {
    BASE_AT = SQE_DIFF_MAGIC_SIZE + 1,
    RESULT_AT = BASE_AT + SQE_DIFF_HASH_SIZE,
    RECORDS_AT = RESULT_AT + SQE_DIFF_HASH_SIZE
};

static sqlite3 *db;
static uint64_t initial_fingerprint;
static size_t observed;
/* By the last sqecs_apply, which takes that of the base first, and then that of the result. */
static size_t hashes_taken;
static uint64_t last_hash;

/* The linker redirects the library's calls of sqe_hash here. A diff carries the hash of its result,
 * which the fuzzer cannot guess. So each input is first applied with a wrong hash, and this records
 * the right one for a second try. NOLINTBEGIN(bugprone-reserved-identifier) */
sqecs_status __real_sqe_hash(sqecs_world *world, uint64_t *hash);
sqecs_status __wrap_sqe_hash(sqecs_world *world, uint64_t *hash)
{
    sqecs_status status = __real_sqe_hash(world, hash);
    last_hash = status == SQECS_OK ? *hash : 0;
    hashes_taken++;
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void observe(sqecs_world *world, sqecs_entity entity, const void *row, void *context)
{
    (void)world;
    (void)entity;
    (void)row;
    (void)context;
    observed++;
}

static void put_hash(uint8_t *place, uint64_t hash)
{
    for (size_t i = 0; i < SQE_DIFF_HASH_SIZE; i++)
        place[i] = (uint8_t)(hash >> 8 * i);
}

static sqecs_status apply_framed(const uint8_t *records, size_t size, uint64_t result)
{
    size_t checksum_at = RECORDS_AT + size;
    uint8_t *diff = malloc(checksum_at + SQE_DIFF_HASH_SIZE);
    memcpy(diff, SQE_DIFF_MAGIC, SQE_DIFF_MAGIC_SIZE);
    diff[SQE_DIFF_MAGIC_SIZE] = SQE_DIFF_VERSION;
    put_hash(diff + BASE_AT, hash_of(db));
    put_hash(diff + RESULT_AT, result);
    memcpy(diff + RECORDS_AT, records, size);
    put_hash(diff + checksum_at, sqe_diff_checksum(diff, checksum_at));
    hashes_taken = 0;
    sqecs_status status = sqecs_apply(world_in(db), diff, checksum_at + SQE_DIFF_HASH_SIZE);
    free(diff);
    return status;
}

static const sqecs_blob *diff_since_start(void)
{
    const sqecs_blob *diff = NULL;
    sqecs_world *world = world_in(db);
    REQUIRE(sqecs_diff(world, "start", &diff) == SQECS_OK, "no diff: %s", sqecs_message(world));
    return diff;
}

/* Checks that the library's own diff from the starting state reproduces the current state. */
static void require_diffable(void)
{
    sqecs_world *world = world_in(db);
    uint64_t hash = hash_of(db);
    const sqecs_blob *diff = diff_since_start();
    roll_back(db);
    must(db, "BEGIN");
    REQUIRE(sqecs_apply(world, sqecs_blob_data(diff), sqecs_blob_size(diff)) == SQECS_OK,
            "its own diff is refused: %s", sqecs_message(world));
    REQUIRE(hash_of(db) == hash, "its own diff leads to another state");
    sqecs_blob_release(diff);
}

static bool try_records(const uint8_t *data, size_t size)
{
    uint64_t before = hash_of(db);
    must(db, "BEGIN");
    observed = 0;
    REQUIRE(apply_framed(data, size, 0) != SQECS_OK, "a diff with a wrong hash is accepted");
    uint64_t result = hashes_taken > 1 ? last_hash : 0;
    REQUIRE(observed == 0, "observers heard of a diff that was refused");
    REQUIRE(hash_of(db) == before, "a diff that was refused changed the state");
    if (result) {
        REQUIRE(apply_framed(data, size, result) == SQECS_OK, "refused the second time: %s",
                sqecs_message(world_in(db)));
        require_diffable();
        if (is_sampled(data, size, 16))
            require_saveable(db);
        require_usable(db);
    }
    roll_back(db);
    if (result || is_sampled(data, size, 8))
        require_unchanged(db, initial_fingerprint, "after a diff was refused or rolled back");
    else
        REQUIRE(sqecs_check(world_in(db)) == SQECS_OK, "a diff that was refused did harm");
    return result != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sqecs_apply(world_in(db), data, size);
    try_records(data, size);
    return 0;
}

/* Passes the changes of the open transaction to `add`, and rolls them back. They are sound if they
 * apply to the starting state. */
static void seed_from_changes(void (*add)(const void *bytes, size_t size), bool is_sound)
{
    const sqecs_blob *diff = diff_since_start();
    const uint8_t *records = (const uint8_t *)sqecs_blob_data(diff) + RECORDS_AT;
    size_t size = sqecs_blob_size(diff) - RECORDS_AT - SQE_DIFF_HASH_SIZE;
    roll_back(db);
    REQUIRE(try_records(records, size) == is_sound, "a seed is wrongly %s",
            is_sound ? "refused" : "accepted");
    add(records, size);
    sqecs_blob_release(diff);
}

sqlite3 *start_target(void)
{
    static const char *const changes[] = {
        "SELECT ecs_tick(0.03)",
        "SELECT ecs_destroy(1)",
        "SELECT ecs_spawn('ember')",
        "DELETE FROM ecs_entities",
        "INSERT INTO hit VALUES (2, 1)",
        "INSERT INTO stock VALUES (1, 'cord', 3, 4), (1, 'core', 3, NULL), (2, 'axe', 1, 1)",
        "UPDATE stock SET amount = 9, target = 1; DELETE FROM stock WHERE label = 'axe'",
        "UPDATE quest SET id = id + 1, amount = 4 WHERE id > 0",
        "DELETE FROM diary WHERE label IS NULL; UPDATE diary SET owner = 2 WHERE owner = 1",
        "INSERT INTO diary VALUES ('new', 4), (NULL, NULL)",
        "UPDATE tile SET amount = 2, label = 'a' WHERE x > 30 AND y > 30",
        "DELETE FROM tile WHERE y = 0",
        "UPDATE game SET hero = 4, title = NULL",
        "UPDATE ecs_entities SET parent = 4, name = 'squire' WHERE entity = 1",
        "UPDATE ecs_systems SET sql = 'DELETE FROM frozen', interval = 0.5, every = NULL"};
    db = open_game();
    sqecs_world *world = world_in(db);
    sqecs_observe(world, &(sqecs_observer_desc){.component = sqecs_component_find(world, "health"),
                                                .on_add = observe,
                                                .on_set = observe,
                                                .on_remove = observe});
    must(db, "SELECT ecs_checkpoint('start')");
    initial_fingerprint = fingerprint_of(db);
    for (size_t i = 0; i < SQE_COUNT_OF(changes); i++) {
        must(db, "BEGIN; %s", changes[i]);
        seed_from_changes(add_seed, true);
    }
    must(db, "BEGIN");
    play_game(db);
    seed_from_changes(add_seed, true);
    REQUIRE(observed > 0, "the observer hears nothing");
    must(db, "BEGIN;" TWIN_KEY);
    seed_from_changes(add_seeds_with_bad_keys, true);
    must(db, "BEGIN;" FAR_CELLS);
    seed_from_changes(add_seed, false);
    return db;
}
