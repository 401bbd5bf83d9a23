/* Workers take items from a shared counter, so a job never waits for a thread that has not begun:
 * the world's own thread does whatever the others leave. */
#include "jobs/jobs.h"

#include "base/process.h"
#include "base/stopwatch.h"
#include "jobs/thread.h"
#include "world/running.h"
#include "world/settings.h"

#include <fenv.h>
#include <stdatomic.h>

/* Enough to even out uneven items, and few enough that the counter is seldom touched. */
enum {
    SHARES_PER_WORKER = 16
};

typedef struct shared_job {
    sqe_job_fn work;
    void *context;
    size_t count;
    size_t share; /* how many items a worker takes at a time */
    atomic_size_t next;
    fenv_t arithmetic; /* of the world's thread: its rounding, and whether it flushes to zero */
} shared_job;

struct sqe_pool {
    uint64_t process; /* that started the threads */
    sqe_monitor monitor;
    shared_job *job;  /* NULL once it takes no more workers */
    uint32_t workers; /* that have joined it, the world's thread included */
    uint32_t busy;    /* the pool's threads that are in it */
    uint64_t jobs_posted;
    bool stopping;
    uint32_t thread_count;
    sqe_thread threads[SQECS_MAX_THREADS];
};

static void work_on_job(shared_job *job, size_t worker)
{
    for (size_t first; (first = atomic_fetch_add_explicit(&job->next, job->share,
                                                          memory_order_relaxed)) < job->count;)
        for (size_t item = first; item < SQE_MIN(first + job->share, job->count); item++)
            job->work(job->context, item, (uint32_t)worker);
}

/* For any thread but the world's, which computes as that one does for the time of the job. */
static void help_with_job(void *job_pointer, size_t worker)
{
    shared_job *job = job_pointer;
    fenv_t own;
    fegetenv(&own);
    fesetenv(&job->arithmetic);
    work_on_job(job, worker);
    fesetenv(&own);
}

static SQE_THREAD_RESULT serve_pool(void *argument)
{
    sqe_pool *pool = argument;
    uint64_t served = 0;
    sqe_monitor_enter(&pool->monitor);
    while (!pool->stopping) {
        shared_job *job = pool->job;
        if (!job || served == pool->jobs_posted) {
            sqe_monitor_wait(&pool->monitor);
            continue;
        }
        served = pool->jobs_posted;
        uint32_t worker = pool->workers++;
        pool->busy++;
        sqe_monitor_leave(&pool->monitor);
        help_with_job(job, worker);
        sqe_monitor_enter(&pool->monitor);
        if (--pool->busy == 0 && !pool->job)
            sqe_monitor_wake_all(&pool->monitor);
    }
    sqe_monitor_leave(&pool->monitor);
    return SQE_THREAD_DONE;
}

/* With as many of the threads as can be had. NULL if there is no memory for it. */
static sqe_pool *start_pool(sqecs_world *world)
{
    sqe_pool *pool = sqe_alloc_zeroed(&world->memory, 1, sizeof *pool);
    if (!pool || !sqe_monitor_init(&pool->monitor)) {
        sqe_free(&world->memory, pool);
        return NULL;
    }
    pool->process = sqe_process_id();
    while (pool->thread_count + 1 < world->settings->threads &&
           sqe_thread_start(&pool->threads[pool->thread_count], serve_pool, pool))
        pool->thread_count++;
    return pool;
}

/* The child of a fork has none of the pool's threads, and its copy of their lock may be held. */
static void abandon_inherited_pool(sqecs_world *world)
{
    if (!world->jobs->pool || world->jobs->pool->process == sqe_process_id())
        return;
    sqe_free(&world->memory, world->jobs->pool);
    world->jobs->pool = NULL;
}

void sqe_jobs_stop(sqecs_world *world)
{
    abandon_inherited_pool(world);
    sqe_pool *pool = world->jobs->pool;
    if (!pool)
        return;
    sqe_monitor_enter(&pool->monitor);
    pool->stopping = true;
    sqe_monitor_leave(&pool->monitor);
    sqe_monitor_wake_all(&pool->monitor);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        sqe_thread_join(pool->threads[i]);
    sqe_monitor_free(&pool->monitor);
    sqe_free(&world->memory, pool);
    world->jobs->pool = NULL;
}

static void run_in_pool(sqe_pool *pool, shared_job *job)
{
    sqe_monitor_enter(&pool->monitor);
    pool->job = job;
    pool->workers = 1;
    pool->jobs_posted++;
    sqe_monitor_leave(&pool->monitor);
    sqe_monitor_wake_all(&pool->monitor);

    work_on_job(job, 0);

    sqe_monitor_enter(&pool->monitor);
    pool->job = NULL;
    while (pool->busy)
        sqe_monitor_wait(&pool->monitor);
    sqe_monitor_leave(&pool->monitor);
}

/* Does the first item, and tells from its time whether the rest is brief. */
static bool proves_brief(shared_job *job)
{
    double start = sqe_stopwatch();
    job->work(job->context, 0, 0);
    atomic_store_explicit(&job->next, 1, memory_order_relaxed);
    return job->count == 2 ||
           (sqe_stopwatch() - start) * (double)(job->count - 1) < SQE_BRIEF_SECONDS;
}

void sqe_jobs_run(sqecs_world *world, size_t count, sqe_job_fn work, void *context)
{
    size_t workers = sqe_jobs_workers(world);
    if (workers == 1 || count <= 1) {
        for (size_t item = 0; item < count; item++)
            work(context, item, 0);
        return;
    }
    shared_job job = {work, context, count, .share = count / (workers * SHARES_PER_WORKER) + 1};
    if (world->running->last_duration == SQE_DURATION_LONG || !proves_brief(&job)) {
        fegetenv(&job.arithmetic);
        abandon_inherited_pool(world);
        if (world->jobs->host.run)
            world->jobs->host.run(world->jobs->host.context, SQE_MIN(workers, count), help_with_job,
                                  &job);
        else if (world->jobs->pool || (world->jobs->pool = start_pool(world)))
            run_in_pool(world->jobs->pool, &job);
    }
    work_on_job(&job, 0);
}
