/* The SQL functions, in groups by topic. */
#ifndef SQE_FUNCTIONS_H
#define SQE_FUNCTIONS_H

#include "registry/function.h"

/* Each group ends with a row that has no name. */
extern const sqe_function sqe_entity_functions[];
extern const sqe_function sqe_json_functions[];
extern const sqe_function sqe_system_functions[];
extern const sqe_function sqe_math_functions[];
extern const sqe_function sqe_setting_functions[];
extern const sqe_function sqe_snapshot_functions[];
extern const sqe_function sqe_alter_functions[];
extern const sqe_function sqe_define_functions[];
extern const sqe_function sqe_history_functions[];
extern const sqe_function sqe_host_functions[];

/* alter.c: reads the optional argument 'drop_unknown' at `position`. */
sqecs_status sqe_drop_unknown_argument(sqe_call *call, int position, bool *drop_unknown);

/* json.c: returns the entity's component after `previous` in order of name, or NULL after the last.
 * Pass NULL to get the first. Unlike the order of ids, this order doesn't depend on when the tables
 * were created. */
const sqe_component *sqe_component_after(const sqecs_world *world, uint32_t index,
                                         const sqe_component *previous);

/* json.c: appends a value as JSON. A BLOB becomes hexadecimal text. */
sqecs_status sqe_json_append(sqe_connection *connection, sqlite3_str *json, sqe_value value);

/* json_spawn.c: spawns an entity with the values of a JSON object. `kind` is a template or NULL. */
sqecs_status sqe_json_spawn(sqe_connection *connection, sqe_component *kind, sqlite3_value *json,
                            sqecs_entity *entity);

/* Closes the private connection on which sqe_json_spawn parses JSON. */
void sqe_json_reader_close(sqe_connection *connection);

#endif
