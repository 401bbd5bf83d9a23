/* Planning ecs_unpack. Its columns are `ordinal`, and then one for each field of the array. */
#include "native/plan/planner.h"

/* Returns the field behind a column, or NULL if the column is not read or is not in the array. */
static const sqecs_field *unpacked_field(const sqe_relation *relation, size_t position)
{
    const sqe_unpacked_array *array = relation->function.array;
    bool is_there = position > 0 && position <= array->fields.count;
    return is_there && relation->columns.items[position].is_read
               ? &array->fields.items[position - 1]
               : NULL;
}

/* Returns the relation's values, with NULL for `ordinal` and for the field `skipped`. The `rows`
 * hold the array's bytes from `first_byte` on. Returns NULL on failure. */
static sqe_typed *unpacked_values(sqe_compiler *compiler, const sqe_relation *relation,
                                  sqe_ref rows, size_t first_byte, const sqecs_field *skipped)
{
    sqe_typed *values = sqe_compiler_scratch(compiler, relation->columns.count * sizeof *values);
    for (size_t i = 0; values && i < relation->columns.count; i++) {
        const sqecs_field *field = unpacked_field(relation, i);
        values[i] = sqe_typed_null();
        if (!field || field == skipped)
            continue;
        if (field->type == SQECS_BYTES)
            SQE_DECLINE(compiler, "it unpacks BYTES; numbers and ids are compiled");
        sqecs_field moved = {.type = field->type, .offset = field->offset - first_byte};
        sqe_ref loaded = sqe_graph_load(compiler, rows, moved.type, moved.offset);
        values[i] = sqe_type_is_real(field->type)
                        ? sqe_typed_real(loaded)
                        : sqe_plan_integer_field(compiler, rows, loaded, &moved, SQE_REF_TRUE);
        values[i].never_null = !sqe_type_is_real(field->type) && field->type != SQECS_ENTITY;
    }
    return values;
}

/* Like unpacked_values, for the rows at these positions, all of which must exist. */
static sqe_typed *values_at_position(sqe_compiler *compiler, const sqe_relation *relation,
                                     sqe_ref position, const sqecs_field *skipped)
{
    const sqe_unpacked_array *array = relation->function.array;
    sqe_ref rows = sqe_graph_add_with(compiler, SQE_OP_ARRAY_ROWS, array, 0, position);
    sqe_typed *values = unpacked_values(compiler, relation, rows, 0, skipped);
    if (values) {
        values[0] = sqe_typed_integer(position, (double)array->count);
        values[0].never_null = true;
    }
    return values;
}

sqe_typed *sqe_plan_unpacked(sqe_compiler *compiler, const sqe_relation *relation,
                             sqe_pipeline *pipeline)
{
    sqe_ref count = sqe_graph_number(compiler, (double)relation->function.array->count);
    sqe_row_locator taken =
        sqe_pipeline_ranges(compiler, pipeline, SQE_REF_FALSE, count, false, "unpacks an array");
    return values_at_position(compiler, relation, taken.position, NULL);
}

/* ---- Joining by position ---- */

/* Whether the operand is the ordinal of an array that has at most `count` rows. */
static bool is_ordinal_within(const sqe_expr *operand, size_t count)
{
    const sqe_relation *source = operand->kind == SQE_EXPR_COLUMN ? operand->source : NULL;
    return source && source->function.array && operand->position == 0 &&
           source->function.array->count <= count;
}

static bool join_array_by_ordinal(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_compiler *compiler = state->planner->compiler;
    size_t count = relation->function.array->count;
    const sqe_expr *term = sqe_term_for_column(relation, 0, &state->terms, state->pending);
    const sqe_expr *outer = term ? term->args.items[term->args.items[0]->source == relation] : NULL;
    if (!outer || !count || !sqe_loop_of_sources(state->planner, outer->uses))
        return false;
    sqe_typed wanted = sqe_plan_outer_value(state, relation, term);
    sqe_ref position = wanted.number;
    sqe_terms_remove(&state->terms, term);
    if (!is_ordinal_within(outer, count) || !wanted.never_null) {
        position = SQE_NODE(compiler, SQE_OP_COORDINATE, position,
                            sqe_graph_number(compiler, (double)count));
        sqe_ref exists = sqe_graph_not(compiler, sqe_graph_is_null(compiler, position));
        sqe_pipeline_filter(compiler, state->pipeline, exists);
        position = sqe_graph_pick(compiler, exists, position, SQE_REF_FALSE);
    }
    sqe_place_values(state->planner, relation,
                     values_at_position(compiler, relation, position, NULL), state->pipeline);
    return true;
}

/* ---- Joining by entity ---- */

/* Sets which bytes of a row are kept: from the first field that is read to the last, without the
 * id unless it lies between them. */
static void choose_kept_bytes(const sqe_relation *relation, sqe_keyed_array *keyed)
{
    size_t first = SIZE_MAX;
    size_t end = 0;
    size_t alignment = 1;
    for (size_t i = 0; i < relation->columns.count; i++) {
        const sqecs_field *field = unpacked_field(relation, i);
        if (!field || field == keyed->id || field->type == SQECS_BYTES)
            continue;
        first = SQE_MIN(first, field->offset);
        end = field->offset + field->size;
        alignment = SQE_MAX(alignment, field->size);
    }
    keyed->first_byte = end ? first / alignment * alignment : 0;
    keyed->layout =
        (sqe_layout){.size = (uint32_t)(sqe_align_up(end, alignment) - keyed->first_byte),
                     .alignment = (uint32_t)alignment};
}

static void join_keyed_array(sqe_join_state *state, const sqe_relation *relation, size_t position,
                             sqe_ref entity)
{
    sqe_compiler *compiler = state->planner->compiler;
    const sqe_loop *scan = sqe_loop_of(compiler, entity);
    sqe_keyed_array *keyed = sqe_compiler_keep(compiler, sizeof *keyed);
    if (!keyed)
        return;
    keyed->array = relation->function.array;
    keyed->id = unpacked_field(relation, position);
    keyed->has_positions = relation->columns.items[0].is_read;
    if (keyed->has_positions)
        keyed->layout = (sqe_layout)SQE_OPAQUE_LAYOUT(uint32_t);
    else
        choose_kept_bytes(relation, keyed);
    keyed->next = compiler->plan->keyed_arrays;
    compiler->plan->keyed_arrays = keyed;
    sqe_pipeline_filter(compiler, state->pipeline,
                        sqe_graph_paged(compiler, SQE_OP_HAS, &keyed->table, scan));
    sqe_ref rows = sqe_graph_paged(compiler, SQE_OP_ROWS, &keyed->table, scan);
    sqe_typed *values =
        keyed->has_positions
            ? values_at_position(compiler, relation,
                                 sqe_graph_load(compiler, rows, SQECS_UINT32, 0), keyed->id)
            : unpacked_values(compiler, relation, rows, keyed->first_byte, keyed->id);
    if (!values)
        return;
    values[position] =
        sqe_type_is_real(keyed->id->type) ? sqe_typed_real(entity) : sqe_typed_entity(entity, true);
    values[position].never_null = true;
    sqe_place_values(state->planner, relation, values, state->pipeline);
}

static bool join_array_by_entity(sqe_join_state *state, const sqe_relation *relation)
{
    const sqe_unpacked_array *array = relation->function.array;
    if (array->row_size > SQECS_MAX_ROW_SIZE || state->pipeline->context)
        return false;
    for (size_t position = 1; position <= array->fields.count; position++) {
        const sqecs_field *field = unpacked_field(relation, position);
        const sqe_expr *term =
            sqe_term_for_column(relation, position, &state->terms, state->pending);
        if (!field || field->type == SQECS_BYTES || !term ||
            term->args.items[0]->kind != SQE_EXPR_COLUMN ||
            term->args.items[1]->kind != SQE_EXPR_COLUMN)
            continue;
        sqe_ref entity = sqe_plan_outer_value(state, relation, term).number;
        if (!sqe_node_is(state->planner->compiler, entity, SQE_OP_ENTITY))
            continue;
        sqe_terms_remove(&state->terms, term);
        join_keyed_array(state, relation, position, entity);
        return true;
    }
    return false;
}

bool sqe_join_array(sqe_join_state *state, const sqe_relation *relation)
{
    return relation->function.array && relation->join != SQE_JOIN_LEFT &&
           (join_array_by_ordinal(state, relation) || join_array_by_entity(state, relation));
}
