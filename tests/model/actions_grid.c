/* Actions on the grid, in SQL and in C. */
#include "model/trial.h"

static sqecs_status set_cell(trial *t)
{
    tile cell = {(int16_t)integer_in(t, "$N"), 0, entity_in(t, "$A"), NULL};
    return sqecs_grid_set(t->world, table_in(t, "tile"), integer_in(t, "$x"), integer_in(t, "$y"),
                          0, &cell);
}

/* The source is a pointer into the grid itself. A source outside it resets the cell. */
static sqecs_status copy_cell(trial *t)
{
    sqecs_component grid = table_in(t, "tile");
    return sqecs_grid_set(t->world, grid, 14, 28, 0,
                          sqecs_grid_get(t->world, grid, integer_in(t, "$x"), 28, 0));
}

static sqecs_status write_box(trial *t)
{
    const tile cells[] = {
        {20, 0, 0, NULL}, {3, 0, 0, NULL}, {1, 0, 0, NULL}, {3, entity_in(t, "$A"), 0, NULL}};
    sqecs_cell_box box = {{(uint32_t)integer_in(t, "$x"), (uint32_t)integer_in(t, "$y")}, {2, 2}};
    return sqecs_grid_write(t->world, table_in(t, "tile"), &box, cells);
}

static sqecs_status clear_grid(trial *t)
{
    return sqecs_clear(t->world, table_in(t, "tile"));
}

#define RESHAPE "SELECT ecs_alter('tile', 'x($c), y($l), height INT16 DEFAULT $g, " TILE_FIELDS "'"
#define SET_SHAPE "UPDATE shape SET columns = $c, lines = $l, ground = $g"
#define AROUND "x BETWEEN $x - 1 AND $x + 1 AND y BETWEEN $y - $L AND $y"

const action grid_actions[] = {
    {6,
     .text = "INSERT $O INTO tile VALUES (15, 28, 30, NULL, NULL, $T), ($x, $y, $V, $A, $B, NULL)"},
    {3, .text = "INSERT INTO tile(x, y, claim) VALUES ($x, $y, $A)"},
    {3, .text = "UPDATE $O tile SET height = $V, mark = $T WHERE " AROUND},
    {1, .text = "UPDATE tile SET height = $g, mark = NULL WHERE y = $y AND x < 20"},
    {1, .text = "UPDATE tile SET x = x + 1 WHERE x = 0 AND y = 0", "SELECT refuse(1)",
     .is_refused = true},
    {2, .text = "DELETE FROM tile WHERE " AROUND},
    {1, .text = "DELETE FROM tile WHERE claim = $A", "DELETE FROM cells WHERE claim = $A"},
    {2, NATIVELY("INSERT INTO tile(x, y, height, guard) SELECT $x + id, $y, reward, giver "
                 "FROM quest WHERE id < $M")},
    {3, NATIVELY("UPDATE tile SET height = height + $N - 2 WHERE " AROUND)},
    {2, NATIVELY("UPDATE tile SET guard = claim, claim = $A WHERE " AROUND)},
    {1, .text = "SELECT ecs_exec('UPDATE tile SET height = $g, claim = NULL WHERE height > 9')",
     "UPDATE cells SET height = $g, claim = NULL WHERE height > 9"},
    {1, NATIVELY("DELETE FROM tile WHERE x >= $x AND y = $y")},
    {1, .text = "SELECT ecs_exec('DELETE FROM tile')", "DELETE FROM cells"},
    {2, "sqecs_grid_set(tile, $x, $y, {$N, 0, $A})",
     "INSERT INTO tile(x, y, height, claim) VALUES ($x, $y, $N, $A)", .call = set_cell},
    {2, "sqecs_grid_set(tile, 14, 28, sqecs_grid_get(tile, $x, 28))",
     "INSERT INTO tile SELECT 14, 28, height, guard, claim, mark FROM shape "
     "LEFT JOIN cells ON x = $x AND y = 28",
     .call = copy_cell},
    {2, "sqecs_grid_write(tile, {{$x, $y}, {2, 2}}, {{20}, {3}, {1}, {3, $A}})",
     "INSERT INTO tile(x, y, height, guard) VALUES ($x, $y, 20, NULL), ($x + 1, $y, 3, NULL), "
     "($x, $y + 1, 1, NULL), ($x + 1, $y + 1, 3, $A)",
     .call = write_box},
    {1, "sqecs_clear(tile)", "DELETE FROM cells", .call = clear_grid},
    {2, .text = RESHAPE ")",
     "SELECT refuse(EXISTS (SELECT 1 FROM cells WHERE x >= $c OR y >= $l));" SET_SHAPE},
    {2, .text = RESHAPE ", 'drop_unknown')", SET_SHAPE},
    {1, .text = "SELECT * FROM tile WHERE height != $g OR mark NOT NULL OR x = y",
     .is_query = true},
    {1, .text = "SELECT * FROM tile WHERE " AROUND, .is_query = true},
    {1, .text = "SELECT * FROM tile WHERE guard = $A", .is_query = true},
    {0}};
