/* Saving and restoring a world: commits to the host database, checkpoints, and snapshots. */
#include "databases.h"
#include "worlds.h"

#include "sqecs_sqlite.h"

#include <stdio.h>

static const char change_one_row[] = "UPDATE position SET x = x + 1 WHERE entity = ?";

/* Runs the statements for a random entity. The middle statement must be change_one_row. */
static void step_at_any_entity(bench_context *bench)
{
    sqlite3_int64 entity = (sqlite3_int64)bench_random_below(bench, bench->count) + 1;
    sqlite3_bind_int64(bench->statements[bench->statement_count / 2], 1, entity);
    bench_run_statements(bench);
}

static void open_commit(bench_context *bench)
{
    bench_world_open_synced(bench);
    bench_add_statements(bench, change_one_row);
}

static void open_plain_commit(bench_context *bench)
{
    bench_plain_open(bench);
    bench_add_statements(bench, change_one_row);
}

static void add_rewind(bench_context *bench)
{
    bench_add_statements(bench, "SELECT ecs_checkpoint('before')");
    bench_add_statements(bench, change_one_row);
    bench_add_statements(bench, "SELECT ecs_rewind('before')");
}

static void open_rewind(bench_context *bench)
{
    bench_world_open_manual(bench);
    add_rewind(bench);
}

static void open_synced_rewind(bench_context *bench)
{
    bench_world_open_synced(bench);
    add_rewind(bench);
}

static void open_backup(bench_context *bench)
{
    bench_plain_open(bench);
    bench->copy = bench_connect(":memory:");
}

/* The baseline for a checkpoint and a rewind. It makes only one copy, although restoring the
 * database would take another. */
static void back_up(bench_context *bench)
{
    sqlite3_backup *backup = sqlite3_backup_init(bench->copy, "main", bench->db, "main");
    if (!backup || sqlite3_backup_step(backup, -1) != SQLITE_DONE ||
        sqlite3_backup_finish(backup) != SQLITE_OK)
        bench_fail("the backup failed: %s", sqlite3_errmsg(bench->copy));
}

static uint64_t digest_copy(bench_context *bench)
{
    return bench_tables_digest(bench->scene, bench->copy);
}

static void open_save(bench_context *bench)
{
    bench_world_open_manual(bench);
    bench_add_statements(bench, "SELECT ecs_save(:file)");
}

static void open_vacuum(bench_context *bench)
{
    bench_plain_open(bench);
    bench_add_statements(bench, "VACUUM INTO :file");
}

static void remove_file(bench_context *bench)
{
    remove(bench->file);
}

/* A snapshot has the same plain tables as the baseline's file. */
static uint64_t digest_file(bench_context *bench)
{
    sqlite3 *db = bench_connect(bench->file);
    uint64_t digest = bench_tables_digest(bench->scene, db);
    sqlite3_close(db);
    return digest;
}

static void write_snapshot(bench_context *bench)
{
    open_save(bench);
    bench_run_statements(bench);
}

static void open_for_load(bench_context *bench)
{
    bench_context_clear(bench);
    bench->db = bench_connect(":memory:");
    bench_check(bench, sqecs_sqlite_world(bench->db, NULL, &bench->world));
    bench_add_statements(bench, "SELECT ecs_load(:file)");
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
