/* The parts of a declaration that say how rows are found: a relation's key, and a grid's axes. */
#ifndef SQE_SCHEMA_KEYS_H
#define SQE_SCHEMA_KEYS_H

#include "schema/parser.h"
#include "world/grid.h"
#include "world/relation.h"

/* Parses what follows the word PRIMARY: after the field `field`, or as a table constraint if that
 * is NULL. */
sqecs_status sqe_primary_key_parse(sqe_arguments *arguments, const char *field, sqe_key_names *key);

/* Parses the size of the axis `name`, after the opening bracket, and appends the axis. */
sqecs_status sqe_axis_parse(sqe_arguments *arguments, const char *name,
                            sqecs_axis axes[SQE_GRID_AXES]);

/* Appends "PRIMARY KEY (...)", as a declaration and an ordinary table both write it. */
void sqe_primary_key_render(sqlite3_str *text, const sqe_primary_key *key);
void sqe_axes_render(sqlite3_str *text, const sqe_grid *grid);

#endif
