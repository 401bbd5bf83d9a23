/* Mutates SQL a token at a time, so that much of it stays valid. */
#ifndef FUZZ_TOKENS_H
#define FUZZ_TOKENS_H

#include <stddef.h>
#include <stdint.h>

/* A list is one string, with a | after each member. */
typedef struct grammar {
    /* A NULL-terminated array of lists. Tokens in one list can replace each other. */
    const char *const *token_classes;
    /* A list of patterns to wrap an operand in. Each $ stands for the operand. */
    const char *wrappers;
    /* A list of clauses to insert before a comma, a closing bracket or the end of a statement. */
    const char *clauses;
} grammar;

/* Implements LLVMFuzzerCustomMutator for the given grammar. */
size_t mutate_tokens(const grammar *language, uint8_t *data, size_t size, size_t max_size,
                     unsigned seed);

/* Passes each member of the list to add_seed. */
void add_seeds(const char *list);

#endif
