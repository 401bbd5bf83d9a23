/* Actions that change entities and rows through the C API. */
#include "model/trial.h"

static sqecs_status spawn(trial *t)
{
    sqecs_entity spawned = 0;
    return sqecs_spawn(t->world, &spawned);
}

static sqecs_status spawn_at(trial *t)
{
    return sqecs_spawn_at(t->world, entity_in(t, "$X"));
}

static sqecs_status spawn_many(trial *t)
{
    return sqecs_spawn_many(t->world, table_in(t, "$E"), (size_t)integer_in(t, "$N"), NULL);
}

static sqecs_status clone_tree(trial *t)
{
    sqecs_entity copy = 0;
    return sqecs_clone(t->world, entity_in(t, "$A"), &copy);
}

static sqecs_status destroy_many(trial *t)
{
    return sqecs_destroy_many(t->world, 2,
                              (sqecs_entity[]){entity_in(t, "$A"), entity_in(t, "$B")});
}

static sqecs_status set_name(trial *t)
{
    return sqecs_set_name(t->world, entity_in(t, "$A"), fill(t, "$S"));
}

static sqecs_status set_parent(trial *t)
{
    return sqecs_set_parent(t->world, entity_in(t, "$A"), entity_in(t, "$B"));
}

static sqecs_status set_enabled(trial *t)
{
    return sqecs_set_enabled(t->world, entity_in(t, "$A"), integer_in(t, "$L") != 0);
}

static sqecs_status add_position(trial *t)
{
    return sqecs_add(t->world, entity_in(t, "$A"), table_in(t, "position"),
                     &(position){(float)real_in(t, "$F"), (float)real_in(t, "$G")});
}

static sqecs_status add_many(trial *t)
{
    return sqecs_add_many(t->world, 2, (sqecs_entity[]){entity_in(t, "$A"), entity_in(t, "$B")},
                          table_in(t, "health"), NULL);
}

static sqecs_status set_velocity(trial *t)
{
    return sqecs_set(t->world, entity_in(t, "$A"), table_in(t, "velocity"),
                     &(velocity){real_in(t, "$F")});
}

static sqecs_status set_link(trial *t)
{
    return sqecs_set(t->world, entity_in(t, "$A"), table_in(t, "link"),
                     &(link_row){entity_in(t, "$B"), entity_in(t, "$C")});
}

static sqecs_status set_words(trial *t)
{
    return sqecs_set_bytes(t->world, entity_in(t, "$A"), table_in(t, "label"), "words", "boss", 4);
}

static sqecs_status remove_position(trial *t)
{
    return sqecs_remove(t->world, entity_in(t, "$A"), table_in(t, "position"));
}

static sqecs_status write_health(trial *t)
{
    health *row = sqecs_get_mut(t->world, entity_in(t, "$A"), table_in(t, "health"));
    if (row)
        *row = (health){40, (uint8_t)integer_in(t, "$N")};
    return row ? SQECS_OK : SQECS_NOT_FOUND;
}

static sqecs_status write_link(trial *t)
{
    link_row *row = sqecs_alive(t->world, entity_in(t, "$B"))
                        ? sqecs_get_mut(t->world, entity_in(t, "$A"), table_in(t, "link"))
                        : NULL;
    if (row)
        *row = (link_row){entity_in(t, "$B"), entity_in(t, "$B")};
    return row ? SQECS_OK : SQECS_NOT_FOUND;
}

static sqecs_status emit(trial *t)
{
    return sqecs_emit(t->world, table_in(t, "hit"), &(hit){entity_in(t, "$A"), 12});
}

/* Writes positions in place, and calls sqecs_set, which is deferred while the query runs. */
static sqecs_status push_batch(sqecs_batch *batch, size_t count, void *const *columns,
                               void *context)
{
    trial *t = context;
    position *positions = columns[0];
    const velocity *velocities = columns[1];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        positions[i].x += velocities ? (float)velocities[i].dx : 0.5F;
        if (positions[i].y == 2)
            status =
                sqecs_set(t->world, sqecs_batch_entities(batch)[i], table_in(t, "velocity"), NULL);
    }
    return status;
}

static sqecs_status query(trial *t)
{
    return sqecs_query(t->world,
                       &(sqecs_query_desc){.terms = {{table_in(t, "position"), SQECS_WRITE},
                                                     {table_in(t, "velocity"), SQECS_OPTIONAL},
                                                     {table_in(t, "frozen"), SQECS_EXCLUDE}},
                                           .callback = push_batch,
                                           .context = t,
                                           .include_disabled = integer_in(t, "$L") != 0});
}

#define NEEDS(table) "SELECT refuse($A NOT IN (SELECT entity FROM " table "));"
#define PUSHED \
    "entity NOT IN frozen AND entity IN (SELECT entity FROM ecs_entities WHERE enabled OR $L)"

const action call_actions[] = {
    {4, "sqecs_spawn", "SELECT spawn(NULL, 1)", .call = spawn},
    {2, "sqecs_spawn_at($X)", "INSERT INTO ecs_entities(entity) VALUES ($X)", .call = spawn_at},
    {4, "sqecs_spawn_many($E, $N)", "SELECT spawn('$E', $N)", .call = spawn_many},
    {1, "sqecs_clone($A)", "SELECT clone($A)", .call = clone_tree},
    {3, "sqecs_destroy_many($A, $B)", "DELETE FROM ecs_entities WHERE entity IN ($A, $B)",
     .call = destroy_many},
    {2, "sqecs_set_name($A, $S)",
     NEEDS("ecs_entities") "UPDATE ecs_entities SET name = '$S' WHERE entity = $A",
     .call = set_name},
    {3, "sqecs_set_parent($A, $B)",
     NEEDS("ecs_entities") "UPDATE ecs_entities SET parent = $B WHERE entity = $A",
     .call = set_parent},
    {2, "sqecs_set_enabled($A, $L)",
     NEEDS("ecs_entities") "UPDATE ecs_entities SET enabled = $L WHERE entity = $A",
     .call = set_enabled},
    {3, "sqecs_add($A, position, {$F, $G})", "INSERT INTO position VALUES ($A, $F, $G)",
     .call = add_position},
    {2, "sqecs_add_many({$A, $B}, health)", "INSERT INTO health(entity) VALUES ($A), ($B)",
     .call = add_many},
    {2, "sqecs_set($A, velocity, {$F})", "REPLACE INTO velocity VALUES ($A, $F)",
     .call = set_velocity},
    {3, "sqecs_set($A, link, {$B, $C})", "REPLACE INTO link VALUES ($A, $B, $C)", .call = set_link},
    {2, "sqecs_set_bytes($A, label, words, boss)",
     NEEDS("label") "UPDATE label SET words = 'boss' WHERE entity = $A", .call = set_words},
    {2, "sqecs_remove($A, position)", "DELETE FROM position WHERE entity = $A",
     .call = remove_position},
    {3, "*sqecs_get_mut($A, health) = {40, $N}",
     NEEDS("health") "UPDATE health SET hp = 40, team = $N WHERE entity = $A",
     .call = write_health},
    {3, "*sqecs_get_mut($A, link) = {$B, $B}, if that is alive",
     NEEDS("link") "UPDATE link SET target = $B, owner = $B WHERE entity = $A", .call = write_link},
    {2, "sqecs_emit(hit, {$A, 12})", "INSERT INTO hit(target, amount) VALUES ($A, 12)",
     .call = emit},
    {3, "sqecs_query(push_batch, include_disabled = $L)",
     "UPDATE position SET x = x + ifnull((SELECT dx FROM velocity v WHERE v.entity = "
     "position.entity), 0.5) WHERE " PUSHED ";"
     "REPLACE INTO velocity(entity) SELECT entity FROM position WHERE y = 2 AND " PUSHED,
     .call = query},
    {0}};
