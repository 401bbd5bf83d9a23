/* The action that takes another, random action while a SELECT is part of the way through a
 * table. */
#include "model/trial.h"

#include <string.h>

static const action *pick_plain_action(const trial *t)
{
    static const action *const groups[] = {row_actions,      row_actions,     call_actions,
                                           schedule_actions, history_actions, transaction_actions,
                                           relation_actions, grid_actions};
    uint64_t number = (uint64_t)integer_in(t, "$I");
    const action *group = groups[number % COUNT_OF(groups)];
    uint64_t count = 1;
    while (group[count].weight)
        count++;
    const action *picked = &group[number / COUNT_OF(groups) % count];
    return picked->procedure || strstr(picked->text, "ecs_alter") ? NULL : picked;
}

/* Reads the rest of the scan. It must continue in slot order, return only rows that exist now, and
 * return every later row that existed both before and after `step`. There are two exceptions: a
 * load replaces all rows, and a schema change may abort the scan. */
static void finish_scan(trial *t, sqlite3_stmt *scan, const char *table, const char *before,
                        const action *step)
{
    int64_t last = sqlite3_column_int64(scan, 0) & UINT32_MAX;
    int64_t first = last;
    const char *visited = "0";
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(scan)) == SQLITE_ROW) {
        long long entity = sqlite3_column_int64(scan, 0);
        if ((entity & UINT32_MAX) <= last)
            fail("the scan went back to entity %lld", entity);
        last = entity & UINT32_MAX;
        visited = text("%s, %lld", visited, entity);
    }
    if (code == SQLITE_ABORT)
        return;
    if (code != SQLITE_DONE)
        fail("the scan gave: %s", sqlite3_errmsg(t->db));
    must_equal("the rows that the scan made up",
               must(t->oracle,
                    "SELECT value FROM json_each('[%s]') WHERE value EXCEPT SELECT entity FROM %s",
                    visited, table),
               "");
    if (strstr(step->text, "_load("))
        return;
    must_equal("the rows that the scan missed",
               must(t->oracle,
                    "SELECT entity FROM %s WHERE entity & 0xffffffff > %lld AND entity IN (%s) AND "
                    "entity NOT IN (%s)",
                    table, (long long)first, before, visited),
               "");
}

static bool step_under_cursor(trial *t)
{
    static const char *const tables[] = {
        "ecs_entities",
        "position",
        "health",
        "velocity",
        "link",
        "label",
        "(SELECT id AS entity FROM quest WHERE id > 0)",
        "(SELECT 1 + x + 64 * y AS entity FROM tile WHERE y IN (0, 28, 56) AND height > 3)"};
    const char *table = tables[integer_in(t, "$N") + 2 * integer_in(t, "$L")];
    const action *step = pick_plain_action(t);
    if (!step || t->large_world)
        return false;
    const char *before = must(t->oracle, "SELECT group_concat(entity) FROM %s", table);
    sqlite3_stmt *scan = NULL;
    sqlite3_prepare_v2(t->db, text("SELECT * FROM %s", table), -1, &scan, NULL);
    bool has_rows = sqlite3_step(scan) == SQLITE_ROW;
    if (has_rows) {
        log_line(t,
                 text("-- the next step is taken after the first row of SELECT * FROM %s", table));
        take_step(t, t->db, step);
        finish_scan(t, scan, table, before, step);
    }
    sqlite3_finalize(scan);
    return has_rows;
}

const action cursor_actions[] = {
    {25, .text = "a step under a cursor", .procedure = step_under_cursor}, {0}};
