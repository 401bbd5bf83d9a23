/* The searches of a spatial index. As in a comparison, a NULL number matches nothing. */
#include "spatial/spatial.h"
#include "connection/transaction.h"
#include "table_functions/table_functions.h"
#include "world/entity.h"
#include "world/spawn_order.h"

#include <math.h>

static sqecs_status spatial_argument(sqe_table_call *call, int number, sqe_component **index)
{
    SQE_TRY(sqe_component_argument(call->world, call->arguments[number], "the index", index));
    if ((*index)->kind == SQECS_KIND_SPATIAL)
        return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_INVALID,
                      "%s is of the kind %s, not a spatial index: make one with CREATE VIRTUAL "
                      "TABLE ... USING spatial(position(x, y), body(radius))",
                      (*index)->name, sqe_kind_name((*index)->kind));
}

/* Reads a coordinate or a radius. NULL becomes NaN, which matches nothing. */
static sqecs_status length_argument(sqe_table_call *call, int number, const char *what,
                                    double *length)
{
    *length = NAN;
    if (sqlite3_value_type(call->arguments[number]) == SQLITE_NULL)
        return SQECS_OK;
    return sqe_real_argument(call->world, call->arguments[number], what, length);
}

/* Reads the coordinates of the search's point, or of its two points. */
static sqecs_status point_arguments(sqe_table_call *call, const sqe_component *index,
                                    sqe_search *search)
{
    static const char *const names[][SQE_MAX_AXES] = {
        {"x", "y", "z"}, {"x0", "y0", "z0"}, {"x1", "y1", "z1"}};
    int next = (int)sqe_search_first_coordinate(search->kind);
    SQE_TRY(sqe_search_check_coordinates(&call->world->error, index, search->kind,
                                         (size_t)(call->count - next)));
    uint32_t points = sqe_search_point_count(search->kind);
    uint32_t axes = sqe_spatial_definition_of(index)->dimensions;
    for (uint32_t i = 0; i < points; i++)
        for (uint32_t axis = 0; axis < SQE_MIN(axes, (uint32_t)SQE_MAX_AXES); axis++)
            SQE_TRY(length_argument(call, next++, names[points - 1 + i][axis],
                                    i == 0 ? &search->point[axis] : &search->end[axis]));
    return SQECS_OK;
}

static uint64_t calling_statement_horizon(sqe_table_call *call)
{
    uint64_t horizon = sqe_statement_horizon(call->connection);
    sqe_scan_close(call->world);
    return horizon;
}

static sqecs_status list_found(sqe_table_call *call, sqe_search search)
{
    sqe_component *index = NULL;
    SQE_TRY(spatial_argument(call, 0, &index));
    SQE_TRY(point_arguments(call, index, &search));
    search.horizon = calling_statement_horizon(call);
    sqe_search_results results;
    sqe_search_results_init(&results);
    sqecs_status status = sqe_spatial_find(call->world, index, &search, &results);
    for (size_t i = 0; status == SQECS_OK && i < results.found.count; i++) {
        sqecs_neighbour found = results.found.items[i];
        const sqe_value row[] = {sqe_entity_value(found.entity), sqe_real(found.distance)};
        status = sqe_table_call_add_row(call, row, search.kind == SQE_SEARCH_BOX ? 1 : 2);
    }
    sqe_search_results_free(&call->world->memory, &results);
    return status;
}

static sqecs_status list_with_radius(sqe_table_call *call, sqe_search_kind kind)
{
    sqe_search search = {.kind = kind};
    SQE_TRY(length_argument(call, 1, "the radius", &search.radius));
    return list_found(call, search);
}

static sqecs_status list_within(sqe_table_call *call)
{
    return list_with_radius(call, SQE_SEARCH_WITHIN);
}

static sqecs_status list_touching(sqe_table_call *call)
{
    return list_with_radius(call, SQE_SEARCH_TOUCHING);
}

static sqecs_status list_ray_hits(sqe_table_call *call)
{
    return list_with_radius(call, SQE_SEARCH_RAY);
}

static sqecs_status list_in_box(sqe_table_call *call)
{
    return list_found(call, (sqe_search){.kind = SQE_SEARCH_BOX});
}

static sqecs_status list_nearest(sqe_table_call *call)
{
    int64_t k = 0;
    if (sqlite3_value_type(call->arguments[1]) != SQLITE_NULL)
        SQE_TRY(sqe_integer_argument(call->world, call->arguments[1], "k", &k));
    if (k < 0)
        return SQE_REFUSE(call->world, SQECS_INVALID, "k is %" PRId64 ", but cannot be negative",
                          k);
    size_t limit = (size_t)SQE_MIN(k, (int64_t)UINT32_MAX);
    return list_found(call, (sqe_search){SQE_SEARCH_NEAREST, .limit = limit});
}

static sqecs_status add_overlap_rows(sqe_table_call *call, const sqe_overlaps *found)
{
    const sqecs_world *world = call->world;
    if (!SQE_RESERVE(&call->world->memory, &call->result.values, found->count * 3))
        return SQECS_NOMEM;
    uint64_t horizon = calling_statement_horizon(call);
    sqe_value *values = call->result.values.items;
    size_t count = call->result.values.count;
    for (size_t i = 0; i < found->count; i++) {
        sqecs_overlap pair = found->items[i];
        if (sqe_spawned_after(world, sqe_index_of(pair.a), horizon) ||
            sqe_spawned_after(world, sqe_index_of(pair.b), horizon))
            continue;
        /* Assign member by member: copying a whole value that was just built stalls the
         * processor. */
        values[count].type = values[count + 1].type = SQE_VALUE_INTEGER;
        values[count + 2].type = SQE_VALUE_REAL;
        values[count].integer = (int64_t)pair.a;
        values[count + 1].integer = (int64_t)pair.b;
        values[count + 2].real = pair.distance;
        count += 3;
    }
    call->result.values.count = count;
    return SQECS_OK;
}

static sqecs_status list_overlaps(sqe_table_call *call)
{
    sqe_component *index = NULL;
    sqe_component *other = NULL;
    SQE_TRY(spatial_argument(call, 0, &index));
    if (call->count > 1)
        SQE_TRY(spatial_argument(call, 1, &other));
    sqe_overlaps found = {0};
    sqecs_status status = sqe_spatial_overlaps(call->world, index, other, &found);
    if (status == SQECS_OK)
        status = add_overlap_rows(call, &found);
    sqe_free(&call->world->memory, found.items);
    return status;
}

const sqe_table_function sqe_spatial_table_functions[] = {
    {.name = "ecs_within",
     .columns = "entity INTEGER, distance REAL",
     .min_arguments = 4,
     .max_arguments = 5,
     .expected_rows = 10,
     .by_entity = true,
     .fill = list_within,
     .help = {"ecs_within(index, radius, x, y[, z])",
              "The members of a spatial index whose centres are within the radius, nearest first.",
              "SELECT entity, distance FROM ecs_within('bodies', 50, 0, 0)"}},
    {.name = "ecs_nearest",
     .columns = "entity INTEGER, distance REAL",
     .min_arguments = 4,
     .max_arguments = 5,
     .expected_rows = 2,
     .by_entity = true,
     .fill = list_nearest,
     .help = {"ecs_nearest(index, k, x, y[, z])",
              "The k members of a spatial index nearest to a point; ties go to the lower id.",
              "SELECT entity, distance FROM ecs_nearest('bodies', 2, 0, 0)"}},
    {.name = "ecs_touching",
     .columns = "entity INTEGER, distance REAL",
     .min_arguments = 4,
     .max_arguments = 5,
     .expected_rows = 10,
     .by_entity = true,
     .fill = list_touching,
     .help = {"ecs_touching(index, radius, x, y[, z])",
              "The members of a spatial index whose bodies touch a ball, nearest centre first.",
              "SELECT entity, distance FROM ecs_touching('bodies', 50, 0, 0)"}},
    {.name = "ecs_in_box",
     .columns = "entity INTEGER",
     .min_arguments = 5,
     .max_arguments = 7,
     .expected_rows = 10,
     .by_entity = true,
     .fill = list_in_box,
     .help = {"ecs_in_box(index, x0, y0[, z0], x1, y1[, z1])",
              "The members of a spatial index whose centres are in a box, edges included, by id.",
              "SELECT entity FROM ecs_in_box('bodies', 0, 0, 640, 480)"}},
    {.name = "ecs_raycast",
     .columns = "entity INTEGER, distance REAL",
     .min_arguments = 6,
     .max_arguments = 8,
     .expected_rows = 10,
     .by_entity = true,
     .fill = list_ray_hits,
     .help = {"ecs_raycast(index, radius, x0, y0[, z0], x1, y1[, z1])",
              "The bodies that a ball touches on its way between two points, earliest first.",
              "SELECT entity, distance FROM ecs_raycast('bodies', 0, 0, 0, 100, 0)"}},
    {.name = "ecs_overlaps",
     .columns = "a INTEGER, b INTEGER, distance REAL",
     .min_arguments = 1,
     .max_arguments = 2,
     /* Each call is a whole search, so it should be a join's outer loop. */
     .expected_rows = 100,
     .by_entity = true,
     .fill = list_overlaps,
     .help = {"ecs_overlaps(index[, other])",
              "The pairs of members that touch, within one spatial index or between two.",
              "SELECT a, b, distance FROM ecs_overlaps('bodies')"}},
    {0}};
