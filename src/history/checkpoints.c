/* Checkpoints: views that are kept under names. */
#include "base/hash.h"
#include "base/keymap.h"
#include "base/text.h"
#include "history/history.h"

typedef struct named_view {
    char *name;
    sqecs_view *view;
} named_view;

struct sqe_history {
    SQE_ARRAY(named_view) checkpoints;
    sqe_keymap places; /* maps a name's hash to its index in `checkpoints` + 1 */
};

static named_view *find_checkpoint(const sqecs_world *world, const char *name)
{
    const sqe_history *history = world->history;
    uint64_t found = history ? sqe_keymap_get(&history->places, sqe_hash_name(0, name)) : 0;
    return found ? &history->checkpoints.items[found - 1] : NULL;
}

static sqecs_status require_checkpoint_name(sqecs_world *world, const char *name)
{
    return name && *name ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "a checkpoint needs a name");
}

sqecs_status sqe_checkpoint_require(sqecs_world *world, const char *name, sqecs_view **view)
{
    SQE_TRY(require_checkpoint_name(world, name));
    const named_view *found = find_checkpoint(world, name);
    if (!found || !sqe_name_equals(found->name, name))
        return SQE_REFUSE(
            world, SQECS_NOT_FOUND,
            "no such checkpoint: %s; a name lasts from ecs_checkpoint until ecs_forget, "
            "and is not saved",
            name);
    *view = found->view;
    return SQECS_OK;
}

/* Stores the view under the name. On success it takes over the caller's reference. */
static sqecs_status keep_view(sqecs_world *world, const char *name, sqecs_view *view)
{
    sqe_memory *memory = &world->memory;
    named_view *old = find_checkpoint(world, name);
    if (old && !sqe_name_equals(old->name, name))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the names %s and %s hash alike: choose another",
                          name, old->name);
    if (old) {
        sqe_view_release(old->view);
        old->view = view;
        return SQECS_OK;
    }
    if (!world->history && !(world->history = sqe_alloc_zeroed(memory, 1, sizeof(sqe_history))))
        return SQECS_NOMEM;
    sqe_history *history = world->history;
    SQE_TRY(sqe_keymap_reserve(&history->places, memory));
    char *copy = SQE_RESERVE(memory, &history->checkpoints, 1) ? sqe_strdup(memory, name) : NULL;
    if (!copy)
        return SQECS_NOMEM;
    history->checkpoints.items[history->checkpoints.count++] = (named_view){copy, view};
    sqe_keymap_set(&history->places, sqe_hash_name(0, name), history->checkpoints.count);
    return SQECS_OK;
}

sqecs_status sqe_checkpoint(sqecs_world *world, const char *name)
{
    SQE_TRY(require_checkpoint_name(world, name));
    SQE_TRY(sqe_world_require_idle(world, "a checkpoint"));
    sqecs_view *view = NULL;
    SQE_TRY(sqe_view_capture(world, &view));
    sqecs_status status = keep_view(world, name, view);
    if (status != SQECS_OK)
        sqe_view_release(view);
    return status;
}

sqecs_status sqe_forget(sqecs_world *world, const char *name)
{
    sqecs_view *view = NULL;
    SQE_TRY(sqe_checkpoint_require(world, name, &view));
    SQE_TRY(sqe_world_require_idle(world, "forgetting a checkpoint"));
    sqe_history *history = world->history;
    named_view *place = find_checkpoint(world, name);
    named_view gone = *place;
    *place = history->checkpoints.items[--history->checkpoints.count];
    sqe_keymap_set(&history->places, sqe_hash_name(0, place->name),
                   (uint64_t)(place - history->checkpoints.items) + 1);
    sqe_keymap_set(&history->places, sqe_hash_name(0, gone.name), 0);
    sqe_free(&world->memory, gone.name);
    sqe_view_release(view);
    return SQECS_OK;
}

void sqe_history_free(sqecs_world *world)
{
    sqe_history *history = world->history;
    if (!history)
        return;
    for (size_t i = 0; i < history->checkpoints.count; i++) {
        sqe_view_release(history->checkpoints.items[i].view);
        sqe_free(&world->memory, history->checkpoints.items[i].name);
    }
    sqe_free(&world->memory, history->checkpoints.items);
    sqe_keymap_free(&history->places, &world->memory);
    sqe_free(&world->memory, history);
    world->history = NULL;
}
