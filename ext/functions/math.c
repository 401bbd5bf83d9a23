/* Arithmetic that games need and SQLite lacks. ecs_wrap and ecs_clamp return NULL if any argument
 * is NULL. */
#include "functions/functions.h"
#include "world/random.h"

static uint64_t hash_random_arguments(const sqe_call *call)
{
    uint64_t hash = sqe_random_base(call->world);
    for (int i = 0; i < call->count; i++)
        hash = sqe_value_hash(hash, sqe_value_from(call->arguments[i]));
    return hash;
}

static sqecs_status random_function(sqe_call *call)
{
    sqlite3_result_double(call->context, sqe_random_fraction(hash_random_arguments(call)));
    return SQECS_OK;
}

static sqecs_status normal_function(sqe_call *call)
{
    sqlite3_result_double(call->context, sqe_random_normal(hash_random_arguments(call)));
    return SQECS_OK;
}

static bool has_null_argument(const sqe_call *call)
{
    for (int i = 0; i < call->count; i++)
        if (sqlite3_value_type(call->arguments[i]) == SQLITE_NULL)
            return true;
    return false;
}

static sqecs_status read_three_numbers(const sqe_call *call, double numbers[3])
{
    static const char *const names[] = {"x", "lo", "hi"};
    for (int i = 0; i < 3; i++)
        SQE_TRY(sqe_real_argument(call->world, call->arguments[i], names[i], &numbers[i]));
    return SQECS_OK;
}

static sqecs_status wrap_function(sqe_call *call)
{
    double numbers[3];
    if (has_null_argument(call))
        return SQECS_OK;
    SQE_TRY(read_three_numbers(call, numbers));
    sqe_value_result(call->context, sqe_real(sqe_wrap(numbers[0], numbers[1], numbers[2])));
    return SQECS_OK;
}

/* Returns whether a < b. It is exact even for integers that a double would round. */
static bool is_less(sqe_value a, double a_real, sqe_value b, double b_real)
{
    if (a_real != b_real)
        return a_real < b_real;
    int64_t left = 0;
    int64_t right = 0;
    if (!sqe_value_as_integer(a, &left))
        return false;
    return !sqe_value_as_integer(b, &right) || left < right;
}

/* Computes max(lo, min(x, hi)). If x equals a bound, the result is the bound, with its type. */
static sqecs_status clamp_function(sqe_call *call)
{
    double reals[3];
    sqe_value values[3];
    if (has_null_argument(call))
        return SQECS_OK;
    SQE_TRY(read_three_numbers(call, reals));
    for (int i = 0; i < 3; i++)
        values[i] = sqe_number_from(call->arguments[i]);
    int lower = is_less(values[0], reals[0], values[2], reals[2]) ? 0 : 2;
    sqe_value_result(call->context,
                     values[is_less(values[1], reals[1], values[lower], reals[lower]) ? lower : 1]);
    return SQECS_OK;
}

const sqe_function sqe_math_functions[] = {
    {.name = "ecs_random",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = random_function,
     .help = {"ecs_random(a [, b])",
              "A REAL in [0, 1), determined by the seed, the tick, the running system and the "
              "arguments.",
              "SELECT entity FROM health WHERE ecs_random(entity, 'loot') < 0.25"}},
    {.name = "ecs_normal",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_READS,
     .scope = SQE_ANYWHERE,
     .run = normal_function,
     .help = {"ecs_normal(a [, b])",
              "Like ecs_random, and independent of it, but normally distributed, with a mean of 0 "
              "and a standard deviation of 1.",
              "SELECT entity, 100 + 15 * ecs_normal(entity) FROM health"}},
    {.name = "ecs_wrap",
     .min_arguments = 3,
     .max_arguments = 3,
     .effect = SQE_PURE,
     .scope = SQE_ANYWHERE,
     .run = wrap_function,
     .help = {"ecs_wrap(x, lo, hi)", "x wrapped into [lo, hi), as a REAL; NULL unless lo < hi.",
              "UPDATE position SET x = ecs_wrap(x, 0, 800)"}},
    {.name = "ecs_clamp",
     .min_arguments = 3,
     .max_arguments = 3,
     .effect = SQE_PURE,
     .scope = SQE_ANYWHERE,
     .run = clamp_function,
     .help = {"ecs_clamp(x, lo, hi)", "x limited to the range from lo to hi: max(lo, min(x, hi)).",
              "UPDATE health SET hp = ecs_clamp(hp, 0, 100)"}},
    {0}};
