/* Decides when a fault is injected, and wraps the allocators of the world and of SQLite. */
#include "faults/faults.h"

#include <stdlib.h>

enum {
    MAX_PEAKS = 100000
};

static struct {
    const fault_kind *kind; /* NULL while there are no faults */
    long nth;
    long points;
    sqlite3 *db;
    sqecs_world *world;
} injection;

static size_t world_bytes, highest_bytes;
static size_t peaks[MAX_PEAKS];
static long sqlite_blocks;
static sqlite3_mem_methods sqlite_memory;

bool should_inject(fault_site site)
{
    if (!injection.kind || injection.kind->site != site)
        return false;
    injection.points++;
    return injection.points == injection.nth ||
           (injection.kind->persistent && injection.nth && injection.points > injection.nth);
}

static int perhaps_interrupt(void *unused)
{
    (void)unused;
    if (should_inject(AT_INTERRUPT))
        sqlite3_interrupt(injection.db);
    return 0;
}

/* Records a new peak of the world's memory. A later trial sets max_bytes just below it, which makes
 * this allocation fail and no earlier one. */
static void note_peak(void)
{
    highest_bytes = world_bytes;
    should_inject(AT_MAX_BYTES);
    if (injection.kind && !injection.nth && injection.points < MAX_PEAKS)
        peaks[injection.points] = world_bytes;
}

static void *allocate_for_world(void *context, size_t size)
{
    perhaps_interrupt(context);
    if (should_inject(AT_WORLD_ALLOCATION))
        return NULL;
    world_bytes += size;
    if (world_bytes > highest_bytes)
        note_peak();
    return malloc(size);
}

static void release_for_world(void *context, void *memory, size_t size)
{
    (void)context;
    world_bytes -= size;
    free(memory);
}

const sqecs_world_desc faulty_world = {.allocator = {allocate_for_world, release_for_world, NULL}};

static void *allocate_for_sqlite(int size)
{
    if (should_inject(AT_SQLITE_ALLOCATION))
        return NULL;
    sqlite_blocks++;
    return sqlite_memory.xMalloc(size);
}

static void *resize_for_sqlite(void *memory, int size)
{
    return should_inject(AT_SQLITE_ALLOCATION) ? NULL : sqlite_memory.xRealloc(memory, size);
}

static void release_for_sqlite(void *memory)
{
    sqlite_blocks--;
    sqlite_memory.xFree(memory);
}

/* Lookaside is turned off, so that every allocation reaches the allocator. */
void injection_install(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
    sqlite3_mem_methods faulty = sqlite_memory;
    faulty.xMalloc = allocate_for_sqlite;
    faulty.xRealloc = resize_for_sqlite;
    faulty.xFree = release_for_sqlite;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty) != SQLITE_OK ||
        sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) != SQLITE_OK)
        fail("cannot replace SQLite's allocator");
    faulty_files_install();
    sqlite_blocks = 0;
}

void injection_start(const fault_kind *kind, long nth, sqlite3 *db, sqecs_world *world)
{
    injection.nth = nth;
    injection.points = 0;
    injection.db = db;
    injection.world = kind->site == AT_MAX_BYTES ? world : NULL;
    if (injection.world)
        must_succeed(world, sqecs_config_set(world, SQECS_MAX_BYTES,
                                             nth ? (int64_t)peaks[nth] - 1 : INT32_MAX));
    if (kind->site == AT_INTERRUPT)
        sqlite3_progress_handler(db, 1, perhaps_interrupt, NULL);
    highest_bytes = world_bytes;
    injection.kind = kind;
}

long injection_stop(void)
{
    injection.kind = NULL;
    if (injection.world)
        must_succeed(injection.world, sqecs_config_set(injection.world, SQECS_MAX_BYTES, 0));
    injection.world = NULL;
    return injection.points;
}

void require_no_leaks(void)
{
    if (world_bytes || sqlite_blocks || faulty_files_open_count())
        fail("%lld bytes of the world's, %ld blocks of SQLite's and %d files were left behind",
             (long long)world_bytes, sqlite_blocks, faulty_files_open_count());
}
