/* Sharing work among threads: the built-in pool's, or those of the host's job system. */
#ifndef SQE_JOBS_H
#define SQE_JOBS_H

#include "world/running.h"
#include "world/settings.h"
#include "world/world.h"

typedef struct sqe_thread_pool sqe_thread_pool;

typedef struct sqe_jobs {
    sqecs_jobs_desc host;     /* the host's job system, if `run` is set */
    sqe_thread_pool *pool;    /* the built-in threads; NULL until a job needs them */
    struct sqe_monitor *lock; /* NULL unless several threads may be working on a job */
} sqe_jobs;

/* Processes one item, on any thread. It may read the world, but must not allocate, change a
 * reference count or set the error message, except under sqe_jobs_lock. No two calls with the same
 * `worker` overlap. */
typedef void (*sqe_job_fn)(void *context, size_t item, uint32_t worker);

/* Work that takes less time than this would finish before another thread had woken up. */
#define SQE_BRIEF_SECONDS 40e-6

/* Returns how many workers a job may have now: 1 in a system whose last run was brief. */
static inline uint32_t sqe_jobs_workers(const sqecs_world *world)
{
    return world->running->last_duration == SQE_DURATION_BRIEF ? 1
                                                               : (uint32_t)world->settings->threads;
}

/* Calls `work` once for each item below `count`, with `worker` below sqe_jobs_workers, and returns
 * when all are done. The calling thread does every item if the first suggests that the job is
 * brief, or if no thread can be started. */
void sqe_jobs_run(sqecs_world *world, size_t count, sqe_job_fn work, void *context);

/* Between these calls, no other item of the running job is between them. An item may then allocate,
 * set the error message and advance the store's clock, which no item reads without the lock. They
 * do nothing outside a job. */
void sqe_jobs_lock(const sqecs_world *world);
void sqe_jobs_unlock(const sqecs_world *world);

/* Ends the pool's threads. The next job starts them again. */
void sqe_jobs_stop(sqecs_world *world);

#endif
