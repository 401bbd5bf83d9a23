/* Runs generated statements on both executors, and compares the world's hash, the rows changed and
 * the error.
 *
 *   differential [statements [first world's seed [-v]]]
 *
 * A difference is printed as a script for the sqlite3 shell. -v also prints why statements were
 * left to SQLite. */
#include "differential/generator.h"

#include "base/hash.h"
#include "native/kernels/operations.h"
#include "sqecs_sqlite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STATEMENTS_IN_A_WORLD = 100,
    MOST_DIFFERENCES = 3,
    LEAST_PERCENT_SUCCEEDING = 80,
    LEAST_PERCENT_NATIVE = 80,  /* of those that succeed */
    LEAST_PERCENT_CHANGING = 40 /* of the native ones */
};

typedef struct trial {
    generator g;
    sqlite3 *db;
    sqlite3_str *history; /* what made the world as it is */
    const char *statement;
    bool interpreted; /* SQLite has stepped `statement` */
    bool verbose;
    long total, succeeded, native, changing, differences;
} trial;

typedef struct outcome {
    char result[1200]; /* the rows changed, or the error */
    char hash[80];
    char check[200];
    bool failed;
    bool interpreted;
} outcome;

static int note_statement(unsigned event, void *context, void *statement, void *text)
{
    (void)event, (void)text;
    trial *t = context;
    const char *sql = sqlite3_sql(statement);
    t->interpreted |= t->statement && sql && strstr(t->statement, sql) == t->statement;
    return 0;
}

/* scribble(component, entity) does what only C can: it makes a row's first float NaN. */
static void scribble(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqecs_world *world = sqlite3_user_data(context);
    sqecs_component component =
        sqecs_component_find(world, (const char *)sqlite3_value_text(arguments[0]));
    uint32_t *row =
        sqecs_get_mut(world, (sqecs_entity)sqlite3_value_int64(arguments[1]), component);
    if (row)
        *row = UINT32_MAX - 1;
}

typedef struct answer {
    char *text;
    int size;
} answer;

static int keep_answer(void *context, int count, char **values, char **names)
{
    (void)count, (void)names;
    const answer *kept = context;
    sqlite3_snprintf(kept->size, kept->text, "%s", values[0]);
    return 0;
}

/* Gives the last value that the script selects, or its error. */
static bool ask(const trial *t, const char *sql, char *text, int size)
{
    char *error = NULL;
    if (sqlite3_exec(t->db, sql, keep_answer, &(answer){text, size}, &error) == SQLITE_OK)
        return true;
    sqlite3_snprintf(size, text, "%z", error);
    return false;
}

static void must(const trial *t, const char *sql)
{
    char error[1200];
    if (ask(t, sql, error, sizeof error))
        return;
    printf("%s\n%s\n-- failed: %s\n", sqlite3_str_value(t->history), sql, error);
    exit(EXIT_FAILURE);
}

static char *written_by(trial *t, void (*write)(generator *))
{
    t->g.sql = sqlite3_str_new(NULL);
    write(&t->g);
    return sqlite3_str_finish(t->g.sql);
}

static void build(trial *t, void (*write)(generator *))
{
    char *script = written_by(t, write);
    must(t, script);
    sqlite3_str_appendf(t->history, "%z", script);
}

/* Leaves a savepoint open. */
static outcome attempt(trial *t, const char *call, bool native)
{
    outcome made = {0};
    must(t, native ? "SAVEPOINT s; SELECT ecs_config('native', 1)"
                   : "SAVEPOINT s; SELECT ecs_config('native', 0)");
    t->interpreted = false;
    made.failed = !ask(t, call, made.result, sizeof made.result);
    made.interpreted = t->interpreted;
    ask(t, "SELECT ecs_hash()", made.hash, sizeof made.hash);
    if (native && chance(&t->g, 10))
        ask(t, "SELECT nullif(ecs_check(), 'ok')", made.check, sizeof made.check);
    return made;
}

static void explain(const trial *t, const outcome *native)
{
    char detail[1200] = "";
    char *sql = sqlite3_mprintf(
        "SAVEPOINT e; UPDATE ecs_systems SET sql = %Q WHERE name = 'subject'; "
        "SELECT iif(engine = 'native', 'an odd row', detail) FROM ecs_explain('subject')",
        t->statement);
    ask(t, sql, detail, sizeof detail);
    must(t, "ROLLBACK TO e; RELEASE e");
    printf("-- %s\n%s;\n", native->failed ? native->result : detail, t->statement);
    sqlite3_free(sql);
}

static void judge(trial *t, const char *call, const outcome *oracle, const outcome *native)
{
    bool ran_natively = !native->failed && !native->interpreted;
    t->total++;
    t->succeeded += !oracle->failed;
    t->native += ran_natively;
    t->changing += ran_natively && strcmp(native->result, "0") != 0;
    if (t->verbose && !ran_natively)
        explain(t, native);
    if (strcmp(oracle->result, native->result) == 0 && strcmp(oracle->hash, native->hash) == 0 &&
        !*native->check && (oracle->failed || oracle->interpreted))
        return;
    t->differences++;
    printf("%s-- The executors differ on:\n%s;\n-- sqlite: %s, %s\n-- native: %s, %s %s\n\n",
           sqlite3_str_value(t->history), call, oracle->result, oracle->hash, native->result,
           native->hash, native->check);
}

/* Some results are kept, so that later statements meet pages that the executor made. */
static void compare_one(trial *t)
{
    char *plain = written_by(t, put_statement);
    char *statement = respelled(&t->g, plain);
    char *call = sqlite3_mprintf(chance(&t->g, 35) ? "SELECT ecs_exec(%Q)"
                                                   : "UPDATE ecs_systems SET sql = %Q WHERE name = "
                                                     "'subject'; SELECT ecs_run('subject', 0.125)",
                                 statement);
    t->statement = statement;
    outcome oracle = attempt(t, call, false);
    must(t, "ROLLBACK TO s; RELEASE s");
    outcome native = attempt(t, call, true);
    bool keep = !native.failed && strncmp(plain, "DELETE", 6) != 0 && chance(&t->g, 6);
    must(t, keep ? "RELEASE s" : "ROLLBACK TO s; RELEASE s");
    judge(t, call, &oracle, &native);
    t->statement = NULL;
    if (keep) {
        sqlite3_str_appendf(t->history, "%s;\n", call);
        build(t, put_commotion);
    }
    sqlite3_free(call);
    sqlite3_free(statement);
    sqlite3_free(plain);
}

static void try_world(trial *t, uint64_t seed)
{
    t->g.state = sqe_hash_word(1, seed);
    t->history = sqlite3_str_new(NULL);
    sqlite3_str_appendf(t->history, "-- world %llu\n", (unsigned long long)seed);
    sqecs_world *world = NULL;
    if (sqlite3_open(":memory:", &t->db) != SQLITE_OK ||
        sqecs_sqlite_world(t->db, NULL, &world) != SQECS_OK)
        exit(EXIT_FAILURE);
    sqlite3_create_function(t->db, "scribble", 2, SQLITE_UTF8, world, scribble, NULL, NULL);
    sqlite3_trace_v2(t->db, SQLITE_TRACE_STMT, note_statement, t);
    build(t, put_scene);
    if (t->g.entities > 1024)
        must(t, "SELECT ecs_config('threads', 2)");
    int count = t->g.entities > 1024 ? STATEMENTS_IN_A_WORLD / 4 : STATEMENTS_IN_A_WORLD;
    for (long before = t->differences; count > 0 && t->differences == before; count--)
        compare_one(t);
    sqlite3_close(t->db);
    sqlite3_free(sqlite3_str_finish(t->history));
}

static bool is_enough(const char *what, long part, long whole, long least_percent)
{
    long percent = whole ? part * 100 / whole : 0;
    printf("  %ld%% %s%s\n", percent, what, percent < least_percent ? ": TOO FEW" : "");
    return percent >= least_percent;
}

int main(int argc, char **argv)
{
    static trial t;
    long wanted = argc > 1 ? strtol(argv[1], NULL, 10) : 3000;
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    t.verbose = argc > 3;
    while (t.total < wanted && t.differences < MOST_DIFFERENCES)
        try_world(&t, seed++);

    printf("%ld statements on SQLite %s, with the %s kernels:\n", t.total, sqlite3_libversion(),
           sqe_avx2_kernels() ? "AVX2" : "portable");
    long failures = t.differences;
    failures += !is_enough("succeeded", t.succeeded, t.total, LEAST_PERCENT_SUCCEEDING);
    failures += !is_enough("of those ran natively", t.native, t.succeeded, LEAST_PERCENT_NATIVE);
    failures += !is_enough("of those changed rows", t.changing, t.native, LEAST_PERCENT_CHANGING);
    printf("%ld passed, %ld failed\n", t.total - t.differences, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
