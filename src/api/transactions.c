#include "api/transactions.h"

#include "world/host.h"

void sqe_transactions_free(sqecs_world *world)
{
    sqe_free(&world->memory, world->transactions->marks.items);
}

sqecs_status sqecs_begin(sqecs_world *world)
{
    SQE_TRY(sqe_world_require_idle(world, "beginning a transaction"));
    if (world->host)
        return world->host->transaction(world, SQE_BEGIN);
    if (!SQE_RESERVE(&world->memory, &world->transactions->marks, 1))
        return SQECS_NOMEM;
    SQE_TRY(sqe_journal_mark(&world->store,
                             &world->transactions->marks.items[world->transactions->marks.count]));
    world->transactions->marks.count++;
    return SQECS_OK;
}

static sqecs_status end_transaction(sqecs_world *world, sqe_transaction_step step)
{
    SQE_TRY(sqe_world_require_idle(world, "ending a transaction"));
    if (world->host)
        return world->host->transaction(world, step);
    if (world->transactions->marks.count == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "no transaction is open");
    sqe_mark mark = world->transactions->marks.items[--world->transactions->marks.count];
    if (step == SQE_ROLLBACK)
        sqe_journal_rollback(&world->store, mark);
    sqe_journal_release(&world->store, mark);
    return SQECS_OK;
}

sqecs_status sqecs_commit(sqecs_world *world)
{
    return end_transaction(world, SQE_COMMIT);
}

sqecs_status sqecs_rollback(sqecs_world *world)
{
    return end_transaction(world, SQE_ROLLBACK);
}
