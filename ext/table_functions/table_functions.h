/* The catalog tables and table-valued functions, in groups by topic. */
#ifndef SQE_TABLE_FUNCTIONS_H
#define SQE_TABLE_FUNCTIONS_H

#include "registry/table_function.h"
#include "world/catalog.h"

/* Each group ends with a row that has no name. */
extern const sqe_table_function sqe_catalog_table_functions[];
extern const sqe_table_function sqe_entity_table_functions[];
extern const sqe_table_function sqe_schedule_table_functions[];
extern const sqe_table_function sqe_profile_table_functions[];
extern const sqe_table_function sqe_spatial_table_functions[];
extern const sqe_table_function sqe_history_table_functions[];
extern const sqe_table_function sqe_help_table_functions[];

#endif
