/* A world with a few components, on an allocator that counts and can be made to fail. */
#ifndef TEST_FIXTURE_H
#define TEST_FIXTURE_H

#include "sqecs.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct label_row {
    const sqecs_blob *text;
} label_row;

typedef struct test_heap {
    size_t bytes;
    size_t allocations;
    size_t fail_at; /* the number of the allocation to refuse, from 1; 0 for none */
} test_heap;

typedef struct fixture {
    sqecs_world *world;
    test_heap heap;
    sqecs_component position, velocity; /* vec3 */
    sqecs_component health;             /* int64_t hp, 100 by default; tracked */
    sqecs_component frozen;             /* a tag */
    sqecs_component label;              /* label_row */
    sqecs_component target;             /* sqecs_entity id, SET NULL */
    sqecs_component owner;              /* sqecs_entity id, CASCADE */
    sqecs_component hit;                /* an event: int64_t amount */
    sqecs_component score;              /* a singleton: int64_t points */
    sqecs_component mover;              /* a template: position, and a velocity of (1, 2, 3) */
} fixture;

/* Criterion gives each test a process, and so a fixture, of its own. */
extern fixture fx;

void fixture_open(void);

/* Also verifies the world, and that it gives back all its memory. */
void fixture_close(void);

#define FIXTURE_SUITE(name) \
    TestSuite(name, .init = fixture_open, .fini = fixture_close, .timeout = 120)

#define MUST(call) cr_assert((call) == SQECS_OK, "%s: %s", #call, sqecs_message(fx.world))

/* The call fails with `status` and a message that has `words`. */
#define REFUSED(call, status, words) expect_refusal((call), status, words, #call)

void expect_refusal(sqecs_status actual, sqecs_status expected, const char *words,
                    const char *call);

sqecs_allocator test_allocator(test_heap *heap);

/* `desc` with one field of `type` for the whole row, defined. */
sqecs_component define_scalar(sqecs_component_desc desc, const char *field, sqecs_type type,
                              unsigned flags);

sqecs_entity spawn_plain(void);

/* An entity with a position of (x, 0, 0). */
sqecs_entity spawn_placed(float x);

/* The caller frees the ids. */
sqecs_entity *spawn_crowd(sqecs_component kind, size_t count);

float x_of(sqecs_entity entity);
int64_t integer_of(sqecs_entity entity, sqecs_component component);
uint64_t state_hash(void);

/* The next of a seeded sequence, below `limit`. */
uint32_t random_below(uint64_t *state, uint32_t limit);

/* A callback that adds column 1 to column 0, both vec3. */
sqecs_status add_vectors(sqecs_batch *batch, size_t count, void *const *columns, void *context);

typedef struct id_list {
    size_t count;
    sqecs_entity ids[64];
} id_list;

/* Append the entity to the id_list `list`. */
sqecs_status list_entity(sqecs_world *world, sqecs_entity entity, void *list);
void list_observed(sqecs_world *world, sqecs_entity entity, const void *row, void *list);

/* The list has exactly these ids. Empties it. */
#define EXPECT_IDS(list, ...) expect_ids(list, (const sqecs_entity[]){__VA_ARGS__, 0}, __LINE__)

void expect_ids(id_list *list, const sqecs_entity *expected, int line);

#endif
