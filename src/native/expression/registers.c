#include "native/expression/registers.h"

enum {
    BLOCK_BYTES = SQE_BLOCK_LANES * sizeof(double),
    MAX_FRAME_BYTES = 1 << 23
};

/* The steps that enclose a routine, from the innermost out. */
typedef struct enclosing_step {
    const sqe_draft_step *step;
    uint32_t depth;
    const struct enclosing_step *outer;
} enclosing_step;

sqe_register sqe_register_create(sqe_register_file *file, sqe_register_kind kind)
{
    SQE_APPEND(file->compiler, &file->registers, (sqe_register_info){.kind = kind});
    return file->compiler->stopped ? 0 : (sqe_register)file->registers.count;
}

static sqe_register_info *info_of(const sqe_register_file *file, sqe_register number)
{
    return &file->registers.items[number - 1];
}

static void place_all_of_kind(sqe_register_file *file, sqe_register_kind kind)
{
    _Static_assert((int)SQE_STATE_BYTES == (int)BLOCK_BYTES, "a state takes one block");
    for (size_t i = 0; i < file->registers.count; i++) {
        if (file->registers.items[i].kind == kind) {
            file->registers.items[i].offset = (uint32_t)file->frame_size;
            file->frame_size += BLOCK_BYTES;
        }
    }
}

void sqe_registers_start(sqe_register_file *file, size_t lanes)
{
    file->frame_size = BLOCK_BYTES; /* offset 0 means no register */
    place_all_of_kind(file, SQE_REGISTER_UNIFORM);
    file->uniform_end = file->frame_size;
    place_all_of_kind(file, SQE_REGISTER_STATE);
    file->state_end = file->frame_size;
    /* The extra block makes room for the header of sqe_rows, or for SQE_IDENTITY_LANE. */
    file->register_size = sqe_align_up(lanes * sizeof(double), BLOCK_BYTES) + BLOCK_BYTES;
}

uint32_t sqe_register_offset(sqe_register_file *file, sqe_register number)
{
    if (!number)
        return 0;
    sqe_register_info *info = info_of(file, number);
    if (!info->offset && file->free_offsets.count) {
        info->offset = file->free_offsets.items[--file->free_offsets.count];
    } else if (!info->offset) {
        info->offset = (uint32_t)file->frame_size;
        file->frame_size += file->register_size;
    }
    if (file->frame_size > MAX_FRAME_BYTES)
        SQE_DECLINE(file->compiler, "it needs too many values at once; split it into several");
    return info->offset;
}

/* ---- Last uses ---- */

static void note_use(const sqe_register_file *file, sqe_register number, const enclosing_step *at)
{
    if (!sqe_register_varies(file, number) || !info_of(file, number)->last_use)
        return;
    while (at->outer && at->depth > info_of(file, number)->depth)
        at = at->outer;
    info_of(file, number)->last_use = at->step;
}

static void note_uses(const sqe_register_file *file, const sqe_draft_routine *draft,
                      const enclosing_step *outer)
{
    for (size_t s = 0; s < draft->steps.count; s++) {
        const sqe_draft_step *step = &draft->steps.items[s];
        enclosing_step at = {step, outer ? outer->depth + 1 : 0, outer};
        for (size_t i = 0; i < SQE_MAX_INPUTS; i++)
            note_use(file, step->in[i], &at);
        for (size_t i = 0; i < step->operands.count; i++)
            note_use(file, step->operands.items[i], &at);
        for (size_t i = 0; i < step->outputs.count; i++) {
            info_of(file, step->outputs.items[i])->depth = at.depth;
            info_of(file, step->outputs.items[i])->last_use = step;
        }
        if (step->body)
            note_uses(file, step->body, &at);
    }
}

/* ---- Instructions ---- */

static void release_if_last(sqe_register_file *file, sqe_register number,
                            const sqe_draft_step *step)
{
    if (!sqe_register_varies(file, number) || info_of(file, number)->last_use != step)
        return;
    info_of(file, number)->last_use = NULL;
    SQE_APPEND(file->compiler, &file->free_offsets, info_of(file, number)->offset);
}

/* Frees the registers read by `user` or its body whose last use is `step`. `user` is `step` or is
 * nested in it. */
static void release_inputs(sqe_register_file *file, const sqe_draft_step *user,
                           const sqe_draft_step *step)
{
    for (size_t i = 0; i < SQE_MAX_INPUTS; i++)
        release_if_last(file, user->in[i], step);
    for (size_t i = 0; i < user->operands.count; i++)
        release_if_last(file, user->operands.items[i], step);
    for (size_t i = 0; user->body && i < user->body->steps.count; i++)
        release_inputs(file, &user->body->steps.items[i], step);
}

static const uint32_t *offsets_of(sqe_register_file *file, const sqe_registers *registers)
{
    uint32_t *offsets = registers->count
                            ? sqe_compiler_keep(file->compiler, registers->count * sizeof *offsets)
                            : NULL;
    for (size_t i = 0; offsets && i < registers->count; i++)
        offsets[i] = sqe_register_offset(file, registers->items[i]);
    return offsets;
}

#define OPERATOR_ENTRY(name, kernel, inputs, traits) [SQE_OP_##name] = sqe_kernel_##kernel,

static sqe_kernel kernel_of(sqe_op op)
{
    static const sqe_kernel operators[SQE_OP_COUNT] = {SQE_OPERATOR_OPERATIONS(OPERATOR_ENTRY)};
    const sqe_kernel *best = sqe_avx2_kernels();
    return operators[op] ? operators[op] : (best ? best : sqe_portable_kernels())[op];
}

static sqe_routine allocate_routine(sqe_register_file *file, const sqe_draft_routine *draft);

/* A lanewise kernel can work in place, so its inputs are freed before its outputs are allocated. */
static sqe_instruction allocate_step(sqe_register_file *file, const sqe_draft_step *step)
{
    sqe_instruction made = {.kernel = kernel_of(step->operation.op),
                            .operation = step->operation,
                            .operands = offsets_of(file, &step->operands),
                            .operand_count = (uint32_t)step->operands.count,
                            .output_count = (uint32_t)step->outputs.count,
                            .state = sqe_register_offset(file, step->state)};
    for (size_t i = 0; i < SQE_MAX_INPUTS; i++) {
        made.in[i] = sqe_register_offset(file, step->in[i]);
        made.varies[i] = sqe_register_varies(file, step->in[i]);
    }
    if (step->label)
        made.label = sqe_compiler_keep_text(file->compiler, step->label);
    if (sqe_op_infos[step->operation.op].traits & SQE_LANEWISE)
        release_inputs(file, step, step);
    made.outputs = offsets_of(file, &step->outputs);
    made.out = made.outputs ? made.outputs[0] : 0;
    if (step->body)
        made.body = allocate_routine(file, step->body);
    release_inputs(file, step, step);
    for (size_t i = 0; i < step->outputs.count; i++)
        release_if_last(file, step->outputs.items[i], step);
    return made;
}

static sqe_routine allocate_routine(sqe_register_file *file, const sqe_draft_routine *draft)
{
    sqe_instruction *steps = sqe_compiler_keep(file->compiler, draft->steps.count * sizeof *steps);
    size_t cost = 0;
    for (size_t i = 0; steps && i < draft->steps.count; i++) {
        steps[i] = allocate_step(file, &draft->steps.items[i]);
        bool is_costly = sqe_op_infos[steps[i].operation.op].traits & SQE_COSTLY;
        cost += (size_t)steps[i].operation.width * (is_costly ? SQE_COSTLY_OPERATIONS : 1);
    }
    return (sqe_routine){steps, steps ? draft->steps.count : 0, cost};
}

sqe_routine sqe_registers_allocate(sqe_register_file *file, const sqe_draft_routine *draft)
{
    if (file->compiler->stopped)
        return (sqe_routine){0};
    note_uses(file, draft, NULL);
    return allocate_routine(file, draft);
}
