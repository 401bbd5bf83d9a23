/* Prints the tables of docs/limits.md. Fails if memory grows faster than the world's size, or grows
 * while entities are spawned and destroyed at the same rate.
 * Usage: scale SCRATCH_FILE */
#include "sqecs_sqlite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_STEPS = 16,
    CHURN_ALIVE = 100000,
    CHURN_ROUNDS = 10000000
};

/* One column of a table: what each step cost for each entity, or for each type. */
typedef struct costs {
    double per; /* converts seconds to the table's unit */
    size_t count;
    const char *names[MAX_STEPS];
    double figures[MAX_STEPS];
} costs;

static const char *scratch_path;
static sqlite3 *db;
static sqecs_world *world;

static void require(bool condition, const char *why)
{
    if (condition)
        return;
    fprintf(stderr, "scale: %s\n", why);
    exit(1);
}

static void open_world(void)
{
    sqlite3_close(db);
    require(sqlite3_open(":memory:", &db) == SQLITE_OK &&
                sqecs_sqlite_world(db, NULL, &world) == SQECS_OK &&
                sqecs_config_set(world, SQECS_SYNC, 0) == SQECS_OK,
            "cannot open a world");
}

static void run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    require(code == SQLITE_OK, sqlite3_errmsg(db));
    sqlite3_free(sql);
}

static void note(costs *column, const char *name, double figure)
{
    column->names[column->count] = name;
    column->figures[column->count++] = figure;
}

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

#define TIMED(column, name, work)                                  \
    do {                                                           \
        clock_t start_ = clock();                                  \
        work;                                                      \
        note(column, name, seconds_since(start_) * (column)->per); \
    } while (0)

static void define_movers(void)
{
    open_world();
    run("CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32, z FLOAT32);"
        "CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32 DEFAULT 1, dy FLOAT32, dz "
        "FLOAT32);"
        "CREATE VIRTUAL TABLE mover USING template(position, velocity);"
        "INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + dx * :dt,"
        "  y = y + dy * :dt, z = z + dz * :dt FROM velocity v WHERE v.entity = position.entity')");
}

static void spawn_movers(size_t count, sqecs_entity *entities)
{
    sqecs_component mover = sqecs_component_find(world, "mover");
    require(sqecs_spawn_many(world, mover, count, entities) == SQECS_OK, sqecs_message(world));
}

static void time_files(costs *column)
{
    size_t entities = sqecs_world_entities(world);
    TIMED(column, "`ecs_hash`", run("SELECT ecs_hash()"));
    TIMED(column, "`ecs_sync`", run("SELECT ecs_sync()"));
    TIMED(column, "`ecs_save`", run("SELECT ecs_save(%Q)", scratch_path));
    open_world();
    TIMED(column, "`ecs_load`", run("SELECT ecs_load(%Q)", scratch_path));
    remove(scratch_path);
    require(sqecs_world_entities(world) == entities, "a load lost entities");
    TIMED(column, "`DELETE FROM ecs_entities`", run("DELETE FROM ecs_entities"));
}

static costs measure_entities(size_t count)
{
    costs column = {.per = 1e9 / (double)count};
    define_movers();
    TIMED(&column, "`sqecs_spawn_many`", spawn_movers(count, NULL));
    double bytes = (double)sqecs_world_bytes(world) / (double)count;
    run("SELECT ecs_tick(0.01)");
    TIMED(&column, "a tick that moves them", run("SELECT ecs_tick(0.01)"));
    TIMED(&column, "`SELECT sum(x)`", run("SELECT sum(x) FROM position"));
    time_files(&column);
    note(&column, "bytes of memory", bytes);
    return column;
}

static void run_for_each(int count, const char *format)
{
    run("BEGIN");
    for (int i = 0; i < count; i++)
        run(format, i, i, i, i);
    run("COMMIT");
}

static costs measure_types(int count)
{
    costs column = {.per = 1e6 / count};
    open_world();
    run("CREATE TEMP TABLE hundred AS WITH RECURSIVE n(i) AS "
        "(SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100) SELECT i FROM n");
    TIMED(&column, "`CREATE VIRTUAL TABLE`",
          run_for_each(count, "CREATE VIRTUAL TABLE c%d USING component(x REAL, y REAL)"));
    TIMED(&column, "inserting 100 rows",
          run_for_each(count, "INSERT INTO c%d SELECT ecs_spawn(), i, i FROM hundred"));
    TIMED(&column, "storing a system",
          run_for_each(count, "INSERT INTO ecs_systems(name, sql) "
                              "VALUES ('s%d', 'UPDATE c%d SET x = x + y * :dt')"));
    run("SELECT ecs_tick(0.01)");
    TIMED(&column, "a tick that runs them", run("SELECT ecs_tick(0.01)"));
    double kilobytes = (double)sqecs_world_bytes(world) / 1000 / count;
    time_files(&column);
    note(&column, "kB of memory", kilobytes);
    return column;
}

/* Prints two columns, and checks their last row, which must be the memory used. */
static void print_table(const char *heading, costs small, costs large)
{
    printf("| %s |\n|---|--:|--:|\n", heading);
    for (size_t i = 0; i < small.count; i++)
        printf("| %s | %.1f | %.1f |\n", small.names[i], small.figures[i], large.figures[i]);
    printf("\n");
    require(large.figures[large.count - 1] < 1.1 * small.figures[small.count - 1],
            "memory is not linear");
}

/* Each round destroys an entity, picked at random, and spawns another. */
static void measure_churn(void)
{
    static sqecs_entity alive[CHURN_ALIVE];
    define_movers();
    spawn_movers(CHURN_ALIVE, alive);
    printf("| Spawns and destroys | ns for each pair | bytes of memory |\n|--:|--:|--:|\n");
    size_t settled = 0;
    for (int64_t done = 0, end = CHURN_ROUNDS / 10; end <= CHURN_ROUNDS;
         end += end < CHURN_ROUNDS / 2 ? 4 * end : end) {
        clock_t start = clock();
        double rounds = (double)(end - done);
        for (; done < end; done++) {
            sqecs_entity *place = &alive[(size_t)(sqecs_random(world, done) * CHURN_ALIVE)];
            require(sqecs_destroy(world, *place) == SQECS_OK, sqecs_message(world));
            spawn_movers(1, place);
        }
        size_t bytes = sqecs_world_bytes(world);
        printf("| %lld | %.0f | %zu |\n", (long long)done, seconds_since(start) * 1e9 / rounds,
               bytes);
        settled = settled ? settled : bytes;
        require(bytes <= settled + settled / 100, "memory is not flat");
    }
}

int main(int count, char **arguments)
{
    require(count == 2, "give the path of a scratch file");
    scratch_path = arguments[1];
    costs small = measure_entities(1000000);
    print_table("ns for each entity | 1M | 10M", small, measure_entities(10000000));
    small = measure_types(100);
    print_table("µs for each type | 100 | 1,000", small, measure_types(1000));
    measure_churn();
    return sqlite3_close(db);
}
