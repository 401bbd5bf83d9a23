/* Planning collectors, and carrying values through them. */
#include "native/operators/buffer.h"
#include "native/plan/pipeline.h"

static uint32_t add_lane(sqe_compiler *compiler, sqe_collection *collection, sqe_ref ref)
{
    SQE_APPEND(compiler, &collection->lanes, ref);
    return compiler->stopped ? 0 : (uint32_t)collection->lanes.count - 1;
}

static void add_group_keys(sqe_compiler *compiler, sqe_collection *collection,
                           const sqe_key_lanes *keys)
{
    if (collection->collector->is_nested && keys->count)
        SQE_APPEND(compiler, &collection->keys, (sqe_key){0});
    for (size_t i = 0; i < keys->count; i++) {
        sqe_key key = {add_lane(compiler, collection, keys->items[i].ref), keys->items[i].is_text,
                       false};
        SQE_APPEND(compiler, &collection->keys, key);
    }
    collection->collector->aggregates = true;
    collection->collector->column_count = (uint32_t)collection->keys.count;
}

sqe_collection *sqe_collect(sqe_compiler *compiler, sqe_pipeline *pipeline,
                            const sqe_key_lanes *keys, const char *label)
{
    sqe_collection *collection = sqe_compiler_scratch(compiler, sizeof *collection);
    sqe_collector *collector = sqe_compiler_keep(compiler, sizeof *collector);
    if (!collection || !collector)
        return NULL;
    collection->collector = collector;
    collection->pipeline = *pipeline;
    collector->label = sqe_compiler_keep_text(compiler, label);
    collector->is_nested = pipeline->context != NULL;
    if (collector->is_nested)
        add_lane(compiler, collection, SQE_NO_LANE);
    if (collector->is_nested && (!keys || keys->count))
        SQE_APPEND(compiler, &collection->order, (sqe_key){0});
    if (keys)
        add_group_keys(compiler, collection, keys);
    sqe_ref node = sqe_graph_insert(
        compiler, (sqe_graph_node){.operation = {.op = SQE_OP_COLLECTED, .subject = collection},
                                   .loop = pipeline->context});
    collection->buffer = sqe_graph_output(compiler, node, 0);
    collection->first = sqe_graph_output(compiler, node, 1);
    collection->count = sqe_graph_output(compiler, node, 2);
    *pipeline = (sqe_pipeline){.context = pipeline->context,
                               .loop = pipeline->context,
                               .estimate = pipeline->context_estimate,
                               .context_estimate = pipeline->context_estimate};
    return compiler->stopped ? NULL : collection;
}

uint32_t sqe_collection_lane(sqe_compiler *compiler, sqe_collection *collection, sqe_ref ref)
{
    for (uint32_t i = 0; ref != SQE_NO_LANE && i < collection->lanes.count; i++)
        if (collection->lanes.items[i] == ref)
            return i;
    return add_lane(compiler, collection, ref);
}

void sqe_collection_add_keys(sqe_compiler *compiler, sqe_collection *collection,
                             const sqe_key_lanes *lanes, sqe_key_list *keys)
{
    for (size_t i = 0; lanes && i < lanes->count; i++) {
        sqe_key_lane lane = lanes->items[i];
        sqe_key key = {sqe_collection_lane(compiler, collection, lane.ref), lane.is_text,
                       lane.descending};
        SQE_APPEND(compiler, keys, key);
    }
}

static bool same_keys(const sqe_key_list *a, const sqe_key_list *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->items[i].column != b->items[i].column ||
            a->items[i].descending != b->items[i].descending)
            return false;
    return a->count == b->count;
}

sqe_planned_accumulator *sqe_collection_accumulator(sqe_compiler *compiler,
                                                    sqe_collection *collection,
                                                    sqe_accumulation kind, sqe_ref lane,
                                                    const sqe_key_lanes *keys)
{
    sqe_planned_accumulator wanted = {.kind = kind, .column = collection->collector->column_count};
    if (lane != SQE_NO_LANE)
        wanted.lane = sqe_collection_lane(compiler, collection, lane);
    sqe_collection_add_keys(compiler, collection, keys, &wanted.keys);
    for (size_t i = 0; i < collection->accumulators.count; i++) {
        sqe_planned_accumulator *known = &collection->accumulators.items[i];
        if (known->kind == kind && known->lane == wanted.lane &&
            same_keys(&known->keys, &wanted.keys))
            return known;
    }
    collection->collector->column_count +=
        1 + (kind == SQE_FIRST_ROW_IN_ORDER ? (uint32_t)wanted.keys.count : 0);
    SQE_APPEND(compiler, &collection->accumulators, wanted);
    return compiler->stopped ? NULL
                             : &collection->accumulators.items[collection->accumulators.count - 1];
}

sqe_row_locator sqe_collection_read(sqe_compiler *compiler, sqe_collection *collection,
                                    sqe_pipeline *pipeline)
{
    bool is_first = !pipeline->loop;
    sqe_row_locator locator =
        sqe_pipeline_ranges(compiler, pipeline, collection->first, collection->count, false,
                            "takes each of these rows");
    if (is_first) {
        pipeline->estimate = collection->pipeline.estimate;
        pipeline->estimate.is_filtered |= collection->collector->aggregates;
    }
    locator.collection = collection;
    return locator;
}

sqe_ref sqe_collection_probe(sqe_compiler *compiler, const sqe_collection *collection,
                             const sqe_key_lanes *keys)
{
    sqe_graph_node probe = {.operation = {.op = SQE_OP_PROBE, .subject = collection->collector},
                            .in = {collection->buffer},
                            .label = "looks up by hashing"};
    for (size_t i = 0; i < keys->count; i++)
        SQE_APPEND(compiler, &probe.operands, keys->items[i].ref);
    return sqe_graph_insert(compiler, probe);
}

sqe_ref sqe_locator_column(sqe_compiler *compiler, sqe_row_locator locator, uint32_t column)
{
    return SQE_NODE_WITH(compiler, SQE_OP_COLUMN, column, locator.collection->buffer,
                         locator.position);
}

static uint32_t carried_column(sqe_compiler *compiler, sqe_collection *collection,
                               const sqe_key_lanes *order, sqe_ref ref)
{
    uint32_t lane = sqe_collection_lane(compiler, collection, ref);
    if (!collection->collector->aggregates)
        return lane;
    sqe_planned_accumulator *first = sqe_collection_accumulator(
        compiler, collection, SQE_FIRST_ROW_IN_ORDER, SQE_NO_LANE, order);
    for (size_t i = 0; first && i < first->carried.count; i++)
        if (first->carried.items[i].lane == lane)
            return first->carried.items[i].column;
    uint32_t column = collection->collector->column_count++;
    if (first)
        SQE_APPEND(compiler, &first->carried, ((sqe_carried_lane){lane, column}));
    return column;
}

sqe_ref sqe_locator_counts_any(sqe_compiler *compiler, sqe_row_locator locator,
                               sqe_accumulation kind, sqe_ref lane)
{
    const sqe_planned_accumulator *count =
        locator.collection
            ? sqe_collection_accumulator(compiler, locator.collection, kind, lane, NULL)
            : NULL;
    if (!count)
        return SQE_REF_FALSE;
    sqe_ref rows = sqe_locator_column(compiler, locator, count->column);
    return sqe_graph_is_positive(compiler, SQE_NODE(compiler, SQE_OP_TO_REAL, rows));
}

sqe_ref sqe_locator_has_row(sqe_compiler *compiler, sqe_row_locator locator,
                            const sqe_key_lanes *order)
{
    const sqe_planned_accumulator *first =
        locator.collection ? sqe_collection_accumulator(compiler, locator.collection,
                                                        SQE_FIRST_ROW_IN_ORDER, SQE_NO_LANE, order)
                           : NULL;
    return first ? sqe_locator_column(compiler, locator, first->column) : SQE_REF_FALSE;
}

/* Reads a lane back from a group's key, to save a column, or returns 0 if it cannot. That works for
 * text and integers, but not for reals, since a key loses the sign of -0.0. */
static sqe_ref lane_from_group_key(sqe_compiler *compiler, sqe_row_locator locator, sqe_typed value,
                                   size_t lane)
{
    const sqe_collection *collection = locator.collection;
    bool is_integer = lane == SQE_LANE_NUMBER && value.integer == SQE_REF_TRUE;
    if (!collection->keys.count || (!is_integer && lane != SQE_LANE_TEXT))
        return 0;
    sqe_ref key = is_integer ? SQE_NODE(compiler, SQE_OP_KEY, value.number) : value.text;
    for (uint32_t column = 0; column < collection->keys.count; column++) {
        if (collection->lanes.items[column] != key)
            continue;
        sqe_ref held = sqe_locator_column(compiler, locator, column);
        return is_integer ? SQE_NODE(compiler, SQE_OP_REAL_OF_KEY, held) : held;
    }
    return 0;
}

sqe_typed sqe_carry_first(sqe_compiler *compiler, sqe_row_locator locator,
                          const sqe_key_lanes *order, sqe_typed value)
{
    sqe_collection *collection = locator.collection;
    if (!collection || compiler->stopped)
        return sqe_typed_null();
    for (size_t i = 0; i < SQE_VALUE_LANES; i++) {
        if (sqe_loop_contains(sqe_loop_of(compiler, value.lanes[i]), collection->pipeline.context))
            continue;
        sqe_ref of_key = lane_from_group_key(compiler, locator, value, i);
        value.lanes[i] =
            of_key
                ? of_key
                : sqe_locator_column(compiler, locator,
                                     carried_column(compiler, collection, order, value.lanes[i]));
    }
    bool may_be_empty = collection->collector->aggregates && collection->keys.count == 0;
    sqe_ref present =
        may_be_empty ? sqe_locator_has_row(compiler, locator, order) : locator.present;
    return sqe_typed_pick(compiler, present, value, sqe_typed_null());
}

sqe_typed sqe_carry(sqe_compiler *compiler, sqe_row_locator locator, sqe_typed value)
{
    return locator.collection
               ? sqe_carry_first(compiler, locator, &locator.collection->bare_order, value)
               : sqe_typed_null();
}

static bool has_key(const sqe_collection *collection, const sqe_key_list *keys, sqe_ref key)
{
    for (size_t i = 0; i < keys->count; i++)
        if (collection->lanes.items[keys->items[i].column] == key)
            return true;
    return false;
}

/* A search finds each entity once, so an order whose keys include the entity has no ties. */
bool sqe_collection_ignores_order(sqe_compiler *compiler, const sqe_collection *collection,
                                  sqe_ref search)
{
    sqe_ref entity = SQE_NODE(compiler, SQE_OP_KEY, sqe_graph_output(compiler, search, 1));
    sqe_ref distance = sqe_graph_output(compiler, search, 2);
    if (!collection->collector->aggregates)
        return has_key(collection, &collection->order, entity);
    for (size_t i = 0; i < collection->accumulators.count; i++) {
        const sqe_planned_accumulator *accumulator = &collection->accumulators.items[i];
        bool is_extreme = accumulator->kind == SQE_MIN_REAL || accumulator->kind == SQE_MAX_REAL;
        if (accumulator->kind > SQE_COUNT_MASK &&
            !(is_extreme && collection->lanes.items[accumulator->lane] == distance) &&
            (accumulator->kind != SQE_FIRST_ROW_IN_ORDER ||
             (accumulator->carried.count && !has_key(collection, &accumulator->keys, entity))))
            return false;
    }
    return collection->keys.count == 0;
}

static sqe_keys kept_keys(sqe_compiler *compiler, const sqe_key_list *keys)
{
    if (keys->count > SQE_MAX_KEY_LANES)
        SQE_DECLINE(compiler, "it sorts, groups or joins by too many columns at once");
    return (sqe_keys){SQE_KEEP_ITEMS(compiler, keys), keys->count};
}

void sqe_collection_complete(sqe_compiler *compiler, sqe_collection *collection)
{
    sqe_collector *collector = collection->collector;
    size_t count = collection->accumulators.count;
    sqe_accumulator *accumulators = sqe_compiler_keep(compiler, count * sizeof *accumulators);
    collection->is_complete = true;
    if (collection->lanes.count > SQE_MAX_COLLECTED_LANES)
        SQE_DECLINE(compiler, "a subquery has too many columns; split the statement into several");
    for (size_t i = 0; accumulators && i < count; i++) {
        const sqe_planned_accumulator *planned = &collection->accumulators.items[i];
        accumulators[i] = (sqe_accumulator){
            planned->kind,
            planned->lane,
            planned->column,
            kept_keys(compiler, &planned->keys),
            {SQE_KEEP_ITEMS(compiler, &planned->carried), planned->carried.count}};
    }
    collector->accumulators.items = accumulators;
    collector->accumulators.count = count;
    collector->wants_one_row = collection->keys.count == 0 && count == 1 && accumulators &&
                               accumulators->kind == SQE_FIRST_ROW_IN_ORDER &&
                               accumulators->keys.count == 0;
    collector->keys = kept_keys(compiler, &collection->keys);
    collector->order = kept_keys(compiler, &collection->order);
    collector->index = kept_keys(compiler, &collection->index);
    collector->window.items = SQE_KEEP_ITEMS(compiler, &collection->window);
    collector->window.count = collection->window.count;
    if (!collector->aggregates)
        collector->column_count = (uint32_t)collection->lanes.count;
    if (!collector->is_nested)
        collector->number = compiler->plan->collector_count++;
}
