#include "world/tidy.h"

#include "world/catalog.h"
#include "world/defer.h"
#include "world/host.h"
#include "world/index.h"

/* An index that nobody reads keeps the links of rows that are gone. */
static void tidy_index(sqecs_world *world, sqe_component *component, sqe_index *index)
{
    if (index->links.count > 2 * component->rows.count + SQE_PAGE_SLOTS)
        (void)sqe_index_catch_up(world, component, index);
    sqe_keymap_shrink(&index->rings, &world->memory);
}

static void tidy_component(sqecs_world *world, sqe_component *component)
{
    for (uint32_t i = 0; i < component->index_count; i++)
        tidy_index(world, component, &component->indexes[i]);
    if (component->tidy_attachment)
        component->tidy_attachment(world, component);
}

void sqe_world_tidy(sqecs_world *world)
{
    sqe_store_tidy(&world->store);
    if (++world->ticks_since_tidy < SQE_TIDY_PERIOD)
        return;
    world->ticks_since_tidy = 0;
    for (uint32_t id = 0; id < world->catalog->end; id++)
        if (world->catalog->components[id])
            tidy_component(world, world->catalog->components[id]);
    sqe_defer_tidy(world);
    if (world->host)
        world->host->tidy(world);
}
