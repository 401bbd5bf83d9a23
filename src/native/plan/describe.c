/* Writes a line for each operator, and indents below it what it reads or runs for each row. */
#include "native/plan/describe.h"

#include "world/catalog.h"
#include "world/index.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct plan_text {
    sqecs_world *world;
    const sqe_plan *plan;
    SQE_ARRAY(char) bytes;
    bool *is_described; /* indexed by the number of a root collector */
    bool lacks_memory;
} plan_text;

static void append_to_description(plan_text *text, const char *format, ...) SQE_PRINTF(2, 3);

static void append_to_description(plan_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    text->lacks_memory |= !SQE_RESERVE(&text->world->memory, &text->bytes, length + 1);
    if (text->lacks_memory)
        return;
    va_start(arguments, format);
    (void)vsnprintf(text->bytes.items + text->bytes.count, length + 1, format, arguments);
    va_end(arguments);
    text->bytes.count += length;
}

static void start_line(plan_text *text, int depth)
{
    append_to_description(text, "\n%*s", 2 * depth, "");
}

static const char *name_of_table(const plan_text *text, const sqe_table *table)
{
    SQE_EACH_COMPONENT (component, text->world)
        if (table == &component->rows || table == &component->stamps)
            return component->name;
    return "ecs_entities";
}

static void describe_tables(plan_text *text, const char *lead, const sqe_table_set *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        append_to_description(text, "%s%s", i ? " and " : lead,
                              name_of_table(text, tables->items[i]));
}

static void describe_passes(plan_text *text, const sqe_collector *collector, int depth);

static void describe_collector(plan_text *text, const sqe_collector *collector, int depth)
{
    start_line(text, depth);
    append_to_description(text, "%s", collector->label);
    if (text->is_described[collector->number])
        append_to_description(text, ", as above");
    else
        describe_passes(text, collector, depth);
    text->is_described[collector->number] = true;
}

/* The operators of one pipeline get the same indentation, although each is nested in the last. */
static void describe_routine(plan_text *text, const sqe_routine *routine, int depth)
{
    SQE_EACH_STEP (step, routine) {
        sqe_op op = step->operation.op;
        const sqe_collector *collector = step->operation.subject;
        bool finds_entity = op == SQE_OP_FIND && !(step->operation.detail & SQE_FIND_INDEX);
        if (op == SQE_OP_BEGIN_COLLECTING || finds_entity || step->label)
            start_line(text, depth);
        if (op == SQE_OP_BEGIN_COLLECTING)
            append_to_description(text, "for each row, %s", collector->label);
        else if (finds_entity)
            append_to_description(text, "looks up %s by entity",
                                  name_of_table(text, step->operation.subject));
        else if (step->label)
            append_to_description(text, "%s", step->label);
        depth += (op == SQE_OP_BEGIN_COLLECTING) - (op == SQE_OP_END_COLLECTING);
        describe_routine(text, &step->body, depth);
    }
}

static void describe_cell_lookups(plan_text *text, const sqe_pass *pass, int depth)
{
    for (size_t i = 0; i < pass->cell_lookups.count; i++) {
        const sqe_cell_field *read = pass->cell_lookups.items[i].field;
        start_line(text, depth);
        append_to_description(text, "looks up %s.%s by its axes", read->grid->name,
                              read->field->name);
    }
}

static void describe_prelude(plan_text *text, const sqe_prelude *prelude, int depth)
{
    for (size_t i = 0; i < prelude->collectors.count; i++)
        describe_collector(text, prelude->collectors.items[i], depth);
    describe_routine(text, &prelude->routine, depth);
}

static void describe_steps(plan_text *text, const char *kind, const sqe_routine *routine)
{
    uint32_t widest = 1;
    for (size_t i = 0; i < routine->count; i++)
        widest = SQE_MAX(widest, routine->steps[i].operation.width);
    if (routine->count)
        append_to_description(text, ", %s in %zu steps", kind, routine->count);
    if (widest > 1)
        append_to_description(text, " (%u fields as one array)", widest);
}

static void describe_pass(plan_text *text, const sqe_pass *pass, int depth)
{
    const sqe_scan *scan = &pass->scan;
    if (!scan->required.count)
        append_to_description(text, "%s", pass->label ? pass->label : "takes one row");
    describe_tables(text, "scans ", &scan->required);
    describe_tables(text, " without ", &scan->excluded);
    if (scan->restrictions.count) {
        const sqe_index *index = scan->restrictions.items->index;
        append_to_description(text, ", or finds a few by %s",
                              index              ? index->field->name
                              : scan->cells.grid ? "their axes"
                                                 : "entity");
    }
    describe_steps(text, "filters", &scan->filter);
    if (pass->is_flat)
        describe_steps(text, "computes", &pass->routine);
    describe_prelude(text, &pass->gate, depth + 1);
    describe_prelude(text, &pass->setup, depth + 1);
    describe_routine(text, &pass->routine, depth + 1);
    describe_cell_lookups(text, pass, depth + 1);
}

static bool is_one_row(const sqe_pass *pass)
{
    return !pass->scan.required.count && !pass->label && !pass->setup.collectors.count;
}

static void describe_passes(plan_text *text, const sqe_collector *collector, int depth)
{
    size_t count = collector->passes.count;
    bool are_values = count > 1 && !text->plan->is_mixed;
    for (size_t i = 0; i < count; i++)
        are_values &= is_one_row(&collector->passes.items[i]);
    append_to_description(text, ":");
    if (are_values)
        append_to_description(text, " takes %zu rows of values", count);
    for (size_t i = 0; !are_values && i < count; i++) {
        if (count > 1)
            start_line(text, depth + 1);
        else
            append_to_description(text, " ");
        describe_pass(text, &collector->passes.items[i], depth + (count > 1));
    }
}

sqecs_status sqe_plan_describe(sqecs_world *world, const sqe_plan *plan, char **described)
{
    static const char *const verbs[] = {[SQE_UPDATE] = "updates ",
                                        [SQE_DELETE] = "deletes from ",
                                        [SQE_INSERT] = "inserts into ",
                                        [SQE_SELECT] = "selects"};
    plan_text text = {.world = world,
                      .plan = plan,
                      .is_described =
                          sqe_alloc_zeroed(&world->memory, plan->collector_count, sizeof(bool))};
    if (!text.is_described)
        return SQECS_NOMEM;
    if (plan->warning)
        append_to_description(&text, "%s\n", plan->warning);
    append_to_description(&text, "%s%s",
                          plan->insert.head ? "has SQLite insert into " : verbs[plan->kind],
                          plan->target_name);
    if (plan->result) {
        describe_passes(&text, plan->result, 0);
    } else {
        append_to_description(&text, ": ");
        describe_pass(&text, &plan->pass, 0);
    }
    sqe_free(&world->memory, text.is_described);
    if (text.lacks_memory)
        sqe_free(&world->memory, text.bytes.items);
    *described = text.lacks_memory ? NULL : text.bytes.items;
    return text.lacks_memory ? SQECS_NOMEM : SQECS_OK;
}
