/* Parsing and rendering a table's declaration, and creating or dropping its SQL table. */
#ifndef SQE_SCHEMA_H
#define SQE_SCHEMA_H

#include "history/view.h"
#include "schema/parser.h"

/* Creates a component, not yet registered, from the text between the brackets of `USING
 * module(...)`. Tables that the text names are looked up in the world. */
sqecs_status sqe_schema_parse(sqe_connection *connection, const char *name, sqecs_kind kind,
                              const char *text, sqe_component **component);

/* Hashes a declaration's arguments, ignoring spaces, comments and commas. */
uint64_t sqe_schema_hash(const char *text);

/* Appends arguments that parse to an equal component. If `view` is not NULL, tables have the names
 * that they had when it was captured, and any thread may call this. */
void sqe_schema_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

/* Like sqe_schema_render, but into a new string, which the caller frees with sqlite3_free. */
sqecs_status sqe_schema_text(sqe_error *error, const sqe_component *component,
                             const sqecs_view *view, char **text);

static inline const char *sqe_schema_name(const sqecs_view *view, const sqe_component *component)
{
    return view ? sqe_view_section_of(view, component)->name : component->name;
}

/* Finds the kind whose module has this name, in any letter case. Returns false if there is none. */
bool sqe_schema_kind(const char *module, sqecs_kind *kind);

/* Sorts tables so that each comes after the tables that its declaration names, and otherwise by id.
 * Any thread may call this. */
void sqe_sort_for_declaring(sqe_component **tables, size_t count);

/* Create the SQL table of a registered component, or drop that of one which has left the
 * catalog, without changing the catalog. Call them inside sqe_transaction_atomically. */
sqecs_status sqe_schema_create_table(sqe_connection *connection, const sqe_component *component);
sqecs_status sqe_schema_drop_table(sqe_connection *connection, sqe_component *dropped);

/* ---- One grammar per kind. If a parse fails, the caller releases any `*component`. ---- */

/* fields.c and fields_render.c: every kind that lists fields. */
sqecs_status sqe_fields_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                              sqe_component **component);
void sqe_fields_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

/* Appends the field's type as it is declared. */
void sqe_field_type_render(sqlite3_str *text, const sqecs_field *field);

/* template.c */
sqecs_status sqe_template_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                                sqe_component **component);
void sqe_template_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

/* Fails if a template would include itself under a new declaration. */
sqecs_status sqe_template_require_no_cycle(sqe_connection *connection, const sqe_component *altered,
                                           const char *declaration);

/* spatial.c. The SQL table shows the entities that have all of the index's parts. */
sqecs_status sqe_spatial_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                               sqe_component **component);
void sqe_spatial_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

#endif
