#include "history/view.h"

#include "base/text.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/index.h"
#include "world/references.h"

/* One allocation of `bytes` holds the view, its sections and their names. */
static sqecs_view *allocate_sections(sqecs_world *world, size_t count, size_t bytes)
{
    sqecs_view *view = sqe_alloc_zeroed(&world->memory, 1, bytes);
    if (!view)
        return NULL;
    view->world = world;
    view->holders = 1;
    view->section_count = count;
    view->names = &view->sections[SQE_SECTION_COMPONENTS + world->entities->names->id];
    view->parents = &view->sections[SQE_SECTION_COMPONENTS + world->entities->parents->id];
    view->disabled = &view->sections[SQE_SECTION_COMPONENTS + world->entities->disabled->id];
    return view;
}

/* Gives a section its component, and a copy of its name at `*names`, which then moves past it. */
static void label_section(sqe_view_section *section, const char *name, sqe_component *component,
                          char **names)
{
    size_t length = strlen(name) + 1;
    section->name = memcpy(*names, name, length);
    *names += length;
    section->component = component ? sqe_component_hold(component) : NULL;
}

static sqecs_view *allocate_view(sqecs_world *world)
{
    size_t count = sqe_section_count(world);
    size_t bytes = sizeof(sqecs_view) + count * sizeof(sqe_view_section);
    for (size_t place = 0; place < count; place++) {
        const char *name = sqe_section_at(world, place).name;
        bytes += name ? strlen(name) + 1 : 0;
    }
    return allocate_sections(world, count, bytes);
}

sqecs_status sqe_view_section_capture(sqe_view_section *section, const sqe_section *live)
{
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        if (live->tables[role])
            SQE_TRY(sqe_version_capture(&section->tables[role], live->tables[role]));
    return SQECS_OK;
}

static sqecs_status fill_view(sqecs_world *world, sqecs_view *view)
{
    char *names = (char *)&view->sections[view->section_count];
    for (size_t place = 0; place < view->section_count; place++) {
        sqe_section live = sqe_section_at(world, place);
        sqe_view_section *section = &view->sections[place];
        if (!live.name)
            continue;
        label_section(section, live.name, live.component, &names);
        SQE_TRY(sqe_view_section_capture(section, &live));
    }
    SQE_TRY(sqe_version_capture(&view->systems, &world->schedule->systems));
    SQE_TRY(sqe_version_capture(&view->phases, &world->schedule->phases));
    SQE_TRY(sqe_version_capture(&view->sql_views, &world->schedule->sql_views));
    view->catalog_version = world->catalog->version;
    view->stamp = sqe_store_now(&world->store);
    return SQECS_OK;
}

sqecs_status sqe_view_capture(sqecs_world *world, sqecs_view **view)
{
    SQE_TRY(sqe_references_settle(world));
    sqecs_view *made = allocate_view(world);
    sqecs_status status = made ? fill_view(world, made) : SQECS_NOMEM;
    if (status == SQECS_OK)
        *view = made;
    else
        sqe_view_release(made);
    return status;
}

sqecs_view *sqe_view_outline(const sqecs_view *view)
{
    size_t bytes = sizeof *view + view->section_count * sizeof(sqe_view_section);
    for (size_t place = 0; place < view->section_count; place++)
        bytes += view->sections[place].name ? strlen(view->sections[place].name) + 1 : 0;
    sqecs_view *outline = allocate_sections(view->world, view->section_count, bytes);
    if (!outline)
        return NULL;
    outline->catalog_version = view->catalog_version;
    char *names = (char *)&outline->sections[view->section_count];
    for (size_t place = 0; place < view->section_count; place++)
        if (view->sections[place].name)
            label_section(&outline->sections[place], view->sections[place].name,
                          view->sections[place].component, &names);
    for (size_t i = 0; i < sqe_view_version_count(view); i++)
        sqe_view_version_at(outline, i)->table = sqe_view_version_at(view, i)->table;
    return outline;
}

void sqe_view_release(sqecs_view *view)
{
    if (!view || --view->holders > 0)
        return;
    for (size_t i = 0; i < sqe_view_version_count(view); i++)
        sqe_version_release(sqe_view_version_at(view, i));
    for (size_t place = 0; place < view->section_count; place++)
        sqe_component_release(view->world, view->sections[place].component);
    sqe_free(&view->world->memory, view);
}

sqecs_entity sqe_view_entity_at(const sqecs_view *view, uint32_t index)
{
    return sqe_former_entity_at(sqe_view_generations(view), index);
}

const sqe_view_section *sqe_view_section_of(const sqecs_view *view, const sqe_component *component)
{
    size_t place = SQE_SECTION_COMPONENTS + (size_t)component->id;
    bool found = place < view->section_count && view->sections[place].component == component;
    return found ? &view->sections[place] : NULL;
}

const sqe_view_section *sqe_view_section_named(const sqecs_view *view, const char *name)
{
    for (size_t place = 0; place < view->section_count; place++)
        if (view->sections[place].name && sqe_name_equals(view->sections[place].name, name))
            return &view->sections[place];
    return NULL;
}

const sqe_view_section *sqe_view_next_table(const sqecs_view *view, const sqe_view_section *section)
{
    const sqe_view_section *end = &view->sections[view->section_count];
    for (section = section ? section + 1 : view->sections; section < end; section++)
        if (section->component && !section->component->builtin)
            return section;
    return NULL;
}

bool sqe_section_has_state(const sqe_view_section *section)
{
    const sqe_component *component = section->component;
    if (!component || component->kind != SQECS_KIND_SINGLETON)
        return section->name != NULL;
    return !sqe_row_equals(&component->layout, sqe_version_row(&section->tables[SQE_ROLE_ROWS], 0),
                           component->layout.defaults);
}

size_t sqe_version_count(const sqe_version *version)
{
    size_t count = 0;
    for (size_t i = 0; i < version->page_count; i++)
        count += sqe_page_count(version->pages[i].page);
    return count;
}
