/* An iterator gives what a query's callback gets, and keeps the same rules. */
#include "fixture.h"

#include "world/world.h"

FIXTURE_SUITE(iterators);

static sqecs_iterator *open_on(sqecs_component component, sqecs_access access)
{
    sqecs_iterator *iterator = NULL;
    MUST(sqecs_iterator_open(fx.world, &(sqecs_query_desc){.terms = {{component, access}}},
                             &iterator));
    return iterator;
}

typedef struct wide_row {
    vec3 at;
    char rest[500];
} wide_row;

/* What the batches of a query have held so far. */
typedef struct visit_log {
    size_t first_row_size;
    uint64_t digest, rows;
} visit_log;

/* Folds the ids and the second array into the digest, in order, and writes the first array. */
static void note_batch(visit_log *log, size_t count, const sqecs_entity *ids, void *written,
                       const vec3 *read)
{
    for (size_t i = 0; i < count; i++, log->rows++) {
        vec3 *row = (void *)((char *)written + i * log->first_row_size);
        row->x += read ? read[i].x + 1 : 0.5F;
        log->digest = log->digest * 31 + ids[i] + (uint64_t)row->x;
    }
}

static sqecs_status note_called(sqecs_batch *batch, size_t count, void *const *columns, void *log)
{
    note_batch(log, count, sqecs_batch_entities(batch), columns[0], columns[1]);
    return SQECS_OK;
}

static void expect_same_as_callback(sqecs_query_desc desc, size_t first_row_size)
{
    visit_log iterated = {first_row_size, 0, 0};
    visit_log called = iterated;
    sqecs_iterator *each = NULL;
    MUST(sqecs_begin(fx.world));
    MUST(sqecs_iterator_open(fx.world, &desc, &each));
    for (size_t count; sqecs_iterator_next(each, &count);)
        note_batch(&iterated, count, sqecs_iterator_entities(each), sqecs_iterator_column(each, 0),
                   sqecs_iterator_column(each, 1));
    MUST(sqecs_iterator_close(each));
    uint64_t hash = state_hash();
    MUST(sqecs_rollback(fx.world));
    cr_assert_neq(state_hash(), hash);
    desc.callback = note_called;
    desc.context = &called;
    MUST(sqecs_query(fx.world, &desc));
    cr_assert_eq(iterated.rows, called.rows);
    cr_assert_eq(iterated.digest, called.digest);
    cr_assert_eq(state_hash(), hash);
}

Test(iterators, whole_arrays_runs_gathered_rows_and_children_come_as_to_a_callback)
{
    static const uint32_t shares[] = {1000, 990, 500, 20, 0, 1000};
    static const sqecs_field x = SQECS_MEMBER(vec3, x);
    sqecs_component wide = 0;
    MUST(sqecs_component_define(
        fx.world,
        &(sqecs_component_desc){
            .name = "wide", .size = sizeof(wide_row), .fields = &x, .field_count = 1},
        &wide));
    uint64_t state = 0;
    for (sqecs_entity entity = 1; entity < 5200; entity++) {
        spawn_placed((float)(entity % 10));
        MUST(sqecs_add(fx.world, entity, wide, NULL));
        if (random_below(&state, 1000) < shares[entity / 1024])
            MUST(sqecs_add(fx.world, entity, fx.velocity, &(vec3){(float)entity, 0, 0}));
        if (entity > 1 && entity % 3)
            MUST(
                sqecs_set_parent(fx.world, entity, 1 + random_below(&state, (uint32_t)entity - 1)));
        if (entity % 97 == 0)
            MUST(entity % 2 ? sqecs_add(fx.world, entity, fx.frozen, NULL)
                            : sqecs_set_enabled(fx.world, entity, false));
    }
    const sqecs_term seconds[] = {{fx.velocity, SQECS_READ},   {fx.velocity, SQECS_OPTIONAL},
                                  {fx.velocity, SQECS_PARENT}, {fx.position, SQECS_PARENT},
                                  {fx.frozen, SQECS_EXCLUDE},  {fx.frozen, SQECS_REQUIRE}};
    for (int checking = 0; checking <= 1; checking++) {
        MUST(sqecs_config_set(fx.world, SQECS_CHECKING, checking));
        for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
            expect_same_as_callback(
                (sqecs_query_desc){.terms = {{fx.position, SQECS_WRITE}, seconds[i]}},
                sizeof(vec3));
            expect_same_as_callback((sqecs_query_desc){.terms = {{wide, SQECS_WRITE}, seconds[i]},
                                                       .include_disabled = true},
                                    sizeof(wide_row));
        }
    }
}

Test(iterators, a_singleton_alone_is_one_batch_and_an_empty_table_is_none)
{
    size_t count = 1;
    sqecs_iterator *each = open_on(fx.score, SQECS_WRITE);
    cr_assert_null(sqecs_iterator_column(each, 0));
    cr_assert(sqecs_iterator_next(each, &count) && count == 0);
    *(int64_t *)sqecs_iterator_column(each, 0) = 7;
    cr_assert_null(sqecs_iterator_column(each, SQECS_MAX_TERMS));
    cr_assert(!sqecs_iterator_next(each, &count) && !sqecs_iterator_next(each, NULL));
    cr_assert_null(sqecs_iterator_entities(each));
    MUST(sqecs_iterator_close(each));
    cr_assert_eq(integer_of(0, fx.score), 7);
    each = open_on(fx.position, SQECS_READ);
    cr_assert_not(sqecs_iterator_next(each, &count));
    MUST(sqecs_iterator_close(each));
}

Test(iterators, leaving_early_keeps_the_writes_applies_the_changes_and_tells_observers)
{
    id_list changed = {0};
    for (int i = 0; i < 2000; i++)
        if (spawn_placed(0) % 2)
            MUST(sqecs_add(fx.world, (sqecs_entity)i + 1, fx.frozen, NULL));
    MUST(sqecs_observe(fx.world, &(sqecs_observer_desc){.component = fx.position,
                                                        .on_set = list_observed,
                                                        .context = &changed}));
    sqecs_iterator *each = NULL;
    sqecs_query_desc desc = {.terms = {{fx.position, SQECS_WRITE}, {fx.frozen, SQECS_EXCLUDE}}};
    MUST(sqecs_iterator_open(fx.world, &desc, &each));
    cr_assert(sqecs_iterator_next(each, NULL));
    ((vec3 *)sqecs_iterator_column(each, 0))[1].x = 9;
    MUST(sqecs_destroy(fx.world, 2));
    cr_assert(sqecs_alive(fx.world, 2));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_BUSY, "inside");
    MUST(sqecs_iterator_close(each));
    cr_assert(!sqecs_alive(fx.world, 2) && x_of(4) == 9);
    EXPECT_IDS(&changed, 4);
}

Test(iterators, closing_returns_the_failure_of_a_deferred_change)
{
    spawn_placed(0);
    spawn_placed(0);
    sqecs_iterator *each = open_on(fx.position, SQECS_READ);
    for (size_t count; sqecs_iterator_next(each, &count);)
        for (size_t i = 0; i < count; i++)
            MUST(sqecs_set_name(fx.world, sqecs_iterator_entities(each)[i], "twin"));
    sqecs_fail(fx.world, "a later message");
    REFUSED(sqecs_iterator_close(each), SQECS_CONSTRAINT, "twin");
}

Test(iterators, they_nest_as_loops_do)
{
    spawn_placed(0);
    sqecs_iterator *outer = open_on(fx.position, SQECS_READ);
    sqecs_iterator *inner = NULL;
    cr_assert(sqecs_iterator_next(outer, NULL));
    sqecs_query_desc writing = {.terms = {{fx.position, SQECS_WRITE}}};
    REFUSED(sqecs_iterator_open(fx.world, &writing, &inner), SQECS_BUSY, "in use");
    cr_assert(!inner && !sqecs_iterator_next(inner, NULL));
    cr_assert_eq(sqecs_iterator_close(inner), SQECS_INVALID);
    inner = open_on(fx.position, SQECS_READ);
    cr_assert(sqecs_iterator_next(inner, NULL));
    cr_assert_not(sqecs_iterator_next(outer, NULL));
    REFUSED(sqecs_iterator_close(outer), SQECS_BUSY, "can't advance");
    cr_assert_not(sqecs_iterator_next(inner, NULL));
    REFUSED(sqecs_iterator_close(inner), SQECS_INVALID, "left open");
    MUST(sqecs_tick(fx.world, 1, 1));
    writing.parallel = true;
    REFUSED(sqecs_iterator_open(fx.world, &writing, &inner), SQECS_INVALID, "not parallel");
}

/* Closes the iterator `*context` if there is one, and otherwise opens one and leaves it so. */
static sqecs_status misuse_iterator(sqecs_batch *batch, size_t count, void *const *columns,
                                    void *context)
{
    (void)batch, (void)count, (void)columns;
    if (context)
        return sqecs_iterator_close(context);
    cr_assert(sqecs_iterator_next(open_on(fx.position, SQECS_WRITE), NULL));
    return SQECS_OK;
}

/* The fixture checks that the world's memory is all given back. */
Test(iterators, one_that_is_left_open_fails_its_system_and_goes_with_the_world)
{
    spawn_placed(0);
    MUST(sqecs_system_define(fx.world,
                             &(sqecs_system_desc){.name = "leaky", .callback = misuse_iterator}));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_INVALID, "left open");
    sqecs_iterator *each = open_on(fx.position, SQECS_READ);
    REFUSED(
        sqecs_query(fx.world, &(sqecs_query_desc){.callback = misuse_iterator, .context = each}),
        SQECS_BUSY, "from a callback");
    MUST(sqecs_iterator_close(each));
}

Test(iterators, a_rollback_under_one_fails_it_and_frees_none_of_its_rows)
{
    sqe_mark mark;
    MUST(sqe_journal_mark(&fx.world->store, &mark));
    free(spawn_crowd(fx.mover, 3000));
    sqecs_iterator *each = open_on(fx.position, SQECS_WRITE);
    cr_assert(sqecs_iterator_next(each, NULL));
    sqe_journal_rollback(&fx.world->store, mark);
    sqe_store_trim(&fx.world->store);
    ((vec3 *)sqecs_iterator_column(each, 0))[1000].x = 1;
    cr_assert_not(sqecs_iterator_next(each, NULL));
    REFUSED(sqecs_iterator_close(each), SQECS_FAILED, "rolled back");
    sqe_journal_release(&fx.world->store, mark);
}

Test(iterators, any_allocation_may_fail)
{
    for (int i = 0; i < 3000; i++)
        MUST(sqecs_set_parent(fx.world, spawn_placed(1), (sqecs_entity)i / 2));
    sqecs_query_desc desc = {.terms = {{fx.position, SQECS_WRITE}, {fx.position, SQECS_PARENT}}};
    sqecs_status status = SQECS_NOMEM;
    size_t attempts = 0;
    for (; status != SQECS_OK; attempts++) {
        cr_assert_eq(status, SQECS_NOMEM);
        sqecs_iterator *each = NULL;
        size_t rows = 0;
        MUST(sqecs_begin(fx.world));
        fx.heap.fail_at = fx.heap.allocations + 1 + attempts;
        status = sqecs_iterator_open(fx.world, &desc, &each);
        for (size_t count; sqecs_iterator_next(each, &count);)
            rows += count;
        status = each ? sqecs_iterator_close(each) : status;
        fx.heap.fail_at = 0;
        cr_assert_eq(rows == 3000, status == SQECS_OK);
        MUST(sqecs_rollback(fx.world));
    }
    cr_assert_gt(attempts, 3);
}
