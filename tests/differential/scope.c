/* Tracks the tables that the SQL being generated can refer to. */
#include "differential/generator.h"

#include <string.h>

const table_ref *add_table_ref(generator *g, const table_model *table)
{
    table_ref *made = &g->scope[g->scope_count++];
    made->table = table;
    sqlite3_snprintf(sizeof made->alias, made->alias, "m%d", g->aliases++);
    return made;
}

const table_ref *put_table_ref(generator *g, const table_model *table)
{
    const table_ref *made = add_table_ref(g, table);
    put(g, chance(g, 5) ? "main." : "");
    put_name(g, table->name);
    put(g, chance(g, 50) ? " AS " : " ");
    put_name(g, made->alias);
    return made;
}

hidden_scope hide_scope(generator *g, int first, int end)
{
    hidden_scope hidden = {.count = g->scope_count};
    memcpy(hidden.scope, g->scope, sizeof hidden.scope);
    memmove(g->scope + first, g->scope + end, (size_t)(g->scope_count - end) * sizeof *g->scope);
    g->scope_count -= end - first;
    return hidden;
}

void restore_scope(generator *g, const hidden_scope *hidden)
{
    memcpy(g->scope, hidden->scope, sizeof g->scope);
    g->scope_count = hidden->count;
}

static bool is_ambiguous(const generator *g, const char *column)
{
    int owners = 0;
    for (const table_ref *at = g->scope; at < g->scope + g->scope_count; at++)
        for (int i = 0; i < at->table->column_count; i++)
            owners += strcmp(at->table->columns[i].name, column) == 0;
    return owners != 1;
}

void put_column(generator *g, const table_ref *from, const char *column)
{
    if (g->is_qualified || (is_ambiguous(g, column) && g->scope_count > 1) || chance(g, 50)) {
        put_name(g, from->alias);
        put(g, ".");
    }
    put_name(g, column);
}
