/* Generates worlds with gaps, reused slots, disabled entities, removed components and edge
 * values. */
#include "differential/generator.h"

#include <string.h>

enum {
    COMPONENTS = 6
};

static const column_model column_types[] = {
    {.class = COLUMN_REAL, .type = "FLOAT32"},
    {.class = COLUMN_REAL, .type = "FLOAT32"},
    {.class = COLUMN_REAL, .type = "REAL"},
    {.class = COLUMN_REAL, .type = "REAL"},
    {.class = COLUMN_ENTITY, .type = "ENTITY"},
    {.class = COLUMN_ENTITY, .type = "ENTITY"},
    {.class = COLUMN_TEXT, .type = "TEXT"},
    {"", COLUMN_INTEGER, "INT", INT64_MIN + 1, INT64_MAX, false},
    {"", COLUMN_INTEGER, "INT32", INT32_MIN, INT32_MAX, false},
    {"", COLUMN_INTEGER, "INT32", INT32_MIN, INT32_MAX, false},
    {"", COLUMN_INTEGER, "INT16", INT16_MIN, INT16_MAX, false},
    {"", COLUMN_INTEGER, "INT8", INT8_MIN, INT8_MAX, false},
    {"", COLUMN_INTEGER, "UINT32", 0, UINT32_MAX, false},
    {"", COLUMN_INTEGER, "UINT16", 0, UINT16_MAX, false},
    {"", COLUMN_INTEGER, "UINT8", 0, UINT8_MAX, false},
    {"", COLUMN_INTEGER, "BOOL", 0, 1, false},
};

enum {
    TYPE_FLOAT32 = 0,
    TYPE_REAL = 2,
    TYPE_ENTITY = 4,
    TYPE_TEXT = 6,
    TYPE_INT = 7,
    TYPE_INT32 = 8
};

const table_model *any_table(generator *g, int kinds)
{
    for (;;) {
        const table_model *table = &g->tables[random_below(g, g->table_count)];
        if ((int)table->kind & kinds)
            return table;
    }
}

const column_model *any_column(generator *g, const table_model *table, column_class class)
{
    int first = random_below(g, MAX_COLUMNS);
    for (int i = 0; i < table->column_count; i++) {
        const column_model *column = &table->columns[(first + i) % table->column_count];
        if (column->class == class)
            return column;
    }
    return NULL;
}

/* ---- Schemas ---- */

static table_model *add_table(generator *g, table_kind kind, const char *name_format)
{
    table_model *table = &g->tables[g->table_count];
    *table = (table_model){.kind = kind};
    sqlite3_snprintf(sizeof table->name, table->name, name_format, g->table_count++);
    return table;
}

static column_model *add_column(table_model *table, const column_model *type, const char *name)
{
    column_model *column = &table->columns[table->column_count++];
    *column = *type;
    sqlite3_snprintf(sizeof column->name, column->name, "%s", name);
    return column;
}

static void put_field(generator *g, table_model *table, int type)
{
    char name[] = {(char)('p' + table->column_count), table->name[1], '\0'};
    column_model *column = add_column(table, &column_types[type], name);
    put(g, "%s%s %s", table->column_count > 1 ? ", " : "", name, column->type);
    if (column->class == COLUMN_ENTITY) {
        if ((table->kind & (TABLE_COMPONENT | TABLE_FREESTANDING)) && chance(g, 10))
            put(g, " ON DELETE CASCADE");
    } else if (chance(g, 30)) {
        column->not_null = column->class == COLUMN_TEXT && chance(g, 50);
        put(g, " DEFAULT %s%s", column->class == COLUMN_TEXT ? "'idle'" : "1",
            column->not_null ? " NOT NULL" : "");
    }
    if (table->kind != TABLE_SINGLETON && chance(g, 10))
        put(g, " INDEXED");
}

/* Declares a table whose first `same_type_count` fields have `type`, followed by `others` fields of
 * random types. */
static void declare_table(generator *g, table_kind kind, int type, int same_type_count, int others)
{
    bool is_event = kind == TABLE_EVENT;
    table_model *table = add_table(g, kind,
                                   kind == TABLE_COMPONENT ? "c%d"
                                   : is_event              ? "e%d"
                                                           : "s%d");
    put(g, "CREATE VIRTUAL TABLE %s USING %s(", table->name,
        kind == TABLE_COMPONENT ? "component"
        : is_event              ? "event"
                                : "singleton");
    for (int i = 0; i < same_type_count + others; i++)
        put_field(g, table,
                  i < same_type_count ? type : random_below(g, SQE_COUNT_OF(column_types)));
    put(g, "%s);\n", g->table_count == 3 ? ", tracked=true" : "");
}

static void declare_template(generator *g)
{
    table_model *table = add_table(g, TABLE_TEMPLATE, "t%d");
    put(g, "CREATE VIRTUAL TABLE %s USING template(", table->name);
    for (int part = random_below(g, 3), parts = 0; part < COMPONENTS && parts < 3;
         part += 1 + random_below(g, 2)) {
        const table_model *component = &g->tables[part];
        put(g, "%s%s", parts++ ? ", " : "", component->name);
        for (int i = 0; i < component->column_count; i++) {
            char name[sizeof component->columns[i].name];
            sqlite3_snprintf(sizeof name, name, "%s_%s", component->name,
                             component->columns[i].name);
            add_column(table, &component->columns[i], name);
        }
        const column_model *overridden = any_column(g, component, COLUMN_REAL);
        if (overridden)
            put(g, "(%s = 2.5)", overridden->name);
    }
    put(g, ");\n");
}

/* `types` lists the types of the key's fields, and ends with -1. */
static void declare_relation(generator *g, const int *types)
{
    table_model *table = add_table(g, *types < 0 ? TABLE_KEYLESS : TABLE_RELATION, "r%d");
    put(g, "CREATE VIRTUAL TABLE %s USING relation(", table->name);
    for (; *types >= 0; types++, table->key_count++)
        put_field(g, table, *types);
    for (int count = 2 + random_below(g, 3); count > 0; count--)
        put_field(g, table, random_below(g, SQE_COUNT_OF(column_types)));
    for (int i = 0; i < table->key_count; i++)
        put(g, ", %s%s", i ? "" : "PRIMARY KEY (", table->columns[i].name);
    put(g, table->key_count ? "));\n" : ");\n");
}

/* In a large world, the grid has more than a page of cells. */
static void declare_grid(generator *g, int axes)
{
    static const int sides[2][3] = {{12, 5, 3}, {1100, 33, 11}};
    table_model *table = add_table(g, TABLE_GRID, "g%d");
    put(g, "CREATE VIRTUAL TABLE %s USING grid(", table->name);
    for (; table->key_count < axes; table->key_count++) {
        column_model axis = {.class = COLUMN_INTEGER, .most = sides[g->entities > 1024][axes - 1]};
        axis.most -= random_below(g, 3);
        char name[] = {(char)('x' + table->key_count), '\0'};
        put(g, "%s%s(%d)", table->key_count ? ", " : "", add_column(table, &axis, name)->name,
            (int)axis.most + 1);
    }
    put_field(g, table, chance(g, 50) ? TYPE_INT32 : TYPE_FLOAT32);
    for (int count = random_below(g, 3); count > 0; count--)
        put_field(g, table, random_below(g, SQE_COUNT_OF(column_types)));
    put(g, ");\n");
}

static void declare_freestanding_tables(generator *g)
{
    static const int keys[][3] = {{TYPE_INT, -1},
                                  {TYPE_INT32, -1},
                                  {TYPE_TEXT, -1},
                                  {TYPE_REAL, -1},
                                  {TYPE_ENTITY, -1},
                                  {TYPE_ENTITY, TYPE_INT32, -1},
                                  {TYPE_ENTITY, TYPE_TEXT, -1},
                                  {TYPE_ENTITY, TYPE_ENTITY, -1},
                                  {TYPE_INT32, TYPE_INT, -1}};
    declare_relation(g, keys[random_below(g, 5)]);
    declare_relation(g, keys[5 + random_below(g, 4)]);
    declare_relation(g, (const int[]){-1});
    declare_grid(g, 2);
    declare_grid(g, 1 + random_below(g, 3));
}

static void declare_tables(generator *g)
{
    int width = 2 + random_below(g, 3);
    declare_table(g, TABLE_COMPONENT, TYPE_FLOAT32, width, random_below(g, 5) / 4);
    declare_table(g, TABLE_COMPONENT, TYPE_FLOAT32, width, random_below(g, 5) / 4);
    declare_table(g, TABLE_COMPONENT, TYPE_ENTITY, 1, random_below(g, 4));
    declare_table(g, TABLE_COMPONENT, random_below(g, SQE_COUNT_OF(column_types)), 2,
                  random_below(g, 3));
    declare_table(g, TABLE_COMPONENT, TYPE_INT32, 1, random_below(g, 5));
    declare_table(g, TABLE_COMPONENT, 0, 0, 0);
    declare_table(g, TABLE_EVENT, TYPE_ENTITY, 1, 1 + random_below(g, 3));
    declare_table(g, TABLE_EVENT, TYPE_INT32, 1, random_below(g, 3));
    declare_table(g, TABLE_SINGLETON, TYPE_REAL, 1, 3);
    declare_template(g);
    declare_template(g);

    table_model *entities = add_table(g, TABLE_ENTITIES, "ecs_entities");
    add_column(entities, &column_types[TYPE_TEXT], "name");
    add_column(entities, &column_types[TYPE_ENTITY], "parent");
    add_column(entities, &column_types[TYPE_INT32], "enabled");
    add_table(g, TABLE_CHANGES,
              one_of(g, "ecs_added('c2')|ecs_changed('c2')|ecs_changed('c2')|ecs_removed('c2')"));
    put(g, "CREATE VIRTUAL TABLE space USING spatial(c0(p0, q0), c5);\n");
    put(g, "CREATE VIRTUAL TABLE torus USING spatial(c0(p0, q0), c0(q0), c5, wrap=(7, 5.5));\n");
    table_model *pairs = add_table(g, TABLE_PAIRS, "ecs_overlaps('space')");
    add_column(pairs, &column_types[TYPE_ENTITY], "a");
    add_column(pairs, &column_types[TYPE_ENTITY], "b");
    add_column(pairs, &column_types[TYPE_REAL], "distance");
}

static void declare_host_table(generator *g)
{
    table_model *table = add_table(g, TABLE_HOST, "h%d");
    add_column(table, &column_types[TYPE_ENTITY], "holder");
    add_column(table, &column_types[TYPE_INT32], "number");
    add_column(table, &column_types[TYPE_REAL], "weight");
    add_column(table, &column_types[TYPE_TEXT], "title");
    put(g, "CREATE TABLE %s(holder INT, number INTEGER, weight REAL, title TEXT);\n", table->name);
    if (chance(g, 60))
        put(g, "CREATE INDEX by_%s ON %s(%s);\n", table->name, table->name,
            one_of(g, "holder|holder|number|title, holder"));
}

/* Declares a view over the last host table. It has the same columns, so it can be used wherever a
 * host table can. */
static void declare_host_view(generator *g)
{
    const table_model *source = &g->tables[g->table_count - 1];
    table_model *view = add_table(g, TABLE_HOST, "v%d");
    for (int i = 0; i < source->column_count; i++)
        add_column(view, &source->columns[i], source->columns[i].name);
    put(g,
        "CREATE VIEW %s AS SELECT holder, count(*) AS number, max(weight) AS weight, min(title) AS "
        "title "
        "FROM %s GROUP BY holder;\n",
        view->name, source->name);
}

static void declare_view(generator *g)
{
    g->scope_count = g->aliases = 0;
    g->allows_nondeterminism = false;
    g->is_view = true;
    g->nesting++;
    put(g, "CREATE VIEW v%d AS ", g->table_count);
    put_select(g, 0);
    put(g, ";\n");
    g->nesting--;
    table_model *view = add_table(g, TABLE_SELECTED, "v%d");
    for (int i = 0; i < SELECTED_COLUMNS; i++)
        add_column(view, &selected_rows.columns[i], selected_rows.columns[i].name);
}

/* ---- Data ---- */

/* Writes SQL for a pseudo-random number below `count`, seeded by the row's column `value`. */
static void put_random_below(generator *g, int count)
{
    put(g, "CAST(ecs_random(value, %d) * %d AS INT)", random_below(g, 1 << 20), count);
}

static void put_plain_value(generator *g, const column_model *column)
{
    if (column->class == COLUMN_ENTITY) {
        put(g, "(SELECT id FROM ids WHERE rowid = ");
        put_random_below(g, g->entities + g->entities / 4 + 1);
        put(g, ")");
    } else if (column->class == COLUMN_TEXT) {
        put(g, "CASE ");
        put_random_below(g, 5);
        put(g, " WHEN 0 THEN 'idle' WHEN 1 THEN 'run' WHEN 2 THEN 'Run' WHEN 3 THEN '' END");
    } else if (column->class == COLUMN_INTEGER) {
        put_random_below(g, column->most == 1 || !column->type ? (int)column->most + 1 : 12);
        put(g, column->least < 0 ? " - 4" : "");
    } else {
        put(g, "(");
        put_random_below(g, chance(g, 50) ? 12 : 200);
        put(g, " - 6) / %s", one_of(g, "1.0|4.0|7.0"));
    }
}

static void put_edge_value(generator *g, const column_model *column)
{
    if (column->class == COLUMN_REAL)
        put(g, "%s",
            one_of(g, "0.0|3.4e38|-3.4e38|1e-45|9e999|-9e999|0.49999999999999994|16777217|"
                      "4503599627370497.0|9007199254740992.0|9.3e18|-1e-320"));
    else if (column->most == INT64_MAX && chance(g, 70))
        put(g, "%s",
            one_of(g, "-9223372036854775808|9007199254740991|-9007199254740991|9007199254740993|"
                      "4294967296|94906267"));
    else
        put(g, "%lld", (long long)(chance(g, 50) ? column->least : column->most));
}

/* `first` is written before the values, and may be empty. */
static void put_values(generator *g, const table_model *table, const char *first)
{
    put(g, "%s", first);
    for (int i = 0; i < table->column_count; i++) {
        const column_model *column = &table->columns[i];
        put(g, i || *first ? ", " : "");
        bool edges =
            g->has_edge_values && (column->class == COLUMN_INTEGER || column->class == COLUMN_REAL);
        put(g, edges ? "CASE " : "");
        if (edges)
            put_random_below(g, 12);
        for (int edge = 0; edges && edge < 2; edge++) {
            put(g, " WHEN %d THEN ", edge);
            put_edge_value(g, column);
        }
        put(g, edges ? " ELSE " : "");
        put_plain_value(g, column);
        put(g, edges ? " END" : "");
    }
}

static void put_sample_filter(generator *g, const char *id, int percent)
{
    put(g, " WHERE ecs_random(%s, %d) < %d / 100.0;\n", id, random_below(g, 1 << 20), percent);
}

static void fill_tables(generator *g, int kinds)
{
    put(g, "DELETE FROM ids; INSERT INTO ids SELECT entity FROM ecs_entities;\n");
    for (const table_model *table = g->tables; table < g->tables + g->table_count; table++) {
        if (!((int)table->kind & kinds) || table->name[0] == 'v')
            continue;
        bool is_component = table->kind == TABLE_COMPONENT;
        put(g, "INSERT OR IGNORE INTO %s SELECT ", table->name);
        put_values(g, table, is_component ? "value" : table->kind == TABLE_TEMPLATE ? "NULL" : "");
        put(g, " FROM (SELECT id AS value FROM ids LIMIT %d)", is_component ? -1 : g->entities / 2);
        put_sample_filter(g, "value", chance(g, 40) ? 100 : random_below(g, 100));
    }
}

/* Lets statements name the templates' hidden columns. It comes last, since fill_tables gives a
 * value to every column that it knows. */
static void add_hidden_columns(generator *g)
{
    for (table_model *table = g->tables; table < g->tables + g->table_count; table++) {
        if (table->kind != TABLE_TEMPLATE || table->column_count + 3 > MAX_COLUMNS || chance(g, 50))
            continue;
        add_column(table, &column_types[TYPE_TEXT], "ecs_name");
        add_column(table, &column_types[TYPE_ENTITY], "ecs_parent");
        add_column(table, &column_types[TYPE_INT32], "ecs_enabled");
    }
}

static void spawn_entities(generator *g)
{
    put(g,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) "
        "INSERT INTO ecs_entities(name) SELECT NULL FROM n;\n",
        g->entities);
    if (chance(g, 60)) {
        put(g, "DELETE FROM ecs_entities");
        put_sample_filter(g, "entity", 20);
        put(g, "INSERT INTO ecs_entities(name) SELECT NULL FROM ecs_entities");
        put_sample_filter(g, "entity", 15);
    }
    if (chance(g, 20))
        put(g,
            "INSERT INTO ecs_entities(entity) VALUES (70001), (4294967295), (9007194959844000);\n");
}

void put_events_and_changes(generator *g)
{
    fill_tables(g, TABLE_EVENT);
    put(g, "UPDATE c2 SET p2 = entity");
    put_sample_filter(g, "entity", 20);
    put(g, "DELETE FROM c2");
    put_sample_filter(g, "entity", 5);
}

void put_world_script(generator *g)
{
    g->table_count = 0;
    g->has_edge_values = chance(g, 25);
    g->entities = chance(g, 4)    ? 1100
                  : chance(g, 25) ? 70 + random_below(g, 250)
                                  : 1 + random_below(g, 40);
    put(g, "SELECT ecs_config('sync', 'manual'), ecs_config('seed', %d);\n", random_below(g, 1000));
    put(g, "CREATE TABLE ids(id);\n");
    put(g, "CREATE TABLE results(who, whole, part, word);\n");
    declare_tables(g);
    declare_freestanding_tables(g);
    declare_host_table(g);
    declare_host_table(g);
    declare_host_view(g);
    declare_view(g);
    spawn_entities(g);
    fill_tables(g, TABLE_TEMPLATE);
    fill_tables(g, TABLE_COMPONENT | TABLE_HOST | TABLE_FREESTANDING);
    for (int times = g->entities < 100 ? random_below(g, 12) : 0; times > 0; times--)
        fill_tables(g, TABLE_HOST | TABLE_LOOKED_UP);
    put(g, "UPDATE s8 SET (p8, q8, r8, s8) = (SELECT ");
    put_values(g, any_table(g, TABLE_SINGLETON), "");
    put(g, " FROM (SELECT 1 AS value)) WHERE %d;\n",
        !any_column(g, any_table(g, TABLE_SINGLETON), COLUMN_TEXT));
    put(g, "UPDATE ecs_entities SET name = 'idle' WHERE entity = 2;\n"
           "UPDATE ecs_entities SET parent = entity - 3 WHERE ecs_alive(entity - 3) AND entity %% "
           "7 = 0;\n");
    put(g, "UPDATE ecs_entities SET enabled = 0");
    put_sample_filter(g, "entity", chance(g, 50) ? 15 : 0);
    put(g, "DELETE FROM c%d", random_below(g, COMPONENTS));
    put_sample_filter(g, "entity", chance(g, 30) ? 20 : 0);

    /* The system `subject` sees the second set of events and changes, but not the first. */
    put(g,
        "INSERT INTO ecs_systems(name, sql, include_disabled) VALUES ('subject', 'SELECT 1', %d), "
        "('keeper', 'SELECT 1 FROM e6, e7 LIMIT 0', 0);\n"
        "UPDATE ecs_systems SET every = 1000 WHERE name = 'keeper';\n",
        chance(g, 15));
    put_events_and_changes(g);
    put(g, "SELECT ecs_tick(0.25, %d);\n", 1 + random_below(g, 4));
    put_events_and_changes(g);
    put(g, "DELETE FROM ecs_entities");
    put_sample_filter(g, "entity", chance(g, 50) ? 5 : 0);
    if (g->has_edge_values && chance(g, 50)) {
        put(g, "SELECT scribble('c0', entity) FROM ecs_entities");
        put_sample_filter(g, "entity", 10);
    }
    add_hidden_columns(g);
}
