/* Checkpoints: views that are kept under names.
 *
 * A view keeps a whole copy of each page that is written after it. So in a world with many
 * checkpoints, all but the last few that were made or used are archived. */
#include "base/hash.h"
#include "base/text.h"
#include "history/archived_view.h"
#include "history/history.h"

#include <stdlib.h>

enum {
    /* Nothing is archived while there are at most this many checkpoints. */
    FEW_CHECKPOINTS = 16,
    KEPT_VIEWS = 3,
    /* More than 1, so that a backlog is worked off, but without a long pause. */
    ARCHIVED_PER_CALL = 2
};

/* It has a view, an archived view, or both. */
struct sqe_named_view {
    sqecs_view *view;
    sqe_archived_view *archived;
    /* Its neighbours in the queue of views, if it has one and is not the history's `base`. */
    sqe_named_view *older, *newer;
    size_t place; /* in the history's `checkpoints` */
    int64_t tick;
    uint64_t stamp; /* of its view */
    char name[];
};

static sqe_named_view *find_checkpoint(const sqecs_world *world, const char *name)
{
    const sqe_history *history = world->history;
    uint64_t found = sqe_keymap_get(&history->places, sqe_hash_name(0, name));
    return found ? history->checkpoints.items[found - 1] : NULL;
}

static void enqueue_view(sqe_history *history, sqe_named_view *checkpoint)
{
    checkpoint->older = history->newest;
    checkpoint->newer = NULL;
    *(history->newest ? &history->newest->newer : &history->oldest) = checkpoint;
    history->newest = checkpoint;
    history->queued++;
}

static void dequeue_view(sqe_history *history, const sqe_named_view *checkpoint)
{
    *(checkpoint->older ? &checkpoint->older->newer : &history->oldest) = checkpoint->newer;
    *(checkpoint->newer ? &checkpoint->newer->older : &history->newest) = checkpoint->older;
    history->queued--;
}

static void drop_checkpoint_view(sqe_history *history, sqe_named_view *checkpoint)
{
    if (!checkpoint->view)
        return;
    if (checkpoint == history->base)
        history->base = NULL;
    else
        dequeue_view(history, checkpoint);
    sqe_view_release(checkpoint->view);
    checkpoint->view = NULL;
}

static void empty_checkpoint(sqe_history *history, sqe_named_view *checkpoint)
{
    drop_checkpoint_view(history, checkpoint);
    sqe_archived_view_free(checkpoint->archived);
    checkpoint->archived = NULL;
}

/* Returns false if memory is short. The checkpoint then simply stays as it is. */
static bool archive_oldest_view(sqe_history *history)
{
    sqe_named_view *oldest = history->oldest;
    sqe_named_view *base = history->base;
    if (oldest->archived) {
        drop_checkpoint_view(history, oldest);
        return true;
    }
    oldest->archived =
        sqe_view_archive(oldest->view, base ? base->archived : NULL, base ? base->view : NULL);
    if (!oldest->archived)
        return false;
    if (base)
        drop_checkpoint_view(history, base);
    dequeue_view(history, oldest);
    history->base = oldest;
    return true;
}

static void archive_old_views(sqe_history *history)
{
    for (int done = 0; done < ARCHIVED_PER_CALL && history->queued > KEPT_VIEWS &&
                       history->checkpoints.count > FEW_CHECKPOINTS;
         done++)
        if (!history->oldest || !archive_oldest_view(history))
            return;
}

static sqecs_status require_checkpoint_name(sqecs_world *world, const char *name)
{
    return name && *name ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "a checkpoint needs a name");
}

static sqecs_status require_checkpoint(sqecs_world *world, const char *name,
                                       sqe_named_view **checkpoint)
{
    SQE_TRY(require_checkpoint_name(world, name));
    *checkpoint = find_checkpoint(world, name);
    if (*checkpoint && sqe_name_equals((*checkpoint)->name, name))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_NOT_FOUND,
                      "no such checkpoint: %s; a name lasts from ecs_checkpoint until ecs_forget, "
                      "and is not saved",
                      name);
}

sqecs_status sqe_checkpoint_open(sqecs_world *world, const char *name, sqecs_view **view)
{
    sqe_named_view *checkpoint = NULL;
    SQE_TRY(require_checkpoint(world, name, &checkpoint));
    if (!checkpoint->view) {
        archive_old_views(world->history);
        SQE_TRY(sqe_archived_view_restore(checkpoint->archived, &checkpoint->view));
        enqueue_view(world->history, checkpoint);
    }
    *view = sqe_view_hold(checkpoint->view);
    return SQECS_OK;
}

/* Returns a new checkpoint that holds nothing, or NULL on failure. */
static sqe_named_view *add_checkpoint(sqecs_world *world, const char *name)
{
    sqe_history *history = world->history;
    size_t size = strlen(name) + 1;
    if (sqe_keymap_reserve(&history->places, &world->memory) != SQECS_OK ||
        !SQE_RESERVE(&world->memory, &history->checkpoints, 1))
        return NULL;
    sqe_named_view *checkpoint = sqe_alloc_zeroed(&world->memory, 1, sizeof *checkpoint + size);
    if (!checkpoint)
        return NULL;
    memcpy(checkpoint->name, name, size);
    checkpoint->place = history->checkpoints.count++;
    history->checkpoints.items[checkpoint->place] = checkpoint;
    sqe_keymap_set(&history->places, sqe_hash_name(0, name), checkpoint->place + 1);
    return checkpoint;
}

/* Stores the view under the name. On success it takes over the caller's reference. */
static sqecs_status keep_view(sqecs_world *world, const char *name, sqecs_view *view)
{
    sqe_named_view *checkpoint = find_checkpoint(world, name);
    if (checkpoint && !sqe_name_equals(checkpoint->name, name))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the names %s and %s hash alike: choose another",
                          name, checkpoint->name);
    if (!checkpoint && !(checkpoint = add_checkpoint(world, name)))
        return SQECS_NOMEM;
    empty_checkpoint(world->history, checkpoint);
    checkpoint->view = view;
    checkpoint->tick = sqe_view_counters(view)->tick;
    checkpoint->stamp = view->stamp;
    enqueue_view(world->history, checkpoint);
    archive_old_views(world->history);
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
    sqe_named_view *gone = NULL;
    SQE_TRY(require_checkpoint(world, name, &gone));
    SQE_TRY(sqe_world_require_idle(world, "forgetting a checkpoint"));
    sqe_history *history = world->history;
    sqe_named_view *last = history->checkpoints.items[--history->checkpoints.count];
    last->place = gone->place;
    history->checkpoints.items[last->place] = last;
    sqe_keymap_set(&history->places, sqe_hash_name(0, last->name), last->place + 1);
    sqe_keymap_set(&history->places, sqe_hash_name(0, gone->name), 0);
    empty_checkpoint(history, gone);
    sqe_free(&world->memory, gone);
    return SQECS_OK;
}

static int compare_serials(const void *a, const void *b)
{
    uint64_t left = ((const sqe_listed_checkpoint *)a)->serial;
    uint64_t right = ((const sqe_listed_checkpoint *)b)->serial;
    return (left > right) - (left < right);
}

sqecs_status sqe_checkpoints_list(sqecs_world *world, sqe_listed_checkpoint **list)
{
    size_t count = world->history->checkpoints.count;
    if (!(*list = sqe_alloc_zeroed(&world->memory, count + 1, sizeof **list)))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++) {
        const sqe_named_view *checkpoint = world->history->checkpoints.items[i];
        (*list)[i] = (sqe_listed_checkpoint){checkpoint->name, checkpoint->tick, checkpoint->stamp};
    }
    qsort(*list, count, sizeof **list, compare_serials);
    return SQECS_OK;
}

void sqe_history_free(sqecs_world *world)
{
    sqe_history *history = world->history;
    for (size_t i = 0; i < history->checkpoints.count; i++) {
        empty_checkpoint(history, history->checkpoints.items[i]);
        sqe_free(&world->memory, history->checkpoints.items[i]);
    }
    sqe_free(&world->memory, history->checkpoints.items);
    sqe_keymap_free(&history->places, &world->memory);
    sqe_free(&world->memory, history->section_hashes.items);
}
