/* Rendering a component's fields and options as the text that fields.c parses. */
#include "schema/keys.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/primary_key.h"

void sqe_field_type_render(sqlite3_str *text, const sqecs_field *field)
{
    sqlite3_str_appendall(text, sqe_type_describe(field->type)->name);
    if (field->type == SQECS_BYTES)
        sqlite3_str_appendf(text, "(%d)", (int)field->size);
}

/* In a key, DEFAULT 0 differs from no DEFAULT. */
static bool declares_default(const sqe_component *component, const sqecs_field *field)
{
    int position = sqe_primary_key_position(component->key, field);
    return position >= 0 ? component->key->defaulted >> position & 1
                         : sqe_field_has_default(field, component->layout.defaults);
}

static void render_field(sqlite3_str *text, const sqe_component *component,
                         const sqecs_field *field)
{
    const sqe_layout *layout = &component->layout;
    sqlite3_str_appendf(text, "\"%w\" ", field->name);
    sqe_field_type_render(text, field);
    if (field->flags & SQECS_CASCADE)
        sqlite3_str_appendall(text, " ON DELETE CASCADE");
    if (declares_default(component, field)) {
        sqlite3_str_appendall(text, " DEFAULT ");
        sqe_field_append(text, field, layout->defaults);
    }
    if (field->flags & SQECS_NOT_NULL)
        sqlite3_str_appendall(text, " NOT NULL");
    if (field->flags & SQECS_INDEXED)
        sqlite3_str_appendall(text, " INDEXED");
}

static void separate(sqlite3_str *text, int start)
{
    if (sqlite3_str_length(text) > start)
        sqlite3_str_appendall(text, ", ");
}

void sqe_fields_render(sqlite3_str *text, const sqe_component *component, const sqecs_view *view)
{
    (void)view;
    const sqe_layout *layout = &component->layout;
    int start = sqlite3_str_length(text);
    bool natural = sqe_layout_is_natural(layout);
    if (component->grid)
        sqe_axes_render(text, component->grid);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        separate(text, start);
        render_field(text, component, &layout->fields[i]);
        if (!natural)
            sqlite3_str_appendf(text, " OFFSET %d", (int)layout->fields[i].offset);
    }
    if (component->key) {
        separate(text, start);
        sqe_primary_key_render(text, component->key);
    }
    if (!natural) {
        separate(text, start);
        sqlite3_str_appendf(text, "size=%u, align=%u", layout->size, layout->alignment);
    }
    if (component->tracked) {
        separate(text, start);
        sqlite3_str_appendall(text, "tracked=true");
    }
    if (component->transient) {
        separate(text, start);
        sqlite3_str_appendall(text, "transient=true");
    }
}
