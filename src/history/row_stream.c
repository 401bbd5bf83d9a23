#include "history/row_stream.h"

#include "world/grid.h"

static const sqe_version *rows_of_section(const sqe_view_section *section)
{
    return &section->tables[SQE_ROLE_ROWS];
}

static bool versions_share_page(const sqe_version *a, const sqe_version *b, uint32_t number)
{
    return sqe_version_page_at(a, number) == sqe_version_page_at(b, number);
}

static bool sections_share_page(const sqe_view_section *a, const sqe_view_section *b,
                                uint32_t number)
{
    return versions_share_page(rows_of_section(a), rows_of_section(b), number) &&
           versions_share_page(&a->tables[SQE_ROLE_STAMPS], &b->tables[SQE_ROLE_STAMPS], number);
}

static bool views_share_entities(const sqecs_view *a, const sqecs_view *b, uint32_t number)
{
    return versions_share_page(sqe_view_generations(a), sqe_view_generations(b), number) &&
           sections_share_page(a->names, b->names, number) &&
           sections_share_page(a->parents, b->parents, number) &&
           sections_share_page(a->disabled, b->disabled, number);
}

/* In a relation without a key, a removal moves the rows of all later pages. */
static bool can_skip_page(const sqe_row_stream *stream, uint32_t number)
{
    const sqe_row_stream *other = stream->other;
    const sqe_component *table = stream->table;
    if (!other->section || (sqe_is_relation(table) && !table->key) ||
        !sections_share_page(stream->section, other->section, number))
        return false;
    return table || views_share_entities(stream->view, other->view, number);
}

static bool walk_unshared_rows(sqe_row_stream *stream)
{
    sqe_row_walk *walk = &stream->walk;
    for (size_t page = walk->next_slot ? walk->page : SIZE_MAX; sqe_walk_next(walk);) {
        if (walk->page == page || !can_skip_page(stream, sqe_page_of(walk->index)))
            return true;
        walk->page++;
        walk->next_slot = 0;
    }
    return false;
}

static void read_stream_key(sqe_row_stream *stream, const sqe_component *table)
{
    stream->key_count = 1;
    if (table && table->key) {
        stream->key_count = table->key->count;
        sqe_primary_key_read(table->key, stream->row, stream->key);
    } else if (table && table->grid) {
        sqe_coordinates cell = sqe_cell_coordinates(table->grid, stream->index);
        stream->key_count = table->grid->dimensions;
        for (size_t i = 0; i < stream->key_count; i++)
            stream->key[i] = sqe_integer(cell.along[stream->key_count - 1 - i]);
    } else {
        stream->key[0] =
            sqe_integer(sqe_is_relation(table) ? (int64_t)stream->position : stream->index);
    }
}

static const void *read_entity_row(sqe_row_stream *stream)
{
    const sqecs_view *view = stream->view;
    stream->entity_row =
        sqe_entity_row_of(sqe_version_row(rows_of_section(view->names), stream->index),
                          sqe_version_row(rows_of_section(view->parents), stream->index),
                          sqe_version_row(rows_of_section(view->disabled), stream->index));
    return &stream->entity_row;
}

void sqe_row_stream_next(sqe_row_stream *stream)
{
    const sqe_component *table = stream->table;
    stream->row = NULL;
    if (stream->position < stream->sorted.count) {
        stream->row = stream->sorted.items[stream->position].row;
    } else if (walk_unshared_rows(stream)) {
        stream->index = stream->walk.index;
        stream->row = table ? stream->walk.row : read_entity_row(stream);
    }
    if (stream->row)
        read_stream_key(stream, table);
    stream->position++;
}

sqecs_status sqe_row_stream_open(sqe_row_stream *stream)
{
    if (!stream->section)
        return SQECS_OK;
    const sqe_component *table = stream->table = stream->section->component;
    stream->layout = table ? &table->layout : &sqe_entity_row_layout;
    stream->walk.version = rows_of_section(stream->section);
    while (table && table->key && walk_unshared_rows(stream))
        if (!SQE_PUSH(&stream->view->world->memory, &stream->sorted,
                      ((sqe_sorted_row){table->key, stream->walk.row, stream->walk.index})))
            return SQECS_NOMEM;
    if (stream->sorted.count)
        sqe_rows_sort(stream->sorted.items, stream->sorted.count);
    sqe_row_stream_next(stream);
    return SQECS_OK;
}

void sqe_row_stream_close(sqe_row_stream *stream)
{
    if (stream->view)
        sqe_free(&stream->view->world->memory, stream->sorted.items);
    *stream = (sqe_row_stream){0};
}
