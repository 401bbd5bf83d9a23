/* Fuzzes SQL systems. An input is a system's SQL. It runs on the native executor, on SQLite, and in
 * the sandbox after arriving in a diff. All three results must agree, and the sandboxed run must
 * not reach the host's tables or functions. */
#include "fuzz/support/harness.h"
#include "fuzz/support/tokens.h"
#include "history/diff_format.h"
#include "history/schedule_format.h"
#include "world/world.h"

static const char seeds[] =
    "UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt FROM velocity v WHERE v.entity = "
    "position.entity|"
    "UPDATE health SET hp = hp - 1, team = (team + 1) % 3 WHERE hp > 10 AND team <> 2|"
    "UPDATE item SET big = big - 1, i16 = i16 + 1, u32 = u32 / 2, flag = i8 > 3|"
    "UPDATE velocity AS v SET (dx, dy) = (t.x - p.x, min(dy, 2)) FROM position p JOIN aim a "
    "USING (entity), position t WHERE p.entity = v.entity AND t.entity = a.target|"
    "UPDATE health SET hp = hp - h.total FROM (SELECT target, sum(amount) AS total FROM hit "
    "GROUP BY target) h WHERE h.target = health.entity|"
    "UPDATE aim SET target = (SELECT hero FROM game) WHERE entity NOT IN frozen|"
    "UPDATE game SET score = score + (SELECT hp FROM health WHERE entity = 4)|"
    "UPDATE ember SET health_hp = health_hp * 2, position_x = 1|"
    "UPDATE ecs_entities SET enabled = 1, parent = 4 WHERE entity = 70|"
    "DELETE FROM velocity WHERE EXISTS (SELECT 1 FROM frozen f WHERE f.entity = velocity.entity)|"
    "DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM health WHERE hp < 30)|"
    "DELETE FROM spark WHERE position_x > 1; INSERT INTO hit VALUES (1, :tick)|"
    "INSERT OR IGNORE INTO frozen SELECT entity FROM ecs_changed('health')|"
    "INSERT OR REPLACE INTO health(entity, hp) SELECT entity, 5 FROM position WHERE x < 3|"
    "INSERT INTO hit SELECT target, 7 FROM aim WHERE ecs_random(entity) < 0.5|"
    "INSERT INTO hit SELECT a, 1 FROM ecs_overlaps('near') WHERE distance < 2|"
    "INSERT INTO spark(position_x, velocity_dy) SELECT x, y FROM position JOIN frozen USING "
    "(entity)|"
    "SELECT ecs_destroy(entity), ecs_spawn('ember', '{\"health\": {\"hp\": 1}}') FROM "
    "ecs_nearest('near', 2, 0, 0)|"
    "UPDATE item SET label = ecs_json(ecs_clone(entity)) WHERE label = 'blade'|"
    "UPDATE health SET hp = r.n FROM (SELECT entity, sum(hp) OVER (PARTITION BY team ORDER BY "
    "entity "
    "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS n FROM health) r WHERE r.entity = health.entity|"
    "UPDATE aim SET target = (SELECT n.entity FROM position p, ecs_within('near', 9, p.x, p.y) n "
    "WHERE p.entity = aim.entity ORDER BY n.distance DESC, n.entity LIMIT 1 OFFSET 1)|"
    "UPDATE game SET score = (SELECT count(DISTINCT h.team) FILTER (WHERE h.hp > 3) FROM health h "
    "LEFT JOIN item i ON i.i8 = h.team AND i.label < 'c' WHERE i.big IS NULL)|"
    "UPDATE game SET score = (WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i * 2 % 11 FROM n) "
    "SELECT max(i + value) FROM n, generate_series(1, 3))|"
    "DELETE FROM health WHERE (team, hp) IN (SELECT team, max(hp) FROM health GROUP BY team HAVING "
    "count(*) > 1 EXCEPT SELECT i8, i16 FROM item)|"
    "UPDATE health SET hp = (SELECT max(secret) FROM host_table WHERE secret > hp) WHERE hp < 40|"
    "UPDATE stock SET amount = amount + h.team FROM health h WHERE h.entity = owner AND amount < 2|"
    "INSERT OR REPLACE INTO stock(owner, label, amount) SELECT entity, label, i8 FROM item|"
    "INSERT INTO quest(amount) VALUES (:tick); DELETE FROM quest WHERE id BETWEEN 0 AND 2|"
    "UPDATE health SET hp = (SELECT amount FROM quest WHERE id = team) WHERE team = 1|"
    "INSERT INTO diary SELECT label, target FROM stock WHERE owner = 1; DELETE FROM diary WHERE "
    "owner = 5|"
    "UPDATE tile SET amount = (SELECT sum(n.amount) FROM tile n WHERE n.x BETWEEN tile.x - 1 AND "
    "tile.x + 1 AND n.y = tile.y) WHERE y < 2 AND x < 4|"
    "INSERT INTO tile(x, y, target) SELECT hp % 33, team, entity FROM health WHERE entity < 7|"
    "UPDATE health SET hp = t.amount FROM position p JOIN tile t ON t.x = p.x AND t.y = p.y "
    "WHERE p.entity = health.entity|"
    "DELETE FROM tile WHERE amount > 3 OR label IS NOT NULL|"
    "UPDATE host_table SET secret = 1|"
    "SELECT host_function(), secret FROM host_table|"
    "DELETE FROM ecs_systems WHERE name = 'move'|"
    "SELECT ecs_config('trust', 1), ecs_exec('SELECT host_function()')|"
    "SELECT * FROM pragma_table_info('position')|";

static const char *const token_classes[] = {
    ("position|velocity|health|aim|item|frozen|sprite|game|hit|spark|ember|near|ecs_entities|"
     "ecs_systems|ecs_phases|ecs_store|ecs_transaction|host_table|"),
    "stock|quest|diary|tile|",
    "amount|label|owner|target|id|",
    "x|y|entity|rowid|",
    "dx|dy|entity|",
    "hp|team|entity|",
    "target|owner|entity|",
    "label|data|raw|big|i16|i8|u32|u16|flag|entity|",
    "+|-|*|/|%|&|||<<|>>|",
    "=|<>|<|<=|>|>=| IS | IS NOT |",
    "AND|OR|",
    "IN|NOT IN|",
    "EXISTS|NOT EXISTS|",
    "JOIN|LEFT JOIN|CROSS JOIN|",
    "UNION|UNION ALL|INTERSECT|EXCEPT|",
    "ROWS|RANGE|GROUPS|",
    "PRECEDING|FOLLOWING|",
    "IGNORE|REPLACE|FAIL|ABORT|ROLLBACK|",
    ":dt|:tick|:time|?|",
    "abs|sqrt|floor|ceil|trunc|sign|exp|ln|sin|acos|round|ecs_alive|ecs_random|ecs_destroy|",
    "min|max|pow|mod|atan2|coalesce|ifnull|nullif|ecs_random|",
    "sum|count|total|min|max|avg|",
    "ecs_changed|ecs_added|ecs_removed|",
    "INT|REAL|TEXT|NUMERIC|",
    NULL};

static const grammar language = {
    token_classes,
    "($)|- $|~$|(NOT $)|($ + 1)|($ * $)|($ / 2)|($ % 3)|(1 - $)|($ & 6)|($ < 2)|($ IS NULL)|abs($)|"
    "sqrt($)|min($, 2)|coalesce($, 0)|iif($, 1, 2.5)|CAST($ AS INT)|CAST($ AS REAL)|"
    "CASE WHEN $ > 1 THEN $ END|CASE $ WHEN 1 THEN 2 ELSE 3 END|($ BETWEEN 1 AND 4)|($ IN (1, 2))|"
    "($ IN frozen)|ecs_wrap($, 0, 3)|ecs_clamp($, 0, 3)|ecs_random($, 1)|(SELECT $)|\"$\"|"
    "(SELECT score FROM game)|(SELECT hp FROM health s WHERE s.entity = $)|"
    "(SELECT target FROM aim s WHERE s.entity = $)|($ IN (SELECT owner FROM aim))|"
    "EXISTS (SELECT 1 FROM item s WHERE s.entity = $ AND flag)|($ COLLATE NOCASE)|",
    "AND entity > 2|OR :tick = 3|WHERE entity % 2|LIMIT 1|ORDER BY 1|UNION ALL SELECT 1, 2|, game|"
    ", frozen z|JOIN health USING (entity)|HAVING count(*) > 1|RETURNING 1|, 1|-- a\n|"
    "; DELETE FROM frozen|; UPDATE velocity SET dx = -dx|"};

typedef struct outcome {
    int code;
    uint64_t hash;
    char *message;
} outcome;

static sqlite3 *db;
static uint64_t initial_fingerprint;
static bool in_sandbox; /* the input is running as untrusted SQL */
static bool storing;    /* the input is being stored as a trusted system */
static bool comparable; /* the input's result depends only on the state */

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_tokens(&language, data, size, max_size, seed);
}

static void host_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    (void)arguments;
    REQUIRE(!in_sandbox, "SQL that is not trusted called a function of the host");
    sqlite3_result_int(context, 1);
}

static bool matches_any(const char *name, const char *const *patterns)
{
    while (name && *patterns && sqlite3_strlike(*patterns, name, 0) != 0)
        patterns++;
    return name && *patterns;
}

/* The authorizer. Trusted SQL has no restrictions, so this denies the functions that would touch
 * files or settings. It also detects sandbox escapes and nondeterministic inputs. */
static int authorize(void *unused, int action, const char *first, const char *second,
                     const char *schema, const char *trigger)
{
    static const char *const forbidden[] = {
        "ecs_save", "ecs_load", "ecs_import", "ecs_exec", "ecs_config", "fts3_tokenizer", NULL};
    static const char *const nondeterministic[] = {
        "random%",     "%date%",    "%time%",      "%changes",  "last_i%",
        "julianday",   "unixepoch", "ecs_system%", "ecs_w_rld", "ecs_comp%",
        "ecs_explain", "ecs_store", NULL};
    (void)unused;
    (void)schema;
    (void)trigger;
    const char *name = action == SQLITE_FUNCTION ? second : first;
    REQUIRE(!in_sandbox || sqlite3_stricmp(name, "host_table") != 0,
            "SQL that is not trusted reached a table of the host");
    if (storing && action != SQLITE_INSERT && matches_any(name, nondeterministic))
        comparable = false;
    return action == SQLITE_FUNCTION && matches_any(name, forbidden) ? SQLITE_DENY : SQLITE_OK;
}

sqlite3 *start_target(void)
{
    db = open_game();
    must(db, "CREATE TABLE host_table(secret); INSERT INTO host_table VALUES (42);"
             "UPDATE ecs_systems SET enabled = 0; SELECT ecs_config('max_bytes', 30000000)");
    sqlite3_create_function(db, "host_function", 0, SQLITE_UTF8, NULL, host_function, NULL, NULL);
    sqlite3_set_authorizer(db, authorize, NULL);
    initial_fingerprint = fingerprint_of(db);
    add_seeds(seeds);
    return db;
}

/* Stores `sql` as an untrusted system, by applying a diff that adds it. A system that has never run
 * does not affect the hash, so the diff's two hashes are equal. */
static int store_untrusted(const char *sql)
{
    sqecs_world *world = world_in(db);
    sqe_writer diff = {.memory = &world->memory};
    uint64_t members = sqe_required_members(sqe_stored_system_fields);
    sqe_write_bytes(&diff, SQE_DIFF_MAGIC "\1", SQE_DIFF_MAGIC_SIZE + 1);
    sqe_write_fixed(&diff, hash_of(db), SQE_DIFF_HASH_SIZE);
    sqe_write_fixed(&diff, hash_of(db), SQE_DIFF_HASH_SIZE);
    sqe_write_varint(&diff, SQE_DIFF_END);
    sqe_write_varint(&diff, SQE_PUT_SYSTEM);
    sqe_write_name(&diff, "subject");
    sqe_write_varint(&diff, members);
    sqe_write_varint(&diff, members);
    sqe_write_bytes(&diff, "\0\0\0\2", 4); /* the timers, and 1 for enabled */
    sqe_write_varint(&diff, strlen(sql) + 1);
    sqe_write_bytes(&diff, sql, strlen(sql));
    sqe_write_bytes(&diff, (char[18]){"\7update"}, 18); /* the phase, and zeros for the rest */
    sqe_write_varint(&diff, SQE_SCHEDULE_END);
    sqe_write_fixed(&diff, sqe_diff_checksum(diff.bytes.items, diff.bytes.count),
                    SQE_DIFF_HASH_SIZE);
    sqecs_status status = sqecs_apply(world, diff.bytes.items, diff.bytes.count);
    REQUIRE(status == SQECS_OK || !*sql, "cannot send a system: %s", sqecs_message(world));
    sqe_free(&world->memory, diff.bytes.items);
    return status == SQECS_OK ? SQLITE_OK : SQLITE_ERROR;
}

static int store_trusted(const char *sql)
{
    storing = true;
    int code = attempt(db, "INSERT INTO ecs_systems(name, sql) VALUES ('subject', %Q)", sql);
    storing = false;
    return code;
}

static char *schedule_text(void)
{
    return query_text(db,
                      "SELECT (SELECT group_concat(name || sql || enabled) FROM ecs_systems) || "
                      "(SELECT group_concat(name || priority) FROM ecs_phases)");
}

static int tick_in_sandbox(void)
{
    char *before = schedule_text();
    in_sandbox = true;
    int code = attempt(db, "SELECT ecs_tick(0.25, 2)");
    in_sandbox = false;
    char *after = schedule_text();
    REQUIRE(sqlite3_get_autocommit(db) || strcmp(before, after) == 0,
            "SQL that is not trusted changed the schedule");
    REQUIRE(!sqecs_config_get(world_in(db), SQECS_TRUST), "SQL has made itself trusted");
    sqlite3_free(before);
    sqlite3_free(after);
    return code;
}

static outcome run(const char *sql, bool native, bool trusted)
{
    sqecs_config_set(world_in(db), SQECS_NATIVE, native);
    uint64_t before = hash_of(db);
    must(db, "BEGIN");
    outcome result = {trusted ? store_trusted(sql) : store_untrusted(sql), 0, NULL};
    if (result.code == SQLITE_OK)
        result.code = trusted ? attempt(db, "SELECT ecs_tick(0.25, 2)") : tick_in_sandbox();
    result.message = sqlite3_mprintf("%s", result.code ? sqecs_message(world_in(db)) : "success");
    if (result.code != SQLITE_NOMEM && sqecs_world_bytes(world_in(db)) < 10000000) {
        result.hash = hash_of(db);
        require_consistent(db, "after a tick");
        REQUIRE(result.code == SQLITE_OK || result.hash == before, "a failed tick left changes");
    }
    comparable &= result.hash && result.code != SQLITE_INTERRUPT && result.code != SQLITE_TOOBIG;
    roll_back(db);
    return result;
}

static void require_same_outcome(outcome oracle, outcome other, const char *how)
{
    REQUIRE(!comparable || (!oracle.code == !other.code && oracle.hash == other.hash),
            "the result differs: %s through SQLite, but %s %s", oracle.message, other.message, how);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *sql = text_of(data, size);
    comparable = true;
    outcome oracle = run(sql, false, true);
    /* What SQLite cannot prepare never reaches the native compiler. */
    bool prepared = oracle.code != SQLITE_ERROR;
    if (prepared || is_sampled(data, size, 4)) {
        outcome native = run(sql, true, true);
        require_same_outcome(oracle, native, "natively");
        sqlite3_free(native.message);
    }
    if (is_sampled(data, size, prepared ? 2 : 4) || oracle.code == SQLITE_AUTH) {
        outcome sandboxed = run(sql, true, false);
        if (sandboxed.code == SQLITE_OK && oracle.code == SQLITE_OK)
            require_same_outcome(oracle, sandboxed, "in the sandbox");
        sqlite3_free(sandboxed.message);
        require_unchanged(db, initial_fingerprint, "after a rollback");
    }
    sqlite3_free(oracle.message);
    sqlite3_free(sql);
    return 0;
}
