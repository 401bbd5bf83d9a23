/* The model's relations and its grid. The grid is a view of every coordinate, over the table
 * `cells` of those that differ from the defaults. */
#include "model/oracle.h"

#define REFERENCE(name) name " INT CHECK (" name " IS NULL OR alive(" name "))"
#define INT16(name) " CHECK (typeof(" name ") = 'integer' AND " name " BETWEEN -32768 AND 32767)"
#define DROP_DEFAULT_CELLS                                             \
    "DELETE FROM cells WHERE height = (SELECT ground FROM shape) AND " \
    "coalesce(guard, claim, mark) IS NULL"
#define DROP_IF_DEFAULT "BEGIN " DROP_DEFAULT_CELLS " AND x = new.x AND y = new.y; END"
#define SET_CELL(height)                                                                        \
    "BEGIN INSERT INTO cells VALUES (new.x, new.y, " height ", new.guard, new.claim, new.mark)" \
    "  ON CONFLICT DO UPDATE SET (height, guard, claim, mark) ="                                \
    "  (excluded.height, excluded.guard, excluded.claim, excluded.mark); END"

static const char *const definitions[] = {
    /* What alters change. A rewind or a load leaves it as it is. */
    "CREATE TABLE shape(columns, lines, ground, item_first)",
    "INSERT INTO shape VALUES (36, 58, 3, 0)",
    "CREATE TABLE stock(" REFERENCE(
        "owner") ", item TEXT CHECK (item NOT NULL),"
                 "  amount INT NOT NULL DEFAULT 1" INT16(
                     "amount") ","
                               "  shelf INT NOT NULL DEFAULT 0 CHECK (shelf BETWEEN 0 AND "
                               "255), " REFERENCE("maker") ","
                                                           "  PRIMARY KEY (owner, item))",
    "CREATE TABLE quest(id INTEGER PRIMARY KEY, " REFERENCE("giver") ", reward INT DEFAULT 0)",
    "CREATE TABLE diary(day INT DEFAULT 0, " REFERENCE("about") ", note TEXT)",
    "CREATE TABLE cells(x INT, y INT CHECK (inside(x, y)), height INT" INT16(
        "height") ", " REFERENCE("guard") ", " REFERENCE("claim") ", mark TEXT, PRIMARY KEY (y, "
                                                                  "x))",
    "CREATE TRIGGER cell_added AFTER INSERT ON cells " DROP_IF_DEFAULT,
    "CREATE TRIGGER cell_changed AFTER UPDATE ON cells " DROP_IF_DEFAULT,
    "CREATE TRIGGER reshaped AFTER UPDATE ON shape BEGIN " DROP_DEFAULT_CELLS
    " OR NOT inside(x, y); END",
    "CREATE TEMP VIEW tile AS SELECT across.offset AS x, down.offset AS y,"
    "  ifnull(height, ground) AS height, guard, claim, mark"
    "  FROM shape CROSS JOIN offsets down CROSS JOIN offsets across"
    "  LEFT JOIN cells c ON c.x = across.offset AND c.y = down.offset"
    "  WHERE across.offset < columns AND down.offset < lines",
    "CREATE TEMP TRIGGER insert_tile INSTEAD OF INSERT ON tile " SET_CELL(
        "ifnull(new.height, (SELECT ground FROM shape))"),
    "CREATE TEMP TRIGGER update_tile INSTEAD OF UPDATE ON tile " SET_CELL("new.height"),
    "CREATE TEMP TRIGGER delete_tile INSTEAD OF DELETE ON tile BEGIN"
    "  DELETE FROM cells WHERE x = old.x AND y = old.y; END"};

void oracle_create_relations_and_grid(sqlite3 *oracle)
{
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        must(oracle, "%s", definitions[i]);
}
