/* Splits text into tokens as SQLite does. */
#ifndef SQE_TOKEN_H
#define SQE_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

typedef enum sqe_token_kind {
    SQE_TOKEN_END,
    SQE_TOKEN_WORD,      /* a keyword or a bare name */
    SQE_TOKEN_QUOTED,    /* "name", [name] or `name` */
    SQE_TOKEN_STRING,    /* 'text' */
    SQE_TOKEN_NUMBER,    /* without a sign */
    SQE_TOKEN_BLOB,      /* x'00ff' */
    SQE_TOKEN_PARAMETER, /* with its prefix */
    SQE_TOKEN_SYMBOL,    /* an operator or punctuation */
    SQE_TOKEN_UNFINISHED /* a quote that is never closed */
} sqe_token_kind;

typedef struct sqe_token {
    sqe_token_kind kind;
    const char *text;
    size_t length;
} sqe_token;

/* Copy one to look ahead. */
typedef struct sqe_lexer {
    sqe_token token; /* the current one */
    const char *end;
} sqe_lexer;

/* Stands on the first token. Spaces, comments and byte-order marks are passed over. */
sqe_lexer sqe_lexer_over(const char *text, size_t length);

/* Gives the current token and moves to the next. */
sqe_token sqe_lexer_take(sqe_lexer *lexer);

/* Whether the token is this bare word, in any letter case, or this symbol. */
bool sqe_token_is(sqe_token token, const char *text);

/* SQLite takes a string for a name too, where only a name can stand. */
static inline bool sqe_token_may_be_name(sqe_token token)
{
    return token.kind == SQE_TOKEN_WORD || token.kind == SQE_TOKEN_QUOTED ||
           token.kind == SQE_TOKEN_STRING;
}

/* Takes the current token if sqe_token_is. */
bool sqe_lexer_accept(sqe_lexer *lexer, const char *text);

/* Whether the lexer stands on a call of the function, whose name is short, quoted or not. */
bool sqe_lexer_sees_call(sqe_lexer lexer, const char *function);

/* Writes a word, quoted name or string without its quotes, and a NUL. `text` has room for the
 * token's length + 1. */
void sqe_token_unquote(sqe_token token, char *text);

#endif
