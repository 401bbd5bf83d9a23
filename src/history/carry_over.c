#include "history/carry_over.h"

#include "history/view.h"
#include "world/grid.h"
#include "world/primary_key.h"
#include "world/relation.h"

/* An automatic key that the old rows lack numbers them in their order. */
static sqecs_status carry_relation_row(const sqe_conversion *conversion, const void *source)
{
    sqe_component *relation = conversion->component;
    const sqe_primary_key *key = relation->key;
    SQE_TRY(sqe_row_convert(conversion, source, 0));
    if (sqe_primary_key_is_automatic(key) &&
        !conversion->sources[sqe_key_field_number(relation, 0)])
        SQE_TRY(sqe_relation_number_row(conversion->world, relation, conversion->row));
    return sqe_relation_insert(conversion->world, relation, conversion->row, false, NULL);
}

static sqecs_status carry_relation(const sqe_conversion *conversion, const sqe_component *old,
                                   const sqe_version *rows)
{
    sqe_memory *memory = &conversion->world->memory;
    size_t count = sqe_version_count(rows);
    sqe_sorted_row *ordered = sqe_alloc_zeroed(memory, count, sizeof *ordered);
    if (!ordered)
        return SQECS_NOMEM;
    sqe_sorted_row *next = ordered;
    for (sqe_row_walk walk = {.version = rows}; sqe_walk_next(&walk);)
        *next++ = (sqe_sorted_row){old->key, walk.row, walk.index};
    if (old->key)
        sqe_rows_sort(ordered, count);
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++)
        status = carry_relation_row(conversion, ordered[i].row);
    sqe_free(memory, ordered);
    return status;
}

static sqecs_status carry_cell(const sqe_conversion *conversion, const void *source, uint64_t index)
{
    if (index == SQE_NO_INDEX)
        return SQE_REFUSE(conversion->world, SQECS_CONSTRAINT,
                          "it is outside the new grid: pass 'drop_unknown' to lose such cells");
    SQE_TRY(sqe_row_convert(conversion, source, 0));
    return sqe_cell_set(conversion->world, conversion->component, (uint32_t)index, conversion->row);
}

static sqecs_status carry_grid(const sqe_conversion *conversion, const sqe_grid *old,
                               const sqe_version *rows, bool drops_cells)
{
    sqe_axis_match match = sqe_match_axes(old, conversion->component->grid);
    for (sqe_row_walk walk = {.version = rows}; sqe_walk_next(&walk);) {
        sqe_coordinates cell = sqe_cell_coordinates(old, walk.index);
        uint64_t index = sqe_matched_cell_index(&match, cell);
        sqecs_status status = index == SQE_NO_INDEX && drops_cells
                                  ? SQECS_OK
                                  : carry_cell(conversion, walk.row, index);
        if (status != SQECS_OK)
            return sqe_cell_explain(conversion->world, status, old, cell);
    }
    return SQECS_OK;
}

sqecs_status sqe_carry_rows_over(const sqe_conversion *conversion, const sqe_component *old,
                                 const sqe_version *rows, bool drops_cells)
{
    return old->grid ? carry_grid(conversion, old->grid, rows, drops_cells)
                     : carry_relation(conversion, old, rows);
}
