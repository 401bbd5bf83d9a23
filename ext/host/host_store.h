/* A connection's record of what its ecs_store table holds. docs/host-database.md describes the
 * format. */
#ifndef SQE_HOST_STORE_H
#define SQE_HOST_STORE_H

#include "history/row_codec.h"
#include "history/section.h"
#include "host/host.h"

#define SQE_STORE_MAGIC "ECSW"
#define SQE_STORE_TABLE "ecs_store(id INTEGER PRIMARY KEY, data BLOB NOT NULL)"

enum {
    SQE_STORE_MAGIC_SIZE = 4,
    SQE_STORE_VERSION = 2,

    SQE_STORE_HEADER_ID = 0,
    SQE_STORE_DIRECTORY_ID = 1,
    SQE_STORE_SCHEDULE_ID = 2,

    /* Section numbers start at 1 and stay below this. A new section reuses no number of the
     * committed directory, so there is room for two full catalogs. */
    SQE_STORE_NUMBERS = 10000
};

static inline int64_t sqe_store_page_id(uint32_t section_number, sqe_role role, uint32_t page)
{
    return ((int64_t)section_number * SQE_ROLES + role) * SQE_PAGE_LIMIT + page;
}

typedef struct sqe_store_header {
    uint64_t token; /* a random id of the last write; 0 if the database holds no state */
    uint64_t rows;  /* the total number of rows in all stored pages */
} sqe_store_header;

/* The directory's entry for one section of the world. */
typedef struct sqe_stored_section {
    uint32_t number; /* the section's number in ecs_store; 0 if it is not stored */
    /* The component's serial. Unlike its handle, this changes with ecs_alter, after which the
     * pages' stamps no longer show what is stored. */
    uint64_t serial;
    uint64_t name_hash;
} sqe_stored_section;

typedef SQE_ARRAY(sqe_stored_section) sqe_store_directory; /* indexed by sqe_section.place */

/* One stored state of the database, and which of the world's changes it includes. */
typedef struct sqe_store_state {
    uint64_t token;
    uint64_t stamp; /* pages changed at or after this stamp are not in the database */
    uint64_t catalog_version;
    sqe_store_directory directory;
} sqe_store_state;

/* Values that change when the database may have changed. */
typedef struct sqe_store_versions {
    unsigned pager_version;  /* changes with any commit, including this connection's */
    int64_t foreign_version; /* changes when another connection commits */
    int64_t schema_version;  /* -1 if the catalog may not match the schema */
    uint64_t token;
} sqe_store_versions;

struct sqe_host_store {
    sqe_store_state committed;
    sqe_store_state written; /* what this transaction wrote, if its token is not 0 */
    bool wrote_directory;    /* this transaction wrote a directory, which is in `written` */

    sqe_store_versions seen; /* the versions at the last check; valid if `checked` */
    bool checked;
    uint64_t open_count;   /* main_file.open_count at the last successful check */
    bool seen_uncommitted; /* the last check ran inside a write transaction */
    bool has_table;
    bool is_snapshot;

    bool refreshing;
    bool diverged; /* the last refresh failed because it would have dropped unwritten rows */
    bool in_ddl;
    const char *created;   /* the table that the running CREATE declares, or NULL */
    bool began_clean;      /* the transaction began with no unwritten changes */
    bool began_up_to_date; /* the transaction began with no unread commits */
    bool sync_requested;
    uint64_t catalog_at_begin; /* the catalog's version when the transaction began */
    int64_t written_schema;    /* the schema version that the transaction commits */

    void *heap_anchor;
    sqe_writer scratch;
    sqe_writer default_schedule; /* a new world's schedule, encoded */
};

/* ---- directory.c ---- */

/* Returns the section's table for `role`, or NULL if it has none or the table is not stored. */
sqe_table *sqe_stored_table(const sqe_section *section, sqe_role role);

/* Returns the section's entry. Its number is 0 if the directory lacks the section, or lists one
 * that it has replaced. */
sqe_stored_section sqe_directory_entry(const sqe_store_directory *directory,
                                       const sqe_section *section);

/* Whether any section in the directory has since been dropped, renamed or replaced. */
bool sqe_directory_is_outdated(sqecs_world *world, const sqe_store_directory *directory);

/* Builds a directory of the world's sections. Those that are in `old` keep their numbers. */
sqecs_status sqe_directory_make(sqecs_world *world, const sqe_store_directory *old,
                                sqe_store_directory *directory);

void sqe_directory_write(sqe_writer *writer, sqecs_world *world,
                         const sqe_store_directory *directory);

/* What is needed to decode the pages of one stored table. */
typedef struct sqe_stored_table_info {
    int64_t first_id;
    const char *name;
    sqe_table *table;
    sqe_field_array fields;
} sqe_stored_table_info;

typedef SQE_ARRAY(sqe_stored_table_info) sqe_stored_tables;

/* Decodes the directory, and matches its sections with the world's. The caller frees the `fields`
 * of each of `tables`. */
sqecs_status sqe_directory_read(sqe_reader *reader, sqecs_world *world,
                                sqe_store_directory *directory, sqe_stored_tables *tables);

/* ---- declarations.c ---- */

/* The state of the rows of a table whose declaration has changed or been removed, which decides
 * whether a refresh may drop the table. */
typedef enum sqe_outdated_rows {
    SQE_ROWS_STORED,      /* the database has the rows, or a state that replaces them */
    SQE_ROWS_UNWRITTEN,   /* the database may lack the rows */
    SQE_ROWS_IN_CONFLICT, /* the rows may be unwritten, and another connection has committed */
    SQE_ROWS_DISCARDED    /* the rows may be lost, even those of transient tables */
} sqe_outdated_rows;

typedef struct sqe_catalog_refresh {
    sqe_outdated_rows rows;
    bool must_read_state; /* output: a table with rows was dropped, so the state must be read again
                           */
} sqe_catalog_refresh;

/* Updates the catalog to match sqlite_schema. Fails if that would lose unwritten rows. Call it
 * under a mark. */
sqecs_status sqe_host_refresh_catalog(sqe_connection *connection,
                                      sqe_catalog_refresh *catalog_refresh);

/* ---- store_read.c ---- */

sqecs_status sqe_store_read_header(sqe_connection *connection, sqe_store_header *header);

/* Replaces the world's state with the database's, and fills `directory`, which must be empty. Call
 * it under a mark, in a read transaction. */
sqecs_status sqe_store_read(sqe_connection *connection, const sqe_store_header *header,
                            sqe_store_directory *directory);

/* ---- store_write.c ---- */

/* Whether the world has changes that the database lacks. */
bool sqe_store_is_behind(sqe_connection *connection);

/* Writes the changes that the database lacks, and records the result in `store->written`. */
sqecs_status sqe_store_write(sqe_connection *connection);

/* ---- refresh.c ---- */

/* Creates `connection->store` if there is none. */
sqecs_status sqe_host_open(sqe_connection *connection);

/* Reads the pager's data version into `versions->pager_version`. */
void sqe_host_read_pager(sqlite3 *db, sqe_store_versions *versions);

/* Calls sqe_host_read_pager, and returns whether the file and its version are the same as at the
 * last check. */
bool sqe_host_pager_is_unchanged(const sqe_connection *connection, sqe_store_versions *versions);

sqecs_status sqe_host_read_schema_version(sqe_connection *connection, int64_t *version);

/* Like sqe_host_refresh, but does not check whether the main file was replaced. That check may
 * register the coordinator again, which must not happen while the coordinator is running. */
sqecs_status sqe_host_refresh_same_file(sqe_connection *connection);

#endif
