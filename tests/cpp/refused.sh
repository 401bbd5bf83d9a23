#!/bin/sh
# Mistakes with sqecs.hpp fail to compile, and say what to write: refused.sh COMPILER...
root=$PWD
compiler=$*
. tests/games/checks.sh

# Each mistake has a function of its own, so that one run of the compiler reports them all.
cat > mistakes.cpp <<'SOURCE'
#include "sqecs.hpp"
struct position { float x, y; };
SQECS_COMPONENT(position, x, y);
struct hit { int amount; };
SQECS_EVENT(hit, amount);
struct named { std::string name; };
SQECS_COMPONENT(named);
struct counted { std::uint64_t count; };
SQECS_COMPONENT(counted, count);
struct stranger { int n; };
void a(sqecs::world &w) { w.spawn(stranger{}); }
void b(sqecs::world &w) { w.each([](auto &) {}); }
void c(sqecs::world &w) { w.each([](const position *, sqecs::entity) {}); }
void d(sqecs::world &w) { w.each([](const hit &, position &) {}); }
void e(sqecs::world &w) { w.each([](hit &) {}); }
void f(sqecs::world &w) { w.get<position>(); }
SOURCE
errors=$($compiler -std=c++17 -DSQECS_CORE_ONLY -I"$root/src/include" -I"$root/ext/include" \
    -fsyntax-only mistakes.cpp 2>&1 | grep 'error:')

for advice in 'use sqecs::text' 'other than char and uint64_t' 'describe this struct' \
    'name the type of each parameter' 'must require a component' 'takes one event' \
    'an event can only be read' 'this call needs an entity'; do
    expect "$advice" "$errors" "*$advice*"
done
finish
