/* Placing relations, and reading their columns. A table that is joined on the scanned entity is
 * read a page at a time, and its presence becomes an AND of masks. Any other is looked up row by
 * row. */
#include "native/plan/planner.h"
#include "world/entity.h"

void sqe_place(sqe_planner *planner, const sqe_relation *relation, sqe_placement placement)
{
    sqe_placement *kept = sqe_compiler_scratch(planner->compiler, sizeof *kept);
    if (!kept)
        return;
    *kept = placement;
    kept->loop = sqe_loop_inner(placement.loop, sqe_loop_of(planner->compiler, placement.matched));
    planner->placements[relation->number] = kept;
}

void sqe_place_values(sqe_planner *planner, const sqe_relation *relation, const sqe_typed *values,
                      const sqe_pipeline *pipeline)
{
    if (values)
        sqe_place(
            planner, relation,
            (sqe_placement){.loop = pipeline->loop, .matched = SQE_REF_TRUE, .values = values});
}

void sqe_place_after(sqe_planner *planner, const sqe_relations *relations, sqe_row_locator locator)
{
    const sqe_loop *loop = sqe_loop_of(planner->compiler, locator.position);
    for (size_t i = 0; !planner->compiler->stopped && i < relations->count; i++)
        sqe_place(planner, relations->items[i],
                  (sqe_placement){.loop = loop,
                                  .before = planner->placements[relations->items[i]->number],
                                  .locator = locator});
}

const sqe_loop *sqe_loop_of_sources(const sqe_planner *planner, sqe_sources sources)
{
    const sqe_loop *loop = NULL;
    for (; sources; sources &= sources - 1) {
        const sqe_placement *placement = planner->placements[sqe_lowest_bit(sources)];
        loop = sqe_loop_inner(loop, placement ? placement->loop : NULL);
    }
    return loop;
}

/* ---- Tables of the world ---- */

static sqe_ref rows_in(sqe_compiler *compiler, const sqe_relation *relation,
                       const sqe_placement *placement, const sqe_table *table)
{
    if (placement->scan)
        return sqe_graph_insert(
            compiler, (sqe_graph_node){.operation = {.op = SQE_OP_ROWS,
                                                     .subject = table,
                                                     .detail = relation->kind == SQE_RELATION_GRID
                                                                   ? SQE_ROWS_OR_DEFAULTS
                                                                   : 0},
                                       .loop = placement->scan});
    if (relation->kind == SQE_RELATION_GRID || relation->kind == SQE_RELATION_TUPLES)
        return sqe_graph_add_with(compiler, SQE_OP_FIND, table, SQE_FIND_INDEX | SQE_FIND_LIVE,
                                  placement->key.number);
    if (relation->kind == SQE_RELATION_SINGLETON)
        return sqe_graph_add_with(compiler, SQE_OP_SINGLE_ROW, table, 0, 0);
    uint64_t how = (relation->kind == SQE_RELATION_KEYED ? SQE_FIND_VISIBLE : 0U) |
                   (placement->key.live ? SQE_FIND_LIVE : 0U);
    return sqe_graph_add_with(compiler, SQE_OP_FIND, table, how, placement->key.number);
}

sqe_ref sqe_plan_rows(sqe_planner *planner, const sqe_relation *relation, const sqe_table *table)
{
    return planner->compiler->stopped
               ? SQE_REF_NULL
               : rows_in(planner->compiler, relation, planner->placements[relation->number], table);
}

static sqe_ref has_row_in(sqe_compiler *compiler, const sqe_relation *relation,
                          const sqe_placement *placement, const sqe_table *table)
{
    if (placement->scan)
        return sqe_graph_paged(compiler, SQE_OP_HAS, table, placement->scan);
    return SQE_NODE(compiler, SQE_OP_FOUND, rows_in(compiler, relation, placement, table));
}

sqe_ref sqe_place_by_key(sqe_planner *planner, const sqe_relation *relation, sqe_typed key)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_placement placement = {.loop = sqe_loop_of(compiler, key.number),
                               .matched = SQE_REF_TRUE,
                               .key = sqe_typed_entity(key.number, key.live)};
    if (sqe_node_is(compiler, key.number, SQE_OP_ENTITY))
        placement.scan = placement.loop;
    sqe_place(planner, relation, placement);
    if (relation->kind == SQE_RELATION_SINGLETON)
        return SQE_REF_TRUE;
    sqe_ref found = has_row_in(compiler, relation, &placement, relation->table);
    if (!placement.scan || placement.scan->skips_hidden || relation->kind != SQE_RELATION_KEYED)
        return found;
    sqe_ref hidden = sqe_graph_paged(compiler, SQE_OP_HIDDEN, NULL, placement.scan);
    return sqe_graph_and(compiler, found, sqe_graph_not(compiler, hidden));
}

/* Dividing by a size gives the index among the remaining axes, and what is left over is the
 * coordinate. */
static void compute_coordinates(sqe_compiler *compiler, const sqe_grid *grid, sqe_ref index,
                                sqe_ref *coordinates)
{
    for (size_t axis = 0; axis + 1 < grid->dimensions; axis++) {
        double size = grid->axes[axis].size;
        sqe_ref rest =
            SQE_NODE(compiler, SQE_OP_FLOOR,
                     SQE_NODE(compiler, SQE_OP_DIVIDE, index, sqe_graph_number(compiler, size)));
        coordinates[axis] =
            SQE_NODE(compiler, SQE_OP_MULTIPLY_ADD, rest, sqe_graph_number(compiler, -size), index);
        index = rest;
    }
    coordinates[grid->dimensions - 1] = index;
}

void sqe_place_by_index(sqe_planner *planner, const sqe_relation *relation, sqe_ref index,
                        const sqe_ref *coordinates)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_placement placement = {.loop = sqe_loop_of(compiler, index),
                               .matched = SQE_REF_TRUE,
                               .key = sqe_typed_integer(index, UINT32_MAX)};
    if (sqe_node_is(compiler, index, SQE_OP_INDEX))
        placement.scan = placement.loop;
    if (coordinates)
        memcpy(placement.coordinates, coordinates, sizeof placement.coordinates);
    else if (relation->component->grid)
        compute_coordinates(compiler, relation->component->grid, index, placement.coordinates);
    sqe_place(planner, relation, placement);
}

/* abs(-2^63) is an error, which SQLite may raise for a row that the plan filters out first. So this
 * hands the statement back to SQLite if any row of the table has a value of about that size in the
 * field. */
static void check_abs_overflow(sqe_planner *planner, const sqe_attribute *column)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_pipeline all = {0};
    sqe_ref rows = sqe_graph_paged(compiler, SQE_OP_ROWS, column->table,
                                   sqe_pipeline_scan(compiler, &all, column->table, NULL));
    sqe_ref integer = sqe_graph_load_integer(compiler, rows, SQECS_INT64, column->field->offset);
    sqe_ref size = SQE_NODE(compiler, SQE_OP_ABS, SQE_NODE(compiler, SQE_OP_TO_REAL, integer));
    sqe_ref limit = sqe_graph_number(compiler, 0x1p63 - 0x1p32);
    sqe_pipeline_filter(compiler, &all, SQE_NODE(compiler, SQE_OP_LESS, limit, size));
    const sqe_collection *large =
        sqe_collect(compiler, &all, NULL, "checks that abs() cannot overflow");
    if (!large)
        return;
    sqe_ref has_none = SQE_NODE(compiler, SQE_OP_EQUAL, large->count, SQE_REF_FALSE);
    planner->checks = sqe_graph_require(compiler, planner->checks, has_none);
}

sqe_typed sqe_plan_integer_field(sqe_compiler *compiler, sqe_ref rows, sqe_ref loaded,
                                 const sqecs_field *field, sqe_ref present)
{
    double bound = field->type == SQECS_ENTITY ? SQE_MAX_EXACT
                                               : (double)sqe_type_describe(field->type)->max + 1;
    if (!sqe_needs_wide(compiler, bound))
        return sqe_typed_integer(loaded, fmin(bound, SQE_MAX_EXACT));
    return sqe_typed_of_integers(
        compiler, sqe_graph_load_integer(compiler, rows, field->type, field->offset), present);
}

static sqe_typed field_value(sqe_planner *planner, const sqe_relation *relation,
                             const sqe_placement *placement, const sqe_attribute *column)
{
    sqe_compiler *compiler = planner->compiler;
    const sqecs_field *field = column->field;
    if (column->affinity == SQE_AFFINITY_BLOB)
        SQE_DECLINE(compiler, "it reads %s, which is %s; numbers, ids and text are compiled",
                    column->name, sqe_type_describe(field->type)->name);
    if (planner->in_abs_call && field->type == SQECS_INT64)
        check_abs_overflow(planner, column);
    sqe_ref rows = rows_in(compiler, relation, placement, column->table);
    sqe_ref loaded =
        relation->kind == SQE_RELATION_GRID && !placement->scan && field->type != SQECS_TEXT
            ? sqe_plan_cell_field(planner, column, placement->key.number)
            : sqe_graph_load(compiler, rows, field->type, field->offset);
    if (column->affinity != SQE_AFFINITY_INTEGER)
        return field->type == SQECS_TEXT ? sqe_typed_text(loaded) : sqe_typed_real(loaded);
    bool is_part = column->component && column->component != relation->component;
    sqe_typed value = sqe_plan_integer_field(
        compiler, rows, loaded, field,
        is_part && compiler->wide ? SQE_NODE(compiler, SQE_OP_FOUND, rows) : SQE_REF_TRUE);
    value.never_null = !is_part && field->type != SQECS_ENTITY;
    value.live =
        field->type == SQECS_ENTITY && column->component && column->component->has_references;
    compiler->plan->trusts_references |= value.live;
    return value;
}

static sqe_typed own_column(sqe_planner *planner, const sqe_relation *relation,
                            const sqe_placement *placement, size_t position)
{
    sqe_compiler *compiler = planner->compiler;
    if (position == SQE_PRESENCE)
        return sqe_typed_literal(compiler, sqe_integer(1));
    if (position == SQE_ROW_INDEX)
        return placement->key;
    if (placement->values)
        return placement->values[position];
    if (placement->host)
        return sqe_plan_host_column(planner, placement->host, position);
    const sqe_attribute *column = &relation->columns.items[position];
    if (column->kind == SQE_ATTRIBUTE_FIELD)
        return field_value(planner, relation, placement, column);
    if (column->kind == SQE_ATTRIBUTE_AXIS) {
        sqe_typed coordinate = sqe_typed_integer(placement->coordinates[position],
                                                 relation->component->grid->axes[position].size);
        coordinate.never_null = true;
        return coordinate;
    }
    if (column->kind == SQE_ATTRIBUTE_KEY) {
        sqe_typed key = placement->key;
        key.never_null = true;
        return key;
    }
    sqe_ref disabled =
        has_row_in(compiler, relation, placement, &compiler->world->entities->disabled->rows);
    return sqe_typed_truth(compiler, sqe_graph_not(compiler, disabled), disabled);
}

static sqe_typed placed_column(sqe_planner *planner, const sqe_relation *relation,
                               const sqe_placement *placement, size_t position)
{
    sqe_compiler *compiler = planner->compiler;
    if (!placement)
        SQE_DECLINE(compiler, "%s is used before it is joined", sqe_relation_label(relation));
    if (!placement || !sqe_compiler_enter(compiler))
        return sqe_typed_null();
    sqe_typed value =
        placement->before
            ? sqe_carry(compiler, placement->locator,
                        placed_column(planner, relation, placement->before, position))
            : sqe_typed_pick(compiler, placement->matched,
                             own_column(planner, relation, placement, position), sqe_typed_null());
    sqe_compiler_leave(compiler);
    return value;
}

sqe_typed sqe_plan_column(sqe_planner *planner, const sqe_relation *relation, size_t position)
{
    return placed_column(planner, relation, planner->placements[relation->number], position);
}
