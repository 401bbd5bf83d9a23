/* What must hold of any world that the library has accepted. */
#include "fuzz/support/harness.h"

#include "base/hash.h"

enum {
    MAX_TABLES_READ = 40
};

uint64_t hash_of(sqlite3 *db)
{
    uint64_t hash = 0;
    sqecs_world *world = world_in(db);
    REQUIRE(sqecs_hash(world, &hash) == SQECS_OK, "no hash: %s", sqecs_message(world));
    return hash;
}

uint64_t fingerprint_of(sqlite3 *db)
{
    char *definitions = query_text(
        db, "SELECT group_concat(line) FROM (SELECT name || kind || size || rows AS line"
            "  FROM ecs_components UNION ALL SELECT sql FROM sqlite_schema UNION ALL"
            "  SELECT json_array(name, priority, interval) FROM ecs_phases UNION ALL"
            "  SELECT json_array(name, sql, phase, priority, interval, every) FROM ecs_systems)");
    uint64_t fingerprint = sqe_hash_bytes(hash_of(db), definitions, strlen(definitions));
    sqlite3_free(definitions);
    return fingerprint;
}

void require_consistent(sqlite3 *db, const char *when)
{
    char *report = query_text(db, "SELECT ecs_check()");
    REQUIRE(strcmp(report, "ok") == 0, "%s, ecs_check says: %s", when, report);
    sqlite3_free(report);
}

void require_unchanged(sqlite3 *db, uint64_t fingerprint, const char *when)
{
    require_consistent(db, when);
    REQUIRE(fingerprint_of(db) == fingerprint, "%s, the world is not as it was", when);
}

static void read_tables(sqlite3 *db)
{
    sqecs_world *world = world_in(db);
    sqecs_component table = 0;
    for (int i = 0; i < MAX_TABLES_READ && (table = sqecs_component_next(world, table)); i++) {
        sqecs_component_desc desc = {0};
        REQUIRE(sqecs_component_describe(world, table, &desc) == SQECS_OK, "a table has no name");
        must(db, "SELECT * FROM main.\"%w\" LIMIT 100", desc.name);
        if (desc.tracked)
            must(db,
                 "SELECT * FROM ecs_added(%Q) UNION ALL SELECT * FROM ecs_changed(%Q) UNION ALL "
                 "SELECT * FROM ecs_removed(%Q)",
                 desc.name, desc.name, desc.name);
        if (desc.kind == SQECS_KIND_SPATIAL)
            attempt(db, "SELECT * FROM ecs_overlaps(%Q)", desc.name);
        if (desc.kind == SQECS_KIND_TEMPLATE)
            attempt(db, "SELECT ecs_spawn(%Q)", desc.name);
        if (desc.kind == SQECS_KIND_EVENT || desc.kind == SQECS_KIND_RELATION)
            attempt(db, "INSERT INTO main.\"%w\" DEFAULT VALUES", desc.name);
    }
}

void require_usable(sqlite3 *db)
{
    require_consistent(db, "once accepted");
    if (sqlite3_get_autocommit(db))
        must(db, "BEGIN");
    read_tables(db);
    must(db, "SELECT ecs_json(entity), name FROM ecs_tree() JOIN ecs_entities USING (entity) "
             "LIMIT 20");
    attempt(db, "SELECT ecs_spawn(), ecs_clone(1), ecs_destroy(5)");
    require_consistent(db, "after spawns");
    attempt(db, "SELECT ecs_tick(0.03, 2)");
    require_consistent(db, "after ticks");
    attempt(db, "DELETE FROM ecs_entities");
    require_consistent(db, "after destroys");
    roll_back(db);
}

void require_saveable(sqlite3 *db)
{
    must(db, "SELECT ecs_save(%Q)", output_path());
    sqlite3 *other = open_world(NULL);
    must(other, "SELECT ecs_load(%Q)", output_path());
    REQUIRE(hash_of(other) == hash_of(db), "a snapshot loads as another state");
    close_world(other);
}

void require_storable(sqlite3 *db)
{
    must(db, "SELECT ecs_sync()");
    image contents = image_of(db);
    sqlite3 *other = open_world(&contents);
    REQUIRE(hash_of(other) == hash_of(db), "the host database opens as another state");
    close_world(other);
    sqlite3_free(contents.bytes);
}
