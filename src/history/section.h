/* A world's state, apart from its schedule, as a list of named sections of up to four tables each.
 * Views, hashes, diffs and the host database all walk this one list. */
#ifndef SQE_SECTION_H
#define SQE_SECTION_H

#include "world/catalog.h"
#include "world/component.h"

/* Which of a section's tables is meant. Stored formats hold these numbers. */
typedef enum sqe_role {
    SQE_ROLE_ROWS = 0,
    SQE_ROLE_STAMPS = 1,   /* the stamps of an event or a tracked component */
    SQE_ROLE_REMOVALS = 2, /* the removals of a tracked component */
    SQE_ROLE_PAGES = 3,    /* a tag: the pages of ids that a template, or plain spawning, owns */
    SQE_ROLES = 4
} sqe_role;

/* A component's place in the list is its id + SQE_SECTION_COMPONENTS. */
enum {
    SQE_SECTION_ENTITIES, /* a tag for each live entity, and the pages of plain spawns */
    SQE_SECTION_GENERATIONS,
    SQE_SECTION_COUNTERS,
    SQE_SECTION_SETS, /* the pages of ids that sets of components own */
    SQE_SECTION_COMPONENTS
};

typedef struct sqe_section {
    size_t place;
    const char *name;             /* NULL where a component id is free */
    sqe_component *component;     /* NULL for the sections before the components */
    sqe_table *tables[SQE_ROLES]; /* NULL for a role that the section lacks */
} sqe_section;

static inline size_t sqe_section_count(const sqecs_world *world)
{
    return SQE_SECTION_COMPONENTS + (size_t)world->catalog->end;
}

sqe_section sqe_section_at(sqecs_world *world, size_t place);

/* Returns the component's section, or all zeros if `component` is NULL. */
sqe_section sqe_section_of(sqe_component *component);

/* Finds where stored rows belong, by name in any letter case. Refuses unless the section has a
 * saved table in that role. */
sqecs_status sqe_section_require(sqecs_world *world, const char *name, sqe_role role,
                                 sqe_section *section);

/* Whether the table is hashed, diffed and saved. `component` may be NULL. */
static inline bool sqe_role_is_saved(const sqe_component *component, sqe_role role)
{
    return !component || !component->transient || role == SQE_ROLE_PAGES;
}

/* Empties the section's table, or gives a singleton its defaults. Call it under a mark. */
sqecs_status sqe_section_reset(const sqe_section *section, sqe_role role);

#endif
