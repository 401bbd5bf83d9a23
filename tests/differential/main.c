/* Differential testing: runs generated statements on the native executor and on SQLite, and
 * compares the world's hash, the number of rows changed and the error. Where SQL allows several
 * results, it compares the native executor on one thread and on two instead. It prints a digest of
 * those results, which must be the same with every kernel build and version of SQLite.
 *
 *   differential [statements [first world's seed [-v]]]
 *
 * A difference is printed as a script for the sqlite3 shell. -v also prints why statements fell
 * back to SQLite. */
#include "differential/generator.h"

#include "base/hash.h"
#include "native/kernels/operations.h"
#include "sqecs_sqlite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STATEMENTS_IN_A_WORLD = 100,
    MAX_DIFFERENCES = 3,
    MAX_THOUSANDS_OF_STEPS = 3000, /* a statement that takes SQLite longer is skipped */
    LEAST_PERCENT_SUCCEEDING = 80,
    LEAST_PERCENT_NATIVE = 80,  /* of the statements that succeed */
    LEAST_PERCENT_CHANGING = 40 /* of the statements that run natively */
};

typedef struct trial {
    generator g;
    sqlite3 *db;
    sqlite3_str *history; /* the SQL that reproduces the current world */
    const char *statement;
    bool interpreted; /* SQLite has stepped `statement` */
    bool verbose;
    int thousands_left; /* thousands of steps until SQLite is interrupted; negative for no limit */
    uint64_t digest;
    long total, succeeded, native, changing, nondeterministic, differences;
} trial;

typedef struct outcome {
    char result[1200]; /* the rows changed, or the error */
    char hash[80];
    char check[200];
    bool failed;
    bool gave_up;
    bool interpreted;
} outcome;

static int note_statement(unsigned event, void *context, void *statement, void *text)
{
    (void)event, (void)text;
    trial *t = context;
    const char *sql = sqlite3_sql(statement);
    if (t->statement && t->g.is_view)
        t->interpreted |= sqlite3_strnicmp(sql, "SELECT", 6) == 0 &&
                          sqlite3_column_count(statement) == SELECTED_COLUMNS &&
                          sqlite3_stricmp(sqlite3_column_name(statement, 0), "who") == 0;
    else if (t->statement)
        t->interpreted |= sql && strstr(t->statement, sql) == t->statement;
    return 0;
}

static int count_steps(void *context)
{
    trial *t = context;
    t->thousands_left -= t->thousands_left > 0;
    return t->thousands_left == 0;
}

/* A function of the host, whose result has the type of its argument. */
static void halved(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) == SQLITE_INTEGER)
        sqlite3_result_int64(context, sqlite3_value_int64(arguments[0]) / 2);
    else if (sqlite3_value_type(arguments[0]) == SQLITE_FLOAT)
        sqlite3_result_double(context, sqlite3_value_double(arguments[0]) / 2);
}

/* The SQL function scribble(component, entity). It sets the row's first float to NaN, which only C
 * code can do. */
static void write_nan(sqlite3_context *context, int count, sqlite3_value **arguments)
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

typedef struct text_buffer {
    char *text;
    int size;
} text_buffer;

static int copy_first_value(void *context, int count, char **values, char **names)
{
    (void)count, (void)names;
    const text_buffer *kept = context;
    sqlite3_snprintf(kept->size, kept->text, "%s", values[0]);
    return 0;
}

/* Runs `sql`, and copies the first value of its last row, or its error, into `text`. Returns
 * whether it succeeded. */
static bool query_value(const trial *t, const char *sql, char *text, int size)
{
    char *error = NULL;
    if (sqlite3_exec(t->db, sql, copy_first_value, &(text_buffer){text, size}, &error) == SQLITE_OK)
        return true;
    sqlite3_snprintf(size, text, "%z", error);
    return false;
}

static void must(const trial *t, const char *sql)
{
    char error[1200];
    if (query_value(t, sql, error, sizeof error))
        return;
    printf("%s\n%s\n-- failed: %s\n", sqlite3_str_value(t->history), sql, error);
    exit(EXIT_FAILURE);
}

static char *generate(trial *t, void (*write)(generator *))
{
    t->g.sql = sqlite3_str_new(NULL);
    write(&t->g);
    return sqlite3_str_finish(t->g.sql);
}

static void run_generated(trial *t, void (*write)(generator *))
{
    char *script = generate(t, write);
    must(t, script);
    sqlite3_str_appendf(t->history, "%z", script);
}

/* SQL for a checksum of a table's values, their types and the order of its rows. */
#define DIGEST_OF(table)                                                                 \
    "(SELECT coalesce(sum(CAST(1e12 * ecs_random(rowid, quote(who) || quote(whole) || "  \
    "typeof(part) || quote(word) || CAST(1e12 * ecs_random(part) AS INT)) AS INT)), 0) " \
    "FROM " table ")"

static void undo_attempt(const trial *t)
{
    if (!sqlite3_get_autocommit(t->db))
        must(t, "ROLLBACK TO s; RELEASE s");
}

/* Runs `call` on one executor, inside the savepoint `s`. The savepoint is left open, unless the
 * step limit interrupted SQLite and so rolled it back. */
static outcome attempt(trial *t, const char *call, bool native)
{
    outcome made = {0};
    must(t, native ? "SAVEPOINT s; SELECT ecs_config('native', 1)"
                   : "SAVEPOINT s; SELECT ecs_config('native', 0)");
    t->interpreted = false;
    t->thousands_left = native ? -1 : MAX_THOUSANDS_OF_STEPS;
    made.failed = !query_value(t, call, made.result, sizeof made.result);
    made.gave_up = t->thousands_left == 0;
    t->thousands_left = -1;
    made.interpreted = t->interpreted;
    query_value(t, "SELECT ecs_hash() || ' ' || " DIGEST_OF("results"), made.hash,
                sizeof made.hash);
    if (native && chance(&t->g, 10))
        query_value(t, "SELECT nullif(ecs_check(), 'ok')", made.check, sizeof made.check);
    return made;
}

static void explain(const trial *t, const outcome *native)
{
    char detail[1200] = "";
    char *sql = sqlite3_mprintf(
        "SAVEPOINT e; UPDATE ecs_systems SET sql = %Q || %Q WHERE name = 'subject'; "
        "SELECT iif(engine = 'sqlite', detail, 'a fallback') FROM ecs_explain('subject')",
        t->g.is_view ? "INSERT INTO results " : "", t->statement);
    query_value(t, sql, detail, sizeof detail);
    must(t, "ROLLBACK TO e; RELEASE e");
    printf("-- %s\n%s;\n", native->failed ? native->result : detail, t->statement);
    sqlite3_free(sql);
}

static void compare_outcomes(trial *t, const char *call, const outcome *oracle,
                             const outcome *native)
{
    bool ran_natively = !native->failed && !native->interpreted;
    t->total++;
    t->succeeded += !oracle->failed;
    t->native += ran_natively;
    t->changing += ran_natively && strcmp(native->result, "0") != 0;
    if (t->verbose && !ran_natively)
        explain(t, native);
    if (strcmp(oracle->result, native->result) == 0 && strcmp(oracle->hash, native->hash) == 0 &&
        !*native->check && (oracle->failed || oracle->interpreted || t->g.is_nondeterministic))
        return;
    t->differences++;
    printf("%s-- The executors differ on:\n%s;\n-- sqlite: %s, %s\n-- native: %s, %s %s\n\n",
           sqlite3_str_value(t->history), call, oracle->result, oracle->hash, native->result,
           native->hash, native->check);
}

static outcome attempt_on_other_threads(trial *t, const char *call)
{
    const char *toggle = "SELECT ecs_config('threads', 3 - ecs_config('threads'))";
    must(t, toggle);
    outcome made = attempt(t, call, true);
    undo_attempt(t);
    must(t, toggle);
    return made;
}

/* Runs `call` on both executors, and compares the outcomes. Some results are committed, so that
 * later statements run on pages that the native executor wrote. */
static void compare_call(trial *t, const char *call, bool may_keep)
{
    outcome oracle = attempt(t, call, false);
    undo_attempt(t);
    if (oracle.gave_up)
        return;
    if (t->g.is_nondeterministic)
        oracle = attempt_on_other_threads(t, call);
    outcome native = attempt(t, call, true);
    bool keep = chance(&t->g, 6) && may_keep && !native.failed;
    must(t, keep ? "RELEASE s" : "ROLLBACK TO s; RELEASE s");
    compare_outcomes(t, call, &oracle, &native);
    if (t->g.is_nondeterministic && !native.failed && !native.interpreted) {
        t->nondeterministic++;
        t->digest = sqe_hash_bytes(t->digest, native.result, strlen(native.result));
        t->digest = sqe_hash_bytes(t->digest, native.hash, strlen(native.hash));
    }
    t->statement = NULL;
    if (keep) {
        sqlite3_str_appendf(t->history, "%s;\n", call);
        run_generated(t, put_events_and_changes);
    }
}

static void compare_one(trial *t)
{
    char *plain = generate(t, put_statement);
    char *statement = respelled(&t->g, plain);
    char *call = sqlite3_mprintf(
        t->g.is_view ? "CREATE VIRTUAL TABLE temp.asked USING query(%s); SELECT " DIGEST_OF("asked")
        : chance(&t->g, 35) ? "SELECT ecs_exec(%Q)"
                            : "UPDATE ecs_systems SET sql = %Q WHERE name = 'subject'; "
                              "SELECT ecs_run('subject', 0.125)",
        statement);
    t->statement = statement;
    compare_call(t, call, !t->g.is_view && strncmp(plain, "DELETE", 6) != 0);
    t->statement = NULL;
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
    sqlite3_create_function(t->db, "scribble", 2, SQLITE_UTF8, world, write_nan, NULL, NULL);
    sqlite3_create_function(t->db, "halved", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, halved,
                            NULL, NULL);
    t->thousands_left = -1;
    sqlite3_progress_handler(t->db, 1000, count_steps, t);
    sqlite3_trace_v2(t->db, SQLITE_TRACE_STMT, note_statement, t);
    run_generated(t, put_world_script);
    must(t, t->g.entities > 1024 ? "SELECT ecs_config('threads', 2)" : "");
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
    while (t.total < wanted && t.differences < MAX_DIFFERENCES)
        try_world(&t, seed++);

    printf("%ld statements on SQLite %s, with the %s kernels:\n", t.total, sqlite3_libversion(),
           sqe_kernels_name());
    long failures = t.differences;
    failures += !is_enough("succeeded", t.succeeded, t.total, LEAST_PERCENT_SUCCEEDING);
    failures += !is_enough("of those ran natively", t.native, t.succeeded, LEAST_PERCENT_NATIVE);
    failures += !is_enough("of those changed rows", t.changing, t.native, LEAST_PERCENT_CHANGING);
    printf("  %ld had several allowed results; their digest: %016llx\n", t.nondeterministic,
           (unsigned long long)t.digest);
    printf("%ld passed, %ld failed\n", t.total - t.differences, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
