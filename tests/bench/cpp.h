/* The contestants that use sqecs.hpp, for a scene in which every entity moves. */
#ifndef BENCH_CPP_H
#define BENCH_CPP_H

#include "bench.h"

extern const bench_contestant bench_cpp_each, bench_cpp_noexcept_system, bench_cpp_system;

#endif
