/* A component: its rows, with their indexes, observers and stamps. Every table that users declare
 * is a sqe_component, whatever its kind. */
#ifndef SQE_COMPONENT_H
#define SQE_COMPONENT_H

#include "store/value.h"
#include "world/world.h"

typedef struct sqe_index sqe_index;
typedef struct sqe_spawner sqe_spawner;
typedef struct sqe_primary_key sqe_primary_key;
typedef struct sqe_grid sqe_grid;
typedef struct sqe_tracker sqe_tracker;

/* A part: a component that a template gives to its entities, or that a spatial index reads. */
typedef struct sqe_part {
    sqe_component *component;
    void *values; /* the row that the template's entities start with */
    /* for each field, whether the template, or one that it lists, sets its value */
    bool *overridden;
} sqe_part;

/* Rows of one page that a query gathered into an array for a callback to write. */
typedef struct sqe_gathered_rows {
    uint32_t page_number;
    uint32_t count;
    sqe_page *page;
    const sqe_mask *slots;
    const uint16_t *positions; /* of the slots' rows in the page */
    unsigned char *rows;
} sqe_gathered_rows;

struct sqe_component {
    sqecs_component handle;
    const sqe_gathered_rows *gathered; /* the rows that a callback is writing in a copy, or NULL */
    sqecs_kind kind;
    /* Whether the fast paths apply: the kind is SQECS_KIND_COMPONENT, with no index, text, blob or
     * observer. A row then needs no check, and storing it has no side effects. */
    bool plain;
    /* Whether sqecs_get can go straight to `rows`: it finds them by entity, and none is gathered.
     */
    bool is_read_directly;
    /* By entity index. A singleton's row is at 0, and events are numbered as they come. For the
     * other kinds, see relation.h and grid.h. */
    sqe_table rows;

    sqe_layout layout;
    char *name;
    uint64_t name_hash; /* set by the catalog */
    uint32_t id;
    /* A unique number, which unlike the handle always changes when the table is altered. */
    uint64_t serial;
    uint64_t declaration_hash; /* the hash of the table's declaration in the host database, or 0 */
    bool tracked;
    bool transient;
    bool builtin;
    bool dropped;        /* out of the catalog, but held by a cursor, a checkpoint or the journal */
    bool has_references; /* it has an ENTITY field, and is not an event */
    uint32_t holders;    /* the reference count */
    uint32_t dependents; /* how many templates and spatial indexes have it as a part */
    uint32_t readers, writers; /* how many running callbacks read it, and write it */
    uint32_t cursors;          /* how many SQL cursors are open on it */

    sqe_index *indexes; /* one for each INDEXED field, each reference, and the primary key */
    uint32_t index_count;
    SQE_ARRAY(sqecs_observer_desc) observers;

    sqe_table stamps;     /* for each row, a sqe_event_stamp, or a sqe_change_stamp if tracked */
    sqe_table removals;   /* if tracked: sqe_removal, oldest first */
    sqe_tracker *tracker; /* NULL unless tracked */
    int64_t first_unseen_run; /* of an event: scratch for the start of a tick */

    /* A template's parts are flattened: each component or template that it lists, directly or not,
     * appears once. */
    SQE_ARRAY(sqe_part) parts;
    sqe_spawner *spawner; /* allocates a template's entity ids; NULL for other kinds */
    void *attachment;     /* data that a higher layer keeps here, such as a spatial index */
    void (*free_attachment)(sqecs_world *world, void *attachment);
    void (*tidy_attachment)(sqecs_world *world, sqe_component *component); /* may be NULL */

    sqe_primary_key *key; /* NULL unless it is a relation that has a key */
    sqe_grid *grid;       /* NULL for other kinds */

    sqe_component *next_event, *next_tracked, *next_referring;
};

/* Makes a component that is not yet in the catalog. Templates and spatial indexes start as a tag of
 * their kind, and are given their parts before they are registered. */
sqecs_status sqe_component_create(sqecs_world *world, const sqecs_component_desc *desc,
                                  sqe_component **component);

/* Like sqe_component_create, but for a built-in component, whose name may be a reserved one. */
sqecs_status sqe_component_create_builtin(sqecs_world *world, const sqecs_component_desc *desc,
                                          sqe_component **component);

/* Returns the part of `owner` for `used`, first adding one with the default values if there is
 * none. Returns NULL on failure. */
sqe_part *sqe_component_add_part(sqecs_world *world, sqe_component *owner, sqe_component *used);
sqe_part *sqe_component_find_part(const sqe_component *owner, const sqe_component *used);

/* Takes a reference. Hold a component to keep a pointer to it while SQL or a callback runs, and
 * check `dropped` afterwards. */
static inline sqe_component *sqe_component_hold(sqe_component *component)
{
    component->holders++;
    return component;
}

void sqe_component_free(sqecs_world *world, sqe_component *component);

/* Drops a reference, and frees the component with the last one. Ignores NULL. */
static inline void sqe_component_release(sqecs_world *world, sqe_component *component)
{
    if (component && --component->holders == 0)
        sqe_component_free(world, component);
}

sqecs_status sqe_component_check_name(sqecs_world *world, const char *name);

/* Recomputes `plain`. */
void sqe_component_update_plain(sqe_component *component);

/* Removes every row, with its stamps, and resets a singleton to its defaults. A template also loses
 * its pages of ids. Observers are not notified. A failure may leave some rows, so call it under a
 * mark. */
sqecs_status sqe_component_clear(sqe_component *component);

/* Returns the memory used by the component's rows, indexes and stamps. */
size_t sqe_component_bytes(const sqe_component *component);

/* Returns the name of the kind's SQL module: "component", "singleton" and so on. */
const char *sqe_kind_name(sqecs_kind kind);

/* Whether the component's rows are keyed by entity. */
static inline bool sqe_component_is_keyed(const sqe_component *component)
{
    return component->kind == SQECS_KIND_COMPONENT || component->kind == SQECS_KIND_TEMPLATE;
}

/* Whether sqecs_get finds its rows: by entity, or by 0 in a singleton. */
static inline bool sqe_component_is_read_by_entity(const sqe_component *component)
{
    return (1U << SQECS_KIND_COMPONENT | 1U << SQECS_KIND_TEMPLATE | 1U << SQECS_KIND_SINGLETON) >>
               component->kind &
           1;
}

/* `component` may be NULL. */
static inline bool sqe_is_relation(const sqe_component *component)
{
    return component && component->kind == SQECS_KIND_RELATION;
}

/* Whether the table is a relation or a grid. */
static inline bool sqe_component_is_freestanding(const sqe_component *component)
{
    return component->kind == SQECS_KIND_RELATION || component->kind == SQECS_KIND_GRID;
}

/* Whether rows are found in the same way in both tables: they are of one kind, and have the same
 * key or the same axes. */
bool sqe_component_same_addressing(const sqe_component *a, const sqe_component *b);

/* Gives an empty singleton its row. That is a bulk change, from which its indexes catch up. */
static inline sqecs_status sqe_singleton_fill(sqe_component *singleton)
{
    sqe_mask first_slot = sqe_no_slots;
    sqe_mask_add(&first_slot, 0);
    return sqe_table_fill(&singleton->rows, 0, &first_slot, singleton->layout.defaults);
}

/* Says which rows of a component or a template a callback is writing in a copy, or NULL for none.
 */
static inline void sqe_component_set_gathered(sqe_component *component,
                                              const sqe_gathered_rows *gathered)
{
    component->gathered = gathered;
    component->is_read_directly = !gathered;
}

/* If a running callback is writing gathered rows, copies what it has written so far to the
 * table. */
static inline void sqe_component_write_back(const sqe_component *component)
{
    const sqe_gathered_rows *gathered = component->gathered;
    if (SQE_UNLIKELY(gathered))
        sqe_page_scatter_at(gathered->page, gathered->positions, gathered->count,
                            component->layout.size, gathered->rows, NULL);
}

/* Fails with SQECS_INVALID if the component is of another kind. */
sqecs_status sqe_component_require_kind(sqecs_world *world, const sqe_component *component,
                                        sqecs_kind kind);

#endif
