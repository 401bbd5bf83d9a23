/* The public calls on relations. */
#include "api/freestanding.h"
#include "world/defer.h"
#include "world/host.h"
#include "world/index.h"
#include "world/primary_key.h"
#include "world/relation.h"

sqecs_status sqecs_relation_define(sqecs_world *world, const sqecs_relation_desc *desc,
                                   sqecs_component *relation)
{
    sqecs_relation_desc given;
    SQE_READ_DESCRIPTOR(sqecs_relation_desc, transient, &given, desc);
    SQE_TRY(sqe_world_join(world));
    sqe_key_names key = {0};
    for (; key.count < SQECS_MAX_KEY_FIELDS && given.key[key.count]; key.count++)
        key.names[key.count] = given.key[key.count];
    sqe_component *made = NULL;
    SQE_TRY(sqe_relation_create(world, &SQE_ROWS_DESC(given, SQECS_KIND_RELATION), &key, &made));
    return sqe_publish_or_bind(world, made, relation);
}

sqecs_status sqecs_relation_describe(sqecs_world *world, sqecs_component relation,
                                     sqecs_relation_desc *desc)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_require_readable(world, relation, SQECS_KIND_RELATION, &table));
    if (!desc)
        return SQE_REFUSE(world, SQECS_INVALID, "the descriptor to fill is NULL");
    sqecs_relation_desc filled = {SQE_DESCRIBE_ROWS(table)};
    for (uint32_t i = 0; table->key && i < table->key->count; i++)
        filled.key[i] = table->key->fields[i]->name;
    SQE_WRITE_DESCRIPTOR(sqecs_relation_desc, transient, desc, &filled);
    return SQECS_OK;
}

/* ---- Writing ---- */

/* A row that is deferred is checked now too, so that the caller hears of what is wrong with it. */
static sqecs_status request_row(sqecs_world *world, sqe_component *relation, sqe_command_kind kind,
                                const void *row)
{
    if (!row)
        row = relation->layout.defaults;
    if (world->deferring)
        SQE_TRY(sqe_relation_check_row(world, relation, row));
    return sqe_apply_or_defer(world, (sqe_command){.kind = kind, .component = relation}, row);
}

sqecs_status sqecs_relation_insert(sqecs_world *world, sqecs_component relation, const void *row)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_require_writable(world, relation, SQECS_KIND_RELATION, &table));
    return request_row(world, table, SQE_COMMAND_INSERT_ROW, row);
}

sqecs_status sqecs_relation_set(sqecs_world *world, sqecs_component relation, const void *row)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_require_writable(world, relation, SQECS_KIND_RELATION, &table));
    return request_row(world, table, SQE_COMMAND_REPLACE_ROW, row);
}

sqecs_status sqecs_relation_append(sqecs_world *world, sqecs_component relation, const void *row,
                                   int64_t *key)
{
    sqe_component *table = NULL;
    int64_t number = 0;
    SQE_TRY(sqe_require_writable(world, relation, SQECS_KIND_RELATION, &table));
    if (!sqe_primary_key_is_automatic(table->key))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the key of %s is not one integer: use sqecs_relation_insert",
                          table->name);
    SQE_TRY(world->deferring ? request_row(world, table, SQE_COMMAND_NUMBER_ROW, row)
                             : sqe_relation_insert_numbered(
                                   world, table, row ? row : table->layout.defaults, &number));
    if (key)
        *key = number;
    return SQECS_OK;
}

static sqecs_status require_key_given(sqecs_world *world, const void *key)
{
    return key ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "the pointer to the key is NULL");
}

/* The queue keeps a whole row, but only the key's fields of `key` may be read. */
sqecs_status sqecs_relation_remove(sqecs_world *world, sqecs_component relation, const void *key)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_require_writable(world, relation, SQECS_KIND_RELATION, &table));
    SQE_TRY(require_key_given(world, key));
    sqe_command command = {.kind = SQE_COMMAND_REMOVE_ROW, .component = table};
    if (!world->deferring || !table->key)
        return sqe_apply_or_defer(world, command, key);
    void *row = sqe_row_duplicate(&world->memory, &table->layout, NULL);
    if (!row)
        return SQECS_NOMEM;
    for (uint32_t i = 0; i < table->key->count; i++)
        sqe_field_copy(table->key->fields[i], row, key);
    sqecs_status status = sqe_defer(world, command, row);
    sqe_row_free(&world->memory, &table->layout, row);
    return status;
}

/* ---- Reading. A query has brought the indexes up to date before a guest reads them. ---- */

static sqecs_status find_by_key(sqecs_world *world, sqecs_component handle, const void *key,
                                const void **row)
{
    sqe_component *relation = NULL;
    uint64_t index = 0;
    SQE_TRY(sqe_require_readable(world, handle, SQECS_KIND_RELATION, &relation));
    SQE_TRY(require_key_given(world, key));
    if (!relation->key)
        return SQE_REFUSE(world, SQECS_INVALID, "%s has no key", relation->name);
    SQE_TRY(sqe_relation_find(world, relation, key, &index));
    *row = index == SQE_NO_INDEX ? NULL : sqe_table_row(&relation->rows, (uint32_t)index);
    return SQECS_OK;
}

const void *sqecs_relation_get(sqecs_world *world, sqecs_component relation, const void *key)
{
    const void *row = NULL;
    return find_by_key(world, relation, key, &row) == SQECS_OK ? row : NULL;
}
