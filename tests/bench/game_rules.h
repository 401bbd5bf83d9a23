/* The rules of sql/bench/game.sql for one entity, which the C systems and EnTT both inline. */
#ifndef BENCH_GAME_RULES_H
#define BENCH_GAME_RULES_H

#include "scene.h"

#include <math.h>

static inline void rule_fall(velocity *v, float dt)
{
    float dy = v->dy - 8 * dt;
    v->dy = dy > -32 ? dy : -32;
}

static inline void rule_move(position *p, const velocity *v, float dt)
{
    p->x += v->dx * dt;
    p->y += v->dy * dt;
    p->z += v->dz * dt;
}

static inline void rule_bounce(velocity *v, const position *p)
{
    if (p->x < 0)
        v->dx = fabsf(v->dx);
    else if (p->x > 1024)
        v->dx = 0 - fabsf(v->dx);
    if (p->y < 0)
        v->dy = fabsf(v->dy);
    else if (p->y > 1024)
        v->dy = 0 - fabsf(v->dy);
}

static inline void rule_hurt(health *h, const poison *p)
{
    h->hp -= p->damage;
}

static inline void rule_heal(health *h)
{
    h->hp = h->hp <= 0 || h->hp >= h->maximum ? h->maximum : h->hp + 1;
}

static inline void rule_count_down(timer *t, float dt)
{
    t->remaining = t->remaining <= dt ? t->period : t->remaining - dt;
}

static inline void rule_show(sprite *s, const health *h)
{
    s->frame = h->hp * 4 < h->maximum ? 2 : h->hp < h->maximum ? 1 : 0;
}

#endif
