#include "databases.h"

#include "worlds.h"

#include <stdio.h>
#include <string.h>

static void expect(sqlite3 *db, int code, int wanted, const char *sql)
{
    if (code != wanted)
        bench_fail("%s, in: %s", sqlite3_errmsg(db), sql);
}

sqlite3 *bench_connect(const char *path)
{
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        bench_fail("cannot open %s: %s", path, sqlite3_errmsg(db));
    bench_execute(db, "PRAGMA temp_store = MEMORY");
    return db;
}

void bench_execute(sqlite3 *db, const char *sql)
{
    expect(db, sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK, sql);
}

/* Prepares the first statement in `*sql`, and moves `*sql` past it. Returns NULL if there is
 * none. */
static sqlite3_stmt *prepare_next(sqlite3 *db, const char **sql)
{
    sqlite3_stmt *statement = NULL;
    const char *start = *sql;
    expect(db, sqlite3_prepare_v2(db, start, -1, &statement, sql), SQLITE_OK, start);
    return statement;
}

static sqlite3_stmt *prepare_built(sqlite3 *db, sqlite3_str *text)
{
    const char *sql = sqlite3_str_value(text);
    sqlite3_stmt *statement = prepare_next(db, &sql);
    sqlite3_free(sqlite3_str_finish(text));
    return statement;
}

/* Steps the statement. After the last row, resets it and returns false. */
static bool next_row(sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW)
        return true;
    expect(sqlite3_db_handle(statement), code, SQLITE_DONE, sqlite3_sql(statement));
    sqlite3_reset(statement);
    return false;
}

void bench_add_statements(bench_context *bench, const char *sql)
{
    for (sqlite3_stmt *statement; (statement = prepare_next(bench->db, &sql));) {
        if (bench->statement_count == MAX_STATEMENTS)
            bench_fail("more than %d statements", MAX_STATEMENTS);
        int dt = sqlite3_bind_parameter_index(statement, ":dt");
        int file = sqlite3_bind_parameter_index(statement, ":file");
        if (dt)
            sqlite3_bind_double(statement, dt, bench_dt);
        if (file)
            sqlite3_bind_text(statement, file, bench->file, -1, SQLITE_STATIC);
        bench->statements[bench->statement_count++] = statement;
    }
}

static uint64_t result_digest(sqlite3_stmt *statement)
{
    uint64_t digest = 0;
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        double value = sqlite3_column_double(statement, i);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        digest = bench_mix(digest ^ bits);
    }
    return digest;
}

void bench_run_statements(bench_context *bench)
{
    for (size_t i = 0; i < bench->statement_count; i++)
        while (next_row(bench->statements[i]))
            if (sqlite3_column_count(bench->statements[i]) > 1)
                bench->output += result_digest(bench->statements[i]);
}

void bench_read_script(const char *folder, const char *name, char text[MAX_SCRIPT_BYTES])
{
    char path[MAX_PATH_BYTES];
    snprintf(path, sizeof path, "sql/%s/%s.sql", folder, name);
    FILE *file = fopen(path, "rb");
    if (!file)
        bench_fail("cannot open %s: run the benchmark from the top of the project", path);
    size_t size = fread(text, 1, MAX_SCRIPT_BYTES - 1, file);
    if (!feof(file))
        bench_fail("cannot read all of %s", path);
    text[size] = '\0';
    fclose(file);
}

void bench_add_script(bench_context *bench, const char *name)
{
    char script[MAX_SCRIPT_BYTES];
    bench_read_script("bench", name, script);
    bench_add_statements(bench, script);
}

void bench_add_sql_systems(bench_context *bench, const char *name)
{
    char script[MAX_SCRIPT_BYTES];
    bench_read_script("bench", name, script);
    const char *rest = script;
    sqlite3_stmt *statement;
    for (int number = 1; (statement = prepare_next(bench->db, &rest)); number++) {
        char system[32];
        snprintf(system, sizeof system, "%s%d", name, number);
        sqecs_system_desc desc = {.name = system, .sql = sqlite3_sql(statement)};
        bench_check(bench, sqecs_system_define(bench->world, &desc));
        sqlite3_finalize(statement);
    }
    bench_add_statements(bench, "SELECT ecs_tick(:dt, :count)");
    sqlite3_bind_int(bench->statements[0], 2, 1);
}

void bench_run_ticks(bench_context *bench, size_t count)
{
    sqlite3_bind_int64(bench->statements[0], 2, (sqlite3_int64)count);
    bench_run_statements(bench);
}

/* Creates a plain table for the component, and returns a statement that inserts a row into it. */
static sqlite3_stmt *create_table(sqlite3 *db, const sqecs_component_desc *part)
{
    sqlite3_str *create = sqlite3_str_new(db);
    sqlite3_str *insert = sqlite3_str_new(db);
    sqlite3_str_appendf(create, "CREATE TABLE %s(entity INTEGER PRIMARY KEY", part->name);
    sqlite3_str_appendf(insert, "INSERT INTO %s VALUES (?", part->name);
    for (size_t i = 0; i < part->field_count; i++) {
        sqlite3_str_appendf(create, ", %s %s", part->fields[i].name,
                            part->fields[i].type == SQECS_FLOAT32 ? "REAL" : "INTEGER");
        sqlite3_str_appendall(insert, ", ?");
    }
    sqlite3_str_appendall(create, ")");
    sqlite3_str_appendall(insert, ")");
    bench_execute(db, sqlite3_str_value(create));
    sqlite3_free(sqlite3_str_finish(create));
    return prepare_built(db, insert);
}

static void insert_row(sqlite3_stmt *insert, size_t entity, const sqecs_component_desc *part,
                       const char *row)
{
    sqlite3_bind_int64(insert, 1, (sqlite3_int64)entity);
    for (size_t i = 0; i < part->field_count; i++) {
        const void *member = row + part->fields[i].offset;
        if (part->fields[i].type == SQECS_FLOAT32)
            sqlite3_bind_double(insert, (int)i + 2, *(const float *)member);
        else
            sqlite3_bind_int(insert, (int)i + 2, *(const int32_t *)member);
    }
    next_row(insert);
}

static void fill_table(bench_context *bench, bench_part part)
{
    sqlite3_stmt *insert = create_table(bench->db, &bench_parts[part]);
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        if (!actor.destroyed && actor.parts & PART(part))
            insert_row(insert, i + 1, &bench_parts[part], bench_actor_part(&actor, part));
    }
    sqlite3_finalize(insert);
}

void bench_plain_open(bench_context *bench)
{
    bench->db = bench_connect(":memory:");
    bench_execute(bench->db, "BEGIN");
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (bench_scene_parts(bench->scene) & PART(part))
            fill_table(bench, part);
    bench_execute(bench->db, "COMMIT; ANALYZE");
}

void bench_plain_open_script(bench_context *bench, const char *name)
{
    bench_plain_open(bench);
    bench_add_statements(bench, "BEGIN");
    bench_add_script(bench, name);
    bench_add_statements(bench, "COMMIT");
}

static uint64_t table_digest(sqlite3 *db, bench_part part)
{
    const sqecs_component_desc *desc = &bench_parts[part];
    sqlite3_str *text = sqlite3_str_new(db);
    sqlite3_str_appendf(text, "SELECT * FROM %s", desc->name);
    sqlite3_stmt *select = prepare_built(db, text);
    uint64_t sum = 0;
    while (next_row(select)) {
        char row[sizeof(bench_actor)];
        for (size_t i = 0; i < desc->field_count; i++) {
            float real = (float)sqlite3_column_double(select, (int)i + 1);
            int32_t integer = sqlite3_column_int(select, (int)i + 1);
            memcpy(row + desc->fields[i].offset,
                   desc->fields[i].type == SQECS_FLOAT32 ? (void *)&real : (void *)&integer, 4);
        }
        sum += bench_row_digest(part, row);
    }
    sqlite3_finalize(select);
    return sum;
}

uint64_t bench_tables_digest(const bench_scene *scene, sqlite3 *db)
{
    uint64_t sum = 0;
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (bench_scene_parts(scene) & PART(part))
            sum += table_digest(db, part);
    return sum;
}

uint64_t bench_plain_digest(bench_context *bench)
{
    return bench->output + bench_tables_digest(bench->scene, bench->db);
}
