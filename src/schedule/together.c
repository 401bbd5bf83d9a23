/* Running neighbouring systems side by side. They only change values, and none touches a table that
 * another writes, so the result is that of running them in order. */
#include "base/stopwatch.h"
#include "jobs/jobs.h"
#include "schedule/run.h"
#include "schedule/schedule.h"
#include "world/counters.h"
#include "world/running.h"

enum {
    MAX_TOGETHER = 16
};

/* A system that takes longer keeps the threads busy on its own, where it can be interrupted. */
#define MAX_SHARED_SECONDS 3e-3

typedef struct team_member {
    sqe_turn *turn;
    sqe_runner *runner;
    sqe_running running;
    sqe_system before; /* its row, and the counter of runs, before it started */
    int64_t run_before;
    size_t end_item; /* its items come after those of the member before */
} team_member;

typedef struct system_team {
    team_member members[MAX_TOGETHER];
    size_t count;
    bool is_undone_on_failure; /* the tick is part of a transaction */
} system_team;

/* No one has to hear of its writes between the end of its run and the start of the next system. */
static bool writes_quietly(const sqe_read_write_set *read_write_set)
{
    for (size_t i = 0; i < read_write_set->write_count; i++) {
        const sqe_component *written = read_write_set->writes[i];
        if (written->tracked || written->observers.count || written->has_references)
            return false;
    }
    return true;
}

static bool lists_component(sqe_component *const *list, size_t count, const sqe_component *wanted)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] == wanted)
            return true;
    return false;
}

static bool writes_into(const sqe_read_write_set *writer, const sqe_read_write_set *other)
{
    for (size_t i = 0; i < writer->write_count; i++)
        if (lists_component(other->reads, other->read_count, writer->writes[i]) ||
            lists_component(other->writes, other->write_count, writer->writes[i]))
            return true;
    return false;
}

/* Sets `status` if the system fails to prepare. */
static bool try_to_join(sqecs_world *world, system_team *team, sqe_turn *turn, sqecs_status *status)
{
    const sqe_system *system = sqe_system_of_turn(world, turn);
    if (!system)
        return true;
    sqe_runner *runner = system->runner;
    if (team->count == MAX_TOGETHER || sqe_system_has_rate(system) ||
        sqe_runner_pace(runner) != SQE_DURATION_LONG ||
        (system->sql && runner->last_seconds > MAX_SHARED_SECONDS) ||
        (*status = sqe_system_prepare(world, turn->system)) != SQECS_OK)
        return false;
    const sqe_read_write_set *read_write_set = &runner->program->read_write_set;
    if (!runner->program->stages || !writes_quietly(read_write_set))
        return false;
    for (size_t i = 0; i < team->count; i++) {
        const sqe_read_write_set *other = &team->members[i].runner->program->read_write_set;
        if (writes_into(read_write_set, other) || writes_into(other, read_write_set))
            return false;
    }
    team->members[team->count++] = (team_member){.turn = turn, .runner = runner};
    return true;
}

static sqecs_status begin_member(sqecs_world *world, team_member *member, const sqe_step *step,
                                 size_t first_item)
{
    sqe_program *program = member->runner->program;
    size_t items = 0;
    member->before = *sqe_system_at(world, member->turn->system);
    member->run_before = sqe_counters_of(world)->run;
    SQE_TRY(sqe_system_start(world, member->turn->system, step, member->turn->steps++));
    member->running = *world->running;
    sqecs_status status = program->stages->begin(world, program, &items);
    member->end_item = first_item + items;
    return sqe_runner_explain(world, member->runner, status);
}

/* Takes back the start of a member that one thread would not have reached. Only a page that the
 * start could not open, and so did not change, can fail to open here. */
static void revoke_start(sqecs_world *world, const team_member *member)
{
    sqe_system *system = sqe_table_edit(&world->schedule->systems, member->turn->system);
    sqe_counters *counters = sqe_counters_edit(world);
    member->turn->steps--;
    if (system)
        sqe_system_copy_timers(system, &member->before);
    if (counters)
        counters->run = SQE_MIN(counters->run, member->run_before);
}

static void work_for_member(void *team_pointer, size_t item, uint32_t worker)
{
    const team_member *member = ((const system_team *)team_pointer)->members;
    size_t first = 0;
    for (; item >= member->end_item; member++)
        first = member->end_item;
    member->runner->program->stages->work(member->runner->program, item - first, worker);
}

/* `status` is that of the team so far. */
static sqecs_status end_member(sqecs_world *world, const team_member *member, sqecs_status status)
{
    sqe_program *program = member->runner->program;
    *world->running = member->running;
    world->schedule->active = member->runner;
    if (status != SQECS_OK) {
        program->stages->end(world, program, NULL);
        return status;
    }
    int64_t rows = 0;
    SQE_TRY(sqe_runner_explain(world, member->runner, program->stages->end(world, program, &rows)));
    sqe_runner_count_run(member->runner, rows);
    return SQECS_OK;
}

/* Divides the time among the first `count` members as it was divided before. */
static void share_seconds(const system_team *team, size_t count, double seconds)
{
    double before = 0;
    for (size_t i = 0; i < count; i++)
        before += team->members[i].runner->last_seconds;
    for (size_t i = 0; i < count; i++)
        team->members[i].runner->last_seconds *= seconds / before;
}

/* Outside a transaction, a member that cannot begin is left to its own turn with those after it,
 * since the ones before it must still run. */
static sqecs_status run_team(sqecs_world *world, system_team *team, const sqe_step *step,
                             size_t *begun)
{
    sqe_running outside = *world->running;
    double start = sqe_stopwatch();
    sqecs_status status = SQECS_OK;
    size_t items = 0;
    while (*begun < team->count &&
           (status = begin_member(world, &team->members[*begun], step, items)) == SQECS_OK)
        items = team->members[(*begun)++].end_item;
    if (status != SQECS_OK && !team->is_undone_on_failure) {
        revoke_start(world, &team->members[*begun]);
        status = SQECS_OK;
    }
    if (status == SQECS_OK) {
        sqe_jobs_run(world, items, work_for_member, team);
        share_seconds(team, *begun, sqe_stopwatch() - start);
    }
    for (size_t i = 0; i < *begun; i++) {
        bool reached = status == SQECS_OK;
        status = end_member(world, &team->members[i], status);
        if (!reached && !team->is_undone_on_failure)
            revoke_start(world, &team->members[i]);
    }
    world->schedule->active = NULL;
    *world->running = outside;
    return status;
}

sqecs_status sqe_run_together(sqecs_world *world, sqe_turn *turns, size_t count,
                              const sqe_step *step, size_t *taken)
{
    system_team team;
    team.count = 0;
    team.is_undone_on_failure = sqe_journal_is_open(&world->store);
    size_t joined = 0;
    sqecs_status status = SQECS_OK;
    while (joined < count && try_to_join(world, &team, &turns[joined], &status))
        joined++;
    /* Any other failure comes again in the system's own turn. */
    if (sqe_status_aborts_transaction(status))
        return status;
    *taken = team.count > 1 ? joined : 0;
    if (team.count <= 1)
        return SQECS_OK;
    for (size_t i = 0; i < team.count; i++)
        team.members[i].runner->holders++;
    size_t begun = 0;
    status = run_team(world, &team, step, &begun);
    if (begun < team.count)
        *taken = (size_t)(team.members[begun].turn - turns);
    for (size_t i = 0; i < team.count; i++)
        sqe_runner_release(world, team.members[i].runner);
    return status;
}
