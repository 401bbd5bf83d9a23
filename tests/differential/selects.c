/* Generates complete SELECTs. Each has the same four columns, with one type in each, so any can be
 * used in place of another. Orders have no ties and sums are exact, so SQL allows only one result,
 * unless `allows_nondeterminism` is set. */
#include "differential/generator.h"

const table_model selected_rows = {.kind = TABLE_SELECTED,
                                   .column_count = SELECTED_COLUMNS,
                                   .columns = {{.name = "who", .class = COLUMN_ENTITY},
                                               {.name = "whole", .class = COLUMN_INTEGER},
                                               {.name = "part", .class = COLUMN_REAL},
                                               {.name = "word", .class = COLUMN_TEXT}}};

void put_exact(generator *g, column_class class)
{
    const table_ref *last =
        g->scope_count
            ? &g->scope[g->scope_count - 1 - random_below(g, 4) / 3 * (g->scope_count > 1)]
            : NULL;
    const column_model *column = last ? any_column(g, last->table, class) : NULL;
    bool is_exact = class == COLUMN_ENTITY || class == COLUMN_TEXT || g->allows_nondeterminism ||
                    (last && last->table->kind == TABLE_SELECTED);
    if (last && class == COLUMN_ENTITY && (last->table->kind & TABLE_KEYED) && chance(g, 50)) {
        put_column(g, last, "entity");
    } else if (column && is_exact && chance(g, 60)) {
        put_column(g, last, column->name);
    } else if (class == COLUMN_TEXT) {
        put_text(g, 1);
    } else {
        put(g, "CAST(");
        if (class == COLUMN_ENTITY)
            put_id(g, g->scope_count);
        else
            (class == COLUMN_REAL ? put_number : put_integer)(g, random_below(g, 5) / 2);
        put(g, " AS INT)%s",
            class == COLUMN_ENTITY ? ""
            : class == COLUMN_REAL ? g->allows_nondeterminism ? " / 7.0" : " % 200 / 4.0"
                                   : one_of(g, " % 1000| % 1000| % 3"));
    }
}

void put_total_order(generator *g)
{
    int first = random_below(g, SELECTED_COLUMNS);
    int count = g->allows_nondeterminism ? 1 + random_below(g, 2) : SELECTED_COLUMNS;
    g->is_nondeterministic |= g->allows_nondeterminism;
    for (int i = 0; i < count; i++)
        put(g, "%s%s%s", i ? ", " : " ORDER BY ",
            selected_rows.columns[(first + i) % SELECTED_COLUMNS].name,
            one_of(g, "||| DESC| DESC| ASC NULLS LAST| DESC NULLS FIRST"));
}

void put_exact_aggregate(generator *g, column_class class)
{
    bool counts = class == COLUMN_INTEGER && chance(g, 35);
    bool sums = class == COLUMN_REAL || class == COLUMN_INTEGER ? chance(g, 65) : false;
    g->is_nondeterministic |= g->allows_nondeterminism;
    if (counts && chance(g, 50)) {
        put(g, "count(*)");
    } else {
        put(g, "%s(",
            counts                 ? "count"
            : !sums                ? one_of(g, "min|max")
            : class == COLUMN_REAL ? one_of(g, "sum|total|avg")
                                   : "sum");
        put(g, "%s", g->in_window ? "" : one_of(g, "|||ALL |DISTINCT "));
        put_exact(g, counts ? (column_class)random_below(g, COLUMN_TEXT + 1) : class);
        put(g, ")");
    }
    /* Older versions of SQLite get min() and max() wrong with a FILTER and a frame that moves. */
    if ((counts || sums || !g->in_window) && chance(g, 15)) {
        put(g, " FILTER (WHERE ");
        put_condition(g, 0);
        put(g, ")");
    }
}

/* An average is not exact, so a real result is truncated to a multiple of 0.25. */
static void put_aggregated_column(generator *g, column_class class)
{
    bool is_truncated = class == COLUMN_REAL && !g->allows_nondeterminism;
    put(g, is_truncated ? "CAST(4 * " : "");
    put_exact_aggregate(g, class);
    put(g, is_truncated ? " AS INT) %% 2000 / 4.0" : class == COLUMN_INTEGER ? " %% 1000" : "");
}

static void put_column_alias(generator *g, int column)
{
    put(g, " AS %s%s", selected_rows.columns[column].name,
        column + 1 < SELECTED_COLUMNS ? ", " : "");
}

static void put_plain_select(generator *g, int depth)
{
    char *from = from_and_where(g, depth);
    put(g, "SELECT %s", chance(g, 20) ? "DISTINCT " : "");
    for (int i = 0; i < SELECTED_COLUMNS; i++) {
        put_exact(g, selected_rows.columns[i].class);
        put_column_alias(g, i);
    }
    put(g, "%z", from);
}

static void put_grouped_select(generator *g, int depth)
{
    int outer = g->scope_count;
    char *from = from_and_where(g, depth);
    int keys = chance(g, 20)   ? 0
               : chance(g, 60) ? 1 << random_below(g, SELECTED_COLUMNS)
                               : random_below(g, 15);
    hidden_scope hidden = hide_scope(g, 0, outer);
    put(g, "SELECT ");
    for (int i = 0; i < SELECTED_COLUMNS; i++) {
        (keys >> i & 1 ? put_exact : put_aggregated_column)(g, selected_rows.columns[i].class);
        put_column_alias(g, i);
    }
    put(g, "%z", from);
    for (int i = 0; i < SELECTED_COLUMNS; i++)
        if (keys >> i & 1)
            put(g, "%s%d", keys & ((1 << i) - 1) ? ", " : " GROUP BY ", i + 1);
    if (chance(g, 25)) {
        put(g, " HAVING ");
        put_exact_aggregate(g, COLUMN_INTEGER);
        put(g, " %s", one_of(g, "> 1|<> 2|< 50|IS NOT NULL"));
    }
    restore_scope(g, &hidden);
}

/* Writes a SELECT with bare columns beside min(entity) or max(entity). They are deterministic,
 * because an entity has only one row. */
static void put_bare_select(generator *g, int depth)
{
    (void)depth;
    int outer = g->scope_count;
    sqlite3_str *main_text = begin_fragment(g);
    const table_ref *table = put_table_ref(g, any_table(g, TABLE_COMPONENT | TABLE_TEMPLATE));
    char *from = end_fragment(g, main_text);
    hidden_scope hidden = hide_scope(g, 0, outer);
    put(g, "SELECT %s(entity) AS who, ", one_of(g, "min|max"));
    for (int i = 1; i < SELECTED_COLUMNS; i++) {
        put_exact(g, selected_rows.columns[i].class);
        put_column_alias(g, i);
    }
    restore_scope(g, &hidden);
    put(g, " FROM %z GROUP BY %s.entity %% %d", from, table->alias, 1 + random_below(g, 5));
}

/* ---- Windows ---- */

static void put_frame(generator *g, bool has_one_number)
{
    static const char *const ends[] = {"UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING",
                                       "CURRENT ROW",         "1 FOLLOWING", "4 FOLLOWING",
                                       "UNBOUNDED FOLLOWING"};
    int start = random_below(g, 6);
    int end = SQE_MAX(start, 1);
    end += random_below(g, 7 - end);
    put(g, " %s BETWEEN %s AND %s", one_of(g, has_one_number ? "RANGE|GROUPS" : "ROWS|GROUPS"),
        ends[start], ends[end]);
}

/* Writes a call of a window function. Its ORDER BY may have ties only if the function gives peers
 * the same result. */
static void put_window_call(generator *g, const column_model *column)
{
    int kind = random_below(g, 10);
    bool ranks = kind < 3 && (column->class == COLUMN_INTEGER || column->class == COLUMN_REAL);
    bool has_ties = false;
    bool is_truncated = column->class == COLUMN_REAL && !g->allows_nondeterminism;
    put(g, is_truncated ? "CAST(64 * " : "");
    if (ranks) {
        has_ties = column->class == COLUMN_REAL || chance(g, 40);
        put(g, "%s",
            one_of(g, column->class == COLUMN_REAL ? "percent_rank()|cume_dist()"
                      : has_ties                   ? "rank()|dense_rank()"
                                                   : "row_number()|ntile(3)|ntile(50)"));
    } else if (kind < 6) {
        put(g,
            one_of(g, "lag(%s)|lead(%s)|lag(%s, 2)|lead(%s, 3, %s)|lag(%s, 0)|first_value(%s)|"
                      "last_value(%s)|nth_value(%s, 2)"),
            column->name, column->name);
    } else {
        has_ties = chance(g, 50);
        g->in_window = true;
        put_exact_aggregate(g, column->class);
        g->in_window = false;
    }
    put(g, " OVER (%s",
        one_of(g, "||PARTITION BY word|PARTITION BY who % 3|PARTITION BY whole > 0, word"));
    bool is_ordered = !has_ties || chance(g, 80);
    if (!has_ties)
        put_total_order(g);
    else if (is_ordered)
        put(g, " ORDER BY %s", one_of(g, "whole|part DESC|whole DESC NULLS FIRST|part NULLS LAST"));
    if (is_ordered && !ranks && chance(g, 60))
        put_frame(g, has_ties);
    put(g, is_truncated                      ? ") AS INT) %% 2000 / 4.0"
           : column->class == COLUMN_INTEGER ? ") %% 1000"
                                             : ")");
}

static void put_window_select(generator *g, int depth)
{
    int outer = g->scope_count;
    sqlite3_str *main_text = begin_fragment(g);
    put_select(g, depth - 1);
    char *rows = end_fragment(g, main_text);
    const table_ref *table = add_table_ref(g, &selected_rows);
    hidden_scope hidden = hide_scope(g, 0, outer);
    put(g, "SELECT ");
    for (int i = 0; i < SELECTED_COLUMNS; i++) {
        if (chance(g, 55))
            put_window_call(g, &selected_rows.columns[i]);
        else
            put(g, "%s", selected_rows.columns[i].name);
        put_column_alias(g, i);
    }
    restore_scope(g, &hidden);
    put(g, " FROM (SELECT DISTINCT * FROM (%z)) %s", rows, table->alias);
}

/* ---- Selects of selects ---- */

static void put_compound_operand(generator *g, int depth)
{
    int outer = g->scope_count;
    if (depth > 0 && chance(g, 25)) {
        put(g, "SELECT * FROM (");
        put_select(g, depth);
        put(g, ")");
    } else {
        (chance(g, 75) ? put_plain_select : put_grouped_select)(g, depth);
    }
    g->scope_count = outer;
}

static void put_compound(generator *g, int depth)
{
    put_compound_operand(g, depth - 1);
    for (int operands = 1 + random_below(g, 4) / 3; operands > 0; operands--) {
        put(g, " %s ", one_of(g, "UNION ALL|UNION ALL|UNION|UNION|EXCEPT|INTERSECT"));
        if (chance(g, 15))
            put(g, "VALUES (1, 0, 0.0, 'run'), (NULL, 2, NULL, NULL), (2, 1, 0.25, 'idle')");
        else
            put_compound_operand(g, depth - 1);
    }
}

static void put_top_rows(generator *g, int depth)
{
    put(g, "SELECT * FROM (");
    put_select(g, depth - 1);
    put(g, ")");
    put_total_order(g);
    put(g, " LIMIT %s", one_of(g, "1|1|2|5|5|40|0|-1 OFFSET 2|3 OFFSET 1|2, 4"));
}

/* Writes a common table expression that is read twice, so the executor may share its rows. */
static void put_common_table(generator *g, int depth)
{
    int name = g->aliases++;
    put(g, "WITH w%d AS %s(", name, one_of(g, "|MATERIALIZED |NOT MATERIALIZED "));
    put_select(g, depth - 1);
    put(g, ") SELECT * FROM w%d a WHERE %s (SELECT b.%s FROM w%d b WHERE b.%s", name,
        chance(g, 50)   ? "whole NOT IN"
        : chance(g, 50) ? "whole IN"
                        : "EXISTS",
        "whole + 1", name, one_of(g, "who = a.who)|part < a.part)|word = 'run')|word IS a.word)"));
}

static void put_recursion(generator *g, int depth)
{
    int name = g->aliases++;
    put(g, "WITH RECURSIVE r%d(who, whole, part, word, step) AS (SELECT *, 0 FROM (", name);
    put_select(g, depth - 1);
    put(g, ") %s ", one_of(g, "UNION|UNION ALL"));
    put(g,
        one_of(
            g,
            "SELECT who, (whole * 7 + 1) %% 1000, part, word, step + 1 FROM r%d WHERE step < 3|"
            "SELECT p2, whole, part + 0.25, 'run', step + 1 FROM r%d JOIN c2 ON entity = who WHERE "
            "step < 4|"
            "SELECT entity, step, part, word, step + 1 FROM c2, r%d WHERE p2 = who AND step < 2"),
        name);
    put(g, ") SELECT who, whole, part, word FROM r%d", name);
}

void put_select(generator *g, int depth)
{
    static void (*const kinds[])(generator *, int) = {
        put_plain_select,   put_plain_select, put_plain_select,  put_grouped_select,
        put_grouped_select, put_bare_select,  put_window_select, put_window_select,
        put_compound,       put_compound,     put_top_rows,      put_top_rows,
        put_common_table,   put_recursion};
    int outer = g->scope_count;
    bool in_window = g->in_window;
    g->in_window = false;
    g->nesting++;
    kinds[random_below(g, depth > 0 ? SQE_COUNT_OF(kinds) : 6)](g, depth);
    g->nesting--;
    g->in_window = in_window;
    g->scope_count = outer;
}
