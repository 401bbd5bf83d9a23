/* The hash of a world's state. The hashes of pages, fields, systems and phases are summed, so their
 * order doesn't matter. Diffs store these hashes, so no release may change the results. */
#include "base/hash.h"
#include "history/history.h"
#include "history/relation_hash.h"
#include "history/schedule_codec.h"
#include "world/grid.h"

static uint64_t hash_column(const sqe_page *page, const sqecs_field *field, size_t row_size)
{
    uint64_t hash = sqe_hash_name(0, field->name);
    SQE_EACH_SPAN (span, page, 0, row_size)
        for (uint32_t i = 0; i < span.count; i++)
            hash = sqe_value_hash(hash, sqe_field_read(field, span.rows + i * row_size));
    return hash;
}

static uint64_t hash_page(sqe_page *page, const sqe_layout *layout)
{
    if (sqe_page_cached_hash(page))
        return sqe_page_cached_hash(page);
    uint64_t hash = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        hash = sqe_hash_word(hash, sqe_mask_group(sqe_page_slots(page), g));
    for (uint32_t f = 0; f < layout->field_count; f++)
        hash += hash_column(page, &layout->fields[f], layout->size);
    sqe_page_cache_hash(page, hash);
    return hash;
}

static uint64_t hash_section(const sqe_view_section *section)
{
    uint64_t sum = 0;
    uint64_t name = sqe_hash_name(0, section->name);
    const sqe_component *component = section->component;
    const sqe_version *rows = &section->tables[SQE_ROLE_ROWS];
    if (sqe_is_relation(component))
        return component->transient || !sqe_version_count(rows)
                   ? 0
                   : sqe_hash_word(name, sqe_relation_hash(component, rows));
    /* Which cell an index stands for depends on the sizes of the axes. */
    for (size_t axis = 0; component && component->grid && axis < SQE_GRID_AXES; axis++)
        name = sqe_hash_word(name, component->grid->axes[axis].size);
    for (sqe_role role = 0; role < SQE_ROLES; role++) {
        const sqe_version *version = &section->tables[role];
        for (size_t i = 0; sqe_role_is_saved(component, role) && i < version->page_count; i++) {
            const sqe_version_page *entry = &version->pages[i];
            uint64_t key = sqe_hash_word(name, (uint64_t)role << 32 | entry->number);
            if (sqe_page_count(entry->page))
                sum += sqe_hash_word(key, hash_page(entry->page, version->table->layout));
        }
    }
    return sum;
}

static uint64_t hash_schedule(const sqecs_view *view)
{
    uint64_t sum = 0;
    for (sqe_row_walk walk = {.version = &view->systems}; sqe_walk_next(&walk);) {
        const sqe_system *system = walk.row;
        if (!sqe_system_has_state(system))
            continue;
        uint64_t hash = sqe_hash_name(1, system->name->bytes);
        hash = sqe_hash_word(hash, (uint64_t)system->elapsed);
        hash = sqe_hash_word(hash, (uint64_t)system->waited);
        hash = sqe_hash_word(hash, (uint64_t)system->seen);
        if (system->events_from)
            hash = sqe_hash_word(hash, (uint64_t)system->events_from);
        sum += sqe_hash_word(hash, system->enabled);
    }
    for (sqe_row_walk walk = {.version = &view->phases}; sqe_walk_next(&walk);) {
        const sqe_phase *phase = walk.row;
        if (phase->elapsed)
            sum += sqe_hash_word(sqe_hash_name(2, phase->name->bytes), (uint64_t)phase->elapsed);
    }
    return sum;
}

uint64_t sqe_view_hash(const sqecs_view *view)
{
    uint64_t sum = hash_schedule(view);
    for (size_t place = 0; place < view->section_count; place++) {
        const sqe_view_section *section = &view->sections[place];
        if (sqe_section_has_state(section))
            sum += hash_section(section);
    }
    return sum;
}

sqecs_status sqe_hash(sqecs_world *world, uint64_t *hash)
{
    sqecs_view *view = NULL;
    SQE_TRY(sqe_view_capture(world, &view));
    *hash = sqe_view_hash(view);
    sqe_view_release(view);
    return SQECS_OK;
}
