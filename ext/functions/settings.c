/* ecs_config, ecs_check and ecs_version. */
#include "base/text.h"
#include "connection/transaction.h"
#include "functions/functions.h"

typedef struct setting_key {
    const char *name;
    sqecs_setting setting;
    const char *words[2]; /* the words for the values 0 and 1; NULL for a numeric setting */
} setting_key;

static const setting_key setting_keys[] = {
    {"sync", SQECS_SYNC, {"manual", "commit"}},
    {"native", SQECS_NATIVE, {NULL}},
    {"threads", SQECS_THREADS, {NULL}},
    {"seed", SQECS_SEED, {NULL}},
    {"trust", SQECS_TRUST, {NULL}},
    {"max_bytes", SQECS_MAX_BYTES, {NULL}},
    {"checking", SQECS_CHECKING, {NULL}},
};

static sqecs_status find_setting(const sqe_call *call, const setting_key **key)
{
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the key", &name));
    for (*key = setting_keys; *key < setting_keys + SQE_COUNT_OF(setting_keys); ++*key)
        if (sqe_name_equals(name, (*key)->name))
            return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_NOT_FOUND,
                      "no such setting: %s; there are sync, native, threads, seed, trust, "
                      "max_bytes and checking",
                      name);
}

static sqecs_status read_setting_value(const sqe_call *call, const setting_key *key, int64_t *value)
{
    const char *word = NULL;
    if (!key->words[0])
        return sqe_integer_argument(call->world, call->arguments[1], key->name, value);
    SQE_TRY(sqe_text_argument(call->world, call->arguments[1], key->name, &word));
    *value = sqe_name_equals(word, key->words[1]);
    if (*value || sqe_name_equals(word, key->words[0]))
        return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_INVALID, "%s must be '%s' or '%s', not '%s'", key->name,
                      key->words[1], key->words[0], word);
}

static sqecs_status store_seed_setting(sqecs_world *world, void *seed)
{
    return sqecs_config_set(world, SQECS_SEED, *(const int64_t *)seed);
}

/* Only the seed is part of the world's state and needs a transaction. The other settings can be
 * changed even on a read-only database. */
static sqecs_status config_function(sqe_call *call)
{
    const setting_key *key = NULL;
    int64_t value = 0;
    SQE_TRY(find_setting(call, &key));
    if (call->count > 1) {
        if (call->connection->sandbox_of && key->setting != SQECS_SEED &&
            key->setting != SQECS_NATIVE)
            return SQE_REFUSE(call->world, SQECS_INVALID,
                              "a page may set only seed and native, not %s", key->name);
        SQE_TRY(read_setting_value(call, key, &value));
        SQE_TRY(key->setting == SQECS_SEED
                    ? sqe_transaction_change(call->connection, store_seed_setting, &value)
                    : sqecs_config_set(call->world, key->setting, value));
    } else if (key->setting == SQECS_SEED) {
        SQE_TRY(sqe_connection_refresh(call->connection));
    }
    value = sqecs_config_get(call->world, key->setting);
    sqe_value_result(call->context,
                     key->words[0] ? sqe_text(key->words[value != 0]) : sqe_integer(value));
    return SQECS_OK;
}

static sqecs_status check_function(sqe_call *call)
{
    sqecs_status status = sqecs_check(call->world);
    if (status == SQECS_NOMEM || status == SQECS_BUSY)
        return status;
    sqe_value_result(call->context,
                     sqe_text(status == SQECS_OK ? "ok" : call->world->error.message));
    return SQECS_OK;
}

static sqecs_status version_function(sqe_call *call)
{
    sqe_value_result(call->context, sqe_text(sqecs_version()));
    return SQECS_OK;
}

const sqe_function sqe_setting_functions[] = {
    {.name = "ecs_config",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_GUARDED,
     .in_console = true,
     .run = config_function,
     .help = {"ecs_config(key [, value])",
              "Returns or changes a setting: sync ('commit' or 'manual'), native, threads, seed, "
              "trust, max_bytes or checking.",
              "SELECT ecs_config('threads', 2)"}},
    {.name = "ecs_check",
     .min_arguments = 0,
     .max_arguments = 0,
     .effect = SQE_READS,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = check_function,
     .help = {"ecs_check()",
              "Checks the world's integrity, and returns 'ok' or a description of the problem.",
              "SELECT ecs_check()"}},
    {.name = "ecs_version",
     .min_arguments = 0,
     .max_arguments = 0,
     .effect = SQE_PURE,
     .scope = SQE_ANYWHERE,
     .run = version_function,
     .help = {"ecs_version()", "The version of the extension.", "SELECT ecs_version()"}},
    {0}};
