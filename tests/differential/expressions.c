/* Generates expressions from patterns. Brackets are often left out, to test operator precedence. */
#include "differential/generator.h"

#include <string.h>

/* Writes a column of a random table in scope. Returns false, and writes nothing, if that table has
 * no column of the class. */
static bool put_any_column(generator *g, int visible, column_class class)
{
    const table_ref *from =
        visible ? &g->scope[chance(g, 40) ? visible - 1 : random_below(g, visible)] : NULL;
    const column_model *column = from ? any_column(g, from->table, class) : NULL;
    if (column)
        put_column(g, from, column->name);
    return column;
}

void put_id(generator *g, int visible)
{
    const table_ref *from = visible ? &g->scope[random_below(g, visible)] : NULL;
    bool keyed = from && (from->table->kind & TABLE_KEYED);
    if (from && (!keyed || chance(g, 40)) && put_any_column(g, visible, COLUMN_ENTITY))
        return;
    if (!keyed || chance(g, 4)) {
        put(g, "%s", one_of(g, "1|2|3|5.0|2.5|4294967298|0|-1|NULL|ecs_entity('idle')"));
        return;
    }
    put_column(g, from, "entity");
    put(g, "%s", chance(g, 10) ? one_of(g, " + 1| - 1.0| / 2| % 7") : "");
}

/* Writes one of `words`. A view cannot have parameters, so there a parameter becomes 2. */
static void put_constant(generator *g, const char *words)
{
    const char *word = one_of(g, words);
    put(g, "%s", g->is_view && strchr(":@$", *word) ? "2" : word);
}

/* Expands one of `patterns`. N stands for a number, J for an integer, Q for a condition, W for
 * text, K for an id, D for the parameter :dt, and ! for the character |. Keywords must therefore be
 * in lower case. */
static void put_pattern(generator *g, const char *patterns, int depth)
{
    char pattern[128];
    sqlite3_snprintf(sizeof pattern, pattern, "%s", one_of(g, patterns));
    bool bracketed = chance(g, 70);
    put(g, bracketed ? "(" : "");
    for (const char *at = pattern; *at; at++) {
        if (*at == 'N')
            put_number(g, depth - 1 - random_below(g, 2));
        else if (*at == 'J')
            put_integer(g, depth - 1 - random_below(g, 2));
        else if (*at == 'Q')
            put_condition(g, depth - 1 - random_below(g, 2));
        else if (*at == 'W')
            put_text(g, depth - 1);
        else if (*at == 'D')
            put_constant(g, ":dt");
        else if (*at == 'K')
            put_id(g, g->scope_count);
        else
            put(g, "%c", *at == '!' ? '|' : *at);
    }
    put(g, bracketed ? ")" : "");
}

void put_integer(generator *g, int depth)
{
    if (depth > 0)
        put_pattern(
            g,
            "J + J|J - J|J * J|J / J|J % J|J / 2|J % 5|- J|~J|J & J|J ! J|J << J|J >> J|abs(J)|"
            "min(J, J)|max(J, J, J)|sign(N)|cast(N as integer)|coalesce(J, J)|iif(Q, J, J)|"
            "(J * 2654435761 + J) % 1000|(K * 1000003) & J|(J * J) % J|K % "
            "11|ecs_alive(K)|ecs_clamp(J, J, J)|(Q)|floor(J)|length(W)|halved(J)|J * "
            "6364136223846793005 >> 33",
            depth);
    else if (chance(g, 70) && put_any_column(g, g->scope_count, COLUMN_INTEGER))
        return;
    else if (chance(g, g->has_edge_values ? 15 : 1))
        put(g, "%s",
            one_of(g, "null|2147483647|4294967296|9007199254740991|-9007199254740991|94906267|63|"
                      "64|-64|9223372036854775807|-9223372036854775807"));
    else
        put_constant(g, "0|1|1|2|3|5|7|-1|-3|10|0x1f|:tick|@tick|true|false");
}

static void put_real(generator *g)
{
    if (chance(g, 75) && put_any_column(g, g->scope_count, COLUMN_REAL))
        return;
    if (chance(g, g->has_edge_values ? 15 : 2))
        put(g, "%s",
            one_of(g, "null|-0.0|1e308|9e999|-9e999|5e-324|3.4028235677973366e38|9007199254740993."
                      "0|1e19"));
    else
        put_constant(g, "0.0|0.5|1.0|2.|-1.5|.1|0.99|1e2|2.5e-1|:dt|:dt|$dt|:time|pi()");
}

void put_number(generator *g, int depth)
{
    int kind = random_below(g, 100);
    if (kind < 25)
        put_integer(g, depth);
    else if (depth <= 0)
        put_real(g);
    else if (kind < 55)
        put_pattern(g, "N + N|N - N|N * N|N / N|N % N|N + N * N|N - N * D|- N|N / 2|+ (N + 1)",
                    depth);
    else if (kind < 75)
        put_pattern(
            g,
            "min(N, N)|max(N, N)|min(N, N, N)|abs(N)|coalesce(N, N)|ifnull(N, N)|nullif(N, N)|"
            "iif(Q, N, N)|case when Q then N when Q then N else N end|case when Q then N end|"
            "case N when N then N when 1 then N else N end|cast(N as real)|cast(N as numeric)|"
            "ecs_clamp(N, N, N)|ecs_wrap(N, N, N)|ecs_wrap(N, -2, 5)|ecs_random(K)|ecs_random(N, "
            "N)|ecs_normal(K)|ecs_normal(N, N)",
            depth);
    else if (kind < 88)
        put_pattern(
            g,
            "sqrt(N)|pow(N, 2)|power(N, N)|floor(N)|ceil(N)|ceiling(N)|trunc(N)|round(N)|exp(N)|"
            "ln(N)|sin(N)|cos(N)|tan(N)|asin(N)|acos(N)|atan(N)|atan2(N, N)|atan2(N, -1)|sinh(N)|"
            "cosh(N)|tanh(N)|asinh(N)|acosh(N)|atanh(N)|mod(N, "
            "N)|degrees(N)|radians(N)|likely(N)|round(N, 1)|halved(N)",
            depth);
    else
        put_scalar_subquery(g, depth - 1);
}

void put_text(generator *g, int depth)
{
    if (depth > 0 && chance(g, 40))
        put_pattern(g,
                    "iif(Q, W, W)|coalesce(W, W)|nullif(W, W)|case W when 'run' then W else W end|"
                    "min(W, W)|max(W, W)|upper(W)|(W !! (J % 3))",
                    depth);
    else if (!chance(g, 70) || !put_any_column(g, g->scope_count, COLUMN_TEXT))
        put(g, "%s", one_of(g, "'idle'|'run'|'Run'|''|'it''s'|null"));
}

void put_condition(generator *g, int depth)
{
    int kind = random_below(g, 100);
    if (depth > 0 && kind < 25)
        put_pattern(g, "Q and Q|Q or Q|not Q|Q or Q and Q|(Q) is true|(Q) is not false|(Q) is null",
                    depth);
    else if (depth > 0 && kind < 50)
        put_subquery_test(g, depth - 1);
    else if (kind < 56)
        put_pattern(g,
                    "(W = W)|(W <> W)|(W is W)|(W is not null)|(W in (W, 'run'))|(W not in ('', "
                    "W))|(W < W)|(W >= W)|(W like 'r%')",
                    depth);
    else if (kind < 64)
        put_pattern(g, "K = K|K <> K|K is null|K notnull|K = 3|K in (1, 2, 5)|K > 4", depth);
    else
        put_pattern(
            g,
            "N < N|N <= N|N > N|N >= N|N < N|N > 0|J = J|N == N|N <> N|N is N|N is not N|N isnull|"
            "N not null|N between N and N|N not between N and N|J in (J, J, N)|J not in (J, 2)|"
            "J in ()|N is distinct from N|(J, J) = (J, J)|(J, N) <> (J, N)|J|J % 2 = 0",
            depth);
}
