/* A plan in words, for ecs_explain. */
#include "native/lower.h"

#define SAY_MORE(detail, format, ...) \
    sqe_error_set(detail, "%s" format, (detail)->message, __VA_ARGS__)

static const char *name_of_table(const sqe_compiler *compiler, const sqe_table *table)
{
    for (size_t i = 0; i < compiler->reads.count; i++) {
        const sqe_component *component = compiler->reads.items[i];
        if (table == &component->rows && !component->builtin)
            return component->name;
    }
    for (const sqe_feed *feed = compiler->plan->feeds; feed; feed = feed->next)
        if (table == &feed->rows)
            return feed->kind == SQE_FEED_OVERLAPS ? "the overlaps" : "the changes";
    for (const sqe_tally *tally = compiler->plan->tallies; tally; tally = tally->next)
        if (table == &tally->entities || table == &tally->keys)
            return "the keys of a subquery";
    return table == &compiler->world->counters ? "one row" : "ecs_entities";
}

static void describe_tables(const sqe_compiler *compiler, const char *lead,
                            const sqe_table_set *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        SAY_MORE(compiler->detail, "%s%s", i ? " and " : lead,
                 name_of_table(compiler, tables->items[i]));
}

static void describe_routine(const sqe_compiler *compiler, const char *verb,
                             const sqe_routine *routine)
{
    if (routine->count)
        SAY_MORE(compiler->detail, ", %s in %zu steps", verb, routine->count);
    uint32_t widest = 1;
    for (size_t i = 0; i < routine->count; i++) {
        const sqe_operation *operation = &routine->steps[i].operation;
        widest = SQE_MAX(widest, operation->width);
        if (operation->op == SQE_OP_NEAREST)
            SAY_MORE(compiler->detail, "%s", " (searches row by row, on one thread)");
        if (operation->op == SQE_OP_FIND)
            SAY_MORE(compiler->detail, " (looks up %s row by row)",
                     name_of_table(compiler, operation->subject));
    }
    if (widest > 1)
        SAY_MORE(compiler->detail, " (%u fields as one array)", widest);
}

static void describe_pass(const sqe_compiler *compiler, const sqe_pass *pass)
{
    describe_tables(compiler, pass->pin ? "finds one entity in " : "scans ", &pass->required);
    describe_tables(compiler, " without ", &pass->excluded);
    for (size_t stage = 0; stage < SQE_FILTER_STAGES; stage++)
        describe_routine(compiler, "filters", &pass->filters[stage]);
    describe_routine(compiler, "computes", &pass->values);
}

void sqe_plan_describe(const sqe_compiler *compiler)
{
    static const char *const verbs[] = {
        [SQE_UPDATE] = "updates", [SQE_DELETE] = "deletes from", [SQE_INSERT] = "inserts into"};
    const sqe_plan *plan = compiler->plan;
    sqe_error_set(compiler->detail, "%s %s: ", verbs[plan->verb],
                  plan->target ? plan->target->name : "ecs_entities");
    for (const sqe_tally *tally = plan->tallies; tally; tally = tally->next) {
        SAY_MORE(compiler->detail, "%s", "a subquery ");
        describe_pass(compiler, &tally->pass);
        SAY_MORE(compiler->detail, "%s", "; then ");
    }
    if (plan->interleaves)
        SAY_MORE(compiler->detail, "for each of %zu rows of VALUES ", plan->pass_count);
    for (size_t i = 0; i < (plan->interleaves ? 1 : plan->pass_count); i++) {
        SAY_MORE(compiler->detail, "%s", i ? "; then " : "");
        describe_pass(compiler, &plan->passes[i]);
    }
}
