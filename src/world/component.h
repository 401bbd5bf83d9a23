/* The catalog. Every table that users declare is a component of some kind. */
#ifndef SQE_COMPONENT_H
#define SQE_COMPONENT_H

#include "store/value.h"
#include "world/world.h"

typedef struct sqe_index sqe_index;

/* A component that a template gives or a spatial index reads. */
typedef struct sqe_part {
    sqe_component *component;
    void *values;     /* a template's row for it */
    bool *overridden; /* by field: the template sets it, itself or through one that it lists */
} sqe_part;

/* Rows of one page that a query gathered into an array for a callback to write. */
typedef struct sqe_loan {
    uint32_t page_number;
    uint32_t count;
    sqe_page *page;
    const sqe_mask *slots;
    const uint16_t *positions; /* of the slots' rows in the page */
    unsigned char *rows;
} sqe_loan;

static inline void sqe_loan_settle(const sqe_loan *loan, size_t row_size)
{
    sqe_page_scatter_at(loan->page, loan->positions, loan->count, row_size, loan->rows);
}

struct sqe_component {
    sqecs_component handle;
    const sqe_loan *loan;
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
    uint64_t changes_folded;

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
void sqe_component_classify(sqe_component *component);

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
static inline void sqe_component_settle(const sqe_component *component)
{
    if (SQE_UNLIKELY(component->loan))
        sqe_loan_settle(component->loan, component->layout.size);
}

/* ---- catalog.c: changes obey the journal, and leave the host alone ---- */

/* Takes over the caller's hold, also on failure. */
sqecs_status sqe_catalog_register(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_drop(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_rename(sqecs_world *world, sqe_component *component, const char *name);

/* Registers it with the id of `former`, which was just dropped, and if asked with its handle. */
sqecs_status sqe_catalog_succeed(sqecs_world *world, sqe_component *component,
                                 const sqe_component *former, bool same_handle);

/* Refuses to drop or rename what a template, an index or a callback uses. */
sqecs_status sqe_catalog_require_unused(sqecs_world *world, const sqe_component *component);

/* Joins the host, registers the component and makes it a SQL table. Takes over the hold. */
sqecs_status sqe_catalog_publish(sqecs_world *world, sqe_component *component,
                                 sqecs_component *handle);

/* In any letter case; NULL if there is none. */
sqe_component *sqe_catalog_find(const sqecs_world *world, const char *name);

/* The first user's component whose id is at least `id`, or NULL. */
sqe_component *sqe_catalog_next(const sqecs_world *world, uint32_t id);

#define SQE_EACH_COMPONENT(component, world)                                    \
    for (sqe_component * (component) = sqe_catalog_next(world, 0); (component); \
         (component) = sqe_catalog_next(world, (component)->id + 1))

/* NULL for a handle that is stale or foreign. */
SQE_INLINE sqe_component *sqe_catalog_resolve(const sqecs_world *world, sqecs_component handle)
{
    uint32_t id = (uint32_t)(handle % SQECS_MAX_COMPONENTS);
    sqe_component *component = SQE_LIKELY(id < SQE_NEAR_COMPONENTS) ? world->near_components[id]
                               : id < world->component_end          ? world->components[id]
                                                                    : NULL;
    return component && component->handle == handle ? component : NULL;
}

/* The same, with a message. */
SQE_INLINE sqecs_status sqe_catalog_require(sqecs_world *world, sqecs_component handle,
                                            sqe_component **component)
{
    *component = sqe_catalog_resolve(world, handle);
    if (SQE_LIKELY(*component))
        return SQECS_OK;
    SQE_TRY(sqe_world_require_real(world));
    return SQE_REFUSE(world, SQECS_INVALID,
                      "the component handle is 0, of a dropped table, or from another world");
}

/* Refuses a component of another kind. */
sqecs_status sqe_component_require_kind(sqecs_world *world, const sqe_component *component,
                                        sqecs_kind kind);

#endif
