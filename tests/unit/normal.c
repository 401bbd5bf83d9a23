/* sqecs_normal. The bounds are five standard errors wide, and the numbers are deterministic. */
#include "fixture.h"

#include <math.h>

enum {
    DRAWS = 2000000
};

FIXTURE_SUITE(normal);

Test(normal, follows_the_distribution_into_both_tails)
{
    static const double limits[] = {-4, -3, -2, -1, -0.25, 0, 0.25, 1, 2, 3, 4};
    enum {
        LIMITS = sizeof limits / sizeof *limits
    };
    double below[LIMITS] = {0};
    for (int64_t i = 0; i < DRAWS; i++) {
        double value = sqecs_normal(fx.world, i);
        for (size_t k = 0; k < LIMITS; k++)
            below[k] += value < limits[k];
    }
    for (size_t k = 0; k < LIMITS; k++) {
        double share = erfc(-limits[k] / sqrt(2)) / 2;
        cr_assert_float_eq(below[k], DRAWS * share, 5 * sqrt(DRAWS * share * (1 - share)),
                           "%g are below %g", below[k], limits[k]);
    }
}

/* Both the sign and the size of the deviate must be uncorrelated with each other number. */
Test(normal, is_independent_of_its_neighbours_and_of_uniform_numbers)
{
    enum {
        PAIRS = DRAWS / 10,
        OTHERS = 6
    };
    double with_value[OTHERS] = {0};
    double with_size[OTHERS] = {0};
    for (int64_t i = 0; i < PAIRS; i++) {
        double value = sqecs_normal(fx.world, i);
        const double others[OTHERS] = {(sqecs_random(fx.world, i) - 0.5) * sqrt(12),
                                       (sqecs_random2(fx.world, i, 0) - 0.5) * sqrt(12),
                                       (sqecs_random2(fx.world, i, 1) - 0.5) * sqrt(12),
                                       sqecs_normal(fx.world, i + 1),
                                       sqecs_normal2(fx.world, i, 0),
                                       sqecs_normal2(fx.world, 0, i)};
        for (size_t k = 0; k < OTHERS; k++) {
            with_value[k] += value * others[k];
            with_size[k] += (value * value - 1) / sqrt(2) * others[k];
        }
    }
    for (size_t k = 0; k < OTHERS; k++)
        cr_assert_lt(fmax(fabs(with_value[k]), fabs(with_size[k])), 5 * sqrt(PAIRS), "%zu", k);
}
