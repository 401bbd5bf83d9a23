/* Moving the rows of a relation or a grid into the table that has replaced it. */
#ifndef SQE_CARRY_OVER_H
#define SQE_CARRY_OVER_H

#include "store/version.h"
#include "world/convert.h"

/* Converts `rows`, which are those of `old`, and adds them to the conversion's table, which must be
 * empty. Cells keep their coordinates, and one outside the new grid is an error unless
 * `drops_cells`. Call it under a mark. */
sqecs_status sqe_carry_rows_over(const sqe_conversion *conversion, const sqe_component *old,
                                 const sqe_version *rows, bool drops_cells);

#endif
