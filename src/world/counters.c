#include "world/counters.h"

static const sqecs_field counter_fields[] = {
    SQECS_FIELD(sqe_counters, tick, SQECS_INT64),     SQECS_FIELD(sqe_counters, time, SQECS_INT64),
    SQECS_FIELD(sqe_counters, seed, SQECS_INT64),     SQECS_FIELD(sqe_counters, run, SQECS_INT64),
    SQECS_FIELD(sqe_counters, tick_run, SQECS_INT64),
};
static const sqe_layout counters_layout = SQE_LAYOUT(sqe_counters, counter_fields, 0);

sqecs_status sqe_counters_init(sqecs_world *world)
{
    sqe_table_init(&world->counters->rows, &world->store, &counters_layout, SQE_JOURNALLED);
    return sqe_counters_reset(world);
}

void sqe_counters_free(sqecs_world *world)
{
    sqe_table_free(&world->counters->rows);
}

sqecs_status sqe_counters_reset(sqecs_world *world)
{
    return sqe_table_put(&world->counters->rows, 0, &(sqe_counters){0});
}
