/* Rendering a component's fields and options as the text that fields.c parses. */
#include "schema/schema.h"
#include "sqlite/values.h"

void sqe_field_type_render(sqlite3_str *text, const sqecs_field *field)
{
    sqlite3_str_appendall(text, sqe_type_describe(field->type)->name);
    if (field->type == SQECS_BYTES)
        sqlite3_str_appendf(text, "(%d)", (int)field->size);
}

/* Whether the field's default is other than zero or NULL. -0.0 counts as 0, as SQL stores it. */
static bool has_default(const sqecs_field *field, const void *defaults)
{
    if (sqe_type_is_real(field->type))
        return !sqe_value_equals(sqe_field_read(field, defaults), sqe_integer(0));
    const unsigned char *member = (const unsigned char *)defaults + field->offset;
    for (size_t i = 0; i < field->size; i++)
        if (member[i])
            return true;
    return false;
}

static void render_field(sqlite3_str *text, const sqe_layout *layout, const sqecs_field *field)
{
    sqlite3_str_appendf(text, "\"%w\" ", field->name);
    sqe_field_type_render(text, field);
    if (field->flags & SQECS_CASCADE)
        sqlite3_str_appendall(text, " ON DELETE CASCADE");
    if (has_default(field, layout->defaults)) {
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
    for (uint32_t i = 0; i < layout->field_count; i++) {
        separate(text, start);
        render_field(text, layout, &layout->fields[i]);
        if (!natural)
            sqlite3_str_appendf(text, " OFFSET %d", (int)layout->fields[i].offset);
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
