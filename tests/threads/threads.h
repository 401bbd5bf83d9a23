/* Tests with real threads, for ThreadSanitizer. Each returns whether it passed. */
#ifndef TEST_THREADS_H
#define TEST_THREADS_H

#include <stdbool.h>
#include <stdio.h>

/* Prints the condition and returns false from the calling function, unless the condition holds. */
#define DEMAND(condition)                                          \
    do {                                                           \
        if (!(condition)) {                                        \
            printf("%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            return false;                                          \
        }                                                          \
    } while (0)

bool c_systems_reach_one_hash_on_any_threads(void);
bool the_pool_runs_two_callbacks_at_once(void);
bool two_worlds_on_two_threads_share_nothing(void);
bool a_view_is_read_while_the_world_goes_on(void);
bool parallel_searches_reach_one_hash_on_any_threads(void);
bool parallel_lookups_reach_one_hash_on_any_threads(void);
bool sql_systems_reach_one_hash_on_any_threads(void);
bool two_connections_on_two_threads_share_nothing(void);

#endif
