/* Splits SQL text into tokens as SQLite does. */
#ifndef SQE_TOKEN_H
#define SQE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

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

/* Advances and returns true if the current token matches `text`, as sqe_token_is compares them. */
bool sqe_lexer_accept(sqe_lexer *lexer, const char *text);

/* Whether the lexer is at the name `function`, quoted or not, followed by "(". A name of 32 bytes
 * or more, quotes included, never matches. */
bool sqe_lexer_is_at_call(sqe_lexer lexer, const char *function);

/* Copies a word, quoted name or string to `text`, without its quotes and with a NUL. `text` must
 * have room for the token's length + 1. */
void sqe_token_unquote(sqe_token token, char *text);

#endif
