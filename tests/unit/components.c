/* Defining tables, and reading and writing single rows. */
#include "fixture.h"

FIXTURE_SUITE(components);

static sqecs_status define_with(size_t size, size_t count, const sqecs_field *fields)
{
    sqecs_component_desc desc = {
        .name = "odd", .size = size, .fields = fields, .field_count = count};
    return sqecs_component_define(fx.world, &desc, NULL);
}

Test(components, a_bad_definition_names_its_fault)
{
    static const struct {
        sqecs_field second;
        const char *words;
    } faults[] = {
        {{"A", SQECS_INT32, 4, 0, 0}, "declared twice"},
        {{"b", SQECS_INT16, 2, 0, 0}, "overlap"},
        {{"b", SQECS_INT32, 8, 0, 0}, "outside"},
        {{"b", SQECS_INT16, 5, 0, 0}, "misaligned"},
        {{"b", SQECS_INT16, 4, 4, 0}, "has 4 bytes"},
        {{"b", SQECS_BYTES, 4, 0, 0}, "size above 0"},
        {{"b", (sqecs_type)0, 4, 0, 0}, "unknown type"},
        {{"b", SQECS_INT32, 4, 0, 64}, "unknown flag"},
        {{"b", SQECS_INT32, 4, 0, SQECS_CASCADE}, "no ENTITY"},
        {{"Entity", SQECS_INT32, 4, 0, 0}, "name of the key"},
        {{NULL, SQECS_INT32, 4, 0, 0}, "needs a name"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sqecs_field fields[] = {{"a", SQECS_INT32, 0, 0, 0}, faults[i].second};
        REFUSED(define_with(8, 2, fields), SQECS_INVALID, faults[i].words);
    }
    REFUSED(define_with(SQECS_MAX_ROW_SIZE + 1, 0, NULL), SQECS_LIMIT, "at most");
    REFUSED(define_with(8, 1, NULL), SQECS_INVALID, "fields is NULL");
    REFUSED(sqecs_component_define(fx.world, NULL, NULL), SQECS_INVALID, "needs a name");
    REFUSED(sqecs_component_define(fx.world, &(sqecs_component_desc){.name = "ECS_x"}, NULL),
            SQECS_INVALID, "reserved");
    cr_assert_eq(sqecs_component_find(fx.world, "odd"), 0);
}

Test(components, a_second_definition_binds_or_is_refused)
{
    sqecs_component_desc desc = {0};
    sqecs_component bound = 0;
    MUST(sqecs_component_describe(fx.world, fx.position, &desc));
    desc.name = "POSITION";
    MUST(sqecs_component_define(fx.world, &desc, &bound));
    cr_assert_eq(bound, fx.position);
    sqecs_field fields[] = {desc.fields[0], desc.fields[1], desc.fields[2]};
    fields[2].type = SQECS_INT32;
    desc.fields = fields;
    REFUSED(sqecs_component_define(fx.world, &desc, &bound), SQECS_INVALID, "field z is FLOAT32");
    desc.field_count = 2;
    REFUSED(sqecs_component_define(fx.world, &desc, &bound), SQECS_INVALID, "lacks field z");
    desc.kind = SQECS_KIND_EVENT;
    REFUSED(sqecs_component_define(fx.world, &desc, &bound), SQECS_INVALID, "kind");
}

Test(components, an_older_descriptor_is_read_and_filled_only_as_far_as_it_goes)
{
    sqecs_component_desc old = {
        .struct_size = offsetof(sqecs_component_desc, size), .name = "short", .size = 99};
    sqecs_component tag = 0;
    MUST(sqecs_component_define(fx.world, &old, &tag));
    MUST(sqecs_component_describe(fx.world, fx.position, &old));
    cr_assert_str_eq(old.name, "position");
    cr_assert_eq(old.size, 99);
    old.struct_size = sizeof old;
    MUST(sqecs_component_describe(fx.world, tag, &old));
    cr_assert_eq(old.size, 0);
}

Test(components, a_stale_or_foreign_handle_is_refused)
{
    sqecs_entity entity = spawn_plain();
    sqecs_world *other = NULL;
    sqecs_component foreign = 0;
    MUST(sqecs_world_create(NULL, &other));
    MUST(sqecs_component_define(other, &(sqecs_component_desc){.name = "position"}, &foreign));
    REFUSED(sqecs_add(fx.world, entity, foreign, NULL), SQECS_INVALID, "another world");
    label_row row = {0};
    MUST(sqecs_blob_create(other, "theirs", 6, &row.text));
    REFUSED(sqecs_add(fx.world, entity, fx.label, &row), SQECS_INVALID, "another world");
    sqecs_blob_release(row.text);
    sqecs_world_destroy(other);

    MUST(sqecs_component_drop(fx.world, fx.frozen));
    MUST(sqecs_component_define(fx.world, &(sqecs_component_desc){.name = "frozen"}, NULL));
    REFUSED(sqecs_add(fx.world, entity, fx.frozen, NULL), SQECS_INVALID, "dropped");
    REFUSED(sqecs_add(fx.world, entity, 0, NULL), SQECS_INVALID, "is 0");
    cr_assert_null(sqecs_get(fx.world, entity, fx.frozen));
    cr_assert_null(sqecs_get_mut(fx.world, entity, fx.frozen));
}

Test(components, definitions_obey_transactions)
{
    sqecs_entity entity = spawn_plain();
    MUST(sqecs_add(fx.world, entity, fx.health, NULL));
    REFUSED(sqecs_component_drop(fx.world, fx.position), SQECS_BUSY, "used by mover");
    REFUSED(sqecs_component_rename(fx.world, fx.health, "Label"), SQECS_CONSTRAINT, "already");
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_component_rename(fx.world, fx.label, "caption"));
    MUST(sqecs_component_drop(fx.world, fx.health));
    MUST(sqecs_component_drop(fx.world, fx.mover));
    sqecs_component fresh =
        define_scalar((sqecs_component_desc){.name = "health"}, "hp", SQECS_INT8, 0);
    MUST(sqecs_add(fx.world, entity, fresh, NULL));
    MUST(sqecs_destroy(fx.world, entity));
    MUST(sqecs_rollback(fx.world));
    cr_assert_eq(sqecs_component_find(fx.world, "label"), fx.label);
    cr_assert_eq(integer_of(entity, fx.health), 100);
    cr_assert_null(sqecs_get(fx.world, entity, fresh));
    REFUSED(sqecs_commit(fx.world), SQECS_INVALID, "no transaction");

    size_t count = 0;
    for (sqecs_component c = 0; (c = sqecs_component_next(fx.world, c));)
        count++;
    cr_assert_eq(count, 10);
}

Test(components, rows_are_added_replaced_and_removed)
{
    sqecs_entity entity = spawn_placed(1);
    REFUSED(sqecs_add(fx.world, entity, fx.position, NULL), SQECS_CONSTRAINT, "already");
    MUST(sqecs_set(fx.world, entity, fx.position, &(vec3){2, 0, 0}));
    ((vec3 *)sqecs_get_mut(fx.world, entity, fx.position))->x += 1;
    cr_assert_eq(x_of(entity), 3);
    MUST(sqecs_remove(fx.world, entity, fx.position));
    MUST(sqecs_remove(fx.world, entity, fx.position));
    cr_assert_null(sqecs_get_mut(fx.world, entity, fx.position));
    cr_assert_str_eq(sqecs_message(fx.world), "entity 1 has no position");
    MUST(sqecs_add(fx.world, entity, fx.frozen, NULL));
    cr_assert_not_null(sqecs_get(fx.world, entity, fx.frozen));
    REFUSED(sqecs_add(fx.world, entity, fx.hit, NULL), SQECS_INVALID, "event");
}

Test(components, a_singleton_has_one_row_at_entity_zero)
{
    cr_assert_eq(integer_of(0, fx.score), 0);
    MUST(sqecs_set(fx.world, 0, fx.score, &(int64_t){5}));
    ++*(int64_t *)sqecs_get_mut(fx.world, 0, fx.score);
    cr_assert_eq(integer_of(0, fx.score), 6);
    REFUSED(sqecs_set(fx.world, spawn_plain(), fx.score, NULL), SQECS_INVALID, "entity 0");
    REFUSED(sqecs_remove(fx.world, 0, fx.score), SQECS_INVALID, "singleton");
}

Test(components, text_belongs_to_the_world_and_survives_a_rollback)
{
    sqecs_entity entity = spawn_plain();
    label_row row = {0};
    MUST(sqecs_blob_create(fx.world, "a\0b", 3, &row.text));
    MUST(sqecs_add(fx.world, entity, fx.label, &row));
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_set_bytes(fx.world, entity, fx.label, "TEXT", NULL, 0));
    cr_assert_null(((const label_row *)sqecs_get(fx.world, entity, fx.label))->text);
    MUST(sqecs_set_bytes(fx.world, entity, fx.label, "text", "other", 5));
    MUST(sqecs_rollback(fx.world));
    id_list list = {0};
    MUST(sqecs_each_equal(fx.world, fx.label, "text", &row.text, list_entity, &list));
    EXPECT_IDS(&list, entity);
    sqecs_blob_release(row.text);
    row = *(const label_row *)sqecs_get(fx.world, entity, fx.label);
    cr_assert_eq(sqecs_blob_size(row.text), 3);
    cr_assert_eq(memcmp(sqecs_blob_data(row.text), "a\0b", 4), 0);
    REFUSED(sqecs_set_bytes(fx.world, entity, fx.position, "x", "", 0), SQECS_INVALID, "no TEXT");
    REFUSED(sqecs_each_equal(fx.world, fx.position, "x", &row, list_entity, &list), SQECS_INVALID,
            "no INDEXED");
}

Test(components, settings_are_checked)
{
    REFUSED(sqecs_config_set(fx.world, SQECS_THREADS, 0), SQECS_INVALID, "threads must be from 1");
    REFUSED(sqecs_config_set(fx.world, SQECS_TRUST, 2), SQECS_INVALID, "trust");
    REFUSED(sqecs_config_set(fx.world, (sqecs_setting)99, 0), SQECS_INVALID, "unknown");
    static const int64_t values[] = {-5, 3, 1 << 30, 0, 0, 1};
    for (sqecs_setting setting = SQECS_SEED; setting <= SQECS_TRUST; setting++) {
        cr_assert_neq(sqecs_config_get(fx.world, setting), values[setting]);
        MUST(sqecs_config_set(fx.world, setting, values[setting]));
        cr_assert_eq(sqecs_config_get(fx.world, setting), values[setting]);
    }
}

Test(components, rows_of_every_small_size_arrive_whole_in_any_order)
{
    static sqecs_entity crowd[2100];
    size_t wrong = 0;
    for (size_t size = 1; size <= 20; size++) {
        sqecs_component table = 0;
        MUST(sqecs_component_define(fx.world, &(sqecs_component_desc){.name = "raw", .size = size},
                                    &table));
        unsigned char bytes[256 + 20];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (unsigned char)(i * 7);
        for (size_t i = 0; i < 2100; i++) {
            wrong += sqecs_spawn(fx.world, &crowd[i]) != SQECS_OK;
            wrong += sqecs_add(fx.world, crowd[i], table, bytes + i % 256) != SQECS_OK;
        }
        wrong += sqecs_add(fx.world, crowd[2099] + 1, table, bytes) != SQECS_CONSTRAINT;
        wrong += sqecs_add(fx.world, crowd[2099], table, bytes) != SQECS_CONSTRAINT;
        for (size_t i = 0; i < 2100; i += 97) {
            wrong += sqecs_remove(fx.world, crowd[i], table) != SQECS_OK;
            wrong += sqecs_get(fx.world, crowd[i], table) != NULL;
            wrong += sqecs_add(fx.world, crowd[i], table, bytes + i % 256) != SQECS_OK;
        }
        for (size_t i = 0; i < 2100; i++)
            wrong += memcmp(sqecs_get(fx.world, crowd[i], table), bytes + i % 256, size) != 0;
        MUST(sqecs_check(fx.world));
        MUST(sqecs_component_drop(fx.world, table));
    }
    cr_assert_eq(wrong, 0);
}

Test(components, the_newest_entity_takes_no_row_once_it_is_gone)
{
    spawn_placed(1);
    sqecs_entity newest = spawn_plain();
    MUST(sqecs_destroy(fx.world, newest));
    REFUSED(sqecs_add(fx.world, newest, fx.position, &(vec3){0}), SQECS_CONSTRAINT, "not alive");
    MUST(sqecs_begin(fx.world));
    spawn_placed(2);
    newest = spawn_plain();
    MUST(sqecs_rollback(fx.world));
    MUST(sqecs_set(fx.world, 1, fx.position, &(vec3){3, 0, 0}));
    REFUSED(sqecs_add(fx.world, newest, fx.position, &(vec3){0}), SQECS_CONSTRAINT, "not alive");
}

Test(components, binding_refuses_a_flag_that_the_table_lacks)
{
    sqecs_component_desc desc = {0};
    MUST(sqecs_component_describe(fx.world, fx.health, &desc));
    desc.tracked = false;
    MUST(sqecs_component_define(fx.world, &desc, NULL));
    desc.transient = true;
    REFUSED(sqecs_component_define(fx.world, &desc, NULL), SQECS_INVALID, "not transient");
    MUST(sqecs_component_describe(fx.world, fx.target, &desc));
    sqecs_field field = *desc.fields;
    desc.fields = &field;
    field.flags = SQECS_CASCADE;
    REFUSED(sqecs_component_define(fx.world, &desc, NULL), SQECS_INVALID, "not ON DELETE CASCADE");
    desc.tracked = true;
    REFUSED(sqecs_component_define(fx.world, &desc, NULL), SQECS_INVALID, "not tracked");
}

Test(components, a_template_lists_its_parts)
{
    sqecs_template_part part = {0};
    MUST(sqecs_template_part_at(fx.world, fx.mover, 1, &part));
    cr_assert_eq(part.component, fx.velocity);
    cr_assert_eq(((const vec3 *)part.values)->z, 3);
    REFUSED(sqecs_template_part_at(fx.world, fx.mover, 2, &part), SQECS_NOT_FOUND, "2 parts");
    REFUSED(sqecs_template_part_at(fx.world, fx.health, 0, &part), SQECS_INVALID, "template");
}

Test(components, clearing_a_queue_obeys_transactions)
{
    MUST(sqecs_emit(fx.world, fx.hit, NULL));
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_clear_events(fx.world, fx.hit));
    cr_assert_eq(sqecs_component_rows(fx.world, fx.hit), 0);
    MUST(sqecs_check(fx.world));
    MUST(sqecs_rollback(fx.world));
    cr_assert_eq(sqecs_component_rows(fx.world, fx.hit), 1);
}

Test(components, defaults_and_template_values_are_aligned_as_the_struct_is)
{
    static const sqecs_field field = {.name = "x", .type = SQECS_FLOAT32};
    for (size_t alignment = 4; alignment <= SQECS_MAX_ALIGNMENT; alignment *= 2) {
        _Alignas(SQECS_MAX_ALIGNMENT) float row[SQECS_MAX_ALIGNMENT / sizeof(float)] = {7};
        sqecs_component_desc desc = {.name = "wide",
                                     .size = alignment,
                                     .alignment = alignment,
                                     .fields = &field,
                                     .field_count = 1,
                                     .defaults = row};
        sqecs_template_part part = {0};
        sqecs_component wide = 0;
        sqecs_component kind = 0;
        MUST(sqecs_component_define(fx.world, &desc, &wide));
        part.component = wide;
        MUST(sqecs_template_define(
            fx.world, &(sqecs_template_desc){.name = "kind", .parts = &part, .part_count = 1},
            &kind));
        MUST(sqecs_component_describe(fx.world, wide, &desc));
        MUST(sqecs_template_part_at(fx.world, kind, 0, &part));
        cr_assert((uintptr_t)desc.defaults % alignment == 0 &&
                  (uintptr_t)part.values % alignment == 0);
        cr_assert(*(const float *)desc.defaults == 7 && *(const float *)part.values == 7);
        MUST(sqecs_component_drop(fx.world, kind));
        MUST(sqecs_component_drop(fx.world, wide));
    }
}
