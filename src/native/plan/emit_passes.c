/* Emitting the passes of a root pipeline. Each leading test is applied as early as it can be. A
 * uniform test goes into the gate, which runs once. A test for a component's presence becomes an
 * operation on whole masks. Another cheap test drops slots from a page before its rows are read. */
#include "native/plan/emitter.h"

typedef SQE_ARRAY(sqe_pass) pass_list;

typedef struct draft_pass {
    sqe_emitter emitter;
    sqe_pass pass;
    sqe_draft_prelude gate, setup;
    sqe_register gate_mask, range_first, range_count, positions;
    sqe_stage page_filter, first;
    sqe_tables required, excluded;
    sqe_restrictions restrictions;
} draft_pass;

static void emit_gate(draft_pass *draft, sqe_refs *tests)
{
    sqe_emitter *emitter = &draft->emitter;
    sqe_ref gate = SQE_REF_TRUE;
    size_t kept = 0;
    for (size_t i = 0; i < tests->count; i++) {
        sqe_ref test = sqe_emitter_resolve(emitter, tests->items[i]);
        if (sqe_loop_of(emitter->compiler, test))
            tests->items[kept++] = test;
        else if (test != SQE_REF_TRUE)
            gate =
                gate == SQE_REF_TRUE ? test : SQE_NODE(emitter->compiler, SQE_OP_AND, gate, test);
    }
    tests->count = kept;
    emitter->prelude = &draft->gate;
    if (gate != SQE_REF_TRUE)
        draft->gate_mask = sqe_emit_node(emitter, &draft->gate.stage, gate);
    emitter->prelude = &draft->setup;
}

/* ---- Scans ---- */

/* If the test is for a component's presence or for a visible entity, leaves it to the scan, which
 * applies it to whole masks. Returns false for any other test. */
static bool take_as_mask(draft_pass *draft, sqe_ref ref)
{
    sqe_compiler *compiler = draft->emitter.compiler;
    bool negated = sqe_node_is(compiler, ref, SQE_OP_NOT);
    sqe_graph_node test = sqe_node_at(compiler, negated ? sqe_node_at(compiler, ref).in[0] : ref);
    if (test.operation.op == SQE_OP_HAS)
        sqe_tables_add(compiler, negated ? &draft->excluded : &draft->required,
                       test.operation.subject);
    else if (test.operation.op == SQE_OP_HIDDEN && negated)
        draft->pass.scan.skips_hidden = true;
    else
        return false;
    return true;
}

static void note_restriction(draft_pass *draft, const sqe_operator *scan, sqe_ref test)
{
    if (!scan->event)
        sqe_restrictions_add(&draft->emitter, scan->box, test, &draft->restrictions);
}

/* Moves the cheap tests into the scan. The costly ones stay in `tests`, since the rest of the pass
 * may reuse their work. */
static void emit_scan(draft_pass *draft, const sqe_operator *scan, sqe_refs *tests,
                      const sqe_operator *next)
{
    sqe_emitter *emitter = &draft->emitter;
    sqe_compiler *compiler = emitter->compiler;
    draft->pass.scan.event = scan->event;
    draft->pass.scan.skips_hidden = scan->loop->skips_hidden;
    sqe_tables_add(compiler, &draft->required, scan->table);
    draft->page_filter = draft->first;
    if (scan->box)
        draft->pass.scan.cells = sqe_emit_box(emitter, scan->box, tests);
    sqe_ref cheap = SQE_REF_TRUE;
    size_t kept = 0;
    for (size_t i = 0; i < tests->count; i++) {
        sqe_ref test = tests->items[i];
        if (take_as_mask(draft, test))
            continue;
        note_restriction(draft, scan, test);
        if (sqe_cost_of_node(emitter, &draft->page_filter, test))
            tests->items[kept++] = test;
        else
            cheap = sqe_graph_and(compiler, cheap, test);
    }
    tests->count = kept;
    sqe_graph_node join = sqe_node_at(compiler, next ? next->ref : SQE_REF_NULL);
    if (join.operation.op == SQE_OP_RANGES && !join.operation.detail &&
        sqe_loop_of(compiler, join.in[1]))
        note_restriction(draft, scan, sqe_graph_is_positive(compiler, join.in[1]));
    if (cheap != SQE_REF_TRUE)
        sqe_stage_append(
            emitter, &draft->page_filter,
            (sqe_draft_step){.operation.op = SQE_OP_KEEP,
                             .in = {sqe_emit_broadcast(emitter, &draft->page_filter, cheap)}});
}

static void emit_range(draft_pass *draft, const sqe_operator *join)
{
    sqe_emitter *emitter = &draft->emitter;
    sqe_graph_node ranges = sqe_node_at(emitter->compiler, join->ref);
    draft->range_first = sqe_emit_node(emitter, &draft->setup.stage, ranges.in[0]);
    draft->range_count = sqe_emit_node(emitter, &draft->setup.stage, ranges.in[1]);
    draft->positions = sqe_register_create(&emitter->file, SQE_REGISTER_VARYING);
    draft->pass.label =
        ranges.label ? sqe_compiler_keep_text(emitter->compiler, ranges.label) : NULL;
    sqe_stage_hold(emitter, &draft->first, sqe_graph_output(emitter->compiler, join->ref, 1),
                   draft->positions);
}

/* ---- Finishing a pass ---- */

/* Guesses how many rows the step's body gets for each of the step's own. */
static double fan_out_of(const sqe_instruction *step)
{
    sqe_op op = step->operation.op;
    return op == SQE_OP_FILTER ? 1 : op == SQE_OP_RANGES && !step->varies[1] ? 64 : 4;
}

/* Estimates the cost of one row, in lanewise operations. */
static double cost_of_routine(const sqe_routine *routine)
{
    double cost = (double)routine->cost;
    SQE_EACH_STEP (step, routine) {
        sqe_op op = step->operation.op;
        uint32_t traits = sqe_op_infos[op].traits;
        bool searches = (traits & SQE_HAS_STATE) && step->body.count;
        cost += (traits & SQE_LANEWISE ? 0 : 2) + (searches ? 1000 : 0) +
                fan_out_of(step) * cost_of_routine(&step->body);
    }
    return cost;
}

typedef SQE_ARRAY(sqe_cell_lookups) cell_lookup_list;

static void count_cell_lookups(sqe_compiler *compiler, const sqe_routine *routine, double rows,
                               cell_lookup_list *list)
{
    SQE_EACH_STEP (step, routine) {
        count_cell_lookups(compiler, &step->body, rows * fan_out_of(step), list);
        if (step->operation.op != SQE_OP_CELL_FIELD)
            continue;
        size_t i = 0;
        while (i < list->count && list->items[i].field != step->operation.subject)
            i++;
        if (i < list->count)
            list->items[i].per_row += rows;
        else
            SQE_APPEND(compiler, list, ((sqe_cell_lookups){step->operation.subject, rows}));
    }
}

/* Returns whether the routine needs working memory. FIND only uses it to go faster. */
static bool needs_memory(const sqe_routine *routine)
{
    SQE_EACH_STEP (step, routine)
        if ((step->state && step->operation.op != SQE_OP_FIND) || needs_memory(&step->body))
            return true;
    return false;
}

static sqe_prelude finish_prelude(sqe_register_file *file, const sqe_draft_prelude *draft)
{
    return (sqe_prelude){
        {SQE_KEEP_ITEMS(file->compiler, &draft->collectors), draft->collectors.count},
        draft->reads_names,
        sqe_registers_allocate(file, &draft->stage.routine)};
}

static sqe_table_set kept_tables(sqe_compiler *compiler, const sqe_tables *tables)
{
    return (sqe_table_set){SQE_KEEP_ITEMS(compiler, tables), tables->count};
}

static void finish_scan(draft_pass *draft)
{
    sqe_register_file *file = &draft->emitter.file;
    sqe_compiler *compiler = file->compiler;
    sqe_scan *scan = &draft->pass.scan;
    for (size_t i = 0; i < draft->restrictions.count; i++)
        draft->restrictions.items[i].value =
            sqe_register_offset(file, draft->restrictions.items[i].value);
    for (size_t axis = 0; axis < SQE_GRID_AXES; axis++) {
        scan->cells.low[axis] = sqe_register_offset(file, scan->cells.low[axis]);
        scan->cells.high[axis] = sqe_register_offset(file, scan->cells.high[axis]);
    }
    scan->cells.takes_unwritten = sqe_register_offset(file, scan->cells.takes_unwritten);
    scan->restrictions.items = SQE_KEEP_ITEMS(compiler, &draft->restrictions);
    scan->restrictions.count = draft->restrictions.count;
    scan->required = kept_tables(compiler, &draft->required);
    scan->excluded = kept_tables(compiler, &draft->excluded);
    scan->read = kept_tables(compiler, &draft->emitter.read);
    scan->filter = sqe_registers_allocate(file, &draft->page_filter.routine);
}

static void finish_pass(draft_pass *draft)
{
    sqe_emitter *emitter = &draft->emitter;
    sqe_register_file *file = &emitter->file;
    sqe_pass *pass = &draft->pass;
    uint32_t widest = SQE_MAX(emitter->widest, 1U);
    pass->batch_rows = SQE_MIN((uint32_t)SQE_MAX_BATCH_ROWS, SQE_MAX_BATCH_LANES / widest);
    sqe_registers_start(file, (size_t)pass->batch_rows * widest);
    pass->gate_mask = sqe_register_offset(file, draft->gate_mask);
    pass->range_first = sqe_register_offset(file, draft->range_first);
    pass->range_count = sqe_register_offset(file, draft->range_count);
    pass->positions = sqe_register_offset(file, draft->positions);
    pass->gate = finish_prelude(file, &draft->gate);
    pass->setup = finish_prelude(file, &draft->setup);
    finish_scan(draft);
    pass->routine = sqe_registers_allocate(file, &draft->first.routine);
    pass->cost =
        (uint32_t)fmin(cost_of_routine(&pass->scan.filter) + cost_of_routine(&pass->routine), 1e6);
    pass->needs_memory = needs_memory(&pass->scan.filter) || needs_memory(&pass->routine);
    cell_lookup_list lookups = {0};
    count_cell_lookups(file->compiler, &pass->routine, 1, &lookups);
    pass->cell_lookups.items = SQE_KEEP_ITEMS(file->compiler, &lookups);
    pass->cell_lookups.count = lookups.count;
    pass->is_serial = emitter->is_serial;
    pass->is_flat = emitter->is_flat;
    pass->uniform_end = file->uniform_end;
    pass->state_end = file->state_end;
    pass->frame_size = file->frame_size;
    file->compiler->plan->frame_size = SQE_MAX(file->compiler->plan->frame_size, pass->frame_size);
}

/* `tests` are the filters that came before the continuation's first operator. */
static void emit_pass(const sqe_emitter *start, sqe_refs tests, sqe_continuation continuation,
                      const sqe_sink *sink, pass_list *passes)
{
    sqe_compiler *compiler = start->compiler;
    draft_pass *draft = sqe_compiler_scratch(compiler, sizeof *draft);
    if (!draft)
        return;
    draft->emitter = *start;
    draft->pass.collects = sink->collection != NULL;
    const sqe_operator *first = sqe_continuation_peek(&continuation);
    sqe_graph_node join = sqe_node_at(compiler, first ? first->ref : SQE_REF_NULL);
    bool is_scan = first && first->kind == SQE_OPERATOR_SCAN;
    bool is_range = join.operation.op == SQE_OP_RANGES && !join.operation.detail;
    draft->first = (sqe_stage){.outer = &draft->setup.stage};
    if (first && (is_scan || is_range)) {
        draft->first.loop = first->loop;
        continuation.next++;
        sqe_continuation_take_tests(compiler, &continuation, &tests);
    }
    emit_gate(draft, &tests);
    if (is_scan)
        emit_scan(draft, first, &tests, sqe_continuation_peek(&continuation));
    else if (first && is_range)
        emit_range(draft, first);
    sqe_emit_operators(&draft->emitter, &draft->first, tests, continuation, sink);
    if (compiler->stopped)
        return;
    finish_pass(draft);
    SQE_APPEND(compiler, passes, draft->pass);
}

/* If the pipeline starts with a union, each arm gets a pass of its own. */
static void emit_passes(sqe_emitter start, sqe_refs before, sqe_continuation continuation,
                        const sqe_sink *sink, pass_list *passes)
{
    sqe_compiler *compiler = start.compiler;
    if (!sqe_compiler_enter(compiler))
        return;
    sqe_refs tests = {0};
    for (size_t i = 0; i < before.count; i++)
        SQE_APPEND(compiler, &tests, before.items[i]);
    sqe_continuation_take_tests(compiler, &continuation, &tests);
    const sqe_operator *first = sqe_continuation_peek(&continuation);
    sqe_continuation after = {continuation.pipeline, continuation.next + 1, continuation.rest};
    const sqe_active_arm *outer = start.arms;
    if (!first || first->kind != SQE_OPERATOR_UNION)
        emit_pass(&start, tests, continuation, sink, passes);
    for (size_t i = 0; first && i < first->arms.count; i++) {
        sqe_active_arm active = {first->loop, first->arms.items[i], outer};
        start.arms = &active;
        emit_passes(start, tests, (sqe_continuation){active.arm, 0, &after}, sink, passes);
    }
    sqe_compiler_leave(compiler);
}

static pass_list passes_of(sqe_compiler *compiler, const sqe_components *reads,
                           const sqe_pipeline *pipeline, const sqe_sink *sink)
{
    pass_list passes = {0};
    sqe_emitter start = {.compiler = compiler, .reads = reads, .file.compiler = compiler};
    emit_passes(start, (sqe_refs){0}, (sqe_continuation){pipeline, 0, NULL}, sink, &passes);
    return passes;
}

void sqe_emit_collection(sqe_compiler *compiler, const sqe_components *reads,
                         sqe_collection *collection)
{
    if (collection->is_complete)
        return;
    sqe_collection_complete(compiler, collection);
    pass_list passes =
        passes_of(compiler, reads, &collection->pipeline, &(sqe_sink){.collection = collection});
    collection->collector->passes.items = SQE_KEEP_ITEMS(compiler, &passes);
    collection->collector->passes.count = passes.count;
}

void sqe_emit_writes(sqe_compiler *compiler, const sqe_components *reads,
                     const sqe_pipeline *pipeline, sqe_ref entity, sqe_refs stores)
{
    pass_list passes =
        passes_of(compiler, reads, pipeline, &(sqe_sink){.entity = entity, .stores = stores});
    if (passes.count)
        compiler->plan->pass = passes.items[0];
}
