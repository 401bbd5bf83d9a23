#include "fuzz/support/tokens.h"

#include "base/hash.h"
#include "fuzz/support/harness.h"
#include "sql/token.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum {
    MAX_TOKENS = 1024
};

static const char edge_literals[] =
    "0|1|-1|2|3|7|64|127|128|255|256|1000|16384|32767|65536|2147483647|2147483648|4294967296|"
    "9007199254740991|9007199254740993|9223372036854775807|-9223372036854775808|0.0|-0.0|0.1|0.5|"
    "1.0|2.5|-2.5|16777217.0|1e15|3.4028235e38|3.5e38|1e308|1e999|-1e999|1e-45|5e-324|0x10|NULL|"
    "TRUE|FALSE|''|'7'|' 1.5'|'it''s'|'\xc3\xa9'|'\xff'|x''|x'00'|x'010203'|";

typedef struct mutation {
    const grammar *language;
    uint64_t random;
    sqe_token tokens[MAX_TOKENS]; /* the last one is SQE_TOKEN_END */
    size_t count;
    const char *start, *end;  /* the range of the text to replace */
    sqlite3_str *replacement; /* the text to put in place of that range */
} mutation;

static size_t below(mutation *change, size_t count)
{
    change->random = sqe_hash_word(change->random, count);
    return (size_t)((change->random >> 16) % count);
}

/* Returns the first member of a list. A member may itself consist of bars, as the operator ||
 * does. */
static sqe_token first_member(const char *list)
{
    size_t bars = strspn(list, "|");
    size_t length = bars ? bars - 1 : strcspn(list, "|");
    return (sqe_token){SQE_TOKEN_WORD, list, length};
}

#define EACH_MEMBER(member, list)                               \
    for (sqe_token member = first_member(list); *(member).text; \
         (member) = first_member((member).text + (member).length + 1))

void add_seeds(const char *list)
{
    EACH_MEMBER(member, list)
    {
        add_seed(member.text, member.length);
    }
}

static sqe_token any_member(mutation *change, const char *list)
{
    sqe_token chosen = {0};
    size_t seen = 0;
    EACH_MEMBER(member, list)
    {
        chosen = below(change, ++seen) ? chosen : member;
    }
    return chosen;
}

static const char *token_class_of(mutation *change, sqe_token token)
{
    const char *chosen = edge_literals;
    size_t seen = 0;
    for (const char *const *token_class = change->language->token_classes; *token_class;
         token_class++) {
        EACH_MEMBER(member, *token_class)
        {
            if (member.length == token.length &&
                sqlite3_strnicmp(member.text, token.text, (int)token.length) == 0 &&
                below(change, ++seen) == 0)
                chosen = *token_class;
        }
    }
    return chosen;
}

static void put_token(mutation *change, sqe_token token)
{
    sqlite3_str_append(change->replacement, token.text, (int)token.length);
}

/* Returns the token at `first`, extended over the rest of a qualified name, a call or a bracketed
 * group. */
static sqe_token phrase_at(const mutation *change, size_t first)
{
    const sqe_token *tokens = change->tokens;
    size_t last = first;
    for (size_t depth = sqe_token_is(tokens[first], "("); last + 2 < change->count; last++) {
        bool joined =
            sqe_token_is(tokens[last], ".") || sqe_token_is(tokens[last + 1], ".") ||
            (tokens[last].kind == SQE_TOKEN_WORD && tokens[last].text[tokens[last].length] == '(');
        if (!depth && !joined)
            break;
        depth += sqe_token_is(tokens[last + 1], "(");
        depth -= depth && sqe_token_is(tokens[last + 1], ")");
    }
    size_t length = (size_t)(tokens[last].text - tokens[first].text) + tokens[last].length;
    return (sqe_token){tokens[first].kind, tokens[first].text, length};
}

static void select_for_replacement(mutation *change, sqe_token replaced)
{
    change->start = replaced.text;
    change->end = replaced.text + replaced.length;
}

/* Returns the index of a random token, preferring one that follows an operator and so starts an
 * operand. */
static size_t any_operand(mutation *change)
{
    size_t at = 0;
    for (int tries = 0; tries < 8; tries++) {
        at = below(change, change->count);
        if (at && change->tokens[at].kind != SQE_TOKEN_SYMBOL &&
            change->tokens[at - 1].kind == SQE_TOKEN_SYMBOL &&
            !strchr(".);", change->tokens[at - 1].text[0]))
            break;
    }
    return at;
}

static void replace_token(mutation *change)
{
    sqe_token token = change->tokens[below(change, change->count)];
    if (token_class_of(change, token) == edge_literals)
        token = phrase_at(change, any_operand(change));
    select_for_replacement(change, token);
    put_token(change, any_member(change, token_class_of(change, token)));
}

static void wrap_operand(mutation *change)
{
    sqe_token operand = phrase_at(change, any_operand(change));
    sqe_token wrapper = any_member(change, change->language->wrappers);
    select_for_replacement(change, operand);
    for (size_t i = 0; i < wrapper.length; i++)
        put_token(change, wrapper.text[i] == '$' ? operand
                                                 : (sqe_token){operand.kind, wrapper.text + i, 1});
}

static void copy_operand(mutation *change)
{
    select_for_replacement(change, phrase_at(change, any_operand(change)));
    put_token(change, phrase_at(change, any_operand(change)));
}

static void add_clause(mutation *change)
{
    size_t at = below(change, change->count);
    while (at + 1 < change->count && !strchr(",);", change->tokens[at].text[0]))
        at++;
    change->start = change->end = change->tokens[at].text;
    sqlite3_str_appendall(change->replacement, " ");
    put_token(change, any_member(change, change->language->clauses));
}

static void delete_tokens(mutation *change)
{
    size_t first = below(change, change->count);
    size_t after = first + 1 + below(change, 4);
    change->start = change->tokens[first].text;
    change->end = change->tokens[SQE_MIN(after, change->count - 1)].text;
}

size_t mutate_tokens(const grammar *language, uint8_t *data, size_t size, size_t max_size,
                     unsigned seed)
{
    static void (*const mutators[])(mutation *) = {replace_token, replace_token, replace_token,
                                                   wrap_operand,  wrap_operand,  copy_operand,
                                                   add_clause,    delete_tokens, NULL};
    mutation change = {.language = language, .random = seed};
    void (*mutator)(mutation *) = mutators[below(&change, SQE_COUNT_OF(mutators))];
    if (!mutator)
        return LLVMFuzzerMutate(data, size, max_size);
    char *text = text_of(data, size);
    sqe_lexer lexer = sqe_lexer_over(text, strlen(text));
    while (change.count + 1 < MAX_TOKENS && lexer.token.kind != SQE_TOKEN_END)
        change.tokens[change.count++] = sqe_lexer_take(&lexer);
    change.tokens[change.count++] = (sqe_token){SQE_TOKEN_END, lexer.end, 0};

    change.replacement = sqlite3_str_new(NULL);
    mutator(&change);
    char *changed = sqlite3_mprintf("%.*s%z%s", (int)(change.start - text), text,
                                    sqlite3_str_finish(change.replacement), change.end);
    size = SQE_MIN(strlen(changed), max_size);
    memcpy(data, changed, size);
    sqlite3_free(changed);
    sqlite3_free(text);
    return size;
}
