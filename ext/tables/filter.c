#include "tables/filter.h"

#include "world/entity.h"

#include <math.h>
#include <stdlib.h>

/* Turns a comparison into the filter's inclusive bounds. Returns false if it can't narrow the scan.
 * From 2^53 on, integers round when converted to double, so < and > are treated as <= and >=. */
static bool read_bounds(sqe_filter *filter, int op, sqe_value value)
{
    if (value.type == SQE_VALUE_NULL && op != SQLITE_INDEX_CONSTRAINT_IS) {
        filter->low = INFINITY;
        filter->high = -INFINITY;
        return true;
    }
    if (value.type != SQE_VALUE_INTEGER && value.type != SQE_VALUE_REAL)
        return false;
    double bound = value.type == SQE_VALUE_REAL ? value.real : (double)value.integer;
    bool exact = fabs(bound) < 0x1p53;
    filter->low = filter->high = bound;
    if (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE)
        filter->low = -INFINITY;
    if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)
        filter->high = INFINITY;
    if (exact && op == SQLITE_INDEX_CONSTRAINT_LT)
        filter->high = nextafter(bound, -INFINITY);
    if (exact && op == SQLITE_INDEX_CONSTRAINT_GT)
        filter->low = nextafter(bound, INFINITY);
    return true;
}

static void intersect_bounds(sqe_filter *filter, const sqe_filter *other)
{
    filter->low = fmax(filter->low, other->low);
    filter->high = fmin(filter->high, other->high);
}

static bool is_bounded(const sqe_filter *filter)
{
    return !isinf(filter->high - filter->low);
}

static void add_filter(sqe_filters *filters, sqe_filter filter)
{
    size_t i = 0;
    while (i < filters->count && filters->items[i].column != filter.column)
        i++;
    if (i < filters->count)
        intersect_bounds(&filter, &filters->items[i]);
    else
        filters->count++;
    filters->items[i] = filter;
    if (is_bounded(&filter) && !is_bounded(&filters->items[0])) {
        filters->items[i] = filters->items[0];
        filters->items[0] = filter;
    }
}

/* Returns false in three cases. A number can equal many texts, such as '5' and '5.0'. The real
 * -2^63 equals the lowest integer, but is never converted to it. Text without bytes means that
 * SQLite ran out of memory, which SQLite will report. */
bool sqe_lookup_value(const sqecs_field *field, sqlite3_value *wanted, sqe_value *value)
{
    *value = sqe_field_is_numeric(field) ? sqe_number_from(wanted) : sqe_value_from(wanted);
    if (value->type == SQE_VALUE_INTEGER || value->type == SQE_VALUE_REAL)
        return field->type != SQECS_TEXT &&
               !(value->type == SQE_VALUE_REAL && value->real == -0x1p63);
    return value->type == SQE_VALUE_NULL || value->bytes;
}

uint32_t sqe_equalities_hash_row(const sqe_equalities *equalities, const sqecs_world *world,
                                 uint32_t index)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < equalities->count; i++) {
        const sqe_sql_column *column = equalities->columns[i];
        const void *row = sqe_table_row(&column->component->rows, index);
        hash = (uint32_t)sqe_value_hash(
            hash, row ? sqe_row_read(world, column->component, column->field, row) : sqe_null());
    }
    return hash;
}

/* Skips the equality if a row could equal the value but have a different hash. */
static void add_equality(sqe_equalities *equalities, const sqe_sql_column *column,
                         sqlite3_value *wanted)
{
    sqe_value value;
    if (!sqe_lookup_value(column->field, wanted, &value))
        return;
    equalities->values[equalities->count] = value;
    equalities->columns[equalities->count++] = column;
    equalities->hash = (uint32_t)sqe_value_hash(equalities->hash, value);
}

/* Text and blobs are above every number. */
static void narrow_axis(sqe_cell_range *cells, size_t axis, int op, sqe_value value)
{
    sqe_filter bounds = {0};
    if (read_bounds(&bounds, op, value.type >= SQE_VALUE_TEXT ? sqe_real(INFINITY) : value))
        sqe_cell_range_narrow(cells, axis, bounds.low, bounds.high);
}

void sqe_filters_read(sqe_filters *filters, const sqe_sql_table *table, const char *terms,
                      sqlite3_value **arguments)
{
    sqe_filter key = {.low = 0, .high = INFINITY};
    filters->count = filters->equalities.count = filters->equalities.hash = 0;
    filters->first = 0;
    filters->end = SQE_NO_INDEX;
    if (sqe_sql_table_is(table, SQECS_KIND_GRID))
        filters->cells = sqe_all_cells(table->component->grid);
    if (!terms)
        return;
    for (char *rest = NULL; *terms; terms = rest + 1, arguments++) {
        sqe_filter filter = {.column = &table->columns.items[strtol(terms, &rest, 10)]};
        int op = (int)strtol(rest + 1, &rest, 10);
        if (filter.column->role == SQE_COLUMN_AXIS) {
            narrow_axis(&filters->cells, (size_t)(filter.column - table->columns.items), op,
                        sqe_number_from(*arguments));
            continue;
        }
        bool is_key = filter.column->role == SQE_COLUMN_KEY;
        if (op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS)
            add_equality(&filters->equalities, filter.column, *arguments);
        if (!(is_key || sqe_field_is_numeric(filter.column->field)) ||
            !read_bounds(&filter, op, sqe_number_from(*arguments)))
            continue;
        if (is_key)
            intersect_bounds(&key, &filter);
        else
            add_filter(filters, filter);
    }
    /* Bounds on the id also bound the index if only ids of generation 0 can match, because such an
     * id equals its index. Ids of later generations are at least 2^32. */
    bool narrows =
        key.high < 0x1p32 || (table->keyed && table->world->entities->generations.count == 0);
    filters->first = narrows ? (uint64_t)fmin(key.low, 0x1p32) : 0;
    filters->end = narrows ? (uint64_t)fmin(fmax(key.high + 1, 0), 0x1p32) : SQE_NO_INDEX;
}

#define FIRST_KEPT(type)                                    \
    for (; kept < count; kept++, member += stride) {        \
        type held;                                          \
        memcpy(&held, member, sizeof held);                 \
        if (((double)held >= low) & ((double)held <= high)) \
            break;                                          \
    }                                                       \
    return kept

/* Returns the position of the first of `count` adjacent rows that the filter keeps, or `count`. */
static uint32_t first_kept_row(const sqe_filter *filter, const unsigned char *rows, uint32_t count)
{
    const sqecs_field *field = filter->column->field;
    const unsigned char *member = rows + field->offset;
    size_t stride = filter->column->component->layout.size;
    double low = filter->low;
    double high = filter->high;
    uint32_t kept = 0;
    switch (field->type) {
    case SQECS_FLOAT32:
        FIRST_KEPT(float);
    case SQECS_FLOAT64:
        FIRST_KEPT(double);
    case SQECS_INT32:
        FIRST_KEPT(int32_t);
    case SQECS_INT16:
        FIRST_KEPT(int16_t);
    case SQECS_INT8:
        FIRST_KEPT(int8_t);
    case SQECS_UINT32:
        FIRST_KEPT(uint32_t);
    case SQECS_UINT16:
        FIRST_KEPT(uint16_t);
    case SQECS_UINT8:
    case SQECS_BOOL:
        FIRST_KEPT(uint8_t);
    default:
        FIRST_KEPT(int64_t);
    }
}

uint32_t sqe_filter_next(const sqe_filter *filter, uint32_t page_number, uint32_t slot)
{
    const sqe_table *rows = &filter->column->component->rows;
    const sqe_page *page = sqe_table_page(rows, page_number);
    if (!page)
        return SQE_PAGE_SLOTS;
    SQE_EACH_SPAN (span, page, slot, rows->row_size) {
        uint32_t kept = first_kept_row(filter, span.rows, span.count);
        if (kept == span.count)
            continue;
        uint64_t slots = span.slots;
        while (kept-- > 0)
            slots &= slots - 1;
        return span.first_slot + sqe_lowest_bit(slots);
    }
    return SQE_PAGE_SLOTS;
}

bool sqe_filter_keeps(const sqe_filter *filter, uint32_t index)
{
    const void *row = sqe_table_row(&filter->column->component->rows, index);
    return row && first_kept_row(filter, row, 1) == 0;
}

bool sqe_filters_keep_row(const sqe_filters *filters, const void *row)
{
    for (size_t i = 0; i < filters->count; i++)
        if (first_kept_row(&filters->items[i], row, 1) != 0)
            return false;
    return true;
}

bool sqe_filters_keep_defaults(const sqe_filters *filters, const sqe_component *grid)
{
    const sqe_equalities *equalities = &filters->equalities;
    uint32_t hash = 0;
    for (size_t i = 0; i < equalities->count; i++)
        hash = (uint32_t)sqe_value_hash(
            hash, sqe_field_read(equalities->columns[i]->field, grid->layout.defaults));
    return hash == equalities->hash && sqe_filters_keep_row(filters, grid->layout.defaults);
}
