#include "sandbox/sandbox.h"

#include "base/process.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "connection/statements.h"
#include "connection/transaction.h"
#include "registry/function.h"
#include "schedule/schedule.h"
#include "schedule/sql_views.h"
#include "sqlite/optional.h"
#include "views/views.h"
#include "world/catalog.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/settings.h"

enum {
    BASE_STEPS = 50000000,
    STEPS_PER_ENTITY = 2000,
    NATIVE_OPERATIONS_PER_STEP = 16, /* this many take about as long as one of SQLite's steps */
    STEPS_PER_CHECK = 200,
    CHECKS_PER_POLL = 500,
    MAX_SANDBOX_VALUE_BYTES = 1000000,
    MAX_CONSOLE_VALUE_BYTES = 64000000,
    BASE_WORKING_BYTES = 256000000
};

/* Some steps are slow, such as searching a long text. So time counts against the budget too, at
 * this many seconds per step. */
#define SECONDS_PER_STEP 2e-7

/* A console's statement has no limit on its steps: its request says when it must stop. */
#define CONSOLE_STEPS ((int64_t)1 << 50)

/* Asking the operating system for the process's memory use takes microseconds, so do it rarely. */
#define SECONDS_BETWEEN_MEASURES 1e-3

static const char *const harmless_functions[] = {
    "->",           "->>",        "abs",        "acos",         "acosh",        "asin",
    "asinh",        "atan",       "atan2",      "atanh",        "avg",          "ceil",
    "ceiling",      "char",       "coalesce",   "concat",       "concat_ws",    "cos",
    "cosh",         "count",      "cume_dist",  "current_date", "current_time", "current_timestamp",
    "date",         "datetime",   "degrees",    "dense_rank",   "exp",          "first_value",
    "floor",        "format",     "glob",       "group_concat", "hex",          "if",
    "ifnull",       "iif",        "instr",      "julianday",    "lag",          "last_value",
    "lead",         "length",     "like",       "likelihood",   "likely",       "ln",
    "log",          "log10",      "log2",       "lower",        "ltrim",        "max",
    "min",          "mod",        "nth_value",  "ntile",        "nullif",       "octet_length",
    "percent_rank", "pi",         "pow",        "power",        "printf",       "quote",
    "radians",      "random",     "randomblob", "rank",         "replace",      "round",
    "row_number",   "rtrim",      "sign",       "sin",          "sinh",         "sqrt",
    "strftime",     "string_agg", "substr",     "substring",    "sum",          "tan",
    "tanh",         "time",       "timediff",   "total",        "trim",         "trunc",
    "typeof",       "unhex",      "unicode",    "unistr",       "unixepoch",    "unlikely",
    "upper",        "zeroblob"};

/* The suffixes of the allowed JSON functions, after "json" or "jsonb". */
static const char *const harmless_json_endings[] = {
    "",         "_array",       "_array_length", "_error_position",
    "_extract", "_group_array", "_group_object", "_insert",
    "_object",  "_patch",       "_pretty",       "_quote",
    "_remove",  "_replace",     "_set",          "_type",
    "_valid"};

static bool is_harmless_function(const sqe_connection *sandbox, const char *name)
{
    const sqe_function *ours = sqe_function_find(sandbox, name);
    if (ours)
        return sqe_function_is_offered(sandbox, ours);
    if (sqe_name_starts_with(name, "json"))
        return sqe_name_is_among(name + (sqe_name_starts_with(name, "jsonb") ? 5 : 4),
                                 harmless_json_endings, SQE_COUNT_OF(harmless_json_endings));
    return sqe_name_is_among(name, harmless_functions, SQE_COUNT_OF(harmless_functions));
}

/* The sandbox has only harmless tables, so every read and write is allowed. A pragma_* table calls
 * the authorizer again when it runs its PRAGMA, and is denied then. */
static int authorize_in_sandbox(void *sandbox, int action, const char *first, const char *second,
                                const char *schema, const char *trigger)
{
    (void)first;
    (void)schema;
    (void)trigger;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_READ:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return is_harmless_function(sandbox, second) ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static int64_t working_bytes_allowed(const sqe_connection *sandbox)
{
    return BASE_WORKING_BYTES + 16 * (int64_t)sandbox->world->memory.bytes;
}

/* If SQLite's memory statistics are off, sqlite3_memory_used returns 0. The limit then applies to
 * the growth of the whole process since the first measurement. */
static bool takes_too_much_memory(sqe_connection *sandbox, double now)
{
    sqe_budget *budget = &sandbox->budget;
    int64_t bytes = sqlite3_memory_used();
    if (bytes)
        return bytes > budget->max_working_bytes;
    if (now < budget->next_memory_check)
        return false;
    budget->next_memory_check = now + SECONDS_BETWEEN_MEASURES;
    bytes = (int64_t)sqe_process_resident_bytes();
    if (!budget->max_working_bytes)
        budget->max_working_bytes = bytes ? bytes + working_bytes_allowed(sandbox) : 0;
    return bytes > budget->max_working_bytes;
}

static int check_sandbox_progress(void *sandbox_pointer)
{
    sqe_connection *sandbox = sandbox_pointer;
    sqe_budget *budget = &sandbox->budget;
    if (!budget->counting)
        return 0;
    double now = sqe_stopwatch();
    budget->steps -= STEPS_PER_CHECK;
    if (now > budget->deadline || takes_too_much_memory(sandbox, now))
        budget->steps = -1;
    return budget->steps < 0 ||
           sqe_connection_check_page_request(sandbox->sandbox_of) != SQECS_OK ||
           (++budget->checks % CHECKS_PER_POLL == 0 &&
            sqe_connection_poll(sandbox->sandbox_of) != SQECS_OK);
}

/* Opening a connection runs the process's automatic extensions, so drop the modules they added. */
static int restrict_connection(sqlite3 *db, bool is_console)
{
    static const char *kept_modules[] = {"json_each", "json_tree", "jsonb_each", "jsonb_tree",
                                         NULL};
    int code = sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    sqlite3_drop_modules(db, kept_modules);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, (int *)NULL);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH,
                  is_console ? MAX_CONSOLE_VALUE_BYTES : MAX_SANDBOX_VALUE_BYTES);
    sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200);
    sqlite3_limit(db, SQLITE_LIMIT_VDBE_OP, 250000);
    return code;
}

/* Returns a number that changes with the world's tables and views. */
static uint64_t version_of_schema(const sqecs_world *world)
{
    return world->catalog->version + sqe_sql_views_hash(world);
}

/* Gives the sandbox one of the world's views. A query table becomes a plain view, and one that
 * SQLite refuses is left out. */
static sqecs_status copy_view_to_sandbox(sqe_connection *sandbox, const sqe_sql_view *view)
{
    sqe_view_text text;
    if (!view->definition ||
        !sqe_view_read_definition(sqe_excerpt_of(view->definition->bytes), &text))
        return SQECS_OK;
    sqecs_status status =
        sqe_statement_run_joined(sandbox,
                                 sqlite3_mprintf("CREATE VIEW \"%w\"%.*s AS ", view->name->bytes,
                                                 (int)text.columns.length, text.columns.text),
                                 text.select, NULL);
    return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
}

static sqecs_status copy_views_to_sandbox(sqe_connection *sandbox)
{
    SQE_EACH_ROW (index, &sandbox->world->schedule->sql_views)
        SQE_TRY(copy_view_to_sandbox(sandbox, sqe_sql_view_at(sandbox->world, (uint32_t)index)));
    return SQECS_OK;
}

static sqecs_status create_sandbox(sqe_connection *host, const sqe_extension *extension,
                                   sqe_connection **sandbox)
{
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = restrict_connection(db, extension->is_console);
    if (code == SQLITE_OK)
        code = sqe_connection_create(extension, db, host->world, host, sandbox);
    if (code != SQLITE_OK) {
        sqecs_status status = sqe_status_of(&host->world->error, db, code);
        sqlite3_close(db);
        return status == SQECS_OK ? SQECS_FAILED : status;
    }
    sqecs_status status = copy_views_to_sandbox(*sandbox);
    if (status != SQECS_OK) {
        sqe_sandbox_close(sandbox);
        return status;
    }
    (*sandbox)->sandbox_catalog = version_of_schema(host->world);
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    if (sqlite.set_authorizer)
        sqlite.set_authorizer(db, authorize_in_sandbox, *sandbox);
    if (sqlite.progress_handler)
        sqlite.progress_handler(db, STEPS_PER_CHECK, check_sandbox_progress, *sandbox);
    return SQECS_OK;
}

static sqecs_status renew_sandbox(sqe_connection *host, const sqe_extension *extension,
                                  sqe_connection **sandbox)
{
    if (*sandbox && (*sandbox)->sandbox_catalog != version_of_schema(host->world)) {
        sqe_statements_discard(*sandbox);
        if ((*sandbox)->programs)
            return SQE_REFUSE(host->world, SQECS_BUSY, "the tables changed under a running system");
        sqe_sandbox_close(sandbox);
    }
    return *sandbox ? SQECS_OK : create_sandbox(host, extension, sandbox);
}

sqecs_status sqe_sandbox_open(sqe_connection *host, sqe_connection **sandbox)
{
    SQE_TRY(renew_sandbox(host, host->extension, &host->sandbox));
    *sandbox = host->sandbox;
    return SQECS_OK;
}

sqecs_status sqe_sandbox_enter_console(sqe_connection *host, sqe_connection **console)
{
    SQE_TRY(renew_sandbox(host, host->page_request->console_extension, console));
    return sqe_sandbox_enter(*console, true);
}

void sqe_sandbox_close(sqe_connection **sandbox)
{
    if (!*sandbox)
        return;
    sqe_statements_discard(*sandbox);
    sqlite3_close((*sandbox)->db);
    sqe_connection_release(*sandbox);
    *sandbox = NULL;
}

bool sqe_trust_would_help(const sqecs_world *world)
{
    const sqe_runner *active = world->schedule->active;
    return !world->settings->serves_page && !(active && active->confined);
}

sqecs_status sqe_sandbox_explain(sqecs_world *world, sqecs_status status)
{
    if (!sqe_trust_would_help(world))
        return status;
    return SQE_REFUSE(world, status,
                      "%s (SQL from a file runs in a sandbox, with only the world's tables and "
                      "harmless functions; if you trust it, run SELECT ecs_config('trust', 1))",
                      world->error.message);
}

uint64_t sqe_sandbox_world_bytes(const sqecs_world *world)
{
    return BASE_WORKING_BYTES + 3 * (uint64_t)world->memory.bytes;
}

static sqecs_status fail_over_budget(sqecs_world *world)
{
    return sqe_sandbox_explain(
        world,
        SQE_REFUSE(world, SQECS_LIMIT, "it exceeded the budget of steps or memory for one tick"));
}

sqecs_status sqe_sandbox_admit(sqe_connection *sandbox)
{
    sqecs_world *world = sandbox->world;
    sqe_budget *budget = &sandbox->budget;
    int64_t tick = sqe_counters_of(world)->tick;
    if (budget->tick != tick || budget->request != sandbox->sandbox_of->requests_made)
        *budget = (sqe_budget){.tick = tick,
                               .request = sandbox->sandbox_of->requests_made,
                               .steps = BASE_STEPS +
                                        STEPS_PER_ENTITY * (int64_t)world->entities->alive.count,
                               .world_bytes = sqe_sandbox_world_bytes(world)};
    budget->steps -= STEPS_PER_CHECK;
    return budget->steps < 0 ? fail_over_budget(world) : SQECS_OK;
}

sqecs_status sqe_sandbox_enter(sqe_connection *sandbox, bool uses_sqlite)
{
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    if (uses_sqlite && (!sqlite.progress_handler || !sqlite.set_authorizer))
        return SQE_REFUSE(
            sandbox->world, SQECS_FAILED,
            "this SQLite was built without %s and cannot sandbox SQL from a file, so only native "
            "statements run; if you trust the file, run SELECT ecs_config('trust', 1)",
            sqlite.progress_handler ? "an authorizer" : "a progress handler");
    sqe_budget *budget = &sandbox->budget;
    double now = sqe_stopwatch();
    int64_t bytes = sqlite3_memory_used();
    if (sandbox->extension->is_console)
        budget->steps = CONSOLE_STEPS;
    budget->counting = true;
    budget->deadline = now + (double)budget->steps * SECONDS_PER_STEP;
    budget->next_memory_check = now + SECONDS_BETWEEN_MEASURES;
    budget->max_working_bytes = bytes ? bytes + working_bytes_allowed(sandbox) : 0;
    return SQECS_OK;
}

sqecs_status sqe_sandbox_charge(sqe_connection *sandbox, uint64_t operations)
{
    sqe_budget *budget = &sandbox->budget;
    budget->steps -= (int64_t)(operations / NATIVE_OPERATIONS_PER_STEP);
    if (sqe_stopwatch() > budget->deadline)
        budget->steps = -1;
    return budget->steps < 0 ? fail_over_budget(sandbox->world) : SQECS_OK;
}

sqecs_status sqe_sandbox_leave(sqe_connection *sandbox, int code, sqecs_status status)
{
    sqe_budget *budget = &sandbox->budget;
    int64_t steps_by_time = (int64_t)((budget->deadline - sqe_stopwatch()) / SECONDS_PER_STEP);
    budget->counting = false;
    if (code == SQLITE_INTERRUPT)
        SQE_TRY(sqe_connection_check_page_request(sandbox->sandbox_of));
    if (code == SQLITE_INTERRUPT && budget->steps < 0 && sandbox->extension->is_console)
        return SQE_REFUSE(sandbox->world, SQECS_LIMIT, "the statement needs too much memory");
    if (code == SQLITE_INTERRUPT && budget->steps < 0)
        return fail_over_budget(sandbox->world);
    budget->steps = SQE_MIN(budget->steps, steps_by_time);
    return code == SQLITE_AUTH || code == SQLITE_TOOBIG
               ? sqe_sandbox_explain(sandbox->world, status)
               : status;
}
