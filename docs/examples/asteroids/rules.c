/* Hot reloading of the rules. The file first runs in an empty staging world. The tables, phases and
 * systems that it declares there are then copied to the live world in one transaction. The live
 * world keeps its entities and timers. */
#include "game.h"

#include <stdio.h>

/* Selects, for each table: its CREATE statement, its name, the part of the statement after CREATE
 * VIRTUAL TABLE, and the arguments between its brackets. */
static const char declarations[] =
    "SELECT sql, name, substr(sql, length('CREATE VIRTUAL TABLE ')),"
    "       substr(sql, instr(sql, '(') + 1, length(sql) - instr(sql, '(') - 1)"
    "FROM sqlite_schema WHERE name IN (SELECT name FROM ecs_components) ORDER BY rowid";

/* Each query runs on the staging world, and returns SQL to run on the live world. */
static const char *const migrations[] = {
    "SELECT format('INSERT OR IGNORE INTO ecs_phases(name, priority) VALUES (%Q, 0);"
    "               UPDATE ecs_phases SET priority = %d, interval = %s WHERE name = %Q',"
    "              name, priority, quote(interval), name) FROM ecs_phases",

    "SELECT format('DELETE FROM ecs_systems WHERE sql IS NOT NULL AND name NOT IN (%s)',"
    "              group_concat(quote(name))) FROM ecs_systems",

    /* An existing system is updated in place, so it remembers which events it has read. Priorities
     * are renumbered to give the order of the file. */
    "SELECT format('INSERT INTO ecs_systems(name, sql) SELECT %Q, %Q"
    "               WHERE NOT EXISTS (SELECT 1 FROM ecs_systems WHERE name = %Q);"
    "               UPDATE ecs_systems SET sql = %Q, phase = %Q, priority = %d, interval = %s,"
    "                 every = %s, enabled = %d, include_disabled = %d WHERE name = %Q',"
    "              name, sql, name, sql, phase, row_number() OVER (ORDER BY priority, rowid),"
    "              quote(interval), quote(every), enabled, include_disabled, name)"
    "FROM ecs_systems"};

static sqecs_status check_sql(game *g, sqlite3 *db, int code)
{
    return code == SQLITE_OK ? SQECS_OK : sqecs_fail(g->world, sqlite3_errmsg(db));
}

typedef struct migration {
    game *game;
    sqecs_status status;
} migration;

static int run_statements(void *context, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    migration *t = context;
    sqlite3 *live = t->game->db;
    t->status = check_sql(t->game, live, sqlite3_exec(live, values[0], NULL, NULL, NULL));
    return t->status != SQECS_OK;
}

static int declare_table(void *context, int count, char **values, char **names)
{
    migration *t = context;
    game *g = t->game;
    if (!sqecs_component_find(g->world, values[1]))
        return run_statements(context, count, values, names);
    if (!g->active_rules || !SDL_strstr(g->active_rules, values[2] + 1))
        t->status = sqecs_alter(g->world, values[1], values[3], 0);
    return t->status != SQECS_OK;
}

static sqecs_status migrate(game *g, sqlite3 *staging, const char *query, sqlite3_callback apply)
{
    migration t = {g, SQECS_OK};
    int code = sqlite3_exec(staging, query, apply, &t, NULL);
    return t.status != SQECS_OK ? t.status : check_sql(g, staging, code);
}

/* Runs a tick and rolls it back, to catch rules that fail only when they run. */
static sqecs_status dry_run_tick(game *g)
{
    sqecs_status status = sqecs_begin(g->world);
    if (status != SQECS_OK)
        return status;
    input keys = g->keys;
    status = sqecs_tick(g->world, 1.0 / TICKS_PER_SECOND, 1);
    g->keys = keys;
    sqecs_rollback(g->world);
    return status;
}

static sqecs_status migrate_all(game *g, sqlite3 *staging)
{
    sqecs_status status = migrate(g, staging, declarations, declare_table);
    for (size_t i = 0; status == SQECS_OK && i < SDL_arraysize(migrations); i++)
        status = migrate(g, staging, migrations[i], run_statements);
    if (status == SQECS_OK)
        status = game_attach_systems(g);
    return status == SQECS_OK ? dry_run_tick(g) : status;
}

static sqecs_status open_staging(game *g, const char *text, sqlite3 **staging)
{
    int code = sqlite3_open(":memory:", staging);
    if (code == SQLITE_OK)
        code = sqlite3_ecs_init(*staging, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(*staging, text, NULL, NULL, NULL);
    return check_sql(g, *staging, code);
}

bool rules_apply(game *g, const char *text)
{
    sqlite3 *staging = NULL;
    sqecs_status status = sqecs_begin(g->world);
    bool begun = status == SQECS_OK;
    if (begun)
        status = open_staging(g, text, &staging);
    if (status == SQECS_OK)
        status = migrate_all(g, staging);
    sqlite3_close(staging);
    if (status != SQECS_OK) {
        printf("%s: %s\n", g->rules_path, sqecs_message(g->world));
        if (begun)
            sqecs_rollback(g->world);
        return false;
    }
    char *copy = sqlite3_mprintf("%s", text);
    sqlite3_free(g->active_rules);
    g->active_rules = copy;
    return sqecs_commit(g->world) == SQECS_OK;
}

void rules_reload_if_changed(game *g)
{
    /* While an editor saves, the file may be missing or empty for a moment. */
    char *text = SDL_LoadFile(g->rules_path, NULL);
    if (!text || !*text || SDL_strcmp(text, g->last_read_rules) == 0) {
        SDL_free(text);
        return;
    }
    SDL_free(g->last_read_rules);
    g->last_read_rules = text;
    puts(rules_apply(g, text) ? "The rules are reloaded." : "The old rules stay in force.");
    console_prompt(g);
}
