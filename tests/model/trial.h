/* One trial: a sequence of random steps, each taken on a real world and on the model. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "model/oracle.h"

/* The random values of one step. In an action's texts they stand as:
 *
 *     $A $B $C  entities, mostly live      $X  an id that may be free    $I  a number used once
 *     $N        0 to 5                     $M  2 to 4                    $L  0 or 1
 *     $F $G     coordinates                $V  hit points, or no such    $T  text, or NULL
 *     $O        a conflict clause          $K  one that is not REPLACE   $S  a or b
 *     $P $Q     spare tables               $E  a template                $D  a dt
 *     $Y        a system                   $Z  its SQL, quoted           $R  a priority for it
 *     $H        a phase                    $J  an interval, or NULL      $W  interval, every
 *     $U        a table of the game, and its declaration, as arguments */
typedef struct hand {
    const char *values['Z' - 'A' + 1];
} hand;

typedef struct trial {
    const char *path; /* of the host database */
    bool observed;    /* C observers are in place */
    bool crowded;     /* crowds of more than a page are spawned */
    bool talks;       /* print the script */
    sqlite3 *db;
    sqecs_world *world;
    sqlite3 *oracle;
    sqlite3 *other;   /* a second connection to the host database, if that is a file */
    sqlite3 *replica; /* a world that diffs keep equal, or NULL */
    char replica_tables[256];
    bool unsynced; /* the host database may lack some changes */
    int observer_failures;
    hand hand;
} trial;

/* One kind of step. The world and the model must both accept it, or both refuse. */
typedef struct action {
    int weight;
    /* SQL, or with `call` the words for the script. */
    const char *text;
    /* What the model runs, all or nothing. NULL: the same statement, bare. */
    const char *oracle_sql;
    sqecs_status (*call)(trial *t);
    /* Instead of all that: takes and checks the step by itself. False if it was not possible. */
    bool (*procedure)(trial *t);
    bool is_query;   /* both give the same rows */
    bool is_refused; /* always */
} action;

/* Each ends with a weight of 0. */
extern const action row_actions[], query_actions[], call_actions[], schedule_actions[],
    schema_actions[], transaction_actions[], history_actions[], host_actions[], cursor_actions[];

/* ---- hand.c ---- */

void deal(trial *t, uint64_t *state);

/* `pattern` with the hand's values put in. */
const char *fill(const trial *t, const char *pattern);
int64_t integer_in(const trial *t, const char *pattern);
double real_in(const trial *t, const char *pattern);

/* ---- trial.c ---- */

/* `setup` decides the kind of host and the like; a step is the seed of its own choices. */
typedef struct plan {
    uint64_t setup;
    size_t count;
    uint64_t *steps;
    bool talks;
    uint32_t *taken; /* counts, for each action, the steps that went as it is meant to */
} plan;

void carry_out(const void *a_plan);

/* NULL past the last. */
const action *action_at(size_t index);

/* Adds a line to the script. */
void say(const trial *t, const char *line);

/* Fills in a statement, adds it to the script, and runs it on the world. It must succeed. */
const char *perform(trial *t, const char *pattern);

/* Takes a step with `db` for the world, and tells whether it was accepted. */
bool take(trial *t, sqlite3 *db, const action *step);

/* A connection whose world must have freed all its memory when the trial ends. */
sqlite3 *open_world(const char *path, sqecs_world **world);

/* Opens the host database, and gives it what C must define anew. */
void connect_host(trial *t);

/* ---- compare.c ---- */

/* Another connection's world lacks the transient rows, and must have the hash of `t->db`. */
void compare_with_model(trial *t, sqlite3 *db);

#endif
