/* The model's relations and its grid. The grid is a view of every coordinate, over the table
 * `cells` of those that differ from the defaults. */
#include "model/oracle.h"

#define IS_DEFAULT "height = (SELECT ground FROM shape) AND coalesce(guard, claim, mark) IS NULL"
#define DROP_IF_DEFAULT \
    "BEGIN DELETE FROM cells WHERE x = new.x AND y = new.y AND " IS_DEFAULT "; END;"
#define OR_OVERWRITE                                           \
    "ON CONFLICT DO UPDATE SET (height, guard, claim, mark) =" \
    "  (excluded.height, excluded.guard, excluded.claim, excluded.mark);"

/* `shape` holds what alters change, so a rewind or a load leaves it as it is. */
static const char tables[] =
    "CREATE TABLE shape(columns, lines, ground, item_first);"
    "INSERT INTO shape VALUES (36, 58, 3, 0);"
    "CREATE TABLE stock(owner INT CHECK (alive(owner)), item TEXT CHECK (item NOT NULL),"
    "  amount INT DEFAULT 1 CHECK (typeof(amount) = 'integer' AND amount BETWEEN -32768 AND 32767),"
    "  shelf INT DEFAULT 0 CHECK (shelf BETWEEN 0 AND 255),"
    "  maker INT CHECK (maker IS NULL OR alive(maker)), PRIMARY KEY (owner, item));"
    "CREATE TABLE quest(id INTEGER PRIMARY KEY, giver INT CHECK (giver IS NULL OR alive(giver)),"
    "  reward INT DEFAULT 0);"
    "CREATE TABLE diary(day INT, about INT CHECK (about IS NULL OR alive(about)), note TEXT);"
    "CREATE TABLE cells(x INT, y INT CHECK (inside(x, y)),"
    "  height INT CHECK (typeof(height) = 'integer' AND height BETWEEN -32768 AND 32767),"
    "  guard INT CHECK (guard IS NULL OR alive(guard)),"
    "  claim INT CHECK (claim IS NULL OR alive(claim)), mark TEXT, PRIMARY KEY (y, x));"
    "CREATE TRIGGER cell_added AFTER INSERT ON cells " DROP_IF_DEFAULT
    "CREATE TRIGGER cell_changed AFTER UPDATE ON cells " DROP_IF_DEFAULT
    "CREATE TRIGGER reshaped AFTER UPDATE ON shape BEGIN"
    "  DELETE FROM cells WHERE NOT inside(x, y) OR " IS_DEFAULT "; END";

static const char grid_view[] =
    "CREATE TEMP VIEW tile AS SELECT across.offset AS x, down.offset AS y,"
    "  ifnull(height, ground) AS height, guard, claim, mark"
    "  FROM shape CROSS JOIN offsets down CROSS JOIN offsets across"
    "  LEFT JOIN cells c ON c.x = across.offset AND c.y = down.offset"
    "  WHERE across.offset < columns AND down.offset < lines;"
    "CREATE TEMP TRIGGER insert_tile INSTEAD OF INSERT ON tile BEGIN"
    "  INSERT INTO cells VALUES (new.x, new.y, ifnull(new.height, (SELECT ground FROM shape)),"
    "  new.guard, new.claim, new.mark) " OR_OVERWRITE "END;"
    "CREATE TEMP TRIGGER update_tile INSTEAD OF UPDATE ON tile BEGIN"
    "  INSERT INTO cells VALUES (new.x, new.y, new.height, new.guard, new.claim, new.mark)"
    "  " OR_OVERWRITE "END;"
    "CREATE TEMP TRIGGER delete_tile INSTEAD OF DELETE ON tile BEGIN"
    "  DELETE FROM cells WHERE x = old.x AND y = old.y; END";

void oracle_create_relations_and_grid(sqlite3 *oracle)
{
    must(oracle, "%s; %s", tables, grid_view);
}
