/* Actions on the relations, in SQL and in C. `stock` has a key of two fields, `quest` an automatic
 * key, and `diary` none. */
#include "model/trial.h"

/* Makes `call` with a row of `stock`. */
static sqecs_status with_stock(trial *t,
                               sqecs_status (*call)(sqecs_world *, sqecs_component, const void *))
{
    stock_row row = {entity_in(t, "$A"), NULL, 9, (uint8_t)integer_in(t, "$L"), entity_in(t, "$B")};
    must_succeed(t->world, sqecs_blob_create(t->world, fill(t, "$S"), 1, &row.item));
    sqecs_status status = call(t->world, table_in(t, "stock"), &row);
    sqecs_blob_release(row.item);
    return status;
}

static sqecs_status insert_stock(trial *t)
{
    return with_stock(t, sqecs_relation_insert);
}

static sqecs_status set_stock(trial *t)
{
    return with_stock(t, sqecs_relation_set);
}

static sqecs_status remove_stock(trial *t)
{
    return with_stock(t, sqecs_relation_remove);
}

static sqecs_status append_quest(trial *t)
{
    quest row = {0, entity_in(t, "$A"), integer_in(t, "$N")};
    return sqecs_relation_append(t->world, table_in(t, "quest"), &row, NULL);
}

static sqecs_status copy_quest(trial *t)
{
    const quest *found =
        sqecs_relation_get(t->world, table_in(t, "quest"), &(quest){.id = integer_in(t, "$M")});
    return found ? sqecs_relation_append(t->world, table_in(t, "quest"), found, NULL)
                 : SQECS_NOT_FOUND;
}

static sqecs_status remove_entry(trial *t)
{
    return sqecs_relation_remove(t->world, table_in(t, "diary"),
                                 &(diary_row){.day = integer_in(t, "$L")});
}

static sqecs_status clear_quests(trial *t)
{
    return sqecs_clear(t->world, table_in(t, "quest"));
}

/* Both changes are deferred until the visit ends. */
static sqecs_status move_to_diary(sqecs_world *world, const void *row, void *t)
{
    const stock_row *stock = row;
    sqecs_status status = sqecs_relation_insert(
        world, table_in(t, "diary"), &(diary_row){stock->amount, stock->maker, stock->item});
    return status == SQECS_OK ? sqecs_relation_remove(world, table_in(t, "stock"), row) : status;
}

static sqecs_status empty_shelf(trial *t)
{
    return sqecs_relation_each(t->world, table_in(t, "stock"), "shelf",
                               &(uint8_t){(uint8_t)integer_in(t, "$L")}, move_to_diary, t);
}

#define STOCK_VALUES "INTO stock VALUES ($A, '$S', 9, $L, $B)"
#define STOCK_WHERE(condition)                                                        \
    .text = "SELECT * FROM stock WHERE " condition,                                   \
    .oracle_sql = "SELECT stock.* FROM stock, shape WHERE " condition IN_STOCK_ORDER, \
    .is_query = true

const action relation_actions[] = {
    {7, .text = "INSERT $O INTO stock VALUES ($A, '$S', 2, $L, $B), ($B, $T, $V, $N, NULL)"},
    {3, .text = "UPDATE $O stock SET owner = $B, item = $T WHERE owner = $A AND item = '$S'"},
    {2, .text = "UPDATE stock SET amount = $V, shelf = $N, maker = $C WHERE shelf = $L"},
    {1, .text = "DELETE FROM stock WHERE maker = $A OR item = $T"},
    {2, NATIVELY("INSERT OR REPLACE INTO stock SELECT entity, team, hp, $L, $A FROM health")},
    {1, NATIVELY("INSERT INTO stock(owner, item) SELECT entity, words FROM label")},
    {2, NATIVELY("UPDATE stock SET shelf = $N, maker = owner WHERE amount > $M")},
    {1, NATIVELY("DELETE FROM stock WHERE owner IN (SELECT giver FROM quest) OR shelf = $N")},
    {2, "sqecs_relation_insert(stock, {$A, $S, 9, $L, $B})", "INSERT " STOCK_VALUES,
     .call = insert_stock},
    {2, "sqecs_relation_set(stock, {$A, $S, 9, $L, $B})", "REPLACE " STOCK_VALUES,
     .call = set_stock},
    {2, "sqecs_relation_remove(stock, {$A, $S})",
     "DELETE FROM stock WHERE owner = $A AND item = '$S'", .call = remove_stock},
    {2, "sqecs_relation_each(stock, shelf, $L, move_to_diary)",
     "INSERT INTO diary SELECT amount, maker, item FROM stock, shape WHERE shelf = "
     "$L" IN_STOCK_ORDER "; DELETE FROM stock WHERE shelf = $L",
     .call = empty_shelf},
    {2,
     .text = "SELECT ecs_alter('stock', '" STOCK_FIELDS
             ", PRIMARY KEY ' || iif($L, '(item, owner)', '(owner, item)'))",
     "UPDATE shape SET item_first = $L"},
    {1, STOCK_WHERE("owner = $A AND item IN ('$S', $T)")},
    {1, STOCK_WHERE("owner = $A")},
    {1, STOCK_WHERE("shelf = $L")},
    {1, STOCK_WHERE("maker = $A")},
    {4, .text = "INSERT $O INTO quest VALUES (NULL, $A, $N), ($N * $M - 2, NULL, $M)"},
    {2, .text = "UPDATE $K quest SET id = id + $N - 2 WHERE reward >= $M"},
    {1, .text = "UPDATE $O quest SET id = $N WHERE id = $M"},
    {2, .text = "DELETE FROM quest WHERE id = (SELECT max(id) FROM quest) OR id = $N"},
    {2, NATIVELY("INSERT INTO quest(giver, reward) SELECT giver, id FROM quest WHERE id <= $N")},
    {1, NATIVELY("UPDATE quest SET id = id - $M WHERE reward < $N")},
    {1, NATIVELY("DELETE FROM quest WHERE id > $N + $M")},
    {2, "sqecs_relation_append(quest, {0, $A, $N})", "INSERT INTO quest VALUES (NULL, $A, $N)",
     .call = append_quest},
    {2, "sqecs_relation_append(quest, sqecs_relation_get(quest, {$M}))",
     "SELECT refuse($M NOT IN (SELECT id FROM quest));"
     "INSERT INTO quest SELECT NULL, giver, reward FROM quest WHERE id = $M",
     .call = copy_quest},
    {1, "sqecs_clear(quest)", "DELETE FROM quest", .call = clear_quests},
    {1, .text = "SELECT * FROM quest WHERE id BETWEEN $F AND $N ORDER BY id DESC",
     .is_query = true},
    {4, .text = "INSERT $O INTO diary VALUES ($L, NULL, NULL), ($N, $A, $T)"},
    {1, .text = "UPDATE diary SET about = $A, note = $T WHERE day = $N"},
    {2, .text = "DELETE FROM diary WHERE rowid = (SELECT rowid FROM diary LIMIT 1 OFFSET $L * $N)"},
    {2, NATIVELY("INSERT INTO diary SELECT day + 1, about, note FROM diary LIMIT $M")},
    {1, NATIVELY("UPDATE diary SET day = $N, note = day WHERE about = $A OR day = $L")},
    {1, NATIVELY("DELETE FROM diary WHERE day <= $N")},
    {1, "sqecs_relation_remove(diary, {$L})",
     "DELETE FROM diary WHERE rowid = (SELECT min(rowid) FROM diary WHERE day = $L AND "
     "coalesce(about, note) IS NULL)",
     .call = remove_entry},
    {1, .text = "SELECT * FROM diary WHERE note = $T", .is_query = true},
    {0}};
