/* Running consecutive systems concurrently, as a team. They only change values in existing rows,
 * and none touches a table that another writes, so the result is the same as running them in
 * order. */
#include "base/stopwatch.h"
#include "jobs/jobs.h"
#include "schedule/run.h"
#include "schedule/schedule.h"
#include "world/counters.h"
#include "world/running.h"

enum {
    MAX_TEAM_MEMBERS = 16
};

/* A SQL system that takes longer runs alone: it keeps the threads busy by itself, and can then be
 * interrupted. */
#define MAX_MEMBER_SECONDS 3e-3

typedef struct team_member {
    sqe_turn *turn;
    sqe_runner *runner;
    sqe_running running;
    sqe_system before; /* the system's row before it started */
    int64_t run_before;
    size_t end_item; /* one past its last item; its first is the previous member's end_item */
} team_member;

typedef struct system_team {
    team_member members[MAX_TEAM_MEMBERS];
    size_t count;
    bool is_undone_on_failure; /* the tick is part of a transaction */
} system_team;

/* Whether the writes need no change detection, observer call or repair of references before the
 * next system starts. */
static bool writes_need_no_follow_up(const sqe_read_write_set *read_write_set)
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

/* Returns true if it added the turn's system to the team, or if the turn has nothing to run. Sets
 * `*status` if the system fails to prepare. */
static bool try_add_to_team(sqecs_world *world, system_team *team, sqe_turn *turn,
                            sqecs_status *status)
{
    const sqe_system *system = sqe_system_of_turn(world, turn);
    if (!system)
        return true;
    sqe_runner *runner = system->runner;
    if (team->count == MAX_TEAM_MEMBERS || sqe_system_has_rate(system) ||
        sqe_runner_last_duration(runner) != SQE_DURATION_LONG ||
        (system->sql && runner->last_seconds > MAX_MEMBER_SECONDS) ||
        (*status = sqe_system_prepare(world, turn->system)) != SQECS_OK)
        return false;
    const sqe_read_write_set *read_write_set = &runner->program->read_write_set;
    if (!runner->program->stages || !writes_need_no_follow_up(read_write_set))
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

/* Undoes sqe_system_start for a member that a single thread would not have reached. A page can fail
 * to open here only if the start could not open it either, and so did not change it. */
static void undo_member_start(sqecs_world *world, const team_member *member)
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

/* Runs a member's `end` stage. `status` is the team's so far; if it is a failure, the member only
 * cleans up. */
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

/* Divides `seconds` among the first `count` members, in proportion to their last durations. */
static void apportion_seconds(const system_team *team, size_t count, double seconds)
{
    double before = 0;
    for (size_t i = 0; i < count; i++)
        before += team->members[i].runner->last_seconds;
    for (size_t i = 0; i < count; i++)
        team->members[i].runner->last_seconds *= seconds / before;
}

/* Runs the team, and counts in `*begun` the members that began. Outside a transaction, if a member
 * cannot begin, those before it must still run; it and the rest are left to later turns. */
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
        undo_member_start(world, &team->members[*begun]);
        status = SQECS_OK;
    }
    if (status == SQECS_OK) {
        sqe_jobs_run(world, items, work_for_member, team);
        apportion_seconds(team, *begun, sqe_stopwatch() - start);
    }
    for (size_t i = 0; i < *begun; i++) {
        bool reached = status == SQECS_OK;
        status = end_member(world, &team->members[i], status);
        if (!reached && !team->is_undone_on_failure)
            undo_member_start(world, &team->members[i]);
    }
    world->schedule->active = NULL;
    *world->running = outside;
    return status;
}

sqecs_status sqe_run_concurrently(sqecs_world *world, sqe_turn *turns, size_t count,
                                  const sqe_step *step, size_t *taken)
{
    system_team team;
    team.count = 0;
    team.is_undone_on_failure = sqe_journal_is_open(&world->store);
    size_t accepted = 0;
    sqecs_status status = SQECS_OK;
    while (accepted < count && try_add_to_team(world, &team, &turns[accepted], &status))
        accepted++;
    /* A failure that leaves the transaction open is ignored here: it recurs in the system's
     * turn. */
    if (sqe_status_aborts_transaction(status))
        return status;
    *taken = team.count > 1 ? accepted : 0;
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
