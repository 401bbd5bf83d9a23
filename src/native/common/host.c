#include "native/common/host.h"

#include "base/text.h"

#include <stdlib.h>

sqe_affinity sqe_affinity_of_type(const char *type)
{
    static const struct {
        const char *part;
        sqe_affinity affinity;
    } rules[] = {{"INT", SQE_AFFINITY_INTEGER}, {"CHAR", SQE_AFFINITY_TEXT},
                 {"CLOB", SQE_AFFINITY_TEXT},   {"TEXT", SQE_AFFINITY_TEXT},
                 {"BLOB", SQE_AFFINITY_BLOB},   {"REAL", SQE_AFFINITY_REAL},
                 {"FLOA", SQE_AFFINITY_REAL},   {"DOUB", SQE_AFFINITY_REAL}};
    for (size_t i = 0; i < SQE_COUNT_OF(rules); i++)
        for (const char *at = type; *at; at++)
            if (sqe_name_starts_with(at, rules[i].part))
                return rules[i].affinity;
    return *type ? SQE_AFFINITY_NUMERIC : SQE_AFFINITY_BLOB;
}

sqe_parameter sqe_parameter_named(const char *name)
{
    static const char *const names[] = {"dt", "tick", "time"};
    sqe_parameter parameter = SQE_PARAMETER_DT;
    while (parameter < SQE_PARAMETER_UNKNOWN && !sqe_name_equals(name, names[parameter]))
        parameter++;
    return parameter;
}

const sqe_value *sqe_bound_value_named(sqe_bound_values values, const char *name)
{
    if (!values.count || !sqe_name_starts_with(name, SQE_BOUND_PREFIX))
        return NULL;
    char *end = NULL;
    unsigned long number = strtoul(name + strlen(SQE_BOUND_PREFIX), &end, 10);
    return !*end && number >= 1 && number <= values.count ? &values.items[number - 1] : NULL;
}
