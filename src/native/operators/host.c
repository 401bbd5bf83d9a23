/* The operators that call SQLite, to read a table of the host or to call a function. Both bind
 * their operands to a sqe_host_query, and have SQE_VALUE_LANES outputs for each of its columns. */
#include "native/operators/expansion.h"

#include "world/index.h"

enum {
    OPERATIONS_PER_STEP = 100
};

/* A failure that aborts the transaction ends the run. Any other hands the statement back to SQLite,
 * which reports the error if it meets it too. */
static bool host_succeeded(sqe_execution *execution, sqecs_status status)
{
    return sqe_status_aborts_transaction(status) ? sqe_execution_check(execution, status)
                                                 : status == SQECS_OK;
}

static bool is_of_class(sqe_value value, sqe_value_class class)
{
    switch (value.type) {
    case SQE_VALUE_NULL:
        return true;
    case SQE_VALUE_INTEGER:
        return class != SQE_CLASS_REAL && class != SQE_CLASS_TEXT;
    case SQE_VALUE_REAL:
        return class != SQE_CLASS_INTEGER && class != SQE_CLASS_TEXT;
    case SQE_VALUE_TEXT:
        return class == SQE_CLASS_ANY || class == SQE_CLASS_TEXT;
    default:
        return false;
    }
}

/* Converts a value from SQLite to lanes. Text is copied to a blob that lasts until the run ends. */
static bool lanes_of_value(sqe_execution *execution, sqe_value value,
                           uint64_t lanes[SQE_VALUE_LANES])
{
    bool is_integer = value.type == SQE_VALUE_INTEGER;
    double number = is_integer                     ? (double)value.integer
                    : value.type == SQE_VALUE_REAL ? value.real
                                                   : NAN;
    lanes[SQE_LANE_NUMBER] = sqe_lane_bits(number);
    lanes[SQE_LANE_INTEGER] = is_integer ? UINT64_MAX : 0;
    lanes[SQE_LANE_ERROR] = is_integer ? sqe_lane_bits(sqe_rounding_error(value.integer)) : 0;
    lanes[SQE_LANE_TEXT] = 0;
    if (value.type != SQE_VALUE_TEXT)
        return !is_integer || execution->plan->is_wide || fabs(number) < SQE_EXACT_LIMIT;
    sqe_memory *memory = &execution->world->memory;
    sqe_workspace *workspace = execution->workspace;
    const sqecs_blob *text = NULL;
    if (!sqe_execution_check(execution,
                             SQE_RESERVE(memory, &workspace->texts, 1)
                                 ? sqe_blob_create(memory, value.bytes, value.size, &text)
                                 : SQECS_NOMEM))
        return false;
    workspace->texts.items[workspace->texts.count++] = text;
    lanes[SQE_LANE_TEXT] = (uintptr_t)text;
    return true;
}

static void set_value_lanes(const sqe_instruction *step, const sqe_batch *batch, size_t output,
                            size_t lane, const uint64_t lanes[SQE_VALUE_LANES])
{
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        ((uint64_t *)sqe_output_at(step, batch, output + i))[lane] = lanes[i];
}

static bool bind_operands(const sqe_instruction *step, const sqe_batch *batch, size_t row)
{
    const sqe_host_query *query = step->operation.subject;
    sqe_execution *execution = batch->worker->execution;
    size_t count = step->operand_count / SQE_VALUE_LANES;
    sqe_value *values = sqe_worker_scratch(batch->worker, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = sqe_operand_value(step, batch, i, row);
    return values && host_succeeded(execution, execution->host->bind(execution->host->context,
                                                                     query->cursor, values, count));
}

/* Fetches the query's next row, if any, into the lane `lane` of the outputs from `output` on. */
static bool fetch_host_row(const sqe_instruction *step, const sqe_batch *batch, size_t output,
                           size_t lane, bool *found)
{
    const sqe_host_query *query = step->operation.subject;
    sqe_execution *execution = batch->worker->execution;
    const sqe_native_host *host = execution->host;
    sqe_value *row = sqe_worker_scratch(batch->worker, query->columns.count, sizeof *row);
    if (!row || !host_succeeded(execution, host->step(host->context, query->cursor, row,
                                                      query->columns.count, found)))
        return false;
    for (size_t c = 0; *found && c < query->columns.count; c++) {
        uint64_t lanes[SQE_VALUE_LANES];
        if (!is_of_class(row[c], query->columns.items[c]) ||
            !lanes_of_value(execution, row[c], lanes))
            return false;
        set_value_lanes(step, batch, output + c * SQE_VALUE_LANES, lane, lanes);
    }
    return sqe_worker_count_work(batch->worker, OPERATIONS_PER_STEP);
}

/* HOST_ROWS: joins each row to the rows that the query returns for it. */
bool sqe_kernel_host_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_host_query *query = step->operation.subject;
    sqe_expansion joined = sqe_expansion_of(step, batch);
    bool goes_on = true;
    for (size_t row = 0; goes_on && row < batch->count; row++) {
        goes_on = bind_operands(step, batch, row);
        for (bool found = true; goes_on && found;)
            goes_on = fetch_host_row(step, batch, 1, joined.batch.count, &found) &&
                      (!found || sqe_expansion_add(&joined, row));
        batch->worker->execution->host->reset(query->cursor);
    }
    return goes_on && sqe_expansion_flush(&joined);
}

static bool has_same_operands(const sqe_instruction *step, const sqe_batch *batch, size_t row,
                              size_t other)
{
    for (size_t i = 0; i < step->operand_count; i++) {
        const uint64_t *lanes = (const void *)(batch->frame + step->operands[i]);
        if (lanes[row] != lanes[other])
            return false;
    }
    return true;
}

/* HOST_CALL: outputs the query's single value where the mask a is true, and NULL elsewhere. */
bool sqe_kernel_host_call(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_host_query *query = step->operation.subject;
    const uint64_t *wanted = sqe_input_of(step, batch, 0);
    size_t called = SIZE_MAX;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t lanes[SQE_VALUE_LANES] = {sqe_lane_bits(NAN)};
        bool is_wanted = wanted[row * step->varies[0]];
        bool repeats = is_wanted && called < row && !query->is_random &&
                       has_same_operands(step, batch, row, called);
        for (size_t i = 0; repeats && i < SQE_VALUE_LANES; i++)
            lanes[i] = ((const uint64_t *)sqe_output_at(step, batch, i))[called];
        set_value_lanes(step, batch, 0, row, lanes);
        if (!is_wanted || repeats)
            continue;
        bool found = false;
        bool goes_on =
            bind_operands(step, batch, row) && fetch_host_row(step, batch, 0, row, &found);
        batch->worker->execution->host->reset(query->cursor);
        if (!goes_on)
            return false;
        called = row;
    }
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        sqe_pad_lanes(sqe_output_at(step, batch, i), batch->count);
    return true;
}

sqecs_status sqe_assumption_test(sqecs_world *world, const sqe_native_host *host,
                                 const sqe_assumption *assumption, bool *holds)
{
    size_t driving = assumption->drivers.count ? SIZE_MAX : (size_t)assumption->driving_cells;
    for (size_t i = 0; i < assumption->drivers.count; i++)
        driving = SQE_MIN(driving, assumption->drivers.items[i]->count);
    double rows = fmax(assumption->floor, assumption->factor * (double)driving);
    if (assumption->table) {
        *holds = (double)assumption->table->count > rows;
        if (!*holds || !assumption->index)
            return SQECS_OK;
        SQE_TRY(sqe_index_catch_up(world, assumption->component, assumption->index));
        *holds = (double)assumption->index->rings.count > assumption->key_factor * (double)driving;
        return SQECS_OK;
    }
    if (!assumption->row_at_offset) {
        *holds = assumption->fixed_rows > rows;
        return SQECS_OK;
    }
    sqe_host_cursor *cursor = assumption->row_at_offset->cursor;
    sqe_value offset = sqe_integer((int64_t)rows);
    sqecs_status status = host->bind(host->context, cursor, &offset, 1);
    if (status == SQECS_OK)
        status = host->step(host->context, cursor, NULL, 0, holds);
    host->reset(cursor);
    return status;
}
