/* Mutates SQL a token at a time, so that much of it stays valid. */
#ifndef FUZZ_TOKENS_H
#define FUZZ_TOKENS_H

#include <stddef.h>
#include <stdint.h>

/* A list is one string, with a | after each member. */
typedef struct grammar {
    /* Lists of tokens that can take each other's place, ended by NULL. */
    const char *const *families;
    /* What an operand can become, where each $ stands for the operand. */
    const char *wrappers;
    /* What can go before a comma, a closing bracket or the end. */
    const char *clauses;
} grammar;

/* As LLVMFuzzerCustomMutator. */
size_t mutate_tokens(const grammar *language, uint8_t *data, size_t size, size_t room,
                     unsigned seed);

/* Gives each member of the list to add_seed. */
void add_seeds(const char *list);

#endif
