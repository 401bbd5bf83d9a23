/* Splits SQL text into tokens as SQLite does. */
#ifndef SQE_TOKEN_H
#define SQE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A part of a text, which need not end with a NUL. */
typedef struct sqe_excerpt {
    const char *text;
    size_t length;
} sqe_excerpt;

static inline sqe_excerpt sqe_excerpt_of(const char *text)
{
    return (sqe_excerpt){text, strlen(text)};
}

typedef enum sqe_token_kind {
    SQE_TOKEN_END,
    SQE_TOKEN_WORD,      /* a keyword or a bare name */
    SQE_TOKEN_QUOTED,    /* "name", [name] or `name` */
    SQE_TOKEN_STRING,    /* 'text' */
    SQE_TOKEN_NUMBER,    /* a numeric literal, without its sign */
    SQE_TOKEN_BLOB,      /* x'00ff' */
    SQE_TOKEN_PARAMETER, /* :name, @name, $name or ?1, prefix included */
    SQE_TOKEN_SYMBOL,    /* an operator or punctuation */
    SQE_TOKEN_UNFINISHED /* a quote that is never closed */
} sqe_token_kind;

typedef struct sqe_token {
    sqe_token_kind kind;
    const char *text;
    size_t length;
} sqe_token;

/* To look ahead, copy the lexer and advance the copy. */
typedef struct sqe_lexer {
    sqe_token token; /* the current token */
    const char *end;
} sqe_lexer;

/* Returns a lexer positioned at the first token. It skips spaces, comments and byte-order marks. */
sqe_lexer sqe_lexer_over(const char *text, size_t length);

/* Returns the current token and advances to the next. */
sqe_token sqe_lexer_take(sqe_lexer *lexer);

/* Whether the token is this bare word, in any letter case, or this symbol. */
bool sqe_token_is(sqe_token token, const char *text);

/* Includes strings, since SQLite accepts 'text' as a name where only a name is possible. */
static inline bool sqe_token_may_be_name(sqe_token token)
{
    return token.kind == SQE_TOKEN_WORD || token.kind == SQE_TOKEN_QUOTED ||
           token.kind == SQE_TOKEN_STRING;
}

/* Whether the token is this name, in any letter case, with or without quotes. */
bool sqe_token_spells(sqe_token token, const char *name);

/* Advances and returns true if the current token matches `text`, as sqe_token_is compares them. */
bool sqe_lexer_accept(sqe_lexer *lexer, const char *text);

/* Advances to the end, or to the first ")" that closes no bracket, and sets `*taken` to the tokens
 * in between. Returns false at a semicolon, and if a bracket or a quote is left open. */
bool sqe_lexer_take_balanced(sqe_lexer *lexer, sqe_excerpt *taken);

/* Advances to the end or to the next semicolon, and sets `*taken` to the tokens before that.
 * Returns the last of them. */
sqe_token sqe_lexer_take_statement(sqe_lexer *lexer, sqe_excerpt *taken);

/* Whether the lexer is at the name `function`, quoted or not, followed by "(". */
bool sqe_lexer_is_at_call(sqe_lexer lexer, const char *function);

/* Copies a word, quoted name or string to `text`, without its quotes and with a NUL. `text` must
 * have room for the token's length + 1. */
void sqe_token_unquote(sqe_token token, char *text);

/* Whether two texts differ at most in spaces, comments, and the letter case of words and names. */
bool sqe_sql_is_equivalent(sqe_excerpt a, sqe_excerpt b);

#endif
