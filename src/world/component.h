/* A component: its rows, and all that belongs to them. Every table that users declare is a
 * component of some kind, be it a singleton, an event queue, a template or a spatial index. */
#ifndef SQE_COMPONENT_H
#define SQE_COMPONENT_H

#include "store/value.h"
#include "world/world.h"

typedef struct sqe_index sqe_index;
typedef struct sqe_spawner sqe_spawner;

/* A component that a template gives or a spatial index reads. */
typedef struct sqe_part {
    sqe_component *component;
    void *values;     /* a template's row for it */
    bool *overridden; /* by field: the template sets it, itself or through one that it lists */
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

static inline void sqe_gathered_rows_write_back(const sqe_gathered_rows *gathered, size_t row_size)
{
    sqe_page_scatter_at(gathered->page, gathered->positions, gathered->count, row_size,
                        gathered->rows);
}

struct sqe_component {
    sqecs_component handle;
    const sqe_gathered_rows *gathered;
    sqecs_kind kind;
    /* A row is valid as it stands, and no index or observer needs to hear of it. */
    bool plain;
    /* By entity index. A singleton's row is at 0, and events are numbered as they come. */
    sqe_table rows;

    sqe_layout layout;
    char *name;
    uint32_t id;
    uint64_t serial;           /* unlike the handle, never passed on to an altered table */
    uint64_t declaration_hash; /* the host's, of the text that declares it there, or 0 */
    bool tracked;
    bool transient;
    bool builtin;
    bool dropped;        /* still held by a cursor, a checkpoint or the journal */
    bool has_references; /* ENTITY fields, outside an event */
    uint32_t holders;
    uint32_t dependents;       /* templates and spatial indexes that have it as a part */
    uint32_t readers, writers; /* queries that are running */

    sqe_index *indexes; /* of the INDEXED fields and the references */
    uint32_t index_count;
    SQE_ARRAY(sqecs_observer_desc) observers;

    sqe_table stamps;   /* beside each row: sqe_event_stamp, or sqe_change_stamp if tracked */
    sqe_table removals; /* if tracked: sqe_removal, oldest first */
    uint64_t changes_detected;

    /* A template's are flattened: each template that it lists, and each component, stands once. */
    SQE_ARRAY(sqe_part) parts;
    sqe_spawner *spawner; /* a template's */
    void *attachment;     /* what a layer above keeps here, such as a spatial index */
    void (*free_attachment)(sqecs_world *world, void *attachment);

    sqe_component *next_event, *next_tracked, *next_referring;
};

/* Makes a component that is not yet in the catalog. Templates and spatial indexes start as a tag of
 * their kind, and are given their parts before they are registered. */
sqecs_status sqe_component_create(sqecs_world *world, const sqecs_component_desc *desc,
                                  sqe_component **component);

/* The same for the library's own, whose names users may not take. */
sqecs_status sqe_component_create_builtin(sqecs_world *world, const sqecs_component_desc *desc,
                                          sqe_component **component);

/* The component's part, added with the default values if it had none. NULL on failure. */
sqe_part *sqe_component_add_part(sqecs_world *world, sqe_component *owner, sqe_component *used);
sqe_part *sqe_component_find_part(const sqe_component *owner, const sqe_component *used);

/* Whoever keeps a pointer while SQL or a callback runs holds the component, and looks at `dropped`
 * afterwards. The last release frees it, and ignores NULL. */
static inline sqe_component *sqe_component_hold(sqe_component *component)
{
    component->holders++;
    return component;
}

void sqe_component_release(sqecs_world *world, sqe_component *component);

sqecs_status sqe_component_check_name(sqecs_world *world, const char *name);

/* Sets `plain` anew. */
void sqe_component_update_plain(sqe_component *component);

/* Removes every row, with its stamps, and gives a singleton its defaults. A template loses its
 * pages of ids too. Observers are not told. On failure part is done, so call it under a mark. */
sqecs_status sqe_component_clear(sqe_component *component);

/* Its rows, indexes and stamps. */
size_t sqe_component_bytes(const sqe_component *component);

/* "component", "singleton" and so on: the name of the SQL module. */
const char *sqe_kind_name(sqecs_kind kind);

/* Whether its rows belong to entities. */
static inline bool sqe_component_is_keyed(const sqe_component *component)
{
    return component->kind == SQECS_KIND_COMPONENT || component->kind == SQECS_KIND_TEMPLATE;
}

/* Gives an empty singleton its row. That is a bulk change, from which its indexes catch up. */
static inline sqecs_status sqe_singleton_fill(sqe_component *singleton)
{
    sqe_mask first_slot = sqe_no_slots;
    sqe_mask_add(&first_slot, 0);
    return sqe_table_fill(&singleton->rows, 0, &first_slot, singleton->layout.defaults);
}

/* Makes the table's rows show what a running callback has written so far. */
static inline void sqe_component_write_back(const sqe_component *component)
{
    if (SQE_UNLIKELY(component->gathered))
        sqe_gathered_rows_write_back(component->gathered, component->layout.size);
}

/* Refuses a component of another kind. */
sqecs_status sqe_component_require_kind(sqecs_world *world, const sqe_component *component,
                                        sqecs_kind kind);

#endif
