/* The hashes of pages, against their definition: one value after another. */
#include "fixture.h"

#include "base/hash.h"
#include "history/page_hash.h"
#include "world/catalog.h"

#include <math.h>

FIXTURE_SUITE(page_hash);

typedef struct sample {
    int64_t wide;
    double real;
    sqecs_entity id;
    const sqecs_blob *text;
    int32_t narrow;
    uint32_t natural;
    float single;
    int16_t brief;
    bool flag;
    unsigned char bytes[3];
} sample;

static uint64_t hash_by_definition(const sqe_table *table)
{
    uint64_t sum = 0;
    SQE_EACH_PAGE (number, table) {
        const sqe_page *page = sqe_table_page(table, number);
        uint64_t hash = 0;
        for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
            hash = sqe_hash_word(hash, sqe_mask_group(sqe_page_slots(page), g));
        for (uint32_t f = 0; f < table->layout->field_count; f++) {
            const sqecs_field *field = &table->layout->fields[f];
            uint64_t column = sqe_hash_name(0, field->name);
            SQE_EACH_SLOT (slot, sqe_page_slots(page))
                column = sqe_value_hash(
                    column, sqe_field_read(field, sqe_page_row(page, slot, table->row_size)));
            hash += column;
        }
        sum += sqe_hash_word(sqe_hash_word(7, number), hash);
    }
    return sum;
}

static sample random_sample(uint64_t *state, sqecs_entity entity)
{
    static const double reals[] = {0,    -0.0,     1,         -1,  0.5,    -2.25,   1e-30, 0x1p53,
                                   1e30, INFINITY, -INFINITY, NAN, 0x1p63, -0x1p63, 0x1p62};
    return (sample){.wide = (int64_t)sqe_hash_word(0, ++*state),
                    .real = reals[random_below(state, SQE_COUNT_OF(reals))],
                    .id = random_below(state, 2) ? entity : 0,
                    .narrow = (int32_t)random_below(state, 9) - 4,
                    .natural = UINT32_MAX - random_below(state, 9),
                    .single = (float)reals[random_below(state, SQE_COUNT_OF(reals))],
                    .brief = (int16_t)((int)random_below(state, 9) - 4),
                    .flag = random_below(state, 2),
                    .bytes = {(unsigned char)random_below(state, 256)}};
}

Test(page_hash, agrees_for_every_type_and_pages_of_every_size)
{
    static const sqecs_field fields[] = {
        SQECS_FIELD(sample, wide, SQECS_INT64),     SQECS_FIELD(sample, real, SQECS_FLOAT64),
        SQECS_FIELD(sample, id, SQECS_ENTITY),      SQECS_FIELD(sample, text, SQECS_TEXT),
        SQECS_FIELD(sample, narrow, SQECS_INT32),   SQECS_FIELD(sample, natural, SQECS_UINT32),
        SQECS_FIELD(sample, single, SQECS_FLOAT32), SQECS_FIELD(sample, brief, SQECS_INT16),
        SQECS_FIELD(sample, flag, SQECS_BOOL),      SQECS_FIELD(sample, bytes, SQECS_BYTES)};
    sqecs_component_desc desc = {.name = "sample",
                                 .size = sizeof(sample),
                                 .fields = fields,
                                 .field_count = SQE_COUNT_OF(fields)};
    sqecs_component samples = 0;
    MUST(sqecs_component_define(fx.world, &desc, &samples));
    MUST(sqecs_spawn_many(fx.world, 0, 7000, NULL));
    sqe_table *table = &sqe_catalog_resolve(fx.world, samples)->rows;
    uint64_t state = 0;
    for (uint32_t changes = 1; changes < 30000; changes *= 5) {
        for (uint32_t i = 0; i < changes; i++) {
            sqecs_entity entity = 1 + random_below(&state, 1 + random_below(&state, 7000));
            sample row = random_sample(&state, entity);
            MUST(sqecs_set(fx.world, entity, samples, &row));
            MUST(sqecs_set_bytes(fx.world, entity, samples, "text", i % 3 ? "some long text" : NULL,
                                 i % 15));
        }
        sqe_version version;
        MUST(sqe_version_capture(&version, table));
        cr_assert_eq(sqe_pages_hash(&version, 7, 0), hash_by_definition(table));
        sqe_version_release(&version);
    }
}
