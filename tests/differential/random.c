#include "differential/generator.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

int random_below(generator *g, int count)
{
    return (int)(sqe_hash_word(0, g->state++) % (uint64_t)count);
}

bool chance(generator *g, int percent)
{
    return random_below(g, 100) < percent;
}

const char *one_of(generator *g, const char *words)
{
    static char chosen[128];
    int count = 1;
    for (const char *at = words; (at = strchr(at, '|')); at++)
        count++;
    for (int skipped = random_below(g, count); skipped > 0; skipped--)
        words += strcspn(words, "|") + 1;
    return sqlite3_snprintf(sizeof chosen, chosen, "%.*s", (int)strcspn(words, "|"), words);
}

void put(generator *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_str_vappendf(g->sql, format, arguments);
    va_end(arguments);
}

sqlite3_str *begin_fragment(generator *g)
{
    sqlite3_str *main_text = g->sql;
    g->sql = sqlite3_str_new(NULL);
    return main_text;
}

char *end_fragment(generator *g, sqlite3_str *main_text)
{
    char *fragment = sqlite3_str_finish(g->sql);
    g->sql = main_text;
    return fragment;
}

void put_name(generator *g, const char *name)
{
    bool quoted = !strchr(name, '(') && chance(g, 10);
    put(g, quoted ? one_of(g, "\"%s\"|[%s]|`%s`") : "%s", name);
}

char *respelled(generator *g, const char *sql)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    int style = random_below(g, 6);
    bool in_text = false;
    for (; *sql; sql++) {
        in_text ^= *sql == '\'';
        if (in_text || style > 1)
            sqlite3_str_appendchar(text, 1, *sql);
        else if (*sql == ' ' && chance(g, 10))
            sqlite3_str_appendall(text, one_of(g, "\t|\r\n| /* it's; */ | -- \"why\"\n"));
        else
            sqlite3_str_appendchar(text, 1, (char)(style ? toupper(*sql) : tolower(*sql)));
    }
    return sqlite3_str_finish(text);
}
/* Random choices, and helpers that append to the SQL being generated. */
