/* Register allocation. Routines are first drafted with virtual registers, which are only numbers.
 * Allocation then gives each register an offset in the frame. */
#ifndef SQE_REGISTERS_H
#define SQE_REGISTERS_H

#include "native/expression/graph.h"

/* The number of a virtual register, or 0 for none. */
typedef uint32_t sqe_register;
typedef SQE_ARRAY(sqe_register) sqe_registers;

typedef enum sqe_register_kind {
    SQE_REGISTER_VARYING,
    SQE_REGISTER_UNIFORM,
    SQE_REGISTER_STATE
} sqe_register_kind;

typedef struct sqe_draft_routine sqe_draft_routine;

/* Like sqe_instruction, but with virtual registers. */
typedef struct sqe_draft_step {
    sqe_operation operation;
    sqe_register in[SQE_MAX_INPUTS];
    sqe_registers operands, outputs;
    sqe_register state;
    const sqe_draft_routine *body;
    const char *label;
} sqe_draft_step;

struct sqe_draft_routine {
    SQE_ARRAY(sqe_draft_step) steps;
};

typedef struct sqe_register_info {
    sqe_register_kind kind;
    uint32_t offset;
    uint32_t depth; /* the nesting depth of the routine that writes the register */
    /* The step of that routine after which it is free; NULL if it is never freed. */
    const sqe_draft_step *last_use;
} sqe_register_info;

/* The registers of one pass. To start an empty file, set `compiler` and zero the rest. */
typedef struct sqe_register_file {
    sqe_compiler *compiler;
    SQE_ARRAY(sqe_register_info) registers; /* indexed by register number - 1 */
    sqe_registers free_offsets;
    size_t register_size;
    size_t uniform_end, state_end, frame_size;
} sqe_register_file;

sqe_register sqe_register_create(sqe_register_file *file, sqe_register_kind kind);

static inline bool sqe_register_varies(const sqe_register_file *file, sqe_register number)
{
    return number && file->registers.items[number - 1].kind == SQE_REGISTER_VARYING;
}

/* Assigns offsets to the uniform and state registers. No register may be created afterwards. Each
 * varying register will have room for `lanes` lanes. */
void sqe_registers_start(sqe_register_file *file, size_t lanes);

/* Returns the register's offset in the frame, and assigns one if it has none yet. */
uint32_t sqe_register_offset(sqe_register_file *file, sqe_register number);

/* Turns a draft into instructions that last as long as the plan. A register is reused after its
 * last use, so that the frame takes little of the cache. */
sqe_routine sqe_registers_allocate(sqe_register_file *file, const sqe_draft_routine *draft);

#endif
