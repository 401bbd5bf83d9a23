/* Generates the ways in which relations and grids are read: by their keys, by boxes of cells, and
 * by stencils around an outer row. */
#include "differential/generator.h"

/* Writes a number that is often within the axis, and sometimes a fraction or NULL. */
static void put_coordinate(generator *g, const column_model *axis)
{
    int kind = random_below(g, 100);
    if (kind < 25) {
        put(g, "%d", random_below(g, (int)axis->most + 3) - 1);
    } else if (kind < 35) {
        put(g, "(");
        put_number(g, random_below(g, 2));
        put(g, ")");
    } else {
        put(g, "(CAST(");
        (chance(g, 50) ? put_number : put_integer)(g, random_below(g, 2));
        put(g, " AS INT) %% %d%s)", (int)axis->most + 2, one_of(g, "||||| + 0.0| + 0.5"));
    }
}

/* Returns a value for a column of a key, from the tables before `table` in scope. It is often the
 * same column of another table of that kind. Free it with sqlite3_free. */
static char *key_value(generator *g, const table_ref *table, int index)
{
    const table_model *model = table->table;
    hidden_scope hidden = hide_scope(g, (int)(table - g->scope), g->scope_count);
    sqlite3_str *main_text = begin_fragment(g);
    const table_ref *outer = g->scope_count ? &g->scope[g->scope_count - 1] : NULL;
    g->is_qualified++;
    if (outer && outer->table->kind == model->kind && index < outer->table->key_count &&
        outer->table->columns[index].class == model->columns[index].class && chance(g, 85))
        put_column(g, outer, outer->table->columns[index].name);
    else if (model->kind == TABLE_GRID)
        put_coordinate(g, &model->columns[index]);
    else if (model->columns[index].class == COLUMN_INTEGER && chance(g, 70))
        put_coordinate(g, &(column_model){.most = 8});
    else
        put_exact(g, model->columns[index].class);
    g->is_qualified--;
    restore_scope(g, &hidden);
    return end_fragment(g, main_text);
}

/* In a pattern, C stands for the column, and V for a value that is the same throughout. */
static void put_key_test(generator *g, const table_ref *table, int index, const char *patterns)
{
    char *value = key_value(g, table, index);
    for (const char *at = one_of(g, patterns); *at; at++) {
        if (*at == 'C')
            put(g, "%s.%s", table->alias, table->table->columns[index].name);
        else if (*at == 'V')
            put(g, "(%s)", value);
        else
            put(g, "%c", *at);
    }
    sqlite3_free(value);
}

void put_whole_key(generator *g, const table_ref *table)
{
    for (int i = 0; i < table->table->key_count; i++) {
        put(g, i ? " AND " : "");
        put_key_test(g, table, i,
                     table->table->columns[i].class == COLUMN_INTEGER
                         ? "C = V|C = V|V = C|C = V + 1|C = V - 1|C is V"
                         : "C = V|V = C");
    }
}

static void put_box(generator *g, const table_ref *table)
{
    static const char *const stencils =
        "C between V - 1 and V + 1|C between V - 1 and V + 1|C between V and V + 1|C = V|"
        "C >= V - 1 and C < V + 1|V + 2 > C and V - 1 < C|C between V - 0.5 and V + 1.5";
    static const char *const others = "C < V|C >= V|C between V and V * 2|C between 1 and V|"
                                      "C in (V, 2)|abs(C - V) <= 1|C between V + 1 and V|1";
    bool is_narrow = g->entities > MAX_PAIRED_ENTITIES || chance(g, 60);
    for (int i = 0; i < table->table->key_count; i++) {
        put(g, i ? " AND " : "");
        put_key_test(g, table, i,
                     table->table->columns[i].class != COLUMN_INTEGER ? "C = V"
                     : is_narrow || chance(g, 40)                     ? stencils
                                                                      : others);
    }
}

/* Lists a few cells, some of which are outside the grid or have a fraction. */
static void put_listed_cells(generator *g, const table_ref *grid)
{
    int axes = grid->table->key_count;
    int first = random_below(g, axes);
    for (int i = 0; i < axes; i++)
        put(g, "%s%s.%s", i ? ", " : "(", grid->alias,
            grid->table->columns[(first + i) % axes].name);
    put(g, ") IN (SELECT");
    for (int i = 0; i < axes; i++)
        put(g, "%s entity * %d %% 7%s", i ? "," : "", 1 + random_below(g, 5),
            one_of(g, "||| - 1| / 2.0"));
    put(g, " FROM ecs_entities WHERE entity < %d)",
        2 + random_below(g, g->entities > 1024 ? 20 : 2));
}

void put_key_range(generator *g, const table_ref *table)
{
    put(g, "(");
    for (int count = chance(g, 20) ? 2 + random_below(g, 2) : 1; count > 0; count--) {
        (table->table->kind == TABLE_GRID && chance(g, 10) ? put_listed_cells : put_box)(g, table);
        put(g, count > 1 ? " OR " : ")");
    }
}

/* Writes a join that looks up the cells at a list of offsets from one place. */
static const table_ref *put_offset_join(generator *g, const table_model *grid)
{
    put(g, "%s JOIN ",
        one_of(g, "(VALUES (0, 1), (1, 0), (0, -1), (-1, 0)) d|(VALUES (1, 1), (1, 1)) d CROSS|"
                  "(VALUES (0, 0), (NULL, 1), (2.0, 0.5)) d|(VALUES (-1, 2), (0, 0)) d LEFT"));
    const table_ref *table = put_table_ref(g, grid);
    for (int i = 0; i < grid->key_count; i++) {
        put(g, i ? " AND " : " ON ");
        put_key_test(g, table, i, i % 2 ? "C = V + d.column2" : "C = (V + d.column1 + 5) % 5");
    }
    return table;
}

/* Returns " FROM ... WHERE ..." for some rows of a table with a key, which it brings into scope. */
static char *from_keyed_rows(generator *g, const table_model *model, bool is_one_row)
{
    sqlite3_str *main_text = begin_fragment(g);
    put(g, " FROM ");
    if (!is_one_row && model->kind == TABLE_GRID && chance(g, 30)) {
        put_offset_join(g, model);
        put(g, " WHERE 1");
    } else {
        const table_ref *table = put_table_ref(g, model);
        put(g, " WHERE ");
        (is_one_row ? put_whole_key : put_key_range)(g, table);
    }
    if (chance(g, 30)) {
        put(g, " AND (");
        put_condition(g, 0);
        put(g, ")");
    }
    return end_fragment(g, main_text);
}

/* Ends with the key, so that there are no ties. */
static void put_order_of_rows(generator *g, const table_ref *table)
{
    put(g, " ORDER BY nullif(");
    put_column(g, table, table->table->columns[random_below(g, table->table->column_count)].name);
    put(g, ", %s)", one_of(g, "NULL|1|0"));
    put(g, "%s", one_of(g, "|| DESC| NULLS LAST| DESC NULLS FIRST"));
    for (int i = 0; i < table->table->key_count; i++)
        put(g, ", %s.%s%s", table->alias, table->table->columns[i].name, one_of(g, "|| DESC"));
    put(g, " LIMIT 1");
}

void put_lookup_subquery(generator *g, bool may_give_text)
{
    int outer = g->scope_count;
    int kind = random_below(g, 10);
    const table_model *model = any_table(g, chance(g, 60) ? TABLE_GRID : TABLE_RELATION);
    g->is_qualified++;
    char *from = from_keyed_rows(g, model, kind < 3);
    put(g, kind == 9 ? "EXISTS (SELECT " : "(SELECT ");
    if (kind < 5 && may_give_text && chance(g, 70)) {
        put_column(g, &g->scope[outer], model->columns[random_below(g, model->column_count)].name);
    } else if (kind < 5 || kind == 9) {
        put_number(g, random_below(g, 2));
    } else {
        hidden_scope hidden = hide_scope(g, 0, outer);
        put_exact_aggregate(g, chance(g, 50) ? COLUMN_INTEGER : COLUMN_REAL);
        restore_scope(g, &hidden);
    }
    put(g, "%z", from);
    if (kind == 3 || kind == 4)
        put_order_of_rows(g, &g->scope[outer]);
    put(g, ")");
    g->is_qualified--;
    g->scope_count = outer;
}
