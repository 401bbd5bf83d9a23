/* sqlite-ecs: the core. It needs no SQLite; sqecs_sqlite.h joins a world to a connection.
 *
 * Calls return a status and leave a message on the world. A call that fails changes nothing,
 * unless its comment says otherwise. A world belongs to one thread at a time.
 *
 * In a descriptor, zero means the default. Descriptors only grow at the end: `struct_size` is
 * sizeof the descriptor, and 0 stands for its size in the first release. */
#ifndef SQECS_H
#define SQECS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQECS_VERSION "0.1.0"

#ifndef SQECS_API
#define SQECS_API
#endif

enum {
    SQECS_MAX_COMPONENTS = 4096,
    SQECS_MAX_FIELDS = 1000,
    SQECS_MAX_ROW_SIZE = 16384,
    SQECS_MAX_ALIGNMENT = 256,
    SQECS_MAX_TERMS = 16,
    SQECS_MAX_THREADS = 64,
    SQECS_MAX_SYSTEMS = 4096, /* and as many phases */
    /* The most fixed steps that one system or phase takes in a tick. Time beyond is dropped. */
    SQECS_MAX_STEPS = 1000
};

typedef enum sqecs_status {
    SQECS_OK = 0,
    SQECS_NOMEM = 1,      /* the allocator or max_bytes refused */
    SQECS_INVALID = 2,    /* a bad argument, handle or definition */
    SQECS_NOT_FOUND = 3,  /* no such row or name */
    SQECS_CONSTRAINT = 4, /* a duplicate, a dead id, a cycle, or a value that doesn't fit */
    SQECS_BUSY = 5,       /* not possible from this callback, or while something is in use */
    SQECS_LIMIT = 6,
    SQECS_IO = 7,
    SQECS_FAILED = 8, /* a callback or a SQL statement failed */
    SQECS_INTERRUPTED = 9
} sqecs_status;

typedef struct sqecs_world sqecs_world;

/* generation << 32 | index. Never 0, and below 2^53. */
typedef uint64_t sqecs_entity;

/* A table of any kind. Never 0; refused once the table is dropped, and by other worlds. */
typedef uint64_t sqecs_component;

/* ---- Worlds ---- */

/* `allocate` returns memory aligned as malloc's is, or NULL. */
typedef struct sqecs_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} sqecs_allocator;

typedef struct sqecs_world_desc {
    size_t struct_size;
    sqecs_allocator allocator; /* default: malloc and free */
} sqecs_world_desc;

typedef enum sqecs_setting {
    SQECS_SEED = 0,      /* of sqecs_random; part of the state */
    SQECS_THREADS = 1,   /* 1 */
    SQECS_MAX_BYTES = 2, /* 0: no limit */
    SQECS_NATIVE = 3,    /* 1: compile SQL systems to vector kernels */
    SQECS_SYNC = 4,      /* 1: write to the host database at each commit; 0: manual */
    SQECS_TRUST = 5      /* 0: confine SQL that came from a file */
} sqecs_setting;

SQECS_API const char *sqecs_version(void);

/* `desc` may be NULL. */
SQECS_API sqecs_status sqecs_world_create(const sqecs_world_desc *desc, sqecs_world **world);

/* Ignores NULL, a world that a connection owns, and a call from the world's own callback. */
SQECS_API void sqecs_world_destroy(sqecs_world *world);

/* Why the last failed call failed. */
SQECS_API const char *sqecs_message(const sqecs_world *world);

/* For callbacks: sets the message and returns SQECS_FAILED. */
SQECS_API sqecs_status sqecs_fail(sqecs_world *world, const char *message);

SQECS_API sqecs_status sqecs_config_set(sqecs_world *world, sqecs_setting setting, int64_t value);
SQECS_API int64_t sqecs_config_get(const sqecs_world *world, sqecs_setting setting);

SQECS_API int64_t sqecs_world_tick(const sqecs_world *world);
SQECS_API double sqecs_world_time(const sqecs_world *world);
SQECS_API size_t sqecs_world_entities(const sqecs_world *world);
SQECS_API size_t sqecs_world_bytes(const sqecs_world *world);

/* Verifies the world's invariants; the message names the first that is broken. */
SQECS_API sqecs_status sqecs_check(sqecs_world *world);

/* Transactions nest. On a connection they are SQL savepoints. Outside one, calls keep no undo
 * record. */
SQECS_API sqecs_status sqecs_begin(sqecs_world *world);
SQECS_API sqecs_status sqecs_commit(sqecs_world *world);
SQECS_API sqecs_status sqecs_rollback(sqecs_world *world);

/* ---- Text and blobs ---- */

/* Immutable bytes that a world owns. A TEXT or BLOB member is a `const sqecs_blob *`, NULL for
 * NULL. Change one with sqecs_set or sqecs_set_bytes, never by assigning through a row pointer. */
typedef struct sqecs_blob sqecs_blob;

/* The bytes are followed by a NUL. NULL and 0 for NULL. */
SQECS_API const char *sqecs_blob_data(const sqecs_blob *blob);
SQECS_API size_t sqecs_blob_size(const sqecs_blob *blob);

/* Makes a value for a struct passed to sqecs_add, sqecs_set or sqecs_emit, which keep their own
 * reference. Release yours before the world is destroyed. */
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

enum {
    SQECS_NOT_NULL = 1,
    SQECS_INDEXED = 2,
    SQECS_CASCADE = 4 /* ENTITY: the holder dies with its target. Otherwise the field becomes 0 */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that people write */
typedef struct sqecs_field {
    const char *name;
    sqecs_type type;
    size_t offset;
    size_t size; /* needed for BYTES; for other types 0, or the member's size to have it checked */
    unsigned flags;
} sqecs_field;

/* SQECS_FIELD(struct position, x, SQECS_FLOAT32) */
#define SQECS_FIELD(owner, member, type) SQECS_FIELD_WITH(owner, member, type, 0)
#define SQECS_FIELD_WITH(owner, member, type, flags)                                \
    {                                                                               \
#member, type, offsetof(owner, member), sizeof(((owner *)0)->member), flags \
    }

typedef enum sqecs_kind {
    SQECS_KIND_COMPONENT = 0,
    SQECS_KIND_SINGLETON = 1,
    SQECS_KIND_EVENT = 2,
    SQECS_KIND_TEMPLATE = 3,
    SQECS_KIND_SPATIAL = 4
} sqecs_kind;

/* Bytes that no field covers are kept in memory, but are not saved, hashed or tracked. */
typedef struct sqecs_component_desc {
    size_t struct_size;
    const char *name;
    size_t size;      /* 0: a tag */
    size_t alignment; /* default: that of the widest field */
    const sqecs_field *fields;
    size_t field_count;
    const void *defaults; /* a whole struct; default: zeros */
    sqecs_kind kind;      /* component, singleton or event */
    bool tracked;
    bool transient;
} sqecs_component_desc;

/* Defines a table. If one has the name already, binds to it: that keeps its defaults, and is
 * refused if its layout differs or it lacks a flag that is asked for. */
SQECS_API sqecs_status sqecs_component_define(sqecs_world *world, const sqecs_component_desc *desc,
                                              sqecs_component *component);

/* 0 if no table has the name, in any letter case. */
SQECS_API sqecs_component sqecs_component_find(const sqecs_world *world, const char *name);

/* The table after `previous`, the first after 0, or 0 after the last. */
SQECS_API sqecs_component sqecs_component_next(const sqecs_world *world, sqecs_component previous);

/* Fills `desc`, whose pointers last until the table is dropped or renamed. */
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
    const void *values;        /* a whole struct; default: what it would have without */
} sqecs_template_part;

typedef struct sqecs_template_desc {
    size_t struct_size;
    const char *name;
    const sqecs_template_part *parts;
    size_t part_count;
} sqecs_template_desc;

/* If a template has the name already, binds to it, and refuses other components. */
SQECS_API sqecs_status sqecs_template_define(sqecs_world *world, const sqecs_template_desc *desc,
                                             sqecs_component *kind);

/* Gives the part numbered `index`, or SQECS_NOT_FOUND after the last. A template that it lists is a
 * part, and so is each of that one's. `values` lasts until the template is dropped or altered. */
SQECS_API sqecs_status sqecs_template_part_at(sqecs_world *world, sqecs_component kind,
                                              size_t index, sqecs_template_part *part);

/* ---- Entities ----
 *
 * Inside a query, system or observer, changes wait until it ends, and are then made in order,
 * destroys last. A spawn gives its id at once; its components arrive with the other changes. If one
 * of them fails then, the others are still made, and the query gives the first failure. */

SQECS_API sqecs_status sqecs_spawn(sqecs_world *world, sqecs_entity *entity);

/* Spawns with an id that is free. */
SQECS_API sqecs_status sqecs_spawn_at(sqecs_world *world, sqecs_entity entity);

/* Spawns from the template `kind`, or plain entities for 0. `entities` may be NULL. */
SQECS_API sqecs_status sqecs_spawn_many(sqecs_world *world, sqecs_component kind, size_t count,
                                        sqecs_entity *entities);

/* Copies `entity` and its descendants, unnamed, with references among them redirected. */
SQECS_API sqecs_status sqecs_clone(sqecs_world *world, sqecs_entity entity, sqecs_entity *copy);

/* Destroys the entity, its descendants and what cascades from them. A dead id is no error. */
SQECS_API sqecs_status sqecs_destroy(sqecs_world *world, sqecs_entity entity);
SQECS_API sqecs_status sqecs_destroy_many(sqecs_world *world, size_t count,
                                          const sqecs_entity *entities);
SQECS_API bool sqecs_alive(const sqecs_world *world, sqecs_entity entity);

/* Names are unique; NULL takes the name away. */
SQECS_API sqecs_status sqecs_set_name(sqecs_world *world, sqecs_entity entity, const char *name);
SQECS_API const char *sqecs_name(const sqecs_world *world, sqecs_entity entity);
SQECS_API sqecs_entity sqecs_named(sqecs_world *world, const char *name);

/* 0 for no parent. A cycle is refused. */
SQECS_API sqecs_status sqecs_set_parent(sqecs_world *world, sqecs_entity entity,
                                        sqecs_entity parent);
SQECS_API sqecs_entity sqecs_parent(const sqecs_world *world, sqecs_entity entity);

SQECS_API sqecs_status sqecs_set_enabled(sqecs_world *world, sqecs_entity entity, bool enabled);
SQECS_API bool sqecs_enabled(const sqecs_world *world, sqecs_entity entity);

/* A status other than SQECS_OK stops the visit and is returned. Changes wait until it ends. */
typedef sqecs_status (*sqecs_entity_fn)(sqecs_world *world, sqecs_entity entity, void *context);

/* Visits `root` and its descendants, parents first; every entity for 0, and none for a dead id. */
SQECS_API sqecs_status sqecs_each_in_tree(sqecs_world *world, sqecs_entity root,
                                          sqecs_entity_fn visit, void *context);

/* Visits the entities whose INDEXED or ENTITY `field` equals the member that `value` points to. */
SQECS_API sqecs_status sqecs_each_equal(sqecs_world *world, sqecs_component component,
                                        const char *field, const void *value, sqecs_entity_fn visit,
                                        void *context);

/* ---- Rows ----
 *
 * `value` is a whole struct, or NULL for the defaults. A singleton's row belongs to entity 0. */

/* Refuses an entity that has the component. Where the add has to wait, that row is kept. */
SQECS_API sqecs_status sqecs_add(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);

/* `values` is an array of `count` structs, or NULL. */
SQECS_API sqecs_status sqecs_add_many(sqecs_world *world, size_t count,
                                      const sqecs_entity *entities, sqecs_component component,
                                      const void *values);

/* Adds or replaces. */
SQECS_API sqecs_status sqecs_set(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);

/* Sets one TEXT or BLOB field of a row that exists; NULL bytes mean NULL. */
SQECS_API sqecs_status sqecs_set_bytes(sqecs_world *world, sqecs_entity entity,
                                       sqecs_component component, const char *field,
                                       const void *bytes, size_t size);

/* A dead id, or an entity that lacks the component, is no error. */
SQECS_API sqecs_status sqecs_remove(sqecs_world *world, sqecs_entity entity,
                                    sqecs_component component);

/* The row, or NULL. The pointer lasts until the world is next changed, queried or ticked. */
SQECS_API const void *sqecs_get(const sqecs_world *world, sqecs_entity entity,
                                sqecs_component component);

/* The row to write, or NULL with a message. Write before the next call on the world. A query
 * that only reads the component can't have it. Observers are not told. */
SQECS_API void *sqecs_get_mut(sqecs_world *world, sqecs_entity entity, sqecs_component component);

/* ---- Queries ---- */

typedef enum sqecs_access {
    SQECS_READ = 0,
    SQECS_WRITE = 1,
    SQECS_REQUIRE = 2,        /* must be there; no array */
    SQECS_EXCLUDE = 3,        /* must not be there */
    SQECS_OPTIONAL = 4,       /* read; the array is NULL in a batch of entities that lack it */
    SQECS_OPTIONAL_WRITE = 5, /* the same, written */
    SQECS_PARENT = 6          /* the parent's row, as OPTIONAL. Parents are then visited first */
} sqecs_access;

/* A singleton may be read or written; its array has one row. */
typedef struct sqecs_term {
    sqecs_component component;
    sqecs_access access;
} sqecs_term;

typedef struct sqecs_batch sqecs_batch;

/* `columns[i]` is an array of `count` structs for term i. A status other than SQECS_OK stops the
 * query and is returned; outside a transaction, what was done until then stays. */
typedef sqecs_status (*sqecs_batch_fn)(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *context);

/* The terms end at the first without a component. With no term that an entity must have, the
 * callback runs once, with a count of 0. */
typedef struct sqecs_query_desc {
    size_t struct_size;
    sqecs_term terms[SQECS_MAX_TERMS];
    sqecs_batch_fn callback;
    void *context;
    bool include_disabled;
    /* Several threads may run the callback at once. It writes only its arrays, and calls only the
     * world that sqecs_batch_world gives, which refuses changes whatever the number of threads.
     * There sqecs_get reaches the tables that the terms list and don't write. */
    bool parallel;
} sqecs_query_desc;

SQECS_API sqecs_status sqecs_query(sqecs_world *world, const sqecs_query_desc *desc);

/* The world that the callback is to call. */
SQECS_API sqecs_world *sqecs_batch_world(const sqecs_batch *batch);

/* The ids of the batch's rows; they last until the callback returns. */
SQECS_API const sqecs_entity *sqecs_batch_entities(sqecs_batch *batch);

/* The running system's :dt and :time; outside a system, 0 and the world's time. */
SQECS_API double sqecs_batch_dt(const sqecs_batch *batch);
SQECS_API double sqecs_batch_time(const sqecs_batch *batch);

/* ---- Events, changes and observers ---- */

SQECS_API sqecs_status sqecs_emit(sqecs_world *world, sqecs_component event, const void *value);

typedef sqecs_status (*sqecs_events_fn)(sqecs_world *world, size_t count, const void *events,
                                        void *context);

/* Gives the events that the running system has not seen, oldest first, or outside a system all
 * that are kept. A system must list the event among its terms, as SQECS_READ. Every call in one run
 * gives the same events, so to act once on each, list no term that an entity must have. */
SQECS_API sqecs_status sqecs_each_event(sqecs_world *world, sqecs_component event,
                                        sqecs_events_fn visit, void *context);

/* Empties a queue, whoever has yet to see its events. */
SQECS_API sqecs_status sqecs_clear_events(sqecs_world *world, sqecs_component event);

typedef enum sqecs_change {
    SQECS_ADDED = 0,
    SQECS_CHANGED = 1,
    SQECS_REMOVED = 2
} sqecs_change;

/* For a tracked component: inside a system, what changed between the start of its last run and
 * the start of this one; outside, since the last tick began. */
SQECS_API sqecs_status sqecs_each_change(sqecs_world *world, sqecs_component component,
                                         sqecs_change change, sqecs_entity_fn visit, void *context);

typedef void (*sqecs_observer_fn)(sqecs_world *world, sqecs_entity entity, const void *row,
                                  void *context);

/* `on_add` runs after a row is added, `on_set` after a value came to differ, and `on_remove`
 * before a row goes, children before parents. A rollback undoes what observers wrote, and does not
 * call them.
 *
 * A load, a rewind, a diff and another connection's commit report their differences once the world
 * is whole. `on_remove` then gets the old row, but its entity may be dead, or the id may belong to
 * another entity of the new state: take what you need from `row`. */
typedef struct sqecs_observer_desc {
    size_t struct_size;
    sqecs_component component;
    sqecs_observer_fn on_add;
    sqecs_observer_fn on_set;
    sqecs_observer_fn on_remove;
    void *context;
} sqecs_observer_desc;

SQECS_API sqecs_status sqecs_observe(sqecs_world *world, const sqecs_observer_desc *desc);

/* Removes the observer that an equal descriptor added. */
SQECS_API sqecs_status sqecs_unobserve(sqecs_world *world, const sqecs_observer_desc *desc);

/* ---- Systems ---- */

/* A system has either `callback` and `terms`, as a query does, or `sql`, which needs a
 * connection. */
typedef struct sqecs_system_desc {
    size_t struct_size;
    const char *name;
    sqecs_term terms[SQECS_MAX_TERMS];
    sqecs_batch_fn callback;
    void *context;
    const char *sql;
    const char *phase; /* default: "update" */
    int64_t priority;  /* low first */
    double interval;   /* a fixed step, in seconds */
    int64_t every;     /* run on each nth tick */
    bool disabled;
    bool include_disabled;
    bool parallel; /* as for a query; it may also run beside systems that it has no conflict with */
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

/* It takes the place, the timers and `enabled` of a system of that name that came from a file. */
SQECS_API sqecs_status sqecs_system_define(sqecs_world *world, const sqecs_system_desc *desc);
SQECS_API sqecs_status sqecs_system_enable(sqecs_world *world, const char *name, bool enabled);
SQECS_API sqecs_status sqecs_system_remove(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_system_statistics(sqecs_world *world, const char *name,
                                               sqecs_system_stats *stats);

/* The name after `previous` in order of creation, the first after NULL, or NULL after the last. */
SQECS_API const char *sqecs_system_next(const sqecs_world *world, const char *previous);
SQECS_API const char *sqecs_phase_next(const sqecs_world *world, const char *previous);

/* Fill `desc`, whose text lasts until the world is next changed. A C system's code is left out:
 * `callback`, `context`, `terms` and `parallel`. */
SQECS_API sqecs_status sqecs_system_describe(sqecs_world *world, const char *name,
                                             sqecs_system_desc *desc);
SQECS_API sqecs_status sqecs_phase_describe(sqecs_world *world, const char *name,
                                            sqecs_phase_desc *desc);

/* Changes the system of that name to what a descriptor like those says. It keeps its timers, and a
 * C system its code. */
SQECS_API sqecs_status sqecs_system_update(sqecs_world *world, const sqecs_system_desc *desc);

/* Adds a phase, or changes the one of that name. */
SQECS_API sqecs_status sqecs_phase_define(sqecs_world *world, const sqecs_phase_desc *desc);
SQECS_API sqecs_status sqecs_phase_remove(sqecs_world *world, const char *name);

/* Runs `count` ticks of `dt` seconds. All or nothing inside a transaction, or when the world has
 * an enabled SQL system; otherwise there is no undo record, and a failed tick keeps what it did. */
SQECS_API sqecs_status sqecs_tick(sqecs_world *world, double dt, int64_t count);

/* Runs one system now, without advancing time. `rows` may be NULL. */
SQECS_API sqecs_status sqecs_run(sqecs_world *world, const char *name, double dt, int64_t *rows);

/* In [0, 1): what ecs_random(a) and ecs_random(a, b) give for these integers. */
SQECS_API double sqecs_random(const sqecs_world *world, int64_t a);
SQECS_API double sqecs_random2(const sqecs_world *world, int64_t a, int64_t b);

/* `x` wrapped into [low, high); NaN unless `low < high` and all three are finite. */
SQECS_API double sqecs_wrap(double x, double low, double high);

/* ---- Threads ---- */

typedef void (*sqecs_task_fn)(void *argument, size_t index);

/* A host's job system. `run` calls `task(argument, i)` once for each i below `count`, on any
 * threads and in any order, and returns when all have. `count` is at most SQECS_THREADS. */
typedef struct sqecs_jobs_desc {
    size_t struct_size;
    void (*run)(void *context, size_t count, sqecs_task_fn task, void *argument);
    void *context;
} sqecs_jobs_desc;

/* The world then starts no thread of its own. NULL goes back to the built-in pool. */
SQECS_API sqecs_status sqecs_set_jobs(sqecs_world *world, const sqecs_jobs_desc *desc);

/* ---- Space ---- */

/* An index holds the entities that have `position`, `body` and each of `required`. */
typedef struct sqecs_spatial_desc {
    size_t struct_size;
    const char *name;
    sqecs_component position;
    const char *axes[3];  /* fields of `position`; the third is NULL in two dimensions */
    sqecs_component body; /* has the field `radius`, and may be `position`; 0 for points */
    const char *radius;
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

/* Called once with all that was found, unless that is nothing. Changes wait until it ends. */
typedef sqecs_status (*sqecs_neighbours_fn)(sqecs_world *world, size_t count,
                                            const sqecs_neighbour *found, void *context);
typedef sqecs_status (*sqecs_overlaps_fn)(sqecs_world *world, size_t count,
                                          const sqecs_overlap *found, void *context);

/* If an index has the name already, binds to it, and refuses another definition. */
SQECS_API sqecs_status sqecs_spatial_define(sqecs_world *world, const sqecs_spatial_desc *desc,
                                            sqecs_component *index);

/* `point` has a coordinate for each of the index's axes. */
SQECS_API sqecs_status sqecs_within(sqecs_world *world, sqecs_component index, double radius,
                                    const double *point, sqecs_neighbours_fn visit, void *context);

/* Nearest first; ties go to the lower id. */
SQECS_API sqecs_status sqecs_nearest(sqecs_world *world, sqecs_component index, size_t k,
                                     const double *point, sqecs_neighbours_fn visit, void *context);

/* With 0 for `other`, each pair within `index` once, `a < b`. Otherwise `a` is from `index` and `b`
 * from `other`, so an index that is paired with itself gives each pair both ways. */
SQECS_API sqecs_status sqecs_overlaps(sqecs_world *world, sqecs_component index,
                                      sqecs_component other, sqecs_overlaps_fn visit,
                                      void *context);

/* ---- History ---- */

/* Equal for equal states on any machine. ecs_hash() gives it as 16 hexadecimal digits. */
SQECS_API sqecs_status sqecs_hash(sqecs_world *world, uint64_t *hash);

/* Keeps the state under a name, in place of a checkpoint that had it. */
SQECS_API sqecs_status sqecs_checkpoint(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_rewind(sqecs_world *world, const char *name);
SQECS_API sqecs_status sqecs_forget(sqecs_world *world, const char *name);

/* What changed since the checkpoint, as portable bytes. Release the blob. */
SQECS_API sqecs_status sqecs_diff(sqecs_world *world, const char *checkpoint,
                                  const sqecs_blob **diff);

/* Refuses a diff that is damaged, or was not taken from the state that the world is in. */
SQECS_API sqecs_status sqecs_apply(sqecs_world *world, const void *diff, size_t size);

/* Copies `entity` of `source` and its descendants into `world`, unnamed. Components and fields
 * match by name. References among the copies are redirected, and others become NULL. */
SQECS_API sqecs_status sqecs_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                                  sqecs_entity *copy);

/* A state that any thread may read while the world goes on. Only the world's thread opens and
 * closes one, and closes it before the world is destroyed. */
typedef struct sqecs_view sqecs_view;

/* Of a checkpoint, which may then be forgotten; of the present state for NULL. */
SQECS_API sqecs_status sqecs_view_open(sqecs_world *world, const char *checkpoint,
                                       sqecs_view **view);
SQECS_API void sqecs_view_close(sqecs_view *view);

SQECS_API int64_t sqecs_view_tick(const sqecs_view *view);
SQECS_API bool sqecs_view_alive(const sqecs_view *view, sqecs_entity entity);

/* The row, or NULL. The pointer lasts until the view is closed. */
SQECS_API const void *sqecs_view_get(const sqecs_view *view, sqecs_entity entity,
                                     sqecs_component component);

typedef sqecs_status (*sqecs_rows_fn)(size_t count, const sqecs_entity *entities, const void *rows,
                                      void *context);

/* Gives a component's rows as plain arrays, in order of index. Sets no message. */
SQECS_API sqecs_status sqecs_view_each(const sqecs_view *view, sqecs_component component,
                                       sqecs_rows_fn visit, void *context);

#ifdef __cplusplus
}
#endif

#endif
