/* Keeping a world: commits to the host database, checkpoints, and snapshots. */
#include "databases.h"
#include "worlds.h"

#include "sqecs_sqlite.h"

#include <stdio.h>

static const char change_one_row[] = "UPDATE position SET x = x + 1 WHERE entity = ?";

/* The middle statement is change_one_row. */
static void step_at_any_entity(bench_arena *arena)
{
    sqlite3_int64 entity = (sqlite3_int64)bench_draw(arena, arena->count) + 1;
    sqlite3_bind_int64(arena->statements[arena->statement_count / 2], 1, entity);
    bench_run_statements(arena);
}

static void open_commit(bench_arena *arena)
{
    bench_world_open_synced(arena);
    bench_add_statements(arena, change_one_row);
}

static void open_plain_commit(bench_arena *arena)
{
    bench_plain_open(arena);
    bench_add_statements(arena, change_one_row);
}

static void add_rewind(bench_arena *arena)
{
    bench_add_statements(arena, "SELECT ecs_checkpoint('before')");
    bench_add_statements(arena, change_one_row);
    bench_add_statements(arena, "SELECT ecs_rewind('before')");
}

static void open_rewind(bench_arena *arena)
{
    bench_world_open_manual(arena);
    add_rewind(arena);
}

static void open_synced_rewind(bench_arena *arena)
{
    bench_world_open_synced(arena);
    add_rewind(arena);
}

static void open_backup(bench_arena *arena)
{
    bench_plain_open(arena);
    arena->copy = bench_connect(":memory:");
}

/* One copy only, though going back would take a second. */
static void back_up(bench_arena *arena)
{
    sqlite3_backup *backup = sqlite3_backup_init(arena->copy, "main", arena->db, "main");
    if (!backup || sqlite3_backup_step(backup, -1) != SQLITE_DONE ||
        sqlite3_backup_finish(backup) != SQLITE_OK)
        bench_fail("the backup failed: %s", sqlite3_errmsg(arena->copy));
}

static uint64_t digest_copy(bench_arena *arena)
{
    return bench_tables_digest(arena->scene, arena->copy);
}

static void open_save(bench_arena *arena)
{
    bench_world_open_manual(arena);
    bench_add_statements(arena, "SELECT ecs_save(:file)");
}

static void open_vacuum(bench_arena *arena)
{
    bench_plain_open(arena);
    bench_add_statements(arena, "VACUUM INTO :file");
}

static void remove_file(bench_arena *arena)
{
    remove(arena->file);
}

/* A snapshot has the same plain tables as the baseline's file. */
static uint64_t digest_file(bench_arena *arena)
{
    sqlite3 *db = bench_connect(arena->file);
    uint64_t digest = bench_tables_digest(arena->scene, db);
    sqlite3_close(db);
    return digest;
}

static void write_snapshot(bench_arena *arena)
{
    open_save(arena);
    bench_run_statements(arena);
}

static void open_for_load(bench_arena *arena)
{
    bench_arena_clear(arena);
    arena->db = bench_connect(":memory:");
    bench_check(arena, sqecs_sqlite_world(arena->db, NULL, &arena->world));
    bench_add_statements(arena, "SELECT ecs_load(:file)");
}

static const bench_contestant committing = {
    .name = "sql", .open = open_commit, .step = step_at_any_entity, .digest = bench_world_digest};
static const bench_contestant plain_committing = {.name = "plain SQLite",
                                                  .open = open_plain_commit,
                                                  .step = step_at_any_entity,
                                                  .digest = bench_plain_digest};
static const bench_contestant rewinding = {
    .name = "sql", .open = open_rewind, .step = step_at_any_entity, .digest = bench_world_digest};
static const bench_contestant synced_rewinding = {.name = "synced",
                                                  .open = open_synced_rewind,
                                                  .step = step_at_any_entity,
                                                  .digest = bench_world_digest};
static const bench_contestant backing_up = {
    .name = "sqlite3_backup", .open = open_backup, .step = back_up, .digest = digest_copy};
static const bench_contestant saving = {.name = "save",
                                        .open = open_save,
                                        .prepare = remove_file,
                                        .step = bench_run_statements,
                                        .digest = digest_file};
static const bench_contestant loading = {.name = "load",
                                         .open = write_snapshot,
                                         .prepare = open_for_load,
                                         .step = bench_run_statements,
                                         .digest = bench_world_digest};
static const bench_contestant vacuuming = {.name = "VACUUM INTO",
                                           .open = open_vacuum,
                                           .prepare = remove_file,
                                           .step = bench_run_statements,
                                           .digest = digest_file};

const bench_workload bench_saving_workloads[] = {
    {"commit", &bench_dense_scene, .sizes = {10000, 1000000}, .unit = PER_STEP,
     .rows = {{"one-row commit, per commit", &committing, &plain_committing, FASTER, 0},
              {"one-row commit, per commit", &committing, NULL, GROWTH, 2}}},
    {"rewind", &bench_dense_scene, .sizes = {300000}, .unit = PER_STEP,
     .rows = {{"rewind, per cycle", &rewinding, &backing_up, FASTER, 100},
              {"rewind, synced, per cycle", &synced_rewinding, &backing_up, FASTER, 100}}},
    {"snapshot", &bench_dense_scene, .unit = PER_ROW, .wall_clock = true, .budget = 0.6,
     .rows = {{"ecs_save, per row", &saving, &vacuuming, WITHIN, 2.5},
              {"ecs_save, per row", &saving, NULL, GROWTH, 1.1},
              {"ecs_load, per row", &loading, &vacuuming, WITHIN, 1.25},
              {"ecs_load, per row", &loading, NULL, GROWTH, 1.1}}},
    {0},
};
