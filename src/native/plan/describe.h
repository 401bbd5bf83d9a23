/* A plan in words, for ecs_explain. */
#ifndef SQE_DESCRIBE_H
#define SQE_DESCRIBE_H

#include "native/operators/program.h"

/* Implements sqe_native_describe for one plan. */
sqecs_status sqe_plan_describe(sqecs_world *world, const sqe_plan *plan, char **described);

#endif
