/* From the graph to a pass: which tests become operations on whole masks, and in which order and
 * registers the rest runs. */
#include "native/graph.h"

enum {
    BLOCK_BYTES = SQE_BLOCK_LANES * sizeof(double)
};

typedef SQE_ARRAY(const sqe_table *) table_list;

typedef struct pass_emitter {
    sqe_compiler *compiler;
    sqe_pass *pass;
    const sqe_kernel *kernels;
    table_list required, excluded, scanned;
    sqe_ref gate, pin;
    sqe_ref filters[SQE_FILTER_STAGES];
    sqe_ref *last_use;   /* by node: the last that reads it, or 0 if it is not needed */
    uint32_t *registers; /* by node */
    sqe_refs free_registers;
    size_t register_size;
} pass_emitter;

static void add_table(sqe_compiler *compiler, table_list *list, const sqe_table *table)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == table)
            return;
    SQE_APPEND(compiler, list, table);
}

static sqe_table_set kept_tables(sqe_compiler *compiler, const table_list *list)
{
    const sqe_table **items = sqe_compiler_keep(compiler, list->count * sizeof(sqe_table *));
    if (items && list->count)
        memcpy(items, list->items, list->count * sizeof(sqe_table *));
    return (sqe_table_set){items, list->count};
}

/* ---- Sorting out the condition ---- */

/* The table that has a row for just the entities for which the test holds, or NULL. */
static const sqe_table *table_behind(sqe_compiler *compiler, sqe_graph_node test)
{
    if (test.operation.op == SQE_OP_HAS)
        return test.operation.subject;
    sqe_graph_node search = sqe_node_at(compiler, test.in[0]);
    if (test.operation.op != SQE_OP_FOUND || search.operation.op != SQE_OP_FIND_TOTALS ||
        !sqe_node_is(compiler, search.in[0], SQE_OP_ENTITY))
        return NULL;
    sqe_tally *tally = (sqe_tally *)search.operation.subject;
    if (!tally->entities.store)
        sqe_table_init(&tally->entities, &compiler->world->store, &sqe_tag_layout, SQE_DERIVED);
    return &tally->entities;
}

static void place_test(pass_emitter *emitter, sqe_ref ref)
{
    sqe_compiler *compiler = emitter->compiler;
    sqe_graph_node test = sqe_node_at(compiler, ref);
    bool negated = test.operation.op == SQE_OP_NOT;
    const sqe_table *table =
        table_behind(compiler, negated ? sqe_node_at(compiler, test.in[0]) : test);
    if (table) {
        add_table(compiler, negated ? &emitter->excluded : &emitter->required, table);
    } else if (negated && sqe_node_is(compiler, test.in[0], SQE_OP_HIDDEN)) {
        emitter->pass->hides = true;
    } else {
        sqe_ref *stage = test.varies ? &emitter->filters[test.costly] : &emitter->gate;
        *stage = sqe_graph_and(compiler, *stage, ref);
    }
    for (size_t side = 0; test.operation.op == SQE_OP_EQUAL && side < 2; side++)
        if (sqe_node_is(compiler, test.in[side], SQE_OP_ENTITY) &&
            !sqe_node_at(compiler, test.in[!side]).varies)
            emitter->pin = test.in[!side];
}

static void place_condition(pass_emitter *emitter, sqe_ref condition)
{
    sqe_compiler *compiler = emitter->compiler;
    bool *must_hold = sqe_compiler_scratch(compiler, (condition + 1) * sizeof(bool));
    if (!must_hold)
        return;
    must_hold[condition] = true;
    for (sqe_ref ref = condition; ref > 0; ref--) {
        sqe_graph_node test = sqe_node_at(compiler, ref);
        if (must_hold[ref] && test.operation.op == SQE_OP_AND)
            must_hold[test.in[0]] = must_hold[test.in[1]] = true;
        else if (must_hold[ref])
            place_test(emitter, ref);
    }
}

/* ---- Routines ---- */

/* Fills `last_use` for all that the roots need. A root is needed to the end. */
static void mark_needed(pass_emitter *emitter, const sqe_refs *roots)
{
    const sqe_graph_node *nodes = emitter->compiler->nodes.items;
    sqe_ref count = (sqe_ref)emitter->compiler->nodes.count;
    memset(emitter->last_use, 0, count * sizeof(sqe_ref));
    for (size_t i = 0; i < roots->count; i++)
        emitter->last_use[roots->items[i]] = count;
    for (sqe_ref ref = count; ref-- > 0;)
        for (uint32_t i = 0;
             emitter->last_use[ref] && i < sqe_op_infos[nodes[ref].operation.op].inputs; i++)
            if (!emitter->last_use[nodes[ref].in[i]])
                emitter->last_use[nodes[ref].in[i]] = ref;
}

static uint32_t take_register(pass_emitter *emitter, const sqe_graph_node *node)
{
    sqe_op op = node->operation.op;
    if (op == SQE_OP_STORE || op == SQE_OP_ADVANCE || op == SQE_OP_KEEP)
        return 0;
    if (node->varies && emitter->free_registers.count)
        return emitter->free_registers.items[--emitter->free_registers.count];
    uint32_t offset = (uint32_t)emitter->pass->frame_size;
    emitter->pass->frame_size += node->varies ? emitter->register_size : BLOCK_BYTES;
    return offset;
}

/* A lanewise kernel may write where it reads. */
static sqe_instruction emit_step(pass_emitter *emitter, sqe_ref ref)
{
    const sqe_graph_node *nodes = emitter->compiler->nodes.items;
    const sqe_graph_node *node = &nodes[ref];
    sqe_op_info info = sqe_op_infos[node->operation.op];
    sqe_instruction step = {.kernel = emitter->kernels[node->operation.op],
                            .operation = node->operation};
    if (!(info.traits & SQE_LANEWISE))
        step.out = take_register(emitter, node);
    for (uint32_t i = 0; i < info.inputs; i++) {
        sqe_ref input = node->in[i];
        step.in[i] = emitter->registers[input];
        step.varies[i] = nodes[input].varies;
        if (nodes[input].varies && emitter->last_use[input] == ref) {
            emitter->last_use[input] = 0;
            SQE_APPEND(emitter->compiler, &emitter->free_registers, step.in[i]);
        }
    }
    if (info.traits & SQE_LANEWISE)
        step.out = take_register(emitter, node);
    emitter->registers[ref] = step.out;
    if (node->operation.op == SQE_OP_ROWS)
        add_table(emitter->compiler, &emitter->scanned, node->operation.subject);
    return step;
}

/* The steps for what the roots need: those that vary, or those that don't. */
static sqe_routine emit_routine(pass_emitter *emitter, const sqe_refs *roots, bool varying)
{
    sqe_compiler *compiler = emitter->compiler;
    mark_needed(emitter, roots);
    size_t count = 0;
    for (sqe_ref ref = 0; ref < compiler->nodes.count; ref++)
        count += emitter->last_use[ref] && compiler->nodes.items[ref].varies == varying;
    sqe_routine routine = {sqe_compiler_keep(compiler, count * sizeof(sqe_instruction)), 0};
    for (sqe_ref ref = 0; routine.steps && ref < compiler->nodes.count; ref++)
        if (emitter->last_use[ref] && compiler->nodes.items[ref].varies == varying)
            routine.steps[routine.count++] = emit_step(emitter, ref);
    return routine;
}

static void size_batches(pass_emitter *emitter, const sqe_refs *stores)
{
    uint32_t widest = 1;
    for (size_t i = 0; i < stores->count; i++)
        widest = SQE_MAX(widest, sqe_node_at(emitter->compiler, stores->items[i]).operation.width);
    uint32_t rows = SQE_MIN((uint32_t)SQE_MOST_BATCH_ROWS, SQE_MOST_BATCH_LANES / widest);
    emitter->pass->batch_rows = rows;
    /* One block more has room for the head of sqe_rows. */
    emitter->register_size =
        sqe_align_up(rows * widest * sizeof(double), BLOCK_BYTES) + BLOCK_BYTES;
}

static void emit_routines(pass_emitter *emitter, const sqe_refs *stores)
{
    sqe_compiler *compiler = emitter->compiler;
    sqe_pass *pass = emitter->pass;
    sqe_refs everything = {0};
    sqe_refs keeps[SQE_FILTER_STAGES] = {{0}};
    SQE_APPEND(compiler, &everything, emitter->gate);
    for (size_t i = 0; i < stores->count; i++)
        SQE_APPEND(compiler, &everything, stores->items[i]);
    for (size_t stage = 0; stage < SQE_FILTER_STAGES; stage++) {
        if (emitter->filters[stage] == SQE_REF_TRUE)
            continue;
        sqe_ref keep = SQE_NODE(compiler, SQE_OP_KEEP, emitter->filters[stage]);
        SQE_APPEND(compiler, &keeps[stage], keep);
        SQE_APPEND(compiler, &everything, keep);
    }
    emitter->last_use = sqe_compiler_scratch(compiler, compiler->nodes.count * sizeof(sqe_ref));
    emitter->registers = sqe_compiler_scratch(compiler, compiler->nodes.count * sizeof(uint32_t));
    if (compiler->stopped)
        return;

    pass->frame_size = BLOCK_BYTES; /* no register is at 0 */
    pass->setup = emit_routine(emitter, &everything, false);
    pass->uniform_size = pass->frame_size;
    pass->gate = emitter->registers[emitter->gate];
    pass->pin = emitter->pin ? emitter->registers[emitter->pin] : 0;
    for (size_t stage = 0; stage < SQE_FILTER_STAGES; stage++)
        pass->filters[stage] = emit_routine(emitter, &keeps[stage], true);
    pass->values = emit_routine(emitter, stores, true);
}

void sqe_emit_pass(sqe_compiler *compiler, sqe_pass *pass, sqe_ref condition,
                   const sqe_refs *stores)
{
    if (compiler->stopped)
        return;
    pass_emitter emitter = {.compiler = compiler,
                            .pass = pass,
                            .kernels = sqe_avx2_kernels(),
                            .gate = SQE_REF_TRUE,
                            .filters = {SQE_REF_TRUE, SQE_REF_TRUE}};
    if (!emitter.kernels)
        emitter.kernels = sqe_portable_kernels();
    add_table(compiler, &emitter.required, pass->driver);
    place_condition(&emitter, condition);
    size_batches(&emitter, stores);
    emit_routines(&emitter, stores);
    pass->required = kept_tables(compiler, &emitter.required);
    pass->excluded = kept_tables(compiler, &emitter.excluded);
    pass->scanned = kept_tables(compiler, &emitter.scanned);
    compiler->plan->frame_size = SQE_MAX(compiler->plan->frame_size, pass->frame_size);
}
