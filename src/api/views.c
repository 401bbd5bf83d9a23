/* The public calls that read a view. Any thread may make them. */
#include "history/view.h"
#include "world/entity.h"
#include "world/grid.h"

int64_t sqecs_view_tick(const sqecs_view *view)
{
    return sqe_view_counters(view)->tick;
}

bool sqecs_view_alive(const sqecs_view *view, sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    return sqe_version_row(sqe_view_entities(view), index) &&
           sqe_view_entity_at(view, index) == entity;
}

static const sqe_view_section *section_of_handle(const sqecs_view *view, sqecs_component handle)
{
    size_t place = SQE_SECTION_COMPONENTS + (size_t)(handle % SQECS_MAX_COMPONENTS);
    const sqe_component *found =
        place < view->section_count ? view->sections[place].component : NULL;
    return found && found->handle == handle ? &view->sections[place] : NULL;
}

const void *sqecs_view_get(const sqecs_view *view, sqecs_entity entity, sqecs_component component)
{
    const sqe_view_section *section = section_of_handle(view, component);
    uint32_t index = sqe_index_of(entity);
    if (!section || !sqe_component_is_read_by_entity(section->component) ||
        sqe_view_entity_at(view, index) != entity)
        return NULL;
    return sqe_version_row(&section->tables[SQE_ROLE_ROWS], index);
}

const void *sqecs_view_grid_get(const sqecs_view *view, sqecs_component grid, int64_t x, int64_t y,
                                int64_t z)
{
    const sqe_view_section *section = section_of_handle(view, grid);
    const sqe_component *table = section ? section->component : NULL;
    uint64_t index = table && table->grid
                         ? sqe_cell_index(table->grid, (sqe_coordinates){{x, y, z}})
                         : SQE_NO_INDEX;
    if (index == SQE_NO_INDEX)
        return NULL;
    const void *row = sqe_version_row(&section->tables[SQE_ROLE_ROWS], (uint32_t)index);
    return row ? row : table->layout.defaults;
}

static sqecs_status visit_view_page(const sqecs_view *view, const sqe_component *component,
                                    const sqe_version_page *entry, sqecs_rows_fn visit,
                                    void *context)
{
    bool keyed = sqe_component_is_keyed(component);
    SQE_EACH_SPAN (span, entry->page, 0, component->layout.size) {
        sqecs_entity entities[SQE_GROUP_SLOTS];
        uint32_t first = sqe_index_at(entry->number, span.first_slot);
        size_t count = 0;
        for (uint64_t bits = span.slots; bits; bits &= bits - 1)
            entities[count++] = keyed ? sqe_view_entity_at(view, first + sqe_lowest_bit(bits)) : 0;
        SQE_TRY(visit(count, entities, span.rows, context));
    }
    return SQECS_OK;
}

sqecs_status sqecs_view_each(const sqecs_view *view, sqecs_component component, sqecs_rows_fn visit,
                             void *context)
{
    const sqe_view_section *section = section_of_handle(view, component);
    if (!section || !visit || section->component->grid)
        return SQECS_INVALID;
    const sqe_version *rows = &section->tables[SQE_ROLE_ROWS];
    for (size_t i = 0; i < rows->page_count; i++)
        SQE_TRY(visit_view_page(view, section->component, &rows->pages[i], visit, context));
    return SQECS_OK;
}
