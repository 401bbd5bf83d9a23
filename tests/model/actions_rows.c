/* Actions that write and read rows in SQL. */
#include "model/trial.h"

#define BORN "(SELECT entity FROM born)"
#define OF_KIND(kind) "(SELECT entity FROM kinds WHERE kind = '" kind "')"

static bool spawn_over_a_page(trial *t)
{
    static const action bulk_spawn = {
        .text = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1030) "
                "INSERT INTO dust(position_y) SELECT 1 FROM n",
        .oracle_sql = "SELECT spawn('dust', 1030)"};
    return t->large_world && sqecs_world_entities(t->world) < 500 &&
           take_step(t, t->db, &bulk_spawn);
}

const action row_actions[] = {
    {8, .text = "SELECT ecs_spawn()", "SELECT spawn(NULL, 1)"},
    {6, .text = "SELECT ecs_spawn('$E')", "SELECT spawn('$E', 1)"},
    {6, .text = "a crowd", .procedure = spawn_over_a_page},
    {3, .text = "SELECT ecs_spawn('ship', json_object('health', json_object('hp', $V)))",
     "SELECT spawn('ship', 1); UPDATE health SET hp = $V WHERE entity IN " BORN},
    {5,
     .text = "INSERT INTO ship(position_x, position_y, health_hp) VALUES ($F, $G, 30), (1, 1, $V)",
     "SELECT spawn('ship', 2); UPDATE position SET x = iif(n = 1, $F, 1), y = iif(n = 1, $G, 1) "
     "FROM born WHERE born.entity = position.entity; UPDATE health SET hp = iif(n = 1, 30, $V) "
     "FROM born WHERE born.entity = health.entity"},
    {4, .text = "INSERT INTO boss(link_target, link_owner) VALUES ($A, $B)",
     "SELECT refuse(NOT alive($A) OR NOT alive($B)), spawn('boss', 1);"
     "UPDATE link SET target = $A, owner = $B WHERE entity IN " BORN},
    {3,
     .text = "INSERT INTO health(entity, hp) SELECT ecs_spawn(), column1 FROM (VALUES (5), ($V))",
     "SELECT spawn(NULL, 2); INSERT INTO health(entity, hp) SELECT entity, iif(n = 1, 5, $V) "
     "FROM born"},
    {3, .text = "INSERT INTO ecs_entities(name, parent) VALUES ($T, $A)",
     "SELECT refuse(NOT alive($A)), spawn(NULL, 1);"
     "UPDATE ecs_entities SET name = $T, parent = $A WHERE entity IN " BORN},
    {5, .text = "INSERT $K INTO ecs_entities(entity, enabled) VALUES ($X, 1), ($A + 2, $L)"},
    {3, .text = "SELECT ecs_clone($A)", "SELECT clone($A)"},
    {3, .text = "SELECT ecs_destroy($A)", "DELETE FROM ecs_entities WHERE entity = $A"},
    {2, .text = "DELETE FROM ecs_entities WHERE entity IN ($A, $B)"},
    {1, .text = "DELETE FROM ecs_entities WHERE entity % 7 = $N"},
    {1, NATIVELY(
            "DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM position WHERE x = $F)")},
    {1, .text = "DELETE FROM $E WHERE position_x > $F",
     "DELETE FROM ecs_entities WHERE entity IN " OF_KIND(
         "$E") " AND entity IN "
               "(SELECT entity FROM position WHERE x > $F)"},
    {8, .text = "UPDATE $K ecs_entities SET parent = $B WHERE entity = $A"},
    {1, .text = "UPDATE ecs_entities SET parent = NULL WHERE parent = $A"},
    {3, .text = "UPDATE $K ecs_entities SET name = $T WHERE entity = $A"},
    {3, .text = "UPDATE ecs_entities SET enabled = $L WHERE entity IN ($A, $B)"},
    {5, .text = "INSERT $O INTO position VALUES ($A, $F, $G), ($B, $G, 3)"},
    {3, .text = "INSERT $O INTO velocity(entity) VALUES ($A)"},
    {5, .text = "INSERT $O INTO health VALUES ($A, 45, $N), ($B, $V, 1), ($C, 55, $M)"},
    {5, .text = "INSERT $O INTO link VALUES ($A, $B, NULL), ($B, NULL, $C)"},
    {3, .text = "INSERT $O INTO label VALUES ($A, $T, zeroblob($N)), ($B, 'b', x'00ff')"},
    {2, .text = "INSERT $O INTO frozen VALUES ($A)"},
    {3, .text = "INSERT $O INTO glow VALUES ($A, $N)"},
    {2, NATIVELY("INSERT OR REPLACE INTO velocity SELECT entity, y FROM position WHERE x <= $F")},
    {1, NATIVELY("INSERT INTO frozen SELECT entity FROM health WHERE team = $N")},
    {1, NATIVELY("INSERT OR IGNORE INTO link SELECT entity, $A, NULL FROM health WHERE hp < 55")},
    {3, .text = "UPDATE $O health SET hp = $V WHERE entity = $A"},
    {1, .text = "UPDATE $O health SET hp = NULL WHERE entity = $A"},
    {2, .text = "UPDATE health SET team = team + $N - 2 WHERE hp < 60"},
    {2, .text = "UPDATE OR IGNORE health SET hp = hp - 20, team = team - 1 WHERE team >= $L"},
    {2, NATIVELY("UPDATE health SET hp = hp - 9, team = $N WHERE team <= $M")},
    {2, NATIVELY("UPDATE velocity SET dx = $F WHERE entity % $M = 0")},
    {2, NATIVELY("UPDATE link SET target = $A WHERE entity % $M = 1")},
    {1, NATIVELY("UPDATE link SET owner = target, target = owner")},
    {2, .text = "UPDATE position SET x = y, y = $G WHERE entity % $M = 1"},
    {2, .text = "UPDATE $O velocity SET entity = $B WHERE entity = $A"},
    {2, .text = "UPDATE $O health SET entity = $B WHERE entity = $A"},
    {2, .text = "UPDATE $O link SET target = $B, owner = $C WHERE entity = $A"},
    {2, .text = "UPDATE label SET words = $T WHERE words = 'boss' OR entity = $A"},
    {2, .text = "UPDATE ship SET health_hp = $V WHERE health_team = 1",
     "UPDATE health SET hp = $V WHERE team = 1 AND entity IN " OF_KIND("ship")},
    {1, .text = "DELETE FROM position WHERE entity = $A"},
    {2, .text = "DELETE FROM health WHERE team = $N"},
    {1, .text = "DELETE FROM link WHERE target = $A OR entity = $B"},
    {1, .text = "DELETE FROM label WHERE words = $T"},
    {1, NATIVELY("DELETE FROM velocity WHERE dx > $F")},
    {1, NATIVELY("DELETE FROM health WHERE entity IN (SELECT entity FROM frozen)")},
    {2, .text = "UPDATE game SET score = score + $N"},
    {1, .text = "DELETE FROM game", "SELECT refuse(1)", .is_refused = true},
    {4, .text = "INSERT INTO hit(target, amount) VALUES ($A, $N), ($B, 30)"},
    {1, .text = "UPDATE hit SET amount = amount + 1 WHERE target = $A"},
    {1, .text = "DELETE FROM hit WHERE amount <= $N"},
    {0}};

#define CHANGES(which) "SELECT entity FROM ecs_" which "('health') ORDER BY entity"
#define SQUARED_DISTANCE "(x - ($F)) * (x - ($F)) + (y - ($G)) * (y - ($G))"

const action query_actions[] = {
    {2, .text = "SELECT * FROM health WHERE team = $N ORDER BY entity", .is_query = true},
    {2, .text = "SELECT entity FROM label WHERE words = $T ORDER BY entity", .is_query = true},
    {2, .text = "SELECT entity FROM link WHERE target IN ($A, $B) ORDER BY entity",
     .is_query = true},
    {1,
     .text = "SELECT * FROM position JOIN link ON owner = position.entity WHERE x >= $F "
             "ORDER BY link.entity",
     .is_query = true},
    {1, .text = "SELECT ecs_entity($T), ecs_alive($A)",
     "SELECT (SELECT entity FROM ecs_entities WHERE name = $T), alive($A)", .is_query = true},
    {2, .text = "SELECT * FROM ecs_tree() ORDER BY entity",
     "WITH tree AS (SELECT entity, parent, 0 AS depth FROM ecs_entities WHERE parent IS NULL UNION "
     "ALL SELECT e.entity, e.parent, depth + 1 FROM tree JOIN ecs_entities e ON e.parent = "
     "tree.entity) SELECT * FROM tree ORDER BY entity",
     .is_query = true},
    {1, .text = "SELECT entity FROM ecs_ancestors($A) ORDER BY entity",
     "SELECT entity FROM ecs_entities WHERE descends($A, entity) ORDER BY entity",
     .is_query = true},
    {3, .text = "SELECT entity FROM ecs_within('space', $M, $F, $G) ORDER BY entity",
     "SELECT entity FROM bodies WHERE " SQUARED_DISTANCE " <= $M * $M ORDER BY entity",
     .is_query = true},
    {3, .text = "SELECT entity FROM ecs_nearest('space', $M, $F, $G)",
     "SELECT entity FROM bodies ORDER BY " SQUARED_DISTANCE ", entity LIMIT $M", .is_query = true},
    {3, .text = "SELECT a, b FROM ecs_overlaps('space') ORDER BY a, b",
     "SELECT a, b FROM overlaps ORDER BY a, b", .is_query = true},
    {2, .text = CHANGES("added"),
     "SELECT entity FROM health LEFT JOIN stamps USING (entity), ecs_world "
     "WHERE ifnull(added, run) >= tick_run ORDER BY entity",
     .is_query = true},
    {3, .text = CHANGES("changed"),
     "SELECT entity FROM health h LEFT JOIN stamps s USING (entity), ecs_world WHERE changed >= "
     "tick_run OR (h.hp, h.team) IS NOT (s.hp, s.team) ORDER BY entity",
     .is_query = true},
    {2, .text = CHANGES("removed"),
     "SELECT entity FROM (SELECT * FROM removals UNION ALL SELECT entity, added, run FROM stamps, "
     "ecs_world WHERE entity NOT IN (SELECT entity FROM health)), ecs_world "
     "WHERE removed >= tick_run AND added < tick_run ORDER BY entity",
     .is_query = true},
    {0}};
