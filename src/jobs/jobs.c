/* Workers take items from a shared counter, so a job never waits for a thread that has not started
 * on it: the world's thread does whatever items the others leave. */
#include "jobs/jobs.h"

#include "base/process.h"
#include "base/stopwatch.h"
#include "jobs/thread.h"
#include "world/running.h"
#include "world/settings.h"

#include <fenv.h>
#include <stdatomic.h>

/* Enough chunks to balance uneven items, and few enough that workers seldom contend for the
 * counter. */
enum {
    CHUNKS_PER_WORKER = 16
};

typedef struct shared_job {
    sqe_job_fn work;
    void *context;
    size_t count;
    size_t chunk_size; /* how many items a worker takes at a time */
    atomic_size_t next;
    fenv_t float_environment; /* the rounding and flush-to-zero modes of the world's thread */
} shared_job;

struct sqe_thread_pool {
    uint64_t process; /* the id of the process that started the threads */
    sqe_monitor monitor;
    shared_job *job;  /* the job that threads may join, or NULL */
    uint32_t workers; /* how many threads have joined the job, the world's included */
    uint32_t busy;    /* how many of the pool's threads are still working on the job */
    uint64_t jobs_posted;
    bool stopping;
    uint32_t thread_count;
    sqe_thread threads[SQECS_MAX_THREADS];
};

static void work_on_job(shared_job *job, size_t worker)
{
    for (size_t first; (first = atomic_fetch_add_explicit(&job->next, job->chunk_size,
                                                          memory_order_relaxed)) < job->count;)
        for (size_t item = first; item < SQE_MIN(first + job->chunk_size, job->count); item++)
            job->work(job->context, item, (uint32_t)worker);
}

/* Works on the job from a thread other than the world's. It uses the floating-point environment of
 * the world's thread meanwhile, so that results don't depend on the thread. */
static void help_with_job(void *job_pointer, size_t worker)
{
    shared_job *job = job_pointer;
    fenv_t own;
    fegetenv(&own);
    fesetenv(&job->float_environment);
    work_on_job(job, worker);
    fesetenv(&own);
}

static SQE_THREAD_RESULT serve_pool(void *argument)
{
    sqe_thread_pool *pool = argument;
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

/* Starts as many of the configured threads as the system allows. Returns NULL if the pool itself
 * cannot be made. */
static sqe_thread_pool *start_pool(sqecs_world *world)
{
    sqe_thread_pool *pool = sqe_alloc_zeroed(&world->memory, 1, sizeof *pool);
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
    sqe_thread_pool *pool = world->jobs->pool;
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

static void run_in_pool(sqe_thread_pool *pool, shared_job *job)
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

/* Runs and times the first item. Returns whether the other items look too quick to be worth
 * sharing. */
static bool first_item_is_brief(shared_job *job)
{
    double start = sqe_stopwatch();
    job->work(job->context, 0, 0);
    atomic_store_explicit(&job->next, 1, memory_order_relaxed);
    return job->count == 2 ||
           (sqe_stopwatch() - start) * (double)(job->count - 1) < SQE_BRIEF_SECONDS;
}

/* Offers the job to other threads. If there are none, it leaves the items to the caller. */
static void share_job(sqecs_world *world, shared_job *job, size_t workers)
{
    sqe_jobs *jobs = world->jobs;
    sqe_monitor lock;
    if (!sqe_monitor_init(&lock))
        return;
    jobs->lock = &lock;
    fegetenv(&job->float_environment);
    abandon_inherited_pool(world);
    if (jobs->host.run)
        jobs->host.run(jobs->host.context, workers, help_with_job, job);
    else if (jobs->pool || (jobs->pool = start_pool(world)))
        run_in_pool(jobs->pool, job);
    jobs->lock = NULL;
    sqe_monitor_free(&lock);
}

void sqe_jobs_run(sqecs_world *world, size_t count, sqe_job_fn work, void *context)
{
    size_t workers = sqe_jobs_workers(world);
    if (workers == 1 || count <= 1) {
        for (size_t item = 0; item < count; item++)
            work(context, item, 0);
        return;
    }
    shared_job job = {work, context, count,
                      .chunk_size = count / (workers * CHUNKS_PER_WORKER) + 1};
    if (world->running->last_duration == SQE_DURATION_LONG || !first_item_is_brief(&job))
        share_job(world, &job, SQE_MIN(workers, count));
    work_on_job(&job, 0);
}

void sqe_jobs_lock(const sqecs_world *world)
{
    if (world->jobs->lock)
        sqe_monitor_enter(world->jobs->lock);
}

void sqe_jobs_unlock(const sqecs_world *world)
{
    if (world->jobs->lock)
        sqe_monitor_leave(world->jobs->lock);
}
