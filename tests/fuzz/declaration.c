/* Fuzzes the parser of declarations. An input is what follows USING in CREATE VIRTUAL TABLE, such
 * as `event(amount INT)`. */
#include "fuzz/support/harness.h"
#include "fuzz/support/tokens.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/grid.h"
#include "world/host.h"
#include "world/primary_key.h"

static const char seeds[] =
    "component()|"
    "component(entity INTEGER PRIMARY KEY, x FLOAT32 DEFAULT 0.1, y DOUBLE PRECISION DEFAULT (-2))|"
    "component(hp INT8 DEFAULT '7' NOT NULL INDEXED, team VARCHAR(9) DEFAULT \"a\", tracked=true)|"
    "component([a b] ENTITY ON DELETE CASCADE, `c` ENTITY ON DELETE SET NULL, transient='on')|"
    "component(a BYTES(3) DEFAULT x'010203' OFFSET 9, b INT32 OFFSET 4, size=32, align=16)|"
    "singleton(score INT DEFAULT 3, /* best */ title TEXT DEFAULT 'it''s', data BLOB DEFAULT "
    "x'00')|"
    "event(target ENTITY, amount UINT16 DEFAULT 1, flag BOOL DEFAULT TRUE)|"
    "template(position(x = 1, y = -0.5), main.frozen, item(label = 'a', data = NULL))|"
    "template(velocity(dx = 2), ember, health(hp = 9), aim(target = NULL))|"
    "spatial(position(x, y), health(hp), frozen, wrap=(96, 0.5))|"
    "spatial(item(i8, i16, u32), item(u16))|"
    "relation(id INTEGER PRIMARY KEY ASC, label TEXT NOT NULL DEFAULT 'a', amount REAL INDEXED)|"
    "relation(owner ENTITY, label TEXT DEFAULT '', a INT8 DEFAULT 0, PRIMARY KEY (label, a, "
    "owner))|"
    "relation(amount FLOAT32, data BLOB, target ENTITY ON DELETE CASCADE, transient=true)|"
    "grid(x(33), y(32), amount INT8 DEFAULT 1, label TEXT INDEXED, target ENTITY)|"
    "grid(y(65536), x(255), \"z\"(256), owner ENTITY ON DELETE CASCADE, amount REAL DEFAULT -0.0)|"
    "grid(x(4294967295), flag BOOL, size=8)|";

static const char *const token_classes[] = {
    "component|singleton|event|relation|grid|",
    "INT|INTEGER|INT32|INT16|INT8|UINT32|UINT16|UINT8|BOOL|REAL|FLOAT32|TEXT|BLOB|BYTES(3)|ENTITY|",
    ("position|velocity|health|aim|item|frozen|sprite|game|hit|spark|ember|near|stock|tile|subject|"
     "ecs_names|"),
    "x|y|dx|dy|hp|team|target|owner|label|data|raw|big|i8|i16|u32|u16|flag|source|",
    "a|b|x|hp|score|amount|entity|rowid|oid|_rowid_|tick|ecs_arg1|\"\"|\"a\"\"b\"|'a.b'|\"%s\"|",
    "tracked|transient|size|align|",
    "true|false|'on'|",
    NULL};

static const grammar language = {
    token_classes, "($)|-$|+$|$ $|\"$\"|'$'|[$]|$()|$(x = 1)|$ -- a\n|\xef\xbb\xbf$|",
    "DEFAULT 1|DEFAULT 'a'|NOT NULL|INDEXED|ON DELETE CASCADE|OFFSET 8|UNIQUE|CHECK (1)|, a INT|"
    ", b TEXT|, x REAL DEFAULT 0.1|, e ENTITY|, size=64|, align=32|, tracked=true|, transient=true|"
    ", spark|, position(y = 2)|, item(raw = x'000102')|, big = 1|, frozen|"
    "PRIMARY KEY|, PRIMARY KEY (a)|, a|, z(2)|"};

static sqlite3 *db;
static uint64_t initial_fingerprint;

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_tokens(&language, data, size, max_size, seed);
}

sqlite3 *start_target(void)
{
    db = open_game();
    initial_fingerprint = fingerprint_of(db);
    add_seeds(seeds);
    return db;
}

static void require_same_row(const sqe_layout *layout, const void *a, const void *b)
{
    for (const sqecs_field *field = layout->fields; field < layout->fields + layout->field_count;
         field++)
        REQUIRE(sqe_value_equals(sqe_field_read(field, a), sqe_field_read(field, b)),
                "the default of %s reads back as another value", field->name);
}

static void require_same_table(const sqe_component *a, const sqe_component *b)
{
    REQUIRE(a->tracked == b->tracked && a->transient == b->transient &&
                a->layout.size == b->layout.size && a->layout.alignment == b->layout.alignment &&
                a->layout.field_count == b->layout.field_count && a->parts.count == b->parts.count,
            "the declaration reads back as another table");
    REQUIRE(sqe_primary_key_equals(a->key, b->key) &&
                (!a->key || a->key->defaulted == b->key->defaulted),
            "the key reads back as another");
    REQUIRE(!a->grid || sqe_grid_same_axes(a->grid, b->grid), "the axes read back as others");
    for (uint32_t i = 0; i < a->layout.field_count; i++) {
        const sqecs_field *ours = &a->layout.fields[i];
        const sqecs_field *theirs = &b->layout.fields[i];
        REQUIRE(strcmp(ours->name, theirs->name) == 0 && ours->type == theirs->type &&
                    ours->offset == theirs->offset && ours->size == theirs->size &&
                    ours->flags == theirs->flags,
                "%s reads back as another field", ours->name);
    }
    require_same_row(&a->layout, a->layout.defaults, b->layout.defaults);
    for (size_t i = 0; i < a->parts.count; i++) {
        const sqe_part *part = &a->parts.items[i];
        REQUIRE(part->component == b->parts.items[i].component, "the parts read back otherwise");
        if (a->kind == SQECS_KIND_TEMPLATE)
            require_same_row(&part->component->layout, part->values, b->parts.items[i].values);
    }
}

/* Parses a declaration, renders it as a snapshot would store it, and checks that this parses to the
 * same table. Returns the rendered text, or NULL if the declaration is rejected. */
static char *parse_and_render(sqecs_kind kind, const char *arguments)
{
    sqecs_world *world = world_in(db);
    sqe_component *first = NULL;
    sqe_component *second = NULL;
    char *rendered = NULL;
    if (sqe_schema_parse(world->host_context, "subject", kind, arguments, &first) != SQECS_OK)
        return NULL;
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqe_schema_render(text, first, NULL);
    REQUIRE(sqe_text_finish(&world->error, text, &rendered) == SQECS_OK &&
                sqe_schema_parse(world->host_context, "subject", kind, rendered, &second) ==
                    SQECS_OK,
            "%s\nin what was rendered: %s", sqecs_message(world), rendered);
    require_same_table(first, second);
    sqe_component_release(world, first);
    sqe_component_release(world, second);
    return rendered;
}

static void declare(sqecs_kind kind, const char *arguments, bool thorough)
{
    must(db, "BEGIN");
    if (attempt(db, "CREATE VIRTUAL TABLE subject USING %s(%s)", sqe_kind_name(kind), arguments) ==
        SQLITE_OK) {
        attempt(db, kind == SQECS_KIND_COMPONENT ? "INSERT INTO subject(entity) VALUES (1), (5)"
                                                 : "INSERT INTO subject DEFAULT VALUES");
        if (kind == SQECS_KIND_GRID)
            attempt(db, "INSERT INTO subject(x, y, amount) VALUES (0, 0, 2), (32, 31, 5)");
        must(db, "SELECT * FROM subject LIMIT 100");
        require_consistent(db, "after CREATE");
        if (thorough) {
            require_saveable(db);
            require_usable(db);
        }
    }
    roll_back(db);
    require_unchanged(db, initial_fingerprint, "after CREATE was refused or rolled back");
}

static void alter(sqecs_kind kind, const char *arguments)
{
    static const char *const tables[] = {"health", "game", "hit", "ember", "near", "stock", "tile"};
    must(db, "BEGIN");
    if (attempt(db, "SELECT ecs_alter(%Q, %Q, 'drop_unknown')", tables[kind], arguments) ==
        SQLITE_OK) {
        require_saveable(db);
        require_usable(db);
    } else {
        require_unchanged(db, initial_fingerprint, "after ecs_alter refused");
    }
    roll_back(db);
    require_unchanged(db, initial_fingerprint, "after ecs_alter was rolled back");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *module = text_of(data, size);
    char *opening = strchr(module, '(');
    char *closing = opening ? strrchr(opening, ')') : NULL;
    sqecs_kind kind = SQECS_KIND_COMPONENT;
    if (closing)
        *opening = *closing = '\0';
    if (closing && sqe_schema_kind(module, &kind)) {
        char *rendered = parse_and_render(kind, opening + 1);
        if (is_sampled(data, size, rendered ? 2 : 16))
            declare(kind, opening + 1, is_sampled(data, size, 16));
        if (rendered && is_sampled(data, size, 15))
            alter(kind, rendered);
        sqlite3_free(rendered);
    }
    sqlite3_free(module);
    return 0;
}
