/* Parsing the arguments of CREATE VIRTUAL TABLE. */
#ifndef SQE_SCHEMA_PARSER_H
#define SQE_SCHEMA_PARSER_H

#include "connection/connection.h"
#include "sql/token.h"
#include "sqlite/values.h"

typedef struct sqe_arguments {
    sqe_connection *connection;
    sqecs_world *world;
    sqe_lexer lexer;
    SQE_ARRAY(char *) names; /* the names parsed so far, which are freed when the parse ends */
} sqe_arguments;

/* Fails at the current token, with the message "expected `wanted`, but found ...". */
sqecs_status sqe_arguments_unexpected(sqe_arguments *arguments, const char *wanted);

/* Consumes the given keyword or symbol, or fails if the current token is another. */
sqecs_status sqe_arguments_expect(sqe_arguments *arguments, const char *token);

/* Consumes a name, quoted in any way. `what` describes it in the error message. */
sqecs_status sqe_arguments_name(sqe_arguments *arguments, const char *what, const char **name);

/* Consumes a number of decimal digits that is at most `most`. One too large for 64 bits reads as
 * UINT64_MAX. `what` describes it in the error message. */
sqecs_status sqe_arguments_count(sqe_arguments *arguments, const char *what, uint64_t most,
                                 uint64_t *count);

/* Consume the name of a table of the world, or of a field of `component`, and look it up. */
sqecs_status sqe_arguments_component(sqe_arguments *arguments, sqe_component **component);
sqecs_status sqe_arguments_field(sqe_arguments *arguments, const sqe_component *component,
                                 const sqecs_field **field);

typedef struct sqe_declared_literal {
    sqe_token token; /* includes a number's sign */
    /* The literal is CAST(x'...' AS TEXT), the form for text that contains a NUL character. */
    bool cast_to_text;
} sqe_declared_literal;

sqecs_status sqe_arguments_literal(sqe_arguments *arguments, sqe_declared_literal *literal);

static inline bool sqe_arguments_ended(const sqe_arguments *arguments)
{
    return arguments->lexer.token.kind == SQE_TOKEN_END;
}

/* Consumes the comma after an argument, unless the text has ended. */
sqecs_status sqe_arguments_next(sqe_arguments *arguments);

/* Has SQLite evaluate a literal, and converts the result with sqe_value_for. The value is valid
 * until `*holder` is finalized, which the caller must do even on failure. */
sqecs_status sqe_literal_evaluate(sqe_connection *connection, sqe_token literal, sqecs_type type,
                                  sqe_value *value, sqlite3_stmt **holder);

/* Like sqe_literal_evaluate, but parses a real itself if it is in the form that sqe_value_append
 * writes, so that it has the same bits with every version of SQLite. */
sqecs_status sqe_declared_literal_value(sqe_connection *connection, sqe_declared_literal literal,
                                        sqecs_type type, sqe_value *value, sqlite3_stmt **holder);

#endif
