/* A view is a world's whole state at one moment. It shares its pages with the world.
 *
 * Only the world's thread may capture, hold or release a view. Any thread may read one, through the
 * functions below and its versions. It may also read a component's `layout`, `kind`, `tracked`,
 * `transient`, `builtin`, `parts`, `grid` and the fields of its `key`, which never change. A
 * component's own `name` and tables do change, so use those of the view's section. */
#ifndef SQE_VIEW_H
#define SQE_VIEW_H

#include "history/section.h"
#include "store/version.h"
#include "world/counters.h"

typedef struct sqe_view_section {
    const char *name; /* NULL where a component id was free */
    sqe_component *component;
    sqe_version tables[SQE_ROLES]; /* all zeros for a role that the section lacks */
} sqe_view_section;

struct sqecs_view {
    sqecs_world *world;
    size_t holders;
    uint64_t stamp; /* every later change has this stamp or a later one */
    uint64_t catalog_version;
    sqe_version systems; /* sqe_system rows, whose `runner` may have been freed */
    sqe_version phases;
    sqe_version sql_views;
    const sqe_view_section *names, *parents, *disabled;
    size_t section_count;
    sqe_view_section sections[];
};

/* Captures a view, in time proportional to the number of pages. Fails while a callback holds row
 * pointers. */
sqecs_status sqe_view_capture(sqecs_world *world, sqecs_view **view);

/* Captures the versions of one section, which must be zeroed. Release them even after a failure. */
sqecs_status sqe_view_section_capture(sqe_view_section *section, const sqe_section *live);

static inline sqecs_view *sqe_view_hold(sqecs_view *view)
{
    view->holders++;
    return view;
}

/* Drops a reference to the view, which may be NULL. */
void sqe_view_release(sqecs_view *view);

/* Returns a view with the same sections and tables, but no pages, or NULL on failure. */
sqecs_view *sqe_view_outline(const sqecs_view *view);

/* A view's versions as one list: those of the schedule, and then each role of each section. */
enum {
    SQE_SCHEDULE_VERSIONS = 3
};

static inline size_t sqe_view_version_count(const sqecs_view *view)
{
    return SQE_SCHEDULE_VERSIONS + view->section_count * SQE_ROLES;
}

static inline sqe_version *sqe_view_version_at(const sqecs_view *view, size_t position)
{
    if (position < SQE_SCHEDULE_VERSIONS)
        return (sqe_version *)(position == 0   ? &view->systems
                               : position == 1 ? &view->phases
                                               : &view->sql_views);
    position -= SQE_SCHEDULE_VERSIONS;
    return (sqe_version *)&view->sections[position / SQE_ROLES].tables[position % SQE_ROLES];
}

/* ---- Reading ---- */

static inline const sqe_version *sqe_view_entities(const sqecs_view *view)
{
    return &view->sections[SQE_SECTION_ENTITIES].tables[SQE_ROLE_ROWS];
}

static inline const sqe_version *sqe_view_plain_pages(const sqecs_view *view)
{
    return &view->sections[SQE_SECTION_ENTITIES].tables[SQE_ROLE_PAGES];
}

static inline const sqe_version *sqe_view_generations(const sqecs_view *view)
{
    return &view->sections[SQE_SECTION_GENERATIONS].tables[SQE_ROLE_ROWS];
}

static inline const sqe_counters *sqe_view_counters(const sqecs_view *view)
{
    return sqe_version_row(&view->sections[SQE_SECTION_COUNTERS].tables[SQE_ROLE_ROWS], 0);
}

/* Returns the id of the entity at `index`, or of the next one to be spawned there. */
sqecs_entity sqe_view_entity_at(const sqecs_view *view, uint32_t index);

/* Returns NULL if the component was not in the catalog when the view was captured. */
const sqe_view_section *sqe_view_section_of(const sqecs_view *view, const sqe_component *component);

/* Returns the section that has the name in any letter case, or NULL. */
const sqe_view_section *sqe_view_section_named(const sqecs_view *view, const char *name);

/* Returns the next user-defined table after `section`, or the first if that is NULL. Returns NULL
 * after the last. */
const sqe_view_section *sqe_view_next_table(const sqecs_view *view,
                                            const sqe_view_section *section);

#define SQE_EACH_VIEW_TABLE(section, view)                                               \
    for (const sqe_view_section *(section) = sqe_view_next_table(view, NULL); (section); \
         (section) = sqe_view_next_table(view, section))

/* Returns false for a free component id, and for a singleton that still has its defaults. Hashes
 * and diffs treat such a singleton as only a definition. */
bool sqe_section_has_state(const sqe_view_section *section);

size_t sqe_version_count(const sqe_version *version);

/* Walks a version's rows in order of index:
 *     for (sqe_row_walk walk = {.version = version}; sqe_walk_next(&walk);) */
typedef struct sqe_row_walk {
    const sqe_version *version;
    size_t page;
    uint32_t next_slot;
    uint32_t index;
    const void *row;
} sqe_row_walk;

static inline bool sqe_walk_next(sqe_row_walk *walk)
{
    for (; walk->page < walk->version->page_count; walk->page++, walk->next_slot = 0) {
        const sqe_version_page *entry = &walk->version->pages[walk->page];
        uint32_t slot = sqe_mask_next(sqe_page_slots(entry->page), walk->next_slot);
        if (slot == SQE_PAGE_SLOTS)
            continue;
        walk->next_slot = slot + 1;
        walk->index = sqe_index_at(entry->number, slot);
        walk->row = sqe_page_row(entry->page, slot, walk->version->table->row_size);
        return true;
    }
    return false;
}

#endif
