/* What the fuzzers share. A broken promise aborts, which makes libFuzzer keep the input. Formats
 * are those of sqlite3_mprintf. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/compiler.h"
#include "sqecs_sqlite.h"

#include <stdlib.h>
#include <string.h>

/* ---- Each target defines these ---- */

/* Runs once, and gives its seeds to add_seed. The connection that it returns is closed at exit,
 * when leaks are looked for. */
sqlite3 *start_target(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ---- harness.c ---- */

_Noreturn void report_fault(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : report_fault(__VA_ARGS__))

void add_seed(const void *bytes, size_t size);

/* True for one input in `odds`, always the same ones: for the checks that take long. */
bool is_sampled(const uint8_t *data, size_t size, unsigned odds);

/* Two files that the process owns. */
const char *input_path(void);
const char *output_path(void);

/* The bytes up to the first NUL. Free the text with sqlite3_free. */
char *text_of(const uint8_t *data, size_t size);

/* The unread part of an input. Past its end, reads give zeros. */
typedef struct input {
    const uint8_t *next;
    size_t left;
} input;

/* `size` bytes, least significant first. */
uint64_t take_number(input *from, size_t size);

/* At most `size` bytes. */
input take_bytes(input *from, size_t size);

/* ---- connections.c ---- */

/* A database file's bytes. Free them with sqlite3_free. */
typedef struct image {
    unsigned char *bytes;
    sqlite3_int64 size;
} image;

image image_of(sqlite3 *db);

/* A database in memory without the extension: a copy of `contents`, or empty for NULL. */
sqlite3 *open_plain(const image *contents);
sqlite3 *open_world(const image *contents);
void close_world(sqlite3 *db);
sqecs_world *world_in(sqlite3 *db);

/* Statements that must succeed. */
void must(sqlite3 *db, const char *format, ...);

/* One statement that may fail, and that is interrupted if it takes long. Gives SQLite's code. */
int attempt(sqlite3 *db, const char *format, ...);

/* The first value of a query that must succeed. Free it with sqlite3_free. */
char *answer(sqlite3 *db, const char *format, ...);

/* Ends the transaction, unless a failure has already. */
void roll_back(sqlite3 *db);

/* ---- game.c ---- */

/* A small world that has every kind of table, field and state. */
sqlite3 *open_game(void);

/* Changes some of each kind of state in that world. */
void play_game(sqlite3 *db);

/* ---- oracles.c ---- */

uint64_t hash_of(sqlite3 *db);

/* A hash of the state, and also of the definitions of tables and systems. */
uint64_t fingerprint_of(sqlite3 *db);

void require_sound(sqlite3 *db, const char *when);

/* The world passes ecs_check and still has this fingerprint. */
void require_unchanged(sqlite3 *db, uint64_t fingerprint, const char *when);

/* Every table can be read, and spawns, destroys and ticks leave the world sound. They are rolled
 * back, with the transaction if one is open. */
void require_usable(sqlite3 *db);

/* A new connection that loads a snapshot of the world has the same hash. */
void require_saveable(sqlite3 *db);

/* So has one that opens a copy of the host database. No transaction is open. */
void require_storable(sqlite3 *db);

#endif
