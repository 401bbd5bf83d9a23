/* Moving points and finding each one's neighbours, with sqecs_within and with a uniform grid. */
#include "worlds.h"

#include <math.h>
#include <stdlib.h>

/* A point has about 14 others within sight, as in a flock. */
static const bench_scene points_scene = {.kinds = {PART(POSITION) | PART(VELOCITY)},
                                         .area_per_entity = 50};
static const float sight = 15;

/* What both contestants do with a point's neighbours. The result doesn't depend on their order. */
static sqecs_status digest_neighbours(sqecs_world *world, size_t count,
                                      const sqecs_neighbour *found, void *output)
{
    (void)world;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += found[i].entity << (found[i].distance < sight / 2);
    *(uint64_t *)output += sum;
    return SQECS_OK;
}

static sqecs_status look_around(sqecs_batch *batch, size_t count, void *const *columns,
                                void *context)
{
    bench_context *bench = context;
    sqecs_world *world = sqecs_batch_world(batch);
    const position *places = columns[0];
    for (size_t i = 0; i < count; i++)
        bench_check(bench,
                    sqecs_within(world, bench->index, sight, (double[]){places[i].x, places[i].y},
                                 digest_neighbours, &bench->output));
    return SQECS_OK;
}

static void open_flock(bench_context *bench)
{
    bench_world_open(bench);
    sqecs_spatial_desc points = {
        .name = "points", .position = bench->components[POSITION], .axes = {"x", "y"}};
    bench_check(bench, sqecs_spatial_define(bench->world, &points, &bench->index));
    bench_world_add_system(bench, "move", bench_move_batch, POSITION,
                           (sqecs_term){bench->components[VELOCITY], SQECS_READ});
    sqecs_system_desc look = {.name = "look",
                              .terms = {{bench->components[POSITION], SQECS_READ}},
                              .callback = look_around,
                              .context = bench};
    bench_check(bench, sqecs_system_define(bench->world, &look));
}

/* ---- The baseline ----
 *
 * The usual grid for one known radius: cells as wide as the radius, and a counting sort in each
 * step. Three cells of a row are contiguous, so a search reads three runs, and it has no branch on
 * the distance. It doesn't sort the neighbours, as sqecs_within must. */

typedef struct sorted_point {
    float x, y;
    uint32_t id;
} sorted_point;

typedef struct uniform_grid {
    position *places;
    velocity *speeds;
    float left, top; /* of the first cell; the outermost cells are always empty */
    size_t columns, rows;
    uint32_t *starts;
    sorted_point *sorted;
    sqecs_neighbour *found;
} uniform_grid;

static void free_grid(void *private_data)
{
    uniform_grid *grid = private_data;
    free(grid->places);
    free(grid->speeds);
    free(grid->starts);
    free(grid->sorted);
    free(grid->found);
    free(grid);
}

static void open_grid(bench_context *bench)
{
    uniform_grid *grid = bench->private_data = bench_allocate(1, sizeof *grid);
    bench->free_private_data = free_grid;
    grid->places = bench_allocate(bench->count, sizeof *grid->places);
    grid->speeds = bench_allocate(bench->count, sizeof *grid->speeds);
    grid->sorted = bench_allocate(bench->count, sizeof *grid->sorted);
    grid->found = bench_allocate(bench->count + 1, sizeof *grid->found);
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        grid->places[i] = actor.place;
        grid->speeds[i] = actor.speed;
    }
}

static size_t cell_of(const uniform_grid *grid, const position *place)
{
    return (size_t)(int)((place->y - grid->top) / sight) * grid->columns +
           (size_t)(int)((place->x - grid->left) / sight);
}

static void fit_grid(uniform_grid *grid, size_t count)
{
    position low = grid->places[0], high = low;
    for (const position *place = grid->places; place < grid->places + count; place++) {
        low.x = place->x < low.x ? place->x : low.x;
        low.y = place->y < low.y ? place->y : low.y;
        high.x = place->x > high.x ? place->x : high.x;
        high.y = place->y > high.y ? place->y : high.y;
    }
    grid->left = low.x - sight;
    grid->top = low.y - sight;
    grid->columns = (size_t)((high.x - grid->left) / sight) + 2;
    grid->rows = (size_t)((high.y - grid->top) / sight) + 2;
    free(grid->starts);
    grid->starts = bench_allocate(grid->columns * grid->rows + 2, sizeof *grid->starts);
}

static void fill_grid(uniform_grid *grid, size_t count)
{
    for (size_t i = 0; i < count; i++)
        grid->starts[cell_of(grid, &grid->places[i]) + 2]++;
    for (size_t cell = 2; cell < grid->columns * grid->rows + 2; cell++)
        grid->starts[cell] += grid->starts[cell - 1];
    for (size_t i = 0; i < count; i++) {
        const position *place = &grid->places[i];
        grid->sorted[grid->starts[cell_of(grid, place) + 1]++] =
            (sorted_point){place->x, place->y, (uint32_t)i + 1};
    }
}

static size_t find_in_grid(const uniform_grid *grid, position place)
{
    size_t count = 0;
    const uint32_t *starts = grid->starts + cell_of(grid, &place) - grid->columns - 1;
    for (int row = 0; row < 3; row++, starts += grid->columns) {
        for (uint32_t i = starts[0], end = starts[3]; i < end; i++) {
            float dx = grid->sorted[i].x - place.x, dy = grid->sorted[i].y - place.y;
            float square = dx * dx + dy * dy;
            grid->found[count] = (sqecs_neighbour){grid->sorted[i].id, sqrtf(square)};
            count += square <= sight * sight;
        }
    }
    return count;
}

static void step_grid(bench_context *bench)
{
    uniform_grid *grid = bench->private_data;
    bench_move_arrays(bench->count, grid->places, grid->speeds, bench_dt);
    fit_grid(grid, bench->count);
    fill_grid(grid, bench->count);
    for (size_t i = 0; i < bench->count; i++)
        digest_neighbours(NULL, find_in_grid(grid, grid->places[i]), grid->found, &bench->output);
}

static const bench_contestant searching = {
    .name = "c", .open = open_flock, .step = bench_world_tick, .digest = bench_output};
static const bench_contestant hand_written = {
    .name = "a uniform grid", .open = open_grid, .step = step_grid, .digest = bench_output};

const bench_workload bench_neighbour_workloads[] = {
    {"neighbours", &points_scene, .sizes = {20000},
     .rows = {{"move and find neighbours, C", &searching, &hand_written, WITHIN, 1.5}}},
    {0},
};
