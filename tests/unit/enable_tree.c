#include "fixture.h"

FIXTURE_SUITE(enable_tree);

static sqecs_entity spawn_child(sqecs_entity parent)
{
    sqecs_entity child = spawn_plain();
    MUST(sqecs_set_parent(fx.world, child, parent));
    return child;
}

Test(enable_tree, changes_and_counts_the_descendants)
{
    sqecs_entity root = spawn_plain();
    sqecs_entity branch = spawn_child(root);
    sqecs_entity leaf = spawn_child(branch);
    size_t count = 0;
    MUST(sqecs_enable_tree(fx.world, branch, false, &count));
    cr_assert_eq(count, 2);
    cr_assert(sqecs_enabled(fx.world, root) && !sqecs_enabled(fx.world, branch) &&
              !sqecs_enabled(fx.world, leaf));
    MUST(sqecs_enable_tree(fx.world, 0, true, &count));
    cr_assert(count == 0 && !sqecs_enabled(fx.world, leaf));
    MUST(sqecs_enable_tree(fx.world, root, true, NULL));
    cr_assert(sqecs_enabled(fx.world, leaf));
}

static sqecs_status adopt_and_disable(sqecs_world *world, sqecs_entity root, void *adopted)
{
    size_t count = 0;
    *(sqecs_entity *)adopted = spawn_child(root);
    MUST(sqecs_enable_tree(world, root, false, &count));
    cr_assert(count == 1 && sqecs_enabled(world, root));
    return sqecs_set_enabled(world, root, true);
}

Test(enable_tree, is_deferred_in_order_inside_a_callback)
{
    sqecs_entity root = spawn_plain();
    sqecs_entity adopted = 0;
    MUST(sqecs_each_in_tree(fx.world, root, adopt_and_disable, &adopted));
    cr_assert(sqecs_enabled(fx.world, root));
    cr_assert(sqecs_alive(fx.world, adopted) && !sqecs_enabled(fx.world, adopted));
}

Test(enable_tree, changes_nothing_if_memory_runs_out)
{
    sqecs_entity root = spawn_plain();
    MUST(sqecs_spawn_at(fx.world, 5000));
    MUST(sqecs_set_parent(fx.world, 5000, root));
    uint64_t before = state_hash();
    size_t failures = 0;
    for (;; failures++) {
        fx.heap.fail_at = fx.heap.allocations + failures + 1;
        sqecs_status status = sqecs_enable_tree(fx.world, root, false, NULL);
        fx.heap.fail_at = 0;
        if (status == SQECS_OK)
            break;
        cr_assert(status == SQECS_NOMEM && state_hash() == before);
    }
    cr_assert(failures > 1 && !sqecs_enabled(fx.world, 5000));
}
