/* Generates the FROM and WHERE of a SELECT: tables of any kind, joined with any number of
 * matches. */
#include "differential/generator.h"

static const table_model series_rows = {.kind = TABLE_SINGLETON,
                                        .column_count = 1,
                                        .columns = {{.name = "value", .class = COLUMN_INTEGER}}};
static const table_model neighbour_rows = {.kind = TABLE_CHANGES,
                                           .column_count = 1,
                                           .columns = {{.name = "distance", .class = COLUMN_REAL}}};
static const table_model relative_rows = {.kind = TABLE_CHANGES,
                                          .column_count = 2,
                                          .columns = {{.name = "parent", .class = COLUMN_ENTITY},
                                                      {.name = "depth", .class = COLUMN_INTEGER}}};
static const table_model boxed_rows = {.kind = TABLE_CHANGES};

static const table_model *put_search(generator *g)
{
    const char *index = one_of(g, "space|space|torus");
    int kind = random_below(g, 10);
    if (kind < 3)
        put(g, "ecs_within('%s', %s", index, one_of(g, "1.5|4"));
    else if (kind < 6)
        put(g, "ecs_nearest('%s', %s", index, one_of(g, "1|3|60"));
    else if (kind < 7)
        put(g, "ecs_touching('%s', %s", index, one_of(g, "0|1.5"));
    else if (kind < 9)
        put(g, "ecs_raycast('%s', %s", index, one_of(g, "0|0.75"));
    else
        put(g, "ecs_in_box('%s'", index);
    for (int coordinates = kind < 7 ? 2 : 4; coordinates > 0; coordinates--) {
        put(g, ", ");
        put_number(g, 0);
    }
    put(g, ")");
    return kind < 9 ? &neighbour_rows : &boxed_rows;
}

/* Writes a call of a table function, whose arguments may use the tables already in scope. */
static const table_model *put_table_function(generator *g)
{
    int kind = random_below(g, 10);
    if (kind < 3) {
        put(g, "generate_series(%s, coalesce(CAST(", one_of(g, "0|1|-2"));
        put_integer(g, 0);
        put(g, " AS INT) %% 5, 2)%s)", one_of(g, "||, 2"));
        return &series_rows;
    }
    if (kind < 4) {
        put(g, "json_each('[3, 1, null, 3]')");
        return &series_rows;
    }
    if (kind < 6) {
        put(g, "%s(", one_of(g, "ecs_ancestors|ecs_tree"));
        put_id(g, g->scope_count);
        put(g, ")");
        return &relative_rows;
    }
    return put_search(g);
}

/* Writes one item of a FROM clause. Returns NULL for a table function, which needs no join
 * condition. A subquery sees only the first `outer` tables in scope. */
static const table_ref *put_source(generator *g, int outer, int depth)
{
    int kind = random_below(g, 100);
    if (kind < 15) {
        const table_model *rows = put_table_function(g);
        put(g, " %s", add_table_ref(g, rows)->alias);
        return NULL;
    }
    if (depth <= 0 || kind < 65)
        return put_table_ref(g, any_table(g, kind < 35 ? TABLE_HOST | TABLE_SELECTED
                                                       : TABLE_SCANNED | TABLE_SINGLETON));
    hidden_scope hidden = hide_scope(g, outer, g->scope_count);
    put(g, "(");
    put_select(g, depth - 1);
    restore_scope(g, &hidden);
    const table_ref *made = add_table_ref(g, &selected_rows);
    put(g, ") %s", made->alias);
    return made;
}

/* Writes a condition that joins the last table in scope to the earlier ones. */
static void put_join_condition(generator *g)
{
    const table_ref *table = &g->scope[g->scope_count - 1];
    bool is_small = g->entities <= MAX_PAIRED_ENTITIES;
    if (is_small && chance(g, 20)) {
        put_condition(g, 0);
        return;
    }
    if ((table->table->kind & TABLE_LOOKED_UP) && chance(g, 75)) {
        (chance(g, 50) ? put_whole_key : put_key_range)(g, table);
        return;
    }
    column_class class =
        is_small && chance(g, 50) ? (column_class)random_below(g, COLUMN_TEXT + 1) : COLUMN_ENTITY;
    const column_model *column = any_column(g, table->table, class);
    if (!column || ((table->table->kind & TABLE_KEYED) && chance(g, 30))) {
        class = COLUMN_ENTITY;
        column = NULL;
    }
    if (!column && !(table->table->kind & TABLE_KEYED)) {
        put(g, "1");
        return;
    }
    put(g, "%s.%s %s ", table->alias, column ? column->name : "entity",
        is_small && chance(g, 10) ? "IS" : "=");
    hidden_scope hidden = hide_scope(g, g->scope_count - 1, g->scope_count);
    g->is_qualified++;
    put_exact(g, class);
    g->is_qualified--;
    restore_scope(g, &hidden);
    if (chance(g, 25)) {
        put(g, " AND (");
        put_condition(g, 0);
        put(g, ")");
    }
}

char *from_and_where(generator *g, int depth)
{
    int outer = g->scope_count;
    sqlite3_str *main_text = begin_fragment(g);
    g->is_qualified++;
    put(g, " FROM ");
    bool is_correlated = put_source(g, outer, depth) && outer > 0 &&
                         (g->entities > MAX_PAIRED_ENTITIES || chance(g, 70));
    sqlite3_str *from_text = begin_fragment(g);
    if (is_correlated)
        put_join_condition(g);
    else
        put(g, "1");
    char *correlation = end_fragment(g, from_text);
    for (int joins = random_below(g, g->nesting > 1 ? 4 : 6) / 2; joins > 0; joins--) {
        put(g, " %s ", one_of(g, "JOIN|JOIN|CROSS JOIN|LEFT JOIN"));
        if (put_source(g, outer, depth)) {
            put(g, " ON ");
            put_join_condition(g);
        }
    }
    g->is_qualified--;
    put(g, " WHERE (%z)", correlation);
    if (chance(g, 40)) {
        put(g, " AND (");
        put_condition(g, random_below(g, 2));
        put(g, ")");
    }
    return end_fragment(g, main_text);
}
