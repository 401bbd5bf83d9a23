/* The executor's entry points. */
#include "native/native.h"

sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_plan **plan, sqe_error *detail)
{
    (void)world, (void)host, (void)sql, (void)length;
    *plan = NULL;
    sqe_error_set(detail, "the native executor is not built yet");
    return SQECS_OK;
}

sqecs_status sqe_native_run(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows)
{
    (void)world, (void)plan, (void)rows;
    *done = false;
    return SQECS_OK;
}

void sqe_native_free(sqecs_world *world, sqe_plan *plan)
{
    (void)world, (void)plan;
}
