#include "query/checking.h"

#include "query/batch.h"

static size_t checked_rows_of(const sqe_column *column, uint32_t count)
{
    return column->singleton ? 1 : count;
}

void sqe_query_check_reads(sqe_query *query)
{
    query->checked_scratch = query->fixed_scratch;
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_column *column = &query->columns[c];
        if (column->written || !column->row_size)
            continue;
        query->checked |= (sqe_column_set)1 << c;
        query->fixed_scratch +=
            checked_rows_of(column, SQE_PAGE_SLOTS) * column->row_size + SQECS_MAX_ALIGNMENT;
        query->is_plain = false;
    }
}

void sqe_batch_copy_checked(sqecs_batch *batch, uint32_t count)
{
    unsigned char *space = batch->scratch.items + batch->query->checked_scratch;
    for (sqe_column_set set = batch->query->checked; set; set &= set - 1) {
        const sqe_column *column = &batch->query->columns[sqe_lowest_bit(set)];
        void *rows = batch->originals[column->term] = batch->arrays[column->term];
        size_t bytes = checked_rows_of(column, count) * column->row_size;
        if (!rows)
            continue;
        space = sqe_align_pointer(space, column->component->layout.alignment);
        batch->arrays[column->term] = memcpy(space, rows, bytes);
        space += bytes;
    }
}

/* `copy` differs from `rows` somewhere. */
static sqecs_status report_stray_write(sqecs_batch *batch, const sqe_column *column,
                                       const unsigned char *copy, const unsigned char *rows)
{
    const sqe_layout *layout = &column->component->layout;
    size_t at = 0;
    while (copy[at] == rows[at])
        at++;
    const char *field = NULL;
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (at % layout->size - layout->fields[i].offset < layout->fields[i].size)
            field = layout->fields[i].name;
    return SQE_FAIL(batch->error, SQECS_INVALID,
                    "%s%s%s was written through term %u, which only reads it: %s",
                    column->component->name, field ? "." : "", field ? field : "", column->term,
                    column->of_parent  ? "a parent's row can't be written"
                    : column->optional ? "list it as SQECS_OPTIONAL_WRITE"
                                       : "list it as SQECS_WRITE");
}

sqecs_status sqe_batch_compare_checked(sqecs_batch *batch, uint32_t count, sqecs_status status)
{
    for (sqe_column_set set = batch->query->checked; set; set &= set - 1) {
        const sqe_column *column = &batch->query->columns[sqe_lowest_bit(set)];
        const void *copy = batch->arrays[column->term];
        const void *rows = batch->arrays[column->term] = batch->originals[column->term];
        if (status == SQECS_OK && rows &&
            memcmp(copy, rows, checked_rows_of(column, count) * column->row_size) != 0)
            status = report_stray_write(batch, column, copy, rows);
    }
    return status;
}
