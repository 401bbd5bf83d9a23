/* A table's declaration as text, and the SQL table that stands for it. */
#ifndef SQE_SCHEMA_H
#define SQE_SCHEMA_H

#include "history/view.h"
#include "schema/parser.h"

/* Makes a component, not yet registered, from what stands between the brackets of
 * `USING module(...)`. The tables that it lists are looked up in the world. */
sqecs_status sqe_schema_parse(sqe_connection *connection, const char *name, sqecs_kind kind,
                              const char *text, sqe_component **component);

/* Of such a text, without its spaces, comments and commas. */
uint64_t sqe_schema_hash(const char *text);

/* Appends arguments that parse to an equal component. With a view, which may be NULL, names are
 * as they were then, and any thread may call it. */
void sqe_schema_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

static inline const char *sqe_schema_name(const sqecs_view *view, const sqe_component *component)
{
    return view ? sqe_view_section_of(view, component)->name : component->name;
}

/* The kind whose module has this name, in any letter case. */
bool sqe_schema_kind(const char *module, sqecs_kind *kind);

/* Sorts tables so that each follows those that it lists, and otherwise by id. Any thread may. */
void sqe_sort_for_declaring(sqe_component **tables, size_t count);

/* Creates the SQL table of a component that is registered, or drops a SQL table, and leaves the
 * catalog as it is. Call them inside sqe_transaction_atomically. */
sqecs_status sqe_schema_create_table(sqe_connection *connection, const sqe_component *component);
sqecs_status sqe_schema_drop_table(sqe_connection *connection, const char *name);

/* ---- Each kind's own grammar. On failure `*component` is NULL, or the caller's to release. ----
 */

/* fields.c and fields_render.c: components, singletons and events. */
sqecs_status sqe_fields_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                              sqe_component **component);
void sqe_fields_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

/* Appends the field's type as it is declared. */
void sqe_field_type_render(sqlite3_str *text, const sqecs_field *field);

/* template.c */
sqecs_status sqe_template_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                                sqe_component **component);
void sqe_template_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

/* spatial.c. The SQL table shows the entities that have all of the index's parts. */
sqecs_status sqe_spatial_parse(sqe_arguments *arguments, const char *name, sqecs_kind kind,
                               sqe_component **component);
void sqe_spatial_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view);

#endif
