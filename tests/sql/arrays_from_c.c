/* sqecs_select and sqecs_exec_with. */
#include "support/database.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct sighting {
    int16_t team;
    int32_t unlisted;
    sqecs_entity entity;
    float range;
} sighting;

static const sqecs_field sighting_fields[] = {SQECS_FIELD(sighting, entity, SQECS_ENTITY),
                                              SQECS_MEMBER(sighting, range),
                                              SQECS_MEMBER(sighting, team)};

static sqlite3 *db;
static sqecs_world *world;
static sighting seen[3];
static sqecs_select_desc scouts;

static void open_scouts(void)
{
    db = open_with_extension(":memory:");
    world = world_of(db);
    run_sql(db,
            "CREATE VIRTUAL TABLE scout USING component(x REAL, team INT, name TEXT, map BLOB);"
            "INSERT INTO scout(entity, x, team) VALUES (ecs_spawn(), 4, 1), (ecs_spawn(), 0, 2),"
            "(ecs_spawn(), 8, 2), (ecs_spawn(), 1, 3)");
    memset(seen, 0x55, sizeof seen);
    static const sqecs_value team = {SQECS_INT64, .integer = 2};
    scouts = (sqecs_select_desc){.sql = "SELECT entity, 2 / x, team FROM scout WHERE team = ?1",
                                 .values = &team,
                                 .value_count = 1,
                                 .size = sizeof(sighting),
                                 .fields = sighting_fields,
                                 .field_count = 3,
                                 .rows = seen,
                                 .capacity = 3};
}

static void close_scouts(void)
{
    close_database(db);
}

TestSuite(arrays_from_c, .init = open_scouts, .fini = close_scouts, .timeout = 60);

static void expect_second_team(const sighting *rows, size_t count)
{
    cr_assert_eq(count, 2);
    cr_expect(rows[0].entity == 2 && isnan(rows[0].range) && rows[0].team == 2);
    cr_expect(rows[1].entity == 3 && rows[1].range == 0.25F && rows[1].unlisted == 0);
}

static void expect_refusal(sqecs_status status, sqecs_status expected, const char *words)
{
    cr_expect_eq(status, expected, "%d for %s", status, words);
    cr_expect(message_has_words(sqecs_message(world), words), "%s", sqecs_message(world));
    cr_expect_eq(seen[0].team, 0x5555);
}

Test(arrays_from_c, structs_are_filled_by_either_engine)
{
    for (int native = 0; native <= 1; native++) {
        size_t count = 0;
        memset(seen, 0x55, sizeof seen);
        assert_ok(world, sqecs_config_set(world, SQECS_NATIVE, native));
        assert_ok(world, sqecs_select(world, &scouts, &count));
        expect_second_team(seen, count);
        cr_expect_eq(seen[2].team, 0x5555);
    }
}

static void *allocate_sightings(void *rows, size_t count)
{
    return rows ? *(void **)rows = malloc(count * sizeof(sighting)) : NULL;
}

Test(arrays_from_c, the_caller_can_allocate_once_the_count_is_known)
{
    void *rows = NULL;
    size_t count = 0;
    scouts.allocate = allocate_sightings;
    expect_refusal(sqecs_select(world, &scouts, NULL), SQECS_NOMEM, "2 rows");
    scouts.context = &rows;
    assert_ok(world, sqecs_select(world, &scouts, &count));
    expect_second_team(rows, count);
    free(rows);
}

Test(arrays_from_c, a_failure_stores_no_row)
{
    size_t count = 0;
    scouts.sql = "SELECT entity, x, team FROM scout";
    expect_refusal(sqecs_select(world, &scouts, &count), SQECS_LIMIT, "4 rows, capacity is 3");
    cr_expect_eq(count, 4);
    scouts.sql = "SELECT entity, x, team * 20000 FROM scout LIMIT 3";
    expect_refusal(sqecs_select(world, &scouts, &count), SQECS_CONSTRAINT, "row 2, 40000, INT16");
    scouts.sql = "SELECT entity FROM scout";
    expect_refusal(sqecs_select(world, &scouts, NULL), SQECS_INVALID, "fields is 3, columns is 1");
    scouts.fields = &(sqecs_field){"name", SQECS_TEXT, 0, 0, 0};
    scouts.field_count = 1;
    expect_refusal(sqecs_select(world, &scouts, NULL), SQECS_INVALID, "name is TEXT, fixed size");
    scouts.fields = &(sqecs_field){"beyond", SQECS_INT64, sizeof(sighting), 0, 0};
    expect_refusal(sqecs_select(world, &scouts, NULL), SQECS_INVALID, "beyond");
    scouts.rows = NULL;
    expect_refusal(sqecs_select(world, &scouts, NULL), SQECS_INVALID, "rows are NULL");
    expect_refusal(sqecs_select(world, NULL, NULL), SQECS_INVALID, "no statement");
}

Test(arrays_from_c, a_select_inside_a_loop_sees_its_writes)
{
    sqecs_iterator *each = NULL;
    sqecs_query_desc desc = {.terms = {{sqecs_component_find(world, "scout"), SQECS_WRITE}}};
    size_t count = 0;
    assert_ok(world, sqecs_iterator_open(world, &desc, &each));
    cr_assert(sqecs_iterator_next(each, &count));
    *(double *)sqecs_iterator_column(each, 0) = 16;
    scouts.sql = "SELECT entity, x, team FROM scout LIMIT 1";
    assert_ok(world, sqecs_select(world, &scouts, NULL));
    cr_expect_eq(seen[0].range, 16);
    cr_expect_eq(sqecs_exec(world, "DELETE FROM scout", NULL), SQECS_BUSY);
    /* Closing the connection frees the iterator, as the leak check shows. */
}

Test(arrays_from_c, values_of_each_type_are_bound)
{
    /* An array need not be aligned. */
    unsigned char bytes[1 + 2 * sizeof(double)];
    memcpy(bytes + 1, (double[]){3, 2.5}, 2 * sizeof(double));
    const sqecs_value values[] = {{SQECS_BLOB, .bytes = bytes + 1, .size = sizeof bytes - 1},
                                  {SQECS_TEXT, .bytes = "REAL, REAL, and more", .size = 10},
                                  {SQECS_TEXT, .bytes = "Ann"},
                                  {SQECS_FLOAT64, .real = 0.25},
                                  {0},
                                  {.type = SQECS_BLOB}};
    int64_t rows = 0;
    assert_ok(world, sqecs_exec_with(world,
                                     "UPDATE scout SET x = column2 + ?4, name = coalesce(?5, ?3) "
                                     "FROM ecs_unpack(?1, ?2) WHERE column1 = entity;"
                                     "UPDATE scout SET map = ?6 WHERE name = ?3",
                                     values, 6, &rows));
    cr_expect_eq(rows, 2);
    expect_rows(db, "3|2.75|Ann|X''",
                "SELECT entity, x, name, quote(map) FROM scout WHERE map NOT NULL");
    const char *sql = "DELETE FROM scout WHERE ?1";
    expect_refusal(sqecs_exec_with(world, sql, &(sqecs_value){.type = SQECS_INT8}, 1, NULL),
                   SQECS_INVALID, "?1, SQECS_INT64");
    expect_refusal(sqecs_exec_with(world, sql, &(sqecs_value){SQECS_BLOB, .size = 1}, 1, NULL),
                   SQECS_INVALID, "bytes are NULL");
    expect_refusal(sqecs_exec_with(world, sql, NULL, 1, NULL), SQECS_INVALID, "values is NULL");
}
