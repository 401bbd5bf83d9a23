/* Reloading the rules. The file runs in a world of its own, the draft, and what it declares there
 * is carried over to the live world in one transaction. Entities and timers stay. */
#include "game.h"

#include <stdio.h>

/* For each table: its CREATE statement, its name, the statement as typed, and its arguments. */
static const char declarations[] =
    "SELECT sql, name, substr(sql, length('CREATE VIRTUAL TABLE ')),"
    "       substr(sql, instr(sql, '(') + 1, length(sql) - instr(sql, '(') - 1)"
    "FROM sqlite_schema WHERE name IN (SELECT name FROM ecs_components) ORDER BY rowid";

/* Each query, run on the draft, writes statements for the live world. */
static const char *const migrations[] = {
    "SELECT format('INSERT OR IGNORE INTO ecs_phases(name, priority) VALUES (%Q, 0);"
    "               UPDATE ecs_phases SET priority = %d, interval = %s WHERE name = %Q',"
    "              name, priority, quote(interval), name) FROM ecs_phases",

    "SELECT format('DELETE FROM ecs_systems WHERE sql IS NOT NULL AND name NOT IN (%s)',"
    "              group_concat(quote(name))) FROM ecs_systems",

    /* A system that stays keeps its place among the events. Priorities give the file's order. */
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

typedef struct transfer {
    game *game;
    sqecs_status status;
} transfer;

static int run_statements(void *context, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    transfer *t = context;
    sqlite3 *live = t->game->db;
    t->status = check_sql(t->game, live, sqlite3_exec(live, values[0], NULL, NULL, NULL));
    return t->status != SQECS_OK;
}

static int declare_table(void *context, int count, char **values, char **names)
{
    transfer *t = context;
    game *g = t->game;
    if (!sqecs_component_find(g->world, values[1]))
        return run_statements(context, count, values, names);
    if (!g->rules_in_force || !SDL_strstr(g->rules_in_force, values[2] + 1))
        t->status = sqecs_alter(g->world, values[1], values[3], 0);
    return t->status != SQECS_OK;
}

static sqecs_status carry_over(game *g, sqlite3 *draft, const char *query, sqlite3_callback apply)
{
    transfer t = {g, SQECS_OK};
    int code = sqlite3_exec(draft, query, apply, &t, NULL);
    return t.status != SQECS_OK ? t.status : check_sql(g, draft, code);
}

/* Runs a tick and takes it back, to catch rules that fail only when they run. */
static sqecs_status rehearse(game *g)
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

static sqecs_status adopt_draft(game *g, sqlite3 *draft)
{
    sqecs_status status = carry_over(g, draft, declarations, declare_table);
    for (size_t i = 0; status == SQECS_OK && i < SDL_arraysize(migrations); i++)
        status = carry_over(g, draft, migrations[i], run_statements);
    if (status == SQECS_OK)
        status = game_attach_systems(g);
    return status == SQECS_OK ? rehearse(g) : status;
}

static sqecs_status draft_rules(game *g, const char *text, sqlite3 **draft)
{
    int code = sqlite3_open(":memory:", draft);
    if (code == SQLITE_OK)
        code = sqlite3_ecs_init(*draft, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(*draft, text, NULL, NULL, NULL);
    return check_sql(g, *draft, code);
}

bool rules_adopt(game *g, const char *text)
{
    sqlite3 *draft = NULL;
    sqecs_status status = sqecs_begin(g->world);
    bool begun = status == SQECS_OK;
    if (begun)
        status = draft_rules(g, text, &draft);
    if (status == SQECS_OK)
        status = adopt_draft(g, draft);
    sqlite3_close(draft);
    if (status != SQECS_OK) {
        printf("%s: %s\n", g->rules_path, sqecs_message(g->world));
        if (begun)
            sqecs_rollback(g->world);
        return false;
    }
    char *copy = sqlite3_mprintf("%s", text);
    sqlite3_free(g->rules_in_force);
    g->rules_in_force = copy;
    return sqecs_commit(g->world) == SQECS_OK;
}

void rules_watch(game *g)
{
    /* While an editor saves, the file may be missing or empty for a moment. */
    char *text = SDL_LoadFile(g->rules_path, NULL);
    if (!text || !*text || SDL_strcmp(text, g->rules_seen) == 0) {
        SDL_free(text);
        return;
    }
    SDL_free(g->rules_seen);
    g->rules_seen = text;
    puts(rules_adopt(g, text) ? "The rules are reloaded." : "The old rules stay in force.");
    console_prompt(g);
}
