/* The public calls on a world as a whole. */
#include "base/descriptor.h"
#include "jobs/jobs.h"
#include "schedule/schedule.h"
#include "spatial/spatial.h"
#include "world/catalog.h"
#include "world/check.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/host.h"
#include "world/index.h"
#include "world/random.h"
#include "world/references.h"
#include "world/settings.h"

#include <inttypes.h>

const char *sqecs_version(void)
{
    return SQECS_VERSION;
}

const char *sqecs_message(const sqecs_world *world)
{
    return world ? world->error.message : "there is no world";
}

sqecs_status sqecs_fail(sqecs_world *world, const char *message)
{
    return SQE_REFUSE(world, SQECS_FAILED, "%s", message ? message : "the callback failed");
}

static sqecs_status set_seed(sqecs_world *world, int64_t seed)
{
    SQE_TRY(sqe_world_join(world));
    sqe_counters *counters = sqe_counters_edit(world);
    if (!counters)
        return SQECS_NOMEM;
    counters->seed = seed;
    return SQECS_OK;
}

static sqecs_status require_setting(sqecs_world *world, const char *name, int64_t value,
                                    int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, name, least, most,
                      value);
}

static sqecs_status set_boolean_setting(sqecs_world *world, const char *name, int64_t value,
                                        bool *setting)
{
    SQE_TRY(require_setting(world, name, value, 0, 1));
    *setting = value;
    return SQECS_OK;
}

sqecs_status sqecs_config_set(sqecs_world *world, sqecs_setting setting, int64_t value)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    switch (setting) {
    case SQECS_SEED:
        return set_seed(world, value);
    case SQECS_THREADS:
        SQE_TRY(sqe_world_require_idle(world, "setting threads"));
        SQE_TRY(require_setting(world, "threads", value, 1, SQECS_MAX_THREADS));
        if (value != world->settings->threads)
            sqe_jobs_stop(world);
        world->settings->threads = value;
        return SQECS_OK;
    case SQECS_MAX_BYTES:
        SQE_TRY(require_setting(world, "max_bytes", value, 0, PTRDIFF_MAX));
        world->memory.max_bytes = (size_t)value;
        sqe_store_trim(&world->store);
        return SQECS_OK;
    case SQECS_NATIVE:
        return set_boolean_setting(world, "native", value, &world->settings->native);
    case SQECS_SYNC:
        return set_boolean_setting(world, "sync", value, &world->settings->sync);
    case SQECS_TRUST:
        return set_boolean_setting(world, "trust", value, &world->settings->trust);
    case SQECS_CHECKING:
        return set_boolean_setting(world, "checking", value, &world->settings->checking);
    }
    return SQE_REFUSE(world, SQECS_INVALID, "setting %d is unknown", (int)setting);
}

int64_t sqecs_config_get(const sqecs_world *world, sqecs_setting setting)
{
    switch (setting) {
    case SQECS_SEED:
        return sqe_counters_of(world)->seed;
    case SQECS_THREADS:
        return world->settings->threads;
    case SQECS_MAX_BYTES:
        return (int64_t)world->memory.max_bytes;
    case SQECS_NATIVE:
        return world->settings->native;
    case SQECS_SYNC:
        return world->settings->sync;
    case SQECS_TRUST:
        return world->settings->trust;
    case SQECS_CHECKING:
        return world->settings->checking;
    }
    return 0;
}

sqecs_status sqecs_set_jobs(sqecs_world *world, const sqecs_jobs_desc *desc)
{
    SQE_TRY(sqe_world_require_idle(world, "setting the job system"));
    SQE_READ_DESCRIPTOR(sqecs_jobs_desc, context, &world->jobs->host, desc);
    sqe_jobs_stop(world);
    return SQECS_OK;
}

int64_t sqecs_world_tick(const sqecs_world *world)
{
    return sqe_counters_of(world)->tick;
}

double sqecs_world_time(const sqecs_world *world)
{
    return sqe_seconds(sqe_counters_of(world)->time);
}

size_t sqecs_world_entities(const sqecs_world *world)
{
    return world->entities->alive.count;
}

size_t sqecs_world_bytes(const sqecs_world *world)
{
    return world->memory.bytes;
}

sqecs_status sqecs_check(sqecs_world *world)
{
    SQE_TRY(sqe_world_require_unborrowed(world));
    if (world->references->unchecked) {
        SQE_TRY(sqe_world_join(world));
        SQE_TRY(sqe_references_repair(world));
    }
    SQE_TRY(sqe_world_check(world));
    SQE_EACH_COMPONENT (index, world)
        if (index->kind == SQECS_KIND_SPATIAL)
            SQE_TRY(sqe_spatial_check(world, index));
    return sqe_schedule_check(world);
}

double sqecs_random(const sqecs_world *world, int64_t a)
{
    return sqe_random_fraction(sqe_hash_word(sqe_random_base(world), (uint64_t)a));
}

double sqecs_random2(const sqecs_world *world, int64_t a, int64_t b)
{
    uint64_t hash = sqe_hash_word(sqe_random_base(world), (uint64_t)a);
    return sqe_random_fraction(sqe_hash_word(hash, (uint64_t)b));
}

double sqecs_normal(const sqecs_world *world, int64_t a)
{
    return sqe_random_normal(sqe_hash_word(sqe_random_base(world), (uint64_t)a));
}

double sqecs_normal2(const sqecs_world *world, int64_t a, int64_t b)
{
    uint64_t hash = sqe_hash_word(sqe_random_base(world), (uint64_t)a);
    return sqe_random_normal(sqe_hash_word(hash, (uint64_t)b));
}

double sqecs_wrap(double x, double low, double high)
{
    return sqe_wrap(x, low, high);
}
