#include "history/section.h"

#include "base/text.h"
#include "world/catalog.h"
#include "world/component_sets.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/spawn.h"

sqe_section sqe_section_of(sqe_component *component)
{
    if (!component)
        return (sqe_section){0};
    bool stamped = component->tracked || component->kind == SQECS_KIND_EVENT;
    return (sqe_section){SQE_SECTION_COMPONENTS + (size_t)component->id,
                         component->name,
                         component,
                         {&component->rows, stamped ? &component->stamps : NULL,
                          component->tracked ? &component->removals : NULL,
                          component->spawner ? &component->spawner->pages : NULL}};
}

sqe_section sqe_section_at(sqecs_world *world, size_t place)
{
    switch (place) {
    case SQE_SECTION_ENTITIES:
        return (sqe_section){place,
                             "ecs_entities",
                             NULL,
                             {&world->entities->alive, NULL, NULL, &world->spawners->plain.pages}};
    case SQE_SECTION_GENERATIONS:
        return (sqe_section){place, "ecs_generations", NULL, {&world->entities->generations}};
    case SQE_SECTION_COUNTERS:
        return (sqe_section){place, "ecs_counters", NULL, {&world->counters->rows}};
    case SQE_SECTION_SETS:
        return (sqe_section){place, "ecs_page_sets", NULL, {&world->sets->keys}};
    default:
        return sqe_section_of(world->catalog->components[place - SQE_SECTION_COMPONENTS]);
    }
}

static sqe_section section_named(sqecs_world *world, const char *name)
{
    for (size_t place = 0; place <= SQE_SECTION_COMPONENTS + world->entities->disabled->id;
         place++) {
        sqe_section own = sqe_section_at(world, place);
        if (sqe_name_equals(own.name, name))
            return own;
    }
    return sqe_section_of(sqe_catalog_find(world, name));
}

sqecs_status sqe_section_require(sqecs_world *world, const char *name, sqe_role role,
                                 sqe_section *section)
{
    *section = section_named(world, name);
    if (!section->name)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such table: %s", name);
    bool spatial = section->component && section->component->kind == SQECS_KIND_SPATIAL;
    if (!spatial && section->tables[role] && sqe_role_is_saved(section->component, role))
        return SQECS_OK;
    return SQE_REFUSE(
        world, SQECS_INVALID,
        "%s is declared differently: as another kind, as transient, or not as tracked", name);
}

sqecs_status sqe_section_reset(const sqe_section *section, sqe_role role)
{
    sqe_table *table = section->tables[role];
    SQE_TRY(sqe_table_clear(table));
    if (!section->component || section->component->kind != SQECS_KIND_SINGLETON)
        return SQECS_OK;
    return sqe_singleton_fill(section->component);
}
