#include "threads.h"

#define NAMED(test) \
    {               \
#test, test \
    }

static const struct {
    const char *name;
    bool (*passes)(void);
} tests[] = {
    NAMED(c_systems_reach_one_hash_on_any_threads),
    NAMED(the_pool_runs_two_callbacks_at_once),
    NAMED(two_worlds_on_two_threads_share_nothing),
    NAMED(a_view_is_read_while_the_world_goes_on),
    NAMED(parallel_searches_reach_one_hash_on_any_threads),
    NAMED(parallel_lookups_reach_one_hash_on_any_threads),
    NAMED(sql_systems_reach_one_hash_on_any_threads),
    NAMED(two_connections_on_two_threads_share_nothing),
};

int main(void)
{
    size_t count = sizeof tests / sizeof *tests;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        if (tests[i].passes())
            continue;
        printf("failed: %s\n", tests[i].name);
        failed++;
    }
    printf("%zu passed, %zu failed\n", count - failed, failed);
    return failed != 0;
}
