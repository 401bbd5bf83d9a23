/* Reading the arguments of CREATE VIRTUAL TABLE. */
#ifndef SQE_SCHEMA_PARSER_H
#define SQE_SCHEMA_PARSER_H

#include "connection/connection.h"
#include "sql/token.h"
#include "sqlite/values.h"

typedef struct sqe_arguments {
    sqe_connection *connection;
    sqecs_world *world;
    sqe_lexer lexer;
    SQE_ARRAY(char *) names; /* that were read; they last until the parse ends */
} sqe_arguments;

/* Refuses the current token: "expected `wanted`, but found ...". */
sqecs_status sqe_arguments_unexpected(sqe_arguments *arguments, const char *wanted);

/* Takes this keyword or symbol, or refuses. */
sqecs_status sqe_arguments_expect(sqe_arguments *arguments, const char *token);

/* Takes a name, quoted in any way. `what` is for the refusal. */
sqecs_status sqe_arguments_name(sqe_arguments *arguments, const char *what, const char **name);

/* Takes the name of one of the world's tables, or of one of the component's fields. */
sqecs_status sqe_arguments_component(sqe_arguments *arguments, sqe_component **component);
sqecs_status sqe_arguments_field(sqe_arguments *arguments, const sqe_component *component,
                                 const sqecs_field **field);

typedef struct sqe_declared_literal {
    sqe_token token;   /* with its sign */
    bool cast_to_text; /* it is a blob that holds UTF-8, as text with a NUL character is written */
} sqe_declared_literal;

sqecs_status sqe_arguments_literal(sqe_arguments *arguments, sqe_declared_literal *literal);

static inline bool sqe_arguments_ended(const sqe_arguments *arguments)
{
    return arguments->lexer.token.kind == SQE_TOKEN_END;
}

/* Takes the comma after an argument, unless the text has ended. */
sqecs_status sqe_arguments_next(sqe_arguments *arguments);

/* What SQLite makes of a literal, as sqe_value_for gives it for the type. The value lasts until
 * `*holder` is finalized, which the caller does whatever the status. */
sqecs_status sqe_literal_evaluate(sqe_connection *connection, sqe_token literal, sqecs_type type,
                                  sqe_value *value, sqlite3_stmt **holder);

/* The same for a value in a declaration. A real that is spelled as sqe_value_append spells it is
 * not left to SQLite, so that it has the same bits on every version. */
sqecs_status sqe_declared_literal_value(sqe_connection *connection, sqe_declared_literal literal,
                                        sqecs_type type, sqe_value *value, sqlite3_stmt **holder);

#endif
