/* The model, or test oracle: the game's world as ordinary tables, on a connection without the
 * extension.
 *
 * Where possible, a table has the name and columns of the real one, and constraints that reject the
 * same rows, so the same statement runs on both. These SQL functions model the rest:
 *
 *     refuse(condition)       fails with SQLITE_CONSTRAINT if the condition is true
 *     spawn(template, n)      NULL spawns plain entities; the ids go into born(n, entity)
 *     clone(entity)
 *     tick(dt, n), run(system, dt)
 *     keep(name)              stores an image (a copy of the state), which survives rollbacks
 *     discard(pattern)        deletes the images whose names match
 *     rewind(name), load(name, drop_unknown), import(name)     read a stored image */
#ifndef TEST_ORACLE_H
#define TEST_ORACLE_H

#include "model/game.h"

sqlite3 *oracle_open(void);
void oracle_close(sqlite3 *oracle);

/* Returns an image of the whole state: SQL that recreates it in the attached database `old`. */
const char *oracle_image(sqlite3 *oracle);

/* ---- Internal to the oracle*.c files ---- */

/* Implements one of the model's SQL functions. Returns false to reject the call, and the caller's
 * savepoint then undoes its changes. */
typedef bool oracle_function(sqlite3 *oracle, const char *first, const char *second);

oracle_function oracle_tick, oracle_run;
oracle_function oracle_save_image, oracle_discard_images, oracle_rewind, oracle_load, oracle_import,
    oracle_clone;

/* Runs `sql`, and returns false if it violates a constraint. Any other error fails the trial. */
bool oracle_accepts(sqlite3 *oracle, const char *sql);

/* Spawns entities without components in the pages of the template `kind`, or of no template for
 * NULL, and adds their ids to the table `born`. */
void oracle_spawn_bare(sqlite3 *oracle, const char *kind, int64_t count);

void oracle_create_relations_and_grid(sqlite3 *oracle);

void oracle_images_open(sqlite3 *oracle);
void oracle_images_close(void);

#endif
