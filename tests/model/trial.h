/* A trial is a sequence of random steps. Each step picks an action, such as "DELETE FROM position
 * WHERE entity = $A", and random values for its placeholders. It then runs the action on a real
 * world and on the model (oracle.h). Both must accept it or both reject it, and their tables must
 * stay equal. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "model/oracle.h"

/* The random values of one step, which replace these placeholders in an action's text:
 *
 *     $A $B $C  entities, mostly live      $X  an id that may be free    $I  a unique number
 *     $N        0 to 5                     $M  2 to 4                    $L  0 or 1
 *     $F $G     coordinates                $V  hit points, maybe invalid $T  text, or NULL
 *     $O        a conflict clause          $K  $O, but never REPLACE     $S  a or b
 *     $P $Q     spare tables               $E  a template                $D  a dt
 *     $Y        a system                   $Z  the SQL of $Y, quoted     $R  a priority for $Y
 *     $H        a phase                    $J  an interval, or NULL      $W  interval, every
 *     $U        the name and declaration of a table of the game, as arguments of ecs_alter
 *     $x $y     a cell, perhaps outside    $c $l  the grid's sizes       $g  its default height */
typedef struct placeholders {
    const char *values['z' - 'A' + 1];
} placeholders;

typedef struct trial {
    const char *path;   /* the host database's path */
    bool observed;      /* C observers are in place */
    bool large_world;   /* the trial may spawn more than a page of entities at once */
    bool prints_script; /* each step is printed, as a script that reproduces it */
    sqlite3 *db;
    sqecs_world *world;
    sqlite3 *oracle;
    sqlite3 *other;   /* a second connection to the host database, if that is a file */
    sqlite3 *replica; /* a world that is kept equal to `world` by diffs, or NULL */
    char replica_tables[256];
    bool unsynced; /* the host database may lack some changes */
    int observer_failures;
    placeholders placeholders;
} trial;

/* One kind of step. The world and the model must both accept it, or both reject it. */
typedef struct action {
    int weight;
    /* The SQL that the world runs. With `call` or `procedure`, only a description. */
    const char *text;
    /* The SQL that the model runs, in a savepoint. If NULL, it runs `text` without one. */
    const char *oracle_sql;
    sqecs_status (*call)(trial *t);
    /* If set, this takes and checks the whole step. Returns false if the step was not possible. */
    bool (*procedure)(trial *t);
    bool is_query;   /* the world and the model must return the same rows */
    bool is_refused; /* the action is meant to be rejected every time */
} action;

/* Initialises an action that the world runs through ecs_exec, and the model as it is. */
#define NATIVELY(sql) .text = "SELECT ecs_exec('" sql "')", .oracle_sql = sql

/* Puts the model's `stock`, joined with `shape`, in the order of its current key. */
#define IN_STOCK_ORDER " ORDER BY iif(item_first, item, 0), owner, item"

/* The groups of actions. Each array ends with an entry whose weight is 0. */
extern const action row_actions[], query_actions[], call_actions[], schedule_actions[],
    schema_actions[], transaction_actions[], history_actions[], host_actions[], cursor_actions[],
    relation_actions[], grid_actions[];

/* ---- placeholders.c ---- */

void choose_placeholders(trial *t, uint64_t *state);

/* Returns `pattern` with its placeholders replaced by the current step's values. */
const char *fill(const trial *t, const char *pattern);
int64_t integer_in(const trial *t, const char *pattern);
double real_in(const trial *t, const char *pattern);
sqecs_entity entity_in(const trial *t, const char *pattern);
sqecs_component table_in(const trial *t, const char *pattern);

/* ---- trial.c ---- */

/* The seeds that determine a trial. `setup` chooses its settings, such as the kind of host
 * database. Each step has a seed of its own, so that shrinking can remove steps independently. */
typedef struct plan {
    uint64_t setup;
    size_t count;
    uint64_t *steps;
    bool prints_script;
    uint32_t *taken; /* for each action, the number of steps that had the intended outcome */
} plan;

void run_plan(const void *a_plan);

/* Returns the action with this index across all groups, or NULL past the last. */
const action *action_at(size_t index);

/* Prints a line of the script, if `prints_script` is set. */
void log_line(const trial *t, const char *line);

/* Fills in a statement's placeholders, logs it, and runs it on the world only. It must succeed. */
const char *run_logged(trial *t, const char *pattern);

/* Runs an action on the world of `db` and on the model, and fails the trial if they disagree.
 * Returns whether it was accepted. */
bool take_step(trial *t, sqlite3 *db, const action *step);

/* Opens a connection whose world must have freed all its memory when the trial ends. */
sqlite3 *open_world(const char *path, sqecs_world **world);

/* Opens the host database, creates the game's tables if it has none, and defines the C systems and
 * observers, whose callbacks a file cannot store. */
void connect_host(trial *t);

/* ---- compare.c ---- */

/* Fails the trial unless the world of `db` equals the model. On a connection other than `t->db`,
 * the world must have no transient rows, and the same hash as that of `t->db`. */
void compare_with_model(trial *t, sqlite3 *db);

#endif
