/* A relation's hash is made of its rows' hashes, in such a way that the division into pages doesn't
 * show, and yet each page can cache its share.
 *
 * With a key, the rows decide their own order, so their hashes are summed. Without one, they are
 * the digits of a number in base HASH_BASE, modulo the prime 2^61 - 1. */
#include "history/relation_hash.h"

#include "base/hash.h"

#define HASH_PRIME ((UINT64_C(1) << 61) - 1)
#define HASH_BASE UINT64_C(0x0f1bbcdcbfa53e0b)

/* Both factors must be below 2^61. They are split at bit 31, and 2^61 is 1 modulo the prime. */
static uint64_t multiply_modulo(uint64_t a, uint64_t b)
{
    uint64_t low = sqe_bits_below(31);
    uint64_t middle = (a >> 31) * (b & low) + (a & low) * (b >> 31);
    return (2 * (a >> 31) * (b >> 31) + (middle >> 30) + ((middle & sqe_bits_below(30)) << 31) +
            (a & low) * (b & low)) %
           HASH_PRIME;
}

/* Returns `number` moved up by `places` digits. */
static uint64_t shift_digits(uint64_t number, uint32_t places)
{
    for (uint64_t power = HASH_BASE; places; places /= 2, power = multiply_modulo(power, power))
        if (places % 2)
            number = multiply_modulo(number, power);
    return number;
}

/* Appends `part`, which stands for `count` rows. */
static uint64_t extend_row_hash(const sqe_component *relation, uint64_t hash, uint64_t part,
                                uint32_t count)
{
    return relation->key ? hash + part
                         : (shift_digits(hash, count) + part % HASH_PRIME) % HASH_PRIME;
}

/* The fields' hashes are summed, so that their order doesn't matter. */
static uint64_t hash_relation_page(const sqe_component *relation, sqe_page *page)
{
    if (sqe_page_cached_hash(page))
        return sqe_page_cached_hash(page);
    const sqe_layout *layout = &relation->layout;
    uint64_t hash = 0;
    SQE_EACH_SPAN (span, page, 0, layout->size) {
        uint64_t sums[SQE_GROUP_SLOTS] = {0};
        for (uint32_t f = 0; f < layout->field_count; f++) {
            const sqecs_field *field = &layout->fields[f];
            uint64_t name = sqe_hash_name(0, field->name);
            for (size_t i = 0; i < span.count; i++)
                sums[i] +=
                    sqe_value_hash(name, sqe_field_read(field, span.rows + i * layout->size));
        }
        for (size_t i = 0; i < span.count; i++)
            hash = extend_row_hash(relation, hash, sqe_hash_word(0, sums[i]), 1);
    }
    sqe_page_cache_hash(page, hash);
    return hash;
}

uint64_t sqe_relation_hash(const sqe_component *relation, const sqe_version *rows)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < rows->page_count; i++) {
        sqe_page *page = rows->pages[i].page;
        hash = extend_row_hash(relation, hash, hash_relation_page(relation, page),
                               sqe_page_count(page));
    }
    return hash;
}
