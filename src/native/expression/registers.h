/* Routines whose registers are still only numbers, and the places that those get in a frame. */
#ifndef SQE_REGISTERS_H
#define SQE_REGISTERS_H

#include "native/expression/graph.h"

/* A register's number. 0 stands for none. */
typedef uint32_t sqe_register;
typedef SQE_ARRAY(sqe_register) sqe_registers;

typedef enum sqe_register_kind {
    SQE_REGISTER_VARYING,
    SQE_REGISTER_UNIFORM,
    SQE_REGISTER_STATE
} sqe_register_kind;

typedef struct sqe_draft_routine sqe_draft_routine;

/* As sqe_instruction. */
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
    uint32_t depth;                 /* of the routine whose step fills it */
    const sqe_draft_step *last_use; /* in that routine; NULL if it is never given up */
} sqe_register_info;

/* The registers of one pass. All zeros but `compiler` is an empty file. */
typedef struct sqe_register_file {
    sqe_compiler *compiler;
    SQE_ARRAY(sqe_register_info) registers; /* by number - 1 */
    sqe_registers free_offsets;
    size_t register_size;
    size_t uniform_end, state_end, frame_size;
} sqe_register_file;

sqe_register sqe_register_create(sqe_register_file *file, sqe_register_kind kind);

static inline bool sqe_register_varies(const sqe_register_file *file, sqe_register number)
{
    return number && file->registers.items[number - 1].kind == SQE_REGISTER_VARYING;
}

/* Places the uniform registers and the states. No more are created afterwards. A varying register
 * will have room for `lanes`. */
void sqe_registers_start(sqe_register_file *file, size_t lanes);

/* The register's place, which a varying one gets here if no routine is to fill it. */
uint32_t sqe_register_offset(sqe_register_file *file, sqe_register number);

/* Gives the instructions, which last as long as the plan. A register whose last use is over is used
 * again, so that few are in the cache. */
sqe_routine sqe_registers_allocate(sqe_register_file *file, const sqe_draft_routine *draft);

#endif
