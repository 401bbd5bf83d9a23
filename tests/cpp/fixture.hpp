/* The structs that the C++ tests share. */
#ifndef TEST_CPP_FIXTURE_HPP
#define TEST_CPP_FIXTURE_HPP

#include "sqecs.hpp"

#include <criterion/criterion.h>

struct position {
    float x, y;
};
SQECS_COMPONENT(position, x, y);

struct velocity {
    float dx = 1, dy = 2;
};
SQECS_COMPONENT(velocity, dx, dy);

struct health {
    int hp = 100;
};
SQECS_COMPONENT(health, hp);

struct frozen {
};
SQECS_COMPONENT(frozen);

struct score {
    std::int64_t points;
};
SQECS_SINGLETON(score, points);

struct hit {
    sqecs::entity target;
    int amount;
};
SQECS_EVENT(hit, target, amount);

/* Expects `call` to throw a sqecs::error with that status, and the words in its message. */
template <typename Call> void expect_error(sqecs_status status, const char *words, Call call)
{
    try {
        call();
        cr_expect_fail("nothing was thrown for: %s", words);
    } catch (const sqecs::error &thrown) {
        cr_expect(thrown.status() == status &&
                      std::string(thrown.what()).find(words) != std::string::npos,
                  "%d %s, not %d %s", thrown.status(), thrown.what(), status, words);
    }
}

#endif
