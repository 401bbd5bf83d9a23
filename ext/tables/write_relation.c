/* INSERT, UPDATE and DELETE on a relation. */
#include "tables/write.h"
#include "world/primary_key.h"
#include "world/relation.h"
#include "world/rows.h"

/* An INSERT cannot tell a NULL from a column that was left out, so it fails for either, unless the
 * field has a DEFAULT or is numbered automatically. Then `*lacks_number` is set. */
static sqecs_status check_given_key(const sqe_write *write, bool inserting, bool *lacks_number)
{
    sqecs_world *world = write->table->world;
    const sqe_component *relation = write->table->component;
    const sqe_primary_key *key = relation->key;
    for (uint32_t i = 0; key && i < key->count; i++) {
        const sqecs_field *field = key->fields[i];
        sqlite3_value *given = write->values[field - relation->layout.fields];
        sqe_value value;
        if (!inserting && sqlite3_value_nochange(given))
            continue;
        SQE_TRY(sqe_value_for(&world->error, field->type, given, &value));
        if (value.type != SQE_VALUE_NULL)
            continue;
        if (!inserting || sqe_primary_key_needs_value(key, (int)i))
            return sqe_refuse_null_key(world, relation, field);
        *lacks_number = sqe_primary_key_is_automatic(key);
    }
    return SQECS_OK;
}

static sqecs_status insert_relation_row(sqe_write *write)
{
    sqecs_world *world = write->table->world;
    bool lacks_number = false;
    uint32_t index = 0;
    SQE_TRY(sqe_write_check_read_only(write, sqe_null(), sqe_null()));
    SQE_TRY(check_given_key(write, true, &lacks_number));
    sqe_draft draft = sqe_draft_of(write, NULL);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK && lacks_number)
        status = sqe_relation_number_row(world, draft.component, draft.row);
    if (status == SQECS_OK)
        status = sqe_relation_insert(world, draft.component, draft.row,
                                     write->conflict == SQLITE_REPLACE, &index);
    sqe_draft_discard(&draft);
    write->rowid = sqe_sql_table_rowid(write->table, index);
    return status;
}

static sqecs_status update_relation_row(sqe_write *write)
{
    const sqe_sql_table *table = write->table;
    uint64_t index = 0;
    SQE_TRY(sqe_sql_table_find_rowid(table, write->rowid, &index));
    const void *old = index < SQE_NO_INDEX ? sqe_table_row(table->rows, (uint32_t)index) : NULL;
    if (!old)
        return SQECS_OK;
    SQE_TRY(sqe_write_check_read_only(write, sqe_integer(write->rowid), sqe_null()));
    SQE_TRY(check_given_key(write, false, &(bool){false}));
    sqe_draft draft = sqe_draft_of(write, old);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK && draft.changed)
        status = sqe_relation_update(table->world, draft.component, (uint32_t)index, draft.row,
                                     write->conflict == SQLITE_REPLACE);
    sqe_draft_discard(&draft);
    return status;
}

static sqecs_status remove_relation_row(sqe_write *write)
{
    const sqe_sql_table *table = write->table;
    uint64_t index = 0;
    SQE_TRY(sqe_sql_table_find_rowid(table, write->rowid, &index));
    return index < SQE_NO_INDEX ? sqe_row_erase(table->world, table->component, (uint32_t)index)
                                : SQECS_OK;
}

const sqe_table_writer sqe_relation_writer = {insert_relation_row, update_relation_row,
                                              remove_relation_row};
