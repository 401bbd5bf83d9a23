/* Hashing a relation, by its rows and their order alone. */
#ifndef SQE_RELATION_HASH_H
#define SQE_RELATION_HASH_H

#include "store/version.h"
#include "world/component.h"

/* `rows` must not be empty. */
uint64_t sqe_relation_hash(const sqe_component *relation, const sqe_version *rows);

#endif
