/* Helpers shared by the fuzzers. A failed check aborts, which makes libFuzzer save the input.
 * Format strings are those of sqlite3_mprintf. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/compiler.h"
#include "sqecs_sqlite.h"

#include <stdlib.h>
#include <string.h>

/* ---- Each target defines these ---- */

/* Sets the target up once, and passes its seeds to add_seed. The connection that it returns is
 * closed at exit, before the leak check. */
sqlite3 *start_target(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ---- harness.c ---- */

_Noreturn void report_failure(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : report_failure(__VA_ARGS__))

void add_seed(const void *bytes, size_t size);

/* Returns true for one input in `odds`, chosen by its hash. Slow checks run only on those
 * inputs. */
bool is_sampled(const uint8_t *data, size_t size, unsigned odds);

/* The paths of two scratch files that belong to this process. */
const char *input_path(void);
const char *output_path(void);

/* Returns a copy of the bytes with a NUL after them. Free it with sqlite3_free. */
char *text_of(const uint8_t *data, size_t size);

/* The unread part of an input. Past its end, reads give zeros. */
typedef struct input {
    const uint8_t *next;
    size_t left;
} input;

/* Reads a little-endian number of `size` bytes. */
uint64_t take_number(input *from, size_t size);

/* Reads `size` bytes, or as many as are left. */
input take_bytes(input *from, size_t size);

/* ---- connections.c ---- */

/* A database file's bytes. Free them with sqlite3_free. */
typedef struct image {
    unsigned char *bytes;
    sqlite3_int64 size;
} image;

image image_of(sqlite3 *db);

/* These open an in-memory database that is a copy of `contents`, or empty for NULL. Only open_world
 * loads the extension. */
sqlite3 *open_plain(const image *contents);
sqlite3 *open_world(const image *contents);
void close_world(sqlite3 *db);
sqecs_world *world_in(sqlite3 *db);

/* Runs statements that must succeed. */
void must(sqlite3 *db, const char *format, ...);

/* Runs one statement that may fail, and interrupts it if it takes too long. Returns SQLite's result
 * code. */
int attempt(sqlite3 *db, const char *format, ...);

/* Returns the first value of a query that must succeed. Free it with sqlite3_free. */
char *query_text(sqlite3 *db, const char *format, ...);

/* Rolls back the transaction, if one is still open. */
void roll_back(sqlite3 *db);

/* ---- game.c ---- */

/* Opens a small world that has every kind of table, field and state. */
sqlite3 *open_game(void);

/* Changes some of each kind of state in a world from open_game. */
void play_game(sqlite3 *db);

/* Adds two seeds: `bytes`, which must hold the row of TWIN_KEY, with that row's key made equal to
 * another's, and with it made NULL. */
#define TWIN_KEY "INSERT INTO stock(owner, label) VALUES (1, 'twin'), (1, 'twig')"
void add_seeds_with_bad_keys(const void *bytes, size_t size);

/* Enlarges the grid, and writes cells outside its first size. */
#define FAR_CELLS                                                                               \
    "SELECT ecs_alter('tile', 'x(33), y(99), amount INT8 DEFAULT 3, label TEXT, target ENTITY," \
    "  owner ENTITY ON DELETE CASCADE'); UPDATE tile SET amount = 1 WHERE x = 0 AND y IN (32, 98)"

/* ---- oracles.c ---- */

uint64_t hash_of(sqlite3 *db);

/* Returns a hash of the state and of the definitions of tables, phases and systems. */
uint64_t fingerprint_of(sqlite3 *db);

/* Checks that the world passes ecs_check. `when` starts the failure message. */
void require_consistent(sqlite3 *db, const char *when);

/* Checks that the world passes ecs_check and still has this fingerprint. */
void require_unchanged(sqlite3 *db, uint64_t fingerprint, const char *when);

/* Checks that every table can be read, and that the world passes ecs_check after spawns, ticks and
 * destroys. It then rolls those back, along with any transaction that was open. */
void require_usable(sqlite3 *db);

/* Checks that a snapshot of the world loads into a new connection with the same hash. */
void require_saveable(sqlite3 *db);

/* Checks that a copy of the host database opens with the same hash. No transaction may be open. */
void require_storable(sqlite3 *db);

#endif
