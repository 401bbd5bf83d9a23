/* ecs_help. Most of its rows come from the `help` of each sqe_function and sqe_table_function. */
#include "table_functions/series.h"
#include "table_functions/table_functions.h"
#include "table_functions/unpack.h"

static const struct {
    const char *name;
    const char *kind;
    sqe_help help;
} declared_help[] = {
    {"component",
     "module",
     {"USING component(name TYPE [DEFAULT literal] [NOT NULL] [INDEXED], ..., tracked=true, "
      "transient=true)",
      "A table with at most one row per entity. A component with no fields is a tag. The types are "
      "INT, INT32, INT16, INT8, UINT32, UINT16, UINT8, BOOL, REAL, FLOAT32, TEXT, BLOB, BYTES(n) "
      "and ENTITY [ON DELETE CASCADE].",
      "CREATE VIRTUAL TABLE aim USING component(target ENTITY, range FLOAT32 DEFAULT 50)"}},
    {"singleton",
     "module",
     {"USING singleton(fields)",
      "A table with exactly one row, for game-wide state. Change it with UPDATE.",
      "CREATE VIRTUAL TABLE game USING singleton(score INT, lives INT DEFAULT 3)"}},
    {"event",
     "module",
     {"USING event(fields)",
      "An event queue. Each system sees each event once, and an event is dropped when all its "
      "readers have seen it.",
      "CREATE VIRTUAL TABLE hit USING event(target ENTITY, amount INT)"}},
    {"template",
     "module",
     {"USING template(component[(field = literal, ...)], ...)",
      "A list of components with starting values. Each row that you INSERT spawns an entity. The "
      "columns are entity and <component>_<field>, and the hidden ecs_name, ecs_parent and "
      "ecs_enabled.",
      "CREATE VIRTUAL TABLE comet USING template(position, velocity(dx = 40))"}},
    {"spatial",
     "module",
     {"USING spatial(component(x, y[, z]) [, component(radius)] [, required component, ...] "
      "[, wrap=(width, height[, depth])])",
      "A spatial index for ecs_within, ecs_raycast, ecs_overlaps and other searches. It updates "
      "itself.",
      "CREATE VIRTUAL TABLE living USING spatial(position(x, y), health)"}},
    {"relation",
     "module",
     {"USING relation(fields [, PRIMARY KEY (field, ...)], transient=true)",
      "A table of any number of rows that belong to no entity, such as items or inventories. "
      "Unlike "
      "an ordinary table, it is saved, rewound and hashed with the world.",
      "CREATE VIRTUAL TABLE carries USING relation(owner ENTITY, item INT, amount INT, PRIMARY KEY "
      "(owner, item))"}},
    {"grid",
     "module",
     {"USING grid(x(size) [, y(size) [, z(size)]], fields, transient=true)",
      "A table with one row for each cell, such as a tile map. INSERT and UPDATE set cells, and "
      "DELETE gives them their defaults again.",
      "CREATE VIRTUAL TABLE tile USING grid(x(128), y(128), wall BOOL)"}},
    {"query",
     "module",
     {"USING query(SELECT ...)", "A read-only view that runs on the native executor.",
      "CREATE VIRTUAL TABLE temp.centre USING query(SELECT avg(x) AS x, avg(y) AS y FROM "
      "position)"}},
    {"ecs_entities",
     "table",
     {"ecs_entities(entity, name, parent, enabled)",
      "The live entities. INSERT spawns an entity. DELETE destroys the entity and its descendants.",
      "INSERT INTO ecs_entities(name, parent) VALUES ('turret', 1)"}},
    {"ecs_view_gate",
     "table",
     {"ecs_view_gate(name)",
      "The check in a saved view that keeps it within the sandbox until it is trusted. ecs_define "
      "and ecs_load add it.",
      "SELECT name FROM sqlite_schema WHERE instr(sql, 'ecs_view_gate(')"}},
    {"ecs_unpack",
     "table",
     {SQE_UNPACK_USAGE,
      "The rows of an array such as ecs_pack gives, as the columns ordinal (from 0) and column1 to "
      "column16.",
      "SELECT ordinal, column1, column2 FROM ecs_unpack(x'01020304', 'UINT8, UINT8')"}},
    {"generate_series",
     "table",
     {SQE_SERIES_USAGE,
      "The integers from start to stop in the column value. If the program has its own "
      "generate_series, that version is used.",
      "SELECT value FROM generate_series(1, 9, 4)"}},
};

static sqecs_status add_help(sqe_table_call *call, const char *name, const char *kind,
                             const sqe_help *help)
{
    return SQE_RESULT_ROW(call, sqe_text(name), sqe_text(kind), sqe_text(help->usage),
                          sqe_text(help->summary), sqe_text(help->example));
}

static sqecs_status list_help(sqe_table_call *call)
{
    const sqe_extension *extension = call->connection->extension;
    for (size_t i = 0; i < SQE_COUNT_OF(declared_help); i++)
        SQE_TRY(
            add_help(call, declared_help[i].name, declared_help[i].kind, &declared_help[i].help));
    for (const sqe_table_function *const *group = extension->table_function_groups; *group; group++)
        for (const sqe_table_function *function = *group; function->name; function++)
            SQE_TRY(add_help(call, function->name, "table", &function->help));
    for (const sqe_function *const *group = extension->function_groups; *group; group++)
        for (const sqe_function *function = *group; function->name; function++)
            SQE_TRY(add_help(call, function->name, "function", &function->help));
    return SQECS_OK;
}

const sqe_table_function sqe_help_table_functions[] = {
    {.name = "ecs_help",
     .columns = "name TEXT COLLATE NOCASE, kind TEXT, usage TEXT, summary TEXT, example TEXT",
     .expected_rows = 50,
     .fill = list_help,
     .help = {"ecs_help(name, kind, usage, summary, example)",
              "Every module, table and function, with an example.",
              "SELECT usage, summary FROM ecs_help WHERE name = 'ecs_tick'"}},
    {0}};
