/* A program in what C and C++ have in common, built as both. The header comes first, to show that
 * it needs no other. */
#include "sqecs.h"

#include <stdio.h>
#include <string.h>

typedef struct counter {
    int32_t padding;
    int32_t value;
} counter;

static sqecs_status count_up(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch;
    (void)context;
    for (size_t i = 0; i < count; i++)
        ((counter *)columns[0])[i].value++;
    return SQECS_OK;
}

static bool counts_three_ticks(sqecs_world *world)
{
#ifdef __cplusplus
    static const sqecs_field fields[] = {SQECS_MEMBER(counter, value)};
#else
    static const sqecs_field fields[] = {SQECS_FIELD(counter, value, SQECS_INT32)};
#endif
    static sqecs_component_desc table;
    static sqecs_system_desc system;
    table.name = "counter";
    table.size = sizeof(counter);
    table.fields = fields;
    table.field_count = 1;
    system.name = "count";
    system.terms[0].access = SQECS_WRITE;
    system.callback = count_up;

    sqecs_component *handle = &system.terms[0].component;
    sqecs_entity entity = 0;
    return sqecs_component_define(world, &table, handle) == SQECS_OK &&
           sqecs_system_define(world, &system) == SQECS_OK &&
           sqecs_spawn(world, &entity) == SQECS_OK &&
           sqecs_add(world, entity, *handle, NULL) == SQECS_OK &&
           sqecs_tick(world, 1, 3) == SQECS_OK &&
           ((const counter *)sqecs_get(world, entity, *handle))->value == 3;
}

int main(void)
{
    sqecs_world *world = NULL;
    bool passed = strcmp(sqecs_version(), SQECS_VERSION) == 0 &&
                  sqecs_world_create(NULL, &world) == SQECS_OK && counts_three_ticks(world);
    sqecs_world_destroy(world);
    printf("%d passed, %d failed\n", passed, !passed);
    return !passed;
}
