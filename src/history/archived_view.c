#include "history/archived_view.h"

#include "store/archive.h"

typedef struct archived_table {
    size_t position; /* in the view's list of versions */
    sqe_archive *archive;
} archived_table;

struct sqe_archived_view {
    sqecs_view *outline; /* shared for as long as the catalog stays the same */
    uint64_t stamp;
    size_t count;
    archived_table tables[]; /* in order of position */
};

static bool archive_tables(sqe_archived_view *archived, const sqecs_view *view,
                           const sqe_archived_view *base, const sqecs_view *base_view)
{
    size_t base_count = base ? base->count : 0;
    for (size_t position = 0, place = 0; position < sqe_view_version_count(view); position++) {
        const sqe_version *version = sqe_view_version_at(view, position);
        if (version->page_count == 0)
            continue;
        while (place < base_count && base->tables[place].position < position)
            place++;
        bool has_base = place < base_count && base->tables[place].position == position &&
                        sqe_view_version_at(base_view, position)->table == version->table;
        sqe_archive *archive =
            sqe_archive_create(version, has_base ? base->tables[place].archive : NULL,
                               has_base ? sqe_view_version_at(base_view, position) : NULL);
        if (!archive)
            return false;
        archived->tables[archived->count++] = (archived_table){position, archive};
    }
    return true;
}

sqe_archived_view *sqe_view_archive(const sqecs_view *view, const sqe_archived_view *base,
                                    const sqecs_view *base_view)
{
    size_t count = 0;
    for (size_t position = 0; position < sqe_view_version_count(view); position++)
        count += sqe_view_version_at(view, position)->page_count > 0;
    sqe_memory *memory = &view->world->memory;
    sqe_archived_view *archived =
        sqe_alloc(memory, sizeof *archived + count * sizeof(archived_table));
    if (!archived)
        return NULL;
    bool same_catalog = base && base->outline->catalog_version == view->catalog_version;
    *archived = (sqe_archived_view){
        same_catalog ? sqe_view_hold(base->outline) : sqe_view_outline(view), view->stamp, 0};
    if (!archived->outline)
        sqe_free(memory, archived);
    else if (!archive_tables(archived, view, base, base_view))
        sqe_archived_view_free(archived);
    else
        return archived;
    return NULL;
}

sqecs_status sqe_archived_view_restore(const sqe_archived_view *archived, sqecs_view **view)
{
    sqecs_view *restored = sqe_view_outline(archived->outline);
    if (!restored)
        return SQECS_NOMEM;
    restored->stamp = archived->stamp;
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < archived->count; i++)
        status = sqe_archive_restore(archived->tables[i].archive, archived->stamp,
                                     sqe_view_version_at(restored, archived->tables[i].position));
    if (status == SQECS_OK)
        *view = restored;
    else
        sqe_view_release(restored);
    return status;
}

void sqe_archived_view_free(sqe_archived_view *archived)
{
    if (!archived)
        return;
    sqe_memory *memory = &archived->outline->world->memory;
    for (size_t i = 0; i < archived->count; i++)
        sqe_archive_release(archived->tables[i].archive);
    sqe_view_release(archived->outline);
    sqe_free(memory, archived);
}
