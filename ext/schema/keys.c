#include "schema/keys.h"

#include "world/primary_key.h"

static sqecs_status add_key_field(sqe_arguments *arguments, const char *name, sqe_key_names *key)
{
    if (key->count == SQECS_MAX_KEY_FIELDS)
        return SQE_REFUSE(arguments->world, SQECS_LIMIT, "a PRIMARY KEY has at most %d fields",
                          SQECS_MAX_KEY_FIELDS);
    key->names[key->count++] = name;
    sqe_lexer_accept(&arguments->lexer, "ASC");
    if (sqe_token_is(arguments->lexer.token, "DESC"))
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "a key is in ascending order: leave out DESC, and use ORDER BY");
    if (sqe_token_is(arguments->lexer.token, "AUTOINCREMENT"))
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "AUTOINCREMENT is not supported: without it, a key that is left out "
                          "takes the highest plus one");
    return SQECS_OK;
}

sqecs_status sqe_primary_key_parse(sqe_arguments *arguments, const char *field, sqe_key_names *key)
{
    SQE_TRY(sqe_arguments_expect(arguments, "KEY"));
    if (key->count)
        return SQE_REFUSE(arguments->world, SQECS_INVALID,
                          "a relation has only one PRIMARY KEY; for several fields, write "
                          "PRIMARY KEY (a, b)");
    if (field)
        return add_key_field(arguments, field, key);
    SQE_TRY(sqe_arguments_expect(arguments, "("));
    do {
        SQE_TRY(sqe_arguments_name(arguments, "the name of a field", &field));
        SQE_TRY(add_key_field(arguments, field, key));
    } while (sqe_lexer_accept(&arguments->lexer, ","));
    return sqe_arguments_expect(arguments, ")");
}

sqecs_status sqe_axis_parse(sqe_arguments *arguments, const char *name,
                            sqecs_axis axes[SQE_GRID_AXES])
{
    size_t count = 0;
    while (count < SQE_GRID_AXES && axes[count].name)
        count++;
    if (count == SQE_GRID_AXES)
        return SQE_REFUSE(arguments->world, SQECS_LIMIT, "a grid has at most three axes");
    uint64_t size = 0;
    SQE_TRY(sqe_arguments_count(arguments, "its size, a whole number of cells", UINT64_MAX, &size));
    if (size > UINT32_MAX)
        return SQE_REFUSE(arguments->world, SQECS_LIMIT, "a grid has fewer than 2^32 cells");
    axes[count] = (sqecs_axis){name, (uint32_t)size};
    return sqe_arguments_expect(arguments, ")");
}

void sqe_primary_key_render(sqlite3_str *text, const sqe_primary_key *key)
{
    for (uint32_t i = 0; i < key->count; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i ? ", " : "PRIMARY KEY (", key->fields[i]->name);
    sqlite3_str_appendall(text, ")");
}

void sqe_axes_render(sqlite3_str *text, const sqe_grid *grid)
{
    for (uint32_t i = 0; i < grid->dimensions; i++)
        sqlite3_str_appendf(text, "%s\"%w\"(%u)", i ? ", " : "", grid->axes[i].name,
                            grid->axes[i].size);
}
