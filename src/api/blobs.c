/* The public calls on text and blobs. */
#include "world/world.h"

sqecs_status sqecs_blob_create(sqecs_world *world, const void *bytes, size_t size,
                               const sqecs_blob **blob)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    if (!blob || (size && !bytes))
        return SQE_REFUSE(world, SQECS_INVALID, "the bytes, or the place for the blob, is NULL");
    return sqe_blob_create(&world->memory, bytes, size, blob);
}

void sqecs_blob_release(const sqecs_blob *blob)
{
    sqe_blob_release(blob);
}

const char *sqecs_blob_data(const sqecs_blob *blob)
{
    return sqe_blob_data(blob);
}

size_t sqecs_blob_size(const sqecs_blob *blob)
{
    return sqe_blob_size(blob);
}
