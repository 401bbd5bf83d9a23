/* Threads and monitors (a mutex with a condition variable), on Windows and on POSIX. */
#ifndef SQE_THREAD_H
#define SQE_THREAD_H

#include <stdbool.h>

#ifdef _WIN32
#include <windows.h>

typedef HANDLE sqe_thread;
typedef struct sqe_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} sqe_monitor;

#define SQE_THREAD_RESULT DWORD WINAPI
#define SQE_THREAD_DONE 0

static inline bool sqe_thread_start(sqe_thread *thread, LPTHREAD_START_ROUTINE run, void *argument)
{
    *thread = CreateThread(NULL, 0, run, argument, 0, NULL);
    return *thread != NULL;
}

static inline void sqe_thread_join(sqe_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static inline bool sqe_monitor_init(sqe_monitor *monitor)
{
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->changed);
    return true;
}

static inline void sqe_monitor_free(sqe_monitor *monitor)
{
    (void)monitor;
}

static inline void sqe_monitor_enter(sqe_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

static inline void sqe_monitor_leave(sqe_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

static inline void sqe_monitor_wait(sqe_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

static inline void sqe_monitor_wake_all(sqe_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}
#else
#include <pthread.h>

typedef pthread_t sqe_thread;
typedef struct sqe_monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} sqe_monitor;

#define SQE_THREAD_RESULT void *
#define SQE_THREAD_DONE NULL

static inline bool sqe_thread_start(sqe_thread *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument) == 0;
}

static inline void sqe_thread_join(sqe_thread thread)
{
    pthread_join(thread, NULL);
}

static inline bool sqe_monitor_init(sqe_monitor *monitor)
{
    if (pthread_mutex_init(&monitor->lock, NULL) != 0)
        return false;
    if (pthread_cond_init(&monitor->changed, NULL) == 0)
        return true;
    pthread_mutex_destroy(&monitor->lock);
    return false;
}

static inline void sqe_monitor_free(sqe_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

static inline void sqe_monitor_enter(sqe_monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

static inline void sqe_monitor_leave(sqe_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

static inline void sqe_monitor_wait(sqe_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

static inline void sqe_monitor_wake_all(sqe_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}
#endif

#endif
