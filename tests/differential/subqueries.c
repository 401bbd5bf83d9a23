/* Generates subqueries: lookups by key, ones correlated by an equality, uncorrelated ones, and
 * complete SELECTs from selects.c. */
#include "differential/generator.h"

/* Writes "FROM table alias". The caller restores `scope_count`. */
static const table_ref *put_from(generator *g, const table_model *table)
{
    put(g, " FROM ");
    return put_table_ref(g, table);
}

/* Returns a column that holds ids, or the first column if there is none. */
static const char *key_column(generator *g, const table_model *table)
{
    const column_model *column = any_column(g, table, COLUMN_ENTITY);
    if ((table->kind & TABLE_KEYED) && (!column || chance(g, 60)))
        return "entity";
    return column ? column->name : table->columns[0].name;
}

/* Calls `write` with only the newest table in scope, so that its text refers to no outer table. */
static void put_uncorrelated(generator *g, void (*write)(generator *, int), int depth)
{
    hidden_scope hidden = hide_scope(g, 0, g->scope_count - 1);
    write(g, depth);
    restore_scope(g, &hidden);
}

static void put_aggregate(generator *g, int depth)
{
    int kind = random_below(g, 10);
    if (kind < 2) {
        put(g, "count(*)");
        return;
    }
    put(g, "%s(", one_of(g, kind < 7 ? "sum|sum|sum|total|avg" : "count|min|max"));
    const table_ref *from = &g->scope[g->scope_count - 1];
    const column_model *real = kind >= 7 ? any_column(g, from->table, COLUMN_REAL) : NULL;
    if (real)
        put_column(g, from, real->name);
    else
        put_integer(g, depth);
    put(g, ")");
}

/* A subquery being generated. Its result columns use the table in its FROM, so the FROM is
 * generated first, and kept in `from` until they are written. */
typedef struct subquery {
    sqlite3_str *outer_sql;
    int outer_count;
    char *from;
    const table_ref *table;
} subquery;

static subquery open_subquery(generator *g, int kinds)
{
    subquery made = {g->sql, g->scope_count, NULL, NULL};
    g->sql = sqlite3_str_new(NULL);
    made.table = put_from(g, any_table(g, kinds));
    made.from = sqlite3_str_finish(g->sql);
    g->sql = made.outer_sql;
    put(g, "(SELECT ");
    return made;
}

/* Unless `key` is NULL, the WHERE correlates that column with the outer row. */
static void put_from_and_where(generator *g, subquery *inner, const char *key, int depth)
{
    put(g, "%z WHERE ", inner->from);
    if (key) {
        put(g, "%s.%s = ", inner->table->alias, key);
        put_id(g, inner->outer_count);
    } else {
        put(g, "1");
    }
    if (chance(g, 45)) {
        put(g, " AND (");
        if (key && (*key == 'e' || inner->table->table->kind == TABLE_HOST))
            put_condition(g, depth);
        else
            put_uncorrelated(g, put_condition, depth);
        put(g, ")");
    }
}

static void close_subquery(generator *g, const subquery *inner)
{
    put(g, ")");
    g->scope_count = inner->outer_count;
}

static void put_nearest_subquery(generator *g, int depth)
{
    put(g, "(SELECT %s FROM ecs_nearest('space', 1, ",
        one_of(g, "entity|distance|entity % 5 + distance"));
    put_number(g, depth);
    put(g, ", %d))", random_below(g, 9));
}

/* Decides whether a subquery is a complete SELECT from selects.c. Deep nesting of those would make
 * statements too long. */
static bool takes_whole_select(generator *g)
{
    return chance(g, g->nesting == 0 ? 25 : g->nesting == 1 ? 15 : 0);
}

static void put_value_of_whole_select(generator *g)
{
    int outer = g->scope_count;
    column_class class = chance(g, 50) ? COLUMN_INTEGER : COLUMN_REAL;
    if (chance(g, 50)) {
        put(g, "(SELECT %s FROM (", class == COLUMN_REAL ? "part" : "whole");
        put_select(g, random_below(g, 2));
        put(g, ")");
        put_total_order(g);
        put(g, "%s)", one_of(g, "| LIMIT 1| LIMIT 1| LIMIT 1 OFFSET 1"));
        return;
    }
    g->nesting++;
    char *from = from_and_where(g, 0);
    hidden_scope hidden = hide_scope(g, 0, outer);
    put(g, "(SELECT ");
    put_exact_aggregate(g, class);
    put(g, "%z)", from);
    restore_scope(g, &hidden);
    g->scope_count = outer;
    g->nesting--;
}

static void put_test_of_whole_select(generator *g)
{
    int first = random_below(g, SELECTED_COLUMNS);
    int count = random_below(g, 3);
    for (int i = 0; i < count; i++) {
        put(g, i ? ", " : "(");
        put_exact(g, selected_rows.columns[(first + i) % SELECTED_COLUMNS].class);
    }
    put(g, "%s%s %s (SELECT ", count ? ")" : "", chance(g, 35) ? " NOT" : "",
        count ? "IN" : "EXISTS");
    for (int i = 0; i < SQE_MAX(count, 1); i++)
        put(g, "%s%s", i ? ", " : "", selected_rows.columns[(first + i) % SELECTED_COLUMNS].name);
    put(g, " FROM (");
    put_select(g, random_below(g, 2));
    put(g, "))");
}

void put_scalar_subquery(generator *g, int depth)
{
    if (takes_whole_select(g)) {
        put_value_of_whole_select(g);
        return;
    }
    if (g->nesting < 2 && chance(g, 30)) {
        g->nesting++;
        put_lookup_subquery(g, false);
        g->nesting--;
        return;
    }
    if (g->scope_count > 0 && chance(g, 5)) {
        put_nearest_subquery(g, 0);
        return;
    }
    int kind = random_below(g, 10);
    subquery inner = open_subquery(g, kind < 2    ? TABLE_SINGLETON
                                      : kind < 5  ? TABLE_KEYED
                                      : kind == 5 ? TABLE_HOST
                                                  : TABLE_SCANNED);
    const char *key = kind < 2        ? NULL
                      : kind < 5      ? "entity"
                      : chance(g, 60) ? key_column(g, inner.table->table)
                                      : NULL;
    if (kind < 5)
        put_number(g, depth);
    else
        put_uncorrelated(g, kind < 9 ? put_aggregate : put_integer, depth);
    put_from_and_where(g, &inner, key, depth);
    put(g, chance(g, 10) ? " LIMIT 1" : "");
    close_subquery(g, &inner);
}

void put_subquery_test(generator *g, int depth)
{
    if (takes_whole_select(g)) {
        put_test_of_whole_select(g);
        return;
    }
    bool exists = chance(g, 40);
    if (!exists)
        put_id(g, g->scope_count);
    put(g, "%s%s", chance(g, 35) ? " NOT" : "", exists ? " EXISTS " : " IN ");
    if (!exists && chance(g, 20)) {
        put(g, "c5");
        return;
    }
    subquery inner = open_subquery(g, chance(g, 25) ? TABLE_HOST : TABLE_SCANNED);
    const char *key = key_column(g, inner.table->table);
    if (exists)
        put(g, "%s", one_of(g, "1|*"));
    else
        put_column(g, inner.table, key);
    put_from_and_where(g, &inner, exists && chance(g, 80) ? key : NULL, depth);
    close_subquery(g, &inner);
}

const table_ref *put_derived_table(generator *g)
{
    static const table_model derived = {.kind = TABLE_CHANGES,
                                        .column_count = 1,
                                        .columns = {{.name = "amount", .class = COLUMN_INTEGER}}};
    if (takes_whole_select(g)) {
        hidden_scope hidden = hide_scope(g, 0, g->scope_count);
        put(g, "(SELECT who AS entity, %s AS amount FROM (",
            one_of(g, "sum(whole)|count(word)|max(whole)"));
        put_select(g, random_below(g, 2));
        restore_scope(g, &hidden);
        const table_ref *made = add_table_ref(g, &derived);
        put(g, ") GROUP BY who) %s", made->alias);
        return made;
    }
    bool grouped = chance(g, 70);
    subquery inner = open_subquery(g, grouped ? TABLE_SCANNED : TABLE_KEYED);
    const char *key = grouped ? key_column(g, inner.table->table) : "entity";
    put(g, "%s.%s AS entity, ", inner.table->alias, key);
    put_uncorrelated(g, grouped ? put_aggregate : put_integer, 1);
    put(g, " AS amount");
    put_from_and_where(g, &inner, NULL, 1);
    if (grouped)
        put(g, chance(g, 30) ? " GROUP BY 1" : " GROUP BY %s.%s", inner.table->alias, key);
    if (grouped && chance(g, 20))
        put(g, " HAVING %s", one_of(g, "count(*) > 1|amount > 0"));
    close_subquery(g, &inner);
    const table_ref *made = add_table_ref(g, &derived);
    put(g, " %s", made->alias);
    return made;
}
