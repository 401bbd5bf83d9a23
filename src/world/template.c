#include "world/template.h"

#include "world/defer.h"
#include "world/observers.h"
#include "world/rows.h"

/* ---- Declaring. A template's `attachment` is its sqe_listings, once it has any. ---- */

const sqe_listing *sqe_template_listing(const sqe_component *kind, size_t position)
{
    const sqe_listings *listings = kind->attachment;
    return listings && position < listings->count ? &listings->items[position] : NULL;
}

static void free_listings(sqecs_world *world, void *attachment)
{
    sqe_listings *listings = attachment;
    for (size_t i = 0; i < listings->count; i++) {
        const sqe_listing *listing = &listings->items[i];
        sqe_row_free(&world->memory, &listing->component->layout, listing->values);
        sqe_free(&world->memory, listing->overrides);
    }
    sqe_free(&world->memory, listings->items);
    sqe_free(&world->memory, listings);
}

static bool add_listing(sqecs_world *world, sqe_component *kind, sqe_component *listed)
{
    if (!kind->attachment) {
        kind->attachment = sqe_alloc_zeroed(&world->memory, 1, sizeof(sqe_listings));
        kind->free_attachment = free_listings;
    }
    sqe_listings *listings = kind->attachment;
    return listings && SQE_PUSH(&world->memory, listings, (sqe_listing){.component = listed});
}

/* Returns the last listing, with room for overrides, or NULL on failure. */
static sqe_listing *listing_to_override(sqecs_world *world, const sqe_component *kind)
{
    const sqe_listings *listings = kind->attachment;
    sqe_listing *listing = &listings->items[listings->count - 1];
    const sqe_layout *layout = &listing->component->layout;
    if (!listing->values)
        listing->values = sqe_row_duplicate(&world->memory, layout, layout->defaults);
    if (listing->values && !listing->overrides)
        listing->overrides =
            sqe_alloc_zeroed(&world->memory, layout->field_count, sizeof *listing->overrides);
    return listing->overrides ? listing : NULL;
}

static void override_part(sqe_part *part, size_t number, const void *values)
{
    sqe_field_copy(&part->component->layout.fields[number], part->values, values);
    part->overridden[number] = true;
}

static void apply_override(sqe_component *kind, const sqe_listing *listing,
                           const sqecs_field *field, sqe_override override)
{
    const sqe_layout *layout = &listing->component->layout;
    size_t number = (size_t)(field - layout->fields);
    listing->overrides[number] = override;
    override_part(sqe_component_find_part(kind, listing->component), number,
                  override == SQE_OVERRIDE_VALUE ? listing->values : layout->defaults);
}

sqecs_status sqe_template_include(sqecs_world *world, sqe_component *kind, sqe_component *listed)
{
    if (!sqe_component_is_keyed(listed))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is of the kind %s, but a template lists components and templates",
                          listed->name, sqe_kind_name(listed->kind));
    if (!sqe_component_add_part(world, kind, listed) || !add_listing(world, kind, listed))
        return SQECS_NOMEM;
    for (size_t i = 0; i < listed->parts.count; i++) {
        const sqe_part *inherited = &listed->parts.items[i];
        sqe_part *part = sqe_component_add_part(world, kind, inherited->component);
        if (!part)
            return SQECS_NOMEM;
        for (uint32_t f = 0; f < part->component->layout.field_count; f++)
            if (inherited->overridden[f])
                override_part(part, f, inherited->values);
    }
    return SQECS_OK;
}

sqecs_status sqe_template_override(sqecs_world *world, sqe_component *kind,
                                   const sqecs_field *field, sqe_value value)
{
    const sqe_listing *listing = listing_to_override(world, kind);
    if (!listing)
        return SQECS_NOMEM;
    sqecs_status status =
        field->type == SQECS_ENTITY && value.type != SQE_VALUE_NULL
            ? SQE_REFUSE(world, SQECS_INVALID, "a template cannot hold an id, which might die")
            : sqe_field_write(&world->memory, field, listing->values, value);
    if (status != SQECS_OK)
        return sqe_row_explain(world, status, listing->component, field, 0);
    apply_override(kind, listing, field, SQE_OVERRIDE_VALUE);
    return SQECS_OK;
}

sqecs_status sqe_template_reset(sqecs_world *world, sqe_component *kind, const sqecs_field *field)
{
    const sqe_listing *listing = listing_to_override(world, kind);
    if (!listing)
        return SQECS_NOMEM;
    apply_override(kind, listing, field, SQE_OVERRIDE_DEFAULT);
    return SQECS_OK;
}

/* ---- Instantiating ---- */

sqecs_status sqe_template_check(sqecs_world *world, const sqe_component *kind,
                                const void *const *rows)
{
    for (size_t i = 0; i < kind->parts.count; i++) {
        const sqe_component *component = kind->parts.items[i].component;
        if (!component->plain)
            SQE_TRY(sqe_row_check(world, component, 0, sqe_template_row(kind, rows, i)));
    }
    return SQECS_OK;
}

sqecs_status sqe_template_instantiate(sqecs_world *world, sqe_component *kind, sqecs_entity entity,
                                      const void *const *rows)
{
    uint32_t index = sqe_index_of(entity);
    const sqe_part *parts = kind->parts.items;
    /* While a spawn was deferred, SQL may have given the entity one of the parts already. */
    for (size_t i = 0; i < kind->parts.count; i++)
        if (!sqe_table_has(&parts[i].component->rows, index) &&
            !sqe_table_reserve(&parts[i].component->rows, index))
            return SQECS_NOMEM;
    SQE_TRY(sqe_row_store(world, kind, index, NULL));
    for (size_t i = 0; i < kind->parts.count; i++)
        if (!sqe_table_has(&parts[i].component->rows, index))
            sqe_row_place_reserved(world, parts[i].component, index,
                                   sqe_template_row(kind, rows, i));
    return SQECS_OK;
}

sqecs_status sqe_template_notify_observers(sqecs_world *world, sqe_component *kind,
                                           const sqecs_entity *entities, size_t count)
{
    if (!world->observers->count)
        return SQECS_OK;
    sqe_defer_begin(world);
    sqe_component_hold(kind);
    for (size_t e = 0; e < count; e++) {
        for (size_t i = 0; i <= kind->parts.count; i++) {
            sqe_component *component =
                i < kind->parts.count ? kind->parts.items[i].component : kind;
            if (sqe_is_observed(world, component))
                sqe_observers_notify(world, component, SQECS_ADDED, entities[e]);
        }
    }
    sqe_component_release(world, kind);
    return sqe_defer_end(world, SQECS_OK);
}
