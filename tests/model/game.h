/* A small game that uses every kind of table and system. The model test and the fault tests both
 * play it. */
#ifndef TEST_GAME_H
#define TEST_GAME_H

#include "model/harness.h"

typedef struct position {
    float x, y;
} position;

typedef struct velocity {
    double dx;
} velocity;

typedef struct health {
    int16_t hp;
    uint8_t team;
} health;

typedef struct link_row {
    sqecs_entity target, owner;
} link_row;

typedef struct hit {
    sqecs_entity target;
    int32_t amount;
} hit;

typedef struct stock_row {
    sqecs_entity owner;
    const sqecs_blob *item;
    int16_t amount;
    uint8_t shelf;
    sqecs_entity maker;
} stock_row;

typedef struct quest {
    int64_t id;
    sqecs_entity giver;
    int64_t reward;
} quest;

typedef struct diary_row {
    int64_t day;
    sqecs_entity about;
    const sqecs_blob *note;
} diary_row;

typedef struct tile {
    int16_t height;
    sqecs_entity guard, claim;
    const sqecs_blob *mark;
} tile;

/* The parts of two declarations that alters keep. */
#define STOCK_FIELDS \
    "owner ENTITY, item TEXT, amount INT16 DEFAULT 1, shelf UINT8 INDEXED, maker ENTITY"
#define TILE_FIELDS "guard ENTITY ON DELETE CASCADE, claim ENTITY, mark TEXT"

typedef struct game_table {
    const char *name, *kind, *fields;
} game_table;

typedef struct game_system {
    const char *name;
    const char *sql;
    const char *oracle_sql; /* the same rule on the model's ordinary tables */
} game_system;

enum {
    GAME_TABLES = 18,
    GAME_SQL_SYSTEMS = 11, /* the rest are in C */
    GAME_SYSTEMS = 13
};

extern const game_table game_tables[GAME_TABLES];
extern const game_system game_systems[GAME_SYSTEMS];

/* The statements that create the tables and the phase `physics`. */
const char *game_schema(void);

/* Defines `heal` or `thaw`. The caller fills in the name, and how it is scheduled. */
sqecs_status game_define_in_c(sqecs_world *world, sqecs_system_desc desc);

/* Adds observers that keep the table `shadow` equal to `velocity`. An observer cannot return an
 * error, so they count their failed calls in `*failures`. */
sqecs_status game_observe(sqecs_world *world, int *failures);

#endif
