/* SQECS_CHECKING, which reports a write through a term that only reads, and SQECS_MEMBER. */
#include "fixture.h"

FIXTURE_SUITE(checking);

/* Writes the last row of term 1, which is a vec3 unless it is the singleton. */
static sqecs_status write_second(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *is_singleton)
{
    (void)batch;
    if (is_singleton)
        *(int64_t *)columns[1] = 5;
    else if (columns[1])
        ((vec3 *)columns[1])[count - 1].y = -1;
    return SQECS_OK;
}

Test(checking, a_stray_write_is_named_and_reaches_no_row)
{
    sqecs_entity *movers = spawn_crowd(fx.mover, 5000);
    MUST(sqecs_set_parent(fx.world, movers[1], movers[0]));
    MUST(sqecs_config_set(fx.world, SQECS_CHECKING, 1));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, 2));
    uint64_t before = state_hash();
    const struct {
        sqecs_term term;
        const char *message;
    } strays[] = {
        {{fx.velocity, SQECS_READ}, "velocity.y was written through term 1, which only reads it"},
        {{fx.velocity, SQECS_OPTIONAL}, "list it as SQECS_OPTIONAL_WRITE"},
        {{fx.velocity, SQECS_PARENT}, "a parent's row"},
        {{fx.score, SQECS_READ}, "score.points was written"}};
    for (size_t i = 0; i < 2 * sizeof strays / sizeof *strays; i++) {
        sqecs_query_desc desc = {.terms = {{fx.position, SQECS_WRITE}, strays[i / 2].term},
                                 .callback = write_second,
                                 .context = strays[i / 2].term.component == fx.score ? &fx : NULL,
                                 .parallel = i % 2};
        REFUSED(sqecs_query(fx.world, &desc), SQECS_INVALID, strays[i / 2].message);
        cr_assert_eq(((const vec3 *)sqecs_get(fx.world, movers[1023], fx.velocity))->y, 2);
        cr_assert_eq(state_hash(), before);
    }
    free(movers);
}

Test(checking, the_setting_reaches_a_system_that_has_run_and_an_iterator)
{
    sqecs_entity mover = 0;
    MUST(sqecs_spawn_many(fx.world, fx.mover, 1, &mover));
    sqecs_system_desc system = {.name = "move",
                                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}},
                                .callback = add_vectors};
    MUST(sqecs_system_define(fx.world, &system));
    system.name = "careless";
    system.callback = write_second;
    MUST(sqecs_system_define(fx.world, &system));
    MUST(sqecs_tick(fx.world, 1, 30));
    MUST(sqecs_set(fx.world, mover, fx.velocity, &(vec3){2, 0, 0}));
    MUST(sqecs_config_set(fx.world, SQECS_CHECKING, 1));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_INVALID, "careless: velocity.y");
    cr_assert_eq(x_of(mover), 32);

    sqecs_iterator *each = NULL;
    MUST(sqecs_iterator_open(fx.world, &(sqecs_query_desc){.terms = {{fx.position, SQECS_READ}}},
                             &each));
    while (sqecs_iterator_next(each, NULL))
        ((vec3 *)sqecs_iterator_column(each, 0))->x = 0;
    REFUSED(sqecs_iterator_close(each), SQECS_INVALID, "position.x was written");
    cr_assert_eq(x_of(mover), 32);
    REFUSED(sqecs_config_set(fx.world, SQECS_CHECKING, 2), SQECS_INVALID, "checking");
}

typedef struct numbers {
    bool a;
    int8_t b;
    uint8_t c;
    int16_t d;
    uint16_t e;
    int32_t f;
    uint32_t g;
    int64_t h;
    long long i;
    float j;
    double k;
} numbers;

Test(checking, a_member_has_the_type_of_its_number)
{
    static const sqecs_field fields[] = {SQECS_MEMBER(numbers, a),
                                         SQECS_MEMBER(numbers, b),
                                         SQECS_MEMBER(numbers, c),
                                         SQECS_MEMBER(numbers, d),
                                         SQECS_MEMBER(numbers, e),
                                         SQECS_MEMBER(numbers, f),
                                         SQECS_MEMBER(numbers, g),
                                         SQECS_MEMBER(numbers, h),
                                         SQECS_MEMBER(numbers, i),
                                         SQECS_MEMBER(numbers, j),
                                         SQECS_MEMBER_WITH(numbers, k, SQECS_INDEXED)};
    static const sqecs_type types[] = {SQECS_BOOL,   SQECS_INT8,    SQECS_UINT8,  SQECS_INT16,
                                       SQECS_UINT16, SQECS_INT32,   SQECS_UINT32, SQECS_INT64,
                                       SQECS_INT64,  SQECS_FLOAT32, SQECS_FLOAT64};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        cr_assert(fields[i].type == types[i] && fields[i].name[0] == (char)('a' + i));
    cr_assert(fields[10].offset == offsetof(numbers, k) && fields[10].flags == SQECS_INDEXED);
}
