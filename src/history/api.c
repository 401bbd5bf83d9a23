/* The History section of sqecs.h. */
#include "history/history.h"
#include "world/entity.h"

static sqecs_status require_pointer(sqecs_world *world, const void *result, const char *name)
{
    return result ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "`%s` is NULL", name);
}

sqecs_status sqecs_hash(sqecs_world *world, uint64_t *hash)
{
    SQE_TRY(sqe_world_require_real(world));
    SQE_TRY(require_pointer(world, hash, "hash"));
    return sqe_hash(world, hash);
}

sqecs_status sqecs_checkpoint(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_require_real(world));
    return sqe_checkpoint(world, name);
}

sqecs_status sqecs_rewind(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_join(world));
    return sqe_rewind(world, name);
}

sqecs_status sqecs_forget(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_require_real(world));
    return sqe_forget(world, name);
}

sqecs_status sqecs_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff)
{
    SQE_TRY(sqe_world_require_real(world));
    SQE_TRY(require_pointer(world, (const void *)diff, "diff"));
    return sqe_diff(world, checkpoint, diff);
}

sqecs_status sqecs_apply(sqecs_world *world, const void *diff, size_t size)
{
    SQE_TRY(sqe_world_join(world));
    return sqe_apply(world, diff, size);
}

sqecs_status sqecs_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                        sqecs_entity *copy)
{
    sqecs_entity unwanted = 0;
    SQE_TRY(require_pointer(world, source, "source"));
    if (source->is_guest)
        return SQE_REFUSE(world, SQECS_BUSY, "the source is the world of a parallel callback");
    SQE_TRY(sqe_world_join(world));
    return sqe_copy(world, source, entity, copy ? copy : &unwanted);
}

sqecs_status sqecs_view_open(sqecs_world *world, const char *checkpoint, sqecs_view **view)
{
    SQE_TRY(sqe_world_require_real(world));
    SQE_TRY(require_pointer(world, (const void *)view, "view"));
    *view = NULL;
    if (!checkpoint)
        return sqe_view_capture(world, view);
    SQE_TRY(sqe_checkpoint_require(world, checkpoint, view));
    sqe_view_hold(*view);
    return SQECS_OK;
}

void sqecs_view_close(sqecs_view *view)
{
    sqe_view_release(view);
}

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
    if (!section || section->component->kind == SQECS_KIND_EVENT ||
        sqe_view_entity_at(view, index) != entity)
        return NULL;
    return sqe_version_row(&section->tables[SQE_ROLE_ROWS], index);
}

static sqecs_status visit_view_page(const sqecs_view *view, const sqe_component *component,
                                    const sqe_version_page *entry, sqecs_rows_fn visit,
                                    void *context)
{
    bool keyed = sqe_component_is_keyed(component);
    SQE_EACH_STRETCH (stretch, entry->page, 0, component->layout.size) {
        sqecs_entity entities[SQE_GROUP_SLOTS];
        uint32_t first = sqe_index_at(entry->number, stretch.first_slot);
        size_t count = 0;
        for (uint64_t bits = stretch.slots; bits; bits &= bits - 1)
            entities[count++] = keyed ? sqe_view_entity_at(view, first + sqe_lowest_bit(bits)) : 0;
        SQE_TRY(visit(count, entities, stretch.rows, context));
    }
    return SQECS_OK;
}

sqecs_status sqecs_view_each(const sqecs_view *view, sqecs_component component, sqecs_rows_fn visit,
                             void *context)
{
    const sqe_view_section *section = section_of_handle(view, component);
    if (!section || !visit)
        return SQECS_INVALID;
    const sqe_version *rows = &section->tables[SQE_ROLE_ROWS];
    for (size_t i = 0; i < rows->page_count; i++)
        SQE_TRY(visit_view_page(view, section->component, &rows->pages[i], visit, context));
    return SQECS_OK;
}
