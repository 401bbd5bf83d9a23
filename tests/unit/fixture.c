#include "fixture.h"

#include "base/hash.h"
#include "store/layout.h"

#include <stdlib.h>

fixture fx;

static void *counted_allocate(void *context, size_t size)
{
    test_heap *heap = context;
    if (++heap->allocations == heap->fail_at)
        return NULL;
    heap->bytes += size;
    return malloc(size);
}

static void counted_release(void *context, void *memory, size_t size)
{
    ((test_heap *)context)->bytes -= size;
    free(memory);
}

sqecs_allocator test_allocator(test_heap *heap)
{
    return (sqecs_allocator){counted_allocate, counted_release, heap};
}

sqecs_component define_scalar(sqecs_component_desc desc, const char *field, sqecs_type type,
                              unsigned flags)
{
    sqecs_component component = 0;
    desc.fields = &(sqecs_field){.name = field, .type = type, .flags = flags};
    desc.field_count = 1;
    desc.size = sqe_type_describe(type)->size;
    MUST(sqecs_component_define(fx.world, &desc, &component));
    return component;
}

static sqecs_component define_vec3(const char *name)
{
    static const sqecs_field fields[] = {SQECS_FIELD(vec3, x, SQECS_FLOAT32),
                                         SQECS_FIELD(vec3, y, SQECS_FLOAT32),
                                         SQECS_FIELD(vec3, z, SQECS_FLOAT32)};
    sqecs_component component = 0;
    sqecs_component_desc desc = {
        .name = name, .size = sizeof(vec3), .fields = fields, .field_count = 3};
    MUST(sqecs_component_define(fx.world, &desc, &component));
    return component;
}

void fixture_open(void)
{
    typedef sqecs_component_desc desc;
    fx = (fixture){0};
    MUST(sqecs_world_create(&(sqecs_world_desc){.allocator = test_allocator(&fx.heap)}, &fx.world));
    fx.position = define_vec3("position");
    fx.velocity = define_vec3("velocity");
    fx.health =
        define_scalar((desc){.name = "health", .defaults = &(int64_t){100}, .tracked = true}, "hp",
                      SQECS_INT64, 0);
    MUST(sqecs_component_define(fx.world, &(desc){.name = "frozen"}, &fx.frozen));
    fx.label = define_scalar((desc){.name = "label"}, "text", SQECS_TEXT, SQECS_INDEXED);
    fx.target = define_scalar((desc){.name = "target"}, "id", SQECS_ENTITY, 0);
    fx.owner = define_scalar((desc){.name = "owner"}, "id", SQECS_ENTITY, SQECS_CASCADE);
    fx.hit =
        define_scalar((desc){.name = "hit", .kind = SQECS_KIND_EVENT}, "amount", SQECS_INT64, 0);
    fx.score = define_scalar((desc){.name = "score", .kind = SQECS_KIND_SINGLETON}, "points",
                             SQECS_INT64, 0);
    sqecs_template_part parts[] = {{fx.position, NULL}, {fx.velocity, &(vec3){1, 2, 3}}};
    sqecs_template_desc mover = {.name = "mover", .parts = parts, .part_count = 2};
    MUST(sqecs_template_define(fx.world, &mover, &fx.mover));
}

/* Criterion lets a test pass whose teardown fails, so a fault here ends the process. */
void fixture_close(void)
{
    fx.heap.fail_at = 0;
    if (sqecs_check(fx.world) != SQECS_OK) {
        cr_log_error("the world is inconsistent: %s", sqecs_message(fx.world));
        abort();
    }
    sqecs_world_destroy(fx.world);
    if (fx.heap.bytes) {
        cr_log_error("the world kept %zu bytes", fx.heap.bytes);
        abort();
    }
}

void expect_refusal(sqecs_status actual, sqecs_status expected, const char *words, const char *call)
{
    const char *message = sqecs_message(fx.world);
    cr_assert(actual == expected && strstr(message, words), "%s gave status %d and \"%s\"", call,
              (int)actual, message);
}

sqecs_entity spawn_plain(void)
{
    sqecs_entity entity = 0;
    MUST(sqecs_spawn(fx.world, &entity));
    return entity;
}

sqecs_entity spawn_placed(float x)
{
    sqecs_entity entity = spawn_plain();
    MUST(sqecs_add(fx.world, entity, fx.position, &(vec3){x, 0, 0}));
    return entity;
}

sqecs_entity *spawn_crowd(sqecs_component kind, size_t count)
{
    sqecs_entity *entities = calloc(count, sizeof *entities);
    MUST(sqecs_spawn_many(fx.world, kind, count, entities));
    return entities;
}

float x_of(sqecs_entity entity)
{
    const vec3 *position = sqecs_get(fx.world, entity, fx.position);
    return position ? position->x : -1;
}

int64_t integer_of(sqecs_entity entity, sqecs_component component)
{
    const int64_t *value = sqecs_get(fx.world, entity, component);
    return value ? *value : -1;
}

uint64_t state_hash(void)
{
    uint64_t hash = 0;
    MUST(sqecs_hash(fx.world, &hash));
    return hash;
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)(sqe_hash_word(0, ++*state) % limit);
}

sqecs_status add_vectors(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)context;
    vec3 *sums = columns[0];
    const vec3 *terms = columns[1];
    for (size_t i = 0; i < count; i++)
        sums[i] = (vec3){sums[i].x + terms[i].x, sums[i].y + terms[i].y, sums[i].z + terms[i].z};
    return SQECS_OK;
}

sqecs_status list_entity(sqecs_world *world, sqecs_entity entity, void *list)
{
    id_list *found = list;
    if (found->count == SQE_COUNT_OF(found->ids))
        return sqecs_fail(world, "the list is full");
    found->ids[found->count++] = entity;
    return SQECS_OK;
}

void list_observed(sqecs_world *world, sqecs_entity entity, const void *row, void *list)
{
    cr_assert_not_null(row);
    MUST(list_entity(world, entity, list));
}

void expect_ids(id_list *list, const sqecs_entity *expected, int line)
{
    size_t count = 0;
    for (; expected[count]; count++)
        cr_assert(count < list->count && list->ids[count] == expected[count],
                  "line %d: id number %zu is wrong or missing", line, count);
    cr_assert(count == list->count, "line %d: %zu ids, not %zu", line, list->count, count);
    list->count = 0;
}
