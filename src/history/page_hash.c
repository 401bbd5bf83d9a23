/* A page's hash is the sum of that of its mask and those of its columns. A column's is a chain:
 * each value is mixed into the hash of those before it. The processor would wait for each step of
 * one chain, so several chains advance side by side. */
#include "history/page_hash.h"

#include "base/hash.h"
#include "store/value.h"

enum {
    CHAINS = 4,
    WORDS_PER_CHAIN = 4 * SQE_WORDS_PER_NUMBER * SQE_GROUP_SLOTS
};

/* One column that is being hashed. */
typedef struct column_chain {
    sqe_page *page; /* NULL if the chain is idle */
    const sqecs_field *field;
    bool is_steady; /* the column counts towards the page's steady hash */
    uint32_t next_slot;
    uint64_t hash;
    size_t mixed, count; /* of `words` */
    uint64_t words[WORDS_PER_CHAIN];
} column_chain;

/* Hands out the columns of the pages that have no hash yet. */
typedef struct column_queue {
    const sqe_version *version;
    size_t next_page;
    sqe_page *page;
    uint32_t fields_left;
    bool skips_steady; /* the page has kept its steady hash */
} column_queue;

static uint64_t hash_mask(const sqe_page *page)
{
    uint64_t hash = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        hash = sqe_hash_word(hash, sqe_mask_group(sqe_page_slots(page), g));
    return hash;
}

static bool is_steady(const sqe_page *page, size_t field_number)
{
    return !(sqe_page_updated_fields(page) & sqe_field_bit(field_number));
}

/* Moves on to the next page that has no hash, and starts its hashes. */
static bool start_next_page(column_queue *queue)
{
    do {
        if (queue->next_page == queue->version->page_count)
            return false;
        queue->page = queue->version->pages[queue->next_page++].page;
    } while (sqe_page_cached_hash(queue->page));
    queue->skips_steady = sqe_page_steady_hash(queue->page) != 0;
    if (!queue->skips_steady)
        sqe_page_cache_steady_hash(queue->page, hash_mask(queue->page));
    sqe_page_cache_hash(queue->page, sqe_page_steady_hash(queue->page));
    queue->fields_left = queue->version->table->layout->field_count;
    return true;
}

/* Returns false if no column is left. */
static bool start_next_column(column_queue *queue, column_chain *chain)
{
    do {
        while (queue->fields_left == 0)
            if (!start_next_page(queue))
                return false;
        chain->is_steady = is_steady(queue->page, --queue->fields_left);
    } while (chain->is_steady && queue->skips_steady);
    chain->page = queue->page;
    chain->field = &queue->version->table->layout->fields[queue->fields_left];
    chain->next_slot = 0;
    chain->hash = sqe_hash_name(0, chain->field->name);
    return true;
}

static void end_column(column_chain *chain)
{
    sqe_page *page = chain->page;
    sqe_page_cache_hash(page, sqe_page_cached_hash(page) + chain->hash);
    if (chain->is_steady)
        sqe_page_cache_steady_hash(page, sqe_page_steady_hash(page) + chain->hash);
    chain->page = NULL;
}

/* Lists the words of the column's next rows. Text and bytes have no such list, and are mixed in at
 * once. */
static void read_words(column_chain *chain, size_t row_size)
{
    const sqecs_field *field = chain->field;
    bool is_number = !sqe_type_is_blob(field->type) && field->type != SQECS_BYTES;
    SQE_EACH_SPAN (span, chain->page, chain->next_slot, row_size) {
        if (chain->count + (size_t)span.count * SQE_WORDS_PER_NUMBER > WORDS_PER_CHAIN)
            return;
        if (is_number)
            chain->count += sqe_numbers_as_words(field, span.rows, span.count, row_size,
                                                 chain->words + chain->count);
        for (uint32_t i = 0; !is_number && i < span.count; i++)
            chain->hash =
                sqe_value_hash(chain->hash, sqe_field_read(field, span.rows + i * row_size));
        chain->next_slot = sqe_span_end(span);
    }
}

/* Gives the chain more words to mix, of its own column or the next. Returns false if it is idle. */
static bool feed_chain(column_queue *queue, column_chain *chain)
{
    while (chain->mixed == chain->count) {
        if (!chain->page && !start_next_column(queue, chain))
            return false;
        chain->mixed = chain->count = 0;
        read_words(chain, queue->version->table->row_size);
        if (chain->count == 0)
            end_column(chain);
    }
    return true;
}

/* Mixes `count` words into each of the chains. A chain may be listed several times. */
static void advance_chains(column_chain *const *chains, size_t count)
{
    const uint64_t *words[CHAINS];
    uint64_t hashes[CHAINS];
    size_t ends[CHAINS];
    for (size_t c = 0; c < CHAINS; c++) {
        words[c] = chains[c]->words + chains[c]->mixed;
        hashes[c] = chains[c]->hash;
        ends[c] = chains[c]->mixed + count;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < CHAINS; c++)
            hashes[c] = sqe_hash_word(hashes[c], words[c][i]);
    for (size_t c = 0; c < CHAINS; c++) {
        chains[c]->hash = hashes[c];
        chains[c]->mixed = ends[c];
    }
}

static void cache_page_hashes(const sqe_version *version)
{
    column_queue queue = {.version = version};
    column_chain chains[CHAINS];
    for (size_t c = 0; c < CHAINS; c++) {
        chains[c].page = NULL;
        chains[c].mixed = chains[c].count = 0;
    }
    for (;;) {
        column_chain *busy[CHAINS];
        size_t busy_count = 0;
        size_t words = WORDS_PER_CHAIN;
        for (column_chain *chain = chains; chain < chains + CHAINS; chain++) {
            if (!feed_chain(&queue, chain))
                continue;
            busy[busy_count++] = chain;
            words = SQE_MIN(words, chain->count - chain->mixed);
        }
        if (busy_count == 0)
            return;
        while (busy_count < CHAINS)
            busy[busy_count++] = busy[0];
        advance_chains(busy, words);
    }
}

uint64_t sqe_pages_hash(const sqe_version *version, uint64_t name, uint32_t role)
{
    if (version->page_count == 0)
        return 0;
    cache_page_hashes(version);
    uint64_t sum = 0;
    for (size_t i = 0; i < version->page_count; i++) {
        const sqe_version_page *entry = &version->pages[i];
        uint64_t key = sqe_hash_word(name, (uint64_t)role << 32 | entry->number);
        if (sqe_page_count(entry->page))
            sum += sqe_hash_word(key, sqe_page_cached_hash(entry->page));
    }
    return sum;
}
