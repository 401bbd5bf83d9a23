/* The core of sqlite-ecs: an entity-component system that doesn't need SQLite. To use a world with
 * a SQLite connection, see sqecs_sqlite.h.
 *
 * Most calls return a status. After a failure, sqecs_message returns the reason. A call that fails
 * changes nothing, unless its comment says otherwise. Use a world from one thread at a time.
 *
 * In a descriptor (a `_desc` struct), zero means the default. Leave `struct_size` at 0, or set it
 * to the size of the struct. Later releases add members only at the end, and 0 stands for the
 * struct's size in the first release. */
#ifndef SQECS_H
#define SQECS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQECS_VERSION "0.2.0"

#ifndef SQECS_API
#define SQECS_API
#endif

enum {
    SQECS_MAX_COMPONENTS = 4096,
    SQECS_MAX_FIELDS = 1000,
    SQECS_MAX_ROW_SIZE = 16384,
    SQECS_MAX_ALIGNMENT = 256,
    SQECS_MAX_TERMS = 16,
    SQECS_MAX_KEY_FIELDS = 16,
    SQECS_MAX_THREADS = 64,
    SQECS_MAX_SYSTEMS = 4096, /* also the limit on phases */
    SQECS_MAX_TRACE = 10000,  /* the trace keeps this many changes, and drops older ones */
    /* The most fixed steps that one system or phase runs in a tick. Further steps are dropped. */
    SQECS_MAX_STEPS = 1000
};

typedef enum sqecs_status {
    SQECS_OK = 0,
    SQECS_NOMEM = 1,      /* the allocator failed, or the world reached SQECS_MAX_BYTES */
    SQECS_INVALID = 2,    /* a bad argument, handle or definition */
    SQECS_NOT_FOUND = 3,  /* no such row or name */
    SQECS_CONSTRAINT = 4, /* a duplicate, a dead id, a cycle, or a value that doesn't fit */
    SQECS_BUSY = 5,       /* not allowed from this callback, or while something is in use */
    SQECS_LIMIT = 6,      /* a limit, such as one of the SQECS_MAX_ constants, was exceeded */
    SQECS_IO = 7,         /* a file operation failed */
    SQECS_FAILED = 8,     /* a callback or a SQL statement failed */
    SQECS_INTERRUPTED = 9 /* sqlite3_interrupt was called */
} sqecs_status;

typedef struct sqecs_world sqecs_world;

/* An entity's id: generation << 32 | index. An id is never 0, and is below 2^53. */
typedef uint64_t sqecs_entity;

/* The handle of a table of any sqecs_kind. A handle is never 0. A call fails if you pass the handle
 * of a dropped table, or a handle from another world. */
typedef uint64_t sqecs_component;

/* ---- Worlds ---- */

/* The source of all of a world's memory. `allocate` returns memory with the same alignment as
 * malloc, or NULL on failure. */
typedef struct sqecs_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} sqecs_allocator;

typedef struct sqecs_world_desc {
    size_t struct_size;
    sqecs_allocator allocator; /* default: malloc and free */
} sqecs_world_desc;

/* The settings for sqecs_config_set and sqecs_config_get. */
typedef enum sqecs_setting {
    SQECS_SEED = 0,      /* the seed of sqecs_random; part of the world's state */
    SQECS_THREADS = 1,   /* the most threads that the world may use; default: 1 */
    SQECS_MAX_BYTES = 2, /* the most memory that the world may use; default: 0, no limit */
    SQECS_NATIVE = 3,    /* 1 (default): compile SQL systems; 0: SQLite runs them all */
    SQECS_SYNC = 4,      /* write the host database at each commit (1, default) or manually (0) */
    SQECS_TRUST = 5,     /* 0 (default): run SQL from files in a sandbox; 1: trust it */
    SQECS_CHECKING = 6   /* 1: a query fails if it writes an array that it only reads; default: 0 */
} sqecs_setting;

SQECS_API const char *sqecs_version(void);

/* Creates an empty world. `desc` may be NULL. */
SQECS_API sqecs_status sqecs_world_create(const sqecs_world_desc *desc, sqecs_world **world);

/* Frees a world, with any iterators that are open. Does nothing if `world` is NULL, if a SQLite
 * connection owns it, or if called from one of the world's own callbacks. */
SQECS_API void sqecs_world_destroy(sqecs_world *world);

/* Returns the error message of the most recent call that failed. */
SQECS_API const char *sqecs_message(const sqecs_world *world);

/* Sets the world's error message and returns SQECS_FAILED. Use it to fail from a callback. */
SQECS_API sqecs_status sqecs_fail(sqecs_world *world, const char *message);

SQECS_API sqecs_status sqecs_config_set(sqecs_world *world, sqecs_setting setting, int64_t value);
SQECS_API int64_t sqecs_config_get(const sqecs_world *world, sqecs_setting setting);

/* These return the number of the last tick, the simulated time in seconds, the number of live
 * entities, and the bytes of memory in use. */
SQECS_API int64_t sqecs_world_tick(const sqecs_world *world);
SQECS_API double sqecs_world_time(const sqecs_world *world);
SQECS_API size_t sqecs_world_entities(const sqecs_world *world);
SQECS_API size_t sqecs_world_bytes(const sqecs_world *world);

/* Checks the world's integrity. On failure, the message describes the first problem found. */
SQECS_API sqecs_status sqecs_check(sqecs_world *world);

/* Transactions nest. On a SQLite connection, they are SQL savepoints. Outside a transaction, calls
 * record no undo data. */
SQECS_API sqecs_status sqecs_begin(sqecs_world *world);
SQECS_API sqecs_status sqecs_commit(sqecs_world *world);
SQECS_API sqecs_status sqecs_rollback(sqecs_world *world);

/* ---- Text and blobs ---- */

/* Immutable bytes that a world owns. A TEXT or BLOB member of a row is a `const sqecs_blob *`, and
 * a null pointer stands for SQL's NULL. Change such a member with sqecs_set or sqecs_set_bytes,
 * never by assigning through a row pointer. */
typedef struct sqecs_blob sqecs_blob;

/* These return a blob's bytes, which are followed by a NUL, and its size without that NUL. If
 * `blob` is NULL, they return NULL and 0. */
SQECS_API const char *sqecs_blob_data(const sqecs_blob *blob);
SQECS_API size_t sqecs_blob_size(const sqecs_blob *blob);

/* Creates a blob to put in a struct that you pass to sqecs_add, sqecs_set or sqecs_emit. Those
 * calls keep their own reference. Release your reference before the world is destroyed. */
SQECS_API sqecs_status sqecs_blob_create(sqecs_world *world, const void *bytes, size_t size,
                                         const sqecs_blob **blob);
SQECS_API void sqecs_blob_release(const sqecs_blob *blob);

/* ---- Components ---- */

typedef enum sqecs_type {
    SQECS_INT64 = 1,
    SQECS_INT32 = 2,
    SQECS_INT16 = 3,
    SQECS_INT8 = 4,
    SQECS_UINT32 = 5,
    SQECS_UINT16 = 6,
    SQECS_UINT8 = 7,
    SQECS_BOOL = 8,
    SQECS_FLOAT64 = 9,
    SQECS_FLOAT32 = 10,
    SQECS_TEXT = 11,
    SQECS_BLOB = 12,
    SQECS_BYTES = 13,
    SQECS_ENTITY = 14
} sqecs_type;

/* The flags of a sqecs_field. */
enum {
    SQECS_NOT_NULL = 1,
    SQECS_INDEXED = 2,
    /* For an ENTITY field: when the target dies, the entity that holds the reference is destroyed.
     * Without this flag, the field becomes 0. */
    SQECS_CASCADE = 4
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that people write */
typedef struct sqecs_field {
    const char *name;
    sqecs_type type;
    size_t offset;
    /* Required for BYTES. For other types, pass 0, or the member's size to have it checked. */
    size_t size;
    unsigned flags;
} sqecs_field;

/* Initialises a sqecs_field from a member: SQECS_FIELD(struct position, x, SQECS_FLOAT32). */
#define SQECS_FIELD(owner, member, type) SQECS_FIELD_WITH(owner, member, type, 0)
#define SQECS_FIELD_WITH(owner, member, type, flags)                                \
    {                                                                               \
#member, type, offsetof(owner, member), sizeof(((owner *)0)->member), flags \
    }

/* Like SQECS_FIELD, but takes the type of a number from the struct: SQECS_MEMBER(struct position,
 * x). It needs C11 or C++11. Any other member doesn't compile. That includes a sqecs_entity, which
 * the compiler can't tell from a uint64_t that is no id. */
#define SQECS_MEMBER(owner, member) SQECS_MEMBER_WITH(owner, member, 0)
#define SQECS_MEMBER_WITH(owner, member, flags) \
    SQECS_FIELD_WITH(owner, member, SQECS_TYPE_OF(((owner *)0)->member), flags)

#define SQECS_NUMBER_TYPES(X)                              \
    X(bool, SQECS_BOOL)                                    \
    X(signed char, SQECS_INT8)                             \
    X(unsigned char, SQECS_UINT8)                          \
    X(short, SQECS_INT16)                                  \
    X(unsigned short, SQECS_UINT16)                        \
    X(int, SQECS_INT32)                                    \
    X(unsigned, SQECS_UINT32)                              \
    X(long, sizeof(long) == 8 ? SQECS_INT64 : SQECS_INT32) \
    X(long long, SQECS_INT64) X(float, SQECS_FLOAT32) X(double, SQECS_FLOAT64)

#ifdef __cplusplus
extern "C++" {
template <typename T> struct sqecs_number_type;
#define SQECS_NUMBER_TYPE(number, code)             \
    template <> struct sqecs_number_type<number> {  \
        static constexpr sqecs_type value = (code); \
    };
SQECS_NUMBER_TYPES(SQECS_NUMBER_TYPE)
}
#define SQECS_TYPE_OF(member) sqecs_number_type<decltype(member)>::value
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `number` is a type */
#define SQECS_NUMBER_TYPE(number, code) , number : (code)
#define SQECS_TYPE_OF(member) _Generic((member)SQECS_NUMBER_TYPES(SQECS_NUMBER_TYPE))
#endif

typedef enum sqecs_kind {
    SQECS_KIND_COMPONENT = 0,
    SQECS_KIND_SINGLETON = 1,
    SQECS_KIND_EVENT = 2,
    SQECS_KIND_TEMPLATE = 3,
    SQECS_KIND_SPATIAL = 4,
    SQECS_KIND_RELATION = 5,
    SQECS_KIND_GRID = 6
} sqecs_kind;

/* Describes a table whose rows are C structs. Bytes of the struct that no field covers are kept in
 * memory, but are not saved, hashed or tracked. */
typedef struct sqecs_component_desc {
    size_t struct_size;
    const char *name;
    size_t size;      /* the size of the struct; 0 defines a tag */
    size_t alignment; /* default: the alignment of the widest field */
    const sqecs_field *fields;
    size_t field_count;
    const void *defaults; /* a whole struct of default values; default: all zeros */
    sqecs_kind kind;      /* component, singleton or event */
    bool tracked;         /* records changes, for sqecs_each_change */
    bool transient;       /* the rows are never saved or hashed */
} sqecs_component_desc;

/* Defines a table. If a table of that name exists, returns the existing table, which keeps its own
 * defaults. The call then fails if the layout differs, or if you ask for a flag that the table
 * lacks. */
SQECS_API sqecs_status sqecs_component_define(sqecs_world *world, const sqecs_component_desc *desc,
                                              sqecs_component *component);

/* Returns the table of that name, ignoring case, or 0 if there is none. */
SQECS_API sqecs_component sqecs_component_find(const sqecs_world *world, const char *name);

/* Returns the table after `previous`, or 0 after the last. Pass 0 to get the first table. */
SQECS_API sqecs_component sqecs_component_next(const sqecs_world *world, sqecs_component previous);

/* Fills `desc` with a table's definition. The pointers in `desc` are valid until the table is
 * dropped or renamed. */
SQECS_API sqecs_status sqecs_component_describe(sqecs_world *world, sqecs_component component,
                                                sqecs_component_desc *desc);
SQECS_API size_t sqecs_component_rows(const sqecs_world *world, sqecs_component component);
SQECS_API size_t sqecs_component_bytes(const sqecs_world *world, sqecs_component component);
SQECS_API sqecs_status sqecs_component_drop(sqecs_world *world, sqecs_component component);
SQECS_API sqecs_status sqecs_component_rename(sqecs_world *world, sqecs_component component,
                                              const char *name);

/* ---- Templates ---- */

typedef struct sqecs_template_part {
    sqecs_component component; /* a component, or another template */
    /* The starting values, as a whole struct. NULL keeps the values that an earlier part set, or
     * otherwise the component's defaults. */
    const void *values;
} sqecs_template_part;

typedef struct sqecs_template_desc {
    size_t struct_size;
    const char *name;
    const sqecs_template_part *parts;
    size_t part_count;
} sqecs_template_desc;

/* Defines a template, or prefab: the components and starting values for a kind of entity. If a
 * template of that name exists, returns the existing template, or fails if its components
 * differ. */
SQECS_API sqecs_status sqecs_template_define(sqecs_world *world, const sqecs_template_desc *desc,
                                             sqecs_component *kind);

/* Fills `part` with the template's part at `index`, counting from 0. Returns SQECS_NOT_FOUND after
 * the last part. An included template counts as a part, and so does each of its own parts.
 * `part->values` is valid until the template is dropped, or it or a part is altered. */
SQECS_API sqecs_status sqecs_template_part_at(sqecs_world *world, sqecs_component kind,
                                              size_t index, sqecs_template_part *part);

/* ---- Entities ----
 *
 * Inside a query, system or observer, changes are deferred until it ends. They are then applied in
 * the order of the calls, with destroys last. A spawn returns its id immediately, but its
 * components are deferred. If a deferred change fails, the other changes are still applied, and the
 * query returns the first failure. */

SQECS_API sqecs_status sqecs_spawn(sqecs_world *world, sqecs_entity *entity);

/* Spawns an entity with the id that you choose, which must be free. */
SQECS_API sqecs_status sqecs_spawn_at(sqecs_world *world, sqecs_entity entity);

/* Spawns `count` entities from the template `kind`, or without components if `kind` is 0. The ids
 * are stored in `entities`, which may be NULL. */
SQECS_API sqecs_status sqecs_spawn_many(sqecs_world *world, sqecs_component kind, size_t count,
                                        sqecs_entity *entities);

/* A component to spawn with. Set `value` or `values`, or neither for the component's defaults. */
typedef struct sqecs_spawn_part {
    sqecs_component component;
    const void *value;  /* one struct, which every entity gets */
    const void *values; /* an array with a struct for each entity */
} sqecs_spawn_part;

/* Spawns `count` entities that have the components in `parts`. Entities that are spawned with the
 * same components, in any order, are stored side by side, as those of a template are. The ids are
 * stored in `entities`, which may be NULL. */
SQECS_API sqecs_status sqecs_spawn_with(sqecs_world *world, const sqecs_spawn_part *parts,
                                        size_t part_count, size_t count, sqecs_entity *entities);

/* Copies `entity` and its descendants without their names. References within the tree point to the
 * copies. */
SQECS_API sqecs_status sqecs_clone(sqecs_world *world, sqecs_entity entity, sqecs_entity *copy);

/* Destroys the entity, its descendants, and the entities that refer to them through an
 * SQECS_CASCADE field. A dead id is not an error. */
SQECS_API sqecs_status sqecs_destroy(sqecs_world *world, sqecs_entity entity);
SQECS_API sqecs_status sqecs_destroy_many(sqecs_world *world, size_t count,
                                          const sqecs_entity *entities);
SQECS_API bool sqecs_alive(const sqecs_world *world, sqecs_entity entity);

/* Sets an entity's name, which must be unique. Pass NULL to remove the name. */
SQECS_API sqecs_status sqecs_set_name(sqecs_world *world, sqecs_entity entity, const char *name);
SQECS_API const char *sqecs_name(const sqecs_world *world, sqecs_entity entity);
SQECS_API sqecs_entity sqecs_named(sqecs_world *world, const char *name);

/* Sets an entity's parent. Pass 0 for no parent. Fails if this would create a cycle. */
SQECS_API sqecs_status sqecs_set_parent(sqecs_world *world, sqecs_entity entity,
                                        sqecs_entity parent);
SQECS_API sqecs_entity sqecs_parent(const sqecs_world *world, sqecs_entity entity);

/* A disabled entity is hidden from queries and systems, unless they set `include_disabled`. */
SQECS_API sqecs_status sqecs_set_enabled(sqecs_world *world, sqecs_entity entity, bool enabled);
SQECS_API bool sqecs_enabled(const sqecs_world *world, sqecs_entity entity);

/* Enables or disables `root` and its descendants. `count`, which may be NULL, receives their
 * number, or 0 for a dead id. A deferred call counts the tree as it is now, and changes it as it is
 * then. */
SQECS_API sqecs_status sqecs_enable_tree(sqecs_world *world, sqecs_entity root, bool enabled,
                                         size_t *count);

/* Called for each entity of a visit. To stop the visit, return a status other than SQECS_OK, which
 * the visiting call then returns. Changes are deferred until the visit ends. */
typedef sqecs_status (*sqecs_entity_fn)(sqecs_world *world, sqecs_entity entity, void *context);

/* Visits `root` and its descendants, parents first. Visits every entity if `root` is 0, and none if
 * `root` is dead. */
SQECS_API sqecs_status sqecs_each_in_tree(sqecs_world *world, sqecs_entity root,
                                          sqecs_entity_fn visit, void *context);

/* Visits the entities whose `field` equals `*value`. The field must be SQECS_INDEXED or an ENTITY,
 * and `value` must point to a value of the field's C type. */
SQECS_API sqecs_status sqecs_each_equal(sqecs_world *world, sqecs_component component,
                                        const char *field, const void *value, sqecs_entity_fn visit,
                                        void *context);

/* ---- Rows ----
 *
 * `value` points to a whole struct, or is NULL for the component's defaults. To access a
 * singleton's row, pass entity 0. */

/* Adds a row. Fails if the entity already has the component. A deferred add that finds an existing
 * row keeps that row. */
SQECS_API sqecs_status sqecs_add(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);

/* Adds a row to each of `count` entities. `values` is an array of `count` structs, or NULL for the
 * defaults. */
SQECS_API sqecs_status sqecs_add_many(sqecs_world *world, size_t count,
                                      const sqecs_entity *entities, sqecs_component component,
                                      const void *values);

/* Adds a row, or replaces the existing row. */
SQECS_API sqecs_status sqecs_set(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);

/* Sets one TEXT or BLOB field of an existing row. If `bytes` is NULL, the field becomes NULL. */
SQECS_API sqecs_status sqecs_set_bytes(sqecs_world *world, sqecs_entity entity,
                                       sqecs_component component, const char *field,
                                       const void *bytes, size_t size);

/* Removes a row. It is not an error if the entity is dead or lacks the component. */
SQECS_API sqecs_status sqecs_remove(sqecs_world *world, sqecs_entity entity,
                                    sqecs_component component);

/* Returns the entity's row, or NULL if it has none. The pointer is valid until the world is next
 * changed, queried or ticked. */
SQECS_API const void *sqecs_get(const sqecs_world *world, sqecs_entity entity,
                                sqecs_component component);

/* Returns the entity's row for writing in place. Finish writing before your next call on the world.
 * These writes are not reported to observers. On failure, returns NULL and sets the message. The
 * call fails inside a query that only reads the component. */
SQECS_API void *sqecs_get_mut(sqecs_world *world, sqecs_entity entity, sqecs_component component);

/* ---- Relations and grids ----
 *
 * These tables belong to no entity. Inside a query, system or observer, changes to them are
 * deferred, like those to entities. A pointer to one of their rows is valid until the world is next
 * changed, queried or ticked. A parallel callback can read those that it lists as SQECS_READ. */

/* Describes a table of any number of rows. The members up to `defaults` are as in
 * sqecs_component_desc. */
typedef struct sqecs_relation_desc {
    size_t struct_size;
    const char *name;
    size_t size;
    size_t alignment;
    const sqecs_field *fields;
    size_t field_count;
    const void *defaults;
    /* The fields of the primary key, up to the first NULL. Without a key, the rows stay in the
     * order of insertion. */
    const char *key[SQECS_MAX_KEY_FIELDS];
    bool transient;
} sqecs_relation_desc;

/* Like sqecs_component_define. An existing relation must have the same key. */
SQECS_API sqecs_status sqecs_relation_define(sqecs_world *world, const sqecs_relation_desc *desc,
                                             sqecs_component *relation);
SQECS_API sqecs_status sqecs_relation_describe(sqecs_world *world, sqecs_component relation,
                                               sqecs_relation_desc *desc);

/* Adds a row. Fails with SQECS_CONSTRAINT if another row has its key. */
SQECS_API sqecs_status sqecs_relation_insert(sqecs_world *world, sqecs_component relation,
                                             const void *row);

/* Adds a row to a relation whose key is one integer, with the highest key plus one in place of its
 * own. `key` receives that number, or 0 if the call is deferred, and may be NULL. */
SQECS_API sqecs_status sqecs_relation_append(sqecs_world *world, sqecs_component relation,
                                             const void *row, int64_t *key);

/* Adds a row, or replaces the row that has its key. */
SQECS_API sqecs_status sqecs_relation_set(sqecs_world *world, sqecs_component relation,
                                          const void *row);

/* In the next two calls, `key` points to a whole struct, of which only the key's fields are read.
 * sqecs_relation_get returns NULL if no row has that key. For sqecs_relation_remove that is no
 * error, and in a relation without a key it removes the first row that equals `key` in every
 * field. */
SQECS_API const void *sqecs_relation_get(sqecs_world *world, sqecs_component relation,
                                         const void *key);
SQECS_API sqecs_status sqecs_relation_remove(sqecs_world *world, sqecs_component relation,
                                             const void *key);

/* Called for each row of a visit. To stop the visit, return a status other than SQECS_OK. */
typedef sqecs_status (*sqecs_row_fn)(sqecs_world *world, const void *row, void *context);

/* Visits a relation's rows in key order, or in the order of insertion if it has no key. Unless
 * `field` is NULL, visits only those in which it equals `*value`. The field must then be
 * SQECS_INDEXED, an ENTITY, or the first of the key. */
SQECS_API sqecs_status sqecs_relation_each(sqecs_world *world, sqecs_component relation,
                                           const char *field, const void *value, sqecs_row_fn visit,
                                           void *context);

typedef struct sqecs_axis {
    const char *name;
    uint32_t size; /* coordinates run from 0 to size - 1 */
} sqecs_axis;

/* Describes a table with one row for each cell. The members up to `defaults` are as in
 * sqecs_component_desc, and the axes are not part of the struct. */
typedef struct sqecs_grid_desc {
    size_t struct_size;
    const char *name;
    size_t size;
    size_t alignment;
    const sqecs_field *fields;
    size_t field_count;
    const void *defaults;
    sqecs_axis axes[3]; /* up to the first that has no name */
    bool transient;
} sqecs_grid_desc;

/* Like sqecs_component_define. An existing grid must have the same axes. */
SQECS_API sqecs_status sqecs_grid_define(sqecs_world *world, const sqecs_grid_desc *desc,
                                         sqecs_component *grid);
SQECS_API sqecs_status sqecs_grid_describe(sqecs_world *world, sqecs_component grid,
                                           sqecs_grid_desc *desc);

/* Returns a cell, or NULL outside the grid. Pass 0 for an axis that the grid lacks. */
SQECS_API const void *sqecs_grid_get(const sqecs_world *world, sqecs_component grid, int64_t x,
                                     int64_t y, int64_t z);

/* Sets a cell, or gives it its defaults if `cell` is NULL. Fails with SQECS_CONSTRAINT outside the
 * grid. */
SQECS_API sqecs_status sqecs_grid_set(sqecs_world *world, sqecs_component grid, int64_t x,
                                      int64_t y, int64_t z, const void *cell);

/* The cells from `first` on, `count` along each axis. Axes that the grid lacks are ignored. */
typedef struct sqecs_cell_box {
    uint32_t first[3];
    uint32_t count[3];
} sqecs_cell_box;

/* These copy a box of cells to or from an array of structs, with the first axis fastest. `box` must
 * lie inside the grid, and NULL stands for the whole grid. Text and blobs that are read are not
 * retained. */
SQECS_API sqecs_status sqecs_grid_read(sqecs_world *world, sqecs_component grid,
                                       const sqecs_cell_box *box, void *cells);
SQECS_API sqecs_status sqecs_grid_write(sqecs_world *world, sqecs_component grid,
                                        const sqecs_cell_box *box, const void *cells);

/* Removes all rows of a relation, or gives all cells of a grid their defaults. */
SQECS_API sqecs_status sqecs_clear(sqecs_world *world, sqecs_component table);

/* ---- Queries ---- */

/* Which entities a term matches, and what array the callback receives for the term. */
typedef enum sqecs_access {
    SQECS_READ = 0,
    SQECS_WRITE = 1,
    SQECS_REQUIRE = 2,        /* the entity must have the component; the array is NULL */
    SQECS_EXCLUDE = 3,        /* the entity must lack the component; the array is NULL */
    SQECS_OPTIONAL = 4,       /* read-only; the array is NULL if the batch lacks the component */
    SQECS_OPTIONAL_WRITE = 5, /* like SQECS_OPTIONAL, but writable */
    /* Like SQECS_OPTIONAL, but for the row of the entity's parent. Parents are then visited before
     * their children. */
    SQECS_PARENT = 6
} sqecs_access;

/* One component of a query, and the kind of access. A term may read or write a singleton, whose
 * array has one row. It may also read a relation, a grid or a spatial index, whose array is NULL.
 * Searches see a listed index as it was when the query began. */
typedef struct sqecs_term {
    sqecs_component component;
    sqecs_access access;
} sqecs_term;

typedef struct sqecs_batch sqecs_batch;

/* Called for each batch of matching entities. `columns[i]` is an array of `count` structs for term
 * i. To stop the query, return a status other than SQECS_OK, which the query then returns. Outside
 * a transaction, the earlier writes stay in place. */
typedef sqecs_status (*sqecs_batch_fn)(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context);

/* The list of terms ends at the first term whose component is 0. If no term requires a component,
 * the callback runs once, with a count of 0. */
typedef struct sqecs_query_desc {
    size_t struct_size;
    sqecs_term terms[SQECS_MAX_TERMS];
    sqecs_batch_fn callback;
    void *context;
    bool include_disabled;
    /* Lets several threads run the callback at once. The callback must write only its own arrays,
     * and make calls only on the world that sqecs_batch_world returns. On that world, changes fail
     * even with one thread, and sqecs_get works only for tables that the terms list and don't
     * write. To search an index whose positions or radii the terms write, list the index too. */
    bool parallel;
} sqecs_query_desc;

/* Runs the callback over the entities that match the terms. */
SQECS_API sqecs_status sqecs_query(sqecs_world *world, const sqecs_query_desc *desc);

/* Returns the world on which the callback must make its calls. */
SQECS_API sqecs_world *sqecs_batch_world(const sqecs_batch *batch);

/* Returns the ids of the batch's entities. The array is valid until the callback returns. */
SQECS_API const sqecs_entity *sqecs_batch_entities(sqecs_batch *batch);

/* These return the length of the running system's step and the simulated time at its end, in
 * seconds, like :dt and :time in SQL. Outside a system, they return 0 and the world's time. */
SQECS_API double sqecs_batch_dt(const sqecs_batch *batch);
SQECS_API double sqecs_batch_time(const sqecs_batch *batch);

/* A query as a loop, with no callback. Until it ends, the same rules hold as in a callback.
 *
 *     sqecs_iterator *each = NULL;
 *     sqecs_iterator_open(world, &desc, &each);
 *     for (size_t count; sqecs_iterator_next(each, &count);) {
 *         vector *position = sqecs_iterator_column(each, 0);
 *         ...
 *     }
 *     status = sqecs_iterator_close(each);
 *
 * Iterators nest as loops do: while one is open, those that were opened before it can't advance.
 * A callback must close those that it opens. */
typedef struct sqecs_iterator sqecs_iterator;

/* `desc` has neither a callback nor `parallel`. On failure, `*iterator` is NULL. */
SQECS_API sqecs_status sqecs_iterator_open(sqecs_world *world, const sqecs_query_desc *desc,
                                           sqecs_iterator **iterator);

/* Moves to the next batch, and sets `*count` to its number of entities. Returns false after the
 * last batch, on failure, and if `iterator` is NULL. */
SQECS_API bool sqecs_iterator_next(sqecs_iterator *iterator, size_t *count);

/* These return the batch's array for a term, and its ids. Both are valid until the next call of
 * sqecs_iterator_next or sqecs_iterator_close, and are NULL if there is no batch. */
SQECS_API void *sqecs_iterator_column(const sqecs_iterator *iterator, size_t term);
SQECS_API const sqecs_entity *sqecs_iterator_entities(sqecs_iterator *iterator);

/* Ends the query, unless the last sqecs_iterator_next did, and frees the iterator. Returns the
 * query's first failure, or SQECS_INVALID if `iterator` is NULL. */
SQECS_API sqecs_status sqecs_iterator_close(sqecs_iterator *iterator);

/* ---- Events, changes and observers ---- */

/* Adds an event to the queue `event`. */
SQECS_API sqecs_status sqecs_emit(sqecs_world *world, sqecs_component event, const void *value);

typedef sqecs_status (*sqecs_events_fn)(sqecs_world *world, size_t count, const void *events,
                                        void *context);

/* Visits the events that the running system has not seen, oldest first. Outside a system, visits
 * all events in the queue. A system must list the queue as an SQECS_READ term. Every batch of one
 * run sees the same events, so to handle each event exactly once, list no term that requires a
 * component. */
SQECS_API sqecs_status sqecs_each_event(sqecs_world *world, sqecs_component event,
                                        sqecs_events_fn visit, void *context);

/* Empties an event queue, even if some systems have not seen its events. */
SQECS_API sqecs_status sqecs_clear_events(sqecs_world *world, sqecs_component event);

typedef enum sqecs_change {
    SQECS_ADDED = 0,
    SQECS_CHANGED = 1,
    SQECS_REMOVED = 2
} sqecs_change;

/* Visits the entities whose row of a tracked component was added, changed or removed. Inside a
 * system, this covers the time from the start of the system's previous run to the start of this
 * run. Outside a system, it covers the time since the last tick began. */
SQECS_API sqecs_status sqecs_each_change(sqecs_world *world, sqecs_component component,
                                         sqecs_change change, sqecs_entity_fn visit, void *context);

typedef void (*sqecs_observer_fn)(sqecs_world *world, sqecs_entity entity, const void *row,
                                  void *context);

/* `on_add` runs after a row is added, and `on_set` after a value changes. `on_remove` runs before a
 * row is removed, for children before their parents. A rollback undoes what observers wrote, and
 * does not call them.
 *
 * A load, a rewind, a diff or another connection's commit replaces the state first, and then
 * reports the differences. `on_remove` receives the old row, but the id may now be dead or belong
 * to a different entity. So keep whatever `on_remove` needs in the row. */
typedef struct sqecs_observer_desc {
    size_t struct_size;
    sqecs_component component;
    sqecs_observer_fn on_add;
    sqecs_observer_fn on_set;
    sqecs_observer_fn on_remove;
    void *context;
} sqecs_observer_desc;

SQECS_API sqecs_status sqecs_observe(sqecs_world *world, const sqecs_observer_desc *desc);

/* Removes the observer that was registered with an equal descriptor. */
SQECS_API sqecs_status sqecs_unobserve(sqecs_world *world, const sqecs_observer_desc *desc);

/* ---- Systems ---- */

/* A C system sets `callback` and `terms`, like a query. A SQL system sets `sql` instead, and needs
 * a SQLite connection. */
typedef struct sqecs_system_desc {
    size_t struct_size;
    const char *name;
    sqecs_term terms[SQECS_MAX_TERMS];
    sqecs_batch_fn callback;
    void *context;
    const char *sql;
    const char *phase; /* default: "update" */
    int64_t priority;  /* the order within the phase, lowest first */
    double interval;   /* a fixed time step, in seconds */
    int64_t every;     /* runs the system on every nth tick */
    bool disabled;
    bool include_disabled;
    /* Like `parallel` in sqecs_query_desc. Consecutive parallel systems may also run concurrently,
     * if none uses a table that another writes. */
    bool parallel;
} sqecs_system_desc;

typedef struct sqecs_system_stats {
    size_t struct_size;
    const char *engine; /* "c", "native", "sqlite" or "mixed" */
    int64_t runs;
    int64_t rows;
    double seconds;
} sqecs_system_stats;

typedef struct sqecs_phase_desc {
    size_t struct_size;
    const char *name;
    int64_t priority;
    double interval;
} sqecs_phase_desc;

/* Defines a system. If a system of that name was loaded from a file, the new system replaces it,
 * and inherits its place in the order, its timers and whether it is enabled. */
SQECS_API sqecs_status sqecs_system_define(sqecs_world *world, const sqecs_system_desc *desc);
SQECS_API sqecs_status sqecs_system_enable(sqecs_world *world, const char *name, bool enabled);
SQECS_API sqecs_status sqecs_system_remove(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_system_statistics(sqecs_world *world, const char *name,
                                               sqecs_system_stats *stats);

/* These return the name of the system or phase after `previous`, in order of creation, or NULL
 * after the last. Pass NULL to get the first name. */
SQECS_API const char *sqecs_system_next(const sqecs_world *world, const char *previous);
SQECS_API const char *sqecs_phase_next(const sqecs_world *world, const char *previous);

/* These fill `desc` with the definition of a system or phase. Its strings are valid until the world
 * is next changed. For a C system, `callback`, `context`, `terms` and `parallel` are not filled
 * in. */
SQECS_API sqecs_status sqecs_system_describe(sqecs_world *world, const char *name,
                                             sqecs_system_desc *desc);
SQECS_API sqecs_status sqecs_phase_describe(sqecs_world *world, const char *name,
                                            sqecs_phase_desc *desc);

/* Changes the system named `desc->name`. Get the descriptor from sqecs_system_describe, and edit
 * it. The system keeps its timers, and a C system keeps its callback and terms. */
SQECS_API sqecs_status sqecs_system_update(sqecs_world *world, const sqecs_system_desc *desc);

/* Adds a phase, or changes the existing phase of that name. */
SQECS_API sqecs_status sqecs_phase_define(sqecs_world *world, const sqecs_phase_desc *desc);
SQECS_API sqecs_status sqecs_phase_remove(sqecs_world *world, const char *name);

/* Runs `count` ticks of `dt` seconds. A failure is rolled back inside a transaction, or if the
 * world has an enabled SQL system. Otherwise a failed tick leaves its earlier writes in place. */
SQECS_API sqecs_status sqecs_tick(sqecs_world *world, double dt, int64_t count);

/* Runs one system now, without advancing time. `rows` receives the number of rows changed, and may
 * be NULL. */
SQECS_API sqecs_status sqecs_run(sqecs_world *world, const char *name, double dt, int64_t *rows);

/* These return a deterministic random number in [0, 1): the same number as ecs_random(a) and
 * ecs_random(a, b) in SQL. */
SQECS_API double sqecs_random(const sqecs_world *world, int64_t a);
SQECS_API double sqecs_random2(const sqecs_world *world, int64_t a, int64_t b);

/* Like sqecs_random and sqecs_random2, and independent of them, but from the standard normal
 * distribution: the same number as ecs_normal(a) and ecs_normal(a, b) in SQL. */
SQECS_API double sqecs_normal(const sqecs_world *world, int64_t a);
SQECS_API double sqecs_normal2(const sqecs_world *world, int64_t a, int64_t b);

/* Returns `x` wrapped into [low, high). Returns NaN unless `low < high` and all three are
 * finite. */
SQECS_API double sqecs_wrap(double x, double low, double high);

/* ---- Threads ---- */

typedef void (*sqecs_task_fn)(void *argument, size_t index);

/* Your engine's job system. `run` must call `task(argument, i)` once for each i below `count`, on
 * any threads and in any order, and return when all the calls have finished. `count` is at most the
 * setting SQECS_THREADS. */
typedef struct sqecs_jobs_desc {
    size_t struct_size;
    void (*run)(void *context, size_t count, sqecs_task_fn task, void *argument);
    void *context;
} sqecs_jobs_desc;

/* Makes the world use your job system instead of starting its own threads. Pass NULL to go back to
 * the built-in thread pool. */
SQECS_API sqecs_status sqecs_set_jobs(sqecs_world *world, const sqecs_jobs_desc *desc);

/* ---- Space ---- */

/* The members of a spatial index are the entities that have `position`, `body` (if it is set) and
 * every component in `required`. */
typedef struct sqecs_spatial_desc {
    size_t struct_size;
    const char *name;
    sqecs_component position;
    const char *axes[3];  /* fields of `position`; the third is NULL in two dimensions */
    sqecs_component body; /* holds the radius, and may equal `position`; 0 for points */
    const char *radius;   /* the field of `body` that holds the radius */
    const sqecs_component *required;
    size_t required_count;
} sqecs_spatial_desc;

typedef struct sqecs_neighbour {
    sqecs_entity entity;
    double distance;
} sqecs_neighbour;

typedef struct sqecs_overlap {
    sqecs_entity a, b;
    double distance;
} sqecs_overlap;

/* A search calls its callback once, with all the results, or not at all if there are none. Changes
 * are deferred until the callback returns. A `parallel` callback may search too. */
typedef sqecs_status (*sqecs_neighbours_fn)(sqecs_world *world, size_t count,
                                            const sqecs_neighbour *found, void *context);
typedef sqecs_status (*sqecs_overlaps_fn)(sqecs_world *world, size_t count,
                                          const sqecs_overlap *found, void *context);

/* Defines a spatial index. If an index of that name exists, returns the existing index, or fails if
 * its definition differs. */
SQECS_API sqecs_status sqecs_spatial_define(sqecs_world *world, const sqecs_spatial_desc *desc,
                                            sqecs_component *index);

/* Like sqecs_spatial_define, but space is a torus. `wrap` has a number for each axis: the size at
 * which it wraps around, or 0 to leave it flat. */
SQECS_API sqecs_status sqecs_spatial_define_wrapped(sqecs_world *world,
                                                    const sqecs_spatial_desc *desc,
                                                    const double *wrap, sqecs_component *index);

/* Finds the members whose centres are at most `radius` from `point`, nearest first. `point` has one
 * coordinate for each axis of the index. */
SQECS_API sqecs_status sqecs_within(sqecs_world *world, sqecs_component index, double radius,
                                    const double *point, sqecs_neighbours_fn visit, void *context);

/* Finds the `k` members nearest to `point`, sorted by distance, then by id. */
SQECS_API sqecs_status sqecs_nearest(sqecs_world *world, sqecs_component index, size_t k,
                                     const double *point, sqecs_neighbours_fn visit, void *context);

/* Finds the members whose bodies touch the ball of `radius` around `point`, nearest centre
 * first. */
SQECS_API sqecs_status sqecs_touching(sqecs_world *world, sqecs_component index, double radius,
                                      const double *point, sqecs_neighbours_fn visit,
                                      void *context);

/* Finds the members whose centres are in the box from `low` up to `high`, edges included, sorted by
 * id. Their `distance` is 0. */
SQECS_API sqecs_status sqecs_in_box(sqecs_world *world, sqecs_component index, const double *low,
                                    const double *high, sqecs_neighbours_fn visit, void *context);

/* Finds the members whose bodies a ball of `radius` touches on its way from `from` to `to`,
 * earliest first. `distance` is how far the ball has gone when it first touches the body. */
SQECS_API sqecs_status sqecs_raycast(sqecs_world *world, sqecs_component index, double radius,
                                     const double *from, const double *to,
                                     sqecs_neighbours_fn visit, void *context);

/* Finds the pairs of members that touch. If `other` is 0, each pair within `index` is reported
 * once, with `a < b`. Otherwise `a` is from `index` and `b` from `other`, so passing one index
 * twice reports each pair in both orders. */
SQECS_API sqecs_status sqecs_overlaps(sqecs_world *world, sqecs_component index,
                                      sqecs_component other, sqecs_overlaps_fn visit,
                                      void *context);

/* ---- History ---- */

/* Computes a hash of the world's state. Equal states have equal hashes on any machine. In SQL,
 * ecs_hash() returns the hash as 16 hexadecimal digits. */
SQECS_API sqecs_status sqecs_hash(sqecs_world *world, uint64_t *hash);

/* sqecs_checkpoint keeps the current state in memory under a name, replacing any checkpoint with
 * that name. sqecs_rewind restores a checkpoint, which stays available. sqecs_forget frees one. */
SQECS_API sqecs_status sqecs_checkpoint(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_rewind(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_forget(sqecs_world *world, const char *name);

/* Encodes the changes since the checkpoint as portable bytes. Release `*diff` with
 * sqecs_blob_release. */
SQECS_API sqecs_status sqecs_diff(sqecs_world *world, const char *checkpoint,
                                  const sqecs_blob **diff);

/* Applies a diff. Fails if the diff is damaged, or if the world is not in the state of the
 * checkpoint that the diff starts from. */
SQECS_API sqecs_status sqecs_apply(sqecs_world *world, const void *diff, size_t size);

/* Copies `entity` and its descendants from the world `source` into `world`, without their names.
 * Components and fields are matched by name. References within the tree point to the copies, and
 * other references become 0. */
SQECS_API sqecs_status sqecs_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                                  sqecs_entity *copy);

/* A read-only state of the world, which any thread may read while the world keeps changing. Open
 * and close a view only on the world's thread, and close it before the world is destroyed. */
typedef struct sqecs_view sqecs_view;

/* Opens a view of a checkpoint, or of the current state if `checkpoint` is NULL. The view stays
 * valid if the checkpoint is then forgotten. */
SQECS_API sqecs_status sqecs_view_open(sqecs_world *world, const char *checkpoint,
                                       sqecs_view **view);
SQECS_API void sqecs_view_close(sqecs_view *view);

SQECS_API int64_t sqecs_view_tick(const sqecs_view *view);
SQECS_API bool sqecs_view_alive(const sqecs_view *view, sqecs_entity entity);

/* Returns the entity's row, or NULL if it has none. The pointer is valid until the view is
 * closed. */
SQECS_API const void *sqecs_view_get(const sqecs_view *view, sqecs_entity entity,
                                     sqecs_component component);

/* Like sqecs_view_get, but for a cell of a grid. */
SQECS_API const void *sqecs_view_grid_get(const sqecs_view *view, sqecs_component grid, int64_t x,
                                          int64_t y, int64_t z);

typedef sqecs_status (*sqecs_rows_fn)(size_t count, const sqecs_entity *entities, const void *rows,
                                      void *context);

/* Visits a component's rows as plain arrays, in order of entity index. The rows of a relation with
 * a key come in any order, and a grid is refused. A failure does not set the world's message. */
SQECS_API sqecs_status sqecs_view_each(const sqecs_view *view, sqecs_component component,
                                       sqecs_rows_fn visit, void *context);

/* ---- Finding out what happened ---- */

/* A value as SQL sees it: {SQECS_FLOAT64, .real = 0.5}. */
typedef struct sqecs_value {
    sqecs_type type; /* SQECS_INT64, SQECS_FLOAT64, SQECS_TEXT, SQECS_BLOB, or 0 for NULL */
    int64_t integer;
    double real;
    const void *bytes;
    size_t size; /* for text, 0 means up to the NUL */
} sqecs_value;

/* A row of ecs_differences or ecs_trace. It is valid until the callback returns. */
typedef struct sqecs_difference {
    int64_t tick;          /* in the trace: when it happened; otherwise the later state's tick */
    const char *system;    /* in the trace: the system that made the change, or NULL for none */
    const char *component; /* the name of a table, or "ecs_entities" */
    sqecs_entity entity;   /* 0 for a row that has none */
    sqecs_change change;
    const char *field; /* NULL for a tag */
    sqecs_value before, after;
    const sqecs_value *key; /* of a relation or a grid: the key, the axes or the row's position */
    size_t key_count;
} sqecs_difference;

typedef sqecs_status (*sqecs_difference_fn)(const sqecs_difference *difference, void *context);
typedef sqecs_status (*sqecs_checkpoint_fn)(const char *name, int64_t tick, void *context);

/* Visits the checkpoints, in the order in which they were made. As in the next calls that visit,
 * changes are deferred until the last callback returns. */
SQECS_API sqecs_status sqecs_each_checkpoint(sqecs_world *world, sqecs_checkpoint_fn visit,
                                             void *context);

/* Visits each field that differs between the checkpoints `from` and `to`. If `to` is NULL, it
 * stands for the current state. */
SQECS_API sqecs_status sqecs_each_difference(sqecs_world *world, const char *from, const char *to,
                                             sqecs_difference_fn visit, void *context);

/* Starts or ends the tracing of an entity. `count`, which may be NULL, receives the number of
 * entities that are watched. */
SQECS_API sqecs_status sqecs_watch(sqecs_world *world, sqecs_entity entity, bool watches,
                                   size_t *count);

/* These visit the changes of the watched entities, oldest first, and forget them. */
SQECS_API sqecs_status sqecs_each_trace(sqecs_world *world, sqecs_difference_fn visit,
                                        void *context);
SQECS_API sqecs_status sqecs_clear_trace(sqecs_world *world);

/* ---- For the calls that run SQL, in sqecs_sqlite.h and sqecs_plugin.h ---- */

typedef struct sqecs_select_desc {
    size_t struct_size;
    const char *sql;
    const sqecs_value *values; /* for ?1, ?2 and so on */
    size_t value_count;
    /* The struct, with a field of fixed size for each column, in the order of the columns. Bytes
     * that no field covers become 0. */
    size_t size;
    const sqecs_field *fields;
    size_t field_count;
    void *rows;
    size_t capacity; /* how many structs `rows` has room for */
    /* If set, it replaces `rows`: it is called once if there are any rows, and returns room for
     * `count` structs, or NULL on failure. */
    void *(*allocate)(void *context, size_t count);
    void *context;
} sqecs_select_desc;

#ifdef __cplusplus
}
#endif

#endif
