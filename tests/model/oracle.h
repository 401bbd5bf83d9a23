/* The model: the game's world as ordinary tables, on a connection without the extension.
 *
 * Where it can, a table has the name and columns of the real one, and constraints that refuse the
 * same rows, so one statement serves both. What SQL can't say is in these functions:
 *
 *     refuse(condition)       fails as a constraint does
 *     spawn(template, n)      NULL for plain entities; their ids are left in born(n, entity)
 *     clone(entity)
 *     tick(dt, n), run(system, dt)
 *     keep(name), discard(name)     an image of the state, which no rollback undoes
 *     rewind(name), load(name, drop_unknown), import(name) */
#ifndef TEST_ORACLE_H
#define TEST_ORACLE_H

#include "model/game.h"

sqlite3 *oracle_open(void);
void oracle_close(sqlite3 *oracle);

/* The whole state, as the statements that put it into the schema `old`. */
const char *oracle_image(sqlite3 *oracle);

/* ---- Between the model's own files ---- */

/* False to refuse. The caller's savepoint then undoes what was done. */
typedef bool oracle_function(sqlite3 *oracle, const char *first, const char *second);

oracle_function oracle_tick, oracle_run;
oracle_function oracle_keep, oracle_discard, oracle_rewind, oracle_load, oracle_import,
    oracle_clone;

/* False if a constraint refuses. Any other error fails the trial. */
bool oracle_accepts(sqlite3 *oracle, const char *sql);

/* Spawns entities without components, from the pages of `kind`, and adds them to `born`. */
void oracle_spawn_bare(sqlite3 *oracle, const char *kind, int64_t count);

void oracle_images_open(sqlite3 *oracle);
void oracle_images_close(void);

#endif
