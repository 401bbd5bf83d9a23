/* The public calls on iterators. */
#include "base/descriptor.h"
#include "query/batch.h"
#include "query/iterator.h"
#include "world/host.h"

sqecs_status sqecs_iterator_open(sqecs_world *world, const sqecs_query_desc *desc,
                                 sqecs_iterator **iterator)
{
    sqecs_query_desc given;
    SQE_READ_DESCRIPTOR(sqecs_query_desc, parallel, &given, desc);
    if (!iterator)
        return SQE_REFUSE(world, SQECS_INVALID, "the pointer to the iterator is NULL");
    *iterator = NULL;
    SQE_TRY(sqe_world_join(world));
    if (given.callback || given.parallel)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "an iterator has no callback and is not parallel: for those, call "
                          "sqecs_query");
    return sqe_iterator_open(world, &given, iterator);
}

bool sqecs_iterator_next(sqecs_iterator *iterator, size_t *count)
{
    size_t found = 0;
    bool has_batch = iterator && sqe_iterator_next(iterator, &found);
    if (count)
        *count = found;
    return has_batch;
}

void *sqecs_iterator_column(const sqecs_iterator *iterator, size_t term)
{
    const sqecs_batch *batch = sqe_iterator_batch(iterator);
    return batch && term < SQECS_MAX_TERMS ? batch->arrays[term] : NULL;
}

const sqecs_entity *sqecs_iterator_entities(sqecs_iterator *iterator)
{
    sqecs_batch *batch = sqe_iterator_batch(iterator);
    return batch ? sqecs_batch_entities(batch) : NULL;
}

sqecs_status sqecs_iterator_close(sqecs_iterator *iterator)
{
    return iterator ? sqe_iterator_close(iterator) : SQECS_INVALID;
}
