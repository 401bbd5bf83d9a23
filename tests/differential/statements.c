/* Generates UPDATE, DELETE, INSERT and SELECT statements. Most values are made to fit their fields,
 * so that most statements succeed and leave something to compare. */
#include "differential/generator.h"

static int any_depth(generator *g)
{
    return chance(g, 10) ? 4 : random_below(g, 4);
}

static void put_value_for(generator *g, const column_model *column)
{
    bool fitted = chance(g, 88);
    if (column->class == COLUMN_TEXT) {
        put_text(g, 2);
    } else if (column->class == COLUMN_ENTITY) {
        put_id(g, g->scope_count);
    } else if (column->class == COLUMN_REAL) {
        put(g, fitted ? "coalesce(" : "(");
        put_number(g, any_depth(g));
        put(g, fitted ? ", -7.25)" : ")");
    } else {
        put(g, fitted ? "coalesce(CAST(" : "(");
        (chance(g, 50) ? put_number : put_integer)(g, any_depth(g));
        put(g, fitted ? " AS INT) & %d, 1)" : ")", (int)SQE_MIN(column->most, 0xffff));
    }
}

static void put_fan_out(generator *g)
{
    static const table_model values = {.kind = TABLE_SINGLETON,
                                       .column_count = 1,
                                       .columns = {{.name = "column1", .class = COLUMN_INTEGER}}};
    table_ref *made = &g->scope[g->scope_count++];
    *made = (table_ref){&values, "fan"};
    put(g, " %s", one_of(g, "CROSS JOIN|CROSS JOIN|JOIN"));
    put(g, " (%s) fan",
        one_of(g, "VALUES (2), (-1), (2.5)|VALUES (1)|SELECT * FROM (VALUES (3), (0))"));
}

/* Writes a SELECT with GROUP BY for an INSERT. Each numeric column gets an aggregate, or an
 * expression of the grouping key. */
static void put_grouped_select(generator *g, const table_model *table, unsigned listed)
{
    const table_model *from = any_table(g, TABLE_EVENT);
    const char *key = from->columns[0].name;
    put(g, " SELECT %s", table->kind == TABLE_COMPONENT ? key : "");
    for (int i = 0; i < table->column_count; i++) {
        if (!(listed >> i & 1))
            continue;
        put(g, i || table->kind == TABLE_COMPONENT ? ", " : "");
        put(g,
            table->columns[i].class == COLUMN_TEXT
                ? "'run'"
                : one_of(g, "count(*)|max(%s) %% 2|%s & 1|sum(tick) > 3"),
            key);
    }
    put(g, " FROM %s WHERE %s NOTNULL GROUP BY %s", from->name, key, key);
}

static const table_ref *put_joined_table(generator *g)
{
    if (chance(g, 15))
        return put_derived_table(g);
    int kinds = chance(g, 10)   ? TABLE_SINGLETON
                : chance(g, 4)  ? TABLE_EVENT
                : chance(g, 20) ? TABLE_LOOKED_UP
                                : TABLE_KEYED;
    return put_table_ref(g, any_table(g, kinds));
}

/* The ON of an UPDATE's FROM cannot see the target, which comes before `first`. */
static void put_visible_whole_key(generator *g, const table_ref *table, int first)
{
    hidden_scope hidden = hide_scope(g, 0, first);
    put_whole_key(g, table - first);
    restore_scope(g, &hidden);
}

/* Writes an equality that joins `table` to an earlier table in scope, at index `first` or later. */
static void put_key_equality(generator *g, const table_ref *table, int first)
{
    const table_ref *other = &g->scope[first + random_below(g, (int)(table - g->scope) - first)];
    const column_model *reference = any_column(g, other->table, COLUMN_ENTITY);
    const char *key = table->table->kind & TABLE_KEYED ? "entity" : table->table->columns[0].name;
    const char *id = reference && (!(other->table->kind & TABLE_KEYED) || chance(g, 35))
                         ? reference->name
                     : other->table->kind & TABLE_KEYED ? "entity"
                                                        : other->table->columns[0].name;
    if (table->table->kind == TABLE_SINGLETON)
        put(g, "1");
    else if (table->table->kind & TABLE_LOOKED_UP)
        put_visible_whole_key(g, table, first);
    else if (chance(g, 50))
        put(g, "%s.%s = %s.%s%s", table->alias, key, other->alias, id, chance(g, 5) ? " + 1" : "");
    else
        put(g, "%s.%s = %s.%s", other->alias, id, table->alias, key);
}

/* Adds `count` tables to a FROM whose first table is `first` in scope, and writes WHERE. Tables
 * before `first` are an UPDATE's target. */
static void put_joins_and_where(generator *g, int first, int count)
{
    const table_ref *joined_in_where[MAX_SCOPE];
    int later = 0;
    if (first > 0 && first < g->scope_count)
        joined_in_where[later++] = &g->scope[first];
    for (int i = 0; i < count; i++) {
        int style = random_below(g, 10);
        put(g, style < 3   ? ", "
               : style < 5 ? " JOIN "
               : style < 8 ? " CROSS JOIN "
                           : " LEFT JOIN ");
        const table_ref *table = put_joined_table(g);
        bool both_keyed =
            table->table->kind & TABLE_KEYED && g->scope[first].table->kind & TABLE_KEYED;
        if (style < 3) {
            joined_in_where[later++] = table;
        } else if (both_keyed && i == 0 && chance(g, 30)) {
            put(g, " USING (entity)");
        } else {
            put(g, " ON ");
            put_key_equality(g, table, first);
            if (first == 0 && chance(g, 25)) {
                put(g, " AND ");
                put_condition(g, 0);
            }
        }
    }
    int conditions = random_below(g, 5) / 2;
    g->is_reordered |= count + conditions > 0;
    for (int i = 0; i < later + conditions; i++) {
        put(g, i ? " AND (" : " WHERE (");
        if (i < later)
            put_key_equality(g, joined_in_where[i], 0);
        else
            put_condition(g, random_below(g, 3));
        put(g, ")");
    }
}

static void put_target(generator *g, const table_model *table)
{
    table_ref *target = &g->scope[g->scope_count++];
    target->table = table;
    bool aliased = chance(g, 40);
    sqlite3_snprintf(sizeof target->alias, target->alias, "%s", aliased ? "self" : table->name);
    put(g, chance(g, 5) ? "main." : "");
    put_name(g, table->name);
    put(g, aliased ? " AS self" : "");
}

/* Assigns the same expression to adjacent fields, a pattern that the native executor fuses. */
static void put_parallel_assignments(generator *g, const table_model *table)
{
    const table_ref *other = &g->scope[g->scope_count - 1];
    char pattern[128];
    sqlite3_snprintf(sizeof pattern, pattern, "%s",
                     one_of(g, "A + B * :dt|A - 0.5 * B|B * 3e38 + A|A * 0.99|B|0|max(A, B) / "
                               "2|ecs_wrap(A + B * :dt, 0, 9)|"
                               "iif(A < B, -A, sin(B))|A + 1"));
    for (int i = 0, count = 2 + random_below(g, 3); i < count && i < table->column_count; i++) {
        const table_ref *source = i < other->table->column_count ? other : g->scope;
        put(g, "%s%s = ", i ? ", " : "", table->columns[i].name);
        for (const char *at = pattern; *at; at++) {
            const table_ref *from = *at == 'A' ? g->scope : source;
            if (*at == 'A' || *at == 'B')
                put_column(g, from, from->table->columns[i].name);
            else
                put(g, "%c", *at);
        }
    }
}

/* Seldom returns a column of the key. */
static const column_model *assigned_column(generator *g, const table_model *table)
{
    int first = chance(g, 90) ? table->key_count : 0;
    return &table->columns[first + random_below(g, table->column_count - first)];
}

static void put_assignments(generator *g, const table_model *table)
{
    for (int i = 0, count = 1 + random_below(g, 5) / 3; i < count; i++) {
        const column_model *column = assigned_column(g, table);
        const column_model *second = chance(g, 10) ? assigned_column(g, table) : NULL;
        put(g, "%s%s", i ? ", " : "", second ? "(" : "");
        put_name(g, column->name);
        if (second)
            put(g, ", %s) = (%s", second->name, chance(g, 30) ? "SELECT " : "");
        else
            put(g, " = ");
        put_value_for(g, column);
        if (second) {
            put(g, ", ");
            put_value_for(g, second);
            put(g, ")");
        }
    }
}

static void put_update(generator *g)
{
    bool parallel = chance(g, 15);
    const table_model *table = parallel && chance(g, 60) ? g->tables : NULL;
    while (!table || table->column_count == 0)
        table = any_table(g, TABLE_COMPONENT | TABLE_TEMPLATE | TABLE_SINGLETON |
                                 (chance(g, 30) ? TABLE_ENTITIES | TABLE_EVENT : 0) |
                                 (parallel ? 0 : TABLE_FREESTANDING));
    put(g, "UPDATE %s", chance(g, 10) ? one_of(g, "OR IGNORE |OR REPLACE |OR ABORT ") : "");
    put_target(g, table);
    sqlite3_str *main_text = begin_fragment(g);
    bool joins = chance(g, 50);
    put(g, joins ? " FROM " : "");
    if (joins && parallel)
        put_table_ref(g, &g->tables[1]);
    else if (joins)
        put_joined_table(g);
    put_joins_and_where(g, 1, joins && !parallel ? random_below(g, 5) / 2 : 0);
    char *rest = end_fragment(g, main_text);
    put(g, " SET ");
    (parallel ? put_parallel_assignments : put_assignments)(g, table);
    put(g, "%z", rest);
}

static void put_delete(generator *g)
{
    const table_model *table = any_table(g, TABLE_COMPONENT | TABLE_TEMPLATE | TABLE_EVENT |
                                                TABLE_ENTITIES | TABLE_FREESTANDING);
    put(g, "DELETE FROM ");
    put_target(g, table);
    if (table->key_count && chance(g, 40)) {
        put(g, " WHERE ");
        put_key_range(g, g->scope);
    } else if (chance(g, 95)) {
        put(g, " WHERE ");
        put_condition(g, 1 + random_below(g, 3));
    }
}

/* `listed` has a bit for each column that is given. */
static void put_inserted_values(generator *g, const table_model *table, unsigned listed)
{
    const char *comma = "";
    if (table->kind == TABLE_COMPONENT) {
        put_id(g, g->scope_count);
        comma = ", ";
    }
    for (int i = 0; i < table->column_count; i++) {
        if (!(listed >> i & 1))
            continue;
        put(g, "%s", comma);
        put_value_for(g, &table->columns[i]);
        comma = ", ";
    }
}

static void put_inserted_whole_select(generator *g, const table_model *table, unsigned listed)
{
    sqlite3_str *main_text = begin_fragment(g);
    put(g, " FROM (SELECT * FROM (");
    put_select(g, random_below(g, 3));
    put(g, ")");
    put_total_order(g);
    put(g, " LIMIT 500) %s", add_table_ref(g, &selected_rows)->alias);
    char *rest = end_fragment(g, main_text);
    put(g, " SELECT ");
    put_inserted_values(g, table, listed);
    put(g, "%z", rest);
}

static void put_inserted_select(generator *g, const table_model *table, unsigned listed)
{
    if (chance(g, 5)) {
        put_grouped_select(g, table, listed);
        return;
    }
    g->scope_count = 0;
    if (chance(g, 25)) {
        put_inserted_whole_select(g, table, listed);
        return;
    }
    sqlite3_str *main_text = begin_fragment(g);
    put(g, " FROM ");
    int shape = random_below(g, 100);
    if (shape < 8)
        put_derived_table(g);
    else
        put_table_ref(g, any_table(g, chance(g, 5) ? TABLE_SINGLETON : TABLE_SCANNED));
    if (shape >= 90)
        put_fan_out(g);
    g->is_reordered |= shape < 8 || shape >= 90;
    put_joins_and_where(g, 0, random_below(g, 5) / 2);
    char *rest = end_fragment(g, main_text);
    put(g, " SELECT ");
    put_inserted_values(g, table, listed);
    put(g, "%z", rest);
}

static void put_insert(generator *g)
{
    const table_model *table =
        any_table(g, TABLE_COMPONENT | TABLE_TEMPLATE | TABLE_EVENT | TABLE_FREESTANDING);
    bool is_component = table->kind == TABLE_COMPONENT;
    put(g, "%s INTO ",
        chance(g, is_component || table->key_count ? 85 : 10)
            ? one_of(g, "INSERT OR IGNORE|INSERT OR REPLACE|REPLACE")
            : "INSERT");
    put_name(g, table->name);
    unsigned listed = ~0U;
    if (table->kind == TABLE_TEMPLATE || chance(g, 60)) {
        listed = (unsigned)random_below(g, 1 << MAX_COLUMNS);
        listed = 1U | (listed & (unsigned)random_below(g, 1 << MAX_COLUMNS));
        listed |= (1U << table->key_count) - 1;
        put(g, is_component ? "(entity" : "(");
        for (int i = 0; i < table->column_count; i++)
            if (listed >> i & 1)
                put(g, "%s%s", i || is_component ? ", " : "", table->columns[i].name);
        put(g, ")");
    }
    bool values = chance(g, 12);
    bool is_sorted = !values && chance(g, 50);
    put(g, values ? " VALUES " : "");
    for (int i = 0, count = chance(g, values ? 50 : 8) ? 2 : 1; i < count; i++) {
        put(g, "%s%s", i == 0 ? "" : values ? ", " : " UNION ALL", values ? "(" : "");
        (values ? put_inserted_values : put_inserted_select)(g, table, listed);
        put(g, values ? ")" : "");
    }
    int count = is_component;
    for (int i = 0; i < table->column_count; i++)
        count += (int)(listed >> i & 1);
    for (int i = 1; is_sorted && i <= count; i++)
        put(g, "%s%d%s", i > 1 ? ", " : " ORDER BY ", i, chance(g, 20) ? " DESC" : "");
    g->is_nondeterministic |= !is_sorted && g->is_reordered;
}

static void put_ordered_rows(generator *g)
{
    put(g, "SELECT * FROM (");
    put_select(g, random_below(g, 3));
    put(g, ")");
    put_total_order(g);
}

static void put_host_insert(generator *g)
{
    put(g, "INSERT INTO results ");
    put_ordered_rows(g);
}

/* Lists what lookups give for each row of a grid or a relation, as a cellular automaton reads. */
static void put_lookups_for_each_row(generator *g)
{
    sqlite3_str *main_text = begin_fragment(g);
    const table_ref *table =
        put_table_ref(g, any_table(g, chance(g, 80) ? TABLE_GRID : TABLE_RELATION));
    char *from = end_fragment(g, main_text);
    put(g, "SELECT ");
    put_column(g, table, table->table->columns[0].name);
    put(g, " AS who");
    for (int i = 1; i < SELECTED_COLUMNS; i++) {
        put(g, ", ");
        put_lookup_subquery(g, true);
        put(g, " AS %s", selected_rows.columns[i].name);
    }
    put(g, " FROM %z", from);
}

void put_statement(generator *g)
{
    int kind = random_below(g, 100);
    g->scope_count = g->aliases = 0;
    g->is_nondeterministic = g->is_reordered = false;
    g->allows_nondeterminism = chance(g, 8);
    g->is_view = kind < 33;
    (kind < 7     ? put_lookups_for_each_row
     : g->is_view ? put_ordered_rows
     : kind < 37  ? put_host_insert
     : kind < 70  ? put_update
     : kind < 80  ? put_delete
                  : put_insert)(g);
}
