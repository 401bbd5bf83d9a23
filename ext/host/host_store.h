/* What a connection knows of its ecs_store table. docs/host-database.md has the format. */
#ifndef SQE_HOST_STORE_H
#define SQE_HOST_STORE_H

#include "history/row_codec.h"
#include "history/section.h"
#include "host/host.h"

#define SQE_STORE_MAGIC "ECSW"
#define SQE_STORE_TABLE "ecs_store(id INTEGER PRIMARY KEY, data BLOB NOT NULL)"

enum {
    SQE_STORE_MAGIC_SIZE = 4,
    SQE_STORE_VERSION = 1,

    SQE_STORE_HEADER_ID = 0,
    SQE_STORE_DIRECTORY_ID = 1,
    SQE_STORE_SCHEDULE_ID = 2,

    /* Sections are numbered from 1 to below this: room for two worlds, an old and a new. */
    SQE_STORE_NUMBERS = 10000
};

static inline int64_t sqe_store_page_id(uint32_t section_number, sqe_role role, uint32_t page)
{
    return ((int64_t)section_number * SQE_ROLES + role) * SQE_PAGE_LIMIT + page;
}

typedef struct sqe_store_header {
    uint64_t token; /* new at each write; 0 if the database holds no state */
    uint64_t rows;  /* in all pages together */
} sqe_store_header;

/* A section of the world, as the database knows it. */
typedef struct sqe_stored_section {
    uint32_t number; /* 0: it is not there */
    uint64_t
        serial; /* of its component: a handle survives ecs_alter, and the pages' stamps do not */
    uint64_t name_hash;
} sqe_stored_section;

typedef SQE_ARRAY(sqe_stored_section) sqe_store_directory; /* by the section's place */

/* How the world stands to one state of the database. */
typedef struct sqe_store_state {
    uint64_t token;
    uint64_t stamp; /* the database lacks the pages changed at or after it */
    uint64_t catalog_version;
    sqe_store_directory directory;
} sqe_store_state;

/* Numbers that move when the database may have changed. */
typedef struct sqe_store_signs {
    unsigned pager_version;  /* any commit, this connection's too */
    int64_t foreign_version; /* another connection's commit */
    int64_t schema_version;  /* -1 if the catalog may not follow it */
    uint64_t token;
} sqe_store_signs;

struct sqe_host_store {
    sqe_store_state committed;
    sqe_store_state written; /* by this transaction, if its token is not 0 */
    bool wrote_directory;    /* `written` has one */

    sqe_store_signs seen; /* at the last look, if `looked` */
    bool looked;
    uint64_t opening; /* the connection's, at the last look that succeeded */
    bool provisional; /* what was seen was not yet committed */
    bool has_table;
    bool is_snapshot;

    bool refreshing;
    bool diverged; /* the last refresh failed because it would have dropped unwritten rows */
    bool in_ddl;
    const char *created; /* by that statement */
    bool began_in_step;  /* the transaction began with nothing waiting to be written */
    bool began_current;  /* and with nothing waiting to be read */
    bool sync_requested;
    uint64_t first_catalog; /* the catalog_version with which it began */
    int64_t written_schema; /* the schema version with which it commits */

    void *heap_anchor;
    sqe_writer scratch;
    sqe_writer first_schedule; /* a new world's */
};

/* ---- directory.c ---- */

/* The saved table in that role, or NULL. */
sqe_table *sqe_stored_table(const sqe_section *section, sqe_role role);

/* The section's entry; its number is 0 if the directory lacks that very section. */
sqe_stored_section sqe_directory_entry(const sqe_store_directory *directory,
                                       const sqe_section *section);

/* Whether a section of the directory was dropped, renamed or replaced since. */
bool sqe_directory_is_outdated(sqecs_world *world, const sqe_store_directory *directory);

/* Lists the world's sections, under the numbers that they have in `old`. */
sqecs_status sqe_directory_make(sqecs_world *world, const sqe_store_directory *old,
                                sqe_store_directory *directory);

void sqe_directory_write(sqe_writer *writer, sqecs_world *world,
                         const sqe_store_directory *directory);

/* A stored table while its pages are read. */
typedef struct sqe_stored_table_info {
    int64_t first_id;
    const char *name;
    sqe_table *table;
    sqe_field_array fields;
} sqe_stored_table_info;

typedef SQE_ARRAY(sqe_stored_table_info) sqe_stored_tables;

/* Matches the stored sections with the world's. The caller frees each table's fields. */
sqecs_status sqe_directory_read(sqe_reader *reader, sqecs_world *world,
                                sqe_store_directory *directory, sqe_stored_tables *tables);

/* ---- declarations.c ---- */

/* What holds for the rows of a table whose declaration has changed or gone. */
typedef enum sqe_outdated_rows {
    SQE_ROWS_STORED,      /* the database has them, or a state that takes their place */
    SQE_ROWS_UNWRITTEN,   /* it may lack them */
    SQE_ROWS_IN_CONFLICT, /* the same, and another connection has committed */
    SQE_ROWS_GIVEN_UP     /* transient ones too */
} sqe_outdated_rows;

typedef struct sqe_following {
    sqe_outdated_rows rows;
    bool must_read_state; /* is set if a table with rows was dropped, which the state then fills */
} sqe_following;

/* Makes the catalog what sqlite_schema declares, or refuses to lose rows. Call it under a mark. */
sqecs_status sqe_host_follow_schema(sqe_connection *connection, sqe_following *following);

/* ---- store_read.c ---- */

sqecs_status sqe_store_read_header(sqe_connection *connection, sqe_store_header *header);

/* Replaces the world's state with the database's, and fills an empty directory. Call it under a
 * mark, in a read transaction. */
sqecs_status sqe_store_read(sqe_connection *connection, const sqe_store_header *header,
                            sqe_store_directory *directory);

/* ---- store_write.c ---- */

/* Whether the world has changes that the database lacks. */
bool sqe_store_is_behind(sqe_connection *connection);

/* Writes them, and sets `written`. */
sqecs_status sqe_store_write(sqe_connection *connection);

/* ---- refresh.c ---- */

/* Makes `connection->store` if there is none. */
sqecs_status sqe_host_open(sqe_connection *connection);

/* Sets `pager_version`. */
void sqe_host_read_pager(sqlite3 *db, sqe_store_signs *signs);

/* The same; true if it is what the last look saw. */
bool sqe_host_pager_is_as_seen(const sqe_connection *connection, sqe_store_signs *signs);

sqecs_status sqe_host_read_schema_version(sqe_connection *connection, int64_t *version);

/* A refresh without sqe_connection_follow_file, which must not replace a running coordinator. */
sqecs_status sqe_host_refresh_opened(sqe_connection *connection);

#endif
