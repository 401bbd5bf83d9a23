#include "history/comparison.h"

#include "base/text.h"
#include "history/history.h"
#include "history/row_stream.h"
#include "world/events.h"
#include "world/grid.h"

enum {
    ROWS_PER_COMPARISON_STEP = 256,
    ROWID_BITS_PER_TABLE = 44
};

struct sqe_comparison {
    sqecs_world *world;
    sqecs_view *then, *now;
    char *only_table;
    /* Counts through the sections of `now`, and then through those of `then`, which adds the tables
     * that were dropped. */
    size_t next_place;
    const char *table_name;
    int64_t visited; /* in that table */
    sqe_row_stream older, newer;
    sqe_difference_fn visit;
    void *context;
};

/* ---- Pairing the tables ---- */

static bool rows_are_found_alike(const sqe_component *a, const sqe_component *b)
{
    if (a->grid && b->grid)
        return a->grid->dimensions == b->grid->dimensions;
    return sqe_component_same_addressing(a, b);
}

/* Returns the section of `other` that has the same table as `section` of `view`: the very one,
 * which may have been renamed, or the one that took or had its name. */
static const sqe_view_section *counterpart(const sqecs_view *view, const sqe_view_section *section,
                                           const sqecs_view *other)
{
    if (!section->component)
        return &other->sections[SQE_SECTION_ENTITIES];
    const sqe_view_section *found = sqe_view_section_of(other, section->component);
    if (found)
        return found;
    found = sqe_view_section_named(other, section->name);
    bool replaces = found && found->component && !sqe_view_section_of(view, found->component) &&
                    rows_are_found_alike(section->component, found->component);
    return replaces ? found : NULL;
}

static bool is_compared(const sqe_comparison *comparison, const sqe_view_section *section,
                        size_t place)
{
    bool is_shown =
        section->component ? !section->component->builtin : place == SQE_SECTION_ENTITIES;
    return is_shown &&
           (!comparison->only_table || sqe_name_equals(comparison->only_table, section->name));
}

static void close_row_streams(sqe_comparison *comparison)
{
    sqe_row_stream_close(&comparison->older);
    sqe_row_stream_close(&comparison->newer);
}

/* Leaves both streams empty if there is nothing to compare at that place. */
static sqecs_status open_next_table(sqe_comparison *comparison)
{
    const sqecs_view *then = comparison->then;
    const sqecs_view *now = comparison->now;
    bool is_of_now = comparison->next_place < now->section_count;
    size_t place = comparison->next_place++ - (is_of_now ? 0 : now->section_count);
    const sqe_view_section *section = &(is_of_now ? now : then)->sections[place];
    close_row_streams(comparison);
    comparison->table_name = section->name;
    comparison->visited = 0;
    if (!is_compared(comparison, section, place) || (!is_of_now && counterpart(then, section, now)))
        return SQECS_OK;
    comparison->older =
        (sqe_row_stream){.view = then,
                         .section = is_of_now ? counterpart(now, section, then) : section,
                         .other = &comparison->newer};
    comparison->newer = (sqe_row_stream){
        .view = now, .section = is_of_now ? section : NULL, .other = &comparison->older};
    SQE_TRY(sqe_row_stream_open(&comparison->older));
    return sqe_row_stream_open(&comparison->newer);
}

/* ---- Comparing two rows ---- */

typedef struct compared_row {
    const sqe_layout *layout;
    const void *values; /* NULL if there is no such row */
} compared_row;

static sqecs_status visit_difference(sqe_comparison *comparison, const sqe_difference *difference)
{
    comparison->visited++;
    return comparison->visit(comparison->context, difference);
}

static const sqecs_field *same_field_in(compared_row row, const sqe_layout *layout, uint32_t number)
{
    if (!row.values)
        return NULL;
    return row.layout == layout ? &layout->fields[number]
                                : sqe_layout_find(row.layout, layout->fields[number].name);
}

static sqecs_status compare_fields(sqe_comparison *comparison, sqe_difference *difference,
                                   compared_row old, compared_row row)
{
    bool has_both = old.values && row.values;
    difference->change = has_both ? SQECS_CHANGED : row.values ? SQECS_ADDED : SQECS_REMOVED;
    if (!has_both && !(row.values ? row : old).layout->field_count)
        return visit_difference(comparison, difference);
    for (uint32_t i = 0; row.values && i < row.layout->field_count; i++) {
        const sqecs_field *former = same_field_in(old, row.layout, i);
        difference->field = row.layout->fields[i].name;
        difference->before = former ? sqe_field_read(former, old.values) : sqe_null();
        difference->after = sqe_field_read(&row.layout->fields[i], row.values);
        if (!has_both || !sqe_value_equals(difference->before, difference->after))
            SQE_TRY(visit_difference(comparison, difference));
    }
    if (!old.values || (has_both && old.layout == row.layout))
        return SQECS_OK;
    difference->after = sqe_null();
    for (uint32_t i = 0; i < old.layout->field_count; i++) {
        if (has_both && sqe_layout_find(row.layout, old.layout->fields[i].name))
            continue;
        difference->field = old.layout->fields[i].name;
        difference->before = sqe_field_read(&old.layout->fields[i], old.values);
        if (!has_both || difference->before.type != SQE_VALUE_NULL)
            SQE_TRY(visit_difference(comparison, difference));
    }
    return SQECS_OK;
}

/* Returns what `stream` has in place of the row that only `present` has stored. A cell has the
 * defaults, and so had a singleton or a cell before its table was created. */
static compared_row row_in_place_of(const sqe_comparison *comparison, const sqe_row_stream *stream,
                                    const sqe_row_stream *present)
{
    bool is_dropped = !comparison->newer.section;
    const sqe_component *table = (stream->section ? stream : present)->table;
    bool has_defaults = table && !is_dropped && table->kind == SQECS_KIND_SINGLETON;
    if (table && !is_dropped && table->grid) {
        sqe_coordinates cell = sqe_cell_coordinates(present->table->grid, present->index);
        has_defaults = sqe_cell_index(table->grid, cell) != SQE_NO_INDEX;
    }
    return has_defaults ? (compared_row){&table->layout, table->layout.defaults}
                        : (compared_row){0};
}

static compared_row current_row(const sqe_row_stream *stream)
{
    return (compared_row){stream->layout, stream->row};
}

static bool has_entities(const sqe_row_stream *stream)
{
    return !stream->table || sqe_component_is_keyed(stream->table);
}

/* `stream` says which row it is. */
static sqecs_status compare_rows(sqe_comparison *comparison, const sqe_row_stream *stream,
                                 compared_row old, compared_row row)
{
    const sqe_component *table = stream->table;
    sqe_value axes[SQE_GRID_AXES];
    sqe_difference difference = {
        .tick = sqe_view_counters(comparison->now)->tick,
        .component = comparison->table_name,
        .entity = has_entities(stream) ? sqe_view_entity_at(stream->view, stream->index) : 0};
    if (table && sqe_component_is_freestanding(table)) {
        for (size_t i = 0; table->grid && i < stream->key_count; i++)
            axes[i] = stream->key[stream->key_count - 1 - i];
        difference.key = table->grid ? axes : stream->key;
        difference.key_count = stream->key_count;
    }
    return compare_fields(comparison, &difference, old, row);
}

/* ---- Merging the streams ---- */

static const void *event_stamp_of(const sqe_row_stream *stream)
{
    return sqe_version_row(&stream->section->tables[SQE_ROLE_STAMPS], stream->index);
}

/* Whether an index has since gone to another entity or event. */
static bool is_index_reused(const sqe_row_stream *older, const sqe_row_stream *newer)
{
    if (has_entities(older))
        return sqe_view_entity_at(older->view, older->index) !=
               sqe_view_entity_at(newer->view, newer->index);
    return older->table->kind == SQECS_KIND_EVENT &&
           memcmp(event_stamp_of(older), event_stamp_of(newer), sizeof(sqe_event_stamp)) != 0;
}

/* Returns a negative number if the older stream's row comes first, and 0 if both are at one row. */
static int order_of_streams(const sqe_row_stream *older, const sqe_row_stream *newer)
{
    if (!older->row || !newer->row)
        return older->row ? -1 : 1;
    for (size_t i = 0; i < older->key_count; i++) {
        int order = sqe_value_compare(older->key[i], newer->key[i]);
        if (order)
            return order;
    }
    return is_index_reused(older, newer) ? -1 : 0;
}

static sqecs_status compare_next_row(sqe_comparison *comparison)
{
    sqe_row_stream *older = &comparison->older;
    sqe_row_stream *newer = &comparison->newer;
    int order = order_of_streams(older, newer);
    SQE_TRY(
        compare_rows(comparison, order < 0 ? older : newer,
                     order > 0 ? row_in_place_of(comparison, older, newer) : current_row(older),
                     order < 0 ? row_in_place_of(comparison, newer, older) : current_row(newer)));
    if (order <= 0)
        sqe_row_stream_next(older);
    if (order >= 0)
        sqe_row_stream_next(newer);
    return SQECS_OK;
}

sqecs_status sqe_comparison_step(sqe_comparison *comparison, sqe_difference_fn visit, void *context,
                                 bool *has_more)
{
    size_t places = comparison->now->section_count + comparison->then->section_count;
    comparison->visit = visit;
    comparison->context = context;
    *has_more = true;
    for (int done = 0; *has_more && done < ROWS_PER_COMPARISON_STEP; done++) {
        if (comparison->older.row || comparison->newer.row)
            SQE_TRY(compare_next_row(comparison));
        else if (comparison->next_place < places)
            SQE_TRY(open_next_table(comparison));
        else
            *has_more = false;
    }
    return SQECS_OK;
}

int64_t sqe_comparison_rowid(const sqe_comparison *comparison)
{
    return ((int64_t)comparison->next_place << ROWID_BITS_PER_TABLE) + comparison->visited;
}

/* ---- Opening and closing ---- */

static sqecs_status open_compared_views(sqe_comparison *comparison, const char *from,
                                        const char *to, const char *table)
{
    sqecs_world *world = comparison->world;
    if (table && !(comparison->only_table = sqe_strdup(&world->memory, table)))
        return SQECS_NOMEM;
    SQE_TRY(sqe_checkpoint_open(world, from, &comparison->then));
    return to ? sqe_checkpoint_open(world, to, &comparison->now)
              : sqe_view_capture(world, &comparison->now);
}

sqecs_status sqe_comparison_open(sqecs_world *world, const char *from, const char *to,
                                 const char *table, sqe_comparison **comparison)
{
    sqe_comparison *made = sqe_alloc_zeroed(&world->memory, 1, sizeof *made);
    if (!made)
        return SQECS_NOMEM;
    made->world = world;
    sqecs_status status = open_compared_views(made, from, to, table);
    if (status == SQECS_OK)
        *comparison = made;
    else
        sqe_comparison_close(made);
    return status;
}

void sqe_comparison_close(sqe_comparison *comparison)
{
    if (!comparison)
        return;
    close_row_streams(comparison);
    sqe_view_release(comparison->then);
    sqe_view_release(comparison->now);
    sqe_free(&comparison->world->memory, comparison->only_table);
    sqe_free(&comparison->world->memory, comparison);
}
