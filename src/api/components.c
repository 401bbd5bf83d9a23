/* The public calls on the catalog: components, templates and their observers. */
#include "api/freestanding.h"
#include "base/descriptor.h"
#include "spatial/spatial.h"
#include "world/catalog.h"
#include "world/grid.h"
#include "world/host.h"
#include "world/observers.h"
#include "world/rows.h"
#include "world/template.h"

/* Fails unless the existing table has every option that `given` asks for. It may have more. */
static sqecs_status require_options(sqecs_world *world, const sqe_component *table,
                                    const sqe_component *given)
{
    bool untracked = given->tracked && !table->tracked;
    if (untracked || (given->transient && !table->transient))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s exists already, and is not %s: change that with ecs_alter",
                          table->name, untracked ? "tracked" : "transient");
    for (uint32_t i = 0; i < given->layout.field_count; i++) {
        const sqecs_field *field = &given->layout.fields[i];
        unsigned lacking = field->flags & ~sqe_layout_find(&table->layout, field->name)->flags;
        if (lacking)
            return SQE_REFUSE(world, SQECS_INVALID,
                              "%s.%s exists already, and is not %s: change that with ecs_alter",
                              table->name, field->name,
                              lacking & SQECS_INDEXED   ? "INDEXED"
                              : lacking & SQECS_CASCADE ? "ON DELETE CASCADE"
                                                        : "NOT NULL");
    }
    return SQECS_OK;
}

/* Fails unless `given` matches the existing table. Defaults are neither compared nor changed. */
static sqecs_status match_definition(sqecs_world *world, const sqe_component *table,
                                     const sqe_component *given)
{
    SQE_TRY(sqe_component_require_kind(world, table, given->kind));
    sqecs_status status = sqe_layout_match(&table->layout, &given->layout, &world->error);
    if (status != SQECS_OK)
        return SQE_EXPLAIN(world, status, "%s", table->name);
    if (!sqe_component_same_addressing(table, given))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s exists already, with %s: change that with ecs_alter", table->name,
                          table->grid ? "other axes" : "another key");
    bool same_parts = table->parts.count == given->parts.count;
    for (size_t i = 0; same_parts && i < given->parts.count; i++)
        same_parts = sqe_component_find_part(table, given->parts.items[i].component);
    if (!same_parts)
        return SQE_REFUSE(world, SQECS_INVALID, "the template %s exists with other components",
                          table->name);
    return require_options(world, table, given);
}

sqecs_status sqe_publish_or_bind(sqecs_world *world, sqe_component *made, sqecs_component *handle)
{
    const sqe_component *existing = sqe_catalog_find(world, made->name);
    if (!existing)
        return sqe_catalog_publish(world, made, handle);
    sqecs_status status = match_definition(world, existing, made);
    if (status == SQECS_OK && handle)
        *handle = existing->handle;
    sqe_component_release(world, made);
    return status;
}

sqecs_status sqecs_component_define(sqecs_world *world, const sqecs_component_desc *desc,
                                    sqecs_component *component)
{
    sqecs_component_desc given;
    SQE_READ_DESCRIPTOR(sqecs_component_desc, transient, &given, desc);
    if (given.kind >= SQECS_KIND_TEMPLATE && given.kind <= SQECS_KIND_GRID)
        return SQE_REFUSE(world, SQECS_INVALID, "define a %s with sqecs_%s_define",
                          sqe_kind_name(given.kind), sqe_kind_name(given.kind));
    SQE_TRY(sqe_world_join(world));
    sqe_component *made = NULL;
    SQE_TRY(sqe_component_create(world, &given, &made));
    return sqe_publish_or_bind(world, made, component);
}

static sqecs_status include_given_part(sqecs_world *world, sqe_component *kind,
                                       const sqecs_template_part *given)
{
    sqe_component *listed = NULL;
    SQE_TRY(sqe_catalog_require(world, given->component, &listed));
    SQE_TRY(sqe_template_include(world, kind, listed));
    if (!given->values)
        return SQECS_OK;
    const sqe_layout *layout = &listed->layout;
    sqe_part *part = sqe_component_find_part(kind, listed);
    for (uint32_t f = 0; f < layout->field_count; f++)
        SQE_TRY(sqe_template_override(world, kind, &layout->fields[f],
                                      sqe_field_read(&layout->fields[f], given->values)));
    /* Also copy the bytes that no field covers. */
    if (!layout->blob_count)
        memcpy(part->values, given->values, layout->size);
    return SQECS_OK;
}

sqecs_status sqecs_template_define(sqecs_world *world, const sqecs_template_desc *desc,
                                   sqecs_component *kind)
{
    sqecs_template_desc given;
    SQE_READ_DESCRIPTOR(sqecs_template_desc, part_count, &given, desc);
    if (given.part_count && !given.parts)
        return SQE_REFUSE(world, SQECS_INVALID, "part_count is set, but parts is NULL");
    SQE_TRY(sqe_world_join(world));
    sqe_component *made = NULL;
    sqecs_component_desc tag = {.name = given.name, .kind = SQECS_KIND_TEMPLATE};
    SQE_TRY(sqe_component_create(world, &tag, &made));
    for (size_t i = 0; i < given.part_count; i++) {
        sqecs_status status = include_given_part(world, made, &given.parts[i]);
        if (status != SQECS_OK) {
            sqe_component_release(world, made);
            return SQE_EXPLAIN(world, status, "%s, part %zu", given.name, i);
        }
    }
    return sqe_publish_or_bind(world, made, kind);
}

sqecs_status sqecs_template_part_at(sqecs_world *world, sqecs_component kind, size_t index,
                                    sqecs_template_part *part)
{
    sqe_component *template = NULL;
    SQE_TRY(sqe_catalog_require(world, kind, &template));
    SQE_TRY(sqe_component_require_kind(world, template, SQECS_KIND_TEMPLATE));
    if (!part)
        return SQE_REFUSE(world, SQECS_INVALID, "the part to fill is NULL");
    if (index >= template->parts.count)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "%s has only %zu parts", template->name,
                          template->parts.count);
    const sqe_part *found = &template->parts.items[index];
    *part = (sqecs_template_part){found->component->handle, found->values};
    return SQECS_OK;
}

sqecs_component sqecs_component_find(const sqecs_world *world, const char *name)
{
    const sqe_component *component = sqe_catalog_find(world, name);
    return component ? component->handle : 0;
}

sqecs_component sqecs_component_next(const sqecs_world *world, sqecs_component previous)
{
    uint32_t id = previous ? (uint32_t)(previous % SQECS_MAX_COMPONENTS) + 1 : 0;
    const sqe_component *component = sqe_catalog_next(world, id);
    return component ? component->handle : 0;
}

sqecs_status sqecs_component_describe(sqecs_world *world, sqecs_component component,
                                      sqecs_component_desc *desc)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_catalog_require(world, component, &table));
    if (!desc)
        return SQE_REFUSE(world, SQECS_INVALID, "the descriptor to fill is NULL");
    sqecs_component_desc filled = {SQE_DESCRIBE_ROWS(table), .kind = table->kind,
                                   .tracked = table->tracked};
    SQE_WRITE_DESCRIPTOR(sqecs_component_desc, transient, desc, &filled);
    return SQECS_OK;
}

size_t sqecs_component_rows(const sqecs_world *world, sqecs_component component)
{
    const sqe_component *table = sqe_catalog_resolve(world, component);
    if (!table)
        return 0;
    if (table->grid)
        return (size_t)table->grid->cells;
    return table->kind == SQECS_KIND_SPATIAL ? sqe_spatial_count(table) : table->rows.count;
}

size_t sqecs_component_bytes(const sqecs_world *world, sqecs_component component)
{
    const sqe_component *table = sqe_catalog_resolve(world, component);
    if (!table)
        return 0;
    return table->kind == SQECS_KIND_SPATIAL ? sqe_spatial_bytes(table)
                                             : sqe_component_bytes(table);
}

sqecs_status sqecs_component_drop(sqecs_world *world, sqecs_component component)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_world_require_idle(world, "dropping a table"));
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_catalog_require(world, component, &table));
    return world->host ? world->host->drop(world, table) : sqe_catalog_drop(world, table);
}

sqecs_status sqecs_component_rename(sqecs_world *world, sqecs_component component, const char *name)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_world_require_idle(world, "renaming a table"));
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_catalog_require(world, component, &table));
    SQE_TRY(sqe_component_check_name(world, name));
    return world->host ? world->host->rename(world, table, name)
                       : sqe_catalog_rename(world, table, name);
}

static sqecs_status read_observer(sqecs_world *world, const sqecs_observer_desc *desc,
                                  sqecs_observer_desc *observer, sqe_component **component)
{
    SQE_READ_DESCRIPTOR(sqecs_observer_desc, context, observer, desc);
    SQE_TRY(sqe_world_require_idle(world, "changing the observers"));
    SQE_TRY(sqe_catalog_require(world, observer->component, component));
    if (!sqe_component_is_read_by_entity(*component))
        return SQE_REFUSE(world, SQECS_INVALID, "%s is of the kind %s, which cannot be observed",
                          (*component)->name, sqe_kind_name((*component)->kind));
    if (!observer->on_add && !observer->on_set && !observer->on_remove)
        return SQE_REFUSE(world, SQECS_INVALID, "an observer needs on_add, on_set or on_remove");
    return SQECS_OK;
}

sqecs_status sqecs_observe(sqecs_world *world, const sqecs_observer_desc *desc)
{
    sqecs_observer_desc observer;
    sqe_component *component = NULL;
    SQE_TRY(read_observer(world, desc, &observer, &component));
    if (!SQE_PUSH(&world->memory, &component->observers, observer))
        return SQECS_NOMEM;
    world->observers->count++;
    world->catalog->version++;
    sqe_component_update_plain(component);
    return SQECS_OK;
}

sqecs_status sqecs_unobserve(sqecs_world *world, const sqecs_observer_desc *desc)
{
    sqecs_observer_desc gone;
    sqe_component *component = NULL;
    SQE_TRY(read_observer(world, desc, &gone, &component));
    for (size_t i = 0; i < component->observers.count; i++) {
        sqecs_observer_desc *observer = &component->observers.items[i];
        if (observer->on_add != gone.on_add || observer->on_set != gone.on_set ||
            observer->on_remove != gone.on_remove || observer->context != gone.context)
            continue;
        memmove(observer, observer + 1, (--component->observers.count - i) * sizeof *observer);
        world->observers->count--;
        world->catalog->version++;
        sqe_component_update_plain(component);
        return SQECS_OK;
    }
    return SQE_REFUSE(world, SQECS_NOT_FOUND, "%s has no such observer", component->name);
}
