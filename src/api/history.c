/* The public calls on hashes, checkpoints, diffs and copies, and to open and close a view. */
#include "history/history.h"
#include "world/copy.h"
#include "world/host.h"

static sqecs_status require_pointer(sqecs_world *world, const void *result, const char *name)
{
    return result ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "`%s` is NULL", name);
}

sqecs_status sqecs_hash(sqecs_world *world, uint64_t *hash)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    SQE_TRY(require_pointer(world, hash, "hash"));
    return sqe_hash(world, hash);
}

sqecs_status sqecs_checkpoint(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    return sqe_checkpoint(world, name);
}

sqecs_status sqecs_rewind(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_join(world));
    return sqe_rewind(world, name);
}

sqecs_status sqecs_forget(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    return sqe_forget(world, name);
}

sqecs_status sqecs_diff(sqecs_world *world, const char *checkpoint, const sqecs_blob **diff)
{
    SQE_TRY(sqe_world_require_not_guest(world));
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
    SQE_TRY(sqe_world_require_not_guest(world));
    SQE_TRY(require_pointer(world, (const void *)view, "view"));
    *view = NULL;
    return checkpoint ? sqe_checkpoint_open(world, checkpoint, view)
                      : sqe_view_capture(world, view);
}

void sqecs_view_close(sqecs_view *view)
{
    sqe_view_release(view);
}
