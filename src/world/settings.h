/* The settings of ecs_config that are not part of the world's state. */
#ifndef SQE_SETTINGS_H
#define SQE_SETTINGS_H

#include "world/world.h"

typedef struct sqe_settings {
    int64_t threads;
    bool native;
    bool sync;
    bool trust;
    bool checking;
    /* These two are no keys of ecs_config. */
    bool serves_page;     /* a page's request is running: see sqe_sql_is_confined */
    bool times_every_run; /* a page shows the profile, so short runs are timed too, not sampled */
} sqe_settings;

#define SQE_DEFAULT_SETTINGS ((sqe_settings){.threads = 1, .native = true, .sync = true})

#endif
