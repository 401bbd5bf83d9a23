/* Chooses random values for the placeholders $A to $z, and substitutes them into an action's
 * text. */
#include "model/trial.h"

#include <stdlib.h>
#include <string.h>

static int below(uint64_t *state, int bound)
{
    return (int)(next_random(state) % (uint64_t)bound);
}

/* `choices` are separated by bars. */
static const char *one_of(uint64_t *state, const char *choices)
{
    int count = 1;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (int skipped = below(state, count); skipped > 0; skipped--)
        choices = strchr(choices, '|') + 1;
    return text("%.*s", (int)strcspn(choices, "|"), choices);
}

/* Picks an entity, usually one of the same twelve, so that steps interact even in a large world.
 * One pick in ten is a destroyed entity. */
static const char *pick_entity(trial *t, uint64_t *state)
{
    const char *source = below(state, 10) == 0
                             ? "SELECT (generation - 1) << 32 | slot AS entity FROM slots"
                             : "SELECT entity FROM ecs_entities";
    int among = below(state, 4) == 0 ? 1 << 20 : 12;
    return must(t->oracle,
                "WITH e AS (%s) SELECT ifnull((SELECT entity FROM e ORDER BY entity * 37 %% 1009, "
                "entity LIMIT 1 OFFSET %d %% max(1, (SELECT count(*) FROM e))), 1)",
                source, below(state, among));
}

/* Picks an id that is an edge case: its slot is at the boundary of a group or page, or very high,
 * and its generation may be near the limit. */
static const char *pick_id(uint64_t *state)
{
    const char *generation = one_of(state, "0|0|0|0|1|5|2097151|2097152");
    const char *index = one_of(state, "1|2|9|63|64|65|1023|1024|1025|2048|3073|70000|4294967295");
    return text("%lld", strtoll(generation, NULL, 10) << 32 | strtoll(index, NULL, 10));
}

void choose_placeholders(trial *t, uint64_t *state)
{
    static const char *const choices['z' - 'A' + 1] = {
        ['D' - 'A'] = "0.25|0.5|1.0|0.0",
        ['E' - 'A'] = "dust|ship|ship|boss",
        ['F' - 'A'] = "0|1|2|3|4.5|-2|-0.5|9",
        ['G' - 'A'] = "0|1|2|3|-1.5",
        ['H' - 'A'] = "input|update|update|physics|physics|render",
        ['J' - 'A'] = "NULL|0.5|0.75",
        ['K' - 'A'] = "|||OR IGNORE|OR IGNORE|OR FAIL|OR FAIL|OR ROLLBACK",
        ['L' - 'A'] = "0|1",
        ['M' - 'A'] = "2|3|4",
        ['N' - 'A'] = "0|1|2|3|4|5",
        ['O' - 'A'] = "|||OR IGNORE|OR IGNORE|OR REPLACE|OR REPLACE|OR FAIL|OR FAIL|OR ROLLBACK",
        ['P' - 'A'] = "spare_a|spare_a|spare_b",
        ['Q' - 'A'] = "spare_a|spare_b|spare_b|spare_c",
        ['S' - 'A'] = "a|a|a|b",
        ['T' - 'A'] = "'boss'|'it''s'|'Ünï \"code\"'|'7'|'boss'|NULL",
        ['V' - 'A'] = "1|10|49|50|60|-5|-32760|'7'|20.0|7.5|'abc'|40000",
        ['W' - 'A'] = "NULL, 1|NULL, 1|NULL, 1|NULL, 2|NULL, 3|0.5, 1|0.75, 1",
        ['c' - 'A'] = "36|36|17|40",
        ['g' - 'A'] = "3|3|1",
        ['l' - 'A'] = "58|58|29",
        ['x' - 'A'] = "0|1|14|15|15|16|16|31|32|35|36|-1",
        ['y' - 'A'] = "0|0|27|28|28|28|28|56|57|58"};
    const char **values = t->placeholders.values;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        values[i] = i < 3 ? pick_entity(t, state) : choices[i] ? one_of(state, choices[i]) : "";
    values['X' - 'A'] = pick_id(state);
    values['I' - 'A'] = text("%lld", (long long)(next_random(state) >> 2));
    const game_table *table = &game_tables[below(state, GAME_TABLES)];
    values['U' - 'A'] = text("%Q, %Q", table->name, table->fields);
    int system = below(state, GAME_SYSTEMS);
    values['Y' - 'A'] = game_systems[system].name;
    values['Z' - 'A'] = text("%Q", game_systems[system].sql);
    values['R' - 'A'] = text("%d", below(state, 4) * GAME_SYSTEMS + system);
}

const char *fill(const trial *t, const char *pattern)
{
    const char *filled = "";
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2)
        filled = text("%s%.*s%s", filled, (int)(mark - pattern), pattern,
                      t->placeholders.values[mark[1] - 'A']);
    return text("%s%s", filled, pattern);
}

int64_t integer_in(const trial *t, const char *pattern)
{
    return strtoll(fill(t, pattern), NULL, 10);
}

double real_in(const trial *t, const char *pattern)
{
    return strtod(fill(t, pattern), NULL);
}

sqecs_entity entity_in(const trial *t, const char *pattern)
{
    return (sqecs_entity)integer_in(t, pattern);
}

sqecs_component table_in(const trial *t, const char *pattern)
{
    return sqecs_component_find(t->world, fill(t, pattern));
}
