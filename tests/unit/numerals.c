/* Reals as text. */
#include "base/number.h"
#include "fixture.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

Test(numerals, are_short_and_laid_out_as_in_sql, .timeout = 60)
{
    static const struct {
        double real;
        const char *text;
    } cases[] = {{0.3, "0.3"},
                 {-3, "-3.0"},
                 {1200, "1200.0"},
                 {-0.0, "0.0"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {0.0001, "0.0001"},
                 {0.00001, "1.0e-05"},
                 {1e14, "100000000000000.0"},
                 {1.5e15, "1.5e+15"},
                 {1e-300, "1.0e-300"},
                 {DBL_MAX, "1.7976931348623157e+308"},
                 {-INFINITY, "-9e999"},
                 {0.0560814, "0.056081399999999997"}};
    static const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t m = 0; m < sizeof modes / sizeof *modes; m++) {
        fesetround(modes[m]);
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            sqe_numeral numeral = sqe_numeral_of_double(cases[i].real);
            cr_expect_str_eq(numeral.text, cases[i].text);
        }
        cr_expect_eq(fegetround(), modes[m]);
    }
    sqe_numeral single = sqe_numeral_of_float(0.1F);
    cr_expect_str_eq(single.text, "0.1");
}

Test(numerals, read_back_as_the_same_bits, .timeout = 120)
{
    uint64_t state = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t bits =
            (uint64_t)random_below(&state, UINT32_MAX) << 32 | random_below(&state, UINT32_MAX);
        double real = 0;
        double read = NAN;
        memcpy(&real, &bits, sizeof real);
        if (!isfinite(real))
            continue;
        sqe_numeral numeral = sqe_numeral_of_double(real);
        cr_assert(sqe_numeral_read(numeral.text, strlen(numeral.text), &read), "%s", numeral.text);
        cr_assert(read == real && strtod(numeral.text, NULL) == real, "%s", numeral.text);
    }
}

Test(numerals, in_any_other_spelling_are_not_read, .timeout = 60)
{
    static const char *const others[] = {
        "0.0560814", "0.30", ".3",  "+0.3",   "3",
        "-0.0",      "'.'",  "1.e", "9.e999", "1.0e-9999999999999"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        double read = 7;
        cr_expect(!sqe_numeral_read(others[i], strlen(others[i]), &read) && read == 7, "%s",
                  others[i]);
    }
}
