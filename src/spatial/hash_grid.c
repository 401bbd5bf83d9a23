/* Building a hash grid. Samples of the bodies decide the size and the number of its cells, and one
 * counting sort puts the bodies into them. */
#include "spatial/hash_grid.h"

#include "base/hash.h"

#include <math.h>

enum {
    PIVOTS = 9,
    EXTENT_SAMPLES = 15,
    /* The third nearest of every sixteenth body is, in the median, the 43rd nearest of all. */
    SAMPLE_STRIDE = 16,
    SAMPLED_NEIGHBOURS = 3,
    SHORT_CELLS_PER_SIDE = 4,
    /* The second or third axis is divided only if the bodies span this many cells along it. */
    MIN_LAYERS = 6
};

/* A cell's side, as a fraction of the spacing. At this size, testing one run of contiguous bodies
 * takes a search about as long as finding the next run. */
static const double side_per_spacing = 0.8;

/* The median distance between two random bodies is less than a third of the extent. Overestimating
 * the extent only costs extra cells. */
static const double extent_per_distance = 4.5;

/* The cells of an axis cover between one and two extents. With the extent at most this share of a
 * torus, fitting them to it changes their size least. */
static const double extent_per_period = 0.7;

/* Returns a pseudo-random body that is not removed. There must be one. */
static const sqe_body *sample_body(const sqe_bodies *bodies, uint64_t number)
{
    size_t place = (size_t)(sqe_hash_word(0, number) % bodies->count);
    while (!bodies->items[place].entity)
        place = place ? place - 1 : bodies->count - 1;
    return &bodies->items[place];
}

/* Inserts `value` among the first `count` values, which are sorted. */
SQE_INLINE void insert_in_order(double *values, size_t count, double value)
{
    for (; count > 0 && value < values[count - 1]; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

/* Estimates the grid's `spacing` around a few sampled bodies. Bodies at exactly the same point
 * don't count, since no smaller cell would separate them. */
static double measure_spacing(const sqe_bodies *bodies)
{
    const sqe_body *pivots[PIVOTS];
    double nearest[PIVOTS][SAMPLED_NEIGHBOURS];
    for (size_t p = 0; p < PIVOTS; p++) {
        pivots[p] = sample_body(bodies, p);
        for (size_t i = 0; i < SAMPLED_NEIGHBOURS; i++)
            nearest[p][i] = FLT_MAX;
    }
    for (size_t place = 0; place < bodies->count; place += SAMPLE_STRIDE) {
        for (size_t p = 0; p < PIVOTS; p++) {
            double square =
                sqe_squared_distance(pivots[p]->at, bodies->items[place].at, SQE_FLAT_3D);
            if (SQE_UNLIKELY(square < nearest[p][SAMPLED_NEIGHBOURS - 1]) && square > FLT_MIN)
                insert_in_order(nearest[p], SAMPLED_NEIGHBOURS - 1, square);
        }
    }
    double squares[PIVOTS];
    for (size_t p = 0; p < PIVOTS; p++)
        insert_in_order(squares, p, nearest[p][SAMPLED_NEIGHBOURS - 1]);
    return sqrt(squares[PIVOTS / 2]);
}

/* Estimates the length of the range that holds most of the bodies along an axis. */
static double measure_extent(const sqe_bodies *bodies, uint32_t coordinate)
{
    double distances[EXTENT_SAMPLES];
    for (size_t i = 0; i < EXTENT_SAMPLES; i++)
        insert_in_order(distances, i,
                        fabs(sample_body(bodies, 2 * i)->at[coordinate] -
                             sample_body(bodies, 2 * i + 1)->at[coordinate]));
    return extent_per_distance * distances[EXTENT_SAMPLES / 2];
}

/* Keeps doubling the cells of the axis that wraps soonest, until every axis covers its extent or
 * there are at least `most` cells. Returns the number of cells. */
static uint32_t count_cells(sqe_hashed_axis *axes, const double *extents, size_t most)
{
    uint32_t count = 1;
    for (; count < most; count *= 2) {
        sqe_hashed_axis *shortest = NULL;
        double least = INFINITY;
        for (sqe_hashed_axis *axis = axes; axis < axes + SQE_MAX_AXES; axis++) {
            double period = (axis->last + 1) / axis->scale;
            if (period < extents[axis->coordinate] && period < least) {
                shortest = axis;
                least = period;
            }
        }
        if (!shortest)
            break;
        shortest->last = 2 * shortest->last + 1;
    }
    return count;
}

/* Stretches the cells so that the axis wraps a whole number of times in `period`. Steps must stay
 * in the range of sqe_step_along on both sides of the torus. */
static void fit_to_period(sqe_hashed_axis *axis, double period)
{
    double cells = axis->last + 1;
    double laps = round(SQE_MIN(period * axis->scale, 0x1p29) / cells);
    axis->origin = 0;
    axis->scale = SQE_MAX(laps, 1) * cells / period;
    axis->slack = 0x1p-18 / axis->scale;
}

/* Chooses the grid's axes and the size of its cells. Returns the number of cells. */
static uint32_t lay_out_cells(sqe_hash_grid *grid, const sqe_bodies *bodies)
{
    const double *periods = grid->definition->periods;
    grid->spacing = measure_spacing(bodies);
    double side = side_per_spacing * grid->spacing;
    double extents[SQE_MAX_AXES];
    uint32_t longest = 0;
    for (uint32_t coordinate = 0; coordinate < SQE_MAX_AXES; coordinate++) {
        extents[coordinate] = measure_extent(bodies, coordinate);
        longest = extents[coordinate] > extents[longest] ? coordinate : longest;
    }
    for (uint32_t i = 0; i < SQE_MAX_AXES; i++) {
        uint32_t coordinate = (longest + i) % SQE_MAX_AXES;
        grid->axes[i] = (sqe_hashed_axis){.origin = sample_body(bodies, 0)->at[coordinate],
                                          .scale = (i ? 1 : SHORT_CELLS_PER_SIDE) / side,
                                          .slack = 0x1p-500, /* the square of less may be 0 */
                                          .coordinate = coordinate};
        if (i > 0 && extents[coordinate] < MIN_LAYERS * side)
            extents[coordinate] = 0;
        extents[coordinate] = SQE_MIN(extents[coordinate], extent_per_period * periods[coordinate]);
    }
    uint32_t count =
        count_cells(grid->axes, extents, SQE_MIN(grid->count + grid->count / 2, (size_t)1 << 29));
    for (uint32_t i = 0, stride = 1; i < SQE_MAX_AXES; stride *= grid->axes[i++].last + 1) {
        sqe_hashed_axis *axis = &grid->axes[i];
        axis->stride = stride;
        if (axis->last && periods[axis->coordinate] < INFINITY)
            fit_to_period(axis, periods[axis->coordinate]);
    }
    return count;
}

SQE_INLINE uint32_t cell_offset(const sqe_hashed_axis *axis, const sqe_body *body)
{
    return (sqe_step_along(axis, body->at[axis->coordinate]) & axis->last) * axis->stride;
}

/* Writes each body's cell, and counts the bodies of each cell. */
static void count_into_cells(const sqe_hash_grid *grid, const sqe_bodies *bodies,
                             uint32_t *restrict cells, uint32_t *restrict counts)
{
    const sqe_hashed_axis axes[] = {grid->axes[0], grid->axes[1], grid->axes[2]};
    for (size_t i = 0, count = bodies->count; i < count; i++) {
        const sqe_body *body = &bodies->items[i];
        uint32_t cell = cell_offset(&axes[0], body);
        if (axes[1].last)
            cell += cell_offset(&axes[1], body);
        if (axes[2].last)
            cell += cell_offset(&axes[2], body);
        cells[i] = cell;
        counts[cell] += body->entity != 0;
    }
}

/* On entry `next` holds each cell's start, and on return each cell's end. */
SQE_INLINE void fill_packs(sqe_pack_row *restrict packs, size_t dimensions,
                           const sqe_bodies *bodies, const uint32_t *cells, uint32_t *restrict next)
{
    for (size_t i = 0, count = bodies->count; i < count; i++) {
        const sqe_body *body = &bodies->items[i];
        if (!body->entity)
            continue;
        uint32_t place = next[cells[i]]++;
        sqe_pack_row *pack = packs + place / SQE_PACK_BODIES * (1 + dimensions);
        pack[0][place % SQE_PACK_BODIES] = (double)(int64_t)body->entity;
        for (size_t axis = 0; axis < dimensions; axis++)
            pack[1 + axis][place % SQE_PACK_BODIES] = body->at[axis];
    }
}

sqecs_status sqe_hash_grid_build(sqe_hash_grid *grid, sqe_memory *memory, sqe_forest *forest,
                                 const sqe_spatial_definition *definition)
{
    const sqe_bodies *bodies = &forest->bodies;
    grid->definition = definition;
    grid->count = bodies->count - forest->removed;
    if (grid->count == 0)
        return SQECS_OK;
    size_t cell_count = lay_out_cells(grid, bodies);
    size_t pack_count = grid->count / SQE_PACK_BODIES + 1;
    size_t pack_rows = 1 + (size_t)definition->dimensions;
    size_t spare_size = (size_t)(1 + SQE_PREFETCHED_RUN_LINES) * SQE_CACHE_LINE;
    size_t pack_size = pack_rows * sizeof(sqe_pack_row);
    if (!SQE_RESERVE(memory, &grid->starts, cell_count + 1) ||
        !SQE_RESERVE(memory, &grid->pack_memory, pack_count * pack_size + spare_size) ||
        !SQE_RESERVE(memory, &forest->cells, bodies->count))
        return SQECS_NOMEM;
    uintptr_t room = (uintptr_t)grid->pack_memory.items;
    grid->packs = (void *)(grid->pack_memory.items + (sqe_align_up(room, SQE_CACHE_LINE) - room));
    memset(grid->packs + (pack_count - 1) * pack_rows, 0, pack_size);

    uint32_t *next = memset(grid->starts.items, 0, (cell_count + 1) * sizeof *next);
    count_into_cells(grid, bodies, forest->cells.items, ++next);
    for (uint32_t cell = 0, start = 0; cell < cell_count; cell++) {
        uint32_t count = next[cell];
        next[cell] = start;
        start += count;
    }
    if (definition->dimensions == 2)
        fill_packs(grid->packs, 2, bodies, forest->cells.items, next);
    else
        fill_packs(grid->packs, 3, bodies, forest->cells.items, next);
    return SQECS_OK;
}

void sqe_hash_grid_free(sqe_hash_grid *grid, sqe_memory *memory)
{
    sqe_free(memory, grid->starts.items);
    sqe_free(memory, grid->pack_memory.items);
    *grid = (sqe_hash_grid){0};
}

size_t sqe_hash_grid_bytes(const sqe_hash_grid *grid)
{
    return sqe_block_bytes(grid->starts.items) + sqe_block_bytes(grid->pack_memory.items);
}
