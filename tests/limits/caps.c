#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "limits/caps.h"

#include <sys/resource.h>

enum {
    CAP_BYTES = 1 << 30,
    CAP_SECONDS = 30
};

sqlite3 *db;

void set_up_with_caps(void)
{
    cr_assert(setrlimit(RLIMIT_DATA, &(struct rlimit){CAP_BYTES, CAP_BYTES}) == 0);
    cr_assert(setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS}) == 0);
    enter_scratch_folder();
    db = open_with_extension(":memory:");
}

void reopen(const char *path)
{
    close_database(db);
    db = open_with_extension(path);
}

char *repeated(const char *format, const char *separator, int count)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (int i = 1; i <= count; i++) {
        sqlite3_str_appendall(text, i > 1 ? separator : "");
        sqlite3_str_appendf(text, format, i, i);
    }
    return sqlite3_str_finish(text);
}

uint64_t state_hash(void)
{
    uint64_t hash = 0;
    assert_ok(world_of(db), sqecs_hash(world_of(db), &hash));
    return hash;
}

void expect_round_trip(void)
{
    uint64_t hash = state_hash();
    run_sql(db, "SELECT ecs_save('saved.db'), ecs_sync(); VACUUM INTO 'host.db'");
    reopen("host.db");
    cr_expect_eq(state_hash(), hash);
    reopen(":memory:");
    run_sql(db, "SELECT ecs_load('saved.db')");
    cr_expect_eq(state_hash(), hash);
}
