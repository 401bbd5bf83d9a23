#include "world/trace.h"

#include "world/catalog.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/running.h"

typedef struct watched_entity {
    sqecs_entity entity;
    const sqecs_blob *image;
} watched_entity;

typedef struct traced_change {
    int64_t tick;
    sqecs_entity entity;
    const sqecs_blob *values; /* packed: the system, the table, the field, before and after */
    uint8_t change;
} traced_change;

static const sqecs_field watched_fields[] = {SQECS_FIELD(watched_entity, image, SQECS_BLOB)};
static const sqecs_field traced_fields[] = {SQECS_FIELD(traced_change, values, SQECS_BLOB)};
static const sqe_layout watched_layout = SQE_LAYOUT(watched_entity, watched_fields, 1);
static const sqe_layout traced_layout = SQE_LAYOUT(traced_change, traced_fields, 1);

void sqe_trace_init(sqecs_world *world)
{
    sqe_table_init(&world->trace->watched, &world->store, &watched_layout, SQE_JOURNALLED);
    sqe_table_init(&world->trace->changes, &world->store, &traced_layout, SQE_JOURNALLED);
}

void sqe_trace_free(sqecs_world *world)
{
    sqe_table_free(&world->trace->watched);
    sqe_table_free(&world->trace->changes);
    sqe_free(&world->memory, world->trace->scratch.items);
}

static sqecs_status blob_of_scratch(sqecs_world *world, const sqecs_blob **blob)
{
    const sqe_packed_values *scratch = &world->trace->scratch;
    return sqe_blob_create(&world->memory, scratch->count ? scratch->items : "", scratch->count,
                           blob);
}

/* ---- The changes ---- */

static sqecs_status append_traced_change(void *world_pointer, const sqe_difference *difference)
{
    sqecs_world *world = world_pointer;
    const sqe_value values[] = {sqe_text(difference->system), sqe_text(difference->component),
                                sqe_text(difference->field), difference->before, difference->after};
    traced_change row = {difference->tick, difference->entity, NULL, (uint8_t)difference->change};
    world->trace->scratch.count = 0;
    SQE_TRY(sqe_values_pack(&world->memory, &world->trace->scratch, values, SQE_COUNT_OF(values)));
    SQE_TRY(blob_of_scratch(world, &row.values));
    sqecs_status status = sqe_table_append(&world->trace->changes, &row, NULL);
    sqe_blob_release(row.values);
    return status;
}

sqe_difference sqe_traced_change_read(const void *row)
{
    const traced_change *traced = row;
    const char *cursor = traced->values->bytes;
    sqe_difference difference = {
        .tick = traced->tick, .entity = traced->entity, .change = (sqecs_change)traced->change};
    difference.system = sqe_text_unpack(&cursor);
    difference.component = sqe_text_unpack(&cursor);
    difference.field = sqe_text_unpack(&cursor);
    difference.before = sqe_value_unpack(&cursor);
    difference.after = sqe_value_unpack(&cursor);
    return difference;
}

/* The indices keep rising, so they start again from 0 well before they would run out. */
static sqecs_status drop_oldest_changes(sqe_table *changes)
{
    if (sqe_table_end(changes) > SQE_NO_INDEX / 2)
        return sqe_table_clear(changes);
    for (uint64_t index = 0; changes->count > SQECS_MAX_TRACE;) {
        index = sqe_table_next(changes, index);
        SQE_TRY(sqe_table_erase(changes, (uint32_t)index));
    }
    if (changes->has_empty_leaf)
        sqe_table_prune(changes);
    return SQECS_OK;
}

/* ---- Catching up ---- */

/* On failure the rows that it added are removed again, which can't fail, as their pages are open.
 */
static sqecs_status record_new_image(sqecs_world *world, const watched_entity *old,
                                     const sqecs_blob *image)
{
    sqe_trace *trace = world->trace;
    watched_entity renewed = {old->entity, image};
    sqe_difference common = {.tick = sqe_counters_of(world)->tick,
                             .system = world->running->name,
                             .entity = old->entity};
    uint64_t first = sqe_table_end(&trace->changes);
    sqecs_status status =
        sqe_entity_images_compare(old->image, image, common, append_traced_change, world);
    if (status == SQECS_OK)
        status = sqe_table_put(&trace->watched, sqe_index_of(renewed.entity), &renewed);
    for (uint64_t end = sqe_table_end(&trace->changes); status != SQECS_OK && end > first; end--)
        (void)sqe_table_erase(&trace->changes, (uint32_t)(end - 1));
    SQE_TRY(status);
    return drop_oldest_changes(&trace->changes);
}

static sqecs_status trace_entity(sqecs_world *world, const watched_entity *watched)
{
    const sqe_packed_values *taken = &world->trace->scratch;
    const sqecs_blob *image = NULL;
    SQE_TRY(sqe_entity_image_take(world, watched->entity, &world->trace->scratch));
    if (taken->count == watched->image->size &&
        (!taken->count || memcmp(taken->items, watched->image->bytes, taken->count) == 0))
        return SQECS_OK;
    SQE_TRY(blob_of_scratch(world, &image));
    sqecs_status status = record_new_image(world, watched, image);
    sqe_blob_release(image);
    return status;
}

static bool page_changed_since(const sqe_table *table, uint32_t page_number, uint64_t stamp)
{
    const sqe_entry *entry = table->stamp >= stamp ? sqe_table_entry(table, page_number) : NULL;
    return entry && entry->stamp >= stamp;
}

/* A death anywhere may have turned a reference into NULL. */
static bool entities_may_have_changed(const sqecs_world *world, uint32_t page_number)
{
    const sqe_catalog *catalog = world->catalog;
    const sqe_trace *trace = world->trace;
    if (trace->rollbacks != world->store.rollbacks || trace->catalog_version != catalog->version ||
        world->entities->alive.stamp >= trace->stamp ||
        world->entities->generations.stamp >= trace->stamp)
        return true;
    for (uint32_t id = 0; id < catalog->end; id++) {
        const sqe_component *component = catalog->components[id];
        if (component && sqe_component_is_keyed(component) &&
            page_changed_since(&component->rows, page_number, trace->stamp))
            return true;
    }
    return false;
}

static sqecs_status trace_page(sqecs_world *world, uint32_t page_number)
{
    const sqe_table *watched = &world->trace->watched;
    sqe_mask slots = *sqe_table_mask(watched, page_number);
    SQE_EACH_SLOT (slot, &slots)
        SQE_TRY(trace_entity(world, sqe_table_row(watched, sqe_index_at(page_number, slot))));
    return SQECS_OK;
}

sqecs_status sqe_trace_watched_pages(sqecs_world *world)
{
    sqe_trace *trace = world->trace;
    bool has_compared = false;
    if (world->deferring || world->borrowed)
        return SQECS_OK;
    SQE_EACH_PAGE (number, &trace->watched) {
        if (!entities_may_have_changed(world, number))
            continue;
        has_compared = true;
        SQE_TRY(trace_page(world, number));
    }
    if (has_compared) {
        trace->stamp = sqe_store_now(&world->store);
        trace->rollbacks = world->store.rollbacks;
        trace->catalog_version = world->catalog->version;
    }
    return SQECS_OK;
}

/* ---- Watching ---- */

static void toggle_tracing(void *world, void *unused)
{
    (void)unused;
    ((sqecs_world *)world)->before_change ^= SQE_MUST_TRACE;
}

static sqecs_status start_watching(sqecs_world *world, sqecs_entity entity)
{
    watched_entity watched = {entity, NULL};
    SQE_TRY(sqe_entity_image_take(world, entity, &world->trace->scratch));
    SQE_TRY(blob_of_scratch(world, &watched.image));
    sqecs_status status = sqe_table_put(&world->trace->watched, sqe_index_of(entity), &watched);
    sqe_blob_release(watched.image);
    return status;
}

static bool is_watched(const sqecs_world *world, sqecs_entity entity)
{
    const watched_entity *found = sqe_table_row(&world->trace->watched, sqe_index_of(entity));
    return found && found->entity == entity;
}

static sqecs_status toggle_watching(sqecs_world *world, void *entity_pointer)
{
    static const sqe_undo_action toggled = {toggle_tracing, NULL};
    sqecs_entity entity = *(const sqecs_entity *)entity_pointer;
    sqe_table *watched = &world->trace->watched;
    SQE_TRY(is_watched(world, entity) ? sqe_table_erase(watched, sqe_index_of(entity))
                                      : start_watching(world, entity));
    if (sqe_world_is_traced(world) == (watched->count > 0))
        return SQECS_OK;
    SQE_TRY(sqe_journal_reserve(&world->store));
    toggle_tracing(world, NULL);
    sqe_journal_record(&world->store, &toggled, world, NULL);
    return SQECS_OK;
}

sqecs_status sqe_watch_entity(sqecs_world *world, sqecs_entity entity, bool watches)
{
    SQE_TRY(sqe_world_require_unborrowed(world));
    if (watches)
        SQE_TRY(sqe_entity_require(world, entity));
    SQE_TRY(sqe_trace_catch_up(world));
    return watches == is_watched(world, entity)
               ? SQECS_OK
               : sqe_world_attempt(world, toggle_watching, &entity);
}
