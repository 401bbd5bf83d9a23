#include "store/archive.h"

#include "store/revision.h"

typedef struct archived_page {
    uint32_t number;
    sqe_revision *revision;
} archived_page;

struct sqe_archive {
    sqe_table *table;
    size_t references;
    size_t page_count;
    archived_page pages[];
};

static bool have_same_pages(const sqe_version *a, const sqe_version *b)
{
    bool same = a->page_count == b->page_count;
    for (size_t i = 0; same && i < a->page_count; i++)
        same = a->pages[i].page == b->pages[i].page && a->pages[i].number == b->pages[i].number;
    return same;
}

sqe_archive *sqe_archive_create(const sqe_version *version, sqe_archive *base,
                                const sqe_version *base_version)
{
    if (base && have_same_pages(version, base_version)) {
        base->references++;
        return base;
    }
    sqe_table *table = version->table;
    sqe_archive *archive = sqe_alloc(table->store->memory,
                                     sizeof *archive + version->page_count * sizeof(archived_page));
    if (!archive)
        return NULL;
    *archive = (sqe_archive){table, 1, 0};
    size_t base_count = base ? base->page_count : 0;
    for (size_t place = 0; archive->page_count < version->page_count; archive->page_count++) {
        const sqe_version_page *entry = &version->pages[archive->page_count];
        while (place < base_count && base->pages[place].number < entry->number)
            place++;
        bool has_base = place < base_count && base->pages[place].number == entry->number;
        sqe_revision *revision = sqe_revision_create(
            &table->pool, entry->page, has_base ? base->pages[place].revision : NULL,
            has_base ? base_version->pages[place].page : NULL);
        if (!revision) {
            sqe_archive_release(archive);
            return NULL;
        }
        archive->pages[archive->page_count] = (archived_page){entry->number, revision};
    }
    return archive;
}

/* A page that was not written since is taken from the table, so that the two are seen to be the
 * same without comparing rows. */
sqecs_status sqe_archive_restore(const sqe_archive *archive, uint64_t stamp, sqe_version *version)
{
    sqe_table *table = archive->table;
    version->pages = sqe_alloc(table->store->memory, archive->page_count * sizeof *version->pages);
    if (!version->pages)
        return SQECS_NOMEM;
    for (size_t i = 0; i < archive->page_count; i++) {
        const sqe_entry *entry = sqe_table_entry(table, archive->pages[i].number);
        sqe_page *page = entry && entry->stamp < stamp ? entry->page : NULL;
        if (page)
            sqe_page_hold(page);
        else if (!(page = sqe_revision_restore(&table->pool, archive->pages[i].revision)))
            return SQECS_NOMEM;
        version->pages[version->page_count++] = (sqe_version_page){archive->pages[i].number, page};
    }
    return SQECS_OK;
}

void sqe_archive_release(sqe_archive *archive)
{
    if (!archive || --archive->references > 0)
        return;
    for (size_t i = 0; i < archive->page_count; i++)
        sqe_revision_release(&archive->table->pool, archive->pages[i].revision);
    sqe_free(archive->table->store->memory, archive);
}
